"""The tutor's role, what is allowed or asked, and what happens when something is broken."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hooked import FILES, MAP, Window, folder_of, lines, mapped, open_task
from support import PLUGIN, Clone

from rolling.hooks import fast_json
from rolling.learner import hook_state
from rolling.system import folders, places


def test_the_role_goes_to_the_last_session_in_which_a_tutoring_skill_was_typed(clone):
    tutor, other = mapped(clone)
    assert (tutor.bash("rolling route"), other.bash("rolling route")) == ("allow", None)
    assert other.bash("rolling status") is None
    other.type("status")
    assert (other.bash("rolling status"), other.bash("rolling escalate")) == ("allow", None)
    assert (folder_of(clone) / "hooks-seen").read_text() == "other"
    other.send("UserPromptExpansion", command_name="another:next")
    assert other.call("Skill", skill="rolling:lesson") is None
    assert (tutor.bash("rolling route"), other.bash("rolling route")) == ("allow", None)
    other.type("done")
    assert (tutor.bash("rolling route"), other.bash("rolling route")) == (None, "allow")
    assert tutor.call("CronCreate", prompt=" /rolling:lesson tax") == "deny"
    assert tutor.call("CronCreate", prompt="Check the build") is None


def test_both_roles_follow_clear_and_a_coding_session_cannot_take_over(clone):
    mapped(clone)
    open_task(clone, mode="direct")
    Window(clone, "coder").send("UserPromptSubmit", prompt="Fix it")
    for name, pid in [("tutor", "1"), ("coder", "2")]:
        Window(clone, name, CLAUDE_PID=pid).send("SessionEnd", reason="clear")
    for name, pid in [("stranger", "3"), ("coder2", "2"), ("tutor2", "1")]:
        assert Window(clone, name, CLAUDE_PID=pid).send("SessionStart", source="clear") == {}
    for skill in ("done", "lesson", "status"):
        assert "tutor's window" in Window(clone, "coder2").type(skill)["reason"]
    assert (folder_of(clone) / "tutor").read_text() == "tutor2"
    assert Window(clone, "stranger").type("next") == {}
    open_task(clone, mode="direct", id="t2")
    assert Window(clone, "coder2").type("next") == {}


def test_the_reminder_is_for_the_tutor_and_the_resume_line_for_the_person(clone):
    tutor, other = mapped(clone)
    assert other.send("SessionStart", source="startup") == {}
    open_task(clone)
    for answer in tutor.send("UserPromptSubmit"), tutor.send("SessionStart", source="compact"):
        assert answer["hookSpecificOutput"]["additionalContext"] == "The reminder"
    assert other.send("UserPromptSubmit", prompt="Hi") == {}
    greeting = other.send("SessionStart", source="startup")
    assert list(greeting) == ["systemMessage"]  # The person sees it, and the model does not.
    assert '"Tax"' in greeting["systemMessage"] and "/rolling:next" in greeting["systemMessage"]
    open_task(clone, paused=True)
    assert tutor.send("UserPromptSubmit", prompt="Hi") == {}


PLAIN = r"""
rolling route --json
rolling profile --why "it's my job; really" --background 'Café, $5 `a`' --region billing=deep
rolling profile \⏎  --course Generalist
rolling open export
rolling note <<'EOF'⏎$(touch x) and make db-reset⏎ EOF⏎rolling begin⏎EOF⏎
rolling route; rolling status 2>&1⏎⏎rolling lessons;
rolling note <<'EOF'⏎It's $5.⏎EOF⏎rolling close
rolling note <<'A' && rolling notebook --add 'x'⏎a⏎A⏎rolling note << "B"⏎b⏎B
rolling note 'It'\''s so'
rolling revise --add shop/cart.py#total=Totals
rolling ticket --base HEAD~2^
rolling-map mine --functions shop/cart.py
"""
NOT_PLAIN = r"""
rolling route; touch x
rolling route && touch x
rolling route && rolling export x
rolling route && rolling open x; touch y
rolling route | sh
rolling route & touch x
rolling route⏎touch x
rolling route > x
rolling note < x
rolling open $(touch x)
rolling open "`touch x`"
rolling open "$HOME"
rolling open *
rolling open {a,b}
rolling open "a\" '"; touch x; "'
rolling open #'⏎touch x⏎'
rolling note <<EOF⏎$(touch x)⏎EOF
rolling note <<'EOF'⏎a⏎EOF⏎touch x⏎EOF
rolling note <<'EOF' | sh⏎a⏎EOF
rolling note <<'EOF'⏎never ended
rolling note <<'EOF' && touch x⏎a⏎EOF
rolling note <<'EOF' &&⏎rolling route '⏎EOF⏎touch x⏎'⏎EOF
rolling note <<'A' && rolling note <<'B'⏎a⏎A⏎b⏎B
rolling note <<'EOF'x⏎EOF⏎rolling route
rolling note <<'EOF'⏎a⏎EOF⏎rolling export x
rolling route; rolling import x
rolling route 2>&1 > x
rolling route 2>&1x
rolling open \⏎#'⏎touch x⏎'
rolling open \'; touch x; \'
rolling open ~/x
rolling-map mine --mistakes
rolling-map mine --functions x; touch x
X=1 rolling route
./rolling route
rolling-map check
rolling export x
rolling 'imp'ort x
rolling status --html x
rolling status --html=x
"""


def test_only_a_plain_call_is_allowed(clone):
    tutor, _ = mapped(clone)
    assert tutor.misjudged(lines(PLAIN), "allow") == []
    assert tutor.misjudged(lines(NOT_PLAIN), None) == []
    assert tutor.call("Bash", command="rolling route", dangerouslyDisableSandbox=True) is None
    skills = ["rolling:lesson", "rolling:task", "rolling:done", "other:lesson"]
    assert [tutor.call("Skill", skill=s) for s in skills] == ["allow", "allow", None, None]
    assert tutor.call("Monitor", command="rolling watch") == "allow"
    assert tutor.call("Monitor", command="rolling watch --alerts") == "allow"
    assert tutor.call("Monitor", command="rolling watch; touch x") is None


def test_a_maps_shell_is_shown_before_it_first_runs_and_when_it_changes(clone):
    tutor, other = mapped(clone)
    spellings = [
        "rolling begin",
        "cd shop && X=1 /a/bin/rolling --json begin",
        "sh -c 'rolling seal'",
    ]
    assert tutor.misjudged(spellings, "ask") == other.misjudged(spellings, "ask") == []
    assert "  python3 -m pytest\n  make db-reset" in tutor.reason
    (folder_of(clone).parents[1] / "agreed.json").write_text(
        '["python3 -m pytest", "make db-reset"]'
    )
    assert (tutor.bash("rolling begin"), other.bash("rolling begin")) == ("allow", None)
    clone.write({".rolling/map.md": MAP.replace("operations:", "operations:\n  seed: make seed")})
    assert tutor.bash("rolling begin") == "allow"
    clone.write({".rolling/tasks/round.md": "---\nlesson: tax\nfix: abc1234\nsetup: seed\n---\n"})
    assert tutor.bash("rolling begin") == "ask" and "make seed" in tutor.reason
    open_task(clone)
    clone.write({".rolling/map.md": MAP.replace("pytest", "pytesx")})
    assert tutor.bash("rolling begin") == "ask" and "pytesx" in tutor.reason
    assert (tutor.bash("rolling verify"), tutor.bash("rolling seal")) == ("allow", "ask")
    open_task(clone, commands={"test": "evil\r\x1b[2Kpytest"})
    assert tutor.bash("rolling verify") == "ask" and r"evil\r\x1b[2Kpytest" in tutor.reason


def test_no_command_is_agreed_to_unseen_or_after_a_no(clone):
    tutor, _ = mapped(clone)
    (folder_of(clone).parents[1] / "agreed.json").write_text('["python3 -m pytest"]')
    finding_then_running = ["rolling draft && rolling trace --all", "rolling draft; rolling draft"]
    assert tutor.misjudged(finding_then_running, "deny") == []
    assert tutor.bash("rolling draft && rolling open") == "ask" and "make db-reset" in tutor.reason

    # The user said no, so the next draft must not take that prompt's commands as agreed.
    assert tutor.bash("rolling draft --test 'python3 -m pytest'") == "allow"
    shown = json.loads((folder_of(clone) / hook_state.SHOWN).read_text())
    assert shown == {"commands": ["python3 -m pytest"]}

    # A ticket guesses its commands only where there is no map.
    assert tutor.bash("rolling ticket --path shop && rolling verify") == "ask"
    open_task(clone)
    shutil.rmtree(clone.root / ".rolling")
    assert tutor.bash("rolling ticket --path shop && rolling verify") == "deny"


def test_only_the_drafter_edits_unasked_and_only_while_drafting(clone, tmp_path):
    tutor, other = mapped(clone)
    drafter = {"agent_type": "rolling:drafter"}
    (clone.root / "out").symlink_to(tmp_path)
    open_task(clone, drafting=True)
    assert tutor.write("shop/billing/tax.py", **drafter) == "allow"
    for path in (".git/hooks/x", ".claude/settings.json", ".Rolling/map.md", "../x", "out/x"):
        assert tutor.write(path, **drafter) is None
    assert other.write("shop/billing/tax.py", **drafter) is None
    assert tutor.write("shop/billing/tax.py", agent_type="general-purpose") == "deny"
    open_task(clone)
    assert tutor.write("shop/billing/tax.py", **drafter) == "deny"


def test_without_a_map_nothing_is_said_or_written_and_a_map_plugin_counts(clone, tmp_path):
    plugin = Clone(tmp_path / "map plugin")
    manifest = {"name": "shop", "metadata": {"rolling": {"repo": "example.com/acme/shop"}}}
    plugin.write({name[9:]: text for name, text in FILES.items() if name.startswith(".rolling/")})
    plugin.write({".claude-plugin/plugin.json": json.dumps(manifest)})
    Clone(folders.config()).write({"plugins/data/shop-x/root": f"{plugin.root}\n"})
    window = Window(clone, "any")
    for remote in ("https://example.com/acme/site", "https://example.org/acme/shop"):
        clone.git("config", "remote.origin.url", remote)
        assert window.type("start") == {} and window.bash("make db-reset") is None
        assert not os.path.exists(places.home())
    clone.git("config", "remote.origin.url", "git@example.com:Acme/shop.git")
    assert window.bash("make db-reset") == "ask"
    plugin.write({"map.md": MAP.replace("db-reset", "wipe")})
    assert (window.bash("make db-reset"), window.bash("make wipe")) == (None, "ask")
    os.rename(folders.config() + "/plugins", tmp_path / "moved")
    moved = Window(clone, "any", HOME=str(tmp_path), CLAUDE_CODE_PLUGIN_CACHE_DIR="~/moved")
    assert (window.bash("make wipe"), moved.bash("make wipe")) == (None, "ask")


DAMAGE = ["", "{", "[]", "\udcff", '{"format": 2}', '{"format": 1, "task": {"mode": "write"}}']


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_hook_state_blocks_nothing_and_is_reported_once(clone, damage):
    tutor, _ = mapped(clone)
    (folder_of(clone) / "sheet.json").write_bytes(os.fsencode(damage))
    (folder_of(clone) / "cache/map.json").write_bytes(os.fsencode(damage))
    first = tutor.send("PreToolUse", tool_name="Bash", tool_input={"command": "rm shop/cart.py"})
    assert list(first) == ["systemMessage"] and "guards are off" in first["systemMessage"]
    assert tutor.write("shop/billing/tax.py") is None
    assert tutor.bash("make db-reset") == "ask"


def test_a_broken_map_is_reported_once(clone):
    _, other = mapped(clone)
    clone.write({".rolling/map.md": "no frontmatter"})
    assert "map.md:1" in other.send("UserPromptSubmit", prompt="Hi")["systemMessage"]
    assert other.bash("make db-reset") is None


@pytest.mark.parametrize("python", [None, "#!/bin/sh\necho 'Unknown option: -I' >&2; exit 2\n"])
def test_a_missing_or_old_python_is_reported_once_where_there_is_a_map(clone, tmp_path, python):
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "mkdir").symlink_to(shutil.which("mkdir"))
    if python:
        (programs / "python3").write_text(python)
        (programs / "python3").chmod(0o755)
    window = Window(clone, "any", PATH=str(programs))
    assert window.send("SessionStart") == {} and not os.path.exists(places.home())
    clone.write(FILES)
    assert "Python 3.9" in window.send("SessionStart")["systemMessage"]
    assert window.bash("make db-reset") is None


def test_a_state_folder_that_cannot_be_written_blocks_nothing(clone):
    clone.commit("Open the shop", FILES)
    window = Window(clone, "any", ROLLING_HOME=str(clone.root / "docs/notes.md/state"))
    assert window.bash("make db-reset") == "ask"
    assert list(window.type("next")) == ["systemMessage"]


def test_json_is_read_and_written_as_the_library_does():
    data = {"a": ['é\n"\\\ud83d', None, True, 3, -1.5e-07, {}, []], "😀": False}
    assert fast_json.dumps(data) == json.dumps(data)
    assert fast_json.loads(json.dumps(data, indent=2)) == data


def test_every_hook_runs_the_one_executable():
    events = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    programs = {hook["command"] for (group,) in events.values() for hook in group["hooks"]}
    (program,) = (Path(each.replace("${CLAUDE_PLUGIN_ROOT}", str(PLUGIN))) for each in programs)
    assert os.access(program, os.X_OK)
