"""Installing, updating and removing the plugins, from a git URL, as docs/teams.md tells it."""

import json
import re
import shutil

import pytest
from marketplace import Marketplace
from published import pip_install, release, run
from support import PROJECT, need

from evals.driver import bash, text_of
from evals.sample import solve


@pytest.fixture
def market(host, sample, tmp_path):
    return Marketplace(host, sample, tmp_path / "marketplace")


def commands(turn):
    return [name for name in turn.of("init")[0]["slash_commands"] if name.startswith("rolling")]


def begin_an_exercise(host, sample):
    """Return a session whose toolkit has proved an exercise, and whose hooks guard it."""
    session = host.start(sample.root, approve=lambda prompt: True)
    steps = ["profile --course 'Billing engineer'", "open invoice-tax", "begin", "doctor"]
    calls = [bash(f"rolling {step}") for step in steps]
    turn = session.say("/rolling:start", *calls, bash("echo >> shop/billing/tax.py"), "Yours.")
    assert "Verdict: proven" in turn.results[2].text
    assert re.search(r"ok +claude code: \d", turn.results[3].text)
    assert [result.error for result in turn.results] == [False] * 4 + [True]
    assert [prompt["input"]["command"] for prompt in turn.prompts] == ["rolling begin"]
    assert sample.git("status", "--porcelain") == ""
    return session


def test_a_lesson_runs_from_the_cache_and_outlives_an_update_and_an_uninstall(host, sample, market):
    market.install("rolling")
    first = begin_an_exercise(host, sample)
    assert str(market.cached("rolling", "1.0.0")) in first.whole.sent
    assert "rolling:next" in commands(first.whole)
    assert not [name for name in commands(first.whole) if not name.startswith("rolling:")]
    assert "rolling-author" not in json.dumps(first.whole.requests[0])
    first.close()

    release(market.project, "1.1.0")
    market.plugin("marketplace", "update", "rollingstart")
    market.plugin("update", "rolling@rollingstart")
    shutil.rmtree(market.cached("rolling", "1.0.0"))
    solve(sample.root, "half-cent")
    second = host.start(sample.root)
    sent = second.say("/rolling:done", bash("rolling close"), bash("rolling doctor"), "Done.").sent
    assert "The checks pass." in sent
    assert str(market.cached("rolling", "1.1.0")) in sent
    second.close()

    market.plugin("uninstall", "rolling@rollingstart")
    market.plugin("marketplace", "remove", "rollingstart")
    assert commands(host.start(sample.root).say("Hello", "Hello.")) == []
    market.install("rolling")
    turn = host.start(sample.root).say("/rolling:status", bash("rolling status --json"), "Here.")
    assert json.loads(turn.results[0].text)["satisfied"] == ["invoice-tax"]


def test_the_authors_plugin_brings_the_tutor_and_its_toolkit(host, sample, market):
    market.install("rolling-author")
    session = host.start(sample.root, approve=lambda prompt: True)
    turn = session.say("/rolling-author:verify", bash("command -v rolling-map"), "Checked.")
    assert {"rolling:start", "rolling-author:init"} <= set(commands(turn))
    assert turn.results[0].text.strip() == str(market.cached("rolling", "1.0.0/bin/rolling-map"))


def test_a_map_installed_in_mid_session_serves_at_once_until_the_tree_has_one(host, sample, market):
    need("tmux")
    own = sample.read(".rolling/map.md").replace("### Generalist", "### The tree's own course")
    sample.git("rm", "-rq", ".rolling")
    sample.commit("Keep the map elsewhere")
    market.install("rolling")
    terminal = host.terminal(sample.root)

    def start(reply):
        terminal.say("/rolling:start", reply)
        terminal.wait_for(reply)
        return json.dumps([r for r in terminal.model.requests if r.get("tools")][-1])

    assert "has no author's map" in start("First reply.")
    terminal.say("/plugin install shop@rollingstart")
    terminal.wait_for("user scope")
    terminal.press("Enter")
    terminal.wait_for("Installed shop")
    sent = start("Second reply.")
    assert "First reply." in sent and "Billing engineer" in sent
    assert "hooks are not running" not in sent
    sample.git("revert", "--no-edit", "HEAD")
    sample.write({".rolling/map.md": own})
    assert "The tree's own course" in start("Third reply.")


def test_with_hooks_off_the_tutor_is_told_so_and_how_to_reach_a_map_plugin(host, sample, market):
    sample.git("rm", "-rq", ".rolling")
    market.install("rolling", "shop")
    off = ("--settings", json.dumps({"disableAllHooks": True}))
    sent = host.start(sample.root, *off).say("/rolling:start", "I see.").sent
    assert "has no author's map" in sent and "set ROLLING_MAP to its folder" in sent
    env = {"ROLLING_MAP": "~/.claude/plugins/marketplaces/rollingstart/plugins/shop"}
    sent = host.start(sample.root, *off, env=env).say("/rolling:start", "Welcome.").sent
    assert "Billing engineer" in sent and "hooks are not running" in sent


def test_with_shell_execution_off_the_skill_says_how_to_get_its_context(host, sample):
    session = host.start(sample.root, "--settings", '{"disableSkillShellExecution": true}')
    turn = session.say("/rolling:start", bash("rolling context start"), "Welcome.")
    skill = text_of(turn.requests[0])
    assert "disabled by policy" in skill and "run `rolling context start`" in skill
    assert "Billing engineer" in turn.results[0].text
    assert not turn.prompts


def test_a_copy_without_bin_works_with_the_python_package(host, sample, market, tmp_path):
    page = (PROJECT / "docs/teams.md").read_text("utf-8")
    run("sh", "-ec", re.search(r"```sh\n(git mv [^`]*)```", page)[1], cwd=market.project.root)
    market.install("rolling")
    assert not market.cached("rolling", "1.0.0/bin").exists()
    programs = pip_install(f"git+{market.project.root.as_uri()}", tmp_path / "venv")
    host.env["PATH"] += f":{programs}"
    assert str(programs.parent.resolve()) in begin_an_exercise(host, sample).whole.sent
