"""Lessons of flows: what the recorded tests were seen to do, from where they enter the project."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

from rolling import languages
from rolling.authoring.draft import names, summaries, titles
from rolling.authoring.draft.lessons import DraftLesson
from rolling.authoring.draft.siblings import Families
from rolling.authoring.draft.tree import Tree
from rolling.recording import flows, lesson_flows
from rolling.recording.flows import Flow, Passage
from rolling.recording.model import name_of, path_of
from rolling.recording.questions import Question
from rolling.recording.reach import Reach
from rolling.text import stems

_MOST_STEPS = 12
_LONGEST_WAY_IN = 3  # calls
_FEWEST_STEPS_APART = 3  # A shorter flow stays with the others that its test file is about.
_MOST_OTHER_ENTRIES = 8
_MOST_TEST_FILES = 3
_FEW_LESSONS = 12
_FEWEST_LINES = 25  # A subject with less code than this is slight.
_GOAL_FUNCTIONS = 15  # Of the functions that fit a goal best, so many are never left out of a flow.
_BASIS = "The steps are those that the test in `flow` was seen to take."
# A test with such a word in its name is about what goes wrong, and not about what the code is for.
_SIDE_CASE = re.compile(
    r"\b(not?|non|never|without|bad|invalid|missing|empty|errors?|fail\w*|reject\w*|requires?|"
    r"handles|ignor\w*|skips?|checks|obeys|raises?|throws?|expect|disallows?|40\d|legacy|unknown|wrong|if)\b"
)
_SIDE_CASE_SHARE = 0.6  # of what such a test's way through a flow counts for
# A file's first tests show the usual case and later ones the exceptions, which count for less.
_BY_PLACE_IN_FILE = (1, 0.8, 0.75, 0.55)


@dataclass(eq=False)
class Subject:
    """Flows that make one lesson: those of a file that one test file is about, or of a family."""

    place: str  # a file, or a family of them
    topic: list[str]
    flows: list[Flow]  # the one that is drawn comes first


class FlowLessons:
    """Drafts lessons from all that has been recorded."""

    def __init__(self, tree: Tree, reach: Reach, families: Families) -> None:
        self._reach = reach
        self._working = reach.working
        self._families = families
        self._tree = tree
        self._records = [each for each in reach.records() if reach.has_same_tests(each.path)]
        self.flows = _teachable(tree, reach, flows.find(reach, self._records))
        self._flows_using: Counter[str] = Counter()
        for flow in self.flows:
            self._flows_using.update(flow.functions)
        self._lines = cache(self._count_lines)
        self._subjects = self._gather()

    def best(self, most: int) -> list[DraftLesson]:
        """Return the lessons that show most, each going by the code that no better one has."""
        remaining = {subject: self._usual(subject.flows[0].passages) for subject in self._subjects}
        substantial = set(filter(self._is_substantial, remaining))
        shown: set[str] = set()

        def worth(subject: Subject) -> float:
            steps = [step for step in remaining[subject].steps if step not in shown]
            tests = sum(len(flow.passages) for flow in subject.flows)
            return math.sqrt(tests) * math.sqrt(sum(map(self._weight, steps)))

        lessons: list[DraftLesson] = []
        while len(lessons) < most:
            # Slight subjects get lessons only in a map that would have few without them.
            has_room = len(lessons) < _FEW_LESSONS
            candidates = [each for each in remaining if has_room or each in substantial]
            if not candidates:
                break
            subject = max(candidates, key=worth)
            lessons.append(self._lesson(subject, remaining.pop(subject), wanted=[]))
            shown.update(lessons[-1].steps)
        return lessons

    def for_goal(self, goal: Question, most: int, least_share: float) -> list[DraftLesson]:
        """Return lessons on the flows that fit a goal, down to this share of the best one's fit."""
        matches = goal.matches(self.flows)
        wanted = goal.functions()[:_GOAL_FUNCTIONS]
        lessons: dict[Subject | str, DraftLesson] = {}
        for match in matches:
            if len(lessons) == most:
                break
            if match.fit < least_share * matches[0].fit:
                continue
            subject = next(each for each in self._subjects if match.flow in each.flows)
            if subject in lessons:
                continue
            needed = match.passage.steps.keys() & wanted
            ways = [each for each in match.flow.passages if needed <= each.steps.keys()]
            usual = self._usual(_fitting(ways, goal))
            part = self._part_for(goal, usual)
            if not part:
                lessons[subject] = self._lesson(subject, usual, wanted)
            elif not any(part in lesson.steps for lesson in lessons.values()):
                lessons[part] = self._beginning_at(part, usual)
        return list(lessons.values())

    def _part_for(self, goal: Question, passage: Passage) -> str:
        """Return the step under which a flow has all that a goal names, if that is a side trip.

        A page that lists bills may show balances, and a goal about balances needs only that call.
        """
        entry, *others = passage.steps
        named = [step for step in others if goal.is_in_name(step)]
        if not named or goal.is_in_name(entry) or goal.fit(entry) >= goal.fit(named[0]):
            return ""
        inside = _inside(passage, named[0])
        is_aside = set(named) <= set(inside) and 2 * len(inside) < len(passage.steps)
        return named[0] if is_aside and sum(map(self._lines, inside)) >= _FEWEST_LINES else ""

    def through(self, function: str, goal: Question) -> DraftLesson | None:
        """Return a lesson on the flow that comes to a function soonest, if any does.

        Its test is one of those that fit the goal best. If the function is far down, as behind the
        project's own router, the lesson begins at the function.
        """
        ways: dict[tuple[int, str], list[Passage]] = {}
        candidates = self.flows
        if not self._flows_using[function]:
            recorded = flows.through(self._reach, self._records, function)
            candidates = _teachable(self._tree, self._reach, recorded)
        for flow in candidates:
            for passage in flow.passages:
                if function in passage.steps:
                    ways.setdefault((passage.steps[function], flow.entry), []).append(passage)
        if not ways:
            return None
        depth, entry = min(ways)
        [flow] = [each for each in candidates if each.entry == entry]
        usual = self._usual(_fitting(ways[depth, entry], goal))
        if depth > _LONGEST_WAY_IN:
            return self._beginning_at(function, usual)
        return self._lesson(Subject(path_of(entry), [], [flow]), usual, _inside(usual, function))

    def _beginning_at(self, function: str, passage: Passage) -> DraftLesson:
        """Return a lesson on the part of a test's way that one function takes."""
        inside = _inside(passage, function)
        part = replace(passage, steps=lesson_flows.filter_steps(passage.steps, inside.__contains__))
        return self._lesson(Subject(path_of(function), [], [Flow(function, [part])]), part, inside)

    def _gather(self) -> list[Subject]:
        subjects: dict[tuple[str, str], Subject] = {}
        for flow in self.flows:
            place = self._families.of(path_of(flow.entry))
            topic = _topic(flow)
            if self._families.size(place) > 1:
                key = (place, "")
            elif names.is_telling(topic):
                key = (place, " ".join(topic))
            else:  # A file such as `tests.py` is about all sorts of things.
                key = (place, flow.entry)
            subjects.setdefault(key, Subject(place, topic, [])).flows.append(flow)
        for subject in subjects.values():
            # In a family, the function that most members have is what gives it its shape.
            namesakes = Counter(name_of(flow.entry) for flow in subject.flows)
            subject.flows.sort(key=self._prominence, reverse=True)
            subject.flows.sort(key=lambda flow: -namesakes[name_of(flow.entry)])
        gathered = []
        for subject in subjects.values():
            is_family = self._families.size(subject.place) > 1
            gathered += [subject] if is_family else _parts(subject)
        return gathered

    def _prominence(self, flow: Flow) -> float:
        return math.log(2 + len(flow.passages)) * sum(map(self._weight, flow.passages[0].steps))

    def _is_substantial(self, subject: Subject) -> bool:
        steps = set().union(*(flow.functions for flow in subject.flows))
        return sum(map(self._lines, steps)) >= _FEWEST_LINES

    def _usual(self, passages: list[Passage]) -> Passage:
        """Return the test that shows best what a flow is for."""
        in_file_order = sorted(passages, key=self._position)
        [(main_file, _)] = Counter(passage.path for passage in passages).most_common(1)
        earlier_in_file: Counter[str] = Counter()
        merits = []
        for passage in in_file_order:
            merit = sum(sorted(map(self._weight, passage.steps))[-_MOST_STEPS:])
            if _SIDE_CASE.search(names.of_test(passage.test.id)):
                merit *= _SIDE_CASE_SHARE
            if passage.path != main_file:  # It may only pass this way, as after a redirect.
                merit *= _SIDE_CASE_SHARE
            place = min(earlier_in_file[passage.path], len(_BY_PLACE_IN_FILE) - 1)
            earlier_in_file[passage.path] += 1
            merits.append(merit * _BY_PLACE_IN_FILE[place])
        return in_file_order[merits.index(max(merits))]

    def _position(self, passage: Passage) -> int:
        """Return how far into its file a test is written."""
        text = self._working.text(passage.path)
        position = text.find(names.own_name(passage.test.id))
        return position if position >= 0 else len(text)

    def _lesson(self, subject: Subject, passage: Passage, wanted: list[str]) -> DraftLesson:
        steps = self._main_steps(passage, wanted)
        entry = next(iter(steps))
        others = [flow.entry for flow in subject.flows if flow.entry not in steps]
        others.sort(key=lambda other: other not in wanted)
        test_files = Counter(each.path for each in subject.flows[0].passages)
        tests = list(dict.fromkeys([passage.path, *test_files]))[:_MOST_TEST_FILES]

        siblings = self._families.size(subject.place)
        if siblings > 1:
            title = titles.of_family(subject.place, entry)
        else:
            named = list(steps)
            if name_of(entry) == languages.of(path_of(entry)).call_method:  # It says nothing.
                named = named[named.index(lesson_flows.main_step(self._working, steps)) :]
            summary = summaries.of(self._working, named[0], passage.name)
            title = titles.of_flow(self._tree, named, subject.topic, passage.name, summary)
        is_its_files_lesson = subject.topic == names.of_file(path_of(entry))
        if is_its_files_lesson and names.is_telling(subject.topic) and not self._tree.is_large:
            title = title._replace(name=subject.topic)  # Among few files, that is slug enough.
        others_heading = "Others of the same shape" if siblings > 1 else "Other ways in"
        account = {
            "The flow": list(steps),
            others_heading: others[:_MOST_OTHER_ENTRIES],
            "Its tests": tests,
        }
        entries = dict.fromkeys([entry, *(flow.entry for flow in subject.flows)])
        return DraftLesson(
            title.slug, title.text, list(entries), account, _BASIS, passage.name, steps, tests
        )

    def _main_steps(self, passage: Passage, wanted: list[str]) -> dict[str, int]:
        """Return the steps that are worth drawing, with every call that leads to one of them."""

        def importance(step: str) -> tuple[bool, float]:
            return step in wanted, self._weight(step) / (2 + passage.steps[step])

        kept = {next(iter(passage.steps))}
        for step in sorted(passage.steps, key=importance, reverse=True):
            leading_here = passage.steps.keys() & passage.test.path_to(step)
            if self._weight(step) and len(kept | leading_here) <= _MOST_STEPS:
                kept |= leading_here
        return lesson_flows.filter_steps(passage.steps, kept.__contains__)

    def _weight(self, function: str) -> float:
        """Return what a step has to teach: more if it is long, and less if many flows use it."""
        if names.is_machinery(function) and self._lines(function) < _FEWEST_LINES:
            return 0
        return math.sqrt(self._lines(function) / math.sqrt(self._flows_using[function] or 1))

    def _count_lines(self, function: str) -> int:
        return len(self._working.body(function).strip().splitlines())


def _inside(passage: Passage, function: str) -> list[str]:
    """Return a step and the steps under it."""
    return [step for step in passage.steps if function in passage.test.path_to(step)]


def _fitting(passages: list[Passage], goal: Question) -> list[Passage]:
    """Return the passages of the tests whose names fit a goal best."""
    best = goal.best_names(passage.name for passage in passages)
    return [passage for passage in passages if passage.name in best]


def _teachable(tree: Tree, reach: Reach, recorded: list[Flow]) -> list[Flow]:
    """Return those of the flows that are in the product's code, with only the tests that passed."""
    code = set(tree.code)

    @cache
    def is_step(function: str) -> bool:
        return path_of(function) in code and reach.working.defines(function)

    wrappers: set[str] = set()
    for flow in recorded:
        wrappers.update(flow.passages[0].test.path_to(flow.entry)[:-1])
    found = []
    for flow in recorded:
        # A call that middleware turns away is no flow, unless the middleware is what is tested.
        if flow.entry in wrappers and not stems(" ".join(_topic(flow))) & stems(flow.entry):
            continue
        passages = []
        for passage in flow.passages:
            if not passage.test.failed:
                passages.append(
                    replace(passage, steps=lesson_flows.filter_steps(passage.steps, is_step))
                )
        if passages and is_step(flow.entry):
            found.append(Flow(flow.entry, passages))
    return found


def _parts(subject: Subject) -> list[Subject]:
    """Split a subject where some of its flows go a way of their own, with no step in common."""
    parts: list[list[Flow]] = []
    for flow in subject.flows:
        steps = set(flow.functions)
        related = [part for part in parts if steps.intersection(part[0].functions)]
        if related:
            related[0].append(flow)
        elif parts and len(steps) < _FEWEST_STEPS_APART:
            parts[0].append(flow)
        else:
            parts.append([flow])
    return [replace(subject, flows=part) for part in parts]


def _topic(flow: Flow) -> list[str]:
    """Return the name that most of a flow's tests are filed under."""
    files = Counter(" ".join(names.of_file(passage.path)) for passage in flow.passages)
    return files.most_common(1)[0][0].split()
