"""Regions: the lessons on one of the project's subjects, such as its invoices or its accounts."""

from __future__ import annotations

import math
import posixpath
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

from rolling.authoring.draft import english, names
from rolling.authoring.draft.lessons import DraftLesson
from rolling.authoring.draft.topics import Topics, is_layer
from rolling.authoring.draft.tree import Tree
from rolling.maps.model import Depth, Mode
from rolling.recording.model import path_of

_ALIKE = 0.3  # so close that a lesson which would be alone joins the other's region
_ENOUGH_SUPPORT = 3  # A topic is no likelier to be a region for having more lessons than this.
_LEAST_BOND = 0.3  # A lesson that is less about a topic than this does not go under it.
_RECENT_COMMITS = 300
_FEWEST_FOR_A_DEEP_LESSON = 4
_MOST_NAMED = 3  # lessons in a region's description
# How much each thing that two lessons may have in common counts for.
_PLACE_OF_A_FILE = 1.5
_PLACE_OF_A_FLOW = 0.6
_IMPORT = 0.5
_UNSHARED = 2  # stands for all that a lesson has in common with no other

_Traits = dict[str, float]


@dataclass
class Region:
    name: str
    lessons: list[DraftLesson]  # the best first

    @property
    def description(self) -> str:
        """What its lessons are on, and a pointer to the way in to each."""
        titles = [re.split(":|, ", lesson.title)[0] for lesson in self.lessons[:_MOST_NAMED]]
        in_sentence = [
            re.sub(r"^[A-Z](?![A-Z])", lambda at: at[0].lower(), each)
            for each in dict.fromkeys(titles)
        ]
        pointers = ", ".join(f"`{lesson.code[0]}`" for lesson in self.lessons)
        return f"{english.sentence(english.enumerated(in_sentence))}: {pointers}."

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
    topics = Topics(tree)
    bonds = {lesson: topics.of(lesson) for lesson in lessons}
    homes = _by_topic(bonds, tree.classes)
    likeness = _likeness({lesson: _traits(tree, lesson, commits) for lesson in lessons})
    for lesson in reversed(lessons):
        if list(homes.values()).count(homes[lesson]) > 1:
            continue
        others = [other for other in lessons if other is not lesson]
        nearest = max(others, key=lambda other: likeness[lesson, other], default=None)
        is_a_subject = homes[lesson] in tree.classes or bonds[lesson][homes[lesson]] >= 1
        is_a_subject = is_a_subject or names.starts_the_program(lesson.main_file)
        if nearest and not is_a_subject and likeness[lesson, nearest] >= _ALIKE:
            homes[lesson] = homes[nearest]

    regions: dict[str, Region] = {}
    for lesson in lessons:
        name = topics.spelt(homes[lesson])
        regions.setdefault(name, Region(name, [])).lessons.append(lesson)
    return list(regions.values())


def _by_topic(
    bonds: dict[DraftLesson, dict[str, float]], classes: Collection[str]
) -> dict[DraftLesson, str]:
    """Give each lesson the topic that it is most about, favouring those that others share.

    A lesson that would be alone takes its next best topic, unless its own is one of the `classes`.
    """
    support: dict[str, float] = {}
    for own in bonds.values():
        for topic, bond in own.items():
            support[topic] = support.get(topic, 0) + bond

    def best(lesson: DraftLesson, among: list[str]) -> str:
        own = bonds[lesson]
        shared = {topic: math.sqrt(min(support[topic], _ENOUGH_SUPPORT)) for topic in among}
        return max(among, key=lambda topic: own[topic] * shared[topic])

    homes = {lesson: best(lesson, list(own)) for lesson, own in bonds.items()}
    sizes = Counter(homes.values())
    alone = [lesson for lesson in bonds if sizes[homes[lesson]] == 1]
    alone = [lesson for lesson in alone if homes[lesson] not in classes]
    for lesson in reversed(alone):
        of_others = {homes[other] for other in bonds if other is not lesson}
        if homes[lesson] in of_others:
            continue
        for other in alone[: alone.index(lesson)]:
            of_others.update(_close(bonds[other]))
        shared = [topic for topic in _close(bonds[lesson]) if topic in of_others or is_layer(topic)]
        if shared:
            homes[lesson] = best(lesson, shared)
    return homes


def _close(bonds: dict[str, float]) -> list[str]:
    return [topic for topic, bond in bonds.items() if bond >= _LEAST_BOND]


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
    folder = posixpath.dirname(lesson.main_file)
    if names.is_telling(names.plain(posixpath.basename(folder))):
        traits[f"{folder}/"] = place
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
        length = math.hypot(*shared.values(), _UNSHARED)
        scaled[lesson] = {each: weight / length for each, weight in shared.items()}
    likeness = {}
    for one, other in product(scaled, repeat=2):
        products = [weight * scaled[other].get(each, 0) for each, weight in scaled[one].items()]
        likeness[one, other] = sum(products)
    return likeness
