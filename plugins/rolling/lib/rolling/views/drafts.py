"""What `rolling-map draft` added and what `rolling-map mine` found, as text and as data."""

from __future__ import annotations

from typing import Any

from rolling.authoring.draft.drafter import DraftAdditions
from rolling.authoring.draft.trials import as_trials
from rolling.authoring.personal import PersonalDraft
from rolling.authoring.revising import Revised
from rolling.exercises.candidates.ranking import FunctionOption
from rolling.exercises.candidates.reviews import Comments
from rolling.exercises.candidates.scoring import Candidate
from rolling.exercises.size import Size
from rolling.languages.checkers import finding
from rolling.languages.project import Purpose
from rolling.learner import agreed
from rolling.maps.model import DEPTHS, Map
from rolling.maps.personal import Trial
from rolling.text import as_code, counted, listing
from rolling.views import project_checks
from rolling.views.withheld import GIVE_ONE, not_run

_SHALLOW = "This clone is shallow. `git fetch --unshallow` gives more history to mine."
_MOST_FOLLOWUPS = 4
_MOST_REGIONS = 20


def drafted(
    added: DraftAdditions, map_: Map, tried: list[Trial], notices: list[str], shallow: bool
) -> tuple[str, dict[str, Any]]:
    """Report what a draft added to the map, and how its test commands did."""
    additions = _additions_by_kind(added)
    every_trial = tried + as_trials(added.withheld)
    folder = map_.folder
    unrun = finding.unrun(added.tree, map_.also_verify_shells)
    data = {"added": additions, "tried": [trial.dump() for trial in every_trial]}
    data |= project_checks.data(map_, unrun)
    withheld = not_run(added.withheld, "Put one that is safe under `commands` in map.md.")
    checks = project_checks.lines(map_, unrun)
    if not any(additions.values()):
        headline = f"The map in {folder} has all that a draft would add."
        return "\n".join([headline, *withheld, *checks]), data

    lines = [f"Added to {folder}:"]
    for kind, names in additions.items():
        if names:
            lines.append(f"  {kind.replace('_', '-')} ({len(names)}): {listing(names, most=60)}")
    lines += [_describe_trial(trial) for trial in tried]
    lines += notices + withheld + checks
    unconfirmed = [trial.shell for trial in tried if trial.fault]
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
    if shallow:
        lines.append(_SHALLOW)
    return "\n".join(lines), data


def _additions_by_kind(added: DraftAdditions) -> dict[str, list[str]]:
    def operations(purpose: Purpose) -> list[str]:
        return [guess.shell for guess in added.operations if guess.purpose is purpose]

    return {
        "regions": [region.name for region in added.regions],
        "lessons": [lesson.slug for lesson in added.lessons],
        "commands": [guess.shell for guess in added.commands],
        "operations": operations(Purpose.OPERATION),
        "destructive": operations(Purpose.DESTRUCTIVE),
        "never_run": added.never_run,
        "sections": added.sections,
        "fixes": added.fixed,
    }


def personal(draft: PersonalDraft, goal_route: list[str]) -> tuple[str, dict[str, Any]]:
    """Report a personal map, and whether its tests run on this machine.

    The lines of a goal's route take the place of the list of all lessons.
    """
    map_ = draft.map
    tried = draft.preflight.tried
    map_trials = [trial for trial in tried if trial.shell in map_.commands.values()]
    flows = [lesson for lesson in map_.lessons.values() if lesson.flow]
    lines = [
        f"Your personal map of {map_.name} has {counted(len(map_.lessons), 'lesson')}, and "
        f"{len(flows)} of them follow a recorded run. No maintainer has reviewed it.",
        f"It is in {map_.folder}, outside the clone.",
    ]
    if goal_route:
        regions = listing(map_.regions, most=_MOST_REGIONS)
        lines += [*goal_route, f"`rolling lessons` lists them all. The regions are {regions}."]
    else:
        lines += _lessons_by_region(map_)
    lines += [_describe_trial(trial) for trial in map_trials]
    lines += draft.notices
    if not draft.preflight.failed:
        lines += unrecorded(draft.preflight.unrecorded or 0, "rolling draft")
    lines += not_run(draft.withheld, GIVE_ONE)
    lines += project_checks.lines(map_, draft.unrun_checks)
    if map_.never_run:
        lines.append(agreed.never_run_sentence(map_.never_run))

    consequence = "so for now there are walkthroughs and reviews, and no exercise to write."
    if draft.waiting:
        lines.append(
            f"Nothing was run, since {as_code(draft.waiting)} has yet to be agreed to. "
            "Run `rolling draft` again to see its steps and try it."
        )
    elif not map_.commands:
        advice = "" if draft.withheld else GIVE_ONE  # A withheld command has had this advice.
        lines.append(f"There is no test command, {consequence} {advice}")
    elif draft.preflight.failed:
        lines.append(
            f"The tests do not run here, {consequence} "
            "`rolling draft` tries again, and `rolling draft --test COMMAND` takes your command."
        )
    elif all(trial.fault for trial in map_trials):
        lines.append("The first exercise will show whether the tests run.")
    data = {
        "folder": str(map_.folder),
        "lessons": list(map_.lessons),
        "commands": map_.commands,
        "added": draft.added,
        "never_run": map_.never_run or [],
        "tried": [trial.dump() for trial in tried],
        **project_checks.data(map_, draft.unrun_checks),
    }
    return "\n".join(lines).strip(), data


def _lessons_by_region(map_: Map) -> list[str]:
    lines = []
    for region in map_.regions:
        lessons = [lesson for lesson in map_.lessons.values() if lesson.region == region]
        lines.append(f"{region}:")
        for lesson in sorted(lessons, key=lambda each: DEPTHS.index(each.depth)):
            basis = "" if lesson.flow else " (read, not run)"
            lines.append(f"  {lesson.slug}: {lesson.title}{basis}")
    return lines


def unrecorded(count: int, command: str) -> list[str]:
    """Say how many test files are not recorded yet, if any are, and how to go on."""
    if not count:
        return []
    return [f"Not recorded yet: {counted(count, 'test file')}. `{command}` adds more flows."]


def revised(done: Revised) -> tuple[str, dict[str, Any]]:
    """Report a revision of a personal map."""
    data = {
        "retitled": done.retitled,
        "merged": done.merged,
        "dropped": done.dropped,
        "added": done.added,
    }
    lines = [f"{what.title()}: {listing(slugs, most=40)}." for what, slugs in data.items() if slugs]
    return "\n".join(lines), data


def _describe_trial(trial: Trial) -> str:
    if not trial.fault:
        return f"`{trial.shell}` passed a test."
    outcome = "failed" if trial.ran else "was not judged"
    return f"`{trial.shell}` {outcome}: {trial.fault}"


def mined(
    candidates: list[Candidate], for_review: bool, comments: Comments | None, shallow: bool
) -> tuple[str, dict[str, Any]]:
    """Report the commits that would make good exercises, and any review comments."""
    if candidates:
        lines = [_describe_candidate(candidate) for candidate in candidates]
    elif for_review:
        lines = ["No small commit here was later repaired or reverted."]
    else:
        lines = ["No small commit here changes both source and tests."]
    data: dict[str, Any] = {"candidates": [_candidate_data(candidate) for candidate in candidates]}
    if comments:
        lines += ["", comments.missing or "Review comments, as their writers typed them:"]
        for comment in comments.items:
            body = " ".join(comment.body.split())
            lines.append(f"{comment.path}  {comment.url}\n    {body}")
        data["comments"] = [
            {"path": comment.path, "line": comment.line, "body": comment.body, "url": comment.url}
            for comment in comments.items
        ]
        data["comments_missing"] = comments.missing
    if shallow:
        lines.append(_SHALLOW)
    return "\n".join(lines), data


def functions(options: list[FunctionOption]) -> tuple[str, dict[str, Any]]:
    """Report the functions that would be good to write again."""
    lines = []
    candidates = []
    for option in options:
        lines.append(f"{option.function} ({counted(option.lines, 'line')})")
        lines.append(f"    tests: {listing(option.tests)}")
        candidates.append(
            {
                "function": option.function,
                "lines": option.lines,
                "tests": option.tests,
                "size": Size.of(option.lines),
                "score": option.score,
            }
        )
    text = "\n".join(lines) or "No test names a function here, or its callers."
    return text, {"candidates": candidates}


def _candidate_data(candidate: Candidate) -> dict[str, Any]:
    followups = [
        {
            "commit": followup.commit,
            "subject": followup.subject,
            "reverts": followup.reverts,
            "paths": followup.paths,
            "days": followup.days,
        }
        for followup in candidate.followups
    ]
    return {
        "fix": candidate.fix,
        "subject": candidate.subject,
        "tests": candidate.tests,
        "scope": candidate.scope,
        "lines": candidate.lines,
        "score": candidate.score,
        "followups": followups,
    }


def _describe_candidate(candidate: Candidate) -> str:
    size = "not in this partial clone" if candidate.lines is None else f"{candidate.lines} lines"
    lines = [f"{candidate.fix[:12]}  {candidate.subject}", f"{listing(candidate.scope)} ({size})"]
    if candidate.tests:
        lines.append(f"tests: {listing(candidate.tests)}")
    for followup in candidate.followups[:_MOST_FOLLOWUPS]:
        verb = "reverted" if followup.reverts else "repaired"
        commit = f"{followup.commit[:12]}  {followup.subject}"
        lines.append(f"{verb} after {followup.days} days by {commit}")
    return "\n    ".join(lines)
