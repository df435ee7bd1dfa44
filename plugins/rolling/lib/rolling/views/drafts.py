"""What `rolling-map draft` added and what `rolling-map mine` found, as text and as data."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rolling.authoring.draft.drafter import DraftAdditions
from rolling.authoring.draft.trials import as_trials
from rolling.authoring.personal import PersonalDraft
from rolling.exercises.candidates.mining import Candidate
from rolling.exercises.candidates.ranking import FunctionOption
from rolling.exercises.candidates.reviews import Comments
from rolling.exercises.size import Size
from rolling.languages.project import Guess, Purpose
from rolling.learner import agreed
from rolling.maps.personal import Trial
from rolling.text import as_code, counted, listing

GIVE_ONE = "Give one that is safe with `rolling draft --test COMMAND`."
_SHALLOW = "This clone is shallow. `git fetch --unshallow` gives more history to mine."


def drafted(
    added: DraftAdditions, folder: Path, tried: list[Trial], notices: list[str], shallow: bool
) -> tuple[str, dict[str, Any]]:
    data = {
        "regions": [region.name for region in added.regions],
        "lessons": [lesson.slug for lesson in added.lessons],
        "commands": [guess.shell for guess in added.commands],
        "operations": [g.shell for g in added.operations if g.purpose is Purpose.OPERATION],
        "destructive": [g.shell for g in added.operations if g.purpose is Purpose.DESTRUCTIVE],
        "never_run": added.never_run,
        "sections": added.sections,
        "fixes": added.fixed,
    }
    every_trial = tried + as_trials(added.withheld)
    whole = {"added": data, "tried": [one.dump() for one in every_trial]}
    withheld = not_run(added.withheld, "Put one that is safe under `commands` in map.md.")
    if not any(data.values()):
        return "\n".join([f"The map in {folder} has all that a draft would add.", *withheld]), whole
    lines = [f"Added to {folder}:"]
    for what, new in data.items():
        if new:
            lines.append(f"  {what.replace('_', '-')} ({len(new)}): {listing(new, 60)}")
    lines += [*map(_trial, tried), *notices, *withheld]
    unconfirmed = [one.shell for one in tried if one.fault]
    if unconfirmed:
        lines.append(
            f"Kept, though no test was seen to pass: {as_code(unconfirmed)}. "
            "Get it to pass by hand, or correct it in map.md, before you prove anything."
        )
    if not added.tested and not withheld:
        lines.append("No test command was found. Exercises need one.")
    lines.append(
        "Each guess is marked `guessed`. Read the commands and operations in map.md first. Then "
        "`rolling-map outline` finds each lesson an exercise that holds."
    )
    return "\n".join(lines + [_SHALLOW] * shallow), whole


def personal(done: PersonalDraft) -> tuple[str, dict[str, Any]]:
    map_, tried = done.map, done.preflight.tried
    of_the_map = [one for one in tried if one.shell in map_.commands.values()]
    lines = [
        f"Your personal map of {map_.name} has {counted(len(map_.lessons), 'lesson')}, in these "
        f"regions: {listing(map_.regions, 20)}. No maintainer has reviewed it.",
        f"It is in {map_.folder}, outside the clone.",
        *map(_trial, of_the_map),
        *done.notices,
        *not_run(done.withheld, GIVE_ONE),
    ]
    if map_.never_run:
        lines.append(agreed.never_run_sentence(map_.never_run))
    without = "so for now there are walkthroughs and reviews, and no exercise to write."
    if done.waiting:
        lines.append(
            f"Nothing was run, since {as_code(done.waiting)} has yet to be agreed to. "
            "Run `rolling draft` again to see its steps and try it."
        )
    elif not map_.commands:
        lines.append(f"There is no test command, {without} {'' if done.withheld else GIVE_ONE}")
    elif done.preflight.failed:
        lines.append(
            f"The tests do not run here, {without} "
            "`rolling draft` tries again, and `rolling draft --test COMMAND` takes your command."
        )
    elif all(one.fault for one in of_the_map):
        lines.append("The first exercise will show whether the tests run.")
    data = {"folder": str(map_.folder), "lessons": list(map_.lessons), "commands": map_.commands}
    data |= {"added": done.added, "never_run": map_.never_run or []}
    return "\n".join(lines).strip(), {**data, "tried": [one.dump() for one in tried]}


def not_run(withheld: list[Guess], advice: str) -> list[str]:
    """Say why the project's own test commands are not used, and how to give another."""
    lines = [
        f"`{guess.shell}`, from {guess.origin}, is not run, since {guess.withheld}."
        for guess in withheld
    ]
    if lines:
        lines.append(f"No other is guessed, as it could run the tests on real data. {advice}")
    return lines


def _trial(one: Trial) -> str:
    outcome = "failed" if one.ran else "was not judged"
    verdict = f"{outcome}: {one.fault}" if one.fault else "passed a test."
    return f"`{one.shell}` {verdict}"


def mined(
    found: list[Candidate], review: bool, said: Comments | None, shallow: bool
) -> tuple[str, dict[str, Any]]:
    none = "was later repaired or reverted" if review else "changes both source and tests"
    lines = list(map(_described, found)) or [f"No small commit here {none}."]
    data: dict[str, Any] = {"candidates": list(map(_data, found))}
    if said:
        lines += ["", said.missing or "Review comments, as their writers typed them:"]
        lines += [f"{one.path}  {one.url}\n    {' '.join(one.body.split())}" for one in said.items]
        data["comments"] = [
            {"path": one.path, "line": one.line, "body": one.body, "url": one.url}
            for one in said.items
        ]
        data["comments_missing"] = said.missing
    return "\n".join(lines + [_SHALLOW] * shallow), data


def functions(found: list[FunctionOption]) -> tuple[str, dict[str, Any]]:
    lines = [
        f"{one.function} ({counted(one.lines, 'line')})\n    tests: {listing(one.tests)}"
        for one in found
    ]
    data = [
        {"function": one.function, "lines": one.lines, "tests": one.tests}
        | {"size": Size.of(one.lines), "score": one.score}
        for one in found
    ]
    return "\n".join(lines) or "No test names a function here, or its callers.", {
        "candidates": data
    }


def _data(one: Candidate) -> dict[str, Any]:
    followups = [
        {
            "commit": later.commit,
            "subject": later.subject,
            "reverts": later.reverts,
            "paths": later.paths,
            "days": later.days,
        }
        for later in one.followups
    ]
    commit = {"fix": one.fix, "subject": one.subject, "tests": one.tests, "scope": one.scope}
    return {**commit, "lines": one.lines, "score": one.score, "followups": followups}


def _described(one: Candidate) -> str:
    size = "not in this partial clone" if one.lines is None else f"{one.lines} lines"
    lines = [f"{one.fix[:12]}  {one.subject}", f"{listing(one.scope)} ({size})"]
    if one.tests:
        lines.append(f"tests: {listing(one.tests)}")
    for later in one.followups[:4]:
        verb = "reverted" if later.reverts else "repaired"
        lines.append(f"{verb} after {later.days} days by {later.commit[:12]}  {later.subject}")
    return "\n    ".join(lines)
