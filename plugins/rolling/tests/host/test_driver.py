"""The driver itself, so that the other host tests can be believed."""

import json
import os
import sys

import pytest
from support import PROJECT, need

from evals.driver import Host, HostError, bash, text_of, tool


def test_the_cli_is_the_pinned_one(host):
    pins = json.loads((PROJECT / ".ci/node/package.json").read_text())["dependencies"]
    assert host.cli("--version").stdout.split()[0] == pins["@anthropic-ai/claude-code"]


def test_prompts_are_seen_and_answered_and_nothing_leaks_in(host, clone, monkeypatch):
    monkeypatch.setenv("CALLERS_SECRET", "leaked")
    session = host.start(clone.root, approve=lambda prompt: "yes" in prompt["input"]["command"])
    turn = session.say("Go", bash("env > yes"), ["And now", bash("touch no")], "Finished.")
    assert [prompt["input"]["command"] for prompt in turn.prompts] == ["env > yes", "touch no"]
    assert [result.error for result in turn.results] == [False, True]
    assert turn.reply == "Finished."
    assert str(host.config) in clone.read("yes") and "leaked" not in clone.read("yes")
    assert not (clone.root / "no").exists()

    with pytest.raises(HostError, match=r"never asked for \['Two'\]"):
        session.say("Again", "One", "Two")
    with pytest.raises(ZeroDivisionError):
        session.say("Break the script", lambda request: 1 / 0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has network namespaces")
def test_the_network_holds_only_loopback(host):
    names = "import socket; print(*dict(socket.if_nameindex()).values())"
    assert host.run("python3", "-c", names).stdout == "lo\n"
    theirs = host.run("readlink", "/proc/self/ns/net").stdout.strip()
    assert theirs.startswith("net:") and theirs != os.readlink("/proc/self/ns/net")


def test_two_sessions_run_at_once_and_one_is_killed_and_resumed(host, clone):
    first, second = host.start(clone.root), host.start(clone.root)
    first.say("Remember apples", "Noted.")
    assert "apples" not in second.say("Remember pears", "Noted.").sent
    first.close()
    second.kill()
    with pytest.raises(HostError, match="the CLI ended"):
        second.say("Hello?")
    resumed = host.start(clone.root, resume=first.id)
    turn = resumed.say("What was it?", lambda request: str("apples" in text_of(request)))
    assert (turn.reply, resumed.id) == ("True", first.id)
    resumed.say("/clear")
    assert "apples" not in resumed.say("And now?", "Gone.").sent
    assert resumed.id != first.id


def test_a_monitor_wakes_the_session(host, clone):
    session = host.start(clone.root, approve=lambda prompt: True)
    command = "until [ -s news ]; do sleep 0.1; done; cat news; sleep 60"
    watch = tool("Monitor", command=command, description="news", timeout_ms=60000)
    session.say("Watch", tool("ToolSearch", query="select:Monitor"), watch, "Watching.")
    turn = session.woken_by(lambda: clone.write({"news": "it rained\n"}), "Seen.")
    assert "it rained" in turn.sent and turn.reply == "Seen."


def test_permissions_can_be_bypassed_by_an_ordinary_user(host, clone, without_root):
    clone = without_root(clone)
    session = host.start(clone.root, mode="bypassPermissions")
    turn = session.say("Go", bash("python3 -c 'import os; print(os.getuid())' > uid"), "Done.")
    assert not turn.prompts and int(clone.read("uid")) != 0
    assert clone.git("status", "--short") == "?? uid"


def test_the_terminal_interface(host, clone):
    need("tmux")
    terminal = host.terminal(clone.root)
    terminal.say("Are you there?", "Present and correct.")
    terminal.wait_for("Present and correct.")
    assert "Are you there?" in text_of(terminal.model.requests)


def test_with_a_key_there_is_no_scripted_model(host, clone):
    """The real API is out of a test's reach, so another host's model plays it."""
    stand_in = host.start(clone.root).model
    stand_in.script.append("From afar.")
    with Host(key="a-maintainers-key") as live:
        assert live.network.prefix == [] and "ANTHROPIC_BASE_URL" not in live.env
        live.network.prefix = host.network.prefix
        session = live.start(clone.root, env={"ANTHROPIC_BASE_URL": stand_in.url})
        turn = session.say("Hello")
    assert (session.model, turn.requests, turn.reply) == (None, [], "From afar.")
