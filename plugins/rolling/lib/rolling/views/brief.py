"""An exercise as the learner is told of it."""

from __future__ import annotations

import json
import re
import shlex

from rolling.exercises import starts
from rolling.exercises.assignment import Assignment
from rolling.exercises.branches import branch
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Proof, Verdict
from rolling.exercises.size import Size
from rolling.languages.codebase import Codebase
from rolling.languages.results import Run
from rolling.learner.state import State
from rolling.maps.model import Mode
from rolling.text import as_code, clip, counted, fenced, fitted, joined, listing, section, tail
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import visible_checks
from rolling.views import activities, rebuilds
from rolling.views.context import lesson_with_link_titles
from rolling.views.lessons import way_home


def started(
    repo: Codebase, catalog: Catalog, learner: Learner, exercise: Exercise, notes: str
) -> str:
    proof = exercise.proof
    if not proof:
        job = "write a test and a solution, and seal them with `rolling seal --held TEST_FILE`"
        if exercise.basis.fix:
            job = "port the bug that `rolling brief --material` gives it, and run `rolling seal`"
        draft = (
            f"A draft is open on {exercise.branch}. Have the rolling:drafter agent {job}. "
            "`rolling cancel` discards the draft."
        )
        this = lesson_with_link_titles(catalog, learner.stack.require_lesson().slug)
        about = {
            "The lesson": this.account,
            "Rubric": this.rubric,
            "For the drafter": this.for_tutor,
        }
        lesson = [] if exercise.basis.fix else fitted(9000, about)
        return joined(draft, way_home(repo, exercise), notes, *lesson)
    head = f"Verdict: {proof.verdict}, on the `{proof.start}` start; {proof.reason}."
    rubric = clip(
        lesson_with_link_titles(catalog, learner.stack.require_lesson().slug).rubric, 3000
    )
    if proof.function and not exercise.brief:
        head += (
            " If the brief does not say what it must do, add that from `rolling brief --material`."
        )
    return joined(head, notes, present(repo, learner.state, exercise), section("Rubric", rubric))


def present(repo: Codebase, state: State, exercise: Exercise) -> str:
    """Everything here can be passed on to the learner."""
    facts = [
        f"Mode: {exercise.mode}. {activities.wording(exercise).work}",
        f"Branch: {exercise.branch}. Nothing need be staged or committed.",
        f"The way home without the tutor: commit, then `{branch.way_home(repo, exercise)}`.",
    ]
    if exercise.proof:
        facts += _proven_facts(repo, exercise, exercise.proof)
    if exercise.mode == Mode.DIRECT:
        facts += second_session(repo, state, exercise.assignment)
    title = "Situation" if exercise.mode == Mode.DIRECT else "Brief"
    brief = clip(rebuilds.brief(repo, exercise), 5000) or (
        "None is stored yet. `rolling brief --material` gives what is needed to write one."
    )
    return joined(
        section("The exercise", "\n".join(f"- {f}" for f in facts)), section(title, brief)
    )


def _proven_facts(repo: Codebase, exercise: Exercise, proof: Proof) -> list[str]:
    """Return what the proof knows that the learner may be told."""
    worked_in = [p for p in proof.inline if proof.reference.get(p) not in (None, proof.held[p])]
    hidden = () if proof.shown else proof.held.keys() - worked_in
    # A new file's name can say what the answer is, so only files that are there are listed.
    new = {path for path in proof.reference if not (repo.root / path).exists()}
    scope = [path for path in proof.scope if path not in hidden and path not in new]
    facts = []
    if proof.lines:
        facts.append(f"Size: {size(proof.lines)}. They can ask for a harder, easier or other one.")
    if scope and not exercise.activity.watched:  # finding the place is part of directing an agent
        facts.append(f"Where the work is: {listing(scope)}.")
    if proof.names:
        facts.append(f"The tests use these names, so the change must: {listing(proof.names, 30)}.")
    if proof.texts:
        facts.append(f"The tests expect these texts, word for word: {exact_texts(proof)}.")
    if proof.scaffold:
        facts.append(f"The tutor may put TODO(human) markers in: {listing(proof.scaffold)}.")
    if commands := visible_checks(repo.root, proof):
        facts.append(f"Checks to run at any time: {as_code(commands)}.")
    if any(check.held for check in proof.checks):
        where = "is in the tree already" if proof.shown else "is held back, and runs at the end"
        facts.append(f"A test that decides the exercise {where}.")
    if proof.verdict is Verdict.OPEN_ENDED:
        facts.append("It has no reference solution, so it was not proven solvable.")
    if (
        proof.reference
        and (proof.fix or proof.without_history)
        and not starts.is_old_code(proof.start)
    ):
        facts.append(
            "Their own branch has the answer in it, so a diff against it would spoil this."
        )
    return facts


def exact_texts(proof: Proof) -> str:
    return listing((json.dumps(text, ensure_ascii=False) for text in proof.texts), 30)


def second_session(repo: Codebase, state: State, assignment: Assignment) -> list[str]:
    root, logs = shlex.quote(str(repo.root)), shlex.quote(str(state.sessions))
    what = (
        "The coding agent is"
        if assignment.activity.watched
        else "If they want an agent's help, it is"
    )
    return [
        f"{what} a second, ordinary session: in another terminal, "
        f"`cd {root} && claude`. It is told nothing of the lesson.",
        "That session is logged while this task is open: prompts, the paths it edits, commands "
        "with pass or fail, and replies. No file contents or command output. The log stays on "
        f"this machine, and `rm -r {logs}` deletes it.",
    ]


def example(shell: str, now: Run) -> str:
    """Of a crash only the end, since the lines above it say where the bug is."""
    lines = now.output.strip().split("\n")
    wrong = next((x for x in reversed(lines) if re.match(r"[\w.]*(Error|Exception)\b", x)), None)
    output = wrong if now.code and wrong else tail(now.output, 600)
    outcome = "Now that fails, and prints:" if now.code else "Now that prints:"
    printed = fenced(output) if output.strip() else "nothing."
    return "\n".join(["For example:", fenced(shell, "sh"), outcome, printed])


def size(lines: int) -> str:
    return f"{Size.of(lines)}, about {counted(lines, 'line')} of code"
