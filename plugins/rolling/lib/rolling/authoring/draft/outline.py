"""The text of map.md: its keys and its sections."""

from __future__ import annotations

import json
import re
from collections import Counter

from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.lessons import GUIDES, SETUP
from rolling.authoring.draft.tree import Tree
from rolling.languages import LANGUAGES, RUNNERS
from rolling.languages.project import Guess, Purpose
from rolling.text import listing


def opening(tree: Tree) -> str:
    declared = (language.project_name(tree) for language in LANGUAGES)
    name = next(filter(None, declared), tree.root.name).rpartition("/")[2]
    return f"---\nname: {_scalar(name)}\nmode: write\n---\n"


def keys(commands: list[Guess], operations: list[Guess]) -> dict[str, list[str]]:
    """The lines that go under each key of the frontmatter, without their indent."""

    def shells(guesses: list[Guess]) -> list[str]:
        lines, origin = [], ""
        for guess in guesses:
            if guess.origin != origin:
                lines.append(f"# guessed from {guess.origin}")
            lines.append(f"{guess.key}: {_scalar(guess.shell)}")
            origin = guess.origin
        return lines

    return {
        "commands": ["# Each must end within 90 s.", *shells(commands)] if commands else [],
        "runners": [f"{one.key}: {one.runner}" for one in commands if one.runner in RUNNERS],
        "roots": [f"{one.key}: {_scalar(one.root)}" for one in commands if one.root],
        "operations": shells(operations),
        "destructive": [f"- {one.key}" for one in operations if one.purpose is Purpose.DESTRUCTIVE],
    }


def regions(found: list[Region]) -> str:
    return "\n".join(_pointed({f"**{region.name}**": region.places}) for region in found)


def course(names: list[str], setup: bool) -> str:
    """Across the busiest regions."""
    depths = zip(dict.fromkeys(names), ["working"] * 3 + ["orientation"] * 3)
    lines = [f"{at}. {name}, {depth}" for at, (name, depth) in enumerate(depths, 1)]
    if setup:
        lines[0] += f": {SETUP}"
    return "\n".join(["### Generalist", "", *lines])


def environment(tree: Tree) -> str:
    return _pointed(
        {
            "Guides": tree.matching(GUIDES),
            "Services": tree.matching(r"(docker/)?(docker-)?compose[^/]*\.ya?ml"),
            "Settings to copy": tree.matching(r"([^/]+/){0,2}\.env\.(example|sample|template)"),
        }
    )


def corpus(tree: Tree) -> str:
    importers = Counter(path for found in tree.imports.values() for path in found)
    return _pointed(
        {
            "Most imported": [path for path, count in importers.most_common(4) if count > 2],
            "Legacy, by name": [p for p in tree.code if re.search(r"\b(legacy|deprecated)\b", p)],
            "What CI runs": tree.matching(r"\.github/workflows/[^/]*|\.gitlab-ci\.yml"),
        }
    )


def _pointed(lists: dict[str, list[str]]) -> str:
    named = {label: listing((f"`{path}`" for path in paths), 24) for label, paths in lists.items()}
    return "\n".join(f"- {label}: {paths}." for label, paths in named.items() if paths)


def _scalar(value: str) -> str:
    """Quoted where it would otherwise be read as a list, a comment or a key."""
    plain = re.fullmatch(r"[\w.](?:(?! #|: ).)*", value) and value == value.strip()
    return value if plain else json.dumps(value, ensure_ascii=False)
