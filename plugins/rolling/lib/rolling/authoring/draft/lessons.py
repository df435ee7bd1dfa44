"""Lessons: a tour of each region, the subjects that people work on in it, and its design.

Each is a list of pointers with its commits. The prose is left to someone who has read the code.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from rolling.authoring.draft.commands import STAGES
from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.subjects import FIXES, Subject, subjects
from rolling.authoring.draft.survey import Survey
from rolling.exercises.mining import Candidate
from rolling.languages.project import Purpose
from rolling.text import unique

SETUP = "setup"  # the slug of the lesson that all others build on
GUIDES = r"(\.github/|docs/)?(contributing|hacking|develop\w*)\.\w+"
_CHANGE = (
    "The change is made where the behaviour lives, and callers need no workaround.",
    "A new test fails without the change.",
)


@dataclass
class Sketch:
    slug: str
    title: str
    region: str
    depth: str
    files: list[str]  # what it is about, the main one first
    lists: dict[str, list[str]]  # its account: things to put in backticks, by their heading
    fixes: list[Candidate] = field(default_factory=list)
    rubric: tuple[str, ...] = _CHANGE
    keys: dict[str, str] = field(default_factory=dict)
    requires: list[str] = field(default_factory=list)

    def text(self) -> str:
        head = {"title": self.title, "region": self.region, "depth": self.depth, **self.keys}
        if self.requires:
            head["requires"] = f"[{', '.join(self.requires)}]"
        lines = ["---", "# guessed: all of this file. Delete this line once you have checked it."]
        lines += [f"{key}: {value}" for key, value in head.items()]
        if self.fixes:
            lines += ["fixes:", *(f"  - {fix.fix[:12]}" for fix in self.fixes)]
        lines += ["---", ""]
        for heading, items in self.lists.items():
            lines += [f"{heading}:", "", *(f"- `{item}`" for item in items), ""] if items else []
        return "\n".join([*lines, "## Rubric", "", *(f"- {point}" for point in self.rubric), ""])


def lessons(survey: Survey) -> list[Sketch]:
    found, everything = [_setup(survey)], subjects(survey)
    for rank, region in enumerate(survey.regions):
        here = [one for one in everything if survey.region_of[one.files[0]] == region.name]
        chosen = _chosen(survey, region, here)
        smaller, larger = _spare_fixes(here, chosen)
        name = region.name
        tour = _sketch(survey, name, "A tour of {}", "orientation", region.files[:6], smaller)
        tour.slug += "-tour"
        if not smaller:
            tour.rubric = ("You can say what belongs in this region, and find its tests.",)
            tour.keys["exercise"] = "none"
        own = [tour]
        own += [_sketch(survey, s.name, "{}", "working", s.files, s.fixes[:FIXES]) for s in chosen]
        if rank < min(3, len(survey.regions) / 3):
            own.append(_sketch(survey, name, "How {} is built", "deep", region.files[:4], larger))
            own[-1].slug += "-design"
            own[-1].keys["mode"] = "direct"
        for lesson in own:
            lesson.slug = unique(lesson.slug, ["readme", *(other.slug for other in found)])
            before = own[1] if lesson.depth == "deep" and chosen else tour
            lesson.requires = [SETUP if lesson is tour else before.slug]
            found.append(lesson)
    return found


def _chosen(survey: Survey, region: Region, here: list[Subject]) -> list[Subject]:
    """A weightier region gets more lessons. Only its first one or two may lack a fix."""
    total = sum(other.weight for other in survey.regions)
    most = min(6, 1 + round(14 * region.weight / total))
    certain = 2 if most > 3 else 1
    return here[:certain] + [one for one in here[certain:most] if one.fixes]


def _spare_fixes(
    here: list[Subject], chosen: list[Subject]
) -> tuple[list[Candidate], list[Candidate]]:
    """The best that no lesson took: a smaller half for the tour, a larger for the deep lesson."""
    spare = [fix for one in here for fix in (one.fixes[FIXES:] if one in chosen else one.fixes)]
    best = sorted(spare, key=lambda fix: -fix.score)[: 2 * FIXES]
    best.sort(key=lambda fix: fix.lines or 0)
    half = (len(best) + 1) // 2
    return best[:half], best[half:]


def _setup(survey: Survey) -> Sketch:
    safe = [guess for guess in survey.operations if guess.purpose is Purpose.OPERATION]
    steps = (guess.shell for stage in STAGES for guess in safe if stage in guess.key.split("-"))
    lists = {
        "Read first": survey.tree.matching(GUIDES) or survey.tree.matching(r"readme\.\w+"),
        "What sets it up": list(dict.fromkeys(steps)),
        "What checks a change": [guess.shell for guess in survey.commands],
    }
    rubric = ("The tests pass on your machine, and you can run a single file of them.",)
    calls = [f"{guess.key} {guess.everything}".strip() for guess in survey.test_commands]
    keys = {"check": f"[{', '.join(calls)}]"} if calls else {"exercise": "none"}
    title, region = "Set up and run the tests", survey.regions[0].name
    return Sketch(SETUP, title, region, "orientation", [], lists, [], rubric, keys)


def _sketch(
    survey: Survey, name: str, title: str, depth: str, files: list[str], fixes: list[Candidate]
) -> Sketch:
    code = [one for path in files for one in _pointers(survey, path, 1 + 4 // len(files))]
    lists = {"The code": code, "Its tests": survey.tests_of(files, fixes)}
    title = title.format(name.replace("-", " ")).capitalize()
    return Sketch(name, title, survey.region_of[files[0]], depth, files, lists, fixes)


def _pointers(survey: Survey, path: str, most: int) -> list[str]:
    """A file's largest public definitions. A name that it defines twice points at neither."""
    found = list(survey.tree.definitions(path))
    uses = Counter(one.name for one in found)
    public = [d for d in found if uses[d.name] == 1 and not d.name.startswith(("_", "test"))]
    largest = sorted(public, key=lambda one: (len(one.owners), one.start - one.end))[:most]
    return [f"{path}#{one.name}" for one in sorted(largest, key=lambda one: one.start)] or [path]
