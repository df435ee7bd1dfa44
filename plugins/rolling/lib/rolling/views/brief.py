"""An exercise as the learner is told of it, and what the tutor writes its brief from."""

from __future__ import annotations

import json
import shlex
from contextlib import suppress

from rolling.errors import Refusal
from rolling.exercises import branch
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Proof, Verdict
from rolling.exercises.starts.today import Today
from rolling.git import trees
from rolling.languages import Kind, kind
from rolling.maps.model import Lesson, Mode, Rung
from rolling.text import as_code, clip, fenced, joined, listing, quoted, section
from rolling.tutor.open_lesson import visible_checks
from rolling.tutor.workspace import Workspace
from rolling.views import activities
from rolling.views.lessons import way_home


def started(workspace: Workspace, exercise: Exercise, notes: str) -> str:
    proof = exercise.proof
    if exercise.drafting:
        draft = (
            f"A draft is open on {exercise.branch}. Have the rolling:drafter agent write a test "
            "and a solution, and seal them with `rolling seal --held TEST_FILE`. `rolling cancel` "
            "discards the draft."
        )
        return joined(draft, way_home(workspace.repo, exercise), notes)
    head = f"Verdict: {proof.verdict}, on the `{proof.start}` start; {proof.reason}."
    return joined(head, notes, present(workspace, exercise))


def present(workspace: Workspace, exercise: Exercise) -> str:
    """Everything here can be passed on to the learner."""
    repo, proof = workspace.repo, exercise.proof
    worked_in = [p for p in proof.inline if proof.reference.get(p) not in (None, proof.held[p])]
    hidden = () if proof.shown else proof.held.keys() - worked_in
    # A new file's name can say what the answer is, so only files that are there are listed.
    new = {path for path in proof.reference if not (repo.root / path).exists()}
    scope = [path for path in proof.scope if path not in hidden and path not in new]
    facts = [
        f"Mode: {exercise.mode}. {activities.wording(exercise).work}",
        f"Branch: {exercise.branch}. Nothing need be staged or committed.",
        f"The way home without the tutor: commit, then `{branch.way_home(repo, exercise)}`.",
    ]
    if scope and not exercise.activity.watched:  # finding the place is part of directing an agent
        facts.append(f"Where the work is: {listing(scope)}.")
    if proof.names:
        facts.append(f"The tests use these names, so the change must: {listing(proof.names, 30)}.")
    if proof.texts:
        facts.append(f"The tests expect these texts, word for word: {exact_texts(proof)}.")
    if proof.scaffold:
        facts.append(f"The tutor may put TODO(human) markers in: {listing(proof.scaffold)}.")
    if commands := visible_checks(exercise):
        facts.append(f"Checks to run at any time: {as_code(commands)}.")
    if any(check.held for check in proof.checks):
        where = "is in the tree already" if proof.shown else "is held back, and runs at the end"
        facts.append(f"A test that decides the exercise {where}.")
    if proof.verdict is Verdict.OPEN_ENDED:
        facts.append("It has no reference solution, so it was not proven solvable.")
    if proof.start == Today.name and proof.reference:
        facts.append("Their own branch has the fix already, so a diff against it would spoil this.")
    if exercise.mode == Mode.DIRECT:
        facts += _second_session(workspace, exercise)
    title = "Situation" if exercise.mode == Mode.DIRECT else "Brief"
    brief = clip(exercise.brief, 5000) or (
        "None is stored yet. `rolling brief --material` gives what is needed to write one."
    )
    return joined(
        section("The exercise", "\n".join(f"- {f}" for f in facts)), section(title, brief)
    )


def exact_texts(proof: Proof) -> str:
    return listing((json.dumps(text, ensure_ascii=False) for text in proof.texts), 30)


def _second_session(workspace: Workspace, exercise: Exercise) -> list[str]:
    root, logs = shlex.quote(str(workspace.repo.root)), shlex.quote(str(workspace.state.sessions))
    what = (
        "The coding agent is"
        if exercise.activity.watched
        else "If they want an agent's help, it is"
    )
    return [
        f"{what} a second, ordinary session: in another terminal, "
        f"`cd {root} && claude`. It is told nothing of the lesson.",
        "That session is logged while this task is open: prompts, the paths it edits, commands "
        "with pass or fail, and replies. No file contents or command output. The log stays on "
        f"this machine, and `rm -r {logs}` deletes it.",
    ]


def spoilers(workspace: Workspace, lesson: Lesson) -> str:
    """Where the lesson's first few fixes lie, so that a walkthrough can go lightly there."""
    tasks = workspace.map.tasks_of(lesson.slug)
    fixes = [task.fix for task in tasks if task.fix and task.rung is not Rung.REVIEW] + lesson.fixes
    places = []
    for commit in filter(None, map(workspace.repo.commit_of, fixes[:3])):
        with suppress(Refusal):  # a shallow or partial clone; `begin` explains that
            for path, above in trees.hunks(workspace.repo, commit):
                if kind(path) is Kind.SOURCE:
                    near = above.split("(")[0].strip()[:50]
                    places.append(f"{path} near `{near}`" if near else path)
    if not places:
        return ""
    return (
        f"An exercise may undo lines in: {listing(dict.fromkeys(places))}. Say what that code is "
        "for, and neither quote it nor explain its special cases."
    )


def material(workspace: Workspace, exercise: Exercise) -> str:
    proof, symptoms = exercise.proof, "\n".join(exercise.proof.symptoms)
    message = workspace.repo.message(proof.fix) if proof.fix else ""
    return joined(
        "For the tutor alone. A commit message often gives the solution away: take only the "
        "symptom from it.",
        section("The commit's message", quoted(clip(message, 2000))),
        section("The author's note", quoted(clip(exercise.source, 2000))),
        section("How the deciding tests fail", symptoms and fenced(symptoms)),
        section("Names that the brief must state", listing(proof.names, 30)),
        section("Texts that it must give word for word", exact_texts(proof)),
    )
