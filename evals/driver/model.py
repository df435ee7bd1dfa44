"""A stand-in for the Messages API that gives scripted replies and keeps what it was sent."""

from __future__ import annotations

import contextlib
import json
import uuid
from collections import deque
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from typing import Any, Union

from evals.driver.network import Network

Json = dict[str, Any]
Reply = Union[str, Json, list[Union[str, Json]]]  # text, a tool call, or both in one message
Step = Union[Reply, Callable[[Json], Reply]]  # a function is given the request

UNSCRIPTED = "(no reply was scripted)"


def tool(name: str, /, **arguments: object) -> Json:
    return {"type": "tool_use", "name": name, "input": arguments}


def bash(command: str) -> Json:
    return tool("Bash", command=command)


def text_of(value: Any) -> str:
    """Return the text in a request, a message or its content, tool results included."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    if isinstance(value, dict):
        return text_of(value.get("messages") or value.get("text") or value.get("content") or "")
    return str(value)


class Model:
    """Only requests that offer tools are the conversation; the rest are for titles and the like."""

    def __init__(self, network: Network) -> None:
        self.script: deque[Step] = deque()
        self.requests: list[Json] = []
        self.faults: list[Exception] = []  # raised by functions in the script
        self.url = network.serve(lambda *connection: _Endpoint(self, *connection))

    def reply_to(self, request: Json) -> Reply:
        if not request.get("tools"):
            return UNSCRIPTED
        self.requests.append(request)
        step = self.script.popleft() if self.script else UNSCRIPTED
        try:
            return step(request) if callable(step) else step
        except Exception as fault:  # the CLI would retry a dropped connection for minutes
            self.faults.append(fault)
            return UNSCRIPTED


class _Endpoint(BaseHTTPRequestHandler):
    def __init__(self, model: Model, *connection: Any) -> None:
        self.model = model
        with contextlib.suppress(ConnectionError):  # tests kill the CLI in mid-request
            super().__init__(*connection)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        request = json.loads(body)
        message = _message(self.model.reply_to(request), request["model"])
        streamed = request.get("stream")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        self.wfile.write((_stream(message) if streamed else json.dumps(message)).encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _message(reply: Reply, model: str) -> Json:
    parts = reply if isinstance(reply, list) else [reply]
    content = [_block(part) for part in parts]
    calls = any(block["type"] == "tool_use" for block in content)
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def _block(part: str | Json) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {**part, "id": f"toolu_{uuid.uuid4().hex}"}


def _stream(message: Json) -> str:
    events: list[Json] = []

    def emit(kind: str, **fields: object) -> None:
        events.append({"type": kind, **fields})

    emit("message_start", message={**message, "content": [], "stop_reason": None})
    for index, block in enumerate(message["content"]):
        if "text" in block:
            emit("content_block_start", index=index, content_block={**block, "text": ""})
            whole = {"type": "text_delta", "text": block["text"]}
        else:
            emit("content_block_start", index=index, content_block={**block, "input": {}})
            whole = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        emit("content_block_delta", index=index, delta=whole)
        emit("content_block_stop", index=index)
    emit("message_delta", delta={"stop_reason": message["stop_reason"]}, usage=message["usage"])
    emit("message_stop")
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
