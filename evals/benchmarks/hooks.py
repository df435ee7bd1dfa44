"""Each hook event, from the start of the executable, against a bare start of Python."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import venv
from collections.abc import Callable
from pathlib import Path

from evals import PLUGIN
from evals.benchmarks.common import Row, interleaved
from evals.sample import build

Payload = dict[str, object]


def _tool(event: str, name: str, **given: str) -> Payload:
    return {"hook_event_name": event + "ToolUse", "tool_name": name, "tool_input": given}


_TYPED: Payload = {"hook_event_name": "UserPromptExpansion", "command_name": "rolling:next"}
_PROMPT: Payload = {"hook_event_name": "UserPromptSubmit", "prompt": "Why is it a cent out?"}
_REPLY: Payload = {"hook_event_name": "Stop", "last_assistant_message": "See tax.py:3. " * 100}
_START: Payload = {"hook_event_name": "SessionStart", "source": "startup"}
_SEARCH = _tool("Pre", "Bash", command="cd shop && grep -rn 'line_tax' . | head -20; git diff")
_NOTE = "rolling note <<'EOF'\n" + "The rounding stays in one place.\n" * 50 + "EOF"
_SED = "sed -i.bak 's/a/b/' shop/billing/tax.py && python3 -m unittest"
_TAX = "shop/billing/tax.py"

# The clone, the session, the event, and a piece of the answer that shows that the rule ran.
_CASES: dict[str, tuple[str, str, Payload, str]] = {
    "no map, session start": ("none", "other", _START, ""),
    "no map, prompt": ("none", "other", _PROMPT, ""),
    "no map, shell": ("none", "other", _SEARCH, ""),
    "no map, reply": ("none", "other", _REPLY, ""),
    "resume line": ("write", "other", _START, "/rolling:next"),
    "typed skill": ("write", "tutor", _TYPED, ""),
    "reminder": ("write", "tutor", _PROMPT, "additionalContext"),
    "allow": ("write", "tutor", _tool("Pre", "Bash", command=_NOTE), '"allow"'),
    "tutor's search": ("write", "tutor", _SEARCH, ""),
    "write guard, tool": ("write", "tutor", _tool("Pre", "Write", file_path=_TAX), '"deny"'),
    "write guard, shell": ("write", "tutor", _tool("Pre", "Bash", command=_SED), '"deny"'),
    "destructive": (
        "write",
        "other",
        _tool("Pre", "Bash", command="python -m shop reset-db"),
        "ask",
    ),
    "citations": ("write", "tutor", _REPLY, ""),
    "state guard": ("direct", "short", _SEARCH, ""),
    "log, prompt": ("direct", "short", _PROMPT, ""),
    "log, edit": ("direct", "short", _tool("Post", "Edit", file_path=_TAX), ""),
    "log, reply": ("direct", "short", _REPLY, ""),
    "log, shell": ("direct", "short", _tool("Post", "Bash", command=_SED), ""),
    "log, formatter": ("direct", "short", _tool("Post", "Bash", command="ruff format ."), ""),
    "log, shell, after 10,000 events": ("direct", "long", _tool("Post", "Bash", command=_SED), ""),
}


def _install_map_plugin(home: Path) -> None:
    """Install a map plugin for another repository, which is the harder case of having no map."""
    manifest = {"name": "other", "metadata": {"rolling": {"repo": "example.com/acme/other"}}}
    for name, text in {
        "plugin/.claude-plugin/plugin.json": json.dumps(manifest),
        ".claude/plugins/data/other/root": str(home / "plugin"),
    }.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(text)


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        venv.create(home / "venv", symlinks=True)
        env = {"HOME": str(home), "PATH": f"{home}/venv/bin{os.pathsep}{os.environ['PATH']}"}

        def run(clone: str, *command: str | Path, stdin: str = "") -> str:
            where = home / clone
            return subprocess.run(
                command, cwd=where, env=env, input=stdin, text=True, capture_output=True, check=True
            ).stdout

        def hook(clone: str, session: str, event: Payload, sign: str) -> Callable[[], None]:
            payload = json.dumps({**event, "session_id": session, "cwd": str(home / clone)})

            def call() -> None:
                answer = run(clone, PLUGIN / "bin/rolling-hook", stdin=payload)
                if sign not in answer or bool(sign) != bool(answer) or "are off" in answer:
                    raise AssertionError(f"{payload} was answered with {answer!r}")

            return call

        run("", "git", "init", "-q", "none")
        _install_map_plugin(home)
        for clone, lesson in (("write", "invoice-tax"), ("direct", "briefing-an-agent")):
            build(home / clone)
            for words in (["profile", "--course", "Generalist"], ["open", lesson], ["begin"]):
                run(clone, PLUGIN / "bin/rolling", *words)
            hook(clone, "tutor", _TYPED, "")()
        hook("direct", "long", _PROMPT, "")()
        (log,) = home.glob(".claude/rolling/repos/*/sessions/long.log")
        log.write_bytes(log.read_bytes() * 10_000)

        actions: dict[str, Callable[[], object]] = {n: hook(*case) for n, case in _CASES.items()}
        actions["bare"] = lambda: run("", home / "venv/bin/python3", "-c", "pass")
        times = interleaved(actions, rounds=41)
    baseline = f"python3 -c pass, {times['bare'] * 1000:.1f} ms"
    return [
        Row(
            f"hook, {name}",
            times[name] / times["bare"],
            1.5 if clone == "none" else 2,
            "times",
            baseline,
        )
        for name, (clone, *_) in _CASES.items()
    ]
