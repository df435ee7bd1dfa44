"""The verbs that keep or read records: evidence, escalations, coding turns and exports."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from rolling.cli.boundary import CommandLine, Reply
from rolling.cli.handlers import add_text, in_workspace, lines
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.learner import export, profile
from rolling.text import listing
from rolling.tutor import citations, doctor, escalation, turns, watch
from rolling.tutor.workspace import Workspace


def register(cli: CommandLine) -> None:
    parser = cli.verb("note", in_workspace(_note, reads_text=True), "add to the lesson's evidence")
    parser.add_argument("--gap", metavar="TOPIC", action="append", default=[], help="for routing")
    parser.add_argument("--catch", action="store_true", help="the tutor caught it, not the learner")
    add_text(parser)
    parser = cli.verb(
        "escalate", in_workspace(_escalate, reads_text=True), "write a note for a human"
    )
    parser.add_argument("--topic", choices=escalation.TOPICS, default="question")
    add_text(parser)
    parser = cli.verb("watch", _watch, "print one line for each coding turn of a direct task")
    parser.add_argument(
        "--seconds", type=float, default=watch.LIFETIME, help="0 prints what is new and ends"
    )
    parser = cli.verb(
        "turns", in_workspace(_turns), "coding turns in full, from the one numbered FIRST"
    )
    parser.add_argument("first", nargs="?", type=int, default=1)
    parser = cli.verb("export", in_workspace(_export), "write progress to one file")
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--for-author", action="store_true", help="only detours, escalations and failed proofs"
    )
    cli.verb("import", in_workspace(_import), "merge an export in").add_argument("file", type=Path)
    cli.verb("doctor", _doctor, "check Python, git, the map, the state and the hooks")


def _note(desk: Workspace, args: Namespace) -> Reply:
    opened = desk.require_lesson()
    exercise, learner = opened.exercise, desk.profile
    held = list(exercise.proof.held) if exercise else []
    present = desk.repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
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


def _escalate(desk: Workspace, args: Namespace) -> Reply:
    file = escalation.write(desk, args.topic, args.text)
    text = f"The note is in {file}.\nNothing was sent. Read it, then pass it to whom you choose."
    return Reply(text, {"file": str(file)})


def _watch(args: Namespace) -> Reply:
    desk = Workspace(Repo.find())
    with desk.held():
        exercise = watch.watched(desk)
    for event in watch.events(desk, exercise, args.seconds):
        # Unbuffered, so that a reader that has gone stops us before the turn counts as delivered.
        os.write(sys.stdout.fileno(), event.encode(errors="replace") + b"\n")
    return Reply("")


def _turns(desk: Workspace, args: Namespace) -> Reply:
    every = turns.read(desk.repo, desk.state.sessions, watch.watched(desk))
    shown, text = turns.in_full(every, args.first, 24_000)
    return Reply(text, {"turns": [asdict(turn) for turn in shown]})


def _export(desk: Workspace, args: Namespace) -> Reply:
    try:
        name = desk.map.name
    except Refusal:  # progress can always be taken out
        name = ""
    held = export.write(desk.state, args.file, name, args.for_author)
    text = f"Wrote {args.file}, holding: {listing(held, 20) or 'nothing, as there is nothing yet'}."
    if desk.stack and not args.for_author:
        text += "\nOpen lessons and their branches stay in this clone."
    return Reply(text, {"files": held})


def _import(desk: Workspace, args: Namespace) -> Reply:
    merged = export.merge(desk.state, args.file)
    said = [f"Imported {args.file}: {merged.changed} file(s) added or added to."]
    said += [f"This clone has its own {name}, which was kept." for name in merged.kept]
    if merged.theirs_newer is not None:
        side = "export's" if merged.theirs_newer else "clone's"
        said.append(f"The {side} destination is the newer, so it stands. Progress is joined.")
    return lines(said)


def _doctor(_: Namespace) -> Reply:
    findings = list(doctor.examine())
    marks = {True: "ok", False: "FAULT", None: "unknown"}
    text = "\n".join(f"{marks[f.ok]:8}{f.name}: {f.detail}" for f in findings)
    healthy = all(finding.ok is not False for finding in findings)
    return Reply(text, {"checks": [asdict(finding) for finding in findings]}, healthy)
