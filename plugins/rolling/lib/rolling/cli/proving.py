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
def _proving_until_deadline(workspace: Workspace, args: Namespace) -> Iterator[Prover]:
    """Yield a prover. When this call's time is up, leave the block early and without an error."""
    worktree.require_settled(workspace.repo)
    dirty = worktree.in_the_way(workspace.repo)
    if dirty:
        raise Refusal(
            f"There are uncommitted changes in {listing(dirty)}. A proof is of committed code.",
            "Commit or stash them, then try again. Changes to the map can stay.",
        )
    branch.require_home(workspace.journal)
    unagreed = agreement.not_agreed(workspace, workspace.catalog.map.runnable())
    if unagreed:
        agreement.show(workspace, workspace.catalog.map, unagreed)
    prover = prover_for(workspace, args, quiet=not vars(args).get("verbose"))
    check_runner = prover.check_runner
    with suppress(Unfinished), check_runner.resumable(), builds.refreshed(check_runner):
        yield prover


def _report_step(args: Namespace, line: str) -> None:
    """Print a line of progress, if it was asked for or a person is watching."""
    if vars(args).get("verbose") or sys.stderr.isatty():
        progress(line)


@in_workspace
def do_prove(workspace: Workspace, args: Namespace) -> Reply:
    """Prove the tasks that were named, or else those of the map's lessons."""
    repo = workspace.repo
    map_ = workspace.catalog.map
    tasks = [task_of(repo, "", revision) for revision in args.fix]
    tasks += [task_to_rebuild("", function_from_root(repo, name)) for name in args.rebuild]
    tasks += [proving.task_called(map_, slug) for slug in args.task]
    lessons = []
    if not tasks:
        slugs = args.lesson or map_.lessons
        lessons = [workspace.catalog.lesson(slug) for slug in slugs]
    shard_number, shard_count = args.shard
    shard = slice(shard_number - 1, None, shard_count)

    map_proof = proving.MapProof.plan(repo, map_, tasks, lessons, shard)
    with _proving_until_deadline(workspace, args) as prover:
        map_proof.prove(prover, partial(_report_step, args))
        if args.prune:
            map_proof.pruned.extend(Chooser(prover).prune(lessons, map_proof.proofs))
        map_proof.unfinished = False

    leaks = list(proving.leaks(repo, map_, map_proof.proofs))
    text, data = map_proofs.report(map_proof, leaks, verbose=args.verbose)
    advice = proofs.rerun_advice(prover.check_runner.operations_run)
    return Reply(joined(advice, text), data, ok=map_proof.ok)


@in_workspace
def do_outline(workspace: Workspace, args: Namespace) -> Reply:
    """Give a proven task to each lesson that has none, and show the map in brief."""
    if args.no_run:
        text, data = outlines.outline(workspace.repo, workspace.catalog.map, [])
        return Reply(text, data)

    # Lessons at working depth choose first, since the other depths have more code to choose from.
    lessons = list(workspace.catalog.map.lessons.values())
    lessons.sort(key=lambda lesson: lesson.depth is not Depth.WORKING)
    finished = 0
    with _proving_until_deadline(workspace, args) as prover:
        chooser = Chooser(prover)
        for lesson in lessons:
            _report_step(args, lesson.slug)
            chooser.give_task(lesson)
            finished += 1
    if finished < len(lessons):
        return Reply(f"{finished} of {len(lessons)} lessons. {proofs.AGAIN}", _UNFINISHED, ok=False)

    updated_map = resolver.resolve(workspace.repo)
    text, data = outlines.outline(workspace.repo, updated_map, chooser.failures)
    return Reply(text, data, ok=bool(updated_map.tasks))


def _lesson_of_map(workspace: Workspace, slug: str) -> Lesson:
    """Return one of the map's own lessons, and refuse a detour or a ticket."""
    lesson = workspace.catalog.lesson(slug)
    if lesson.slug not in workspace.catalog.map.lessons:
        raise Refusal(f"`{lesson.slug}` is not one of the map's lessons.", "Nothing was changed.")
    return lesson


@in_workspace
def do_assign(workspace: Workspace, args: Namespace) -> Reply:
    """Prove a commit or a function, and make it the lesson's task."""
    repo = workspace.repo
    lesson = _lesson_of_map(workspace, args.lesson)
    if "#" in args.exercise:
        task = task_to_rebuild(lesson.slug, function_from_root(repo, args.exercise))
    else:
        task = task_of(repo, lesson.slug, args.exercise)
    with _proving_until_deadline(workspace, args) as prover:
        result = Chooser(prover).assign(lesson, task)
        text, data, ok = outlines.assigned(repo, lesson, task, result)
        return Reply(text, data, ok)
    return Reply(proofs.AGAIN, _UNFINISHED, ok=False)


@in_workspace
def do_drop(workspace: Workspace, args: Namespace) -> Reply:
    """Take the named lessons out of the map, or with `--others`, the other drafted ones."""
    map_ = workspace.catalog.map
    lessons = [_lesson_of_map(workspace, slug) for slug in args.lessons]
    if args.others:
        others = [lesson for lesson in map_.lessons.values() if lesson not in lessons]
        lessons = [lesson for lesson in others if is_guessed(lesson)]
    folder = dropping.drop(workspace.repo, map_, lessons)
    if not lessons:
        return Reply("No other lesson is as it was drafted.", {"dropped": []})
    text = (
        f"Dropped {counted(len(lessons), 'lesson')}, with any tasks. Copies are in {folder}.\n"
        "`rolling-map check` finds any link, course or region that still needs them."
    )
    return Reply(text, {"dropped": [lesson.slug for lesson in lessons]})


@in_workspace
def do_briefs(workspace: Workspace, args: Namespace) -> Reply:
    """Show the tasks' briefs, or as much of their material as fits in one reply."""
    map_ = workspace.catalog.map
    named = [proving.task_called(map_, slug) for slug in args.tasks]
    if not args.material:
        text, data = outlines.briefs(map_, named or list(map_.tasks.values()))
        return Reply(text, data)

    tasks = named or [task for task in map_.tasks.values() if not task.brief]
    parts: list[str] = []
    with _proving_until_deadline(workspace, args) as prover:
        for task in tasks:
            proof = proving.proof_of(prover, task)
            part = outlines.material(workspace.repo, task, proof, among=len(tasks))
            if parts and len(joined(*parts, part)) > outlines.ROOM:
                break
            parts.append(part)
    remaining = [task.slug for task in tasks[len(parts) :]]
    if remaining:
        parts.append(f"For the rest: `rolling-map briefs --material {' '.join(remaining)}`")
    return Reply(joined(*parts) or "Every task has a brief.", {"left": remaining})


def do_probe(args: Namespace) -> Reply:
    """Run a throwaway test from standard input, or some of the map's commands."""
    args.code = typed_text(None, needed=True) if args.path else ""
    return _run_probe(args)


@in_workspace
def _run_probe(workspace: Workspace, args: Namespace) -> Reply:
    if not (args.path or args.command):
        raise Refusal("There is nothing to run.", "Give a new test file's path, or `--command`.")
    with _proving_until_deadline(workspace, args) as prover:
        map_ = workspace.catalog.map
        runs = [claims.run_command(prover.check_runner, map_, key) for key in args.command]
        if args.path:
            runs += claims.probe(prover.check_runner, map_, bounds.tidy(args.path), args.code)
        text, data, ok = map_proofs.probed(runs)
        return Reply(text, data, ok)
    return Reply(proofs.AGAIN, _UNFINISHED, ok=False)
