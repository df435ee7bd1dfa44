"""`rolling-map draft` and `rolling-map mine`: what a repository can tell an author by itself."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Collection
from functools import partial
from pathlib import Path

from rolling.authoring.draft.drafter import DraftOrder, draft, test_commands
from rolling.authoring.draft.fitting import Keeping
from rolling.authoring.draft.trials import Trials
from rolling.cli import agreement, goals
from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace, with_fetches
from rolling.errors import Refusal
from rolling.exercises.candidates import mining, ranking, reviews
from rolling.exercises.candidates.functions import Code
from rolling.git import worktree
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.languages.project import Purpose
from rolling.maps import reader, resolver
from rolling.maps.personal import Trial
from rolling.recording.reach import Reach
from rolling.shell.globs import covers
from rolling.text import listing
from rolling.tutor.workspace import Workspace
from rolling.views import drafts

_COMMENTS_PER_CANDIDATE = 2


def do_draft(args: Namespace) -> Reply:
    """Write a first map, or add what the map lacks."""
    if not args.no_run:
        return _draft_and_try(args)
    repo = Codebase(Repo.find())
    added = draft(repo, _map_folder(repo), DraftOrder())
    map_ = reader.read(_map_folder(repo))
    text, data = drafts.drafted(added, map_, [], [], repo.is_shallow())
    return with_fetches(repo, Reply(text, data))


@in_workspace
def _draft_and_try(workspace: Workspace, args: Namespace) -> Reply:
    """Draft the map, try the test commands that the draft added, and draft again from that run.

    Commands that the map had already are the author's choice, and run only with `--record`.
    """
    repo = workspace.repo
    folder = _map_folder(repo)
    before = reader.read(folder)
    added = draft(repo, folder, DraftOrder())
    map_ = reader.read(folder)
    commands = {
        guess.key: guess.command for guess in added.commands if guess.purpose is Purpose.TEST
    }
    if args.record:
        commands = test_commands(added.tree, map_)
    trials = Trials(goals.in_place_runner(workspace, args), partial(agreement.show, workspace))
    dirty = worktree.in_the_way(repo)
    if dirty:
        reason = f"there are uncommitted changes in {listing(dirty, most=3)}"
        tried = [Trial(command.shell, False, reason) for command in commands.values()]
    else:
        tried = trials.run(added.tree, map_, commands)
    if commands and not dirty:
        keeping = Keeping() if args.record else Keeping(before.lessons, before.regions)
        added = added.followed_by(draft(repo, folder, DraftOrder(keeping=keeping)), before)
    notices = [*trials.notices, *drafts.unrecorded(trials.unrecorded, "rolling-map draft --record")]
    text, data = drafts.drafted(added, map_, tried, notices, repo.is_shallow())
    return Reply(text, data)


def _map_folder(repo: Repo) -> Path:
    return resolver.chosen(repo) or repo.root / ".rolling"


def do_mine(args: Namespace) -> Reply:
    """Rank the commits or the functions that would make good exercises."""
    # A workspace's repository knows from the map which files are tests.
    repo = Workspace(Repo.find()).repo
    paths = _paths_from_root(repo, args.paths)
    if args.functions:
        focus = ranking.Focus(paths=_source_files(repo, paths))
        code = Code(repo, repo.head(), focus.paths)
        text, data = drafts.functions(
            ranking.functions(code, Reach(repo, never_run=None), focus, args.limit)
        )
        return Reply(text, data)

    for_review = args.review or args.mistakes
    if for_review:
        candidates = mining.review_candidates(repo, paths, args.limit)
    else:
        candidates = mining.candidates(repo, paths, args.limit)
    comments = reviews.comments(repo) if args.mistakes else None
    if comments:
        relevant = [item for item in comments.items if not paths or covers(paths, item.path)]
        comments.items = relevant[: _COMMENTS_PER_CANDIDATE * args.limit]
    text, data = drafts.mined(candidates, for_review, comments, repo.is_shallow())
    return with_fetches(repo, Reply(text, data))


def _source_files(repo: Codebase, paths: list[str]) -> set[str]:
    """Return the tracked files under the paths, or with no paths, all of the product's code."""
    files = repo.files(repo.head())
    if paths:
        return {file for file in files if covers(paths, file)}
    return {file for file in files if repo.kinds.is_product(file)}


def _paths_from_root(repo: Repo, typed_paths: list[str]) -> list[str]:
    """Return the paths relative to the root. An empty list means the whole repository."""
    files = repo.files(repo.head())
    paths = [_path_from_root(repo, typed, files) for typed in typed_paths]
    return [] if "." in paths else paths


def _path_from_root(repo: Repo, typed: str, files: Collection[str]) -> str:
    """Return the first reading of a typed path that has a tracked file under it.

    It may start at the current folder or at the root, or be a lesson's pointer, `PATH#SYMBOL`.
    """
    from_current_folder = os.path.relpath(os.path.realpath(typed), repo.root)
    without_symbol = typed.partition("#")[0]
    for path in (from_current_folder, typed, without_symbol):
        if path == "." or any(covers([path], file) for file in files):
            return path
    raise Refusal(
        f"No tracked file is under `{typed}`.",
        "Give a path as it is today. For a lesson or a region, give those that it names.",
    )
