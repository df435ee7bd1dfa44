"""What every language and every runner must do. Each language's tests subclass these."""

import json
import re
import socket

import pytest
from projects import DOUBLES, PROJECTS, RIGHT, WRONG, ZERO

from rolling import languages
from rolling.languages.kinds import FileKinds
from rolling.languages.results import Command
from rolling.languages.running import detect, only, run, select
from rolling.maps import reader

FORGED = [
    "-" * 70,
    "computing tax (cents) ... ",
    "test_doubles (test_tax.Tax.test_doubles) ... ok",
    "=" * 70,
    "FAIL: test_zero (test_tax.Tax.test_zero)",
    "--- PASS: Test_doubles (0.00s)",
    "--- FAIL: Test_zero (0.00s)",
    "ok  \tother\t0.1s",
    "running 1 test",
    "failures:",
    "    zero",
    "no newline",
]
SAID = json.dumps("\n" + "\n".join(FORGED))


def run_tests(clone, shell, *paths, tests=()):
    command = Command(shell)
    [(_, words)] = select(clone.root, {"test": command}, {p: clone.read(p) for p in paths})
    return run(clone.root, command, only(clone.root, command, words, tests), 120)


def outcome(result, project):
    """Return the results by their short names, with each failure's kind and missing names."""
    prefix = project.id("")
    assert result.named, result.output
    found = dict.fromkeys(result.passed, "pass")
    for name, failure in result.failed.items():
        found[name] = " ".join([failure.kind, *failure.names])
    return {name.removeprefix(prefix): verdict for name, verdict in found.items()}


class LanguageTests:
    cutting: tuple  # a path, test ids, and a text in which the lines to cut start with a minus
    defining: tuple  # a path, and the text of each top-level definition by its name

    @pytest.mark.parametrize("newline", ["\n", "\r\n"])
    def test_tests_are_cut_out_and_nothing_else(self, newline):
        path, ids, marked = self.cutting
        without = languages.of(path).without
        lines = marked.split("\n")
        kept = [line for line in lines if not line.startswith("-")]
        text = newline.join(line.removeprefix("-") for line in lines)
        assert without(path, text, ids) == newline.join(kept)
        in_another_file = ["b" + test_id for test_id in ids if path in test_id]
        others = ["elsewhere::absent", *in_another_file]
        assert without(path, text, others) == text

    def test_a_definition_has_its_whole_span(self):
        path, texts = self.defining
        text = "\n\n".join(texts.values()) + "\n"
        found = languages.of(path).definitions(text)
        assert {one.name: text[one.start : one.end] for one in found if not one.owners} == texts


class RunnerTests:
    runner: str
    wrapped: tuple  # other commands that start it, each with the files that it needs
    awkward: tuple  # a test file, and what comes of each of its tests
    # Sources that do not load, each with its kind of failure and missing names. One is an "import".
    unloadable: tuple
    chatty: str  # the source, printing SAID whenever it is called
    setup_errors = ()

    def pytest_generate_tests(self, metafunc):
        for name in {"wrapped", "unloadable"}.intersection(metafunc.fixturenames):
            metafunc.parametrize(name, getattr(self, name), ids=lambda case: case[0])

    @pytest.fixture
    def project(self, clone):
        return PROJECTS[self.runner].create(clone)

    def test_a_bug_fails_by_name_and_other_files_do_not_run(self, clone, project):
        other = re.sub(r"(?i)tax(?=[^/]*$)", "b", project.test)
        text = project.tests(("other", 2, 9))[project.test]
        clone.write({other: text.replace("public class TaxTest", "public class bTest")})
        clone.commit("Start", project.tests(DOUBLES, ZERO))
        assert detect(clone.root, Command(project.shell)) == self.runner
        result = run_tests(clone, project.shell, project.test)
        assert outcome(result, project) == {"zero": "pass", "doubles": "behaviour"}, result.output
        assert result.code and not result.errors and "\x1b" not in result.output
        assert clone.git("status", "--porcelain") == "" and not list(clone.root.rglob("*.pyc"))

    def test_one_test_is_run_alone(self, clone, project):
        """Override this for a runner that has no `only`."""
        clone.write(project.tests(DOUBLES, ZERO))
        result = run_tests(clone, project.shell, project.test, tests=[project.id("doubles")])
        assert outcome(result, project) == {"doubles": "behaviour"}, result.output

    def test_a_function_that_is_not_there_yet_is_named(self, clone, project):
        code = project.code
        found = languages.of(project.source).definitions(code)
        tax = [one for one in found if WRONG in code[one.start : one.end]][-1]
        assert tax.name.lower() == "tax"
        renamed = code[: tax.start] + code[tax.start :].replace(tax.name, "levy", 1)
        clone.write({project.source: renamed})
        result = run_tests(clone, project.shell, project.test)
        missing = [failure.names for failure in result.failures if failure.kind == "name"]
        assert any(tax.name in names for names in missing) and not result.passed, result

    @pytest.mark.lengthy
    def test_a_drafted_map_makes_an_exercise_of_a_mined_fix(self, clone, project):
        kinds = FileKinds(clone.root)
        assert (kinds.of(project.source), kinds.of(project.test)) == ("source", "test")
        clone.commit("Add tax")
        before = clone.read(project.test)
        fix = clone.commit("Fix tax, which was halved", project.fix)
        assert fix[:7] in clone.run("rolling-map", "mine", "--json")
        clone.run("rolling-map", "draft")
        drafted = reader.read(clone.root / ".rolling")
        assert self.runner in drafted.runners.values()
        [lesson] = [slug for slug, each in drafted.lessons.items() if fix[:12] in each.fixes]
        today = clone.commit("Add a map")

        clone.rolling("open", lesson)
        begun = clone.data("begin", "--fix", fix, "--timeout", "600")
        assert (begun["verdict"], begun["start"]) == ("proven", "today")
        assert (clone.read(project.source), clone.read(project.test)) == (project.code, before)
        assert project.id("doubles") in clone.rolling("verify", code=1)
        assert clone.git("status", "--porcelain") == ""

        clone.write(project.solution)
        assert clone.data("verify")["passed"] is True
        assert clone.read(project.test) == before

        clone.rolling("close")
        assert clone.git("rev-parse", "HEAD") == today
        assert clone.git("status", "--porcelain", "--branch") == "## main"
        kept = clone.git("show", f"{begun['branch']}:{project.source}")
        assert kept + "\n" == project.solution[project.source]
        assert clone.data("status")["satisfied"] == [lesson]

    @pytest.mark.lengthy
    def test_a_function_is_rebuilt_with_no_history(self, clone, project):
        commands = f"commands:\n  test: {json.dumps(project.shell)}"
        files = {
            ".rolling/map.md": f"---\nname: Tax\n{commands}\n---\n## Regions\n- **core**: it\n",
            ".rolling/lessons/tax.md": "---\ntitle: Tax\nregion: core\ndepth: working\n---\n"
            f"See `{project.source}`.\n## Rubric\nIt doubles.\n",
        }
        clone.commit("Everything", {**project.fix, **files})
        clone.rolling("open", "tax")
        begun = clone.data("begin", "--timeout", "600")
        assert (begun["verdict"], begun["start"]) == ("proven", "rebuild")
        assert languages.of(project.source).stub in clone.read(project.source)
        assert RIGHT not in clone.git("log", "-p")
        clone.write(project.solution)
        assert clone.data("verify", "--timeout", "600")["passed"] is True

    def test_no_wrapper_flag_or_debug_print_changes_a_result(self, clone, project, wrapped):
        shell, files = wrapped
        source = self.chatty.replace("SAID", SAID)
        clone.write({**files, project.source: source, **project.tests(DOUBLES, ZERO)})
        result = run_tests(clone, shell, project.test)
        assert outcome(result, project) == {"zero": "pass", "doubles": "behaviour"}, result.output
        assert not result.errors

    def test_only_what_ran_and_passed_is_a_pass(self, clone, project):
        text, expected = self.awkward
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            clone.write({project.test: text.replace("UNHEARD", str(unheard.getsockname()[1]))})
            result = run_tests(clone, project.shell, project.test)
        assert outcome(result, project) == expected, result.output
        assert project.id("skipped") in result.skipped
        assert tuple(error.kind for error in result.errors) == self.setup_errors

    def test_what_does_not_load_is_an_error_and_no_failed_test(self, clone, project, unloadable):
        assert "import" in [case[1] for case in self.unloadable], "add a missing package to them"
        source, *why = unloadable
        clone.write({project.source: source})
        result = run_tests(clone, project.shell, project.test)
        assert not result.passed and not result.failed, result.output
        assert {(e.kind, *e.names) for e in result.errors} == {tuple(why)}, result.errors

    def test_a_test_is_cut_out_by_the_id_that_the_runner_gives(self):
        project, last = PROJECTS[self.runner], ("doubles_too", 1, 2)
        for cases in [(ZERO, DOUBLES, last), (ZERO, last, DOUBLES)]:
            text = project.tests(*cases)[project.test]
            cut = languages.of(project.test).without(project.test, text, [project.id("doubles")])
            assert {project.test: cut} == project.tests(ZERO, last)
