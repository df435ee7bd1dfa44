"""Lessons: a tour of each region, the subjects that people work on in it, and its design."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from rolling.authoring.draft.layout import Region, unique
from rolling.authoring.draft.source import Definition
from rolling.authoring.draft.subjects import FIXES, Subject, subjects, topic
from rolling.authoring.draft.survey import Survey
from rolling.authoring.draft.toolchain import STAGES
from rolling.authoring.draft.tree import language
from rolling.exercises.mining import Candidate, kind
from rolling.maps.scope import covers

SETUP = "setup"
_TRIVIAL = re.compile("icon|lucide|clsx|class-?(names|variance)|server-only|typing.extensions")


@dataclass
class Sketch:
    slug: str
    title: str
    region: str
    depth: str
    files: list[str]  # what it is about, the main one first
    account: list[str]  # paragraphs
    rubric: list[str]
    requires: list[str] = field(default_factory=list)
    fixes: list[Candidate] = field(default_factory=list)
    keys: dict[str, str] = field(default_factory=dict)

    def text(self) -> str:
        head = {"title": self.title, "region": self.region, "depth": self.depth, **self.keys}
        if self.requires:
            head["requires"] = f"[{', '.join(self.requires)}]"
        lines = ["# guessed: all of this file. Delete this line once you have checked it."]
        lines += [f"{key}: {value}" for key, value in head.items()]
        if self.fixes:
            lines += ["fixes:", *(f"  - {fix.fix[:12]}" for fix in self.fixes)]
        rubric = "\n".join(f"- {point}" for point in self.rubric)
        body = "\n\n".join([*filter(None, self.account), "## Rubric", rubric])
        return "---\n" + "\n".join(lines) + f"\n---\n\n{body}\n"


def lessons(survey: Survey) -> list[Sketch]:
    found, everything = [_setup(survey)], subjects(survey)
    total = sum(region.weight for region in survey.regions)
    for rank, region in enumerate(survey.regions):
        here = [one for one in everything if survey.region_of[one.files[0]] == region.name]
        most = min(6, 1 + round(14 * region.weight / total))
        chosen = [one for at, one in enumerate(here[:most]) if one.fixes or at < 1 + (most > 3)]
        spare = [fix for one in here for fix in one.fixes[FIXES * (one in chosen) :]]
        # The smaller half of what is left suits a tour, and the larger half suits a deep lesson.
        spare = sorted(
            sorted(spare, key=lambda f: -f.score)[: 2 * FIXES], key=lambda f: f.lines or 0
        )
        half = (len(spare) + 1) // 2
        own = [_tour(survey, region, spare[:half]), *(_working(survey, one) for one in chosen)]
        if rank < min(3, len(survey.regions) / 3):
            own.append(_design(survey, region, spare[half:]))
        for lesson in own:
            lesson.slug = unique(lesson.slug, ["readme", *(other.slug for other in found)])
            before = own[1] if lesson.depth == "deep" and chosen else own[0]
            lesson.requires = [SETUP if lesson is own[0] else before.slug]
            lesson.keys.update(_assumes(survey, lesson))
            found.append(lesson)
    return found


def point(path: str, definition: Definition | None = None) -> str:
    return f"`{path}#{definition.name}`" if definition else f"`{path}`"


def spoken(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _setup(survey: Survey) -> Sketch:
    tests = [entry for entry in survey.commands if entry.tests]
    safe = [entry for entry in survey.operations if not entry.destructive]
    steps = dict.fromkeys(e.shell for stage in STAGES for e in safe if stage in e.key.split("-"))
    guides = survey.tree.matching(r"(\.github/|docs/)?(contributing|hacking|develop\w*)\.\w+")
    account = [
        "Get the project installed and its tests running on your own machine.",
        f"The project's own guide is {spoken(list(map(point, guides)))}." if guides else "",
        _list("What sets it up:", [f"`{shell}`" for shell in steps]),
        _list("What checks a change:", [f"`{entry.shell}`" for entry in survey.commands]),
    ]
    rubric = ["The tests pass on your machine, and you can run a single file of them."]
    lesson = Sketch(
        SETUP,
        "Set up and run the tests",
        survey.regions[0].name,
        "orientation",
        [],
        account,
        rubric,
    )
    calls = [entry.key + " ./..." * (entry.runner == "go") for entry in tests]
    lesson.keys = {"check": f"[{', '.join(calls)}]"} if calls else {"exercise": "none"}
    return lesson


def _tour(survey: Survey, region: Region, fixes: list[Candidate]) -> Sketch:
    leading = [
        sorted((p for p in region.files if covers([place], p)), key=lambda p: -survey.reach(p))
        for place in region.places[:5]
    ]
    files = [*leading[0][:4], *(inside[0] for inside in leading[1:])][:7]
    each = {path: 1 + min(4, survey.tree.text(path).count("\n") // 400) for path in files}
    uses = survey.uses(region)[:3]
    users = [other.name for other in survey.regions if region.name in survey.uses(other)[:3]]
    account = [
        f"This region is {places(region)}.",
        _list("Read these first:", [i for p in files for i in _items(survey, p, [], each[p])]),
        " ".join(
            f"{opening} {spoken([f'[[{name}-tour]]' for name in names[:4]])}."
            for opening, names in (("It builds on", uses), ("It is used by", users))
            if names
        ),
        _tested(survey, files, fixes),
    ]
    rubric = _rubric(survey, files, fixes) if fixes else []
    rubric = rubric or ["You can say what belongs in this region, and find its tests."]
    title = f"A tour of {_spaced(region.name)}"
    lesson = Sketch(
        f"{region.name}-tour", title, region.name, "orientation", files, account, rubric
    )
    lesson.fixes, lesson.keys = fixes, {} if fixes else {"exercise": "none"}
    return lesson


def _working(survey: Survey, one: Subject) -> Sketch:
    name, files, fixes = one.name, one.files, one.fixes[:FIXES]
    users = [path for path in survey.region_of if files[0] in survey.tree.imports[path]]
    items = [item for path in files for item in _items(survey, path, fixes, 1 + 5 // len(files))]
    account = [
        _list(f"Work on {_spaced(name)} happens here:", items) if items else point(files[0]),
        f"To see {point(files[0])} in use, read {spoken(list(map(point, users[:2])))}."
        * bool(users),
        _tested(survey, files, fixes),
    ]
    title, region = _spaced(name).capitalize(), survey.region_of[files[0]]
    symbols = [one.name for one in _landmarks(survey, files[0], fixes, 3)]
    symbols = [symbol for symbol in symbols if symbol[0] != "_" and symbol.lower() != name]
    if "-" not in name and symbols:
        title += f", through {spoken(symbols)}"
    rubric = _rubric(survey, files, fixes)
    return Sketch(name, title, region, "working", files, account, rubric, fixes=fixes)


def _design(survey: Survey, region: Region, fixes: list[Candidate]) -> Sketch:
    files = region.files[:4]
    busy = [
        f"{point(path)}: {survey.tree.text(path).count(chr(10)):,} lines"
        + f", changed in {survey.changes[path]:,} commits" * (survey.changes[path] > 1)
        for path in files
    ]
    coupled = survey.companions(region.files, "source", "schema")
    longest = [(one.end - one.line, p, one) for p in files for one in survey.tree.definitions(p)]
    longest.sort(key=lambda found: -found[0])
    account = [
        _list("The weight of this region is here:", busy),
        _list("Its largest pieces:", [_item(path, one) for _, path, one in longest[:4]]),
        _list(
            "A change here often reaches outside the region:",
            [f"{point(path)}, in {share}% of recent commits" for path, share in coupled],
        ),
    ]
    rubric = [
        "The brief to the agent names the behaviour wanted, and where the change belongs.",
        *_rubric(survey, files, fixes),
    ]
    title = f"How {_spaced(region.name)} is built, and what changes with it"
    slug = f"{region.name}-design"
    lesson = Sketch(slug, title, region.name, "deep", files, account, rubric, fixes=fixes)
    lesson.keys = {"mode": "direct"}
    return lesson


def places(region: Region) -> str:
    rest = len(region.places) - 24
    return spoken([*map(point, region.places[:24]), *[f"{rest} smaller parts"] * (rest > 0)])


def _landmarks(survey: Survey, path: str, fixes: list[Candidate], most: int) -> list[Definition]:
    """The definitions that the fixes worked on, then the file's largest public ones."""
    everything = survey.tree.definitions(path)
    uses = Counter(one.name for one in everything)
    largest = sorted(everything, key=lambda d: (d.name[0] == "_", not d.top, d.line - d.end))
    # A name that the file defines twice, such as `__init__`, points at neither.
    chosen = [one for one in survey.worked_on(path, fixes) if uses[one.name] == 1][:most]
    room = max(0, min(2, most) - len(chosen)) if chosen else most
    return chosen + [one for one in largest if one not in chosen and uses[one.name] == 1][:room]


def _items(survey: Survey, path: str, fixes: list[Candidate], most: int) -> list[str]:
    found = sorted(_landmarks(survey, path, fixes, most), key=lambda one: one.line)
    return [_item(path, one) for one in found] or [point(path)]


def _item(path: str, definition: Definition) -> str:
    return point(path, definition) + (f": {definition.summary}" if definition.summary else "")


def _tests(survey: Survey, files: list[str], fixes: list[Candidate]) -> list[str]:
    names = {topic(path) for path in files} - {""}
    found = [test for test, _ in Counter(t for fix in fixes for t in fix.tests).most_common()]
    found += [test for test in survey.tree.tests if topic(test) in names]
    found += [test for test, _ in survey.companions(files, "test")]
    return [test for test in dict.fromkeys(found) if test in survey.tree.files][:3]


def _tested(survey: Survey, files: list[str], fixes: list[Candidate]) -> str:
    tests = spoken(list(map(point, _tests(survey, files, fixes))))
    return f"The tests in {tests} show what it promises." if tests else ""


def _rubric(survey: Survey, files: list[str], fixes: list[Candidate]) -> list[str]:
    tests = _tests(survey, files, fixes)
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
    # A scope, such as @trpc, names the knowledge. A Go module's last step does.
    known = (
        re.sub(r"^@([^/]+).*|^.*/(?!v\d+$)([^/]+).*", r"\1\2", n) for n, _ in used.most_common()
    )
    names = [name for name in dict.fromkeys(known) if not _TRIVIAL.search(name)][:3]
    if lesson.depth == "orientation":
        names.insert(0, language(lesson.files[0]) or "")
    return {"assumes": f"[{', '.join(names)}]"} if names else {}


def _list(opening: str, items: list[str]) -> str:
    return f"{opening}\n\n" + "\n".join(f"- {item}" for item in items) if items else ""


def _spaced(name: str) -> str:
    return name.replace("-", " ")
