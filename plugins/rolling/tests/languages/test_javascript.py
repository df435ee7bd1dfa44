import pytest
from conformance import LanguageTests, RunnerTests
from projects import PROJECTS, package

from rolling.languages.results import Command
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
