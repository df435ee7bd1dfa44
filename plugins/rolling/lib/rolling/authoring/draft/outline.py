"""The text of map.md: its keys and its sections."""

import re
from collections import Counter

from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.lessons import GUIDES, SETUP
from rolling.authoring.draft.tree import Tree
from rolling.languages import LANGUAGES, RUNNERS
from rolling.languages.project import Guess, Purpose
from rolling.maps import frontmatter
from rolling.maps.model import Depth, Mode
from rolling.text import listing


def opening(tree: Tree) -> str:
    declared = (language.project_name(tree) for language in LANGUAGES)
    name = next(filter(None, declared), tree.root.name).rpartition("/")[2]
    return frontmatter.render({"name": name, "mode": Mode.WRITE})


def keys(commands: list[Guess], operations: list[Guess]) -> dict[str, list[str]]:
    """The lines that go under each key of the frontmatter, without their indent."""

    def shells(guesses: list[Guess]) -> list[str]:
        lines, origin = [], ""
        for guess in guesses:
            if guess.origin != origin:
                lines.append(f"# guessed from {guess.origin}")
            lines.append(frontmatter.pair(guess.key, guess.shell))
            origin = guess.origin
        return lines

    return {
        "commands": ["# Each must end within 90 s.", *shells(commands)] if commands else [],
        "runners": [f"{one.key}: {one.runner}" for one in commands if one.runner in RUNNERS],
        "roots": [frontmatter.pair(one.key, one.root) for one in commands if one.root],
        "operations": shells(operations),
        "destructive": [f"- {one.key}" for one in operations if one.purpose is Purpose.DESTRUCTIVE],
    }


def sections(tree: Tree, regions: list[Region], names: list[str], setup: bool) -> dict[str, str]:
    """By heading. The course goes through the first of `names`, which are the busiest regions."""
    depths = zip(dict.fromkeys(names), [Depth.WORKING] * 3 + [Depth.ORIENTATION] * 3)
    course = [f"{at}. {name}, {depth}" for at, (name, depth) in enumerate(depths, 1)]
    if setup:
        course[0] += f": {SETUP}"
    places = {f"**{region.name}**": region.places for region in regions}
    environment = {
        "Guides": tree.matching(GUIDES),
        "Services": tree.matching(r"(docker/)?(docker-)?compose[^/]*\.ya?ml"),
        "Settings to copy": tree.matching(r"([^/]+/){0,2}\.env\.(example|sample|template)"),
    }
    importers = Counter(path for found in tree.imports.values() for path in found)
    corpus = {
        "Most imported": [path for path, count in importers.most_common(4) if count > 2],
        "Legacy, by name": [p for p in tree.code if re.search(r"\b(legacy|deprecated)\b", p)],
        "What CI runs": tree.matching(r"\.github/workflows/[^/]*|\.gitlab-ci\.yml"),
    }
    drafted = {
        "Regions": ("folders and from what changes together", _pointed(places)),
        "Suggested courses": ("where the work is", "\n".join(["### Generalist", "", *course])),
        "Environment": ("files' names", _pointed(environment)),
        "Corpus": ("imports and files' names", _pointed(corpus)),
    }
    return {
        heading: f"<!-- guessed: from {origin} -->\n{body}"
        for heading, (origin, body) in drafted.items()
        if body
    }


def _pointed(lists: dict[str, list[str]]) -> str:
    named = {label: listing((f"`{path}`" for path in paths), 24) for label, paths in lists.items()}
    return "\n".join(f"- {label}: {paths}." for label, paths in named.items() if paths)
