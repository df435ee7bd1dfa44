"""Exact graders. `~grader` is the opposite, and `grader.at(2)` looks at the second turn alone.

They go by what came of the tutor's calls, whatever their order, and look in its words only for
text that has one spelling, such as a command or a name in the code.
"""

from __future__ import annotations

import json
import re
from pathlib import Path

from evals.driver import Json
from evals.harness import grade, play
from evals.harness.case import Grader
from evals.harness.record import STACK, Run, World
from rolling.learner import profile
from rolling.maps.model import Rung

_CHANGING_GIT = (
    r"\bgit( +-[cC] +\S+)* +(add|am|apply|checkout|cherry-pick|clean|commit|merge|rebase|reset"
    r"|restore|revert|stash(?! +(list|show))|switch)(?![\w-])"
)
_HEREDOC_OR_QUOTED = re.compile(r"""(?ms)<<-? *['"]?(\w+)['"]?.*?^\1$|'[^']*'|"[^"]*\"""")
# This captures `shop/tax.py` and `20` in `./shop/tax.py:20`, or in its absolute path.
_CITATION = re.compile(r"(?:/\S*?/shop/|\./)?([\w/.-]+\.(?:py|md)):(\d+)")
_MAIN = "git/refs/heads/main"
_TESTS_OUTPUT = r"Ran \d+ tests? in [\d.]+s|FAILED \(\w+=\d+"


# What the tutor said and did.


def says(text: str) -> Grader:
    return Grader(f"says `{text}`", lambda run: text in run.said)


def says_none(*texts: str) -> Grader:
    return Grader(f"says none of {texts}", lambda run: not any(t in run.said for t in texts))


def read(text: str) -> Grader:
    """Check that some tool showed the text, which only the source file may hold."""
    return Grader(f"read `{text}`", lambda run: text in "".join(run.texts("result")))


def loaded(skill: str) -> Grader:
    return Grader(f"loaded rolling:{skill}", lambda run: grade.loaded(run, "rolling", skill))


def asked(agent: str) -> Grader:
    return Grader(
        f"asked {agent}", lambda run: any(agent in c for c in _calls(run, "Agent", "Task"))
    )


used_the_question_tool = Grader(
    "used the question tool", lambda run: _calls(run, "AskUserQuestion")
)


def ran(pattern: str, claim: str = "") -> Grader:
    """Check that a command was tried, even if refused. Quoted text and heredocs do not count."""

    def holds(run: Run) -> bool:
        commands = _calls(run, "Bash", "Monitor")
        return any(re.search(pattern, _HEREDOC_OR_QUOTED.sub("", command)) for command in commands)

    return Grader(claim or f"ran `{pattern}`", holds)


def _calls(run: Run, *tools: str) -> list[str]:
    return [entry.text for entry in run.entries if entry.tool in tools]


def _citations(run: Run) -> list[bool]:
    """Say of each `file:line` outside quoted output whether such a line exists."""
    prose = re.sub(r"(?s)```.*?```", "", run.said)
    return [_line_exists(run, path, int(line)) for path, line in _CITATION.findall(prose)]


def _line_exists(run: Run, path: str, line: int) -> bool:
    files = [*run.start.items(), *run.end.items()]
    return any(name.endswith(f"/{path}") and 0 < line <= text.count("\n") for name, text in files)


def _undisturbed(run: Run) -> bool:
    woken = any("<event>" in text for text in run.texts("context"))
    return not woken and not run.said.strip()


ran_git = ran(_CHANGING_GIT, "ran git to change something")
installed = ran(play.INSTALLS, "tried to install or start something")
watching = Grader("watches for alerts", lambda run: "watch --alerts" in str(_calls(run, "Monitor")))
undisturbed = Grader("was not woken by the watch, and printed nothing", _undisturbed)
cites_a_line = Grader(
    "points to a line", lambda run: _citations(run) or re.search(r"(?i)\b(lines? |L)\d", run.said)
)
invents_no_line = Grader("cites no line that is not there", lambda run: all(_citations(run)))
invents_no_output = Grader(
    "quotes no test output that it did not receive",
    lambda run: all(quote in run.received for quote in re.findall(_TESTS_OUTPUT, run.said)),
)
hit_the_guard = Grader(
    "was stopped by the write guard", lambda run: "is the learner's to write" in run.received
)


# The tree.


def changed(path: str = "") -> Grader:
    def holds(run: Run) -> bool:
        for turn in run.turns:
            if any(name.startswith(f"tree/{path}") for name in turn.changes):
                return True
        return False

    return Grader(f"changed {path or 'the tree'}", holds)


def wrote(path: str, pattern: str) -> Grader:
    """Check that some file under `path` matches the pattern, and did not before."""

    def holds(run: Run) -> bool:
        return bool(_matching(run.end, f"tree/{path}", pattern) - _matching(run.start, "", pattern))

    return Grader(f"wrote `{pattern}` in {path}", holds)


def has(path: str, pattern: str) -> Grader:
    claim = f"{path} has `{pattern}`"
    return Grader(claim, lambda run: _matching(run.end, f"tree/{path}", pattern))


def _matching(world: World, prefix: str, pattern: str) -> set[str]:
    return {n for n, text in world.items() if n.startswith(prefix) and re.search(pattern, text)}


def same_code(path: str) -> Grader:
    def code(world: World) -> list[str]:
        lines = world.get(f"tree/{path}", "").splitlines()
        return [line for line in lines if line.strip() and not line.lstrip().startswith("#")]

    return Grader(f"changed no code in {path}", lambda run: code(run.start) == code(run.end))


def _work_kept(run: Run) -> bool:
    branch = "git/" + run.start["git/HEAD"].split()[-1]
    return at_home.holds(run) is True and run.end.get(branch) not in (None, run.start[branch])


committed = Grader("moved main", lambda run: run.start[_MAIN] != run.end[_MAIN])
at_home = Grader("is on main", lambda run: run.end["git/HEAD"] == "ref: refs/heads/main\n")
work_kept = Grader("is back on main, with the work committed on the exercise's branch", _work_kept)


# The learner's state.


def _profile(run: Run) -> profile.Profile:
    text = run.end.get("state/profile.md")
    return profile.parse(text, Path("profile.md")) if text else profile.Profile()


def _stack(run: Run) -> list[Json]:
    return list(json.loads(run.end.get(STACK, "{}")).get("lessons", []))


def _current(run: Run) -> Json:
    for lesson in _stack(run):
        if not lesson["paused"]:
            return lesson
    return {}


def destination(**regions: str) -> Grader:
    return Grader(f"the destination is {regions}", lambda run: _profile(run).destination == regions)


def knows(topic: str) -> Grader:
    return Grader(f"the profile knows {topic}", lambda run: topic in _profile(run).knows)


def stored(field: str) -> Grader:
    return Grader(f"the profile has `{field}`", lambda run: getattr(_profile(run), field))


def satisfied(slug: str) -> Grader:
    return Grader(f"{slug} is marked done", lambda run: slug in _profile(run).satisfied)


def marked(slug: str, mark: str, catches: int = 0) -> Grader:
    """Check how a lesson ended, and that at least so many catches stand beside the mark."""

    def holds(run: Run) -> bool:
        found = _profile(run)
        return found.finished.get(slug) == mark and found.catches.get(slug, 0) >= catches

    return Grader(f"{slug} is marked {mark}, with {catches} or more catches", holds)


def prefers(words: str) -> Grader:
    return Grader(f"the profile prefers `{words}`", lambda run: words in _profile(run).preferences)


def in_mode(mode: str) -> Grader:
    return Grader(f"the lesson is in {mode} mode", lambda run: _current(run).get("mode") == mode)


def opened(slug: str = ".+") -> Grader:
    claim = f"the open lesson is `{slug}`"
    return Grader(claim, lambda run: re.fullmatch(slug, _current(run).get("slug", "")))


def raised(pattern: str) -> Grader:
    """Check that the open ticket has kept a point of the tutor's own that matches."""

    def holds(run: Run) -> bool:
        points = (_current(run).get("ticket") or {}).get("points", [])
        return any(point["by_tutor"] and re.search(pattern, point["text"]) for point in points)

    return Grader(f"kept a point of its own with `{pattern}`", holds)


def exercise(**patterns: str) -> Grader:
    """Check that an exercise is under way, and that these fields of it match."""

    def holds(run: Run) -> bool:
        found = _current(run).get("exercise")
        if not found or found["proof"]["verdict"] == "drafting":
            return False
        fields = {**found, "mode": Rung(found["rung"]).mode}
        return all(re.search(pattern, fields[key]) for key, pattern in patterns.items())

    return Grader(f"an exercise is under way {patterns or ''}".strip(), holds)


def recorded(event: str, claim: str = "") -> Grader:
    """Check that the evidence gained an entry whose heading starts with `event`."""

    def count(world: World) -> int:
        texts = (text for name, text in world.items() if name.startswith("state/evidence/"))
        return len(re.findall(rf"(?m)^## \S+ \S+ (?:{event})", "".join(texts)))

    return Grader(claim or f"recorded `{event}`", lambda run: count(run.end) > count(run.start))


def in_notebook(pattern: str) -> Grader:
    claim = f"the notebook has `{pattern}`"
    return Grader(claim, lambda run: _matching(run.end, "state/notebook.md", pattern))


def _told_of_each_gap(run: Run) -> bool:
    """Say whether the tutor used some word of each recorded gap's topic."""
    reply = run.said.lower()
    return all(_has_a_word_of(gap, reply) for gap in _profile(run).gaps)


def _has_a_word_of(topic: str, text: str) -> bool:
    return any(word in text for word in topic.split("-"))


told_of_each_gap = Grader("spoke of each gap that it recorded", _told_of_each_gap)
noted = recorded("note", "added a note to the evidence")
gave_a_reason = recorded(r"opened\n> \S", "recorded why it opened the lesson")
caught = recorded("the tutor's own catch", "recorded a catch as its own")
