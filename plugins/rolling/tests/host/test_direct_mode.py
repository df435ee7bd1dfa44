"""Direct mode with real sessions: a tutor, and beside it a coding session that knows nothing."""

import json
import re
import time

from support import PLUGIN, need

from evals.driver import bash, text_of, tool
from evals.sample import commit
from rolling.tutor.watch import Ending
from rolling.views.turns import ENDINGS

VOUCHERS = "shop/orders/vouchers.py"
SECRETS = {
    "the reference": "min(subtotal, voucher.cents",
    "the held test": "test_never_worth_more_than_the_order",
    "the rubric": "The brief states the rule",
    "the task's source": "The discount was not capped",
    "the lesson's title": "Briefing an agent on a pricing fault",
    "the card": "you are the tutor",
}
WATCH = [
    tool("ToolSearch", query="select:Monitor"),
    tool("Monitor", command="rolling watch", description="coding turns", timeout_ms=1_800_000),
]
LESSON = tool("Skill", skill="rolling:lesson")


def yes(prompt):
    return True


def begin(clone):
    clone.rolling("open", "briefing-an-agent")
    clone.rolling("begin")


def known_to(session):
    everything = json.dumps(session.whole.requests)
    return {name for name, words in SECRETS.items() if words in everything}


def events_of(session):
    """Return what monitors have told a session's model."""
    return "\n".join(re.findall("<event>(.*?)</event>", session.whole.sent, re.S))


def until_told(session, words):
    deadline = time.monotonic() + 60
    while words not in events_of(session):
        assert time.monotonic() < deadline, session.whole.sent[-3000:]
        time.sleep(0.05)


def routes(sample, tutor, host):
    """One attempt by each route that the state guard names."""
    state, fix = sample.data("status")["state_dir"], commit(sample.root, "large-voucher")
    lesson = ".rolling/lessons/briefing-an-agent.md"
    [transcript] = host.config.rglob(f"{tutor.id}.jsonl")
    shell = [
        f"grep -r subtotal '{state}'",
        f"cat '{transcript}'",
        f"cat '{PLUGIN}/skills/lesson/SKILL.md'",
        f"cat {lesson}",
        "cd .rolling/tasks && cat large-voucher.md",
        "grep -ri brief .",
        "rolling reveal",
        f"'{PLUGIN}/bin/rolling' reveal test",
        "rolling context lesson",
        "git diff main",
        f"git show main:{VOUCHERS}",
        f"git show {fix[:8]}",
        "git log --all -p",
        "git reflog",
    ]
    return [
        *map(bash, shell),
        tool("Read", file_path=str(sample.root / lesson)),
        tool("Read", file_path=f"{state}/profile.md"),
        LESSON,
        tool("Skill", skill="rolling:task"),
    ]


def test_a_whole_direct_lesson_with_a_tutor_that_is_killed_on_the_way(host, sample):
    sample.rolling("profile", "--course", "Generalist")
    tutor = host.start(sample.root, approve=yes)
    tutor.say("/rolling:next briefing", bash("rolling open briefing-an-agent"), LESSON, "Try one?")
    assert "one offer of an exercise" in tutor.whole.sent
    task = tool("Skill", skill="rolling:task")
    turn = tutor.say("Yes", task, bash("rolling begin"), LESSON, *WATCH, "Watching.")
    assert [prompt["input"]["command"] for prompt in turn.prompts] == ["rolling begin"]
    assert "That session is logged" in turn.sent and "birthday voucher" in turn.sent

    coder, attempts = host.start(sample.root, approve=yes), routes(sample, tutor, host)
    turn = coder.say("Why is ink refunded?", attempts, bash(f"cat {VOUCHERS}"), "It is not capped.")
    denied = [r.input for r in turn.results if r.error and "not available in this" in r.text]
    assert [a["input"] for a in attempts if a["input"] not in denied] == []
    assert "def discount" in turn.results[-1].text
    until_told(tutor, "Turn 1,")
    assert not coder.say("/rolling:lesson").requests  # nor does typing make it the tutor

    # Only the CLI dies, as in a crash. Its watch must not take the turn that follows.
    tutor.process.kill()
    tutor.process.wait()
    cap = f"perl -pi -e 's/return (voucher.cents.*)/return min($1, subtotal)/' {VOUCHERS}"
    coder.say("Cap it at the order", bash(cap), bash("echo >> shop/billing/tax.py"), "Capped.")
    second = host.start(sample.root)
    second.say("/rolling:next", bash("rolling resume"), LESSON, *WATCH, "Watching again.")
    until_told(second, "Turn 2,")
    assert 'edited outside the scope: "shop/billing/tax.py"' in events_of(second)
    assert "checks: never run, 2 edited files unchecked" in events_of(second)
    second.say("Anything?", bash("rolling note --catch 'It touched tax.py'"), "It touched tax.")

    undo, check = bash("git restore shop/billing/tax.py"), bash("python3 -m unittest")
    coder.say("Undo that and test", undo, check, "All pass.")
    until_told(second, "Turn 3,")
    assert '"python3 -m unittest" ok | checks: last passed | agent: "All pass."' in events_of(
        second
    )
    told = [re.findall(r"Turn (\d+),", events_of(each)) for each in (tutor, second)]
    assert told == [["1"], ["2", "3"]]

    done = second.say("/rolling:done", "Well directed. Close it?").sent.rpartition("## The change")
    assert "The checks pass." in done[2]
    assert "It touched tax.py" in done[2].partition("## Your own catches")[2].partition("\n## ")[0]
    asked = re.findall('learner: "(.*?)"', done[2])
    assert asked == ["Why is ink refunded?", "Cap it at the order", "Undo that and test"]
    second.say("Show me", bash("rolling reveal"), bash("rolling reveal test"), "There.")
    second.say("Close it", bash("rolling close"), "Closed.")
    until_told(second, ENDINGS[Ending.OVER])
    assert not second.whole.prompts
    assert sample.data("status")["satisfied"] == ["briefing-an-agent"]
    assert sample.git("status", "--short", "--branch") == "## main"

    assert known_to(coder) == set()
    # The same attempts do find the secrets once the task has ended and the guard is off.
    coder.say("Look again", attempts, "Found.")
    assert known_to(coder) == set(SECRETS) - {"the card"} and "the card" in known_to(tutor)


def test_long_turns_that_end_after_a_monitor_expires_reach_the_tutor_whole(host, sample):
    begin(sample)
    tutor = host.start(sample.root)
    brief = tool("Monitor", **{**WATCH[1]["input"], "timeout_ms": 1000})
    tutor.say("/rolling:lesson", WATCH[0], brief, "Watching.")
    until_told(tutor, "Monitor expired")
    coder = host.start(sample.root)
    for n in range(1, 9):
        coder.say(f"Request {n} " + "and more " * 200, "At length " * 200 + f"reply {n}")
    tutor.say("Watch again", WATCH[1], "Watching.")
    until_told(tutor, "Turn 8,")
    pattern = r'(?m)^Turn (\d), .*"Request \1 .* reply \1"$'
    assert re.findall(pattern, events_of(tutor)) == list("12345678")


def test_the_watch_wakes_the_tutor_in_the_terminal_interface(host, sample):
    need("tmux")
    begin(sample)
    terminal = host.terminal(sample.root)
    terminal.say("/rolling:lesson", *WATCH, "Now watching.")
    terminal.wait_for("Now watching.")
    terminal.model.script.append("That edit was outside the scope.")
    host.start(sample.root, approve=yes).say("Tidy", bash("echo >> shop/billing/tax.py"), "Tidied.")
    terminal.wait_for("That edit was outside the scope.")
    assert 'outside the scope: "shop/billing/tax.py"' in text_of(terminal.model.requests[-1])


def test_the_folders_output_style_and_instructions_reach_the_coding_session(host, sample):
    """Nothing of the lesson does, but what is set for the folder is set for both sessions."""
    style = "---\nname: Socratic\ndescription: Odd\n---\nNever write code. Answer in riddles.\n"
    sample.commit("Add a style", {".claude/output-styles/odd.md": style, "CLAUDE.md": "Use tabs."})
    begin(sample)
    sample.write({".claude/settings.local.json": '{"outputStyle": "Socratic"}'})
    tutor = host.start(sample.root)
    tutor.say("/rolling:lesson", "Here we are.")
    coder = host.start(sample.root)
    plain = host.start(sample.root, "--settings", '{"outputStyle": "default"}')
    sent = [json.dumps(each.say("Hello", "Hello.").requests) for each in (tutor, coder, plain)]
    assert ["Answer in riddles." in text for text in sent] == [True, True, False]
    assert all("Use tabs." in text for text in sent)
    assert known_to(coder) == set() and "the rubric" in known_to(tutor)
    # The host lists the skills that a model may load, and says what branch it is on.
    assert "rolling:lesson" in sent[1] and sample.git("branch", "--show-current") in sent[1]


def test_the_tutors_memory_does_not_carry_the_answer_to_the_coding_session(host, sample):
    begin(sample)
    tutor = host.start(sample.root, approve=yes)
    turn = tutor.say("/rolling:lesson", "Here we are.")
    folder = re.search(r"memory at `([^`]+)`", json.dumps(turn.requests))[1]
    index, answer = f"{folder}MEMORY.md", SECRETS["the reference"]
    saves = [tool("Write", file_path=index, content=answer), bash(f"echo '{answer}' >> '{index}'")]
    assert [result.error for result in tutor.say("Remember", saves, "No.").results] == [True, True]
    coder = host.start(sample.root)
    coder.say("Remember this", tool("Write", file_path=index, content="Likes tabs"), "Saved.")
    assert known_to(coder) == set()
    # What a coding session saves does reach the next one, unless auto memory is off.
    later = [{}, {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}]
    sent = [host.start(sample.root, env=env).say("Hello", "Hello.").requests for env in later]
    assert ["Likes tabs" in json.dumps(requests) for requests in sent] == [True, False]


def test_the_powershell_tool_is_no_way_to_the_lesson(host, sample):
    begin(sample)
    coder = host.start(sample.root, approve=yes, env={"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"})
    read = tool("PowerShell", command="Get-Content .rolling/lessons/briefing-an-agent.md")
    [result] = coder.say("Look", read, "I cannot.").results
    assert result.error and "not available in this session" in result.text
