"""One `claude -p` process that stays alive between turns."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from evals.driver.model import Json, Model, Step, text_of

Approver = Callable[[Json], bool]  # plays the person at a permission prompt
QUESTION_TOOL = "AskUserQuestion"  # its dialog arrives in the form of a permission prompt
PATIENCE = 120.0  # seconds; reached only when something is broken


class HostError(Exception):
    """The CLI died, stalled, or did not ask the model what the script expected."""


class Result(NamedTuple):
    """A tool call and what came back."""

    tool: str
    input: Json
    text: str
    error: bool


@dataclass
class Turn:
    events: list[Json]  # the CLI's stream-json output
    requests: list[Json]  # what reached the scripted model; empty with a live one

    def of(self, kind: str) -> list[Json]:
        """Return the events with this type or subtype."""
        return [event for event in self.events if kind in (event["type"], event.get("subtype"))]

    @property
    def sent(self) -> str:
        """The conversation so far, as the model last received it."""
        return text_of(self.requests[-1:])

    @property
    def reply(self) -> str:
        return str(self.of("result")[-1].get("result", ""))

    @property
    def prompts(self) -> list[Json]:
        """The permission prompts that a person would have seen."""
        requests = [event["request"] for event in self.of("control_request")]
        return [request for request in requests if request["tool_name"] != QUESTION_TOOL]

    @property
    def results(self) -> list[Result]:
        calls = {block["id"]: block for block in self._blocks("assistant", "tool_use")}
        results = []
        for block in self._blocks("user", "tool_result"):
            call = calls.get(block["tool_use_id"])
            if call:
                is_error = bool(block.get("is_error"))
                results.append(Result(call["name"], call["input"], text_of(block), is_error))
        return results

    def _blocks(self, role: str, kind: str) -> list[Json]:
        blocks = []
        for event in self.of(role):
            content = event["message"]["content"]
            if isinstance(content, list):
                blocks += [block for block in content if block["type"] == kind]
        return blocks


class Session:
    def __init__(
        self, process: subprocess.Popen[str], model: Model | None, approve: Approver
    ) -> None:
        self.process = process
        self.model = model
        self.approve = approve
        self.answer = ""  # what the person types at each question of the question tool
        self.whole = Turn([], model.requests if model else [])  # every turn so far
        self._noise: list[str] = []  # output that is no event, such as standard error
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def id(self) -> str:
        return str(self.whole.of("init")[-1]["session_id"])

    def say(self, prompt: str, *script: Step, seconds: float = PATIENCE) -> Turn:
        """Type a prompt and wait for its turn to end. `script` is the model's replies, in order.

        An aborted skill still reports success, so a reply that was never asked for is an error.
        """
        mark = str(uuid.uuid4())
        message = {"type": "user", "uuid": mark, "message": {"role": "user", "content": prompt}}
        turn = self._turn(script, lambda: self._send(message), mark, seconds)
        if self.model and self.model.script:
            unused = list(self.model.script)
            self.model.script.clear()
            raise HostError(f"the model was never asked for {unused}\n{self._recent()}")
        return turn

    def woken_by(
        self, action: Callable[[], object], *script: Step, seconds: float = PATIENCE
    ) -> Turn:
        """Do something, then wait for the turn that the CLI starts itself, as for a monitor."""
        return self._turn(script, action, None, seconds)

    def close(self) -> None:
        """Leave as a person would, so that the transcript is saved and SessionEnd hooks run."""
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        self._reader.join(5)  # a monitor or a background command would keep it open
        self.kill()

    def kill(self) -> None:
        if self.process.poll() is None:
            kill_tree(self.process.pid)
        self.process.wait()

    def _turn(
        self, script: tuple[Step, ...], begin: Callable[[], object], mark: str | None, limit: float
    ) -> Turn:
        first_event = len(self.whole.events)
        first_request = len(self.whole.requests)
        if self.model:
            self.model.script.extend(script)
        begin()
        deadline = time.monotonic() + limit
        while True:
            alive = self._reader.is_alive()
            turn = Turn(self.whole.events[first_event:], self.whole.requests[first_request:])
            if self.model and self.model.faults:
                raise self.model.faults.pop(0)
            if any(mark is None or mark in json.dumps(end) for end in turn.of("result")):
                return turn
            if not alive or time.monotonic() > deadline:
                cause = f"no end of turn in {limit:g} s" if alive else "the CLI ended"
                raise HostError(f"{cause}\n{self._recent()}")
            time.sleep(0.01)

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                if not (line.startswith("{") and line.endswith("}\n")):
                    self._noise.append(line)
                    continue
                event = json.loads(line)
                self.whole.events.append(event)
                if event["type"] == "control_request":
                    self._answer(event)

    def _answer(self, event: Json) -> None:
        verdict = self._verdict(event["request"])
        answer = {"subtype": "success", "request_id": event["request_id"], "response": verdict}
        self._send({"type": "control_response", "response": answer})

    def _verdict(self, request: Json) -> Json:
        given = request["input"]
        if request["tool_name"] == QUESTION_TOOL and self.answer:
            answers = {each["question"]: self.answer for each in given["questions"]}
            return {"behavior": "allow", "updatedInput": {**given, "answers": answers}}
        if self.approve(request):
            return {"behavior": "allow", "updatedInput": given}
        return {"behavior": "deny", "message": "The person said no."}

    def _send(self, message: Json) -> None:
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):  # the wait that follows reports why it ended
            self.process.stdin.write(json.dumps(message) + "\n")
            self.process.stdin.flush()

    def _recent(self) -> str:
        events = [json.dumps(event)[:1500] for event in self.whole.events[-6:]]
        return "\n".join([*events, "".join(self._noise)])


def kill_tree(pid: int) -> None:
    """Kill a process and its descendants. The CLI gives its shells process groups of their own."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "ppid="], text=True)
    parents = {int(row.split()[0]): int(row.split()[1]) for row in table.splitlines()}
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
        with contextlib.suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)
