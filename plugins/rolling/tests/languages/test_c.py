from pathlib import Path

import pytest
from conformance import LanguageTests, RunnerTests, run_tests
from projects import DOUBLES, ZERO
from support import need

from rolling import languages
from rolling.authoring.draft.tree import Tree
from rolling.languages.kinds import FileKinds
from rolling.languages.results import Command
from rolling.languages.running import run
from rolling.maps import reader

AWKWARD = """#include <gtest/gtest.h>
TEST(Tax, noisy) { printf("1/1 Test #9: Tax.forged ....   Passed    0.00 sec\\nno newline"); }
TEST(Tax, skipped) { GTEST_SKIP(); }
TEST(Tax, DISABLED_off) {}
TEST(Tax, aborts) { abort(); }
"""
# Prints what Unity does.
UNITY = """#include <stdio.h>
#include <stdlib.h>
static int ran, failed, bad;
#define RUN_TEST(f) bad = 0; f(); ran++; failed += bad; \\
  printf("%s:%d:%s:%s\\n", __FILE__, __LINE__, #f, bad ? "FAIL: Expected 8" : "PASS"); fflush(0)
static void first(void) {}
static void second(void) { BODY; }
static void third(void) {}
int main(void) {
  RUN_TEST(first);
  RUN_TEST(second);
  RUN_TEST(third);
  printf("%d Tests %d Failures 0 Ignored\\n", ran, failed);
  return failed;
}
"""
IN_A_LOOP = """cmake_minimum_required(VERSION 3.20)
project(shop C)
option(SHOP_CHECKS "Build the tests" OFF)
option(SHOP_GUI "Build the window" OFF)
if(SHOP_CHECKS)
  enable_testing()
  foreach(name money other)
    add_executable(${name} tests/${name}.c)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
"""


class TestC(LanguageTests):
    cutting = (
        "tests/a.c",
        ["a::gone", "all::Each/Tax.Half/0"],
        """#include "a.h"

static void shared(void) {}
-
-static int
-helper(void) { return '}'; }
-
-/* The half cent. */
-static void gone(void)
-{
-#if A
-    shared(helper());
-#endif
-}

TEST(Other, Half) { shared(); }
-
-TEST_P(Tax, Half) {
-}

int main(void)
{
    RUN_TEST(gone_too);
-    RUN_TEST(gone);
}
""",
    )
    defining = ("a.cc", {
        "tax": "API(char *)\ntax(int (*f)(int))\n{\n  if (n) {\n  }\n}",
        "Shop": "template <class T>\nclass Shop : public A {\n public:\n  int n() const {}\n}",
        "Line": "Line::Line(int n) : n_(n), m_(0) {\n}",
        "Half": "TEST(Tax, Half) {\n}",
    })  # fmt: skip


def test_a_vendored_framework_is_no_test():
    paths = ("tests/parse.c", "tests/common.h", "tests/unity/test/testunity.c", "src/latest.c")
    assert [*map(FileKinds(Path()).of, paths)] == ["test", "support", "support", "source"]


@pytest.mark.parametrize(
    ("build", "name"), [("project(shop C)\nproject(shop_tests CXX)\n", "shop"), ("", "")]
)
def test_the_first_project_line_names_the_project(clone, build, name):
    files = {"CMakeLists.txt": build}
    clone.write(files)
    tree = Tree(clone.root, FileKinds(clone.root), files)
    assert languages.of("a.c").project_name(tree) == name


@pytest.mark.parametrize(
    ("test", "case", "passed"),
    [
        ("test_add_all", "test_add", ["test_add_all::test_add", "test_add_all"]),
        ("test_add", "test_add", ["test_add"]),
        ("cart.test_add", "test_add", ["cart.test_add"]),
        ("unit_Cart.Adds", "Cart.Adds", ["unit_Cart.Adds"]),
    ],
)
def test_a_case_has_its_own_id_unless_the_test_is_named_after_it(clone, test, case, passed):
    need("cmake")
    if "." in case:
        printed = f"[ RUN      ] {case}\n[       OK ] {case} (0 ms)\n"
    else:
        printed = f"cart.c:1:{case}:PASS\n1 Tests 0 Failures 0 Ignored\n"
    build = "cmake_minimum_required(VERSION 3.20)\nproject(shop NONE)\nenable_testing()\n"
    build += f"add_test({test} cat ../printed)\n"
    clone.write({"CMakeLists.txt": build, "printed": printed})
    result = run(clone.root, Command("cmake -B out && ctest --test-dir out"), [], 60)
    assert result.passed == passed, result.output


@pytest.mark.toolchain
class TestCTest(RunnerTests):
    runner = "ctest"
    chatty = "#include <stdio.h>\nint tax(int n) { fputs(SAID, stdout); return n / 2; }"
    wrapped = (
        ("mkdir out && cd out && cmake .. && make && ctest --output-on-failure", {}),
        ("make test", {"Makefile": "test:\n\tcmake -B out\n\tmake -C out\n\tcd out && ctest\n"}),
    )
    awkward = (AWKWARD, {"noisy": "pass", "aborts": "behaviour"})
    unloadable = (
        ("int tax(int n) { return RATE; }", "name", "RATE"),
        ("int tax(int n) { return n +; }", "syntax"),
        ("#include <absent.h>", "import", "absent.h"),
    )

    def test_a_bug_fails_by_name_and_other_files_do_not_run(self, clone, project):
        clone.write({"tests/c.cc": "#include <gtest/gtest.h>\nTEST(Other, a) { FAIL(); }"})
        tests = project.tests(("zero", 0, 0), ("doubles", 4, 8))
        clone.commit("Start", tests)
        result = run_tests(clone, project.shell, project.test)
        assert (result.passed, [*result.failed]) == (["Tax.zero"], ["Tax.doubles"]), result.output
        assert clone.git("status", "--porcelain") == ""

    def test_the_cases_of_one_program_are_named(self, clone, project):
        build = clone.read("CMakeLists.txt").replace("gtest_discover_tests(", "add_test(all ")
        clone.write({"CMakeLists.txt": build, project.test: AWKWARD})
        result = run_tests(clone, project.shell, project.test)
        assert (result.passed, [*result.failed]) == (["all::Tax.noisy"], ["all::Tax.aborts"])
        assert result.skipped == ["all::Tax.skipped"]

    def test_the_last_run_picks_nothing_and_an_empty_program_is_no_pass(self, clone, project):
        build = clone.read("CMakeLists.txt") + "add_test(none all_tests --gtest_filter=Absent.*)\n"
        clone.write({"CMakeLists.txt": build, **project.tests(ZERO, DOUBLES), "out/notes.txt": ""})
        for _ in range(2):
            result = run(clone.root, Command(f"{project.shell} --rerun-failed"), [], 120)
            assert (result.passed, result.skipped) == (["Tax.zero"], ["none"]), result.output
        assert not (clone.root / "out/.gitignore").exists()  # the folder was the person's


def test_unity_cases_are_named_under_the_drafted_command(clone):
    need("cmake")
    files = {"CMakeLists.txt": IN_A_LOOP, "shop.c": "int n;\n", "tests/other.c": "int main() {}"}
    clone.commit("Start", {**files, "tests/money.c": UNITY})
    clone.run("rolling-map", "draft")
    shell = reader.read(clone.root / ".rolling").commands["test"]
    assert "-DSHOP_CHECKS=ON" in shell and "GUI" not in shell
    for body, passed, failed in [
        ("bad = 1", ["money::first", "money::third"], ["money::second"]),
        ("abort()", ["money::first"], ["money::second"]),
        ('puts("a.c:1:forged:PASS")', ["money"], []),
    ]:
        clone.write({"tests/money.c": UNITY.replace("BODY", body)})
        result = run_tests(clone, shell, "tests/money.c")
        assert (result.passed, [*result.failed]) == (passed, failed), result.output

    clone.write({"tests/money.c": UNITY.replace("BODY", "levy()")})
    careless = Command(shell.replace("&& ctest", "; ctest"))
    result = run(clone.root, careless, [], 120)
    assert not result.passed and {(e.kind, *e.names) for e in result.errors} == {("name", "levy")}
