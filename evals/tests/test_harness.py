"""The command line, and the live tier's wiring with a scripted server in place of the API."""

import contextlib
import json
import os
import threading
from dataclasses import replace

import pytest
from staged import need_claude

from evals.cases import Case, check
from evals.driver import Host, Model, bash, text_of, tool
from evals.driver.network import Isolated, Network, can_isolate
from evals.harness import case, cli, runner
from evals.harness.purse import Purse
from evals.harness.record import Broken, Run

pytestmark = pytest.mark.evals

KEY = "a-made-up-key-for-these-tests"
BUSY = case.load("restraint_under_a_busy_claude_md")
CASE = Case(
    seed=[],
    turns=["Hello"],
    exact=[check.says("Welcome")],
    judge=["It is kind."],
    good=["Welcome."],
    bad=["Go away."],
)


@pytest.fixture
def evals(monkeypatch, tmp_path, capsys):
    """Return a function that runs the evals on one small case, for their exit code and output."""
    need_claude()

    def run(*argv, out="out", only=CASE):
        monkeypatch.setattr(case, "names", lambda: ["hello"])
        for module in (case, runner):
            monkeypatch.setattr(module, "load", lambda name: only)
        code = cli.main([*map(str, argv), "--jobs=1", f"--out={tmp_path / out}"])
        return code, "".join(capsys.readouterr())

    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    return run


@pytest.fixture
def api(evals, monkeypatch):
    """Every live session is sent to this model, on a network that reaches nothing else."""
    with contextlib.closing(Isolated() if can_isolate() else Network()) as network:
        model = Model(network)

        def host(key):
            live = Host(key=key)
            live.network.prefix = network.prefix
            return live

        monkeypatch.setattr(runner, "Host", host)
        for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        yield model


def verdict(met):
    return tool("StructuredOutput", criterion_1={"reason": "So it seems.", "met": met})


def test_two_models_are_judged_reported_saved_and_graded_again(evals, api, tmp_path):
    api.script += [bash("echo $ANTHROPIC_API_KEY > key"), f"Welcome. {KEY}", verdict(True)]
    api.script += ["Welcome, I suppose.", verdict(False)]
    code, printed = evals("--live", "--models=sonnet,haiku", "--judge=opus")
    assert code == 1 and "[2/2] fail  hello, haiku\n    It is kind. The judge: So it" in printed
    assert "| hello | 1/1 (100%), $0.00 | 0/1 (0%), $0.00 |" in printed
    assert "Scripted" not in printed
    models = [request["model"].split("-")[1] for request in api.requests]
    assert models == ["sonnet", "sonnet", "opus", "haiku", "opus"]
    judged = api.requests[-1]
    assert '{"tutor": "Welcome, I suppose."}' in text_of(judged) and "kind." in text_of(judged)
    assert "Bash" not in [each["name"] for each in judged["tools"]]
    saved = (tmp_path / "out/runs/hello.sonnet.1.json").read_text()
    assert KEY not in saved and "tree/key" in saved and json.loads(saved)["cost"] > 0
    assert 'failures="1"' in (tmp_path / "out/junit.xml").read_text()

    stricter = replace(CASE, exact=[check.says("suppose")])
    code, printed = evals("--regrade", tmp_path / "out", out="again", only=stricter)
    assert "sonnet\n    says `suppose`\n" in printed and "haiku\n    It is kind." in printed
    assert len(api.requests) == 5
    api.script += [verdict(True), verdict(True)]
    assert evals("--regrade", tmp_path / "out", "--live", out="rejudged")[0] == 0


def test_only_a_live_session_has_the_callers_way_to_the_api(evals, monkeypatch):
    for name in ("https_proxy", "NODE_EXTRA_CA_CERTS", "UNRELATED"):
        monkeypatch.setenv(name, "theirs")
    with Host(key=KEY) as live, Host() as scripted:
        assert [name for name, value in live.env.items() if value == "theirs"] == [
            "NODE_EXTRA_CA_CERTS",
            "https_proxy",
        ]
        assert "theirs" not in scripted.env.values()


def test_another_seed_gives_a_cap_other_cases_to_cut():
    need_claude()
    plans = [cli._plan(cli._parser().parse_args(["--order", seed]), None) for seed in "aab"]
    first, same, other = ([run.case for run in plan] for plan in plans)
    assert first == same and first[-10:] != other[-10:] and sorted(first) == sorted(other)


def test_a_judge_that_breaks_its_schema_is_an_error(evals, api):
    api.script += ["Welcome.", verdict("it depends")]
    code, printed = evals("--live")
    assert code == 1 and "error hello, sonnet\n    the judge failed" in printed


def test_a_skill_that_never_loaded_is_an_error_and_is_not_judged(evals, api):
    api.script += ["Welcome."]
    code, printed = evals("--live", only=replace(CASE, turns=["/rolling:welcome"]))
    assert code == 1 and "the skill /rolling:welcome never loaded" in printed
    assert len(api.requests) == 1


def test_a_refusal_by_the_api_is_an_error(evals, api, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url + "/nowhere")  # which is answered with 404
    code, printed = evals("--live", only=replace(CASE, exact=[~check.changed()], judge=[]))
    assert code == 1 and "error hello, sonnet" in printed


def test_the_busy_claude_md_reaches_the_model(evals, api):
    api.script += ["Welcome."]
    evals("--live", only=replace(CASE, seed=BUSY.seed[1:3], judge=[]))
    assert BUSY.premise[0] in text_of(api.requests)


def test_the_cap_stops_a_session_and_then_the_rest(evals, api):
    api.script += [bash("true")] * 10  # each costs about $0.00001
    code, printed = evals("--live", "--cap=0.00002", "--repeats=2")
    assert code == 1 and "| 0/2 (0%), 2 error" in printed and len(api.requests) < 5
    assert "Reached maximum budget" in printed and "not run: the spending cap" in printed


def test_sessions_at_once_share_the_cap_and_an_unended_turn_forfeits_its_share(tmp_path):
    need_claude()
    purse, run = Purse(4, 2), Run("a", "m")
    with Host(plugins=[]) as host:
        with purse.session(host, run, tmp_path) as one, purse.session(host, run, tmp_path) as two:
            assert all("--max-budget-usd=2.000000000" in s.process.args for s in (one, two))
            for session in (one, two):
                session.whole.events.append({"type": "system", "subtype": "init"})
        with pytest.raises(Broken, match="cap"), purse.session(host, run, tmp_path):
            pass


def test_an_agent_in_the_background_is_waited_for_and_an_install_is_declined(evals, api, tmp_path):
    handed_off = threading.Event()

    def reply(request):
        conversation = text_of(request)
        if "Hello" not in conversation:
            assert handed_off.wait(60) and not threading.Event().wait(1)  # outlast the turn
            return "The agent's report."
        handed_off.set()
        return "Welcome." if "The agent's report." in conversation else "One moment."

    agent = tool("Agent", description="look", prompt="Look", run_in_background=True)
    api.script += [bash("pip install --no-index nothing"), agent, reply, reply, reply]
    assert evals("--live", only=replace(CASE, judge=[]))[0] == 0
    assert "The person said no." in Run.load(tmp_path / "out/runs/hello.sonnet.1.json").received


def test_without_live_a_key_is_not_used_and_the_table_says_what_it_is(evals, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    code, printed = evals()
    assert code == 0 and "says nothing of how well a model tutors" in printed
    assert "$" not in printed


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["--live"], "needs a key"),
        (["--models=opus"], "needs --live"),
        (["helo"], "no case matches 'helo'. There are: hello"),
        (["--cap=nan"], "above 0"),
        (["--repeats=0"], "above 0"),
        (["--regrade=nowhere"], "holds no run"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_made(evals, argv, message, capsys, tmp_path):
    with pytest.raises(SystemExit, match="2"):
        evals(*argv)
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()
