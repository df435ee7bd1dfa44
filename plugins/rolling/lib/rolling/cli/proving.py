"""The `rolling-map` verbs that run the map's commands, and those that go with them."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from rolling.authoring import claims, dropping, proving
from rolling.authoring.choosing import Chooser
from rolling.cli import agreement
from rolling.cli.boundary import Reply, progress
from rolling.cli.handlers import function_from_root, in_workspace, typed_text
from rolling.cli.limits import prover_for
from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.proving.prover import Prover, task_of, task_to_rebuild
from rolling.exercises.running import builds
from rolling.exercises.running.check_runner import Unfinished
from rolling.git import worktree
from rolling.maps import bounds, resolver
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Depth, Lesson
from rolling.text import counted, joined, listing
from rolling.tutor.workspace import Workspace
from rolling.views import map_proofs, outlines, proofs

_UNFINISHED = {"unfinished": True}


@contextmanager
def _while_time(workspace: Workspace, args: Namespace) -> Iterator[Prover]:
    """The block ends early, and quietly, when this call's time is up."""
    worktree.require_settled(workspace.repo)
    if dirty := worktree.in_the_way(workspace.repo):
        raise Refusal(
            f"There are uncommitted changes in {listing(dirty)}. A proof is of committed code.",
            "Commit or stash them, then try again. Changes to the map can stay.",
        )
    branch.require_home(workspace.journal)
    if unseen := agreement.not_agreed(workspace, workspace.catalog.map.runnable()):
        agreement.show(workspace, workspace.catalog.map, unseen)
    prover = prover_for(workspace, args, quiet=not vars(args).get("verbose"))
    with (
        suppress(Unfinished),
        prover.check_runner.resumable(),
        builds.refreshed(prover.check_runner),
    ):
        yield prover


def _tick(args: Namespace, line: str) -> None:
    if vars(args).get("verbose") or sys.stderr.isatty():
        progress(line)


@in_workspace
def do_prove(workspace: Workspace, args: Namespace) -> Reply:
    repo, map_, (shard, shards) = workspace.repo, workspace.catalog.map, args.shard
    asked = [task_of(repo, "", revision) for revision in args.fix]
    asked += [task_to_rebuild("", function_from_root(repo, one)) for one in args.rebuild]
    asked += [proving.task_called(map_, slug) for slug in args.task]
    lessons = [] if asked else list(map(workspace.catalog.lesson, args.lesson or map_.lessons))
    found = proving.MapProof.plan(repo, map_, asked, lessons, slice(shard - 1, None, shards))
    with _while_time(workspace, args) as prover:
        found.prove(prover, partial(_tick, args))
        if args.prune:
            found.pruned.extend(Chooser(prover).prune(lessons, found.proofs))
        found.unfinished = False
    leaks = list(proving.leaks(repo, map_, found.proofs))
    text, data = map_proofs.report(found, leaks, verbose=args.verbose)
    return Reply(
        joined(proofs.rerun_advice(prover.check_runner.operations_run), text), data, found.ok
    )


@in_workspace
def do_outline(workspace: Workspace, args: Namespace) -> Reply:
    if args.no_run:
        return Reply(*outlines.outline(workspace.repo, workspace.catalog.map, []))
    # A lesson on one subject has the first pick, as a tour or a design has more code to pick from.
    waiting = sorted(
        workspace.catalog.map.lessons.values(), key=lambda x: x.depth is not Depth.WORKING
    )
    with _while_time(workspace, args) as prover:
        chooser = Chooser(prover)
        while waiting:
            _tick(args, waiting[0].slug)
            chooser.give_task(waiting[0])
            del waiting[0]
    if waiting:
        done = len(workspace.catalog.map.lessons) - len(waiting)
        return Reply(f"{done} of {done + len(waiting)} lessons. {proofs.AGAIN}", _UNFINISHED, False)
    map_ = resolver.resolve(workspace.repo)
    return Reply(*outlines.outline(workspace.repo, map_, chooser.failures), bool(map_.tasks))


def _authored(workspace: Workspace, slug: str) -> Lesson:
    if (lesson := workspace.catalog.lesson(slug)).slug not in workspace.catalog.map.lessons:
        raise Refusal(f"`{lesson.slug}` is not one of the map's lessons.", "Nothing was changed.")
    return lesson


@in_workspace
def do_assign(workspace: Workspace, args: Namespace) -> Reply:
    repo, lesson = workspace.repo, _authored(workspace, args.lesson)
    if "#" in args.exercise:
        task = task_to_rebuild(lesson.slug, function_from_root(repo, args.exercise))
    else:
        task = task_of(repo, lesson.slug, args.exercise)
    with _while_time(workspace, args) as prover:
        return Reply(*outlines.assigned(repo, lesson, task, Chooser(prover).assign(lesson, task)))
    return Reply(proofs.AGAIN, _UNFINISHED, ok=False)


@in_workspace
def do_drop(workspace: Workspace, args: Namespace) -> Reply:
    lessons = [_authored(workspace, slug) for slug in args.lessons]
    if args.others:
        others = [one for one in workspace.catalog.map.lessons.values() if one not in lessons]
        lessons = list(filter(is_guessed, others))
    folder = dropping.drop(workspace.repo, workspace.catalog.map, lessons)
    if not lessons:
        return Reply("No other lesson is as it was drafted.", {"dropped": []})
    said = f"Dropped {counted(len(lessons), 'lesson')}, with any tasks. Copies are in {folder}."
    advice = "`rolling-map check` finds any link, course or region that still needs them."
    return Reply(f"{said}\n{advice}", {"dropped": [lesson.slug for lesson in lessons]})


@in_workspace
def do_briefs(workspace: Workspace, args: Namespace) -> Reply:
    map_ = workspace.catalog.map
    named = [proving.task_called(map_, slug) for slug in args.tasks]
    if not args.material:
        return Reply(*outlines.briefs(map_, named or list(map_.tasks.values())))
    tasks, parts = named or [task for task in map_.tasks.values() if not task.brief], list[str]()
    with _while_time(workspace, args) as prover:
        for task in tasks:
            proof = proving.proof_of(prover, task)
            part = outlines.material(workspace.repo, task, proof, among=len(tasks))
            if parts and len(joined(*parts, part)) > outlines.ROOM:
                break
            parts.append(part)
    left = [task.slug for task in tasks[len(parts) :]]
    more = f"For the rest: `rolling-map briefs --material {' '.join(left)}`" * bool(left)
    return Reply(joined(*parts, more) or "Every task has a brief.", {"left": left})


def do_probe(args: Namespace) -> Reply:
    args.code = typed_text(None, needed=True) if args.path else ""
    return _probed(args)


@in_workspace
def _probed(workspace: Workspace, args: Namespace) -> Reply:
    if not (args.path or args.command):
        raise Refusal("There is nothing to run.", "Give a new test file's path, or `--command`.")
    with _while_time(workspace, args) as prover:
        check_runner, map_ = prover.check_runner, workspace.catalog.map
        runs = [claims.run_command(check_runner, map_, key) for key in args.command]
        runs += (
            claims.probe(check_runner, map_, bounds.tidy(args.path), args.code) if args.path else []
        )
        return Reply(*map_proofs.probed(runs))
    return Reply(proofs.AGAIN, _UNFINISHED, ok=False)
