"""Which lessons fit the learner's goal, by the words in their code and in their prose."""

from __future__ import annotations

import hashlib
import json
import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from rolling import json_objects
from rolling.languages.codebase import Codebase
from rolling.maps.model import Lesson, Map, Source
from rolling.recording import lesson_flows
from rolling.recording.flows import Flow, Passage
from rolling.recording.model import RecordedTest
from rolling.recording.questions import Match, Question, stem
from rolling.recording.reach import Reach
from rolling.system import files
from rolling.text import words

_MOST_LESSONS = 5
_RUNS_BEFORE_BEST_READ = 2
_LEAST_SHARE = 0.4  # the lowest score to keep, as a fraction of the best
_READ_SHARE = 0.85  # for a lesson that can show no run
_PROSE_BESIDE_A_FLOW = 0.3  # How much a drafted title counts for, when its code counts for 1.
_LIKELIEST_TEST_FILES = 5
_IN_LIKELIEST_TEST_FILE = 0.4
_LONG_TERM = 5  # letters
_IN_ACCOUNT = 0.25  # a word's weight in a lesson's account, relative to its title


def fitting(repo: Codebase, map_: Map, goal: str, kept: Path) -> list[str]:
    """Return the slugs of the lessons that fit a goal, the best first.

    Finding them reads much of the source, so the result is cached in `kept` until the goal or a
    lesson's code changes. That also keeps the route steady while an exercise's branch is checked
    out.
    """
    if not goal.strip():
        return []
    lessons = map_.lessons
    code = {slug: [each.flow, *lesson_flows.functions(each)] for slug, each in lessons.items()}
    key = hashlib.sha1(json.dumps([goal, code], sort_keys=True).encode()).hexdigest()
    stored = json_objects.read(kept)
    if stored.get("key") != key:
        ranked = _ranked(Question(Reach(repo, None), goal), lessons)
        if map_.source is Source.PERSONAL:  # An author's lesson needs no run to vouch for it.
            ranked = _runs_first(ranked, lessons)
        stored = {"key": key, "lessons": ranked[:_MOST_LESSONS]}
        files.write(kept, json.dumps(stored))
    return list(stored["lessons"])


def _ranked(question: Question, lessons: Mapping[str, Lesson]) -> list[str]:
    """Return the lessons that fit at all well. One that repeats a better one comes later."""
    if not question.terms:
        return []
    by_prose = _relative(_prose_fit(question, lessons))
    by_tests = _test_fit(question, lessons)

    def total(code_scores: dict[str, float]) -> dict[str, float]:
        by_code = {}
        for slug, score in code_scores.items():
            by_code[slug] = score if lessons[slug].flow else score * _READ_SHARE
        by_code = _relative(by_code)
        totals = {}
        for slug, lesson in lessons.items():
            is_list = lesson.account.count("\n- `") > lesson.account.count(". ")
            prose = by_prose.get(slug, 0) * (_PROSE_BESIDE_A_FLOW if is_list else 1)
            totals[slug] = by_code.get(slug, 0) + prose + by_tests.get(slug, 0)
        return totals

    matches = _code_matches(question, lessons)
    fit = _relative(total({slug: match.fit for slug, match in matches.items()}))
    order = total({slug: match.score for slug, match in matches.items()})
    return sorted((slug for slug in fit if fit[slug] >= _LEAST_SHARE), key=lambda s: -order[s])


def _runs_first(ranked: list[str], lessons: Mapping[str, Lesson]) -> list[str]:
    """Put the lessons that follow a run before those that were only read.

    The best read lesson keeps a place, since the goal's own code may have no tests. If it fits
    best of all, it waits for only a few runs.
    """
    runs = [slug for slug in ranked if lessons[slug].flow]
    read = [slug for slug in ranked if not lessons[slug].flow]
    place = _RUNS_BEFORE_BEST_READ if read[:1] == ranked[:1] else _MOST_LESSONS - 1
    return [*runs[:place], *read[:1], *runs[place:], *read[1:]]


def _code_matches(question: Question, lessons: Mapping[str, Lesson]) -> dict[str, Match]:
    """Match each lesson as a flow, with the other functions that it names just below the first."""
    run: list[Flow] = []
    read: list[Flow] = []
    for slug, lesson in lessons.items():
        functions = lesson_flows.functions(lesson)
        if functions:
            steps = {function: lesson.steps.get(function, 1) for function in functions}
            steps[functions[0]] = 0
            flow = Flow(functions[0], [Passage("", RecordedTest(slug, 0, {}), steps)])
            (run if lesson.flow else read).append(flow)
    # They are matched apart, so that a run loses nothing for repeating what was only read.
    matches = question.matches(run) + question.matches(read)
    return {match.passage.test.id: match for match in matches}


def _test_fit(question: Question, lessons: Mapping[str, Lesson]) -> dict[str, float]:
    """Favour each flow whose test file is among the likeliest to show the answer."""
    with_flows = [lesson for lesson in lessons.values() if lesson.flow]
    likeliest = question.test_files()[:_LIKELIEST_TEST_FILES] if with_flows else []
    fit: dict[str, float] = {}
    for rank, path in enumerate(likeliest, start=1):
        for lesson in with_flows:
            if path in lesson.flow or f"`{path}`" in lesson.account:
                fit.setdefault(lesson.slug, _IN_LIKELIEST_TEST_FILE / rank)
    return fit


def _prose_fit(question: Question, lessons: Mapping[str, Lesson]) -> dict[str, float]:
    """Score each lesson's title, topics and account. A word that few lessons have counts most."""
    weights = {}
    having: Counter[str] = Counter()
    for slug, lesson in lessons.items():
        heading = " ".join([slug, lesson.title, lesson.region, *lesson.topics])
        own = dict.fromkeys(_terms_in(question, lesson.account), _IN_ACCOUNT)
        weights[slug] = own | dict.fromkeys(_terms_in(question, heading), 1.0)
        having.update(weights[slug].keys())
    fit = {}
    for slug, own in weights.items():
        fit[slug] = sum(own[term] * math.log((1 + len(lessons)) / having[term]) for term in own)
    return fit


def _terms_in(question: Question, text: str) -> set[str]:
    """Return the goal's terms that a text has. A long one may be a part of a word."""
    stems = set(map(stem, words(text)))
    inside = {term for term in question.terms if len(term) >= _LONG_TERM and term in text.lower()}
    return stems.intersection(question.terms) | inside


def _relative(scores: dict[str, float]) -> dict[str, float]:
    """Return each score above zero as a share of the best."""
    best = max(scores.values(), default=0)
    return {slug: score / best for slug, score in scores.items() if score > 0}
