"""What a review is told to do, and what the mark then says of the tutor's part."""

from pathlib import Path

import pytest
import tiny
from hooked import Window

from rolling.learner import profile
from rolling.learner.profile import NO_DIFF_TALK, Finish, Profile
from rolling.tutor.checking import Report
from rolling.views import checks

DIFF_TALK = "talk through what the agent's diff does"
HABIT = "name the habit"


@pytest.mark.lengthy(oldest=True)
def test_catches_stand_beside_the_mark_and_reach_the_next_review(clone):
    tiny.begun(clone)
    clone.rolling("restart", "--mode", "direct")
    for catch in ("No test was run.", "The brief was vague.", "No test was run."):
        clone.rolling("note", "--catch", catch)
    clone.write({"calc.py": tiny.FIXED})
    done = clone.rolling("context", "done")
    assert DIFF_TALK in done and HABIT not in done
    assert "Talk through" not in done and "mistakes" not in done.lower()  # The map has neither.
    clone.rolling("profile", "--course", "All", "--prefers", NO_DIFF_TALK)
    assert "; the tutor caught 2 things" in clone.rolling("close")
    assert "(solved; the tutor caught 2 things)" in clone.rolling("status")

    clone.rolling("ticket", "--title", "Halve", "--path", "calc.py", "--mode", "direct", "Halve.")
    done = clone.rolling("context", "done")
    assert "- doubling: The brief was vague." in done.partition("## Caught in earlier tasks")[2]
    assert HABIT in done and DIFF_TALK not in done


def test_catches_belong_to_the_attempt_that_earned_the_mark():
    mine = Profile()
    mine.close("tax", [], finish=Finish.SOLVED, catches=3)
    mine.close("tax", [], finish=Finish.ATTEMPTED, catches=1)
    assert profile.parse(profile.render(mine), Path("profile.md")).catches == {"tax": 3}
    mine.close("tax", [], finish=Finish.SOLVED)
    assert "catches" not in profile.render(mine)


@pytest.mark.lengthy(oldest=True)
def test_a_reply_that_holds_the_answer_makes_a_later_pass_helped(clone):
    tiny.begun(clone, fix=(("calc.py", "def double(n):\n    return sum([n, n]) * 1\n"),))
    tutor = Window(clone, "tutor")
    tutor.type("lesson")
    tutor.send("Stop", last_assistant_message="`return n + 2` fails for 3. Try again?")
    assert "showed a fix" not in tiny.evidence(clone, "doubling")
    tutor.send("Stop", last_assistant_message="Write this:\n```\n  return sum([n,n]) * 1\n```")
    tiny.solve_and_close(clone)
    assert clone.data("status")["finished"] == {"doubling": "helped"}


@pytest.mark.parametrize(
    ("preferences", "mode"),
    [
        ("Direct mode, please", "direct"),
        ("No tours; I would like to direct an agent", "direct"),
        ("direct mode\nanswer in German", "direct"),
        ("Be direct", None),
        ("never direct mode", None),
        ("I would sooner type than direct an agent", None),
        ("direct mode\nI write the code myself", None),
    ],
)
def test_the_latest_preference_that_speaks_of_a_mode_decides(preferences, mode):
    assert Profile(preferences=preferences).mode == mode


@pytest.mark.lengthy(oldest=True)
def test_a_lesson_and_a_ticket_follow_the_saved_mode(clone):
    tiny.quick(clone).rolling("profile", "--course", "All", "--prefers", "direct mode")
    assert "direct mode" in clone.rolling("context", "task").split("\n\n")[0]
    assert clone.data("begin")["mode"] == "direct"
    clone.rolling("cancel")
    ticket = ("ticket", "--title", "Halve", "--path", "calc.py")
    assert "open in direct mode" in clone.rolling(*ticket, "Halve.")
    assert "open in write mode" in clone.rolling("ticket", "--mode", "write")


def test_unfinished_checks_say_what_a_pass_among_them_means():
    assert "a pass below is only of that one check" in checks.text(Report(finished=False), 1000)
