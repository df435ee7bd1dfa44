"""Facts about an exercise that only the tutor may see."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from rolling import languages
from rolling.errors import Refusal
from rolling.exercises import activities
from rolling.exercises.model import Exercise
from rolling.exercises.places import names_around
from rolling.exercises.proof import NoProof, Proof
from rolling.exercises.starts import port
from rolling.exercises.starts.fix import Fix
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task
from rolling.recording.model import name_of, path_of
from rolling.secret_files import is_secret
from rolling.text import clip, fair_share, fenced, joined, listing, quoted, section, without_middle
from rolling.views import brief, patches

_MOST_DECIDING_TESTS = 12
_MOST_PLACES_PER_TASK = 6
_MOST_PLACES = 18
_LEAST_GAP = 3  # Hunks with fewer lines between them are named as one range.
# Room is counted in characters.
_ROOM_FOR_TESTS = 9000
_ROOM_PER_TEST_NAMED = 500
_IN_A_USERS_WORDS = (
    "Write what a user did, expected and got. One that names a function, a file or a test is "
    "refused, since finding the place is part of this exercise."
)


@dataclass(frozen=True)
class Spoiler:
    """Some lines of today's source, or an unknown part of the function that is named."""

    path: str
    lines: range = range(0)
    name: str = ""

    def __str__(self) -> str:
        if self.name:
            return f"a part of `{self.name}` in {self.path}"
        last = f"-{self.lines[-1]}" if len(self.lines) > 1 else ""
        return f"{self.path}:{self.lines.start}{last}"

    def overlaps(self, function: str, lines: range) -> bool:
        """Say whether this place may hold any of these lines of a function."""
        is_shared = self.name == name_of(function) or any(line in self.lines for line in lines)
        return self.path == path_of(function) and is_shared


def of(repo: Codebase, exercise: Exercise) -> str:
    """Return what to write the exercise's brief from, or for a port, what to draft it from."""
    basis = exercise.basis
    if exercise.drafting and basis.fix:
        return _for_port(repo, basis.fix, basis.parent)
    return joined(
        "For the tutor alone. A commit message often gives the solution away: take only the "
        "symptom from it. Give any exact form that a test needs, such as its markup or a sign.",
        _IN_A_USERS_WORDS if exercise.hides_place else "",
        section("The author's note", quoted(clip(exercise.source, limit=2000))),
        facts(repo, exercise.proof, _ROOM_FOR_TESTS) if exercise.proof else "",
    )


def _for_port(repo: Codebase, fix: str, parent: str) -> str:
    """Show the drafter the fix whose bug it is to put back."""
    test_files = port.tests_of(repo, Task("", "", fix=fix), parent)
    message = _commit_message(repo, fix, room=2000)
    source = patches.of_kinds(repo, fix, [Kind.SOURCE], limit=12_000)
    cases = patches.of_kinds(repo, fix, [Kind.TEST, Kind.SUPPORT], limit=7000)
    return joined(
        "For the drafter alone. Put the bug that this commit mended back into today's source.",
        message,
        section("Its source", source),
        section("Its cases, one of which must fail", cases),
        section("Its test files today, which must stay as they are", listing(test_files, most=20)),
    )


def facts(repo: Codebase, proof: Proof, room: int, rest: str = "") -> str:
    """Return what a proof shows of the problem: the commit's message, the tests and the failures.

    `room` is for the tests' source, and `rest` says how to see what is cut from it.
    """
    return joined(
        _commit_message(repo, proof.fix, room // 4),
        section("The deciding tests", _deciding_tests(repo, proof, room, rest)),
        section("How the deciding tests fail", _symptoms(proof, room)),
        section("Names that the brief must state", listing(proof.names, most=30)),
        section("Texts that it must give word for word", brief.exact_texts(proof)),
    )


def _commit_message(repo: Codebase, fix: str | None, room: int) -> str:
    if not fix:
        return ""
    return section("The commit's message", quoted(clip(repo.message(fix), room)))


def _symptoms(proof: Proof, room: int) -> str:
    """Show how the deciding tests fail, and name those whose failures did not fit."""
    symptoms = clip("\n".join(proof.symptoms), room // 3)
    if not symptoms:
        return ""
    # A symptom opens with its test's name.
    others = [test for test in proof.deciding if f"{test}: " not in symptoms]
    if not others:
        return fenced(symptoms)
    names = listing(others, most=room // _ROOM_PER_TEST_NAMED)
    return joined(fenced(symptoms), f"These fail too: {names}.")


def _deciding_tests(repo: Codebase, proof: Proof, room: int, rest: str) -> str:
    """Show the deciding tests' source, or failing that, what the held files add to the start."""
    sources = []
    for path, entry in proof.held.items():
        text = trees.text(repo, entry)
        if is_secret(path, text):
            continue
        source = languages.source_of(path, text, proof.deciding[:_MOST_DECIDING_TESTS])
        if source:
            sources.append(source)
    if sources:
        # A long test sets things up first, and says what it expects at its end.
        limit = fair_share(room, sources)
        return joined(*(fenced(without_middle(source, limit, rest)) for source in sources))
    if not proof.held:
        return ""

    tree_with_tests = trees.edited(repo, proof.tree, proof.held)
    patch = patches.between(repo, proof.tree, tree_with_tests, room * 2 // 3)
    return patch or f"Read them in {listing(proof.held)}. They may be inherited or generated there."


def spoilers(repo: Codebase, tasks: list[Task]) -> str:
    """Name the lines that these exercises would take out, so that a walkthrough can avoid them."""
    return warning([places_taken_out(repo, task) for task in tasks])


def places_taken_out(repo: Codebase, task: Task) -> list[Spoiler]:
    """Return the places that an exercise would take out, as far as they are known."""
    if activities.of(task.rung).changes_code:
        # A shallow or partial clone may lack the commits, which `begin` will explain.
        with suppress(Refusal, NoProof):
            return list(dict.fromkeys(_places_taken_out(repo, task)))
    return []


def warning(places_by_task: list[list[Spoiler]]) -> str:
    """Tell the tutor to keep the places of some exercises out of a walkthrough."""
    places: list[str] = []
    for its_places in places_by_task:
        places += map(str, its_places[:_MOST_PLACES_PER_TASK])
    if not places:
        return ""
    return (
        f"An exercise may take out: {listing(dict.fromkeys(places), _MOST_PLACES)}. Say what that "
        "code is for and the rule that it follows, and neither quote it nor list its special cases."
    )


def names_taken_out(repo: Codebase, task: Task) -> set[str]:
    """Return the names of the functions in which an exercise would have the learner write."""
    if task.rebuild:
        return {name_of(task.rebuild)}
    if task.fix:
        with suppress(Refusal, NoProof):
            return {name for _, name in _functions_changed(repo, Fix.read(repo, task, repo.head()))}
    return set()


def _places_taken_out(repo: Codebase, task: Task) -> Iterator[Spoiler]:
    """Yield each place in today's source that the task's start lacks, such as `app.py:10-14`."""
    head = repo.head()
    try:
        source = activities.of(task.rung).sources(task)[0]
        red_tree = source.build(repo, task, head).red
    except NoProof:
        # The fix can no longer be reversed, so we can name only its functions, and not lines.
        for path, name in _functions_changed(repo, Fix.read(repo, task, head)):
            yield Spoiler(path, name=name)
        return
    for path in trees.changes(repo, red_tree, head):
        if repo.kinds.of(path) is not Kind.SOURCE:
            continue
        for span in _merge_close(trees.hunks(repo, red_tree, head, path)):
            yield Spoiler(path, span)


def _merge_close(hunks: Iterable[range]) -> list[range]:
    """Join the ranges of lines that nearly touch."""
    spans: list[range] = []
    for hunk in hunks:
        if spans and hunk.start - spans[-1].stop < _LEAST_GAP:
            spans[-1] = range(spans[-1].start, hunk.stop)
        else:
            spans.append(hunk)
    return spans


def _functions_changed(repo: Codebase, fix: Fix) -> Iterator[tuple[str, str]]:
    """Yield the file and the innermost function of each hunk of a fix, if the file still exists."""
    for path, change in fix.changes.items():
        if repo.kinds.of(path) is not Kind.SOURCE:
            continue
        text = trees.text(repo, change.new)
        todays_path = fix.renamed.get(path, path)
        if (repo.root / todays_path).exists():
            for name in names_around(path, text, trees.hunks(repo, fix.parent, fix.commit, path)):
                yield todays_path, name
