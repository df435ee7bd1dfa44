"""Each real runner, on the ways that runners mislead."""

import json
import socket
import zipfile

import pytest
from projects import DOUBLES, PROJECTS, ZERO, package
from support import need

from rolling.exercises.runners import Command, detect, run, select, without

NESTED = '{"scripts": {"test": "npm run unit", "unit": "NODE_OPTIONS=--no-warnings jest -i"}}'


def run_tests(clone, shell, *paths):
    command = Command(shell)
    [(_, words)] = select(clone.root, {"test": command}, {p: clone.read(p) for p in paths})
    return run(clone.root, command, words, 120)


def outcome(result, project):
    """Results by their short names, with each failure's kind and missing names."""
    prefix = project.id("")
    assert result.named, result.output
    found = dict.fromkeys(result.passed, "pass")
    found |= {name: " ".join([f.kind, *f.names]) for name, f in result.failed.items()}
    return {name.removeprefix(prefix): verdict for name, verdict in found.items()}


@pytest.mark.parametrize("runner", PROJECTS)
def test_a_bug_fails_by_name_and_other_files_do_not_run(clone, runner):
    project = PROJECTS[runner].create(clone)
    other = project.test.replace("tax_test", "b_test").replace("tax.", "b.")
    clone.write({other: project.tests(("other", 2, 9))[project.test]})
    clone.commit("Start", project.tests(DOUBLES, ZERO))
    assert detect(clone.root, Command(project.shell)) == runner
    result = run_tests(clone, project.shell, project.test)
    assert outcome(result, project) == {"zero": "pass", "doubles": "behaviour"}, result.output
    assert result.code and not result.errors and "\x1b" not in result.output
    assert clone.git("status", "--porcelain") == "" and not list(clone.root.rglob("*.pyc"))


@pytest.mark.parametrize(
    ("runner", "shell", "files"),
    [
        ("pytest", "python3 -m pytest -xq tests", {}),
        ("pytest", "python3 -m pytest -p no:cacheprovider --strict-config -W error", {}),
        ("pytest", "make test", {"Makefile": "PY = python3\ntest:\n\t@$(PY) -m pytest\n"}),
        ("pytest", "python3 -m pytest && true", {"pytest.ini": "[pytest]\naddopts = -x\n"}),
        ("unittest", "make test", {"Makefile": "test:\n\tpython3 -m unittest discover -qfs tests"}),
        ("unittest", "PYTHONPATH=. python3 -m unittest", {}),
        ("vitest", "pnpm test", {"package.json": package("vitest --bail 1 && true")}),
        ("jest", "npm test", {"package.json": NESTED}),
        ("jest", "npm test", {"package.json": package("jest --watchAll --bail && true")}),
        ("node:test", "npm test", {"package.json": package("node --test --test-reporter=dot")}),
        ("go", "go test -failfast", {}),
        ("go", "go test -json $(go list ./...)", {}),
        ("cargo", "cargo test -- --nocapture --test-threads=1", {}),
    ],
)  # fmt: skip
def test_the_report_survives_wrappers_and_the_projects_own_flags(clone, runner, shell, files):
    project = PROJECTS[runner].create(clone)
    clone.write({**files, **project.tests(DOUBLES, ZERO)})
    result = run_tests(clone, shell, project.test)
    assert outcome(result, project) == {"zero": "pass", "doubles": "behaviour"}, result.output


PYTEST = """
import pytest, shop.tax, socket, unittest
@pytest.fixture
def service(): socket.socket().connect(("127.0.0.1", UNHEARD))
@pytest.fixture
def untidy():
    yield
    raise ValueError
def test_refused(service): pass
def test_teardown(untidy): pass
def test_skipped(): pytest.skip()
@pytest.mark.xfail
def test_expected(): assert False
@pytest.mark.parametrize("n", ["a::b", "x]"])
def test_each(n): assert n == "x]"
class Old(unittest.TestCase):
    def test_sub(self):
        for n in (0, 1, 0):
            with self.subTest(n=n): assert n == 0
def test_none(): None.total
def test_missing(): shop.tax.refund()
def test_keyword(): shop.tax.tax(1, rate=2)
def test_quoted(): assert "No module named 'x'" == "Connection refused"
"""
UNITTEST = """
import sys, unittest, shop.tax
class Tax(unittest.TestCase):
    def test_noisy(self):
        "Has a docstring."
        print("no newline", end="", file=sys.stderr)
    def test_skipped(self):
        print("ok", file=sys.stderr)
        self.skipTest("not ok")
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    def test_sub(self):
        for n in (0, 1, 0):
            with self.subTest(n=n): self.assertEqual(n, 0)
    def test_none(self): None.total
    def test_missing(self): shop.tax.refund()
    def test_then(self): pass
class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise ConnectionRefusedError(111, "Connection refused")
    def test_never(self): pass
"""
SCRIPT = """
describe("a", () => { describe("b", () => { test("deep", () => {}); }); });
test.skip("skipped", () => {});
test.todo("later");
test("twice", () => { throw new Error("no"); });
test("twice", () => {});
test("undefined", () => { undefined.total; });
test("missing", () => { ({}).refund(); });
test(`in ${process.env.ROLLING_REPORT}`, () => {});
"""
SCRIPT_OUTCOME = {
    "a > b > deep": "pass",
    "twice": "behaviour",
    "undefined": "behaviour",
    "missing": "name refund",
    "in <temp>/report.xml": "pass",
}
GO = """package tax
import ("fmt"; "testing")
func Test_noisy(t *testing.T) { fmt.Print("no newline") }
func Test_skipped(t *testing.T) { t.Skip() }
func Test_sub(t *testing.T) {
    t.Run("a b", func(t *testing.T) {})
    t.Run("c", func(t *testing.T) { t.Error("undefined: x") })
}
func Test_waiting(t *testing.T) { t.Parallel() }
func Test_panics(t *testing.T) { panic("no") }
func Test_never(t *testing.T) {}
"""
RUST = """
#[test] #[ignore] fn skipped() {}
#[test] #[should_panic] fn panics() { panic!() }
mod inner { #[test] fn fails() { println!("test made_up ... ok"); panic!() } }
"""
AWKWARD = {
    "pytest": (PYTEST, {
        "refused": "environment", "teardown": "behaviour", "each[a::b]": "behaviour",
        "each[x]]": "pass", "none": "behaviour", "missing": "name refund",
        "keyword": "name tax rate", "quoted": "behaviour",
        "tests/test_tax.py::Old::test_sub": "behaviour",
    }),
    "unittest": (UNITTEST, {
        "noisy": "pass", "sub": "behaviour", "none": "behaviour", "missing": "name refund",
        "then": "pass",
    }),
    "vitest": ('import { describe, test } from "vitest";' + SCRIPT, SCRIPT_OUTCOME),
    "jest": (SCRIPT, SCRIPT_OUTCOME),
    "node:test": ('import { describe, test } from "node:test";' + SCRIPT, SCRIPT_OUTCOME),
    "go": (GO, {"noisy": "pass", "sub/a_b": "pass", "sub/c": "behaviour", "panics": "behaviour"}),
    "cargo": (RUST, {"panics": "pass", "inner::fails": "behaviour"}),
}  # fmt: skip


@pytest.fixture
def closed_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield str(unheard.getsockname()[1])


@pytest.mark.parametrize("runner", PROJECTS)
def test_only_what_ran_and_passed_is_a_pass(clone, runner, closed_port):
    project = PROJECTS[runner].create(clone)
    text, expected = AWKWARD[runner]
    clone.write({project.test: text.replace("UNHEARD", closed_port)})
    result = run_tests(clone, project.shell, project.test)
    assert outcome(result, project) == expected, result.output
    assert project.id("skipped") in result.skipped
    assert [error.kind for error in result.errors] == ["environment"] * (runner == "unittest")


@pytest.mark.parametrize(
    ("runner", "source", "kind", "name"),
    [
        ("pytest", "", "name", "tax"),
        ("pytest", "import shop.rates", "import", "shop.rates"),
        ("pytest", "def tax(:", "syntax", None),
        ("unittest", "", "name", "tax"),
        ("unittest", "def tax(:", "syntax", None),
        ("vitest", 'import "./rates.js";', "import", "./rates.js"),
        ("vitest", "export function tax( {", "syntax", None),
        ("jest", 'require("./rates");', "import", "./rates"),
        ("jest", "function tax( {", "syntax", None),
        ("node:test", "", "name", "tax"),
        ("node:test", "export function tax( {", "syntax", None),
        ("go", "package tax", "name", "Tax"),
        ("go", "package tax\nfunc Tax() int { return 0 }", "name", "Tax"),
        ("go", "package tax\nfunc Tax( {", "syntax", None),
        ("cargo", "", "name", "tax"),
        ("cargo", "pub fn tax() -> i32 { 0 }", "name", "tax"),
        ("cargo", "pub fn tax( {", "syntax", None),
    ],
)
def test_a_file_that_does_not_load_is_an_error_and_no_failed_test(
    clone, runner, source, kind, name
):
    project = PROJECTS[runner].create(clone)
    clone.write({project.source: source})
    result = run_tests(clone, project.shell, project.test)
    assert not result.passed and not result.failed, result.output
    assert {(e.kind, *e.names) for e in result.errors} == {(kind, name) if name else (kind,)}, (
        result.errors
    )


@pytest.mark.parametrize(
    "shell",
    [
        "no-such-runner",
        "python3 -S -m pytest",
        "make test",
        "npm run absent",
        "pnpm --filter absent test",
        "pnpm --filter web run absent",
        "pnpm exec absent",
    ],
)
def test_a_command_that_cannot_start_is_the_environments_fault(clone, shell):
    PROJECTS["vitest"].create(clone)
    result = run(clone.root, Command(shell), [], 60)
    assert [error.kind for error in result.errors] == ["environment"], result.output


def test_a_check_that_is_no_runner_has_only_its_exit_code(clone):
    result = run(clone.root, Command("echo untidy; false"), ["a b"], 60)
    assert (result.code, result.named, result.errors) == (1, False, [])
    assert (result.line, result.output) == ("echo untidy; false 'a b'", "untidy\n")


def test_two_runs_in_one_command_are_both_read(clone):
    project = PROJECTS["pytest"].create(clone)
    clone.write(project.tests(ZERO, DOUBLES))
    result = run_tests(clone, f"{project.shell} -k zero && {project.shell} -k doub", project.test)
    assert outcome(result, project) == {"zero": "pass", "doubles": "behaviour"}


@pytest.mark.parametrize(("runner", "flags"), [("go", ""), ("pytest", " --lf")])
def test_a_second_run_owes_nothing_to_the_first(clone, runner, flags):
    project = PROJECTS[runner].create(clone)
    clone.write(project.tests(ZERO, DOUBLES) if flags else {})
    results = [run_tests(clone, project.shell + flags, project.test) for _ in range(2)]
    assert results[1].passed == [project.id("zero")] and "(cached)" not in results[1].output


def test_cargo_names_unit_tests_and_doctests_without_their_lines(clone):
    project = PROJECTS["cargo"].create(clone)
    doctest = "/// ```\n/// assert_eq!(shop::tax(4), 8);\n/// ```\n"
    clone.write({project.source: doctest + project.code + "#[test]\nfn unit() { panic!() }"})
    result = run(clone.root, Command("cargo test"), [], 120)
    assert result.passed == ["tax::zero"]
    assert list(result.failed) == ["shop::unit", "shop::crates/shop/src/lib.rs - tax"]
    assert run(clone.root, Command("cargo test -q --test tax"), [], 120).passed == ["zero"]


JUNIT = """<?xml version="1.0"?><testsuite><testcase classname="Tax" name="{}"/>
<testcase classname="Tax" name="bad"><failure message="expected 8"/></testcase>
<testcase classname="Tax" name="off"><skipped/></testcase></testsuite>"""


@pytest.mark.parametrize(
    "shell",
    [
        'cat next > "$ROLLING_REPORT"',
        'mv next "$ROLLING_REPORT"',
        "cp next build/reports/new.xml",
    ],
)
def test_junit_reads_what_the_run_wrote_and_nothing_stale(clone, shell):
    clone.write({"next": JUNIT.format("fresh"), "build/reports/old.xml": JUNIT.format("stale")})
    result = run(clone.root, Command(shell, "junit"), [], 60)
    assert (result.passed, list(result.failed)) == (["Tax::fresh"], ["Tax::bad"])
    assert not run(clone.root, Command("echo up to date", "junit"), [], 60).named


@pytest.mark.parametrize("runner", PROJECTS)
def test_a_test_is_cut_out_by_the_id_that_its_runner_gives(runner):
    project = PROJECTS[runner]
    last = ("doubles_too", 1, 2)
    for cases in [(ZERO, DOUBLES, last), (ZERO, last, DOUBLES)]:
        text = project.tests(*cases)[project.test]
        cut = without(project.test, text, [project.id("doubles")])
        assert {project.test: cut} == project.tests(ZERO, last)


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
CHATTY = {
    "unittest": f"import sys\ndef tax(n):\n    sys.stderr.write({SAID})\n    return n / 2\n",
    "go": f'package tax\nimport "fmt"\nfunc Tax(n int) int {{ fmt.Print({SAID}); return n / 2 }}',
    "cargo": f"pub fn tax(n: i32) -> i32 {{ print!({SAID}); n / 2 }}",
}


@pytest.mark.parametrize(
    ("runner", "shell"),
    [
        ("unittest", "python3 -m unittest"),
        ("unittest", "PYTHONPATH=. python3 -m unittest"),
        ("go", "go test"),
        ("go", "go test -v"),
        ("go", "go test -json"),
        ("cargo", "cargo test"),
        ("cargo", "cargo test -- --nocapture --test-threads=1"),
    ],
)
def test_what_the_code_prints_changes_no_result(clone, runner, shell):
    project = PROJECTS[runner].create(clone)
    clone.write({project.source: CHATTY[runner], **project.tests(ZERO, DOUBLES)})
    result = run_tests(clone, shell, project.test)
    assert outcome(result, project) == {"zero": "pass", "doubles": "behaviour"}, result.output
    assert not result.errors


def test_unittest_is_read_from_its_output_where_the_environment_does_not_reach_it(clone):
    project = PROJECTS["unittest"].create(clone)
    clone.write({project.test: UNITTEST})
    result = run_tests(clone, "env -u PYTHONPATH python3 -m unittest", project.test)
    assert outcome(result, project) == AWKWARD["unittest"][1], result.output


@pytest.mark.parametrize(
    ("extra", "read"),
    [
        ("<system-out>&#27;[1mready&#x1B;[0m &#0;\x07\x00&#xD800;</system-out>", True),
        ('<system-out><![CDATA[<?xml version="1.0"?><a/>]]></system-out>', True),
        ("<system-out>a & b", False),
    ],
)
def test_a_junit_report_is_read_whatever_it_quotes_or_is_said_to_be_unreadable(clone, extra, read):
    clone.write({"next": JUNIT.format("good").replace("</testsuite>", extra + "</testsuite>")})
    result = run(clone.root, Command('cat next > "$ROLLING_REPORT"', "junit"), [], 60)
    assert (result.passed, result.skipped) == (["Tax::good"] * read, ["Tax::off"] * read)
    assert [error.kind for error in result.errors] == ["environment"] * (not read)


def test_uv_leaves_what_is_installed_alone(clone):
    need("uv")
    manifest = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["rates"]\n'
    source = '[tool.uv.sources]\nrates = { path = "rates-1-py3-none-any.whl" }\n'
    clone.write({"pyproject.toml": manifest + source})
    with zipfile.ZipFile(clone.root / "rates-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("rates.py", "")
        wheel.writestr(
            "rates-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: rates\nVersion: 1"
        )
        wheel.writestr("rates-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("rates-1.dist-info/RECORD", "")
    probe = Command("uv run --offline python -c 'import rates'")
    assert run(clone.root, probe, [], 60).code == 1
    assert run(clone.root, Command("uv sync --offline"), [], 60).code == 0
    assert run(clone.root, probe, [], 60).code == 0
