"""Drafts the text of map.md: its keys and its sections."""

import re

from rolling.authoring.draft.lessons import GUIDES, SETUP
from rolling.authoring.draft.regions import Region
from rolling.authoring.draft.tree import Tree
from rolling.languages import LANGUAGES, RUNNERS
from rolling.languages.project import Guess, Purpose
from rolling.maps import frontmatter
from rolling.maps.model import Depth, Map, Mode
from rolling.text import listing

REGIONS_MARK = "<!-- guessed: from the code that lessons share -->"
COURSES = "Suggested courses"
_COURSE = "Generalist"
_COURSE_MARK = "<!-- guessed: from where the work is -->"
_MOST_PATHS = 24  # in one list


def opening(tree: Tree) -> str:
    """Return the frontmatter that a new map starts with."""
    name = _project_name(tree).rpartition("/")[2]
    return frontmatter.render({"name": name, "mode": Mode.WRITE})


def _project_name(tree: Tree) -> str:
    for language in LANGUAGES:
        name = language.project_name(tree)
        if name:
            return name
    return tree.root.name


def keys(commands: list[Guess], operations: list[Guess]) -> dict[str, list[str]]:
    """Return the lines that go under each key of the frontmatter, without their indent."""
    command_lines = []
    if commands:
        command_lines = ["# Each must end within 90 s.", *_shell_lines(commands)]
    destructive = [guess for guess in operations if guess.purpose is Purpose.DESTRUCTIVE]
    return {
        "commands": command_lines,
        "runners": [
            f"{guess.key}: {guess.runner}" for guess in commands if guess.runner in RUNNERS
        ],
        "roots": [frontmatter.pair(guess.key, guess.root) for guess in commands if guess.root],
        "also-verify": [f"- {guess.key}" for guess in commands if guess.also_verify],
        "operations": _shell_lines(operations),
        "destructive": [f"- {guess.key}" for guess in destructive],
    }


def _shell_lines(guesses: list[Guess]) -> list[str]:
    """Return a line for each guess, and a comment wherever their origin changes."""
    lines = []
    origin = ""
    for guess in guesses:
        if guess.origin != origin:
            lines.append(f"# guessed from {guess.origin}")
        lines.append(frontmatter.pair(guess.key, guess.shell))
        origin = guess.origin
    return lines


def has_drafted_course(map_: Map) -> bool:
    """Say whether a map's only course is a draft's, and is still marked as a guess."""
    if [course.name for course in map_.courses] != [_COURSE]:
        return False
    return _COURSE_MARK.encode() in (map_.folder / "map.md").read_bytes()


def course(regions: list[str], *, has_setup: bool) -> str:
    """Return the section on courses. Its one course has every region, so any goal is within it."""
    items = [f"{number}. {name}, {Depth.WORKING}" for number, name in enumerate(regions, 1)]
    if has_setup:
        items[0] += f": {SETUP}"
    return "\n".join([_COURSE_MARK, f"### {_COURSE}", "", *items])


def region_items(regions: list[Region]) -> str:
    """Return the items of the section on regions."""
    return "\n".join(f"- **{region.name}**: {region.description}" for region in regions)


def background(tree: Tree) -> dict[str, str]:
    """Return the sections on the environment and the corpus, by their headings."""
    environment = {
        "Guides": tree.matching(GUIDES),
        "Services": tree.matching(r"(docker/)?(docker-)?compose[^/]*\.ya?ml"),
        "Settings to copy": tree.matching(r"([^/]+/){0,2}\.env\.(example|sample|template)"),
    }
    importers = tree.importer_counts()
    corpus = {
        "Most imported": [path for path, count in importers.most_common(4) if count > 2],
        "Legacy, by name": [
            path for path in tree.code if re.search(r"\b(legacy|deprecated)\b", path)
        ],
        "What CI runs": tree.matching(r"\.github/workflows/[^/]*|\.gitlab-ci\.yml"),
    }
    drafted = {
        "Environment": ("files' names", _bullets(environment)),
        "Corpus": ("imports and files' names", _bullets(corpus)),
    }
    return {
        heading: f"<!-- guessed: from {origin} -->\n{body}"
        for heading, (origin, body) in drafted.items()
        if body
    }


def _bullets(lists: dict[str, list[str]]) -> str:
    lines = []
    for label, paths in lists.items():
        if paths:
            pointers = listing((f"`{path}`" for path in paths), _MOST_PATHS)
            lines.append(f"- {label}: {pointers}.")
    return "\n".join(lines)
