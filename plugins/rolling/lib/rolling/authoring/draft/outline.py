"""The text of map.md: its keys and its sections."""

from __future__ import annotations

import json
import re

from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.prose import places, point, points, spoken
from rolling.authoring.draft.scripts import scripts
from rolling.authoring.draft.sketch import SETUP
from rolling.authoring.draft.source import sentence
from rolling.authoring.draft.survey import Survey
from rolling.authoring.draft.toolchain import Entry
from rolling.authoring.draft.tree import Tree

_VERSIONS = (
    ("Node", "package.json", r'"node": *"([^"]+)"'),
    ("pnpm", "package.json", r'"packageManager": *"pnpm@([\d.]+)'),
    ("Yarn", "package.json", r'"packageManager": *"yarn@([\d.]+)'),
    ("Python", "pyproject.toml", r'(?m)^(?:requires-)?python *= *"([^"]+)"'),
    ("Go", "go.mod", r"(?m)^go (\S+)"),
    ("Rust", "Cargo.toml", r'(?m)^rust-version *= *"([^"]+)"'),
)
_GUIDES = r"(\.github/|docs/)?(contributing|hacking|develop\w*|readme)\.(md|rst)"
_CHECKING = re.compile(r"test|lint|check|vet|tox|mypy|ruff|clippy|fmt|pre-commit")


def name(tree: Tree) -> str:
    declared = [
        str(tree.package().get("name", "")),
        *re.findall(r'(?m)^name *= *"(.*)"', tree.table("pyproject.toml", r"project|tool\.poetry")),
        *re.findall(r'(?m)^name *= *"(.*)"', tree.table("Cargo.toml", "package")),
        *re.findall(r"(?m)^module (\S+?)(?:/v\d+)?$", tree.text("go.mod")),
    ]
    return next(filter(None, declared), tree.root.name).rpartition("/")[2]


def scalar(value: str) -> str:
    """Quoted where it would otherwise be read as a list, a comment or a key."""
    plain = re.fullmatch(r"[\w.](?:(?! #|: ).)*", value) and value == value.strip()
    return value if plain else json.dumps(value, ensure_ascii=False)


def keys(commands: list[Entry], operations: list[Entry]) -> dict[str, list[str]]:
    """The lines that go under each key of the frontmatter, without their indent."""

    def shells(entries: list[Entry]) -> list[str]:
        lines, origin = [], ""
        for entry in entries:
            if entry.origin != origin:
                lines.append(f"# guessed from {entry.origin}")
            lines.append(f"{entry.key}: {scalar(entry.shell)}")
            origin = entry.origin
        return lines

    return {
        "commands": ["# Each must end within 90 s.", *shells(commands)] if commands else [],
        "runners": [f"{entry.key}: {entry.runner}" for entry in commands if entry.runner],
        "roots": [f"{entry.key}: {scalar(entry.root)}" for entry in commands if entry.root],
        "operations": shells(operations),
        "destructive": [f"- {entry.key}" for entry in operations if entry.destructive],
    }


def introduction(tree: Tree) -> str:
    said = [
        str(tree.package().get("description", "")),
        *re.findall(r'(?m)^description *= *"(.*)"', tree.table("pyproject.toml", "project")),
        *(p for path in tree.matching(r"readme\.\w+") for p in tree.text(path).split("\n\n")[:12]),
    ]
    prose = (sentence(re.sub(r".*\n[=-]{3,}|^\s*\[.*", "", text)) for text in said)
    first = next(filter(None, prose), "")
    return first[:1].upper() + first[1:]


def regions(found: list[Region]) -> str:
    return "\n".join(f"- **{region.name}**: {places(region)}." for region in found)


def courses(survey: Survey, homes: dict[str, str], setup: bool) -> str:
    """One course across the busiest regions, and one into each of the busiest few."""
    names = [region.name for region in survey.regions]
    found = {"Generalist": list(zip(names, ["working"] * 3 + ["orientation"] * 3))}
    for region in survey.regions[: min(2, len(names) // 3)]:
        below = [(name, "orientation") for name in survey.uses(region)[:2]]
        found[f"Deep into {homes[region.name]}"] = [(region.name, "deep"), *below]
    texts = []
    for title, items in found.items():
        depths: dict[str, str] = {}
        for name, depth in items:
            depths.setdefault(homes[name], depth)
        lines = [f"{at}. {name}, {depth}" for at, (name, depth) in enumerate(depths.items(), 1)]
        if setup:
            lines[0] += f": {SETUP}"
        texts.append("\n".join([f"### {title}", "", *lines]))
    return "\n\n".join(texts)


def environment(survey: Survey) -> str:
    tree, found = survey.tree, []
    if tools := _versions(tree):
        found.append(f"The project asks for {spoken(tools)}.")
    if services := _services(tree):
        found += [f"{point(path)} runs {spoken(names)}." for path, names in services.items()]
        found.append("Starting services is a step of [[setup]], and the learner does it.")
    samples = tree.matching(r"([^/]+/){0,2}\.env\.(example|sample|template)")
    if samples:
        found.append(f"Settings are copied from {points(samples)}.")
    servers = [s.call for s in scripts(tree) if s.name in ("dev", "serve") and not s.folder]
    found += [f"`{call}` runs it for development." for call in servers[:1]]
    return "\n\n".join(filter(None, [" ".join(found), _setup_steps(tree)]))


def corpus(survey: Survey) -> str:
    tree, lines = survey.tree, []
    if relied_on := [path for path, count in survey.importers.most_common(4) if count > 2]:
        lines.append(f"- Most relied on, and so most copied: {points(relied_on)}.")
    if legacy := [path for path in tree.code if re.search(r"\b(legacy|deprecated|old)\b", path)]:
        lines.append(f"- Legacy, by name: {points(legacy[:5])}.")
    if checks := [f"`{line}`" for line in _ci(tree)[:8]]:
        lines.append(f"- A change is ready when what CI runs passes: {spoken(checks)}.")
    for path, share in survey.companions(survey.region_of, "doc", "source"):
        lines.append(f"- {point(path)} changes with {share}% of recent changes to the code.")
    return "\n".join(lines)


def _versions(tree: Tree) -> list[str]:
    found = ((tool, re.search(pattern, tree.text(path))) for tool, path, pattern in _VERSIONS)
    return [f"{tool} {version[1]}" for tool, version in found if version]


def _services(tree: Tree) -> dict[str, list[str]]:
    """By compose file, the keys directly under `services`."""
    found = {}
    for path in tree.matching(r"(docker/)?(docker-)?compose[^/]*\.ya?ml"):
        block = "".join(re.findall(r"(?ms)^services:\n(.*?)(?=^\w|\Z)", tree.text(path)))
        indent = re.findall(" *", block.lstrip("\n"))[0]
        if names := re.findall(rf"(?m)^{indent}([\w-]+):", block):
            found[path] = names
    return found


def _ci(tree: Tree) -> list[str]:
    files = tree.matching(r"\.github/workflows/(?!nightly|publish|release)[^/]*|\.gitlab-ci\.yml")
    step = r"(?m)^[ -]*(?:run: *|- +(?![\w-]+:))(\w+ [^`$\n]*)$"
    lines = (line.strip() for path in files for line in re.findall(step, tree.text(path)))
    return list(dict.fromkeys(x for x in lines if _CHECKING.search(x) and "install" not in x))


def _setup_steps(tree: Tree) -> str:
    """The commands under a guide's heading about setting up."""
    for path in tree.matching(_GUIDES):
        heading = r"(?:local|develop|set ?up|building|contribut)"
        pattern = rf"(?ims)^##+ [^\n]*{heading}[^\n]*\n((?:```.*?```|(?!^##? ).)*)"
        text = "".join(re.findall(pattern, tree.text(path))[:1])
        blocks = re.findall(r"(?s)```(?:sh|bash|shell|console)?\n(.*?)```", text)
        lines = [line.strip() for block in blocks for line in block.split("\n")]
        lines = [line[2:] for line in lines if line.startswith("$ ")] or lines
        steps = [line for line in lines if line and not line.startswith(("#", "git clone", "cd "))]
        if steps:
            return f"{point(path)} gives these steps:\n\n```sh\n" + "\n".join(steps[:12]) + "\n```"
    return ""
