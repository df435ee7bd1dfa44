"""Regions: lessons that share code, under the word that sets them apart from the others."""

from __future__ import annotations

import math
import posixpath
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations, product

from rolling.authoring.draft import titles
from rolling.authoring.draft.lessons import DraftLesson
from rolling.authoring.draft.tree import Tree
from rolling.maps.model import Depth, Mode
from rolling.recording.model import path_of
from rolling.recording.questions import stem
from rolling.text import unique, words

_FEWEST_REGIONS = 5  # Lessons are put together against their likeness only above this number.
_LESSONS_PER_REGION = 3
_ALIKE = 0.2  # so close that two groups are one region, however few regions there are
_RECENT_COMMITS = 300
_FEWEST_FOR_A_DEEP_LESSON = 4
_ONLY_A_PLACE = 0.55  # what a word counts for in naming, if it is only in a flow's path
_MOST_NAMED = 4  # lessons in a region's description
# How much each thing that two lessons may have in common counts for.
_NAME_WORD = 2
_PLACE_OF_A_FILE = 1.5
_PLACE_OF_A_FLOW = 0.6
_IMPORT = 0.5

_Traits = dict[str, float]


@dataclass
class Region:
    name: str
    lessons: list[DraftLesson]  # the best first

    @property
    def description(self) -> str:
        """What its lessons are on, and a pointer to the way in to each."""
        names = [lesson.title.partition(":")[0] for lesson in self.lessons[:_MOST_NAMED]]
        pointers = ", ".join(f"`{lesson.code[0]}`" for lesson in self.lessons)
        return f"{titles.sentence(titles.enumerated(names).lower())}: {pointers}."

    def set_depths(self) -> None:
        """Make the best lesson the way in, and the last of many one to direct an agent in."""
        for rank, lesson in enumerate(self.lessons, start=1):
            lesson.region = self.name
            if rank == 1 or lesson.is_for_goal:
                lesson.depth = Depth.ORIENTATION
            elif rank == len(self.lessons) >= _FEWEST_FOR_A_DEEP_LESSON and not lesson.is_near_goal:
                lesson.depth = Depth.DEEP
                lesson.keys["mode"] = Mode.DIRECT
            else:
                lesson.depth = Depth.WORKING


def grouped(tree: Tree, lessons: list[DraftLesson], commits: list[list[str]]) -> list[Region]:
    """Put the lessons, which are given best first, into regions in the same order."""
    likeness = _likeness({lesson: _traits(tree, lesson, commits) for lesson in lessons})

    def closeness(pair: tuple[list[DraftLesson], list[DraftLesson]]) -> float:
        links = [likeness[one, other] for one, other in product(*pair)]
        return sum(links) / len(links)

    most = max(_FEWEST_REGIONS, len(lessons) // _LESSONS_PER_REGION)
    groups = [[lesson] for lesson in lessons]
    while len(groups) > 1:
        earlier, later = max(combinations(groups, 2), key=closeness)
        if closeness((earlier, later)) < _ALIKE:
            if len(groups) <= most:
                break
            smallest = min(reversed(groups), key=len)
            pairs = [pair for pair in combinations(groups, 2) if smallest in pair]
            earlier, later = max(pairs, key=closeness)
        groups.remove(later)
        earlier.extend(later)
        earlier.sort(key=lessons.index)

    regions: list[Region] = []
    for group in groups:
        naming = [lesson for lesson in group if lesson.flow] or group
        regions.append(Region(_name(naming, lessons, [each.name for each in regions]), group))
    return regions


def _traits(tree: Tree, lesson: DraftLesson, commits: list[list[str]]) -> _Traits:
    """Return what a lesson may have in common with others, each with its weight."""
    traits: _Traits = {}
    for step, depth in lesson.steps.items():
        owner = step.rpartition(".")[0] if "." in step.partition("#")[2] else path_of(step)
        for trait in (step, owner):
            traits.setdefault(trait, 2 / (2 + depth))
    if not lesson.steps:
        traits.update(dict.fromkeys(tree.imports.get(lesson.main_file, ()), _IMPORT))
        recent = enumerate(commits[:_RECENT_COMMITS])
        own = [f"commit {number}" for number, paths in recent if lesson.main_file in paths]
        traits.update(dict.fromkeys(own, 2 / math.sqrt(1 + len(own))))
    # Where code is kept is most of what is known of a file, and says little of a flow.
    place = _PLACE_OF_A_FLOW if lesson.steps else _PLACE_OF_A_FILE
    traits[lesson.main_file] = place
    traits[posixpath.dirname(lesson.main_file) + "/"] = place
    traits[" ".join(titles.of_folder(lesson.main_file)) + " folder"] = place
    traits.update(dict.fromkeys(_name_words(lesson), _NAME_WORD))
    return traits


def _likeness(traits: dict[DraftLesson, _Traits]) -> dict[tuple[DraftLesson, DraftLesson], float]:
    """Return how alike each two lessons are, from 0 to 1. A rare trait counts for more."""
    having: Counter[str] = Counter()
    for own in traits.values():
        having.update(own.keys())
    scaled = {}
    for lesson, own in traits.items():
        weights = {each: own[each] * math.log((1 + len(traits)) / having[each]) for each in own}
        # What no other lesson has says little of which of them it is most like.
        shared = {each: weight for each, weight in weights.items() if having[each] > 1}
        length = math.hypot(*shared.values(), _NAME_WORD)
        scaled[lesson] = {each: weight / length for each, weight in shared.items()}
    likeness = {}
    for one, other in product(scaled, repeat=2):
        products = [weight * scaled[other].get(each, 0) for each, weight in scaled[one].items()]
        likeness[one, other] = sum(products)
    return likeness


def _name(group: list[DraftLesson], everything: list[DraftLesson], taken: Collection[str]) -> str:
    """Return the word that most of a group's lessons have and few others do, or two such words."""
    spelt: dict[str, str] = {}
    inside: Counter[str] = Counter()
    for lesson in group:
        inside.update(_naming_words(lesson).keys())
        spelt = _naming_words(lesson) | spelt
    anywhere: Counter[str] = Counter()
    for lesson in everything:
        anywhere.update(_naming_words(lesson).keys())
    free = [word for word in inside if spelt[word] not in taken]
    in_names: set[str] = set()
    for lesson in group:
        in_names.update(_name_words(lesson) if lesson.steps else _naming_words(lesson))

    def aptness(word: str) -> float:
        share = 1 if word in in_names else _ONLY_A_PLACE
        return share * inside[word] * math.sqrt(inside[word] / anywhere[word])

    free.sort(key=aptness, reverse=True)
    if not free:
        return unique(group[0].slug, taken)
    if len(group) == 1 and (group[0].steps or anywhere[free[0]] > 1):
        return unique(group[0].slug, taken)
    first = free[0]
    if inside[first] > len(group) / 2:
        return spelt[first]
    in_the_rest: set[str] = set()
    for lesson in group:
        if first not in _naming_words(lesson):
            in_the_rest.update(_naming_words(lesson))
    second = [word for word in free if word in in_the_rest][:1]
    return "-and-".join(spelt[word] for word in [first, *second])


def _naming_words(lesson: DraftLesson) -> dict[str, str]:
    """Return the words that a lesson offers for its region's name, by their stems."""
    owner = lesson.code[0].partition("#")[2].rpartition(".")[0]
    folder = titles.of_folder(lesson.main_file)
    return _name_words(lesson) | _telling([*folder, *words(owner)])


def _name_words(lesson: DraftLesson) -> dict[str, str]:
    """Return the words of a lesson's name, less those that are there only to say its folder."""
    name = lesson.slug.split("-")
    folder = titles.of_folder(lesson.main_file)
    return _telling([word for word in name if word not in folder]) or _telling(name)


def _telling(candidates: list[str]) -> dict[str, str]:
    return {stem(word): word for word in candidates if titles.is_telling([word])}
