"""Lessons: a tour of each region, the subjects that people work on in it, and its design.

Each is a list of pointers with its commits. The prose is left to someone who has read the code.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, replace

from rolling import languages
from rolling.authoring.draft.commands import STAGES
from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.naming import is_index, titled, topic
from rolling.authoring.draft.subjects import FIXES, Subject, name_parts, subjects
from rolling.authoring.draft.tree import Tree
from rolling.exercises.candidates.scoring import Candidate
from rolling.exercises.size import Size
from rolling.languages.project import Guess, Purpose
from rolling.maps import frontmatter
from rolling.maps.lessons import GUESSED
from rolling.maps.model import Depth, Mode
from rolling.text import unique

SETUP = "setup"  # the slug of the lesson that all others build on
GUIDES = r"(\.github/|docs/)?(contributing|hacking|develop\w*)\.\w+"
_SET_UP = "- The tests pass on your machine, and you can run a single file of them."
_TOURED = "- You can say what belongs in this region, and find its tests."
_CHANGED = """- It uses what the project already has, and reads like the code around it.
- It handles the edges that callers can reach, and a test shows each."""
_FORMS = {  # how the slug ends, and the title
    Depth.ORIENTATION: ("-tour", "An overview of {}"),
    Depth.WORKING: ("", "{}"),
    Depth.DEEP: ("-design", "The design of {}"),
}

_Keys = dict[str, "str | list[str]"]


@dataclass
class DraftLesson:
    slug: str
    title: str
    region: str
    depth: Depth
    main_file: str
    keys: _Keys  # the rest of its frontmatter
    account: dict[str, list[str]]  # things to put in backticks, by their heading
    rubric: str
    requires: str = SETUP

    def text(self, known: Container[str]) -> str:
        """Return the lesson's file. It requires only a lesson that is among those `known`."""
        head = {"title": self.title, "region": self.region, "depth": self.depth, **self.keys}
        head["requires"] = [self.requires] if self.requires in known else []
        lines = [""]
        for heading, items in self.account.items():
            if items:
                bullets = [f"- `{item}`" for item in items]
                lines += [f"{heading}:", "", *bullets, ""]
        body = "\n".join([*lines, "## Rubric", "", self.rubric, ""])
        return frontmatter.render({key: head[key] for key in head if head[key]}, body, GUESSED)


def no_exercise(because: str) -> _Keys:
    return {"exercise": "none", "no-exercise-because": because}


def setup(tree: Tree, commands: list[Guess], operations: list[Guess], region: str) -> DraftLesson:
    safe = [guess for guess in operations if guess.purpose is Purpose.OPERATION]
    steps = []
    for stage in STAGES:
        steps += [guess.shell for guess in safe if stage in guess.key.split("-")]
    account = {
        "Read first": tree.matching(GUIDES) or tree.matching(r"readme\.\w+"),
        "What sets it up": list(dict.fromkeys(steps)),
        "What checks a change": [guess.shell for guess in commands],
    }
    calls = [f"{g.key} {g.everything}".strip() for g in commands if g.purpose is Purpose.TEST]
    keys: _Keys = {"check": calls} if calls else no_exercise("No test command was found.")
    title = "Set up and run the tests"
    return DraftLesson(SETUP, title, region, Depth.ORIENTATION, "", keys, account, _SET_UP, "")


def lessons(
    tree: Tree,
    regions: list[Region],
    fixes: Iterable[Candidate],
    to_rebuild: Callable[[list[str]], int],
) -> Iterator[DraftLesson]:
    region_of = {path: region for region in regions for path in region.files}
    everything = subjects(tree, region_of, fixes)
    total = sum(one.weight for one in regions)
    slugs = {"readme", SETUP}

    def sketch(name: str, depth: Depth, files: list[str], fixes: list[Candidate]) -> DraftLesson:
        files = [p for p in files if _has_code(tree, p) and not is_index(p)] or files
        ending, title = _FORMS[depth]
        slug = unique(name + ending, slugs)
        slugs.add(slug)
        title = titled(title, name)
        tests = _tests(tree, name, files, fixes)
        # A lesson that is not named for its file is about a part of what the file does.
        part = depth is Depth.WORKING and name != topic(tree.kinds, files[0])
        named = name_parts(tree, files[0], name) if part else []
        words_in_test = Counter(
            re.findall(r"[\w$]+", tree.text(tests[0])) if part and tests else ()
        )
        code = []
        for path in files:
            code += _pointers(tree, path, 1 + 4 // len(files), words_in_test)
        if named:
            title = f"`{named[0]}` in {posixpath.basename(files[0])}"
            code = [f"{files[0]}#{each}" for each in dict.fromkeys(named)]
        account = {"The code": code, "Its tests": tests}
        # A lesson's `fixes` are served first, so a slight one would stand in a better one's way.
        slight = [fix for fix in fixes if fix.cosmetic or Size.of(fix.lines or 1) is Size.SMALL]
        rebuilds = to_rebuild(files)
        listed = [fix for fix in fixes if fix not in slight]
        if rebuilds < 6:
            listed += slight
        keys: _Keys = {"fixes": [fix.fix[:12] for fix in listed]}
        made = DraftLesson(
            slug, title, region_of[files[0]].name, depth, files[0], keys, account, _CHANGED
        )
        if depth is Depth.ORIENTATION and not listed and not rebuilds:
            made.rubric = _TOURED
            made.keys.update(no_exercise("No tested commit or function was found in this code."))
        return made

    for rank, region in enumerate(regions):
        here = [one for one in everything if region_of[one.files[0]] is region]
        chosen = _chosen(here, region.weight / total)
        smaller, larger = _spare_fixes(here, chosen)
        tour = sketch(region.name, Depth.ORIENTATION, region.files[:6], smaller)
        working = [sketch(one.name, Depth.WORKING, one.files, one.fixes[:FIXES]) for one in chosen]
        # A lesson on the very same code as the tour serves as the tour.
        duplicates = [lesson for lesson in working if _code(lesson) == _code(tour)]
        if duplicates:
            working.remove(duplicates[0])
            tour = replace(duplicates[0], depth=Depth.ORIENTATION)
        yield tour
        yield from (replace(lesson, requires=tour.slug) for lesson in working)
        if rank < min(3, len(regions) / 3):
            design = sketch(region.name, Depth.DEEP, region.files[:4], larger)
            design.requires = working[0].slug if working else tour.slug
            design.keys["mode"] = Mode.DIRECT
            yield design


def _has_code(tree: Tree, path: str) -> bool:
    language = languages.of(path)
    return any((language.functions if language.stub else language.definitions)(tree.text(path)))


def _code(sketch: DraftLesson) -> list[str]:
    return sketch.account["The code"]


def _chosen(here: list[Subject], share: float) -> list[Subject]:
    """Choose more subjects for a weightier region. Only the first one or two may lack a fix."""
    most = min(6, 1 + round(14 * share))
    certain = 2 if most > 3 else 1
    return here[:certain] + [one for one in here[certain:most] if one.fixes]


def _spare_fixes(here: list[Subject], chosen: list[Subject]) -> tuple[list[Candidate], ...]:
    """Split the best unused fixes: the smaller for the tour, the larger for the deep lesson."""
    spare = [fix for one in here for fix in (one.fixes[FIXES:] if one in chosen else one.fixes)]
    best = sorted(spare, key=lambda fix: -fix.score)[: 2 * FIXES]
    best.sort(key=lambda fix: fix.lines or 0)
    half = (len(best) + 1) // 2
    return best[:half], best[half:]


def _tests(tree: Tree, name: str, files: list[str], fixes: list[Candidate]) -> list[str]:
    """Return the tests that the fixes changed, then namesakes. The lesson's namesake leads."""
    names = {topic(tree.kinds, path) for path in files} - {""}
    found = [test for test, _ in Counter(t for fix in fixes for t in fix.tests).most_common()]
    found += [test for test in tree.tests if topic(tree.kinds, test) in names]
    found.sort(key=lambda test: topic(tree.kinds, test) != name)
    return [test for test in dict.fromkeys(found) if test in tree.files][:3]


def _pointers(tree: Tree, path: str, most: int, words_in_test: Counter[str]) -> list[str]:
    """Point at the public definitions that the test uses most, or else at the largest.

    A name that is defined twice is left out, since it would point at neither.
    """
    found = list(tree.definitions(path))
    uses = Counter(one.name for one in found)
    public = [d for d in found if uses[d.name] == 1 and not d.name.startswith(("_", "test"))]
    public = [one for one in public if words_in_test[one.name]] or public
    largest = sorted(
        public, key=lambda d: (-words_in_test[d.name], len(d.owners), d.start - d.end)
    )[:most]
    return [f"{path}#{one.name}" for one in sorted(largest, key=lambda one: one.start)] or [path]
