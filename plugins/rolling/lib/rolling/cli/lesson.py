"""Handlers."""

from __future__ import annotations

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace, lines
from rolling.learner import profile
from rolling.text import listing
from rolling.tutor import (
    citations,
    detours,
    escalation,
    lessons,
    progress,
)
from rolling.tutor.workspace import Workspace


@in_workspace
def do_open(desk: Workspace, args: Namespace) -> Reply:
    desk.repo.head()
    return lines(lessons.open_lesson(desk, desk.lesson(args.slug), args.reason))


@in_workspace
def do_skip(desk: Workspace, args: Namespace) -> Reply:
    said = lessons.skip(desk, desk.lesson(args.slug))
    after = [x for x in progress.progress(desk).lessons if x.state == "next" and not desk.current]
    return lines(said + [f"Next on the route: {x.slug}: {x.title}. {x.reason}" for x in after])


@in_workspace
def do_detour(desk: Workspace, args: Namespace) -> Reply:
    return lines(detours.take(desk, args.title, args.topic, args.region, args.text))


@in_workspace
def do_close(desk: Workspace, _: Namespace) -> Reply:
    return lines(lessons.close(desk))


@in_workspace
def do_pause(desk: Workspace, _: Namespace) -> Reply:
    return lines(lessons.pause(desk))


@in_workspace
def do_cancel(desk: Workspace, args: Namespace) -> Reply:
    return lines(lessons.cancel(desk, args.slug))


@in_workspace
def do_resume(desk: Workspace, args: Namespace) -> Reply:
    return lines(lessons.resume(desk, args.slug))


@in_workspace
def do_note(desk: Workspace, args: Namespace) -> Reply:
    opened = desk.require_lesson()
    exercise, learner = opened.exercise, desk.profile
    held = list(exercise.proof.held) if exercise else []
    present = "\0".join(desk.repo.unignored_files())
    missing = citations.faults(args.text, str(desk.repo.root), present, held)
    event = "note"
    if args.catch:
        event = f"the tutor's own catch in {desk.require_exercise()[1].id}"
    if gaps := [profile.topic(gap) for gap in args.gap]:
        event += f"; gap: {listing(gaps)}"
        learner.gaps.update(dict.fromkeys(gaps, opened.slug))
        profile.save(desk.state.profile, learner)
    flag = f"; citations that do not resolve: {listing(missing)}" if missing else ""
    desk.record(opened.slug, event + flag, args.text)
    correct = " Check them, and add a note that corrects them." if missing else ""
    return Reply(f"Noted{flag}.{correct}", {"unresolved": missing})


@in_workspace
def do_escalate(desk: Workspace, args: Namespace) -> Reply:
    file = escalation.write(desk, args.topic, args.text)
    text = f"The note is in {file}.\nNothing was sent. Read it, then pass it to whom you choose."
    return Reply(text, {"file": str(file)})
