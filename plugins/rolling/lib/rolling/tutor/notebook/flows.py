"""The flows that go into the notebook: of a trace, and of a lesson or a ticket as it closes."""

from __future__ import annotations

from collections.abc import Mapping

from rolling.exercises.running.recorder import TracedTest
from rolling.git import trees
from rolling.git.worktree import Snapshot
from rolling.languages.codebase import Codebase
from rolling.learner import notebook
from rolling.learner.notebook import FlowStep, Note, NoteKind
from rolling.maps.model import Lesson
from rolling.recording import flows, lesson_flows
from rolling.recording.calls import TracedCall
from rolling.recording.model import RecordedTest, symbol_of
from rolling.recording.reach import Reach
from rolling.text import as_code, joined, short
from rolling.tracing.tracer import Answer
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import cited, home, keeping
from rolling.tutor.notebook.versions import CodeVersion, SourceFile
from rolling.tutor.open_lesson import OpenLesson

_MOST_STEPS = 15
_MOST_CHANGED_FILES = 20
_LONGEST_TITLE = 120


def of_question(reach: Reach, learner: Learner, question: str, answer: Answer) -> None:
    """Keep the flow that best fits a question."""
    if answer.matches and not answer.matches[0].passage.test.failed:
        passage = answer.matches[0].passage
        note = _flow(question, passage.name, passage.steps)
        keeping.keep(reach.repo, learner, note, learner.stack.current)


def of_run(
    reach: Reach, learner: Learner, test: str, traced: TracedTest | None, function: str = ""
) -> None:
    """Keep the flow of a test that passed. `function` is the one that was asked about, if any."""
    if not traced or not traced.calls or not traced.run.passed or traced.run.failures:
        return
    if len(traced.run.passed) == 1:
        test = traced.run.passed[0]  # A test can be typed in several ways, and has one id.
    run = RecordedTest(test, traced.run.seconds, _first_callers(traced.calls))
    steps = flows.steps_of(reach, run)
    if function in run.callers and function not in steps:
        way = run.path_to(function)
        steps = lesson_flows.filter_steps(run.depths(), way.__contains__)
    if steps:
        note = _flow(symbol_of(function or next(iter(steps))), test, steps, function)
        keeping.keep(reach.repo, learner, note, learner.stack.current)


def of_lesson(reach: Reach, learner: Learner, opened: OpenLesson, lesson: Lesson) -> None:
    """Keep a lesson's flow or, if it has none, the functions that it is about."""
    flow = lesson_flows.of(reach, lesson)
    if flow:
        keeping.keep(reach.repo, learner, _flow(lesson.title, flow.test, flow.steps), opened)
        return
    code = home.code(reach.repo, learner.stack)
    functions = cited.functions(code, lesson.account) if code else []
    if functions:
        text = f"The lesson is about {as_code(functions)}."
        keeping.keep(reach.repo, learner, Note(f"Read: {lesson.title}", text), opened)


def of_ticket(reach: Reach, learner: Learner, opened: OpenLesson, work: Snapshot) -> None:
    """Save the functions that a ticket changed, and a recorded test's call path to them."""
    changed = changed_functions(reach.repo, work)
    if not changed:
        return
    note = Note(f"Changed: {opened.title}", f"The change is in {as_code(changed)}.")
    tests = [test for test in reach.tests(changed) if not test.failed]
    for test in reach.recording.tests_of(tests[0].path) if tests else ():
        if test.id == tests[0].id:
            on_the_way = set()
            for function in test.callers.keys() & changed:
                on_the_way.update(test.path_to(function))
            steps = lesson_flows.filter_steps(test.depths(), on_the_way.__contains__)
            flow = _flow(opened.title, test.id or tests[0].path, steps)
            note = Note(note.title, joined(note.text, flow.text), NoteKind.FLOW, test=flow.test)
    keeping.keep(reach.repo, learner, note, opened)


def _first_callers(traced: list[TracedCall], caller: str = "") -> dict[str, str]:
    """Map each function of a run to its first caller, as `RecordedTest.callers` does."""
    callers: dict[str, str] = {}
    for call in traced:
        callers.setdefault(call.function, caller)
        for function, its_caller in _first_callers(call.callees, call.function).items():
            callers.setdefault(function, its_caller)
    return callers


def _flow(subject: str, test: str, steps: Mapping[str, int], asked: str = "") -> Note:
    """Return a flow's entry. If it is too long, drop the deepest steps, but never `asked`."""
    shallowest = set(sorted(steps, key=lambda function: steps[function])[:_MOST_STEPS])
    kept = lesson_flows.filter_steps(steps, (shallowest | {asked}).__contains__)
    name = " ".join(test.replace("`", "'").split())
    listed = notebook.as_list(FlowStep(function, depth) for function, depth in kept.items())
    title = f"Flow: {short(' '.join(subject.split()), _LONGEST_TITLE)}"
    return Note(title, joined(notebook.FLOW_LEAD.format(name), listed), NoteKind.FLOW, test=name)


def changed_functions(repo: Codebase, work: Snapshot) -> list[str]:
    """Return the functions that a change adds or edits, apart from its tests."""
    working = CodeVersion(repo)
    changed = []
    for path in list(filter(repo.kinds.is_product, work.changes))[:_MOST_CHANGED_FILES]:
        old = SourceFile(path, trees.text(repo, work.changes[path].old))
        new = working.file(path)
        changed += [
            f"{path}#{name}" for name in new.functions if new.digest(name) != old.digest(name)
        ]
    return changed
