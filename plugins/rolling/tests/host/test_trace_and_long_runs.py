"""Tracing and long test runs in the real CLI. These show wiring, and no tutoring."""

import app
from tiny import contents

from evals.driver import bash, tool

TOTAL = "app/money.py#total"


def errors(session):
    return [result.text for result in session.whole.results if result.error]


def test_a_trace_needs_no_map_and_one_prompt_and_makes_no_tutor(host, clone):
    clone.commit("An application", {".gitignore": "__pycache__\n", **app.SOURCE, **app.TESTS})
    before = contents(clone)
    session = host.start(clone.root, approve=lambda prompt: True)
    turn = session.say(
        "/rolling:trace how does checkout add up a total?",
        bash("rolling trace --about 'checkout total'"),
        bash("rolling trace --test 'tests/test_site.py::test_buying'"),
        "It goes through `total`.",
    )
    assert "They have no profile." in turn.sent and "hooks are not running" not in turn.sent
    flows, calls = (result.text for result in turn.results)
    assert "recorded flows" in flows and "total(items=['tea']) -> 3" in calls

    # The skill's own `allowed-tools` have lapsed by the next turn.
    more_time = tool(
        "Bash", command=f"rolling trace --function '{TOTAL}' --timeout 300", timeout=360_000
    )
    turn = session.say("Which tests reach that?", more_time, "Three do.")
    assert "is reached by 3 tests" in turn.sent
    (prompt,) = session.whole.prompts
    assert "python3 -m unittest" in str(prompt)
    assert (errors(session), contents(clone)) == ([], before)

    # Only the tutor may run the other verbs unasked.
    assert len(session.say("List the lessons.", bash("rolling lessons"), "Here.").prompts) == 1
    turn = session.say("/rolling:start", bash("rolling lessons"), "What do you know?")
    assert turn.prompts == [] and "hooks are not running" not in turn.sent


def test_the_long_suite_is_offered_and_more_time_and_workers_need_no_prompt(host, clone):
    app.create(clone).rolling("trace", "--all")
    clone.commit("Add tests", app.LONG)
    clone.rolling("open", "doubling")
    clone.rolling("begin", "--rebuild", TOTAL)
    clone.write({"app/money.py": app.SOURCE["app/money.py"]})

    session = host.start(clone.root)
    turn = session.say("/rolling:done", "It passes. Shall I run the rest?")
    assert "give your review first" in turn.sent and "Not run: the rest of" in turn.sent
    command = "rolling verify --suite --timeout 300 --workers 2"
    turn = session.say("Yes.", tool("Bash", command=command, timeout=360_000), "That passes too.")
    [result] = turn.results
    assert "The rest of the suite" in result.text and "Not run" not in result.text
    assert (session.whole.prompts, errors(session)) == ([], [])
