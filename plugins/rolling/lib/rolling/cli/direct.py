"""Handlers."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from dataclasses import asdict

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace
from rolling.git.repo import Repo
from rolling.tutor import turns, watch
from rolling.tutor.workspace import Workspace


def do_watch(args: Namespace) -> Reply:
    desk = Workspace(Repo.find())
    with desk.held():
        exercise = watch.watched(desk)
    for event in watch.events(
        desk, exercise, watch.LIFETIME if args.seconds is None else args.seconds
    ):
        # Unbuffered, so that a reader that has gone stops us before the turn counts as delivered.
        os.write(sys.stdout.fileno(), event.encode(errors="replace") + b"\n")
    return Reply("")


@in_workspace
def do_turns(desk: Workspace, args: Namespace) -> Reply:
    every = turns.read(desk.repo, desk.state.sessions, watch.watched(desk))
    shown, text = turns.in_full(every, args.first, 24_000)
    return Reply(text, {"turns": [asdict(turn) for turn in shown]})
