"""An exercise as the learner is told of it, and what a brief must not give away."""

from __future__ import annotations

import shlex
from contextlib import suppress

from rolling.errors import Refusal
from rolling.exercises import branch
from rolling.exercises.model import Exercise
from rolling.git import trees
from rolling.languages import kind
from rolling.maps.model import Lesson
from rolling.text import clip, fenced, joined, listing, quoted, section
from rolling.tutor.open_lesson import visible_checks
from rolling.tutor.workspace import Workspace

_TELLING_LINE = 25  # a shorter line of the reference could be in any brief by chance
_WORK = {
    "write": "The learner writes the change, and their own test, in any editor.",
    "direct": "The learner directs a coding agent until they would merge.",
    "review": "Nobody need write code. The learner reads a real merged change, the branch's last "
    "commit (`git show HEAD`), and gives their review in this conversation.",
    "architect": "Nobody need write code. The learner says, in this conversation, what should "
    "change in how this region is built.",
}


def present(desk: Workspace, exercise: Exercise) -> str:
    """Everything here can be passed on to the learner."""
    proof = exercise.proof
    hidden = () if proof.shown else proof.held
    # A new file's name can say what the answer is, so only files that are there are listed.
    new = {path for path in proof.reference if not (desk.repo.root / path).exists()}
    scope = [path for path in proof.scope if path not in hidden and path not in new]
    facts = [
        f"Mode: {exercise.mode}. {_WORK.get(exercise.rung, _WORK[exercise.mode])}",
        f"Branch: {exercise.branch}. Nothing need be staged or committed.",
        f"The way home without the tutor: commit, then `{branch.way_home(desk.repo, exercise)}`.",
    ]
    if scope and not exercise.steered:  # finding the place is part of directing an agent
        facts.append(f"Where the work is: {listing(scope)}.")
    if proof.names:
        facts.append(f"The tests use these names, so the change must: {listing(proof.names, 30)}.")
    if proof.scaffold:
        facts.append(f"The tutor may put TODO(human) markers in: {listing(proof.scaffold)}.")
    if commands := visible_checks(exercise):
        facts.append(f"Checks to run at any time: {listing(f'`{line}`' for line in commands)}.")
    if any(check.held for check in proof.checks):
        where = "is in the tree already" if proof.shown else "is held back, and runs at the end"
        facts.append(f"A test that decides the exercise {where}.")
    if proof.verdict == "open-ended":
        facts.append("It has no reference solution, so it was not proven solvable.")
    if proof.start == "today" and proof.reference:
        facts.append("Their own branch has the fix already, so a diff against it would spoil this.")
    if exercise.mode == "direct":
        facts += _second_session(desk, exercise)
    title = "Situation" if exercise.mode == "direct" else "Brief"
    brief = clip(exercise.brief, 5000) or (
        "None is stored yet. `rolling brief --material` gives what is needed to write one."
    )
    return joined(
        section("The exercise", "\n".join(f"- {f}" for f in facts)), section(title, brief)
    )


def _second_session(desk: Workspace, exercise: Exercise) -> list[str]:
    logs = shlex.quote(str(desk.state.sessions))
    what = "The coding agent is" if exercise.steered else "If they want an agent's help, it is"
    return [
        f"{what} a second, ordinary session: in another terminal, "
        f"`cd {shlex.quote(str(desk.repo.root))} && claude`. It is told nothing of the lesson.",
        "That session is logged while this task is open: prompts, the paths it edits, commands "
        "with pass or fail, and replies. No file contents or command output. The log stays on "
        f"this machine, and `rm -r {logs}` deletes it.",
    ]


def spoilers(desk: Workspace, lesson: Lesson) -> str:
    """Where the lesson's first few fixes lie, so that a walkthrough can go lightly there."""
    tasks = desk.map.tasks_of(lesson.slug)
    fixes = [task.fix for task in tasks if task.fix and task.rung != "review"] + lesson.fixes
    places: list[str] = []
    for commit in filter(None, map(desk.repo.commit_of, fixes[:3])):
        path = ""
        with suppress(Refusal):  # a shallow or partial clone; `begin` explains that
            for line in trees.patch(desk.repo, commit + "^", commit, 50_000, "-U0")[0].split("\n"):
                if line.startswith("+++ "):
                    path = line[6:].strip() if line.startswith("+++ b/") else ""
                elif line.startswith("@@ ") and path and kind(path) == "source":
                    near = line.split("@@", 2)[2].split("(")[0].strip()[:50]
                    places.append(f"{path} near `{near}`" if near else path)
    if not places:
        return ""
    return (
        f"An exercise may undo lines in: {listing(dict.fromkeys(places))}. Say what that code is "
        "for, and neither quote it nor explain its special cases."
    )


def material(desk: Workspace, exercise: Exercise) -> str:
    proof = exercise.proof
    message = desk.repo.git("log", "-1", "--format=%B", proof.fix) if proof.fix else ""
    return joined(
        "For the tutor alone. A commit message often gives the solution away: take only the "
        "symptom from it.",
        section("The commit's message", quoted(clip(message, 2000))),
        section("The author's note", quoted(clip(exercise.source, 2000))),
        section(
            "How the deciding tests fail",
            (proof.symptoms and fenced("\n".join(proof.symptoms))) or "",
        ),
        section("Names that the brief must state", listing(proof.names, 30)),
    )


def store(desk: Workspace, text: str) -> None:
    _, exercise = desk.require_exercise()
    if exercise.drafting:
        raise Refusal("The exercise is still a draft.", "Store the brief after `rolling seal`.")
    if leak := next((secret for secret in _secrets(desk, exercise) if secret in text), None):
        raise Refusal(
            f"The brief gives away {leak!r}, so it was not stored.",
            "Describe the symptom without it, and store the brief again.",
        )
    exercise.brief = text.strip()
    desk.save()


def _secrets(desk: Workspace, exercise: Exercise) -> list[str]:
    repo, proof = desk.repo, exercise.proof
    secrets = [proof.fix[:7]] if proof.fix else []
    secrets += [] if proof.shown else list(proof.held)
    sources = [path for path in proof.reference if kind(path) == "source"]
    before = trees.entries(repo, exercise.base, sources)
    for path in sources:
        old, new = (
            set(map(str.strip, trees.read(repo, entry).decode(errors="replace").splitlines()))
            for entry in (before.get(path), proof.reference[path])
        )
        secrets += sorted(line for line in new - old if len(line) >= _TELLING_LINE)
    return secrets
