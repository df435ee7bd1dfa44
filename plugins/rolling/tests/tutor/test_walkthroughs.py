"""A walkthrough's run bears on the learner's goal, and says what reading cannot."""

import app

from rolling.exercises.proof import Strength
from rolling.recording import branches
from rolling.recording.calls import TracedCall
from rolling.recording.working_files import WorkingFiles
from rolling.views import call_trees, strength

POSTS = '''def submit(text, is_held):
    """Store a post.

    It may have to wait.
    """
    if not text:
        if is_held:
            return "empty"
        return "blank"
    if is_held:
        state = "pending"
    else:
        state = "published"
    return state
'''
SUBMIT = "__import__('app.posts').posts.submit"
TESTS = {"plain": f"{SUBMIT}('a', False)", "moderated": f"{SUBMIT}('a', True)"}


def test_a_lesson_follows_the_test_that_fits_the_goal_and_names_its_branches(clone):
    # Its size suggests that the test file is slow, and a sample of it shows otherwise.
    tests = app.test_file(**TESTS) + "# padding\n" * 4000
    files = {**app.SOURCE, **app.TESTS, "app/posts.py": POSTS, "tests/test_posts.py": tests}
    clone.commit("Posts", {".gitignore": "__pycache__\n", **files})
    clone.rolling("context", "start")
    clone.rolling("profile", "--why", "What does moderation do to a post?")
    assert "Not recorded yet" not in clone.rolling("draft")

    clone.rolling("revise", "--add", "app/posts.py#submit=Waiting")
    clone.rolling("open", "waiting")
    told = clone.rolling("context", "lesson")
    assert "test_moderated` was run just now" in told
    assert "may take out: app/posts.py" in told and "`if is_held`" not in told

    traced = clone.rolling("trace", "--function", "app/posts.py#submit")
    assert "- Skipped: 6 `if not text`, " in traced
    assert "10 `if is_held`" in traced and "7 `if is_held`" not in traced


def test_a_heading_may_have_braces_and_several_lines(tmp_path):
    source = "function f(a) {\n  if (a &&\n      a.b) {\n    g();\n  } else {\n    h();\n  }\n}\n"
    (tmp_path / "f.js").write_text(source)
    found = branches.of(WorkingFiles(tmp_path), "f.js#f", executed={2, 6}, unrun={4})
    assert call_trees.of_branches("f.js#f", found).splitlines()[1:] == [
        "- Taken: 5 `else`",
        "- Skipped: 2 `if (a && a.b)`",
    ]
    assert branches.of(WorkingFiles(tmp_path), "f.js#f", executed=(), unrun=()) == []


def test_wrappers_share_a_line_and_no_subtree_is_drawn_twice(tmp_path):
    def request(result):
        call = TracedCall("a.py#view", {"n": "1"}, result, callees=[TracedCall("a.py#save")])
        for wrapper in ("a.py#route", "a.py#serve"):
            call = TracedCall(wrapper, {"environ": "{}"}, callees=[call])
        return call

    names = ["serve", "route", "view", "save"]
    (tmp_path / "a.py").write_text("".join(f"def {name}():\n    pass\n" for name in names))
    drawn = call_trees.of_lesson(WorkingFiles(tmp_path), [request("1"), request("2")], "a.py#view")
    assert drawn.splitlines() == [
        "serve > route  a.py:1",
        "  view(n=1) -> 1  a.py:5",
        "    save  a.py:7",
        "serve > route",
        "  view -> 2  [calls as above]",
    ]


def test_strength_says_what_a_pass_is_worth():
    assert "a pass can hide a bug" in strength.sentence(Strength(tried=5, caught=3))
    assert "a pass is good evidence" in strength.sentence(Strength(5, 5, small=3))
    assert "too few to say" in strength.sentence(Strength(5, 5, small=1))


def long_function(name, result):
    padding = "".join(f"    part{number} = {number}\n" for number in range(25))
    return f"def {name}():\n{padding}    return {result}\n"


def test_a_flow_shows_a_function_that_its_test_had_already_called_and_a_goal_begins_there(clone):
    others = ["header", "menu", "rows"]
    source = "".join(long_function(name, 1) for name in ["owed", *others])
    source += long_function("listing", f"owed(), {', '.join(f'{name}()' for name in others)}")
    source += long_function("settle", "owed() + 1")
    bills = "__import__('app.bills').bills"
    tests = app.test_file(
        listing=f"{bills}.listing()", settle=f"{bills}.listing(); {bills}.settle()"
    )
    files = {**app.SOURCE, **app.TESTS, "app/bills.py": source, "tests/test_bills.py": tests}
    clone.commit("Bills", {".gitignore": "__pycache__\n", **files})
    clone.rolling("draft")

    clone.rolling("revise", "--add", "app/bills.py#settle=Settling")
    clone.rolling("open", "settling")
    drawn = clone.rolling("context", "lesson").split("```")[1]
    assert [line.partition("  app/")[0] for line in drawn.strip().splitlines()] == [
        "settle() -> 2",
        "  owed() -> 1",
    ]

    clone.rolling("profile", "--why", "How much is owed?")
    assert ["app/bills.py#owed"] in [each["functions"] for each in clone.data("route")["lessons"]]


def test_a_drafted_test_with_no_data_gives_way_to_one_that_has_some(clone):
    source = "def split(bills):\n    shares = [bill / 2 for bill in bills]\n    return shares\n"
    split = "__import__('app.bills').bills.split"
    tests = app.test_file(opening=f"{split}([])", paying=f"{split}([8])")
    files = {**app.SOURCE, **app.TESTS, "app/bills.py": source, "tests/test_bills.py": tests}
    clone.commit("Bills", {".gitignore": "__pycache__\n", **files})
    clone.rolling("draft")
    clone.rolling("revise", "--add", "app/bills.py#split=Splitting")
    [lesson] = [each for each in clone.data("lessons")["lessons"] if each["title"] == "Splitting"]
    clone.rolling("open", lesson["slug"])
    told = clone.rolling("context", "lesson")
    assert "test_paying` was run just now" in told and "split(bills=[8]) -> [4.0]" in told


def test_a_long_trace_gives_the_results_that_its_test_goes_on_to_check(tmp_path):
    request = TracedCall("a.py#view", callees=[TracedCall(f"a.py#step{n}") for n in range(40)])
    traced = [TracedCall("a.py#seed", returns="1"), request, TracedCall("a.py#owed", returns="5")]
    drawn = call_trees.of_calls(WorkingFiles(tmp_path), traced)
    assert "[Around this, the test also called seed, owed -> 5]" in drawn
