"""Running tests with `cargo test`."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence

from rolling.languages import cargo_output, cargo_targets
from rolling.languages.launch import Launch, Request, Words
from rolling.languages.protocols import Runner
from rolling.languages.results import Run

_CHOOSES_TESTS = re.compile(r"--|--(lib|doc|bins?|test|examples?|bench(es)?)(=.*)?")
_CHOOSES_PACKAGE = re.compile(r"-p|--package|--manifest-path")


class Cargo(Runner):
    """`cargo test`, which takes targets and filters. An id is `target::module::test`."""

    name = "cargo"
    aliases = ("cargo-test",)
    starts = r"cargo (\+\S+ )?test"
    rewrites = ("**/Cargo.lock",)

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        prefixes_by_flags: dict[Words, list[str]] = {}
        for path in tests:
            flags, prefix = _flags_and_prefix(launch, path)
            prefixes_by_flags.setdefault(flags, []).append(prefix)

        calls = []
        for flags, prefixes in prefixes_by_flags.items():
            if flags and all(prefixes):
                calls.append((*flags, "--", *prefixes))
            else:
                calls.append(flags)
        return calls

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        if any(" " in test for test in tests):
            return words  # no filter can select a doctest
        if "--" not in launch.words and "--" not in words:
            words = (*words, "--")
        while _ends_with_module_filter(words):
            words = words[:-1]
        # A filter matches any part of a test's name, so drop the target from the start of each id.
        filters = dict.fromkeys(test.split("::", 1)[-1] for test in tests)
        return (*words, *filters)

    def prepare(self, request: Request) -> None:
        if "UPDATE_EXPECT" in os.environ:  # with any value, expect-test rewrites its tests
            request.shell = f"unset UPDATE_EXPECT; {request.shell}"

    def ask(self, request: Request) -> None:
        given = request.given
        request.env["CARGO_TERM_QUIET"] = "false"  # or a setting could hide the tests' names
        if "--" not in request.launch.words and "--no-fail-fast" not in given:
            request.add("--no-fail-fast", first=True)
        if "-q" in given or "--quiet" in given:
            separator = [] if "--" in given else ["--"]
            request.add(*separator, "--format=pretty")

    def read(self, run: Run, report: str, output: str) -> None:
        cargo_output.read(run, output)


def _ends_with_module_filter(words: Words) -> bool:
    """Say whether the last word is a filter such as `cart::`, and not the value of `--skip`."""
    if not words or not words[-1].endswith("::"):
        return False
    return len(words) == 1 or words[-2] != "--skip"


def _flags_and_prefix(launch: Launch, path: str) -> tuple[Words, str]:
    """Return the flags that run a file's tests, and the prefix of their names if it is known.

    The flags never add a target that the command leaves out. They exclude doctests, since those are
    part of the solution's text.
    """
    if any(_CHOOSES_TESTS.fullmatch(word) for word in launch.words):
        return (), ""
    folder = launch.root / launch.folder
    package = cargo_targets.package_of(folder, path)
    flags: list[str] = []
    if package and not any(_CHOOSES_PACKAGE.match(word) for word in launch.words):
        flags += ["--manifest-path", f"{package}/Cargo.toml"]

    path_in_package = posixpath.relpath(path, package or ".")
    targets = cargo_targets.targets_with(folder / package, path_in_package)
    if targets and all(target.tested for target, _ in targets):
        for target, _ in targets:
            flags += target.flags
        prefixes = {prefix for _, prefix in targets}
        shared_prefix = prefixes.pop() if len(prefixes) == 1 else ""
        return tuple(flags), shared_prefix

    if "--tests" not in launch.words:
        flags.append("--tests")
    if (folder / path).exists():
        return tuple(flags), ""
    # The file is not in the working tree, so guess from its path.
    return tuple(flags), cargo_targets.usual_prefix(path)
