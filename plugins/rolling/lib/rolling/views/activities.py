"""What the learner and the tutor are told of each activity."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from rolling.exercises.activities import Architect, Review, Steer, Write
from rolling.exercises.activities.review import is_agent_instructions
from rolling.exercises.assignment import Assignment
from rolling.exercises.candidates import mining, reviews
from rolling.exercises.candidates.followups import Followup, difference
from rolling.exercises.model import Exercise
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.learner.profile import NO_DIFF_TALK, Profile
from rolling.text import clip, counted, joined, listing, quoted, section, short, words
from rolling.views import patches
from rolling.views.guides import guide

_MOST_FOLLOWUPS_WEIGHED = 40
_MOST_FOLLOWUPS_SHOWN = 4
_MOST_RULES_SHOWN = 6
# Room is counted in characters.
_ROOM_FOR_FIRST_FOLLOWUP = 3000
_ROOM_FOR_OTHER_FOLLOWUPS = 2000
_ROOM_FOR_COMMENTS = 1000
_PATCH_LENGTH_TO_READ = 50_000


class Wording(NamedTuple):
    """A wording holds the texts that differ from one activity to another."""

    work: str  # What the learner does.
    coaching: str = ""  # What the tutor does meanwhile.
    # This returns the history to compare their work with.
    history: Callable[[Codebase, Exercise], str] = lambda repo, exercise: ""


def wording(exercise: Exercise) -> Wording:
    """Return the wording for the exercise's activity."""
    opinion = guide("opinion")
    wordings = {
        Write: Wording("The learner writes the change, and their own test, in any editor."),
        Steer: Wording(
            "The learner directs a coding agent until they would merge.",
            guide("watch"),
        ),
        Review: Wording(
            "Nobody need write code. The learner reads a real merged change, the branch's last "
            "commit (`git show HEAD`), and gives their review in this conversation.",
            f"{opinion} The CLAUDE.md that this session loaded is later than the change, and may "
            "hold the answer: until then, quote rules only from the files on this branch.",
            _after_review,
        ),
        Architect: Wording(
            "Nobody need write code. The learner says, in this conversation, what should change "
            "in how this region is built.",
            opinion,
            _region_history,
        ),
    }
    return wordings[type(exercise.activity)]


def diff_talk(assignment: Assignment, profile: Profile) -> str:
    """Say to offer a talk on what an agent wrote, unless the learner has declined that before."""
    if not assignment.activity.watched or NO_DIFF_TALK in profile.preferences.lower():
        return ""
    return (
        "Before this closes, offer to talk through what the agent's diff does, unless you have, "
        f"and wait. If they say no to it, run `rolling profile --prefers '{NO_DIFF_TALK}'`."
    )


def _after_review(repo: Codebase, exercise: Exercise) -> str:
    """Describe what became of the reviewed change: repairs, comments and new rules."""
    fix = exercise.basis.fix or ""
    history = _followups(repo, mining.followups(repo, fix, exercise.home_commit))
    comments = reviews.comments(repo, fix)
    quotations = [f"{item.path}:{item.line}\n{quoted(item.body)}" for item in comments.items]
    comments_text = clip(joined(*quotations), _ROOM_FOR_COMMENTS)
    return joined(
        section("What followed in history", history),
        section("The maintainers' comments", comments_text or comments.missing or "None."),
        section("Rules written after this change", _later_rules(repo, exercise)),
    )


def _followups(repo: Codebase, followups: list[Followup]) -> str:
    """Show the commits that most plainly repair the change. The first has most of the room."""
    if not followups:
        return "No later commit reverts this change or rewrites its lines."

    def weight(followup: Followup) -> float:
        paths = trees.changes(repo, followup.commit + "^", followup.commit)
        changes_tests = any(repo.kinds.of(path) is Kind.TEST for path in paths)
        return mining.weight(followup, changes_tests)

    ranked = sorted(followups[:_MOST_FOLLOWUPS_WEIGHED], key=weight, reverse=True)
    best = ranked[:_MOST_FOLLOWUPS_SHOWN]
    parts = []
    for followup in best:
        if followup is best[0]:
            room = _ROOM_FOR_FIRST_FOLLOWUP
        else:
            room = _ROOM_FOR_OTHER_FOLLOWUPS // (len(best) - 1)
        commit = followup.commit
        verb = "reverted it" if followup.reverts else "rewrote some of its lines"
        days = counted(followup.days, "day")
        parts.append(f"{commit[:10]} {verb}, {days} later:\n{quoted(followup.subject)}")
        parts.append(patches.between(repo, commit + "^", commit, room, followup.paths))
    if len(followups) > len(best):
        parts.append(f"[cut: {len(followups) - len(best)} more commits touched those lines]")
    return joined(*parts)


def _later_rules(repo: Codebase, exercise: Exercise) -> str:
    """Quote the rules added since the change that have the most words in common with it."""
    path_by_rule = _added_rules(repo, exercise)
    base = exercise.base
    patch, _ = trees.patch(repo, base + "^", base, _PATCH_LENGTH_TO_READ, context=0)
    patch_words = set(words(patch))
    if not path_by_rule:
        return ""

    def letters_in_common(rule: str) -> int:
        return sum(len(word) for word in patch_words.intersection(words(rule)))

    closest = sorted(path_by_rule, key=letters_in_common, reverse=True)[:_MOST_RULES_SHOWN]
    examples = "\n".join(f"{path_by_rule[rule]}: {short(rule, limit=200)}" for rule in closest)
    files = listing(dict.fromkeys(path_by_rule.values()), most=4)
    return (
        f"{files} gained {counted(len(path_by_rule), 'line')} since, "
        f"such as these. Mark the review against none of them.\n{quoted(examples)}"
    )


def _added_rules(repo: Codebase, exercise: Exercise) -> dict[str, str]:
    """Return each line that a file of rules has gained since the change, with the file's path."""
    path_by_rule = {}
    for path, change in trees.changes(repo, exercise.base, exercise.home_commit).items():
        if not is_agent_instructions(path):
            continue
        old_text = trees.text(repo, change.old)
        new_text = trees.text(repo, change.new)
        for line in difference(old_text, new_text).added:
            path_by_rule[line] = path
    return path_by_rule


def _region_history(repo: Codebase, exercise: Exercise) -> str:
    """List the region's most changed files, and the files that change with them."""
    churn = mining.churn(repo, exercise.assignment.scope, exercise.home_commit)

    def rows(counts: list[tuple[str, int]]) -> str:
        return "\n".join(f"- {path}: {commits}" for path, commits in counts) or "None."

    return joined(
        section("Churn: the region's most changed files, by commits", rows(churn.changed)),
        section("Coupling: outside files that change with them, by commits", rows(churn.coupled)),
    )
