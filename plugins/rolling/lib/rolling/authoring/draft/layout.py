"""Regions: the tree cut into parts, and the parts joined by how much they have in common."""

from __future__ import annotations

import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice, permutations

from rolling.authoring.draft.naming import SHELVES, is_index, subject
from rolling.authoring.draft.tree import Tree
from rolling.languages import MANIFESTS
from rolling.text import unique, words

# Names that unrelated code shares.
_COMMON = {"app", "lib", "components", "utils", "util", "common", "helpers", "hooks", "types"}
_MOST_PARTS = 150
_MOST_REGIONS = 18
_ALIKE = 1.3  # so close that two groups are one subject, however few regions there are

_Links = dict[tuple[int, int], float]  # how much each pair of parts has in common


@dataclass
class Region:
    name: str
    places: list[str]  # files, and folders with a closing slash; weightiest first
    files: list[str]  # weightiest first
    weight: float


def regions(tree: Tree, commits: list[list[str]]) -> list[Region]:
    """Divide the project's code into regions, the weightiest first."""
    weights = _weights(tree, commits)
    size = math.log2(len(tree.code))
    total = sum(weights.values())
    wanted = min(14, round(max(2 + size, 1.6 * size - 1)))
    floor = total / (8 + wanted**2 / 5)  # the least that earns a region
    found: list[Region] = []
    packages = _packages(tree, weights)
    for package in packages:
        if len(packages) > 1 and package.weight < 3 * floor:
            found.append(package)
            continue
        root = package.places[0] if len(packages) > 1 and package.places[0][-1] == "/" else ""
        parts = sorted(_parts(root, package.files, weights), key=lambda part: -part.weight)
        parts = _namesakes_joined(parts)[:_MOST_PARTS]
        share = max(1, round(wanted * package.weight / total))
        groups = _grouped(parts, _links(tree, parts, commits), share, floor)
        for group in groups:
            region = _joined([parts[index] for index in sorted(group)])
            region.files.sort(key=lambda path: -weights[path])
            name = package.name if root and len(groups) == 1 else _by_definitions(tree, region)
            found.append(replace(region, name=name or region.name))
    if len(packages) > 1:
        found = _namesakes_joined(found)
    rest = found[_MOST_REGIONS:]
    if rest:
        found[_MOST_REGIONS:] = [replace(_joined(rest), name="other-packages")]
    for at, region in enumerate(found):
        region.files.sort(key=lambda path: -weights[path])
        region.name = unique(region.name, [other.name for other in found[:at]])
    return found


def _packages(tree: Tree, weights: dict[str, float]) -> list[Region]:
    """Return the code of each folder that has a manifest, and what is in none of them."""
    manifests = (path for path in tree.own if re.search(f"/({MANIFESTS})$", path))
    folders = sorted({path.rpartition("/")[0] + "/" for path in manifests}, key=len, reverse=True)
    inside: dict[str, list[str]] = {}
    for path in tree.code:
        inside.setdefault(next(filter(path.startswith, folders), ""), []).append(path)
    return [
        Region(
            _name(folder),
            [folder] if folder else files,
            files,
            sum(map(weights.__getitem__, files)),
        )
        for folder, files in inside.items()
    ]


def _weights(tree: Tree, commits: list[list[str]]) -> dict[str, float]:
    """Weigh each file by its length, by how often it changes and by how much uses it."""
    users = tree.importer_counts()
    changes = Counter(chain.from_iterable(commits[:1000]))
    weights = {}
    for path in tree.code:
        weights[path] = math.sqrt(tree.text(path).count("\n") + 1) * math.sqrt(1 + changes[path])
        weights[path] *= 1 + min(users[path], 10) / 20
        if is_index(path) or not any(tree.definitions(path)):
            weights[path] *= 0.3
    return weights


def _grouped(parts: list[Region], links: _Links, wanted: int, floor: float) -> list[list[int]]:
    """Group the parts' indexes. While groups are too many or too light, the lightest is merged."""
    groups = [[index] for index in range(len(parts))]
    while len(groups) > 1:
        # The leading part counts twice, so that a heap of scraps does not outlast a real subject.
        groups.sort(key=lambda group: -sum(parts[i].weight for i in (min(group), *group)))
        crowded = len(groups) > wanted or sum(parts[index].weight for index in groups[-1]) < floor
        pairs = [(g, groups[-1]) for g in groups[:-1]] if crowded else combinations(groups, 2)
        heavier, lighter = max(pairs, key=lambda pair: _closeness(pair[0], pair[1], links))
        if not crowded and _closeness(heavier, lighter, links) < _ALIKE:
            break
        groups.remove(lighter)
        heavier.extend(lighter)
    return groups


def _parts(folder: str, files: list[str], weights: dict[str, float]) -> Iterator[Region]:
    """Yield a folder whole, or in parts if it is most of the project or large and nested."""
    weight = sum(weights[path] for path in files)
    share = weight / sum(weights.values())
    flat = max(Counter(map(posixpath.dirname, files)).values()) > 0.7 * len(files)
    shelf = posixpath.basename(folder.rstrip("/")) in SHELVES
    small = share < 1 / 7 and not shelf
    if small or (flat and share < 2 / 3):
        yield Region(_name(folder), [folder], files, weight)
        return
    below: dict[str, list[str]] = {}
    for path in files:
        step, slash, _ = path[len(folder) :].partition("/")
        below.setdefault(folder + step + slash, []).append(path)
    for place, inside in below.items():
        if place.endswith("/"):
            yield from _parts(place, inside, weights)
        else:
            yield Region(_name(place), [place], inside, weights[place])


def _name(place: str) -> str:
    name = "-".join(subject(place)).removesuffix("-impl")
    parent = posixpath.dirname(place.rstrip("/"))
    outer = "-".join(subject(parent + "/"))
    vague = name in _COMMON and place.endswith("/") and "/" in parent
    return f"{outer}-{name}" if vague and outer != name else name


def _namesakes_joined(parts: list[Region]) -> list[Region]:
    """Join the parts that share a name, such as `api/billing/` and `web/billing/`."""
    by_name: dict[str, list[Region]] = {}
    for part in parts:
        by_name.setdefault(part.name, []).append(part)
    return sorted(map(_joined, by_name.values()), key=lambda part: -part.weight)


def _joined(parts: list[Region]) -> Region:
    """Join parts under the weightiest one's name, or a word that most of the weight shares."""
    weight = sum(part.weight for part in parts)
    shared: Counter[str] = Counter()
    for part in parts:
        shared.update(dict.fromkeys(_stems(part), round(part.weight)))
    word, share = shared.most_common(1)[0]
    family = share > max(weight / 2, 1.5 * parts[0].weight) and parts[0].name != parts[-1].name
    telling = next((part.name for part in parts if len(part.name) > 1), parts[0].name)
    name = word if family and not parts[0].places[0].endswith("/") else telling
    places = [place for part in parts for place in part.places]
    return Region(name, places, [path for part in parts for path in part.files], weight)


def _by_definitions(tree: Tree, region: Region) -> str | None:
    """Name a region for what most of its files define, as `value` for `boolValue`."""
    firsts = [words(one.name) for path in region.files for one in islice(tree.definitions(path), 1)]
    kinds = Counter(name[-1] for name in firsts if name).most_common(1)
    leader = region.name in subject(region.files[0]) and region.name in subject(region.files[-1])
    if len(region.places) > 5 and kinds and kinds[0][1] > 0.7 * len(region.files) and not leader:
        return kinds[0][0]
    return None


def _stems(part: Region) -> list[str]:
    return [word.rstrip("0123456789") for word in part.name.split("-")]


def _links(tree: Tree, parts: list[Region], commits: list[list[str]]) -> _Links:
    """Score each pair of parts by shared commits, imports, vocabulary, names and folders."""
    owner = {path: index for index, part in enumerate(parts) for path in part.files}
    changed = [{owner[path] for path in files if path in owner} for files in commits]
    imported = [
        {owner[path], owner[other]}
        for path, others in tree.imports.items()
        for other in others
        if path in owner and other in owner and owner[path] != owner[other]
    ]
    links = dict.fromkeys(permutations(range(len(parts)), 2), 0.0)
    for events in (changed, imported):
        seen = Counter(chain.from_iterable(events))
        for event in events:
            for a, b in permutations(event, 2):
                links[a, b] += 1 / math.sqrt((seen[a] + 1) * (seen[b] + 1)) / (len(event) - 1)
    stems = [set(_stems(part)) for part in parts]
    folders = [part.places[0].rstrip("/").split("/")[:-1] for part in parts]
    # Any two large folders share most of their words, so only single files are compared by them.
    spoken = [set(words(tree.text(part.places[0]))) for part in parts]
    for a, b in links:
        links[a, b] += _overlap(spoken[a], spoken[b]) ** 2 * 2
        links[a, b] += _overlap(stems[a], stems[b]) / 2
        common = next((n for n, (x, y) in enumerate(zip(folders[a], folders[b])) if x != y), None)
        links[a, b] += 0.15 if folders[a] == folders[b] else 0.02 * (common or 0)
    return links


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _closeness(one: list[int], other: list[int], links: _Links) -> float:
    """Blend the mean link with the strongest, so that no group wins by size alone."""
    found = [links[a, b] for a in one for b in other]
    return sum(found) / len(found) + max(found) / 4
