"""Drafts the text of map.md: its keys and its sections."""

import re

from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.lessons import GUIDES, SETUP
from rolling.authoring.draft.tree import Tree
from rolling.languages import LANGUAGES, RUNNERS
from rolling.languages.project import Guess, Purpose
from rolling.maps import frontmatter
from rolling.maps.model import Depth, Mode
from rolling.text import listing

# The suggested course has these depths in the busiest regions, in order.
_COURSE_DEPTHS = [Depth.WORKING] * 3 + [Depth.ORIENTATION] * 3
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


def sections(tree: Tree, regions: list[Region], names: list[str], setup: bool) -> dict[str, str]:
    """Return each section by its heading. `names` has all the regions, the busiest first."""
    depths = zip(dict.fromkeys(names), _COURSE_DEPTHS)
    course = [f"{number}. {name}, {depth}" for number, (name, depth) in enumerate(depths, 1)]
    if setup:
        course[0] += f": {SETUP}"
    places = {f"**{region.name}**": region.places for region in regions}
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
        "Regions": ("folders and from what changes together", _bullets(places)),
        "Suggested courses": ("where the work is", "\n".join(["### Generalist", "", *course])),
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
