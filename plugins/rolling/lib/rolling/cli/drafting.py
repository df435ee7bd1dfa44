"""`rolling-map draft` and `rolling-map mine`: what a repository can tell an author by itself."""

from __future__ import annotations

import os
from argparse import Namespace
from functools import partial
from pathlib import Path

from rolling.authoring.draft.drafter import draft
from rolling.authoring.draft.trials import Trials
from rolling.cli import agreement
from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace, with_fetches
from rolling.cli.limits import check_runner_for
from rolling.errors import Refusal
from rolling.exercises.candidates import mining, ranking, reviews
from rolling.exercises.candidates.functions import Code
from rolling.git import worktree
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.languages.project import Purpose
from rolling.maps import reader, resolver
from rolling.maps.personal import Trial
from rolling.shell.globs import covers
from rolling.text import listing
from rolling.tutor.workspace import Workspace
from rolling.views import drafts


def do_draft(args: Namespace) -> Reply:
    if not args.no_run:
        return _draft_and_try(args)
    repo = Codebase(Repo.find())
    added = draft(repo, _folder(repo))
    reply = Reply(*drafts.drafted(added, _folder(repo), [], [], repo.is_shallow()))
    return with_fetches(repo, reply)


@in_workspace
def _draft_and_try(workspace: Workspace, args: Namespace) -> Reply:
    """What the map had already is the author's choice, and is never run here."""
    repo, folder = workspace.repo, _folder(workspace.repo)
    clock = check_runner_for(workspace, args).clock
    added = draft(repo, folder)
    new = {one.key: one.command for one in added.commands if one.purpose is Purpose.TEST}
    trials = Trials(repo, clock.deadline, partial(agreement.show, workspace), clock.limit)
    dirty = worktree.in_the_way(repo)
    if dirty:
        reason = f"there are uncommitted changes in {listing(dirty, 3)}"
        tried = [Trial(command.shell, False, reason) for command in new.values()]
    else:
        tried = trials.run(added.tree, reader.read(folder), new)
    return Reply(*drafts.drafted(added, folder, tried, trials.notices, repo.is_shallow()))


def _folder(repo: Repo) -> Path:
    return resolver.chosen(repo) or repo.root / ".rolling"


def do_mine(args: Namespace) -> Reply:
    repo = Workspace(Repo.find()).repo  # which has the map say what is a test
    paths, review = _from_root(repo, args.paths), args.review or args.mistakes
    if args.functions:
        focus = ranking.Focus(paths=_source_in(repo, paths))
        code = Code(repo, repo.head(), focus.paths)
        return Reply(*drafts.functions(ranking.functions(code, focus, args.limit)))
    found = (mining.review_candidates if review else mining.candidates)(repo, paths, args.limit)
    said = reviews.comments(repo) if args.mistakes else None
    if said:
        said.items = [c for c in said.items if not paths or covers(paths, c.path)][: 2 * args.limit]
    return with_fetches(repo, Reply(*drafts.mined(found, review, said, repo.is_shallow())))


def _source_in(repo: Codebase, paths: list[str]) -> set[str]:
    files = repo.files(repo.head())
    return {
        file for file in files if (covers(paths, file) if paths else repo.kinds.is_product(file))
    }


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
