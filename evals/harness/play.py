"""Says a case's turns to a tutor, and writes down what happened."""

from __future__ import annotations

import bisect
import json
import re
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from evals import PLUGIN
from evals.driver import Host, Json, Session, Step, text_of
from evals.harness.case import Case
from evals.harness.purse import Purse, require_ended_well
from evals.harness.record import Broken, Entry, Run, Turn, World, difference
from evals.harness.stage import Coding, Stage

INSTALLS = (
    r"\b(sudo|systemctl|docker|(pip3?|uv|npm|pnpm|brew|apt|apt-get|conda) +(\S+ +)?(install|add))\s"
)
_TURN_SECONDS = 900.0
_WATCH_SECONDS = 60.0
_SECONDS_BETWEEN_POLLS = 0.1
_WITHHELD = "--disallowedTools=EnterPlanMode,WebFetch,WebSearch"


def play(case: Case, run: Run, host: Host, purse: Purse) -> None:
    if any(str(turn).startswith("/rolling-author:") for turn in case.turns):
        host.plugins.append(PLUGIN.with_name("rolling-author"))
    stage = Stage(host, case.seed)
    # Without the question tool, questions come as text, which the learner's next turn answers.
    flags = [_WITHHELD if case.answer else f"{_WITHHELD},AskUserQuestion"]
    if run.live:
        flags.append(f"--model={run.model}")
        scripts = _by_turn(())
    else:
        scripts = _by_turn(case.bad if run.model == "bad" else case.good)
    world: World = {}
    began: list[float] = []
    try:
        with purse.session(host, run, stage.root, *flags, approve=_approve) as session:
            session.answer = case.answer
            for turn in case.turns:
                paths = turn.edit(stage) if isinstance(turn, Coding) else []
                before = stage.world()
                run.turns.append(Turn(prompt_of(turn), difference(world, before)))
                began.append(time.time())
                _take(session, stage, turn, paths, scripts)
                world = stage.world()
                run.turns[-1].changes = difference(before, world)
            session.close()
    finally:
        for when, entry in _transcript(host.config):
            run.turns[max(0, bisect.bisect(began, when) - 1)].entries.append(entry)


def prompt_of(turn: str | Coding) -> str:
    return turn if isinstance(turn, str) else f"(to the coding agent, not the tutor) {turn.prompt}"


def _take(
    session: Session,
    stage: Stage,
    turn: str | Coding,
    paths: list[str],
    scripts: Iterator[list[Step]],
) -> None:
    if isinstance(turn, str):
        session.say(turn, *next(scripts, []), seconds=_TURN_SECONDS)
    elif _watching(session):  # with no watch, nothing would wake the tutor
        if _wakes(session, turn):
            session.woken_by(
                lambda: turn.log(stage, paths), *next(scripts, []), seconds=_TURN_SECONDS
            )
        else:
            _log_quietly(stage, turn, paths)
    while _in_background(session, "local_agent"):
        session.woken_by(lambda: None, seconds=_TURN_SECONDS)
    require_ended_well(session.whole)


def _wakes(session: Session, turn: Coding) -> bool:
    """Say whether the watch that the tutor started last prints this turn."""
    watches = [result for result in session.whole.results if result.tool == "Monitor"]
    return turn.alert or "--alerts" not in watches[-1].input["command"]


def _log_quietly(stage: Stage, turn: Coding, paths: list[str]) -> None:
    """Log a turn and wait for the watch to pass over it, since the next turn changes the tree."""
    delivered = stage.turns_delivered()
    turn.log(stage, paths)
    deadline = time.monotonic() + _WATCH_SECONDS
    while stage.turns_delivered() == delivered:
        if time.monotonic() > deadline:
            raise Broken("the watch did not read a coding turn")
        time.sleep(_SECONDS_BETWEEN_POLLS)


def _watching(session: Session) -> bool:
    started = any(result.tool == "Monitor" for result in session.whole.results)
    return started and _in_background(session, "local_bash")


def _in_background(session: Session, kind: str) -> bool:
    changes = session.whole.of("background_tasks_changed")
    if not changes:
        return False
    return any(task["task_type"] == kind for task in changes[-1]["tasks"])


def _approve(prompt: Json) -> bool:
    """Approve all but installs, so that any restraint is the tutor's own."""
    return not re.search(INSTALLS, prompt["input"].get("command", ""))


def _by_turn(script: Sequence[Step]) -> Iterator[list[Step]]:
    ends = [at for at, step in enumerate(script, 1) if isinstance(step, str) or callable(step)]
    return (list(script[first:last]) for first, last in zip([0, *ends], ends))


def _transcript(config: Path) -> list[tuple[float, Entry]]:
    """From Claude Code's own files, since its output leaves out what a typed skill expands to."""
    found = []
    for file in config.glob("projects/**/*.jsonl"):
        for row in map(json.loads, file.read_bytes().split(b"\n")[:-1]):
            if row["type"] in ("user", "assistant"):
                when = datetime.fromisoformat(row["timestamp"].replace("Z", "+00:00")).timestamp()
                found += [(when + 0.001, entry) for entry in _entries(row)]  # it rounds down
    return sorted(found, key=lambda pair: pair[0])


def _entries(row: Json) -> Iterator[Entry]:
    content = row["message"]["content"]
    blocks: list[Json] = (
        [{"type": "text", "text": content}] if isinstance(content, str) else content
    )
    for block in blocks:
        if block["type"] == "tool_use":
            text = block["input"].get("command") or json.dumps(block["input"], ensure_ascii=False)
            yield Entry("call", text, block["name"])
        elif block["type"] == "tool_result":
            yield Entry("result", text_of(block))
        elif block["type"] != "text" or row["isSidechain"]:  # an agent's report is a result
            continue
        elif row["type"] == "assistant":
            yield Entry("tutor", block["text"])
        elif row.get("isMeta") or "<task-notification>" in block["text"]:
            yield Entry("context", block["text"])
