"""Finding the function or the test that a person means by what they typed."""

from __future__ import annotations

import posixpath
import re

from rolling import languages
from rolling.errors import Refusal
from rolling.exercises.running.recorder import Recorder
from rolling.languages import Kind
from rolling.languages.results import without_case
from rolling.languages.source import whole_name
from rolling.maps.tasks import split_function
from rolling.recording.reach import Reach
from rolling.text import as_code, listing, nearest, short

# The separators in a test id, in any supported runner.
_BETWEEN_PARTS = re.compile(r"::| > |[.#/]")
_AFTER_PATH = re.compile(r"::| > |#")
_MOST_LISTED = 5
_LONGEST_QUOTED = 200


def function(reach: Reach, typed: str) -> str:
    """Return the function that `PATH#NAME` means, with its class if it has one."""
    path, symbol = split_function(typed)
    if not symbol:
        raise Refusal(
            f"`{short(typed, _LONGEST_QUOTED)}` is not a function.",
            "Give it as PATH#NAME, or ask in words with `--about`.",
        )
    if path not in reach.paths:
        missing = f"The project has no file `{short(path, _LONGEST_QUOTED)}`."
        raise Refusal(
            missing + nearest(path, reach.paths), "Give its path from the repository's root."
        )
    if reach.repo.kinds.of(path) is not Kind.SOURCE:
        advice = "Only the project's own source is recorded. For a test, use `--test`."
        raise Refusal(f"{path} is not a source file.", advice)
    functions = reach.working.functions(path)
    namesakes = [each for each in functions if functions[each].name == symbol]
    if symbol in functions or (not namesakes and reach.working.defines(f"{path}#{symbol}")):
        return f"{path}#{symbol}"
    if len(namesakes) == 1:
        return f"{path}#{namesakes[0]}"
    if namesakes:
        raise Refusal(f"`{symbol}` may be any of {as_code(namesakes)}.", "Name one of them.")
    missing = f"{path} has no function `{short(symbol, _LONGEST_QUOTED)}`."
    raise Refusal(f"{missing}{nearest(symbol, functions)}", "Give it as PATH#NAME.")


def test_file(reach: Reach, typed: str) -> str:
    """Return the file of a test, given the runner's id for it or `PATH::NAME`."""
    start = _AFTER_PATH.split(typed)[0].removeprefix("./")
    if start in reach.test_files:
        return start
    if reach.repo.kinds.of(start) is Kind.TEST and (reach.repo.root / start).is_file():
        advice = "The map's `never-run` says which tests may need a real service or destroy data."
        raise Refusal(f"{start} is never run, and so cannot be traced.", advice)

    found = [path for path in reach.test_files if _is_named_by(path, typed)]
    if len(found) != 1:
        name = _parts(without_case(typed))[-1]
        mention = whole_name(name)
        found = [
            path for path in found or reach.test_files if mention.search(reach.working.text(path))
        ]
    if len(found) > 1:
        recorded = [path for path in found if typed in _recorded_ids(reach, path)]
        found = recorded or found
    if len(found) == 1:
        return found[0]
    cause = f"No test file has `{short(typed, _LONGEST_QUOTED)}`."
    if found:
        cause = f"`{short(typed, _LONGEST_QUOTED)}` may be in {listing(found, _MOST_LISTED)}."
    raise Refusal(cause, "Give it as PATH::NAME, with the path from the repository's root.")


def test_id(recorder: Recorder, path: str, typed: str) -> str:
    """Return the id of a test in this file, or nothing if the whole file is meant."""
    reach = recorder.reach
    if typed.removeprefix("./") == path:
        return ""
    name = typed
    start, *rest = _AFTER_PATH.split(typed, maxsplit=1)
    if rest and path.endswith(start.removeprefix("./")):
        name = rest[0]

    ids = test_ids(recorder, path)
    matching = _matching(ids, typed, name)
    # The class may be mistyped. Running a whole file to learn its ids is the last resort.
    matching = matching or _matching(ids, "", _parts(name)[-1])
    if not matching and not reach.is_known(path) and not _written_ids(recorder, path):
        recorder.fill([path])
        ids = _recorded_ids(reach, path)
        matching = _matching(ids, typed, name)
    # For a parametrised test, use its first case.
    if len(set(map(without_case, matching))) == 1:
        return matching[0]
    if matching:
        cause = f"`{name}` may be any of {listing(matching, _MOST_LISTED)}."
    elif ids:
        last_parts = [_parts(each)[-1] for each in ids]
        cause = f"{path} has no test `{short(name, _LONGEST_QUOTED)}`.{nearest(name, last_parts)}"
    else:
        cause = f"{path} could not be recorded: {reach.recording.files[path].problem}"
    raise Refusal(cause, "Name one test, or give only the file's path for all of them.")


def test_ids(recorder: Recorder, path: str) -> list[str]:
    """Return the ids of a file's tests, as far as they are known without a run."""
    recorded = _recorded_ids(recorder.reach, path)
    if recorder.reach.is_known(path):
        return recorded
    endings = _written_ids(recorder, path)
    return recorded + [each for each in endings if not _matching(recorded, "", each)]


def _matching(ids: list[str], typed: str, name: str) -> list[str]:
    """Return the ids that end with the typed name, ignoring which separators are used."""
    if typed in ids:
        return [typed]
    wanted = _parts(name)
    found = []
    for test in ids:
        for parts in (_parts(test), _parts(without_case(test))):
            length = min(len(parts), len(wanted))
            if parts[-length:] == wanted[-length:] and test not in found:
                found.append(test)
    return found


def _parts(test: str) -> list[str]:
    return [part for part in _BETWEEN_PARTS.split(test) if part] or [test]


def _is_named_by(path: str, typed: str) -> bool:
    """Say whether a typed id contains a file's path, from any folder, or its module name."""
    start = _AFTER_PATH.split(typed)[0].removeprefix("./")
    if f"/{path}".endswith(f"/{start}") or f"/{start}".endswith(f"/{posixpath.dirname(path)}"):
        return True
    module = languages.of(path).module(path).split("/")
    return ".".join(["", *module[-2:], ""]) in f".{typed}." or typed.startswith(f"{module[-1]}.")


def _recorded_ids(reach: Reach, path: str) -> list[str]:
    if path not in reach.recording.files or not reach.has_same_tests(path):
        return []
    return [test.id for test in reach.recording.tests_of(path) if test.id]


def _written_ids(recorder: Recorder, path: str) -> list[str]:
    """Return the ids that can be read off the source, which saves running a whole file."""
    definitions = languages.of(path).definitions(recorder.reach.working.text(path))
    runner = recorder.runner_of(path)
    return [runner.test_id(each) for each in definitions if runner.test_id(each)]
