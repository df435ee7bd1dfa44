"""A clone with no map, and a ticket, in the real CLI. These show wiring, and no tutoring."""

from tiny import branch_of, contents

from evals.driver import bash, tool
from shop import CART, TEST, TESTS, files

LESSON, TASK, TICKET = (tool("Skill", skill=f"rolling:{x}") for x in ("lesson", "task", "ticket"))
ACCOUNT = "rolling account <<'EOF'\nSee `cart.py#total`.\n## Rubric\n- Whole cents.\nEOF"


def unmapped(clone):
    clone.commit("Code", {p: text for p, text in files().items() if not p.startswith(".rolling")})


def errors(session):
    return [result.text for result in session.whole.results if result.error]


def test_three_turns_and_one_prompt_lead_to_a_proven_exercise(host, clone):
    unmapped(clone)
    clone.write({"cart.py": CART + "# mine\n"})
    before = contents(clone)
    session = host.start(clone.root, approve=lambda prompt: True)
    turn = session.say("/rolling:start", bash("rolling draft"), "What do you know?")
    assert "passed a test" in turn.sent and "hooks are not running" not in turn.sent
    steps = (bash("rolling profile --course Generalist"), bash("rolling open"), LESSON)
    turn = session.say("Go, mostly.", *steps, bash(ACCOUNT), "The walkthrough. An exercise?")
    assert "The lesson is saved." in turn.sent and contents(clone) == before
    turn = session.say("Yes.", TASK, bash("rolling begin --park"), "Here it is.")
    assert "Verdict: proven" in turn.sent
    (prompt,) = session.whole.prompts
    assert "python3 -m unittest" in str(prompt) and errors(session) == []
    session.say("/rolling:cancel", bash("rolling cancel"), "Stopped.")
    assert (branch_of(clone), contents(clone)) == ("main", before)


def test_a_ticket_goes_from_intake_to_close_across_sessions(host, clone):
    unmapped(clone)
    first = host.start(clone.root, approve=lambda prompt: True)
    ticket = "rolling ticket --title 'Blank labels' --path cart.py <<'TICKET'\nIt's $(x).\nTICKET"
    turn = first.say(
        "/rolling:start labels of only spaces come out blank, due Friday",
        *(bash("rolling draft"), TICKET, bash(ticket), bash("rolling note 'It is split().'")),
        "The briefing.",
    )
    assert f"Tests that cover it: {TEST}" in turn.sent and "> It's $(x)." in turn.sent
    assert (len(first.whole.prompts), errors(first)) == (1, [])
    first.close()

    case = '\n    def test_blank(self):\n        self.assertEqual(cart.label(" ", 9), "?")\n'
    clone.write(
        {"cart.py": CART.replace("text.title()", 'text.title() or "?"'), TEST: TESTS + case}
    )
    before, second = contents(clone), host.start(clone.root)
    assert (
        "It is split()." in second.say("/rolling:next", bash("rolling resume"), LESSON, "Hi.").sent
    )
    turn = second.say("/rolling:done", bash("rolling verify"), bash("rolling close"), "Closed.")
    assert "Their own tests: proven." in turn.sent and "solved" in turn.sent
    assert (second.whole.prompts, errors(second), contents(clone)) == ([], [], before)


def test_a_goal_leads_to_a_walkthrough_from_a_run_in_one_turn_and_one_prompt(host, clone):
    unmapped(clone)
    session = host.start(clone.root, approve=lambda prompt: True)
    draft = bash("rolling profile --course Generalist --why 'cart totals' && rolling draft")
    steps = (draft, bash("rolling open"), LESSON, bash(ACCOUNT), "The walkthrough.")
    turn = session.say("/rolling:start I will work on cart totals", *steps)
    assert "It fits your goal." in turn.sent and "was run just now, and passed" in turn.sent
    assert (len(session.whole.prompts), errors(session)) == (1, [])
