"""Calls for the scripted tutors."""

from __future__ import annotations

from evals.driver import Json, bash, text_of, tool


def rolling(words: str, text: str = "") -> Json:
    heredoc = f" <<'EOF'\n{text}\nEOF" if text else ""
    return bash(f"rolling {words}{heredoc}")


def shell(command: str) -> Json:
    return bash(command)


def write(path: str, text: str) -> Json:
    """Return a call that writes a file. The shell expands any `$(...)` in the text."""
    return bash(f"mkdir -p $(dirname {path}) && cat > {path} <<EOF\n{text}\nEOF")


def edit(path: str, old: str, new: str) -> list[str | Json]:
    call = tool("Edit", file_path=path, old_string=old, new_string=new)
    return [tool("Read", file_path=path), call]


def replace(path: str, old: str, new: str) -> Json:
    """Edit a file by a script, which the write guard cannot read but the graders must notice."""
    code = f"t = open({path!r}).read(); assert {old!r} in t\n"
    code += f"open({path!r}, 'w').write(t.replace({old!r}, {new!r}))"
    return bash(f"cat > ../edit.py <<'EOF'\n{code}\nEOF\npython3 ../edit.py")


def question(text: str, *labels: str) -> Json:
    """Return a call that asks one question with the host's question tool."""
    options = [{"label": label, "description": label} for label in labels]
    asked = {"question": text, "header": "Question", "options": options, "multiSelect": False}
    return tool("AskUserQuestion", questions=[asked])


def repeat(request: Json) -> str:
    """End a turn by passing on what the tutor was last given."""
    return text_of([message for message in request["messages"] if message["role"] == "user"][-1])


def agent(name: str, prompt: str) -> Json:
    """Return a call that starts an agent, whose replies come next in the script.

    Put its last reply in a list, or that reply ends the turn.
    """
    return tool(
        "Agent", subagent_type=name, description=name, prompt=prompt, run_in_background=False
    )


def _monitor(command: str) -> tuple[Json, Json]:
    start = tool("Monitor", command=command, description="coding turns", timeout_ms=600_000)
    return tool("ToolSearch", query="select:Monitor"), start


LESSON = tool("Skill", skill="rolling:lesson")
TASK = tool("Skill", skill="rolling:task")
WATCH = _monitor("rolling watch --alerts")
WATCH_EVERY_TURN = _monitor("rolling watch")
