"""What the learner and the tutor are told of each activity."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from rolling.exercises.activities import Architect, Review, Steer, Write
from rolling.exercises.activities.review import is_rules
from rolling.exercises.candidates import mining, reviews
from rolling.exercises.candidates.followups import Followup, difference
from rolling.exercises.model import Exercise
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.text import clip, counted, joined, listing, quoted, section, short, words
from rolling.views import patches
from rolling.views.guides import guide

_MOST_FOLLOWUPS = 4


class Wording(NamedTuple):
    work: str  # for the learner
    coaching: str = ""  # for the tutor, while they work
    history: Callable[[Codebase, Exercise], str] = lambda *_: ""  # to read their work against


def wording(exercise: Exercise) -> Wording:
    opinion = guide("opinion")
    return {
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
    }[type(exercise.activity)]


def _after_review(repo: Codebase, exercise: Exercise, limit: int = 6000) -> str:
    """What became of the reviewed change. The plainest repair has most of the room."""
    fix = exercise.basis.fix or ""
    later = mining.followups(repo, fix, exercise.home_commit)

    def weight(each: Followup) -> float:
        paths = trees.changes(repo, each.commit + "^", each.commit)
        return mining.weight(each, Kind.TEST in map(repo.kinds.of, paths))

    shown = sorted(later[:40], key=weight, reverse=True)[:_MOST_FOLLOWUPS]
    parts = [] if later else ["No later commit reverts this change or rewrites its lines."]
    for each in shown:
        verb = "reverted it" if each.reverts else "rewrote some of its lines"
        room = limit // 2 if each is shown[0] else limit // 3 // (len(shown) - 1)
        parts.append(
            f"{each.commit[:10]} {verb}, {each.days} day(s) later:\n{quoted(each.subject)}"
        )
        parts.append(patches.between(repo, each.commit + "^", each.commit, room, each.paths))
    if len(later) > len(shown):
        parts.append(f"[cut: {len(later) - len(shown)} more commits touched those lines]")
    comments = reviews.comments(repo, fix)
    said = "\n\n".join(f"{c.path}:{c.line}\n{quoted(c.body)}" for c in comments.items)
    return joined(
        section("What followed in history", joined(*parts)),
        section("The maintainers' comments", clip(said, limit // 6) or comments.missing or "None."),
        section("Rules written after this change", _later_rules(repo, exercise)),
    )


def _later_rules(repo: Codebase, exercise: Exercise) -> str:
    """Those nearest to the change's own words."""
    since = trees.changes(repo, exercise.base, exercise.home_commit)
    texts = {p: [trees.text(repo, side) for side in c] for p, c in since.items() if is_rules(p)}
    added = {line: path for path in texts for line in difference(*texts[path]).added}
    said = set(words(trees.patch(repo, exercise.base + "^", exercise.base, 50_000, context=0)[0]))
    nearest = sorted(added, key=lambda line: -sum(map(len, said.intersection(words(line)))))[:6]
    lines = "\n".join(f"{added[line]}: {short(line, 200)}" for line in nearest)
    return lines and (
        f"{listing(dict.fromkeys(added.values()), 4)} gained {counted(len(added), 'line')} since, "
        f"such as these. Mark the review against none of them.\n{quoted(lines)}"
    )


def _region_history(repo: Codebase, exercise: Exercise) -> str:
    found = mining.churn(repo, exercise.assignment.scope, exercise.home_commit)

    def rows(counts: list[tuple[str, int]]) -> str:
        return "\n".join(f"- {path}: {commits}" for path, commits in counts) or "None."

    return joined(
        section("Churn: the region's most changed files, by commits", rows(found.changed)),
        section("Coupling: outside files that change with them, by commits", rows(found.coupled)),
    )
