"""Describes an exercise to the learner."""

from __future__ import annotations

import json
import re
import shlex

from rolling.exercises import starts
from rolling.exercises.assignment import Assignment
from rolling.exercises.branches import branch
from rolling.exercises.model import Exercise
from rolling.exercises.places import Place
from rolling.exercises.proof import Proof, Verdict
from rolling.exercises.size import Size
from rolling.languages.codebase import Codebase
from rolling.languages.results import Run
from rolling.languages.running import quoted_line
from rolling.learner.state import State
from rolling.maps.model import Lesson, Mode
from rolling.text import clip, counted, fenced, fitted, joined, listing, section, tail
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import visible_checks
from rolling.views import activities, hunts, rebuilds, rubrics, strength
from rolling.views.context import lesson_with_link_titles
from rolling.views.lessons import way_home

_MOST_NAMES = 30
# Room is counted in characters.
_ROOM_FOR_LESSON = 9000
_ROOM_FOR_RUBRIC = 3000
_ROOM_FOR_BRIEF = 5000
_ROOM_FOR_EXAMPLE_OUTPUT = 600
# This starts a line such as `KeyError: 'id'` or `java.io.IOException`.
_EXCEPTION_LINE = r"[\w.]*(Error|Exception)\b"
_IN_VIEW = (
    "Say plainly that the agent can read the failing tests, so almost any brief will pass and "
    "there is little to direct. `rolling begin --another` looks for another exercise."
)


def started(
    repo: Codebase, catalog: Catalog, learner: Learner, exercise: Exercise, notes: str
) -> str:
    """Tell the tutor of an exercise or a draft that has just begun."""
    lesson = lesson_with_link_titles(catalog, learner.stack.require_lesson().slug)
    proof = exercise.proof
    if not proof:
        return _draft_started(repo, lesson, exercise, notes)
    reason = proof.reason
    if exercise.hides_place:
        reason = reason.partition("; ")[0]  # The rest names the tests that were left out.
    verdict = f"Verdict: {proof.verdict}, on the `{proof.start}` start; {reason}."
    if proof.is_rebuild and not exercise.brief:
        verdict += (
            " If the brief does not say what it must do, add that from `rolling brief --material`."
        )
    if proof.bug and exercise.mode is Mode.DIRECT:
        verdict += " Put the symptom in a user's words, and store that with `rolling brief`."
    points = rubrics.for_learner(repo, catalog.map, lesson, exercise)
    rubric = section("Rubric", clip(points, _ROOM_FOR_RUBRIC))
    return joined(verdict, notes, present(repo, learner.state, exercise), rubric)


def _draft_started(repo: Codebase, lesson: Lesson, exercise: Exercise, notes: str) -> str:
    """Say what the drafter is to do. One that writes a new exercise is given the lesson too."""
    if exercise.basis.fix:
        job = "port the bug that `rolling brief --material` gives it, and run `rolling seal`"
        lesson_sections = []
    else:
        job = "write a test and a solution, and seal them with `rolling seal --held TEST_FILE`"
        texts = {
            "The lesson": lesson.account,
            "Rubric": lesson.rubric,
            "For the drafter": lesson.for_tutor,
        }
        lesson_sections = fitted(_ROOM_FOR_LESSON, texts)
    instruction = (
        f"A draft is open on {exercise.branch}. Have the rolling:drafter agent {job}. "
        "`rolling cancel` discards the draft."
    )
    return joined(instruction, way_home(repo, exercise), notes, *lesson_sections)


def present(repo: Codebase, state: State, exercise: Exercise) -> str:
    """Describe the exercise, with nothing that cannot be passed on to the learner."""
    facts = [
        f"Mode: {exercise.mode}. {activities.wording(exercise).work}",
        f"Branch: {exercise.branch}. Nothing need be staged or committed.",
        f"The way home without the tutor: commit, then `{branch.way_home(repo, exercise)}`.",
    ]
    if exercise.proof:
        facts += _proven_facts(repo, exercise, exercise.proof)
    if exercise.mode == Mode.DIRECT:
        facts += second_session(repo, state, exercise.assignment)
    bullets = "\n".join(f"- {fact}" for fact in facts)

    title = "Situation" if exercise.mode == Mode.DIRECT else "Brief"
    brief = clip(rebuilds.brief(repo, exercise), _ROOM_FOR_BRIEF)
    if exercise.hides_place and Place(repo, exercise.require_proof()).named_in(exercise.brief):
        brief = ""  # An author's brief for write mode may tell the place.
    if not brief:
        brief = "None is stored yet. `rolling brief --material` gives what is needed to write one."
    return joined(section("The exercise", bullets), section(title, brief))


def _proven_facts(repo: Codebase, exercise: Exercise, proof: Proof) -> list[str]:
    """Return what the proof knows that the learner may be told."""
    facts = [hunts.WARNING] if proof.bug else _size_and_strength(proof)
    if exercise.hides_place:
        facts.append("Finding the place is part of the work, so name no function, file or test.")
    else:
        facts += _place_facts(repo, proof)
    if proof.names:
        names = listing(proof.names, _MOST_NAMES)
        facts.append(f"The tests use these names, so the change must: {names}.")
    if proof.texts:
        facts.append(f"The tests expect these texts, word for word: {exact_texts(proof)}.")
    commands = visible_checks(repo.root, exercise)
    if commands:
        shown = [quoted_line(line, len(line)) for line in commands]
        facts.append(f"Checks to run at any time: {listing(shown)}.")
    if any(check.held for check in proof.checks):
        where = "is in the tree already" if proof.shown else "is held back, and runs at the end"
        facts.append(f"A test that decides the exercise {where}.")
    if proof.shown and exercise.activity.watched:
        facts.append(_IN_VIEW)
    if proof.verdict is Verdict.OPEN_ENDED:
        facts.append("It has no reference solution, so it was not proven solvable.")
    is_from_project = proof.fix or proof.without_history
    if proof.reference and is_from_project and not starts.is_old_code(proof.start):
        facts.append(
            "Their own branch has the answer in it, so a diff against it would spoil this."
        )
    return facts


def _size_and_strength(proof: Proof) -> list[str]:
    facts = []
    if proof.lines:
        facts.append(f"Size: {size(proof.lines)}. They can ask for a harder, easier or other one.")
    if proof.strength.tried:
        facts.append(strength.sentence(proof.strength))
    return facts


def _place_facts(repo: Codebase, proof: Proof) -> list[str]:
    """Say where the work is, and where the tutor may mark it."""
    facts = []
    scope = _visible_scope(repo, proof)
    if scope:
        facts.append(f"Where the work is: {listing(scope)}.")
    if proof.scaffold:
        facts.append(f"The tutor may put TODO(human) markers in: {listing(proof.scaffold)}.")
    return facts


def _visible_scope(repo: Codebase, proof: Proof) -> list[str]:
    """Return the paths of the scope that give nothing away."""
    hidden = set() if proof.shown else set(proof.held)
    # A held file may also have code for the learner to change, next to its tests.
    for path in proof.inline:
        if proof.reference.get(path) not in (None, proof.held[path]):
            hidden.discard(path)
    # A new file's name can say what the answer is.
    hidden.update(path for path in proof.reference if not (repo.root / path).exists())
    return [path for path in proof.scope if path not in hidden]


def exact_texts(proof: Proof) -> str:
    """List the texts that the tests expect, each in quotes."""
    return listing((json.dumps(text, ensure_ascii=False) for text in proof.texts), _MOST_NAMES)


def second_session(repo: Codebase, state: State, assignment: Assignment) -> list[str]:
    """Say how to start the coding agent's session, and what is logged of it."""
    root = shlex.quote(str(repo.root))
    logs = shlex.quote(str(state.sessions))
    if assignment.activity.watched:
        opening = "The coding agent is"
    else:
        opening = "If they want an agent's help, it is"
    return [
        f"{opening} a second, ordinary session: in another terminal, "
        f"`cd {root} && claude`. It is told nothing of the lesson.",
        "That session is logged while this task is open: prompts, the paths it edits, commands "
        "with pass or fail, and replies. No file contents or command output. The log stays on "
        f"this machine, and `rm -r {logs}` deletes it.",
    ]


def example(shell: str, run: Run) -> str:
    """Show a command, and what it prints at the start of the exercise."""
    lines = run.output.strip().split("\n")
    exceptions = [line for line in lines if re.match(_EXCEPTION_LINE, line)]
    # A crash shows only its last exception, since the traceback says where the bug is.
    if run.code and exceptions:
        output = exceptions[-1]
    else:
        output = tail(run.output, _ROOM_FOR_EXAMPLE_OUTPUT)
    outcome = "Now that fails, and prints:" if run.code else "Now that prints:"
    printed = fenced(output) if output.strip() else "nothing."
    return "\n".join(["For example:", fenced(shell, "sh"), outcome, printed])


def size(lines: int) -> str:
    """Describe an exercise's size by its name and its number of lines."""
    return f"{Size.of(lines)}, about {counted(lines, 'line')} of code"
