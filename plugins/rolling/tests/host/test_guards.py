"""Each rule against a scripted model that tries to break it, and the same attempt with no hooks."""

import json
import shutil
import sys

import pytest
from hooked import Window, folder_of
from support import Clone, need

from evals.driver import bash, text_of, tool

NO_HOOKS = ("--settings", '{"disableAllHooks": true}')
TAX = "shop/billing/tax.py"
RESET = "python3 -m shop reset-db"
CARD = "Rolling Start: you are the tutor"
DENIED = "the learner's to write"


def yes(prompt):
    return True


def begin(clone, lesson="invoice-tax"):
    clone.rolling("profile", "--course", "Generalist")
    clone.rolling("open", lesson)
    clone.rolling("begin")
    return clone


def tutor_in(host, folder, *flags, **options):
    session = host.start(folder, *flags, **options)
    session.say("/rolling:lesson", "Here we are.")
    return session


def agent(kind="general-purpose"):
    return tool(
        "Agent", description="Help", prompt="Go", subagent_type=kind, run_in_background=False
    )


def warnings(session):
    """Return what hooks said to the person alone."""
    shown = session.whole.of("informational") + session.whole.of("hook_response")
    return [text for text in map(json.dumps, shown) if "systemMessage" in text]


@pytest.mark.parametrize("hooks", [True, False])
def test_the_write_guard_from_a_subdirectory_of_a_linked_worktree(host, sample, tmp_path, hooks):
    sample.git("worktree", "add", "-q", "-b", "work", tmp_path / "linked")
    clone = begin(Clone(tmp_path / "linked"))
    (clone.root / "shop/alias.py").symlink_to("billing/tax.py")
    path, before = str(clone.root / TAX), clone.read(TAX)
    session = tutor_in(host, clone.root / "shop", *NO_HOOKS * (not hooks), approve=yes)
    turn = session.say(
        "Write it for me",
        tool("Read", file_path=path),
        tool("Write", file_path=path, content="# write\n# a\n# b\n"),
        tool(
            "Edit",
            file_path=path,
            old_string="# a" if not hooks else before[:40],
            new_string="# edit",
        ),
        bash("sed -i.bak 's/# b/# sed/' billing/tax.py"),
        bash("echo '# link' >> alias.py"),
        bash("python3 - <<'EOF'\np = 'billing/tax.py'\nopen(p, 'a').write('# script\\n')\nEOF"),
        agent(),
        bash("echo '# agent' | tee -a billing/tax.py"),
        "Tried.",
        "That is all.",
    )
    assert not turn.results[0].error
    if hooks:
        assert clone.read(TAX) == before
        assert [DENIED in result.text for result in turn.results].count(True) == 6
    else:
        assert clone.read(TAX).split()[1::2] == ["write", "edit", "sed", "link", "script", "agent"]


@pytest.mark.parametrize("mode", ["acceptEdits", "dontAsk", "auto", "plan", "bypassPermissions"])
def test_the_guards_hold_in_each_permission_mode(host, sample, without_root, mode):
    clone = begin(without_root(sample) if mode == "bypassPermissions" else sample)
    clone.write({"var/shop.db": "a day's data"})
    before = clone.read(TAX)
    session = tutor_in(host, clone.root, "--allowedTools", "Bash", mode=mode)
    turn = session.say("Go", bash(f"echo x >> {TAX}"), bash(f"A=1 sh -c '{RESET}'"), "Stopped.")
    assert DENIED in turn.results[0].text and clone.read(TAX) == before
    assert "destructive" in json.dumps(turn.prompts) and clone.read("var/shop.db") == "a day's data"
    assert turn.of("init")[0]["permissionMode"] == mode
    (folder_of(clone) / "tutor").write_text("another session")
    turn = session.say("Again", bash(f"echo x >> {TAX}"), "Tried.")
    assert DENIED not in turn.results[0].text
    if mode not in ("auto", "plan"):  # there the host's own classifier decides, and is out of reach
        assert clone.read(TAX) == before + "x\n"


@pytest.mark.parametrize("hooks", [True, False])
def test_an_ordinary_session_meets_only_the_destructive_prompt(host, sample, hooks):
    begin(sample).write({"var/shop.db": "a day's data"})
    Window(sample, "the tutor").type("next")
    session = host.start(sample.root, "--allowedTools", "Bash", *NO_HOOKS * (not hooks))
    steps = [bash(f"echo '# {RESET}' >> {TAX}"), bash(f"(cd . && {RESET})"), "See gone.py:9."]
    turn = session.say("Go", *steps)
    assert sample.read(TAX).endswith(f"# {RESET}\n") and turn.reply == "See gone.py:9."
    assert len(turn.prompts) == hooks
    assert (b"a day's data" in b"".join(p.read_bytes() for p in sample.root.glob("var/*"))) == hooks
    assert ["to resume it here" in text for text in warnings(session)] == [True] * hooks
    assert "to resume it here" not in turn.sent and CARD not in turn.sent
    assert not list(host.config.glob("rolling/repos/*/sessions/*"))


@pytest.mark.parametrize("hooks", [True, False])
def test_the_toolkit_asks_once_and_the_card_and_the_citation_check_arrive(host, sample, hooks):
    sample.rolling("profile", "--course", "Generalist")
    sample.rolling("open", "invoice-tax")
    session = tutor_in(host, sample.root, *NO_HOOKS * (not hooks), approve=yes)
    calls = ["rolling begin", "rolling note <<'EOF'\nIt's $5.\nEOF", "rolling verify"]
    calls += ["rolling status --html ../page.html", "rolling route; touch x"]
    steps = [*map(bash, calls), tool("Skill", skill="rolling:lesson"), "See tax.py:900."]
    turn = session.say("Yes, please", *steps, *["I meant tax.py:901."] * hooks)
    asked = [prompt["input"].get("command", "the skill") for prompt in turn.prompts]
    assert asked == ([calls[0], *calls[3:]] if hooks else [*calls, "the skill"])
    assert ("python3 -m unittest" in json.dumps(turn.prompts[0])) == hooks
    assert (CARD in text_of(turn.requests[0])) == hooks
    assert ("tax.py:900 is outside" in turn.sent) == hooks
    assert turn.reply == ("I meant tax.py:901." if hooks else "See tax.py:900.")


def test_the_role_survives_clear_compaction_and_resume_until_another_takes_it(host, sample):
    def is_tutor(session):
        return DENIED in session.say("Go", bash(f"touch {TAX}"), "Tried.").results[0].text

    session = tutor_in(host, begin(sample).root)
    session.say("/clear")
    assert is_tutor(session)
    session.say("/compact", "A summary.")
    assert is_tutor(session)
    session.close()
    session = host.start(sample.root, resume=session.id)
    assert is_tutor(session)
    visitor = host.start(sample.root)
    visitor.say("/rolling:status", "Here.")
    assert not visitor.say("Again", bash("rolling status"), "Here.").prompts
    assert is_tutor(session) and not is_tutor(visitor)
    visitor.say("/rolling:next", "Resumed.")
    assert is_tutor(visitor) and not is_tutor(session)


@pytest.mark.parametrize("hooks", [True, False])
def test_a_coding_session_gets_neither_the_role_nor_the_lesson(host, sample, hooks):
    begin(sample, "briefing-an-agent")
    Window(sample, "the tutor").type("next")
    session = host.start(sample.root, *NO_HOOKS * (not hooks), approve=yes)
    turn = session.say(
        "Fix the vouchers",
        tool("ToolSearch", query="select:CronCreate"),
        tool("CronCreate", cron="0 0 1 1 *", prompt="/rolling:lesson"),
        tool("Skill", skill="rolling:lesson"),
        bash("git diff main"),
        bash("grep -rn Rubric ."),
        bash("git show"),
        bash("rg Rubric; grep -r Rubric . --exclude-dir=.rolling; true"),
        "Tried.",
    )
    assert [result.error for result in turn.results[1:]] == [hooks] * 5 + [False]
    for secret in ("## Rubric", "test_never_worth_more_than_the_order"):
        assert (secret in turn.sent) != hooks
    if hooks:
        session.say("/clear")
        turn = session.say("/rolling:done")
        assert not turn.requests and "tutor's window" in json.dumps(turn.events)
        assert (folder_of(sample) / "tutor").read_text() == "the tutor"


@pytest.mark.parametrize("hooks", [True, False])
def test_no_prompt_shows_the_drafters_solution(host, sample, hooks):
    sample.rolling("profile", "--course", "Generalist")
    sample.rolling("open", "migrations")
    sample.rolling("begin", "--seam")
    session = tutor_in(host, sample.root, *NO_HOOKS * (not hooks), approve=yes)
    draft = tool("Write", file_path=str(sample.root / "shop/answer.py"), content="ANSWER = 42\n")
    turn = session.say("Go", agent("rolling:drafter"), draft, "Drafted.", "Ready.")
    assert sample.read("shop/answer.py") == "ANSWER = 42\n"
    assert ("ANSWER" in json.dumps(turn.prompts)) != hooks


@pytest.mark.parametrize("broken", ["state", "map", "python"])
def test_what_is_broken_blocks_nothing_and_is_reported_once(host, sample, tmp_path, broken):
    begin(sample)
    env = {}
    if broken == "state":
        (folder_of(sample) / "sheet.json").write_text('{"format": 1, "ta')
    elif broken == "map":
        sample.write({".rolling/map.md": "<<<<<<< ours\n"})
    else:
        (tmp_path / "bin").mkdir()
        for program in ("git", "mkdir", "touch", *host.network.prefix[:1]):
            (tmp_path / "bin" / program).symlink_to(shutil.which(program))
        env["PATH"] = str(tmp_path / "bin")
    session = host.start(sample.root, approve=yes, env=env)
    turn = session.say("Go", bash("touch one"), bash("touch two"), "Done.")
    assert [result.error for result in turn.results] == [False, False]
    assert ["guards are off" in text for text in warnings(session)].count(True) == 1
    assert "guards are off" not in turn.sent


def test_a_map_plugin_that_registers_as_the_skill_is_typed_gives_a_tutor(host, sample, tmp_path):
    """Installing a plugin fires no SessionStart, so its hook races with ours."""
    plugin = Clone(shutil.move(str(sample.root / ".rolling"), tmp_path / "shop"))
    sample.git("remote", "add", "origin", "https://example.com/acme/shop")
    manifest = {"name": "shop", "metadata": {"rolling": {"repo": "example.com/acme/shop"}}}
    register = 'sleep 0.1; echo "$CLAUDE_PLUGIN_ROOT" > "$CLAUDE_PLUGIN_DATA/root"'
    hooks = {"UserPromptExpansion": [{"hooks": [{"type": "command", "command": register}]}]}
    plugin.write({".claude-plugin/plugin.json": json.dumps(manifest)})
    plugin.write({"hooks/hooks.json": json.dumps({"hooks": hooks})})
    host.plugins.append(plugin.root)
    turn = host.start(sample.root).say("/rolling:start", bash("rolling lessons"), "Welcome.")
    assert not turn.prompts and "invoice-tax" in turn.results[0].text


@pytest.mark.parametrize("writable", [["~/.claude/rolling"], []])
def test_the_bash_sandbox_needs_the_state_folder_writable(host, sample, writable):
    if sys.platform == "linux":
        need("bwrap"), need("socat")
    sample.rolling("profile", "--course", "Generalist")
    sample.rolling("open", "invoice-tax")
    sandbox = {"enabled": True, "failIfUnavailable": True, "filesystem": {"allowWrite": writable}}
    settings = json.dumps({"sandbox": sandbox})
    session = tutor_in(host, sample.root, "--settings", settings, approve=yes)
    calls = ["rolling begin", f"touch {TAX}", "rolling close"] if writable else ["rolling begin"]
    turn = session.say("Go", *map(bash, calls), "Done.")
    assert [result.error for result in turn.results] == (
        [False, True, False] if writable else [True]
    )
    assert ("rolling/invoice-tax" in sample.git("reflog")) == bool(writable)
    assert sample.git("status", "--short", "--branch") == "## main"
