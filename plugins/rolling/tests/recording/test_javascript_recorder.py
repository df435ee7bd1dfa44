"""JavaScript's recorder under Vitest, Jest, Mocha and node:test."""

import json
import os
import shutil

import pytest
from recorder_conformance import RecorderTests, WrongVersionTests, names, observe, record
from support import NODE_MODULES, need

from rolling.languages import running
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Command, FailureKind
from rolling.recording import reading

pytestmark = pytest.mark.toolchain

FUNCTIONS = """\
function seed() {
  return 1;
}

function checkout(item, number) {
  return total(Array(number).fill(item));
}

function total(items) {
  return items.reduce((sum, item) => sum + price(item), 0);
}

const price = (item) => {
  return item === "tea" ? 3 : 5;
};

function pay(way) {
  return ways["pay_" + way]();
}

const ways = {
  pay_card() {
    return "card";
  },
  pay_cash() {
    return "cash";
  },
};

async function ship() {
  await new Promise((resolve) => setTimeout(resolve));
  return label();
}

function label() {
  return "sent";
}

function notify() {
  const thread = new Worker("./courier.cjs");
  return new Promise((resolve) => thread.on("exit", resolve));
}

function refund() {
  return 0;
}
"""
EXPORTED = "{ seed, checkout, pay, ship, notify, refund }"
COMMONJS = (
    f'const {{ Worker }} = require("worker_threads");\n{FUNCTIONS}module.exports = {EXPORTED};\n'
)
# The types take up lines that the compiled code lacks, so only a source map gives the right ones.
TYPESCRIPT = (
    'import { Worker } from "node:worker_threads";\n\n'
    + "".join(f"interface Row{n} {{\n  item: string;\n}}\n\n" for n in range(4))
    + FUNCTIONS.replace("(item, number)", "(item: string, number: number): number")
    .replace("function ", "export function ")
    .replace("async export", "export async")
)
BODIES = {
    "checkout": 'assert.equal(shop.checkout("tea", 2), 6)',
    "dispatch": 'assert.equal(shop.pay("card"), "card")',
    "later": 'assert.equal(await shop.ship(), "sent")',
    "thread": "assert.equal(await shop.notify(), 0)",
    "failing": "assert.equal(shop.refund(), 1)",
}
COMMON = {
    ".gitignore": "node_modules\ncoverage\nloaded\n",
    "package.json": "{}",
    "courier.cjs": "function deliver() {\n  return null;\n}\n\ndeliver();\n",
}
PRELOAD = {"preload.cjs": 'require("fs").writeFileSync("loaded", "yes");\n'}
REQUIRES = 'const assert = require("assert");\nconst shop = require("../shop.js");\n'

# Each of these takes another branch of one function, and one of them goes on after a wait.
BRANCHES = """\
describe("a shop", () => {
  beforeEach(() => { shop.seed(); });
  afterEach(() => { shop.refund(); });
  it("sells tea", () => { shop.checkout("tea", 2); });
  describe("by post", () => {
    it("ships", async () => { await shop.ship(); });
    it("sells jam", () => { shop.checkout("jam", 1); });
  });
  it.skip("is skipped", () => { shop.pay("cash"); });
});
"""


class JavaScriptRecorderTests(RecorderTests):
    detail = Detail.FUNCTIONS
    program: str
    heading = REQUIRES
    suffix = "js"
    shop = COMMONJS

    @property
    def sources(self):
        return [f"shop.{self.suffix}", "courier.cjs"]

    @property
    def scenes(self):
        return {scene: f"test/{scene}.test.{self.suffix}" for scene in BODIES}

    @property
    def files(self):
        files = {**COMMON, self.sources[0]: self.shop}
        for scene, body in BODIES.items():
            before = "  beforeEach(() => { shop.seed(); });\n" if scene == "checkout" else ""
            test = f'  it("works", async () => {{ {body}; }});\n'
            files[self.scenes[scene]] = (
                f'{self.heading}describe("it", () => {{\n{before}{test}}});\n'
            )
        return files

    def create(self, clone):
        need(self.program)
        super().create(clone)
        (clone.root / "node_modules").mkdir()
        for name in (".bin", "jest", "vitest", "mocha"):
            os.symlink(NODE_MODULES / name, clone.root / "node_modules" / name)

    def with_test(self, clone, text, files=()):
        """Make the shop with one more test file, and return its path."""
        self.create(clone)
        path = f"test/more.test.{self.suffix}"
        clone.commit("Add a test", {path: self.heading + text, **dict(files)})
        return path

    def test_the_tests_of_a_file_are_told_apart_and_one_can_be_run_alone(self, clone, tmp_path):
        path = self.with_test(clone, BRANCHES)
        [run], records, _ = record(clone, self.shell, self.sources, [path])
        file, tests = records[path]
        ships = f"{path} > a shop > by post > ships"
        assert {test.id: names(test.callers) for test in tests} == {
            f"{path} > a shop > sells tea": {"checkout", "total", "price"},
            ships: {"ship", "label"},
            f"{path} > a shop > by post > sells jam": {"checkout", "total", "price"},
        }
        assert [test.id for test in tests] == run.passed
        assert names(file.fixtures) == {"seed", "refund"}

        command = Command(self.shell)
        (tmp_path / "one").mkdir()
        request = RecordingRequest(
            tmp_path / "one", clone.root, self.sources, [], [path], True, ships
        )
        words = running.only(clone.root, command, [path], [ships])
        run = running.run(clone.root, command, words, 240, request)
        [(_, tests)] = reading.records(request, self.detail, run)
        assert {test.id: names(test.callers) for test in tests} == {ships: {"ship", "label"}}
        # `verify` would blame the learner for switching off any other.
        assert all(test.endswith("is skipped") for test in run.skipped)

    def require_same_coverage(self, clone, shell, read):
        """Check that `read` finds the same coverage after a recorded run as after a plain one."""
        path = self.with_test(clone, BRANCHES)
        plain = read(running.run(clone.root, Command(shell), [path], 240))
        shutil.rmtree(clone.root / "coverage", ignore_errors=True)
        [run], records, _ = record(clone, shell, self.sources, [path])
        assert plain and read(run) == plain
        assert names(records[path][0].functions) == {"checkout", "total", "price", "ship", "label"}


class TestVitest(WrongVersionTests, JavaScriptRecorderTests):
    program = "vitest"
    shell = "vitest run"
    suffix = "ts"
    shop = TYPESCRIPT
    heading = (
        'import assert from "node:assert";\nimport * as shop from "../shop";\n'
        'import { afterEach, beforeEach, describe, it, vi } from "vitest";\n'
    )
    own_tools = (
        (
            "vitest run",
            {**PRELOAD, "vitest.config.mjs": 'export default {test: {setupFiles: "preload.cjs"}};'},
            "loaded",
        ),
    )

    @pytest.mark.parametrize(
        "flags", ["--pool=threads", "--pool=vmThreads", "--pool=vmForks", "--no-isolate"]
    )
    def test_every_pool_records(self, clone, flags):
        self.create(clone)
        shell = f"{self.shell} --no-file-parallelism {flags}"
        self.run_scenes(clone, shell)

    def test_a_mocked_module_is_not_reached(self, clone):
        text = 'vi.mock("../shop");\nit("pays", () => { assert(!shop.pay("card")); });\n'
        path = self.with_test(clone, text)
        [run], records, _ = record(clone, self.shell, self.sources, [path])
        file, [_] = records[path]
        assert (run.code, file.functions, file.fixtures, file.startup) == (0, {}, [], [])


class TestJest(WrongVersionTests, JavaScriptRecorderTests):
    program = "jest"
    shell = "jest -i"
    own_tools = (("jest --maxWorkers=2 --no-cache --coverage", {}, "coverage/lcov.info"),)

    def test_a_mocked_module_is_not_reached(self, clone):
        text = 'jest.mock("../shop.js");\nit("pays", () => { assert(!shop.pay("card")); });\n'
        path = self.with_test(clone, text)
        [run], records, _ = record(clone, self.shell, self.sources, [path])
        file, [_] = records[path]
        assert (run.code, file.functions, file.fixtures, file.startup) == (0, {}, [], [])

    def test_its_coverage_from_v8_has_the_same_figures(self, clone):
        shell = "jest --coverage --coverageProvider=v8"
        self.require_same_coverage(clone, shell, lambda _: clone.read("coverage/lcov.info"))

    def test_recording_goes_on_after_old_files_are_released(self, clone):
        self.create(clone)
        text = clone.read(self.scenes["dispatch"])
        copies = {f"test/copy{n}.test.js": text for n in range(10)}
        clone.commit("Add tests", copies)
        _, records, _ = record(clone, self.shell, self.sources, list(copies))
        assert [names(file.functions) for file, _ in records.values()] == [{"pay", "pay_card"}] * 10


class TestMocha(JavaScriptRecorderTests):
    program = "mocha"
    shell = "mocha"
    own_tools = (("mocha --parallel --jobs 2 --require ./preload.cjs", PRELOAD, "loaded"),)

    def test_an_overlay_is_imported_by_the_tests_and_by_no_other_step(self, clone):
        text = (
            'it("imports", async () => assert.equal((await import("../rate.mjs")).rate, 7));\n'
            'it("fails", () => import("../broken.mjs"));\n'
        )
        rate = "export const rate = 0;\n"
        step = 'import { rate } from "./rate.mjs";\nprocess.exit(rate);\n'
        path = self.with_test(clone, text, {"rate.mjs": rate, "broken.mjs": "", "step.mjs": step})
        overlay = {"rate.mjs": rate.replace("0", "7"), "broken.mjs": ")(", "courier.cjs": ""}
        seen = observe(clone, "node step.mjs && mocha", [], [path], overlay=overlay)
        [run] = seen.runs
        assert run.passed == [f"{path} > imports"], run.output
        assert [failure.kind for failure in run.failures] == [FailureKind.SYNTAX]
        assert seen.overlaid == {"rate.mjs", "broken.mjs"}

    def test_the_coverage_that_node_writes_has_the_same_counts(self, clone):
        def read(_):
            found = []
            for file in (clone.root / "coverage").iterdir():
                scripts = json.loads(file.read_text())["result"]
                found += [each["functions"] for each in scripts if each["url"].endswith("/shop.js")]
            return found

        self.require_same_coverage(clone, "NODE_V8_COVERAGE=coverage mocha", read)

    @pytest.mark.parametrize("shell", ["mocha", "NODE_V8_COVERAGE=coverage mocha"])
    def test_a_function_that_v8_would_optimise_is_seen_in_every_test(self, clone, shell):
        text = (
            "for (const round of [1, 2, 3, 4, 5]) {\n  it(`sells ${round}`, () => {\n"
            '    for (let n = 0; n < 50000; n++) shop.checkout("tea", 2);\n  }).timeout(0);\n}\n'
        )
        path = self.with_test(clone, text)
        _, records, _ = record(clone, shell, self.sources, [path])
        reached = [names(test.callers) for test in records[path][1]]
        assert reached == [{"checkout", "total", "price"}] * 5

    def test_a_process_that_a_test_starts_is_part_of_that_test(self, clone):
        text = (
            'it("is quiet", () => {});\nit("starts one", function () {\n  this.timeout(0);\n'
            '  require("child_process").execFileSync(process.execPath, ["courier.cjs"]);\n});\n'
        )
        path = self.with_test(clone, text)
        _, records, _ = record(clone, self.shell, self.sources, [path])
        assert [names(test.callers) for test in records[path][1]] == [set(), {"deliver"}]


class TestNodeTest(JavaScriptRecorderTests):
    program = "node"
    shell = "node --test"
    heading = f'{REQUIRES}const {{ afterEach, beforeEach, describe, it }} = require("node:test");\n'
    own_tools = (("node --require ./preload.cjs --test", PRELOAD, "loaded"),)

    def test_its_coverage_has_the_same_figures(self, clone):
        def read(run):
            return [line for line in run.output.split("\n") if "js " in line and "|" in line]

        self.require_same_coverage(clone, "node --experimental-test-coverage --test", read)

    def test_its_coverage_counts_no_file_of_ours(self, clone):
        path = self.with_test(clone, BRANCHES)
        command = Command("node --experimental-test-coverage --test")
        output = running.run(clone.root, command, [path], 240).output
        assert "all files" in output and "preload" not in output and "load.cjs" not in output
