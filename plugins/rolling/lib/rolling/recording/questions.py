"""Matches a question in plain words to functions, test files and flows.

Rare words weigh more than common ones, and a word weighs most when it is in a name.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from rolling import languages
from rolling.languages.services import is_never_run
from rolling.recording.flows import Flow, Passage
from rolling.recording.guess import subject_of
from rolling.recording.model import path_of, symbol_of
from rolling.recording.reach import Reach
from rolling.text import words

# Stop words: they phrase a question or a goal, but do not name its topic.
_ASKING = re.compile(
    "a|about|after|all|am|an|and|any|are|as|at|be|becomes?|been|before|but|by|can|code|comes?|"
    "could|do|does|done|during|each|explain|for|from|gets?|go|goes|going|happens?|has|have|here|"
    "how|i|if|in|into|is|it|its|know|learn|like|made|makes?|may|me|might|must|my|needs?|new|"
    "of|on|once|one|or|our|out|over|should|show|so|some|that|the|their|them|then|there|these|they|"
    "this|through|to|understand|up|used?|wants?|was|way|we|what|when|where|which|who|why|will|with|"
    "work|working|works|would|you"
)
_ENDING = re.compile(r"(?<=\w{3})(ications?|ations?|ions?|ings?|ers?|ies|ied|ed|es|e|y|(?<!s)s)$")
_TWO_WORD_VERB = re.compile(r"\b(log|sign|check|set|back|clean|look)\w{0,4} (in|out|up|on)\b")
_DOUBLED = re.compile(r"([bdgmnprt])\1$")  # as in `tagg`, from `tagging`
_HTTP_METHOD = re.compile(
    r"(view|controller|handler|resource)[^#]*#.+\.(get|post|put|patch)$", re.I
)
_SHORTEST_INSIDE = 5  # A shorter stem would be found inside other words, as `ping` in `mapping`.
_MOST_SOURCES = 3000
_LARGEST_FILE = 100_000  # bytes; a larger file has every word
_BEST_FUNCTIONS = 12

# How much a word counts in each part of a function, of a flow and of a test file.
_IN_NAME = 1.0
_IN_PATH = 0.7
_IN_TEXT = 0.6  # if it is there many times
_PER_DEPTH = 0.7
_IN_TEST_PATH = 0.5
_IN_TEST_NAME = 0.4
_ELSEWHERE_TOO = 0.3  # the fraction that a word's second best match adds

_NEARLY_AS_GOOD = 0.8  # of the best name's score
_ENOUGH_LINES = 60
_MOST_REORDERED = 40
# The largest penalties for a flow that overlaps with flows ranked above it.
_REPEATED_CODE = 0.5
_ANSWERED_WORD = 0.3


@dataclass(frozen=True)
class Match:
    """A flow, and its test that best matches a question."""

    flow: Flow
    passage: Passage
    fit: float  # of the flow by itself
    score: float  # its fit, less what the flows before it have covered


@dataclass(frozen=True, eq=False)
class _Candidate:
    flow: Flow
    passage: Passage
    weights: dict[str, float]  # how strongly the flow matches each word
    substance: float  # from 0 to 1, since a flow of a few lines has little to explain


class Question:
    def __init__(self, reach: Reach, text: str) -> None:
        self._reach = reach
        self.text = text
        telling = [word for word in _with_compounds(words(text)) if not _ASKING.fullmatch(word)]
        self.terms = list(dict.fromkeys(map(stem, telling)))
        self._patterns = {term: _pattern(term) for term in self.terms}
        self._in_function = cache(self._weigh_function)

    def functions(self) -> list[str]:
        """Return the functions that have any of the question's words, the best first."""
        return sorted(filter(self.fit, self._found), key=self.fit, reverse=True)

    def fit(self, function: str) -> float:
        """Score a function by the question's words in its name, its path and its source."""
        return self._total(self._in_function(function))

    def is_in_name(self, function: str) -> bool:
        """Say whether the name of a function or its class has any of the question's words."""
        return bool(self._counts(symbol_of(function)))

    def test_files(self) -> list[str]:
        """Return the test files that are likeliest to show the answer, the best first."""
        scores: Counter[str] = Counter()
        by_words = {}
        for path in self._reach.test_files:
            in_text = self._counts(self._reach.working.text(path))
            parts = [self._presence(path, _IN_PATH), _by_frequency(in_text, _IN_TEXT)]
            by_words[path] = self._total(_combined(parts))
        ranked = sorted(filter(by_words.__getitem__, by_words), key=lambda path: -by_words[path])
        _add_ranking(scores, ranked, weight=2)
        # A long file has every word, and would otherwise beat a short one on just this subject.
        _add_ranking(scores, list(filter(self._is_named_by_question, ranked)), weight=2)

        best = self.functions()[:_BEST_FUNCTIONS]
        self._reach.prepare({path_of(function) for function in best})
        for rank, function in enumerate(best):
            language = languages.of(path_of(function))
            files = [file.path for file in self._reach.files([function])]
            # A guess goes by names, which a script in a page may share with a test of the server.
            files = [path for path in files if languages.of(path) is language]
            _add_ranking(scores, files[:2], weight=4 / (rank + 4))
        return [path for path, _ in scores.most_common()]

    def relevance(self, test_id: str, source: str) -> float:
        """Score a test that has not been run, by the words in its name and its source."""
        parts = [self._presence(test_id, _IN_NAME), _by_frequency(self._counts(source), _IN_TEXT)]
        return self._total(_combined(parts))

    def score_files(self, paths: Iterable[str]) -> dict[str, float]:
        """Score text files against each other, by the words in their paths and contents."""
        working = self._reach.working
        weights = {}
        for path in sorted(paths, key=lambda path: not self._counts(path))[:_MOST_SOURCES]:
            text = working.text(path) if working.size(path) < _LARGEST_FILE else ""
            if "\0" not in text:
                in_text = _by_frequency(self._counts(text), _IN_TEXT)
                weights[path] = _combined([self._presence(path, _IN_NAME), in_text])
        return _against_each_other(weights)

    def score_functions(self, paths: Iterable[str]) -> dict[str, float]:
        """Score the functions of some files against each other. No other file is read."""
        functions = []
        for path in filter(languages.is_code, paths):
            functions += [f"{path}#{symbol}" for symbol in self._reach.working.functions(path)]
        return _against_each_other({each: self._in_function(each) for each in functions})

    def score_names(self, names: Iterable[str]) -> dict[str, float]:
        """Score short texts against each other, such as the subjects of commits."""
        return _against_each_other({name: self._presence(name, _IN_NAME) for name in names})

    def best_names(self, names: Iterable[str]) -> set[str]:
        """Return the names that fit best, which is all of them if none has any of the words."""
        distinct = set(names)
        scores = self.score_names(distinct)
        least = _NEARLY_AS_GOOD * max(scores.values(), default=0)
        return {name for name in distinct if scores.get(name, 0) >= least}

    def matches(self, flows: list[Flow]) -> list[Match]:
        """Return the flows that have any of the question's words, the best first.

        A flow's score drops if a better flow already covers its functions or the words that it
        matches.
        """

        def fit(candidate: _Candidate) -> float:
            return self._total(candidate.weights) * candidate.substance

        remaining = [self._candidate(flow) for flow in flows]
        remaining = [each for each in remaining if each.weights]
        remaining.sort(key=fit, reverse=True)
        others = remaining[_MOST_REORDERED:]
        remaining = remaining[:_MOST_REORDERED]
        open_part = dict.fromkeys(self.terms, 1.0)  # the fraction of each word not yet covered
        shown: set[str] = set()

        def score(candidate: _Candidate) -> float:
            weights = {term: weight * open_part[term] for term, weight in candidate.weights.items()}
            steps = candidate.passage.steps
            repeated = len(shown.intersection(steps)) / len(steps)
            return self._total(weights) * candidate.substance * (1 - _REPEATED_CODE * repeated)

        found = []
        while remaining:
            best = max(remaining, key=score)
            remaining.remove(best)
            found.append(Match(best.flow, best.passage, fit(best), score(best)))
            shown.update(best.passage.steps)
            for term, weight in best.weights.items():
                open_part[term] *= 1 - _ANSWERED_WORD * min(1, weight)
        return found + [Match(each.flow, each.passage, fit(each), score(each)) for each in others]

    def _is_named_by_question(self, path: str) -> bool:
        subject = subject_of(path)
        return bool(subject) and all(map(self._counts, subject))

    def _candidate(self, flow: Flow) -> _Candidate:
        """Return a flow with its best matching test. The test's name only breaks ties."""
        candidates = []
        passing = [passage for passage in flow.passages if not passage.test.failed]
        for passage in passing or flow.passages:
            parts = [self._presence(passage.path, _IN_TEST_PATH)]
            for function, depth in passage.steps.items():
                weights = self._in_function(function)
                parts.append({term: weights[term] * _PER_DEPTH**depth for term in weights})
            lines = sum(self._reach.working.source(each).count("\n") for each in passage.steps)
            substance = min(1, math.log(2 + lines) / math.log(_ENOUGH_LINES))
            candidates.append(_Candidate(flow, passage, _combined(parts), substance))

        def fit(candidate: _Candidate) -> float:
            in_name = self._presence(candidate.passage.test.id, _IN_TEST_NAME)
            return self._total(candidate.weights) * candidate.substance + self._total(in_name)

        return max(candidates, key=fit)

    @cached_property
    def _sources(self) -> list[str]:
        kinds = self._reach.repo.kinds
        code = [path for path in self._reach.paths if languages.is_code(path)]
        return [path for path in code if kinds.is_product(path) and not is_never_run(path, None)]

    @cached_property
    def _found(self) -> list[str]:
        """The functions of the source files that have any of the words."""
        working = self._reach.working
        by_path = sorted(self._sources, key=lambda path: not self._counts(path))
        functions = []
        for path in by_path[:_MOST_SOURCES]:
            text = working.text(path).lower()
            if self._counts(path) or any(term in text for term in self.terms):
                functions += [f"{path}#{symbol}" for symbol in working.functions(path)]
        return functions

    @cached_property
    def _rarity(self) -> dict[str, float]:
        having: Counter[str] = Counter()
        for function in self._found:
            having.update(self._in_function(function).keys())
        everything = len(self._found) + len(self._sources)
        return {term: math.log(1 + everything / (having[term] + 10)) for term in self.terms}

    def _weigh_function(self, function: str) -> dict[str, float]:
        """Return how strongly a function matches each word."""
        path, _, symbol = function.rpartition("#")
        if is_named_for_http_method(function):
            symbol = symbol.rpartition(".")[0]
        in_text = self._counts(self._reach.working.source(function))
        # A word counts more in a short name: `ping` matches "ping" better than
        # `ping_details_dialog`.
        name_words = words(symbol.rpartition(".")[2]) or [symbol]
        share = len([word for word in name_words if self._counts(word)]) / len(name_words)
        parts = [self._presence(symbol, _IN_NAME * (1 + share) / 2), self._presence(path, _IN_PATH)]
        return _combined([*parts, _by_frequency(in_text, _IN_TEXT)])

    def _counts(self, text: str) -> Counter[str]:
        lower = text.lower()
        present = [term for term in self.terms if term in lower]
        if not present:
            return Counter()
        spaced = " ".join(words(text))
        return +Counter({term: len(self._patterns[term].findall(spaced)) for term in present})

    def _presence(self, text: str, weight: float) -> dict[str, float]:
        return dict.fromkeys(self._counts(text), weight)

    def _total(self, weights: dict[str, float]) -> float:
        return sum(self._rarity[term] * weight for term, weight in weights.items())


def is_named_for_http_method(function: str) -> bool:
    """Say whether a function is one like `LoginView.post`, whose class says what it is for."""
    return bool(_HTTP_METHOD.search(function))


def _with_compounds(question: list[str]) -> list[str]:
    """Join phrases such as `log in` and `on call`, so that they do not match `log` or `call`."""
    text = _TWO_WORD_VERB.sub(r"\1\2", " ".join(question))
    return text.replace("on call", "oncall").split()


def stem(word: str) -> str:
    """Return what the forms of a word have in common, as `notif` for `notify` and `notified`."""
    shorter = _ENDING.sub("", word)
    return _DOUBLED.sub(r"\1", shorter) if shorter != word else word


def _pattern(term: str) -> re.Pattern[str]:
    """Return a pattern for a stem in a text of lower-case words."""
    if len(term) >= _SHORTEST_INSIDE:
        return re.compile(re.escape(term))
    return re.compile(rf"\b{re.escape(term)}\w?(?:ings?|ers?|ions?|ed|es|e|s|y)?\b")


def _by_frequency(counts: Counter[str], most: float) -> dict[str, float]:
    return {term: most * count / (count + 2) for term, count in counts.items()}


def _combined(parts: list[dict[str, float]]) -> dict[str, float]:
    """Give each word its best weight in any part, and a little of its second best."""
    by_term: dict[str, list[float]] = {}
    for part in parts:
        for term, weight in part.items():
            by_term.setdefault(term, [0.0]).append(weight)
    combined = {}
    for term, weights in by_term.items():
        best, second, *_ = sorted(weights, reverse=True)
        combined[term] = best + _ELSEWHERE_TOO * second
    return combined


def _against_each_other(weights: dict[str, dict[str, float]]) -> dict[str, float]:
    """Total the weights of each item that has any. A word that few items have counts most."""
    having: Counter[str] = Counter()
    for by_term in weights.values():
        having.update(by_term.keys())
    rarity = {term: math.log(1 + len(weights) / count) for term, count in having.items()}
    scores = {}
    for item, by_term in weights.items():
        if by_term:
            scores[item] = sum(rarity[term] * weight for term, weight in by_term.items())
    return scores


def _add_ranking(scores: Counter[str], paths: list[str], weight: float) -> None:
    for rank, path in enumerate(paths):
        scores[path] += round(1000 * weight / (rank + 2))
