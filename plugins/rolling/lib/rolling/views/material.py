"""What the tutor is told of an exercise and the learner is not."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from rolling import languages
from rolling.errors import Refusal
from rolling.exercises import activities
from rolling.exercises.model import Exercise
from rolling.exercises.proof import NoProof, Proof
from rolling.exercises.starts import port
from rolling.exercises.starts.fix import Fix
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task
from rolling.secret_files import is_secret
from rolling.text import clip, fenced, joined, listing, quoted, section
from rolling.views import brief, patches


def of(repo: Codebase, exercise: Exercise) -> str:
    """What to write a brief from, or to port a bug from."""
    basis = exercise.basis
    if exercise.drafting and basis.fix:
        tests = port.tests_of(repo, Task("", "", fix=basis.fix), basis.parent)
        return joined(
            "For the drafter alone. Put the bug that this commit mended back into today's source.",
            _message(repo, basis.fix, 2000),
            section("Its source", patches.of_kinds(repo, basis.fix, [Kind.SOURCE], 12_000)),
            section(
                "Its cases, one of which must fail",
                patches.of_kinds(repo, basis.fix, [Kind.TEST, Kind.SUPPORT], 7000),
            ),
            section("Its test files today, which must stay as they are", listing(tests, 20)),
        )
    return joined(
        "For the tutor alone. A commit message often gives the solution away: take only the "
        "symptom from it.",
        section("The author's note", quoted(clip(exercise.source, 2000))),
        facts(repo, exercise.proof, 9000) if exercise.proof else "",
    )


def facts(repo: Codebase, proof: Proof, room: int, rest: str = "") -> str:
    """`room` is for the tests' source, and `rest` says how to see what is cut of it."""
    symptoms = clip("\n".join(proof.symptoms), room // 3)
    # A symptom opens with its test's name.
    others = [test for test in proof.deciding if f"{test}: " not in symptoms]
    also = f"These fail too: {listing(others, room // 500)}." * bool(others)
    return joined(
        _message(repo, proof.fix, room // 4),
        section("The deciding tests", joined(*_deciding(repo, proof, room, rest))),
        section("How the deciding tests fail", symptoms and joined(fenced(symptoms), also)),
        section("Names that the brief must state", listing(proof.names, 30)),
        section("Texts that it must give word for word", brief.exact_texts(proof)),
    )


def _message(repo: Codebase, fix: str | None, room: int) -> str:
    said = quoted(clip(repo.message(fix), room)) if fix else ""
    return section("The commit's message", said)


def _deciding(repo: Codebase, proof: Proof, room: int, rest: str) -> Iterator[str]:
    """Their source. Where they cannot be picked out, what the held files add to the start."""
    found = False
    for path, entry in proof.held.items():
        text = trees.text(repo, entry)
        if is_secret(path, text):
            continue
        if source := languages.source_of(path, text, proof.deciding[:12]):
            found = True
            yield fenced(clip(source, room // len(proof.held), rest))
    if proof.held and not found:
        with_them = trees.edited(repo, proof.tree, proof.held)
        unshown = f"Read them in {listing(proof.held)}. They may be inherited or generated there."
        yield patches.between(repo, proof.tree, with_them, room * 2 // 3) or unshown


def spoilers(repo: Codebase, tasks: list[Task]) -> str:
    """The lines that these exercises would take out, so that a walkthrough can go round them."""
    places: list[str] = []
    for task in (task for task in tasks if activities.of(task.rung).changes_code):
        with suppress(Refusal, NoProof):  # a shallow or partial clone; `begin` explains that
            places += list(dict.fromkeys(_places(repo, task)))[:6]
    if not places:
        return ""
    return (
        f"An exercise may take out: {listing(dict.fromkeys(places), 18)}. Say what that code is "
        "for, and neither quote it nor explain its special cases. The code around it is safe."
    )


def _places(repo: Codebase, task: Task) -> Iterator[str]:
    head = repo.head()
    try:
        red = activities.of(task.rung).sources(task)[0].build(repo, task, head).red
    except NoProof:  # it no longer reverses, so only the names of its functions still hold
        yield from _functions_of(repo, Fix.read(repo, task, head))
        return
    for path in (
        path for path in trees.changes(repo, red, head) if repo.kinds.of(path) is Kind.SOURCE
    ):
        spans: list[range] = []
        for hunk in trees.hunks(repo, red, head, path):
            joins = spans and hunk.start - spans[-1].stop < 3
            spans.append(range((spans.pop() if joins else hunk).start, hunk.stop))
        yield from (f"{path}:{s.start}" + f"-{s[-1]}" * (len(s) > 1) for s in spans)


def _functions_of(repo: Codebase, fix: Fix) -> Iterator[str]:
    for path in (path for path in fix.changes if repo.kinds.of(path) is Kind.SOURCE):
        text, today = trees.text(repo, fix.changes[path].new), fix.forward.get(path, path)
        lines = [(text.count("\n", 0, one.start), text.count("\n", 0, one.end), one.name)
                 for one in languages.of(path).definitions(text)]  # fmt: skip
        for hunk in trees.hunks(repo, fix.parent, fix.commit, path):
            around = [name for first, last, name in lines if first < hunk.start <= last + 1]
            yield from (
                f"a part of `{name}` in {today}"
                for name in around[-1:]
                if (repo.root / today).exists()
            )
