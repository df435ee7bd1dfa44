"""A clone with no map, and a ticket, in the real CLI. These show wiring, and no tutoring."""

import json
import re

from tiny import branch_of, contents

from evals.driver import bash, text_of, tool
from shop import CART, TEST, TESTS, files

LESSON, TASK, TICKET = (tool("Skill", skill=f"rolling:{x}") for x in ("lesson", "task", "ticket"))
ACCOUNT = "rolling account <<'EOF'\nSee `cart.py#total`.\n## Rubric\n- Whole cents.\nEOF"
BLANK = '\n    def test_blank(self):\n        self.assertEqual(cart.label(" ", 9), "?")\n'


def unmapped(clone):
    clone.commit("Code", {p: text for p, text in files().items() if not p.startswith(".rolling")})


def errors(session):
    return [result.text for result in session.whole.results if result.error]


def as_told(command):
    """Return a step that runs a command, if the model has been told of its verbs and options."""

    def step(request):
        words = re.findall(r"rolling \w+|--\w+", command)
        assert [word for word in words if word not in text_of(request)] == []
        return bash(command)

    return step


def take_a_lesson(session, clone):
    """Go from a goal, through the walkthrough and the exercise, to the lesson's close."""
    read = tool("Read", file_path=str(clone.root / "cart.py"))
    turn = session.say(
        "/rolling:start I will work on cart totals",
        as_told("rolling profile --why 'cart totals' --terms 'total' && rolling draft"),
        as_told("rolling revise --title 'cart=How a total is added up'"),
        as_told("rolling open"),
        LESSON,
        [read, bash("grep -n total tests/test_cart.py"), bash("git log --oneline -- cart.py")],
        as_told(ACCOUNT),
        "The walkthrough. An exercise?",
    )
    assert "It fits your goal." in turn.sent and "was run just now, and passed" in turn.sent
    assert "The lesson is saved." in turn.sent and "hooks are not running" not in turn.sent

    what_if = as_told(f"rolling trace --test {TEST}::test_tax_is_added --change '100' '200'")
    assert "440" in session.say("What if it cost 200?", what_if, "Twice as much.").results[0].text
    turn = session.say(
        "Now the exercise, on total.",
        TASK,
        as_told("rolling begin --park --rebuild cart.py#total"),
        as_told("rolling brief --material"),
        as_told("rolling brief <<'EOF'\nIt's gone, so $2 of tea has no total.\nEOF"),
        "Here it is.",
    )
    assert "Verdict: proven" in turn.sent and "The body of `total` (cart.py:" in turn.sent

    clone.write({"cart.py": CART.replace("math.ceil(amount)", "int(math.ceil(amount))")})
    turn = session.say("/rolling:done", read, "It passes. Close it?")
    assert re.search(r"(?s)The checks pass.*## The project's own version", turn.sent)
    closing = as_told("rolling note <<'EOF'\nIt's sound.\nEOF\nrolling close")
    assert "You are back on main." in session.say("Yes.", closing, "Closed.").sent


def open_a_ticket(session):
    turn = session.say(
        "/rolling:ticket labels of only spaces come out blank",
        as_told("rolling ticket --title 'Blank labels' <<'TICKET'\nIt's $(x).\nTICKET"),
        [bash("grep -rn label --include=*.py ."), bash("git show --stat HEAD")],
        as_told("rolling ticket --path cart.py"),
        as_told("rolling ticket --point 'Keep the title case.'"),
        "The briefing.",
    )
    assert TEST in turn.sent and "> It's $(x)." in turn.sent


def review_the_ticket(session, clone):
    fixed = clone.read("cart.py").replace("text.title()", 'text.title() or "?"')
    clone.write({"cart.py": fixed, TEST: TESTS + BLANK})
    before = contents(clone)
    turn = session.say("/rolling:next", as_told("rolling resume"), LESSON, "Welcome back.")
    assert "Keep the title case." in turn.sent
    turn = session.say("/rolling:done", as_told("rolling verify"), "Good. A description?")
    assert "Their own tests: proven." in turn.sent
    closing = as_told("rolling note 'Nothing to add.' && rolling close")
    turn = session.say("Yes, and close it.", as_told("rolling describe"), closing, "Closed.")
    assert "solved" in turn.results[-1].text and contents(clone) == before


def test_a_first_lesson_and_a_ticket_need_one_prompt_between_them(host, clone):
    unmapped(clone)
    clone.write({"cart.py": CART + "# mine\n"})
    before = contents(clone)
    first = host.start(clone.root, approve=lambda prompt: True)
    take_a_lesson(first, clone)
    open_a_ticket(first)
    assert (branch_of(clone), contents(clone)) == ("main", before)
    first.close()
    second = host.start(clone.root, approve=lambda prompt: True)
    review_the_ticket(second, clone)

    assert errors(first) + errors(second) == []
    # Three are the most that a learner may meet. An issue's URL and an example would add one each.
    (prompt,) = first.whole.prompts + second.whole.prompts
    assert "python3 -m unittest" in prompt["decision_reason"]


def test_a_question_gives_the_goal_and_the_users_no_and_own_rules_hold(host, clone):
    unmapped(clone)
    clone.commit("Leave a mark", {"tests/__init__.py": "open('ran', 'w').close()\n"})
    rules = {"permissions": {"deny": ["Bash(rolling skip *)"], "ask": ["Bash(rolling route)"]}}
    session = host.start(clone.root, "--settings", json.dumps(rules))
    session.answer = "Labels come out blank"
    options = [{"label": label, "description": label} for label in ("The cart", "A ticket")]
    question = {"question": "What for?", "header": "Goal", "options": options, "multiSelect": False}
    turn = session.say(
        "/rolling:start",
        bash("rolling draft"),
        tool("AskUserQuestion", questions=[question]),
        bash("rolling lessons; rolling skip cart"),
        bash("rolling lessons\nrolling route"),
        TICKET,
        "Tell me more.",
    )
    assert '"What for?"="Labels come out blank"' in turn.sent
    asked = [prompt["input"]["command"] for prompt in turn.prompts]
    assert asked == ["rolling draft", "rolling lessons\nrolling route"]
    assert [result.error for result in turn.results] == [True, False, True, True, False]
    assert not (clone.root / "ran").exists()
