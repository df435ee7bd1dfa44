"""Lessons: a tour of each region, the subjects that people work on in it, and its design."""

from __future__ import annotations

import re
from collections import Counter

from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.operations import STAGES
from rolling.authoring.draft.prose import bulleted, described, places, point, points, spaced, spoken
from rolling.authoring.draft.sketch import SETUP, Sketch
from rolling.authoring.draft.subjects import FIXES, Subject, subjects
from rolling.authoring.draft.survey import Survey
from rolling.authoring.draft.tree import language
from rolling.exercises.kinds import kind
from rolling.exercises.mining import Candidate
from rolling.maps.scope import covers
from rolling.text import unique

_TRIVIAL = re.compile("icon|lucide|clsx|class-?(names|variance)|server-only|typing.extensions")


def lessons(survey: Survey) -> list[Sketch]:
    found, everything = [_setup(survey)], subjects(survey)
    for rank, region in enumerate(survey.regions):
        here = [one for one in everything if survey.region_of[one.files[0]] == region.name]
        chosen = _chosen(survey, region, here)
        smaller, larger = _spare_fixes(here, chosen)
        own = [_tour(survey, region, smaller), *(_working(survey, one) for one in chosen)]
        if rank < min(3, len(survey.regions) / 3):
            own.append(_design(survey, region, larger))
        for lesson in own:
            lesson.slug = unique(lesson.slug, ["readme", *(other.slug for other in found)])
            before = own[1] if lesson.depth == "deep" and chosen else own[0]
            lesson.requires = [SETUP if lesson is own[0] else before.slug]
            lesson.keys.update(_assumes(survey, lesson))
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
    tests = [entry for entry in survey.commands if entry.tests]
    safe = [entry for entry in survey.operations if not entry.destructive]
    steps = dict.fromkeys(e.shell for stage in STAGES for e in safe if stage in e.key.split("-"))
    guides = survey.tree.matching(r"(\.github/|docs/)?(contributing|hacking|develop\w*)\.\w+")
    account = [
        "Get the project installed and its tests running on your own machine.",
        f"The project's own guide is {points(guides)}." if guides else "",
        bulleted("What sets it up:", [f"`{shell}`" for shell in steps]),
        bulleted("What checks a change:", [f"`{entry.shell}`" for entry in survey.commands]),
    ]
    rubric = ["The tests pass on your machine, and you can run a single file of them."]
    calls = [f"{entry.key} ./..." if entry.runner == "go" else entry.key for entry in tests]
    keys = {"check": f"[{', '.join(calls)}]"} if calls else {"exercise": "none"}
    title, region = "Set up and run the tests", survey.regions[0].name
    return Sketch(SETUP, title, region, "orientation", [], account, rubric, keys=keys)


def _tour(survey: Survey, region: Region, fixes: list[Candidate]) -> Sketch:
    leading = [
        sorted((p for p in region.files if covers([place], p)), key=lambda p: -survey.reach(p))
        for place in region.places[:5]
    ]
    files = [*leading[0][:4], *(inside[0] for inside in leading[1:])][:7]
    items = []
    for path in files:
        items += _items(survey, path, [], 1 + min(4, survey.tree.length(path) // 400))
    account = [
        f"This region is {places(region)}.",
        bulleted("Read these first:", items),
        _neighbours(survey, region),
        _tested(survey, files, fixes),
    ]
    if fixes:
        rubric, keys = _rubric(survey, files, fixes), {}
    else:
        rubric = ["You can say what belongs in this region, and find its tests."]
        keys = {"exercise": "none"}
    slug, title = f"{region.name}-tour", f"A tour of {spaced(region.name)}"
    return Sketch(slug, title, region.name, "orientation", files, account, rubric, fixes, keys)


def _neighbours(survey: Survey, region: Region) -> str:
    uses = survey.uses(region)[:3]
    users = [other.name for other in survey.regions if region.name in survey.uses(other)[:3]]
    return " ".join(
        f"{opening} {spoken([f'[[{name}-tour]]' for name in names[:4]])}."
        for opening, names in (("It builds on", uses), ("It is used by", users))
        if names
    )


def _working(survey: Survey, one: Subject) -> Sketch:
    name, files, fixes = one.name, one.files, one.fixes[:FIXES]
    users = [path for path in survey.region_of if files[0] in survey.tree.imports[path]]
    items = [item for path in files for item in _items(survey, path, fixes, 1 + 5 // len(files))]
    account = [
        bulleted(f"Work on {spaced(name)} happens here:", items),
        f"To see {point(files[0])} in use, read {points(users[:2])}." if users else "",
        _tested(survey, files, fixes),
    ]
    title, region = spaced(name).capitalize(), survey.region_of[files[0]]
    symbols = [one.name for one in survey.landmarks(files[0], fixes, 3)]
    symbols = [symbol for symbol in symbols if symbol[0] != "_" and symbol.lower() != name]
    if "-" not in name and symbols:
        title += f", through {spoken(symbols)}"
    rubric = _rubric(survey, files, fixes)
    return Sketch(name, title, region, "working", files, account, rubric, fixes)


def _design(survey: Survey, region: Region, fixes: list[Candidate]) -> Sketch:
    files = region.files[:4]
    coupled = survey.companions(region.files, "source", "schema")
    longest = [(one.end - one.line, p, one) for p in files for one in survey.tree.definitions(p)]
    longest.sort(key=lambda found: -found[0])
    account = [
        bulleted("The weight of this region is here:", [_weight(survey, p) for p in files]),
        bulleted("Its largest pieces:", [described(path, one) for _, path, one in longest[:4]]),
        bulleted(
            "A change here often reaches outside the region:",
            [f"{point(path)}, in {share}% of recent commits" for path, share in coupled],
        ),
    ]
    rubric = [
        "The brief to the agent names the behaviour wanted, and where the change belongs.",
        *_rubric(survey, files, fixes),
    ]
    title = f"How {spaced(region.name)} is built, and what changes with it"
    slug = f"{region.name}-design"
    keys = {"mode": "direct"}
    return Sketch(slug, title, region.name, "deep", files, account, rubric, fixes, keys)


def _weight(survey: Survey, path: str) -> str:
    size, changes = f"{point(path)}: {survey.tree.length(path):,} lines", survey.changes[path]
    return f"{size}, changed in {changes:,} commits" if changes > 1 else size


def _items(survey: Survey, path: str, fixes: list[Candidate], most: int) -> list[str]:
    found = sorted(survey.landmarks(path, fixes, most), key=lambda one: one.line)
    return [described(path, one) for one in found] or [point(path)]


def _tested(survey: Survey, files: list[str], fixes: list[Candidate]) -> str:
    tests = points(survey.tests_of(files, fixes))
    return f"The tests in {tests} show what it promises." if tests else ""


def _rubric(survey: Survey, files: list[str], fixes: list[Candidate]) -> list[str]:
    tests = survey.tests_of(files, fixes)
    style = f", written like those in {point(tests[0])}," if tests else ""
    return [
        "The change is made where the behaviour lives, and callers need no workaround.",
        f"A new test{style} fails without the change.",
        *(
            f"{point(path)} is updated if need be, as in {share}% of recent changes here."
            for path, share in survey.companions(files, "doc", "source", "schema")
            if kind(path) != "source" or path not in survey.region_of
        ),
    ]


def _assumes(survey: Survey, lesson: Sketch) -> dict[str, str]:
    used = Counter(name for path in lesson.files for name in survey.tree.libraries(path))
    known = (_knowledge(library) for library, _ in used.most_common())
    names = [name for name in dict.fromkeys(known) if not _TRIVIAL.search(name)][:3]
    if lesson.depth == "orientation":
        names.insert(0, language(lesson.files[0]) or "")
    return {"assumes": f"[{', '.join(names)}]"} if names else {}


def _knowledge(library: str) -> str:
    """What a person would say they know: a scope, such as `@trpc`, or a Go module's last step."""
    return re.sub(r"^@([^/]+).*|^.*/(?!v\d+$)([^/]+).*", r"\1\2", library)
