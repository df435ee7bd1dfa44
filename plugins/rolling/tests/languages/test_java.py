import os
import subprocess

import pytest
from conformance import LanguageTests, RunnerTests, outcome, run_tests
from projects import DOUBLES, PROJECTS, ZERO, depending, pom
from support import Clone, need

from rolling import languages
from rolling.languages.results import Command
from rolling.languages.running import detect, run, select

AWKWARD = """package shop;
import org.junit.*;
public class TaxTest {
  @Test public void noisy() { System.out.print("/A.java:1: error: cannot find symbol"); }
  @Ignore @Test public void skipped() {}
  @Test public void assumed() { Assume.assumeTrue(false); }
  @Test public void throwing() { throw new IllegalStateException(); }
  @Test public void service() throws Exception { new java.net.Socket("127.0.0.1", UNHEARD); }
}
"""
JUPITER = """package shop;
import org.junit.jupiter.api.*;
class TaxTest {
  @Test void zero() {}
  @Nested class Large {
    @Test void doubles() { Assertions.assertEquals(8, Tax.tax(4)); }
  }
}
"""
OVERLOADS = """package shop;
public class TaxTest {
  void calls() {
\tMath.abs(Tax.tax(
\t\tString.valueOf(1)));
  }
  Object made = new Tax(1);
  int rate = Tax.RATE;
}
"""
WRAPPER = '#!/bin/sh\nexec {} "$@"\n'


class TestJava(LanguageTests):
    cutting = (
        "ATest.java",
        ["a.ATest::gone[2]", "a.ATest$Inner::is titled", "a.ATest::brief()", "a.BTest::kept"],
        """package a;

import a.Kept;
-import a.New;

class ATest {
-  @Test void brief() { Kept.x(); }
  @Test void kept() { Kept.x("New"); }
-
-  /**
-   * The half cent.
-   */
-  @ValueSource(ints = {1, 2})
-  void gone(int n) throws Exception
-  {
-    made('}');
-  }
-
-  private New made(char c) { return new New() { }; }

  class Inner {
    void gone2() {}
-    @DisplayName("is titled")
-    void titled() {}
  }
}
""",
    )
    defining = ("A.java", {
        "Shop": '@Tag(of = {"}"})\npublic class Shop<T> extends A {\n  int tax() { if (a) {} }\n}',
        "Line": "record Line(int n) implements B {\n}",
    })  # fmt: skip


@pytest.mark.parametrize(
    ("shell", "words"),
    [
        ("./mvnw -q verify", ("-Dtest=shop.TaxTest",)),
        ("./gradlew :core:test --info", ("--tests=shop.TaxTest",)),
        ("./gradlew check", ("test", "--tests=shop.TaxTest")),
    ],
)
@pytest.mark.parametrize("path", ["src/test/TaxTest.java", "src/test/TaxTest.kt"])
def test_a_file_is_chosen_by_its_class(tmp_path, shell, words, path):
    calls = select(tmp_path, {"test": Command(shell)}, {path: "package shop;\nclass TaxTest {}"})
    assert calls == [("test", words)]


@pytest.mark.parametrize(
    ("shell", "name", "settings"),
    [
        ("mvn test", "TaxIT", ""),
        ("mvn test", "TaxLiveTest", "<excludes><exclude>**/*LiveTest.java</exclude></excludes>"),
        ("mvn test", "TaxTest", "<includes><include>**/unit/**/*Test.java</include></includes>"),
        ("mvn test -Dtest='!*Live*'", "TaxLiveTest", ""),
        ("gradle test --tests '*Unit*'", "TaxTest", ""),
    ],
)
def test_choosing_never_adds_a_class_that_the_project_leaves_out(tmp_path, shell, name, settings):
    plugin = f"<plugin><artifactId>maven-surefire-plugin</artifactId>{settings}</plugin>"
    (tmp_path / "pom.xml").write_text(plugin)
    tests = {f"src/test/java/{name}.java": ""}
    assert select(tmp_path, {"test": Command(shell)}, tests) == [("test", ())]


def test_maven_still_names_the_classes_that_it_would_run(tmp_path):
    tests = {"src/test/java/TaxIT.java": "", "src/test/java/TaxTest.java": ""}
    calls = select(tmp_path, {"test": Command("mvn verify")}, tests)
    assert calls == [("test", ("-Dtest=TaxTest",)), ("test", ())]


@pytest.mark.parametrize(
    ("wrapper", "settings", "variable"),
    [
        ("mvnw", ".mvn/wrapper/maven-wrapper.properties", "MAVEN_USER_HOME"),
        ("gradlew", "gradle/wrapper/gradle-wrapper.properties", "GRADLE_USER_HOME"),
    ],
)
def test_a_wrapper_is_not_left_to_download_its_tool(
    clone, monkeypatch, wrapper, settings, variable
):
    url = "distributionUrl=https\\://example.invalid/tool-1.2-bin.zip\n"
    clone.write({wrapper: "touch started", settings: url})
    monkeypatch.setenv(variable, str(clone.root / "home"))
    command = Command(f"sh ./{wrapper} test")
    [error] = run(clone.root, command, [], 60).errors
    assert error.kind == "environment" and "tool-1.2" in error.message
    assert not (clone.root / "started").exists()
    (clone.root / "home/wrapper/dists/tool-1.2-bin/hash/tool-1.2/bin").mkdir(parents=True)
    run(clone.root, command, [], 60)
    assert (clone.root / "started").exists()


def test_maven_loses_only_what_was_made_of_a_file_that_has_gone(clone):
    sources = {
        "src/main/java/a/Gone.java": "",
        "src/main/resources/answer.txt": "42",
        "src/main/resources/edited.txt": "old",
    }
    clone.commit("Start", {"pom.xml": "", "mvnw": "", "src/main/java/a/Kept.java": "", **sources})
    clone.write(dict.fromkeys(sources))
    stale = {"a/Gone.class": "", "a/Gone$1.class": "", "a/Held.class": "", "answer.txt": "42"}
    kept = {"a/Kept.class": "", "a/Woven.class": "", "edited.txt": "new", "static/app.js": ""}
    clone.write({f"target/classes/{name}": text for name, text in {**stale, **kept}.items()})
    listed = "target/maven-status/maven-compiler-plugin/compile/default-compile/inputFiles.lst"
    clone.write({listed: f"{clone.root.resolve()}/src/main/java/a/Held.java\n"})
    run(clone.root, Command("sh ./mvnw test"), [], 60)
    built = clone.root / "target/classes"
    assert {file.relative_to(built).as_posix() for file in built.rglob("*.*")} == set(kept)


@pytest.mark.parametrize("shell", ["mvn package -DskipTests", "./gradlew spotlessCheck", "mvn -v"])
def test_a_build_that_runs_no_tests_is_no_runner(tmp_path, shell):
    assert detect(tmp_path, Command(shell)) is None


@pytest.mark.parametrize("shell", ['echo "$ROLLING_STEMS."', "make test"])
def test_a_command_can_take_the_files_stems_in_place_of_their_paths(clone, shell):
    clone.write({"Makefile": 'test:\n\t@echo "$$ROLLING_STEMS."\n'})
    tests = {"test/a/OneTest.java": "", "test/TwoTest.cs": ""}
    [(_, words)] = select(clone.root, {"test": Command(shell)}, tests)
    result = run(clone.root, Command(shell), words, 60)
    assert result.output == "OneTest,TwoTest.\n"
    assert result.line == f"export ROLLING_STEMS=OneTest,TwoTest; {shell}"


class BuildTests(RunnerTests):
    chatty = (
        "package shop;\nclass Tax { static int tax(int n) { System.out.print(SAID); return 0; } }"
    )
    awkward = (AWKWARD, {"noisy": "pass", "throwing": "behaviour", "service": "environment"})
    unloadable = (
        ("package shop; class Tax {", "syntax"),
        ("package shop; import absent.*; class Tax {}", "import", "absent"),
    )

    def test_a_new_overload_is_a_missing_name(self, clone, project):
        clone.write({project.test: OVERLOADS})
        errors = run_tests(clone, project.shell, project.test).errors
        assert sorted((e.kind, *e.names) for e in errors) == [
            ("name", name) for name in ("RATE", "Tax", "tax")
        ], errors

    def test_a_run_owes_nothing_to_the_one_before(self, clone, project):
        command = {"test": Command(project.shell)}
        [(_, words)] = select(clone.root, command, {project.test: clone.read(project.test)})
        for _ in range(2):
            assert run(clone.root, command["test"], words, 120).passed == [project.id("zero")]
        (clone.root / project.test).unlink()
        assert not run(clone.root, command["test"], words, 120).passed


@pytest.fixture(scope="session")
def maven_options(tmp_path_factory):
    """Archive the classes that one run of Maven loads, and return the options that use them."""
    clone = Clone(tmp_path_factory.mktemp("maven"))
    PROJECTS["maven"].create(clone)
    archive = clone.root / "classes.jsa"
    lenient = "-XX:+IgnoreUnrecognizedVMOptions -Xlog:disable"  # Archives came with Java 13.
    env = {**os.environ, "MAVEN_OPTS": f"{lenient} -XX:ArchiveClassesAtExit={archive}"}
    subprocess.run(["mvn", "test"], cwd=clone.root, env=env, check=True)
    return f"{lenient} -XX:SharedArchiveFile={archive}"


@pytest.mark.toolchain
class TestMaven(BuildTests):
    runner = "maven"
    wrapped = (('sh ./mvnw -q test -Dtest="$ROLLING_STEMS"', {"mvnw": WRAPPER.format("mvn")}),)

    @pytest.fixture(autouse=True)
    def archived_classes(self, maven_options, monkeypatch):
        """Spare Maven the loading of its classes, which is a third of each run."""
        monkeypatch.setenv("MAVEN_OPTS", maven_options)

    def test_junit_5_is_read_with_its_nested_classes(self, clone, project):
        jupiter = depending("org.junit.jupiter:junit-jupiter-engine:debian")
        clone.write({"core/pom.xml": pom("core", jupiter), project.test: JUPITER})
        result = run_tests(clone, project.shell, project.test)
        assert result.passed == [project.id("zero")], result.output
        assert [*result.failed] == ["shop.TaxTest$Large::doubles"], result.output
        assert "doubles" not in languages.of(project.test).without("", JUPITER, result.failed)

    def test_a_library_that_is_not_installed_is_not_downloaded(self, clone, project, monkeypatch):
        """Only the toolkit keeps this Maven offline, behind make and with JAVA_HOME set."""
        monkeypatch.setenv("JAVA_HOME", str(need("javac").resolve().parents[1]))
        files = {
            ".mvn/maven.config": f"-Dmaven.repo.local={clone.root.parent / 'empty'}",
            "mvnw": WRAPPER.format("mvn"),
            "Makefile": "test:\n\tsh ./mvnw test\n",
        }
        clone.write(files)
        result = run_tests(clone, "make test", project.test)
        assert [error.kind for error in result.errors] == ["environment"], result.output
        assert "offline" in result.errors[0].message


@pytest.mark.toolchain
class TestGradle(BuildTests):
    runner = "gradle"
    wrapped = (("sh ./gradlew -q check", {"gradlew": WRAPPER.format("gradle")}),)
    # Gradle is slow to start, and other tests here run the same code of ours.
    test_a_function_that_is_not_there_yet_is_named = None
    test_a_drafted_map_makes_an_exercise_of_a_mined_fix = None
    test_a_function_is_rebuilt_with_no_history = None

    @pytest.fixture(autouse=True)
    def gradle_home(self, tmp_path_factory, monkeypatch):
        """Java does not go by $HOME. One for all, since Gradle fills it at its first start."""
        monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path_factory.getbasetemp() / "gradle"))

    def test_behind_make_it_runs_afresh_and_leaves_no_daemon(self, clone, project):
        """As on Android, the task that is called only depends on the one that runs the tests."""
        files = {
            "Makefile": "test:\n\tsh ./gradlew unitTest\n",
            "gradlew": WRAPPER.format("gradle"),
            "build.gradle": clone.read("build.gradle") + "subprojects {\n"
            "  task unitTest(dependsOn: test)\n  assert gradle.startParameter.offline\n}\n",
        }
        clone.write({**files, **project.fix})
        for _ in range(2):
            result = run_tests(clone, "make test", project.test)
            assert outcome(result, project) == {ZERO[0]: "pass", DOUBLES[0]: "pass"}
        stopping = run(clone.root, Command("gradle --status"), [], 120)
        assert "IDLE" not in stopping.output and not stopping.code
