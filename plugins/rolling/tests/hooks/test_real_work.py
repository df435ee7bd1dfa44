"""Hooks beside a ticket, a personal map and another worktree, on what the toolkit really stores."""

from hooked import Window, folder_of
from support import Clone
from tiny import FIXED, begun, quick

from shop import CART, files


def tutor_of(clone):
    tutor = Window(clone, "tutor")
    tutor.type("next")
    return tutor


def ticket(clone, mode):
    clone.commit("Everything", files())
    clone.rolling("ticket", "--title", "Blank labels", "--path", "cart.py", "--mode", mode)
    return tutor_of(clone), Window(clone, "coder")


def test_the_tutor_writes_a_ticket_only_once_they_have_agreed(clone):
    tutor, _ = ticket(clone, "write")
    assert tutor.write("cart.py") == "deny" and "rolling assist" in tutor.reason
    day = ["git commit -am x", "git pull --rebase", "git push", "git stash", "git switch -c x"]
    assert tutor.misjudged(day, None) == []
    assert tutor.bash("rolling assist") == "ask" and "helped" in tutor.reason
    clone.rolling("assist")
    assert tutor.write("cart.py") is None


def test_an_edit_of_the_tutors_makes_a_pass_a_helped_one(clone):
    begun(clone)
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(clone.root / "extra.py")}}
    tutor_of(clone).send("PostToolUse", **edit)
    clone.write({"calc.py": FIXED, "extra.py": "X = 1\n"})
    clone.rolling("verify")
    assert "passed with help" in clone.rolling("close")


def test_a_directed_ticket_is_logged_on_its_branch_and_nothing_is_denied(clone):
    _, coder = ticket(clone, "direct")
    coder.send("UserPromptSubmit", prompt="Mend it.")
    assert coder.misjudged(["git pull origin main", "git log --all", "grep -r x ."], None) == []
    clone.git("switch", "-c", "fix")
    assert "not logged" in coder.send("UserPromptSubmit", prompt="Private.")["systemMessage"]
    clone.rolling("resume")
    coder.send("UserPromptSubmit", prompt="Go on.")
    assert [turn["prompt"] for turn in clone.data("turns")["turns"]] == ["Mend it.", "Go on."]
    clone.write({"cart.py": CART + "# x\n"})
    assert "Go on." in clone.rolling("context", "done")


def test_a_session_in_another_worktree_is_logged_only_if_that_began_from_the_exercise(clone):
    quick(clone).rolling("begin", "--mode", "direct")
    windows = []
    for name, start in (("offshoot", "HEAD"), ("day", "main")):
        clone.git("worktree", "add", "-b", name, clone.root.with_name(name), start)
        windows.append(Window(Clone(clone.root.with_name(name)), name))
    offshoot, day = (w.send("UserPromptSubmit", prompt=w.session)["systemMessage"] for w in windows)
    assert "is logged" in offshoot and "not logged" in day and str(clone.root) in day
    assert windows[1].send("UserPromptSubmit", prompt="Again") == {}
    assert [turn["prompt"] for turn in clone.data("turns")["turns"]] == ["offshoot"]
    said = clone.rolling("diff")
    assert "offshoot began from" in said and "/day" not in said


def test_a_gap_is_shown_to_the_person(clone):
    begun(clone)
    call = {"tool_name": "Bash", "tool_input": {"command": "rolling note --gap sql 'Unsure.'"}}
    assert "gap: sql" in tutor_of(clone).send("PostToolUse", **call)["systemMessage"]


def test_a_personal_maps_commands_are_agreed_to_once_and_only_as_shown(clone):
    clone.commit("Code", {p: text for p, text in files().items() if not p.startswith(".rolling")})
    tutor = Window(clone, "tutor")
    assert (tutor.type("start"), tutor.bash("rolling draft")) == ({}, None)
    assert not folder_of(clone).parents[1].exists()
    in_session = {"CLAUDE_CODE_SESSION_ID": "tutor"}
    clone.rolling("context", "start", env=in_session)
    clone.rolling("draft", env=in_session)
    assert tutor.bash("rolling begin") == "ask"
    assert tutor.bash("rolling draft") == "ask" and "python3 -m unittest" in tutor.reason
    clone.rolling("draft", env=in_session)
    assert tutor.bash("rolling begin") == "allow"
    assert tutor.bash("rolling draft --test='make all'") == "ask" and "make all" in tutor.reason


def test_plain_calls_in_a_row_raise_no_prompt(clone):
    begun(clone)
    assert tutor_of(clone).bash("rolling note 'a && b' && rolling close") == "allow"
