"""What every recorder must do. Each language's tests subclass these, and give one small shop.

The shop has a test file for each scene below, so that a recorder which goes by files can conform.

    checkout  `checkout("tea", 2)` calls `total`, which calls `price` once for each of the two
              items. It gives 6. A fixture of this file calls `seed`.
    dispatch  `pay("card")` builds the name `pay_card` and calls that, and never `pay_cash`.
    later     `ship` is asynchronous code, which waits and then calls `label`.
    thread    `notify` calls `deliver` in another thread, and waits for it.
    failing   The test calls `refund`, and then fails.

The first `3` of the first source file is the price, and its one `"cash"` is all that never runs.
"""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from rolling.languages import running
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Command, FailureKind
from rolling.recording import calls, reading
from rolling.recording.working_files import WorkingFiles

REACHED = {
    "checkout": {"checkout", "total", "price"},
    "dispatch": {"pay", "pay_card"},
    "later": {"ship", "label"},
    "thread": {"notify", "deliver"},
    "failing": {"refund"},
}


class Seen(NamedTuple):
    runs: list
    records: dict  # each test file's record, with its tests
    traced: list
    overlaid: set
    unrun: dict


def record(clone, shell, sources, tests, with_calls=False):
    """Return the runs, each test file's record with its tests, and the calls that were seen."""
    seen = observe(clone, shell, sources, tests, calls=with_calls)
    return seen.runs, seen.records, seen.traced


def observe(clone, shell, sources, tests, **wanted):
    """Run some test files with one request, and return all that it saw."""
    command = Command(shell)
    detail = running.records(clone.root, command)
    helpers = clone.git("ls-files", "-co", "--exclude-standard").split("\n")
    runs, records, traced = [], {}, []
    texts = {path: clone.read(path) for path in tests}
    with tempfile.TemporaryDirectory() as folder:
        others = [path for path in helpers if sources and path not in sources]
        request = RecordingRequest(Path(folder), clone.root, sources, others, tests, **wanted)
        for _, words in running.select(clone.root, {"test": command}, texts):
            runs.append(running.run(clone.root, command, words, 240, request))
        if request.calls and detail is Detail.CALLS:
            traced = calls.from_events(request.events(), WorkingFiles(clone.root, request.overlay))
        else:
            for file, its_tests in reading.records(request, detail, runs[-1]):
                records[file.path] = (file, its_tests)
        return Seen(runs, records, traced, request.overlaid(), request.unrun())


def lines_with(text, word):
    return [number for number, line in enumerate(text.split("\n"), 1) if word in line]


def every_line(clone, path):
    return {path: range(1, clone.read(path).count("\n") + 2)}


def results(runs):
    passed = sorted(test for run in runs for test in run.passed)
    failed = sorted(test for run in runs for test in run.failed)
    return passed, failed, [run.code for run in runs]


def short_name(pointer):
    """Spell a function of the shop as this file does, whatever its language's habits."""
    name = pointer.rpartition("#")[2].rpartition(".")[2].lower()
    return name.replace("paycard", "pay_card").replace("paycash", "pay_cash")


def names(pointers):
    return {short_name(pointer) for pointer in pointers}


class RecorderTests:
    shell: str
    detail: Detail
    sources: list  # the shop's source files
    scenes: dict  # the test file of each scene
    files: dict  # the text of every file
    # A command and files that give the project its own coverage or preload, and a path that the
    # command then writes, which git must ignore.
    own_tools: tuple
    tells_tests_apart = True
    tells_fixtures_apart = True

    def pytest_generate_tests(self, metafunc):
        if "own_tool" in metafunc.fixturenames:
            metafunc.parametrize("own_tool", self.own_tools, ids=lambda case: case[2])

    def create(self, clone):
        """Write the shop. A subclass adds what its toolchain needs."""
        clone.commit("A shop", self.files)

    def require_scenes(self, records):
        for scene, path in self.scenes.items():
            file, _ = records[path]
            reached = names(file.functions)
            if not self.tells_fixtures_apart:
                reached.discard("seed")
            assert reached == REACHED[scene], (scene, file)
            assert {path, *(each.partition("#")[0] for each in file.functions)} <= {*file.digests}

    def run_scenes(self, clone, shell):
        """Run the whole shop, and check its functions and its lines."""
        shop = self.sources[0]
        tests = list(self.scenes.values())
        seen = observe(clone, shell, self.sources, tests, lines=every_line(clone, shop))
        self.require_scenes(seen.records)
        assert seen.unrun == {shop: lines_with(clone.read(shop), '"cash"')}
        return seen.runs, seen.records

    def wrong_version(self, clone):
        """Return an overlay in which the price is 4, and every function is on another line."""
        shop = self.sources[0]
        return {shop: "\n" * 20 + re.sub(r"\b3\b", "4", clone.read(shop), count=1)}

    def test_each_test_file_has_what_it_reached_and_the_same_results(self, clone):
        self.create(clone)
        command, tests = Command(self.shell), list(self.scenes.values())
        assert running.records(clone.root, command) is self.detail
        assert running.can_overlay(clone.root, command)
        runs, records = self.run_scenes(clone, self.shell)

        selected = running.select(clone.root, {"test": command}, {p: clone.read(p) for p in tests})
        plain = [running.run(clone.root, command, words, 240) for _, words in selected]
        passed, failed, _ = results(plain)
        assert (len(passed), len(failed)) == (4, 1)
        assert results(runs) == results(plain)
        assert clone.git("status", "--porcelain") == ""

        checkout, [test] = records[self.scenes["checkout"]]
        [price] = [function for function in test.callers if short_name(function) == "price"]
        assert [*map(short_name, test.path_to(price))] == ["checkout", "total", "price"]
        if self.tells_tests_apart:
            assert test.id in passed
        if self.tells_fixtures_apart:
            assert names(checkout.fixtures) == {"seed"}

    def test_the_projects_own_coverage_or_preload_goes_on_working(self, clone, own_tool):
        shell, files, written = own_tool
        self.create(clone)
        clone.commit("Add a tool", files)
        self.run_scenes(clone, shell)
        assert os.path.getsize(clone.root / written)

    def test_the_calls_of_a_test_come_in_order_and_are_those_of_an_overlay(self, clone):
        self.create(clone)
        path = self.scenes["checkout"]
        overlay = self.wrong_version(clone)
        seen = observe(clone, self.shell, self.sources, [path], calls=True, overlay=overlay)
        [run], records, traced, overlaid, _ = seen
        assert [failure.kind for failure in run.failures] == [FailureKind.BEHAVIOUR], run.output
        assert overlaid == set(overlay)
        assert clone.git("status", "--porcelain") == ""
        if self.detail is Detail.FUNCTIONS:
            traced = calls.from_record(records[path][1][0])
        steps = [(depth, short_name(call.function)) for depth, call in calls.flattened(traced)]
        steps = [step for step in steps if self.tells_fixtures_apart or step[1] != "seed"]
        assert steps == [(0, "checkout"), (1, "total"), (2, "price")]
        if self.detail is Detail.CALLS:
            [checkout, _, price] = [call for _, call in calls.flattened(traced)]
            assert [value.strip("'\"") for value in checkout.args.values()] == ["tea", "2"]
            assert (checkout.returns, price.returns, price.times) == ("8", "4", 2)

    def test_a_recorder_that_cannot_work_costs_only_the_recording(self, clone, tmp_path):
        class Unreadable(RecordingRequest):
            def write(self):
                (self.folder / "wanted.json").write_text("{")

        self.create(clone)
        command, path = Command(self.shell), self.scenes["checkout"]
        [(_, words)] = running.select(clone.root, {"test": command}, {path: clone.read(path)})
        (tmp_path / "recording").mkdir()
        request = Unreadable(tmp_path / "recording", clone.root, self.sources, [], [path])
        run = running.run(clone.root, command, words, 240, request)
        assert (len(run.passed), run.code) == (1, 0), run.output


class WrongVersionTests:
    """What needs testing only once for each loader. It is mixed into a `RecorderTests`."""

    def test_an_overlay_that_does_not_compile_is_no_wrong_result(self, clone):
        self.create(clone)
        shop = self.sources[0]
        overlay = {shop: clone.read(shop) + ")(\n"}
        [run] = observe(clone, self.shell, [], [self.scenes["checkout"]], overlay=overlay).runs
        assert FailureKind.SYNTAX in [failure.kind for failure in run.failures], run.output
