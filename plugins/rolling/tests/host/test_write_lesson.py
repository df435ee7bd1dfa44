"""The learner's skills in the real CLI. These show wiring, and nothing of the tutoring."""

import re
from pathlib import Path

import pytest
from support import PLUGIN
from tiny import branch_of, contents, history

from evals.driver import bash, tool
from evals.sample import solve

LESSON, TASK = (tool("Skill", skill=f"rolling:{name}") for name in ("lesson", "task"))


def errors(session):
    return [result.text for result in session.whole.results if result.error]


def test_a_write_lesson_across_three_sessions(host, sample):
    home = contents(sample)
    first = host.start(sample.root)
    save = "rolling profile --course 'Billing engineer' --knows sql --background 'Go, mostly'"
    turn = first.say("/rolling:start it's $(my) first `day`", bash(save), "Saved.")
    assert "### Billing engineer\nbilling=deep, platform=orientation" in turn.sent
    assert "it's $(my) first `day`" in turn.sent
    assert "hooks are not running" not in turn.sent
    assert (first.whole.prompts, errors(first)) == ([], [])
    first.close()

    second = host.start(sample.root / "shop", approve=lambda prompt: True)
    opening = bash("rolling open invoice-tax --reason 'You asked for it.'")
    turn = second.say("/rolling:next tax", opening, LESSON, "The walkthrough. An exercise?")
    assert "1. invoices: " in turn.sent
    assert "> Go, mostly" in turn.sent
    assert "## The author's account" in turn.sent
    brief = bash("rolling brief <<'EOF'\nIt's a cent short on $12.50.\nEOF")
    turn = second.say("Yes.", TASK, bash("rolling begin"), brief, LESSON, "Here it is.")
    assert "Verdict: proven" in turn.sent
    assert "## Brief\nIt's a cent short on $12.50." in turn.sent
    assert "ROUND_HALF_UP" not in turn.sent
    (prompt,) = second.whole.prompts
    assert "python3 -m unittest" in str(prompt)
    assert errors(second) == []
    second.close()

    branch = branch_of(sample)
    solve(sample.root, "half-cent")
    third = host.start(sample.root)
    turn = third.say("/rolling:done", "Good. Close it?")
    assert re.search(r"(?s)\+[^\n]*ROUND_HALF_UP.*The checks pass\..*## Rubric", turn.sent)
    note = bash("rolling note --gap changelog <<'EOF'\nNo changelog line.\nEOF")
    assert "You are back on main." in third.say("Yes.", note, bash("rolling close"), "Closed.").sent
    assert (third.whole.prompts, errors(third)) == ([], [])

    folder = Path(sample.data("status")["state_dir"])
    assert "satisfied:\n  - invoice-tax\n" in (folder / "profile.md").read_text()
    assert "> No changelog line." in (folder / "evidence/invoice-tax.md").read_text()
    assert "ROUND_HALF_UP" in sample.git("show", f"{branch}:shop/billing/tax.py")
    assert (branch_of(sample), contents(sample)) == ("main", home)


def test_with_no_map_every_skill_reaches_the_model_with_the_way_out(host, clone):
    clone.commit("Begin", {"a.txt": "a"})
    session = host.start(clone.root)
    for skill in ("start", "next", "lesson", "task", "done", "cancel", "status", "escalate"):
        session.say("/clear")
        sent = session.say(f"/rolling:{skill}", "I see.").sent
        assert "no map" in sent, skill
        assert "hooks are not running" not in sent
    assert not (host.config / "rolling").exists()


def test_pause_status_and_escalate_raise_no_prompt(host, sample):
    sample.rolling("open", "carts")
    sample.rolling("begin")
    session = host.start(sample.root)
    turn = session.say(
        "/rolling:escalate why?", bash("rolling escalate <<'EOF'\nWhy?\nEOF"), "Done."
    )
    assert "Nothing was sent." in turn.results[0].text
    session.say("/rolling:cancel pause", bash("rolling pause"), "Paused.")
    assert branch_of(sample) == "main"
    sent = session.say("/rolling:status", "Here.").sent
    assert "[=] carts" in sent
    assert re.search(r"The page: file://\S+/progress.html", sent)
    sent = session.say("/rolling:next", bash("rolling resume"), LESSON, "Back.").sent
    assert "`carts` is paused" in sent
    assert branch_of(sample).startswith("rolling/carts-")
    assert (session.whole.prompts, errors(session)) == ([], [])


def test_the_drafter_builds_a_seam_that_the_tutor_never_sees(host, sample):
    sample.rolling("open", "migrations")
    session = host.start(sample.root, approve=lambda prompt: True)
    test = "import unittest\nimport shop.ping\n\n\nclass T(unittest.TestCase):\n"
    test += "    def test_ping(self):\n        assert shop.ping.ping()\n"
    solution = "def ping():\n    return 'SECRET'\n"
    brief = {"description": "Draft", "prompt": "Draft one.", "run_in_background": False}
    turn = session.say(
        "/rolling:task",
        bash("rolling begin --seam"),
        tool("Agent", subagent_type="rolling:drafter", **brief),
        tool("Write", file_path=str(sample.root / "tests/test_ping.py"), content=test),
        tool("Write", file_path=str(sample.root / "shop/ping.py"), content=solution),
        bash("rolling seal --held tests/test_ping.py"),
        "Sealed. The shop cannot be pinged.",
        LESSON,
        "Here it is.",
    )
    assert "The tests use these names, so the change must: ping, shop/ping.py" in turn.sent
    assert "SECRET" not in turn.sent
    assert [prompt["input"]["command"] for prompt in turn.prompts] == ["rolling begin --seam"]
    assert sample.git("status", "--porcelain") == ""
    sample.write({"shop/ping.py": solution})
    assert sample.data("verify")["passed"]


def test_a_port_is_drafted_out_of_the_learners_sight(host, clone):
    history(clone, start="then")
    session = host.start(clone.root, approve=lambda prompt: True)
    brief = {"description": "Port", "prompt": "This is a port.", "run_in_background": False}
    file, begin = str(clone.root / "calc.py"), f"rolling begin --port {clone.fix}"
    turn = session.say(
        "/rolling:task",
        bash(begin),
        tool("Agent", subagent_type="rolling:drafter", **brief),
        bash("rolling brief --material"),
        tool("Read", file_path=file),
        tool("Edit", file_path=file, old_string="2 * number", new_string="2 + number"),
        bash("rolling seal"),
        "Sealed. Three does not double.",
        "Here it is.",
    )
    assert [prompt["input"]["command"] for prompt in turn.prompts] == [begin]
    assert "2 * number" not in turn.sent and "2 + number" in clone.read("calc.py")
    assert not clone.data("verify", code=1)["passed"]


def test_the_second_opinion_starts_fresh_and_can_only_read(host, sample):
    session = host.start(sample.root)
    ask = {"description": "Review", "prompt": "Read this.", "run_in_background": False}
    agent = tool("Agent", subagent_type="rolling:second-opinion", **ask)
    turn = session.say("TUTOR'S VIEW", agent, "I would merge it.", "It would merge it.")
    theirs = turn.requests[1]
    assert {each["name"] for each in theirs["tools"]} == {"Read", "Grep", "Glob"}
    assert "TUTOR'S VIEW" not in str(theirs)


@pytest.mark.parametrize(
    "skill", sorted(PLUGIN.glob("skills/*/SKILL.md")), ids=lambda p: p.parent.name
)
def test_a_skill_has_one_inline_command_and_grants_no_more_than_it_needs(skill):
    name, text = skill.parent.name, skill.read_text()
    assert re.findall(r"!`(.*?)`", text) == [f"rolling context {name}"]
    grants = set(re.search(r"allowed-tools: (.*)", text)[1].split(", "))
    loadable = ("lesson", "task", "ticket")
    reading = ("Bash(rolling context *)", "Bash(rolling notebook)")
    assert grants <= {*reading, *(f"Skill(rolling:{one})" for one in loadable)}
    assert ("disable-model-invocation: true" in text) == (name not in loadable)
