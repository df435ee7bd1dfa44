import json

import pytest
from conformance import LanguageTests, RunnerTests, outcome, run_tests
from projects import PROJECTS, package

from rolling.exercises.proof import Check
from rolling.exercises.running.judge import judge
from rolling.languages import RUNNERS
from rolling.languages.results import Command, Run
from rolling.languages.running import run

NESTED = '{"scripts": {"test": "npm run unit", "unit": "NODE_OPTIONS=--no-warnings jest -i"}}'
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
CHATTY = "function tax(n) { console.log(SAID); return n / 2; }"


class TestJavaScript(LanguageTests):
    cutting = (
        "a.test.tsx",
        ["a.test.tsx > gone > it's same", "a.test.tsx > kept > adds 1 to x"],
        """const a = /test\\(["']/;
-describe("gone", () => {
-  it('it\\'s same', () => { expect(`)${a}`).toMatch(/[(]/); });
-});
describe("kept", () => {
  it("it's same", () => {});
-
-  // The half cent.
-  it.each([[1, ")"]])("adds %i to $name", (n) => {
-    render(<p>Don't</p>);
-  });
});
""",
    )
    defining = ("a.ts", {
        "rate": "export const rate = (n) =>\n  n && /[(]/.exec(`\n}`);",
        "tax": "export async function tax(\n  n: number,\n): { n: number } {\n  // }\n}",
        "send": "res.send = function (body) {\n};",
        "Shop": "@Injectable()\nclass Shop {\n  total() {\n  }\n}",
    })  # fmt: skip


@pytest.mark.toolchain
class TestVitest(RunnerTests):
    runner, chatty = "vitest", f"export {CHATTY}"
    wrapped = (
        ("pnpm test", {"package.json": package("vitest --bail 1 && true")}),
        ("npm test", {"package.json": package("vitest run --silent")}),
    )
    awkward = ('import { describe, test } from "vitest";' + SCRIPT, SCRIPT_OUTCOME)
    unloadable = (
        ('import "./rates.js";', "import", "./rates.js"),
        ("export function tax( {", "syntax"),
    )


@pytest.mark.toolchain
class TestJest(RunnerTests):
    runner, chatty = "jest", f"exports.tax = {CHATTY}"
    wrapped = (
        ("npm test", {"package.json": NESTED}),
        ("npm test", {"package.json": package("jest --watchAll --bail && true")}),
        ("npm test", {"package.json": package("jest --testPathIgnorePatterns e2e")}),
    )
    awkward = (SCRIPT, SCRIPT_OUTCOME)
    unloadable = (('require("./rates");', "import", "./rates"), ("function tax( {", "syntax"))


@pytest.mark.toolchain
class TestMocha(RunnerTests):
    runner, chatty = "mocha", f"exports.tax = {CHATTY}"
    wrapped = (
        ("npm test", {"package.json": package("mocha --reporter dot --bail test/ && true")}),
        (
            "npm test",
            {"package.json": package("mocha --no-warnings"), ".mocharc.yml": "bail: true"},
        ),
    )
    awkward = ("const test = it;" + SCRIPT.replace("test.todo", "test"), SCRIPT_OUTCOME)
    unloadable = (('require("./rates");', "import", "./rates"), ("function tax( {", "syntax"))


@pytest.mark.toolchain
class TestNodeTest(RunnerTests):
    runner, chatty = "node:test", f"export {CHATTY}"
    wrapped = (("npm test", {"package.json": package("node --test --test-reporter=dot")}),)
    awkward = ('import { describe, test } from "node:test";' + SCRIPT, SCRIPT_OUTCOME)
    unloadable = (
        ('import "rates"; export const tax = 0;', "import", "rates"),
        ("export function tax( {", "syntax"),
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


TITLES = """
describe("a (b)", () => { describe("é", () => {
  test("costs $5 | 'x'", () => {});
  test("costs $5 | 'x'", () => {});
}); });
test("other", () => {});
"""


@pytest.mark.parametrize("tests", [TestVitest, TestJest, TestMocha, TestNodeTest])
@pytest.mark.toolchain
def test_nested_tests_of_one_odd_title_are_chosen_and_both_counted(clone, tests):
    project, title = PROJECTS[tests.runner].create(clone), "a (b) > é > costs $5 | 'x'"
    clone.write({project.test: tests.awkward[0].partition("\n")[0] + TITLES})
    result = run_tests(clone, project.shell, project.test, tests=[project.id(title)])
    assert outcome(result, project) == {title: "pass"}, result.output
    assert judge(Check(""), result).tests_passed == 2


TYPED = """import { tax, levy } from "./tax";
describe("tax", () => {
  it("is sound", () => {});
  it("is a number", () => {
    type t = Expect<Equal<typeof tax, number>>;
  });
});
"""
# As ts-jest 29 words them.
TYPE_ERRORS = """  ● Test suite failed to run

    a.test.ts:1:15 - error TS2305: Module '"./tax"' has no exported member 'levy'.

    1 import { tax, levy } from "./tax";
    a.test.ts:5:21 - error TS2344: Type 'false' does not satisfy the constraint 'true'.
    tax.ts:3:3 - error TS2322: Type 'string' is not assignable to type 'number'.
"""


def test_a_type_error_inside_a_test_is_its_failure(clone):
    clone.write({"a.test.ts": TYPED})
    file, result = str(clone.root / "a.test.ts"), Run("", 1, False, "")
    report = {"testResults": [{"name": file, "message": TYPE_ERRORS}]}
    RUNNERS["jest"].read(result, json.dumps(report), "")
    assert (list(result.failed), result.passed) == ([f"{file} > tax > is a number"], [])
    [error] = result.errors
    assert [code in error.message for code in ("2305", "2344", "2322")] == [True, False, True]
