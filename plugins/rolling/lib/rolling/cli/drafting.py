"""`rolling-map draft` and `rolling-map mine`: what a repository can tell an author by itself."""

from __future__ import annotations

import argparse
import os
from dataclasses import asdict

from rolling.authoring.draft import drafter
from rolling.cli.boundary import Reply
from rolling.errors import Refusal
from rolling.exercises import mining, reviews
from rolling.exercises.mining import Candidate
from rolling.git.repo import Repo
from rolling.languages.project import Purpose
from rolling.maps import resolver
from rolling.shell.globs import covers
from rolling.text import listing


def do_draft(_: argparse.Namespace) -> Reply:
    repo = Repo.find()
    folder = resolver.chosen(repo) or repo.root / ".rolling"
    added = drafter.draft(repo, folder)
    data = {
        "regions": [region.name for region in added.regions],
        "lessons": [lesson.slug for lesson in added.lessons],
        "commands": [entry.shell for entry in added.commands],
        "operations": [one.shell for one in added.operations if one.purpose is Purpose.OPERATION],
        "destructive": [
            one.shell for one in added.operations if one.purpose is Purpose.DESTRUCTIVE
        ],
        "sections": added.sections,
    }
    if not any(data.values()):
        return Reply(f"The map in {folder} has all that a draft would add.", {"added": data})
    lines = [f"Added to {folder}:"]
    lines += [f"  {what} ({len(new)}): {listing(new, 60)}" for what, new in data.items() if new]
    if not added.tested:
        lines.append("No test command was found. Exercises need one that takes test files' paths.")
    lines.append(
        "Each guess is marked `guessed`. Read the commands and operations in map.md first, "
        "then run `rolling-map check` and `rolling-map prove`."
    )
    return Reply("\n".join(lines + _shallow(repo)), {"added": data})


def do_mine(args: argparse.Namespace) -> Reply:
    repo = Repo.find()
    paths = _from_root(repo, args.paths)
    hindsight = args.review or args.mistakes
    found = (mining.review_candidates if hindsight else mining.candidates)(repo, paths, args.limit)
    data = {"candidates": [asdict(candidate) for candidate in found]}
    none = "was later repaired or reverted" if hindsight else "changes both source and tests"
    lines = [_described(candidate) for candidate in found] or [f"No small commit here {none}."]
    if not args.mistakes:
        return Reply("\n".join(lines + _shallow(repo)), data)
    said = reviews.comments(repo)
    remarks = [one for one in said.items if not paths or covers(paths, one.path)][: 2 * args.limit]
    lines += ["", said.missing or "Review comments, as their writers typed them:"]
    lines += [f"{one.path}  {one.url}\n    {' '.join(one.body.split())}" for one in remarks]
    more = {"comments": [asdict(one) for one in remarks], "comments_missing": said.missing}
    return Reply("\n".join(lines + _shallow(repo)), {**data, **more})


def _from_root(repo: Repo, typed: list[str]) -> list[str]:
    """Paths are typed from the current folder, or copied from a map, which starts at the root."""
    files, found = repo.files(repo.head()), []
    for word in typed:
        options = [os.path.relpath(os.path.realpath(word), repo.root), word]
        options.append(word.partition("#")[0])  # a lesson's pointer to a symbol
        known = [p for p in options if p == "." or any(covers([p], file) for file in files)]
        if not known:
            raise Refusal(
                f"No tracked file is under `{word}`.",
                "Give a path as it is today. For a lesson or a region, give those that it names.",
            )
        found.append(known[0])
    return [] if "." in found else found


def _described(candidate: Candidate) -> str:
    size = "not in this partial clone" if candidate.lines is None else f"{candidate.lines} lines"
    lines = [
        f"{candidate.fix[:12]}  {candidate.subject}",
        f"    {listing(candidate.scope)} ({size})",
    ]
    if candidate.tests:
        lines.append(f"    tests: {listing(candidate.tests)}")
    for later in candidate.followups[:4]:
        verb = "reverted" if later.reverts else "repaired"
        lines.append(f"    {verb} after {later.days} days by {later.commit[:12]}  {later.subject}")
    return "\n".join(lines)


def _shallow(repo: Repo) -> list[str]:
    if not repo.is_shallow():
        return []
    return ["This clone is shallow. `git fetch --unshallow` gives more history to mine."]
