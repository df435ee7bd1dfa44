"""What every session loads is closed to the tutor, and PowerShell is no way round a guard."""

import json
from pathlib import Path

from hooked import lines, mapped, open_task

MEMORY = "~/.claude/projects/-work-shop/memory"
WRITES = f"""
    echo 'min(a, b)' >> {MEMORY}/MEMORY.md
    cd {MEMORY} && cat > answer.md <<'E'⏎min(a, b)⏎E
    cp docs/notes.md ~/notes/answer.md
    echo x >> ~/elsewhere/MEMORY.md
    echo x >> CLAUDE.md
    echo x | tee shop/CLAUDE.local.md
    echo x > .claude/rules/tax.md
    echo x >> ~/.claude/CLAUDE.md
"""
OTHERS = f"""
    cat {MEMORY}/MEMORY.md CLAUDE.md
    echo x > docs/memory/MEMORY.md
    echo x > ~/scratch.md
"""


def test_the_tutor_writes_nothing_that_a_coding_session_would_load(clone):
    tutor, coder = mapped(clone)
    clone.write({".claude/settings.local.json": json.dumps({"autoMemoryDirectory": "~/notes"})})
    topic = Path(MEMORY, "topic.md").expanduser()
    assert tutor.write(topic) is None  # with no lesson
    open_task(clone, mode="direct")
    assert (tutor.write(topic), coder.write(topic)) == ("deny", None)
    assert tutor.misjudged(lines(WRITES), "deny") == tutor.misjudged(lines(OTHERS), None) == []
    open_task(clone, paused=True)
    assert tutor.write(topic) == "deny"
    open_task(clone, ticket=True)
    assert tutor.write(topic) is None


def test_powershell_asks_like_bash_and_is_closed_to_guarded_sessions(clone):
    sessions = mapped(clone)
    assert [one.call("PowerShell", command="make db-reset") for one in sessions] == ["ask", "ask"]
    open_task(clone)
    assert [one.call("PowerShell", command="Get-Item .") for one in sessions] == ["deny", None]
    open_task(clone, mode="direct")
    assert [one.call("PowerShell", command="Get-Item .") for one in sessions] == ["deny", "deny"]
