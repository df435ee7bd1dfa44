"""A direct task as the tutor reads it: the watch, the turns, the ledger's digest and hindsight."""

import itertools
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import PLUGIN

from evals.sample import commit
from rolling.tutor.watch import Ending
from rolling.views.turns import ENDINGS

TAX = "shop/billing/tax.py"
HOSTED = {"CLAUDE_PID": str(os.getpid())}


class Task:
    """An open direct task, and a coding session's log as the hooks write it."""

    def __init__(self, clone, lesson, *flags):
        self.clone, self.clock, self.watches = clone, itertools.count(1000), []
        clone.rolling("open", lesson)
        clone.rolling("begin", *flags)
        state = Path(clone.data("status")["state_dir"])
        self.logs = state / "sessions"
        self.id = json.loads(next(state.rglob("sheet.json")).read_text())["task"]["id"]

    def log(self, *events, session="one"):
        self.logs.mkdir(exist_ok=True)
        lines = (json.dumps({"t": next(self.clock), "task": self.id, **e}) + "\n" for e in events)
        with (self.logs / f"{session}.log").open("a") as log:
            log.write("".join(lines))

    def turn(self, text, *events, session="one"):
        self.log(prompt(text), *events, reply("Done."), session=session)

    def watch(self, *flags, env=()):
        argv = [PLUGIN / "bin/rolling", "watch", "--seconds", "60", *flags]
        options = {"cwd": self.clone.root, "env": {**os.environ, **dict(env)}, "encoding": "utf-8"}
        self.watches.append(subprocess.Popen(argv, stdout=subprocess.PIPE, **options))
        return self.watches[-1]

    def news(self):
        return self.clone.rolling("watch", "--seconds", "0").splitlines()


@pytest.fixture
def task(sample):
    task = Task(sample, "billing-design")  # its scope is shop/billing, and it needs no proof
    yield task
    for process in task.watches:
        process.kill()
        process.communicate()


def prompt(text):
    return {"kind": "prompt", "text": text}


def reply(text):
    return {"kind": "reply", "text": text}


def edit(path):
    return {"kind": "edit", "path": path, "via": "tool"}


def command(line="python3 -m unittest", ok=True, check=True):
    result = {"result": "passed" if ok else "failed"} if check else {}
    return {"kind": "command", "command": line, "ok": ok, "check": check, **result}


def asked(lines):
    return re.findall(r'learner: "(.*?)" \|', "\n".join(lines))


def rest(process):
    lines = process.stdout.read().splitlines()
    assert process.wait() == 0
    return lines


def test_an_event_holds_the_facts_of_its_turn(task):
    task.turn("Cap it", edit(TAX), edit("tests/test_new.py"), edit("shop/orders/slip.py"))
    task.turn("Test it", command("ls", check=False), command(ok=False), session="two")
    task.turn("Mend it", command(), edit(TAX), edit("var/out.log"))
    task.log(prompt("Still at work"), {**prompt("Another task's"), "task": "other"})
    assert task.news() == [
        f'Turn 1, session one | learner: "Cap it" | edited: "{TAX}", "tests/test_new.py"'
        ' | edited outside the scope: "shop/orders/slip.py"'
        ' | checks: never run, 3 edited files unchecked | agent: "Done."',
        'Turn 2, session two | learner: "Test it" | ran: "ls" ok, "python3 -m unittest" failed'
        ' | checks: last failed | agent: "Done."',
        f'Turn 3, session one | learner: "Mend it" | edited: "{TAX}", "var/out.log"'
        ' | ran: "python3 -m unittest" ok'
        ' | checks: last passed, 1 edited file unchecked | agent: "Done."',
    ]
    assert task.news() == []
    assert task.clone.rolling("turns", "4").strip().endswith("agent: no reply yet")
    task.log(prompt("No, stop"))
    [interrupted] = task.news()
    assert '"Still at work"' in interrupted and interrupted.endswith("agent: no reply")


def test_a_file_outside_the_scope_is_named_until_it_is_put_back(task):
    def lingering():
        task.turn("Go on")
        return re.findall(r"still changed outside the scope: (.*?) \|", task.news()[-1])

    task.clone.write({"README.md": "Stray", "new/nöte.py": ""})
    task.turn("Tidy", edit("README.md"), edit("new/nöte.py"))
    assert "still changed" not in task.news()[0]
    assert lingering() == ['"README.md", "new/nöte.py"']
    task.clone.git("restore", "README.md")
    task.clone.commit("The agent commits")
    assert lingering() == ['"new/nöte.py"']


def test_an_event_is_one_line_that_the_host_will_not_cut(task):
    for noise in ('"\n\u2028Turn 9, x | ', "\N{BUG}", "\x01", "\ud800"):
        paths = [edit(f"shop/{d}/{noise * 50}{n}.py") for n in range(99) for d in ("billing", "x")]
        task.log(prompt(noise * 2000), *paths, *[command(noise * 200)] * 50, reply(noise * 2000))
    lines = task.news()
    assert len(lines) == 4
    for line in lines:
        assert len(line.encode("utf-16-le")) <= 2 * 500
        assert re.sub(r'"(\\.|[^"\\])*"|\d+', "_", line) == (
            "Turn _, session one | learner: _ | edited: _ and _ more | edited outside the scope: "
            "_ and _ more | ran: _ earlier, _ ok | checks: last passed | agent: _"
        )


def test_with_alerts_only_a_turn_to_judge_is_printed_with_the_nudges_so_far(task):
    def alerts():
        return task.clone.rolling("watch", "--seconds", "0", "--alerts").splitlines()

    caveat = "Note that refunds are not capped."
    task.log(prompt("Cap it"), edit(TAX), command(), reply("I capped it. " * 200 + caveat))
    assert alerts() == []
    task.clone.rolling("note", "--catch", "The brief gave no rule.")
    task.turn("Commit")
    task.turn("Thanks")
    turn, judgement = alerts()
    assert asked([turn]) == ["Commit"]
    assert f'its caveat: "{caveat}" | your nudges so far: "The brief gave no rule."' in judgement
    assert alerts() == []


@pytest.mark.lengthy(oldest=True)
def test_no_turn_is_dropped_or_repeated_across_time_limits_kills_and_a_second_watch(task):
    task.turn("a")
    first, renew = rest(task.watch("--seconds", "0.1"))
    assert asked([first]) == ["a"] and renew == ENDINGS[Ending.TIME_UP]
    task.turn("b")
    older = task.watch()
    assert asked([older.stdout.readline()]) == ["b"]
    newer = task.watch()
    assert rest(older) == [ENDINGS[Ending.REPLACED]]
    newer.stdout.close()  # its reader has gone, so the next turn cannot be delivered
    task.turn("c")
    assert newer.wait() == 1
    task.watches.remove(newer)
    assert asked(task.news()) == ["c"]


def test_watches_that_start_together_share_out_a_backlog(task):
    task.log(*[event for n in range(300) for event in (prompt(str(n)), reply("Done."))])
    rivals = [task.watch("--seconds", "0") for _ in range(3)]
    lines = [line for rival in rivals for line in rest(rival)]
    assert sorted(asked(lines), key=int) == [str(n) for n in range(300)]


def test_under_the_host_a_backlog_comes_in_batches_that_it_will_take(task):
    for n in range(7):
        task.turn(str(n))
    *batch, renew = rest(task.watch("--seconds", "1e-9", env=HOSTED))
    assert (asked(batch), renew) == (list("01234"), ENDINGS[Ending.TIME_UP])
    assert asked(task.news()) == ["5", "6"]


@pytest.mark.lengthy
def test_a_watch_whose_tutor_has_died_takes_no_more_turns(task):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as tutor:
        task.turn("a")
        orphan = task.watch(env={"CLAUDE_PID": str(tutor.pid)})
        orphan.stdout.readline()
    task.turn("b")
    assert rest(orphan) == []
    # A tutor that could never be seen, as from a sandbox, is not taken for dead.
    sandboxed = task.watch(env={"CLAUDE_PID": str(tutor.pid)})
    assert asked([sandboxed.stdout.readline()]) == ["b"]


@pytest.mark.parametrize("verb", ["close", "cancel", "pause"])
def test_the_watch_ends_with_the_task(task, verb):
    task.turn("a")
    running = task.watch()
    running.stdout.readline()
    task.clone.rolling(verb)
    assert rest(running) == [ENDINGS[Ending.OVER]]
    assert "The watch is over" in task.clone.rolling("watch", code=1)
    if verb == "pause":
        task.clone.rolling("resume")
        task.turn("b")
        assert asked(task.news()) == ["b"]


def test_a_deleted_log_a_torn_line_and_a_clock_set_back(task):
    task.turn("a")
    running = task.watch()
    running.stdout.readline()
    shutil.rmtree(task.logs)
    assert task.clone.data("turns")["turns"] == []
    task.turn("b")
    assert asked([running.stdout.readline()]) == ["b"]
    with (task.logs / "one.log").open("ab") as log:
        log.write(b'[]\n{"t": "x", "task": 1}\n\xff\n{"t": 5, "ta\n')
    task.log(prompt("c"))
    task.clock = itertools.count(1)
    task.log(reply("Late."))
    task.turn("d")
    lines = [running.stdout.readline(), running.stdout.readline()]
    assert asked(lines) == ["c", "d"] and "Late." in lines[0]


@pytest.mark.lengthy
def test_thousands_of_turns_fit_the_inline_limit_and_can_all_be_read(task):
    for n in range(1, 3001):
        task.turn(f"{n} " + "word " * 700, edit(TAX if n % 100 else "README.md"))
    task.clone.write({TAX: task.clone.read(TAX) + "# a long change\n" * 5000})
    done = task.clone.rolling("context", "done")
    assert len(done) < 25_000 and "## Now" in done
    first, last, outside = map(
        int, re.search(r"turns (\d+) to (\d+), of which (\d+)", done).groups()
    )
    shown = [int(number) for number in re.findall(r"(?m)^Turn (\d+),", done)]
    assert shown == [*range(1, first), *range(last + 1, 3001)] and first > 5
    assert outside == 29

    page = task.clone.rolling("turns", first)
    whole = re.findall(r'(?m)^Turn (\d+), session one \| learner: "\1(?: word){700}"', page)
    assert len(page) < 25_000 and whole[0] == str(first)
    assert f"`rolling turns {first + len(whole)}` goes on" in page
    assert [len(task.clone.data("turns", n)["turns"]) for n in (3000, 3001)] == [1, 0]


@pytest.mark.lengthy(oldest=True)
def test_the_ledger_holds_the_tutors_own_catches_in_this_task_alone(sample):
    def catches():
        done = sample.rolling("context", "done")
        assert "No coding session was logged" in done
        return done.split("## Your own catches")[1].split("\n## ")[0]

    task = Task(sample, "briefing-an-agent")
    task.clone.rolling("note", "The learner saw the missing test")
    task.clone.rolling("note", "--catch", "Pointed out the edit to the slip")
    assert "edit to the slip" in catches() and "missing test" not in catches()
    task.clone.rolling("restart")
    assert catches().startswith("\nNone recorded.")


def test_a_write_task_has_nothing_to_watch(sample):
    sample.rolling("open", "invoice-tax")
    sample.rolling("begin")
    assert "Only a direct task" in sample.rolling("watch", code=1)


@pytest.mark.parametrize(
    "change, later, verb",
    [
        ("free-shipping", "free-shipping-fix", "rewrote some of its lines"),
        ("price-cache", "price-cache-revert", "reverted it"),
    ],
)
def test_a_review_shows_the_change_first_and_what_followed_only_at_the_end(
    sample, change, later, verb
):
    change, later, name = commit(sample.root, change), commit(sample.root, later), change
    Task(sample, "reviewing-changes", "--task", f"review-{name}")
    patches = [sample.git("show", "--format=", "-U0", each, "--", "shop") for each in (change, "@")]
    assert patches[0] and patches[0] == patches[1]
    lesson = sample.rolling("context", "lesson")
    assert "git show HEAD" in lesson and later[:7] not in lesson and "What followed" not in lesson
    done = sample.rolling("context", "done").split("## What followed in history")[1]
    assert f"{later[:10]} {verb}" in done and "```diff" in done
    assert sample.git("log", "-1", "--format=%s", later) in done
    assert re.search(r"## The maintainers' comments\n.*(gh|GitHub|pull request)", done)


def test_an_architect_gets_the_corpus_the_churn_and_the_coupling(sample):
    Task(sample, "billing-design")
    commits = sample.git("rev-list", "--count", "main", "--", "shop/billing/tax.py")
    for skill in ("lesson", "done"):
        text = sample.rolling("context", skill)
        sections = {part.split("\n")[0].split(":")[0]: part for part in text.split("\n## ")}
        assert "Legacy: `shop/billing/ledger_export.py`" in sections["Code to follow and to avoid"]
        assert f"- shop/billing/tax.py: {commits}\n" in sections["Churn"]
        assert "- shop/billing/" not in sections["Coupling"]
