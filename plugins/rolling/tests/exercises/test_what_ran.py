"""A pass means that tests ran and could have failed, and its first line says which did not."""

import pytest
from proofs import result
from support import need
from tiny import BUGGY, FIXED, NEW_CASE, NEW_TEST, OLD_TEST, TEST, history, map_files

from rolling.languages.services import guess_never_run

THREE = "tests.test_calc.CalcTest.test_three"
FAR = (
    "import unittest\nimport shop\n\n\nclass Far(unittest.TestCase):\n"
    "    def test_it(self):\n        self.assertEqual(shop.price(3), 6)\n"
)


def ticket(clone, files, **options):
    clone.commit(
        "Begin", {"calc.py": FIXED, "tests/__init__.py": "", **files, **map_files(**options)}
    )
    clone.rolling("ticket", "--title", "Change it", "--path", "calc.py")


def first_line(reply):
    return reply["message"].partition("\n")[0]


def test_a_ticket_runs_the_suite_though_no_test_names_its_files(clone):
    ticket(clone, {"shop.py": "from calc import double as price\n", "tests/test_far.py": FAR})
    clone.write({"calc.py": BUGGY})
    assert clone.data("verify", code=1)["checks"][0]["failed"] == ["tests.test_far.Far.test_it"]


def test_a_linter_alone_passes_no_ticket(clone):
    ticket(clone, {}, more="  lint: 'true'\nalso-verify: [lint]")
    clone.write({"calc.py": BUGGY})
    assert not clone.data("verify", code=1)["passed"]


@pytest.mark.parametrize(
    "files",
    [
        {TEST: OLD_TEST + "\n    @unittest.skip('')" + NEW_CASE},
        {TEST: NEW_TEST + "\n\ndel CalcTest.test_three\n"},
        {"calc.py": "import unittest\ndef double(n):\n    if n == 3:\n"
         "        raise unittest.SkipTest\n    return 4\n"},
    ],
    ids=["skipped", "unlisted", "by the source"],
)  # fmt: skip
def test_a_test_that_ran_at_the_base_may_not_be_switched_off(clone, files):
    ticket(clone, {TEST: NEW_TEST})
    clone.write({"calc.py": BUGGY, **files})
    assert [check["not_run"] for check in clone.data("verify", code=1)["checks"]] == [[THREE]]


def test_a_pass_says_what_was_deleted_skipped_or_left_out(clone, tmp_path):
    skipped = NEW_CASE.replace("    def test_three", "    @unittest.skip('')\n    def test_later")
    live = f"open({str(tmp_path / 'ran')!r}, 'w')\n{OLD_TEST}"
    files = {TEST: NEW_TEST + skipped, "tests/test_live.py": live}
    ticket(clone, files, more="never-run: [tests/test_live.py]")
    clone.write({TEST: OLD_TEST + skipped, "tests/test_live.py": live + "# Edited.\n"})
    reply = clone.data("verify")
    assert reply["checks"][0]["removed"] == [THREE]
    was_run, _, not_run = first_line(reply).partition("Not run:")
    assert reply["passed"] and "their own tests" in was_run
    assert all(part in not_run for part in ("`never-run`", "1 skipped", "1 test that ran before"))
    assert not (tmp_path / "ran").exists()


def test_a_red_linter_excuses_no_new_complaint(clone):
    more = '  lint: "! grep -Hn TODO calc.py old.py"\nalso-verify: [lint]'
    ticket(clone, {TEST: NEW_TEST, "old.py": "# TODO\n"}, more=more)
    clone.write({"calc.py": FIXED + "# Tidy.\n", "old.py": "\n# TODO\n"})
    assert clone.data("verify")["passed"]
    clone.write({"calc.py": FIXED + "# TODO\n"})
    assert [each["status"] for each in clone.data("verify", code=1)["checks"]] == ["failed"]


@pytest.mark.lengthy
def test_a_failure_counts_though_the_suite_is_stopped_later(clone):
    slow = "import time, unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n"
    slow += "        time.sleep(600)\n"
    files = {"shop.py": "from calc import double as price\n", "tests/test_far.py": FAR}
    ticket(clone, {**files, "tests/test_slow.py": slow})
    clone.write({"calc.py": BUGGY})
    for _ in range(2):
        reply = clone.data("verify", "--timeout", "4", code=1)
        assert reply["checks"][0]["failed"] == ["tests.test_far.Far.test_it"]


def test_never_run_is_guessed_from_whole_names():
    safe = ["hc/integrations/slack/tests/test_add.py", "tests/test_add_integration.py"]
    unsafe = ["app/tests_e2e/test_a.py", "src/MySqlIntegrationTests.java", "a.integration.test.ts"]
    assert guess_never_run(safe + unsafe) == [unsafe[2], "app/tests_e2e", unsafe[1]]


def test_a_product_folder_named_integration_is_no_suite():
    def guess(folder, *more):
        tests = [f"{folder}/{name}" for name in ("slack_test.go", *more)]
        return guess_never_run(tests, {f"{folder}/slack.go", *tests})

    assert guess("internal/integration") == []
    assert guess("internal/integration", "database_test.go") == ["internal/integration"]
    for suite in ("integration", "test/integration", "internal/e2e"):
        assert guess(suite) == [suite]


def test_tests_of_an_installed_copy_blame_no_commit(clone, tmp_path):
    history(clone, command="cd tests && PYTHONPATH=../../installed python3 -m unittest",
            more="roots:\n  test: tests")  # fmt: skip
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed/calc.py").write_text(FIXED)
    reply = clone.data("begin", code=1)
    assert reply["verdict"] == "could-not-run"
    assert reply["message"].count("another copy") == 1 and "--seam" not in reply["message"]


def test_a_fix_that_changes_only_a_snapshot_is_decided_by_its_test(clone):
    need("jest")
    stored = '// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`prints 1`] = `"{}"`;\n'
    test = 'test("prints", () => { expect(require("./label")()).toMatchSnapshot(); });\n'

    def version(text):
        return {
            "src/label.js": f'module.exports = () => "{text}";\n',
            "src/__snapshots__/label.test.js.snap": stored.format(text),
        }

    clone.commit("Begin", {"package.json": "{}", "src/label.test.js": test, **version("Totl")})
    fix = clone.commit("Give the total its name", version("Total"))
    clone.commit("Add the map", map_files(fix, command="jest"))
    assert result(clone)["tests"] == ["src/label.test.js > prints"]
    assert fix[:12] in clone.run("rolling-map", "mine")


def test_an_edit_to_tests_that_were_skipped_already_fails_nothing(clone):
    skipped = OLD_TEST.replace("class ", "@unittest.skip('Windows')\nclass ")
    ticket(clone, {TEST: NEW_TEST, "tests/test_windows.py": skipped})
    clone.write({"tests/test_windows.py": skipped + "# A note.\n"})
    reply = clone.data("verify")
    assert [each["role"] for each in reply["not_run"]] == ["own"]


def test_the_skipped_tests_of_several_runs_are_each_counted_once(clone):
    skipped = NEW_CASE.replace("    def test_three", "    @unittest.skip('')\n    def test_later")
    far = {"tests/test_far.py": OLD_TEST + skipped, "tests/test_live.py": OLD_TEST}
    # With `never-run`, the suite is run file by file, and so without the edited one.
    ticket(clone, {TEST: NEW_TEST + skipped, **far}, more="never-run: [tests/test_live.py]")
    clone.write({TEST: NEW_TEST + skipped + "# Edited.\n"})
    told = clone.rolling("verify", "--suite")
    assert "2 skipped tests" in told.splitlines()[0]
    [named] = [line for line in told.splitlines() if line.startswith("Skipped")]
    assert "test_far" in named
