"""Reports the results of proving a map, or of a probe. By default it lists only problems."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from rolling.authoring.claims import TestedClaim
from rolling.authoring.flow_proofs import ProvenFlow
from rolling.authoring.proving import Leak, MapProof, Proofs
from rolling.exercises.proof import FailedProof, Proof, ProofResult
from rolling.exercises.size import Size
from rolling.languages.results import Run
from rolling.maps.model import Task
from rolling.text import (
    as_code,
    clip,
    counted,
    error_line,
    fenced,
    joined,
    listing,
    quoted,
    short,
    tail,
)
from rolling.views import strength

_NOTHING_TO_PROVE = (
    "Nothing was proven, since there is no task, commit in `fixes` or claim here. "
    "`rolling-map outline` finds each lesson an exercise."
)
_MOST_SLUGS_LISTED = 12
_MOST_PROBE_LINES = 40
# Room is a budget of characters.
_ROOM_FOR_REASONS = 12_000
_LEAST_ROOM_FOR_REASON = 200
_ROOM_FOR_PROBE_OUTPUT = 6000
_NAME_OR_NUMBER = re.compile(
    r"""
    `[^`]*`                       # code in backticks
    | \S*\w[/.]\w\S*              # a path or a dotted name, such as src/app.py
    | \b[0-9a-f]*\d[0-9a-f]*\b    # a number or a commit's id
    """,
    re.VERBOSE,
)


def report(map_proof: MapProof, leaks: list[Leak], *, verbose: bool) -> tuple[str, dict[str, Any]]:
    """Report the proof of a map. Unless `verbose`, a lesson's proven tasks are only counted."""
    verdict_rows = []
    for task, proof in map_proof.proofs:
        if verbose or not task.lesson:
            verdict_rows.append((task.lesson or "-", task.slug, proof.verdict, proof.start))
    no_exercise_rows = []
    for slug, count in map_proof.without_exercise().items():
        reason = (
            f"{counted(count, 'task')} tried, none proven" if count else "it lists no task or fix"
        )
        no_exercise_rows.append((slug, reason))
    text = joined(
        _table(("Lesson", "Task", "Verdict", "Start"), verdict_rows),
        *causes(map_proof.proofs, verbose=verbose),
        "\n".join(_notes(map_proof, leaks)),
        _table(("Lessons with no exercise", "Why"), no_exercise_rows),
        _summary(map_proof),
    )
    return text, _report_data(map_proof, leaks)


def _notes(map_proof: MapProof, leaks: list[Leak]) -> Iterator[str]:
    """Yield a line for each problem other than a failed proof, and for each pruned lesson."""
    yield from _missing_from_briefs(map_proof.proofs)
    yield from _weak_tests(map_proof.proofs)
    for leak in leaks:
        yield f"{leak.task.slug}: {leak.place} gives away {leak.text!r}."
    yield from _failed_claims(map_proof.claims)
    yield from _flow_notes(map_proof.flows)
    for slug, fault in map_proof.failed_checks:
        yield f"{slug}: its `check` does not pass here. {fault}"
    for pruned in map_proof.pruned:
        if pruned.added:
            replacement = f"put in {listing(pruned.added)}"
        else:
            replacement = "found no other commit that can be proven"
        yield f"{pruned.lesson}: took {listing(pruned.removed)} out of `fixes`, and {replacement}."


def _report_data(map_proof: MapProof, leaks: list[Leak]) -> dict[str, Any]:
    return {
        "results": [_result_data(task, proof) for task, proof in map_proof.proofs],
        "unfinished": map_proof.unfinished,
        "no_exercise": list(map_proof.without_exercise()),
        "usable": map_proof.usable,
        "total": len(map_proof.exercises),
        "claims": [_claim_data(tested) for tested in map_proof.claims],
        "flows": [_flow_data(flow) for flow in map_proof.flows],
        "reused": map_proof.reused,
        "failed_checks": [
            {"lesson": slug, "reason": fault} for slug, fault in map_proof.failed_checks
        ],
        "leaks": [{"task": leak.task.slug, "in": leak.place, "text": leak.text} for leak in leaks],
        "pruned": [
            {"lesson": pruned.lesson, "removed": pruned.removed, "added": pruned.added}
            for pruned in map_proof.pruned
        ],
    }


def _flow_notes(flows: list[ProvenFlow]) -> Iterator[str]:
    for flow in flows:
        subject = f"{flow.lesson}: its flow, `{flow.test}`,"
        if flow.fault:
            yield f"{subject} shows nothing. {flow.fault}"
        if flow.not_taken:
            yield f"{subject} no longer goes through {as_code(flow.not_taken)}."
        if flow.not_reached:
            yield f"{subject} does not reach {as_code(flow.not_reached)}, which the lesson names."
        if not flow.was_run:
            yield f"{subject} was not run, since no recorder can follow it."


def _flow_data(flow: ProvenFlow) -> dict[str, Any]:
    return {
        "lesson": flow.lesson,
        "test": flow.test,
        "holds": flow.holds and flow.was_run,
        "reason": flow.fault,
        "missing": flow.not_taken + flow.not_reached,
    }


def _claim_data(tested: TestedClaim) -> dict[str, Any]:
    return {
        "lesson": tested.lesson,
        "test": str(tested.claim),
        "holds": not tested.fault,
        "reason": tested.fault,
    }


def causes(proofs: Sequence[tuple[Task, ProofResult]], *, verbose: bool = False) -> Iterator[str]:
    """Describe the failed proofs, in groups whose reasons differ only in names and numbers."""
    groups: dict[tuple[str, str], list[tuple[Task, FailedProof]]] = {}
    for task, proof in proofs:
        if isinstance(proof, FailedProof):
            cause = proof.reason if verbose else _without_names_and_numbers(_gist(proof))
            groups.setdefault((proof.verdict, cause), []).append((task, proof))

    for group in groups.values():
        _, first = group[0]
        if verbose or first.command_fails or len(proofs) == 1:
            room = max(_LEAST_ROOM_FOR_REASON, _ROOM_FOR_REASONS // len(groups))
            reason = clip(first.reason, room)
        else:
            reason = _gist(first)
        slugs = dict.fromkeys(task.slug for task, _ in group)
        heading = f"{first.verdict}: {listing(slugs, _MOST_SLUGS_LISTED)}."
        if any(_gist(other) != _gist(first) for _, other in group):
            heading += " Their reasons differ. This is the first one's:"
        yield f"{heading}\n{quoted(reason)}"


def probed(runs: list[Run]) -> tuple[str, dict[str, Any], bool]:
    """Return the text and the data of a probe's runs, and whether they all passed."""
    parts = []
    for run in runs:
        parts.append(_describe_run(run))
        if not _passed(run):
            parts.append(fenced(tail(run.output, _ROOM_FOR_PROBE_OUTPUT // len(runs))))
    data = [
        {"command": run.line, "code": run.code, "passed": run.passed, "failed": list(run.failed)}
        for run in runs
    ]
    return joined(*parts), {"runs": data}, all(_passed(run) for run in runs)


def _passed(run: Run) -> bool:
    """Return whether a run succeeded. A runner that names its tests must have passed one."""
    if run.code or run.timed_out or run.failures:
        return False
    return bool(run.passed) or not run.named


def _describe_run(run: Run) -> str:
    ending = "was stopped at its time limit" if run.timed_out else f"exited {run.code}"
    if run.named:
        ending += (
            f": {len(run.passed)} passed, {len(run.failed)} failed, {len(run.skipped)} skipped"
        )
    lines = [f"`{run.line}` {ending}."]
    for error in run.errors:
        lines.append(f"DID NOT LOAD OR START: {error_line(error.message)}")
    for test, failure in run.failed.items():
        lines.append(f"FAILED {test}: {error_line(failure.message)}")
    if run.skipped:
        lines.append(f"SKIPPED {listing(run.skipped, most=5)}")
    omitted = len(lines) - _MOST_PROBE_LINES
    if omitted > 0:
        lines[_MOST_PROBE_LINES:] = [f"... and {omitted} more."]
    return "\n".join(lines)


def _without_names_and_numbers(reason: str) -> str:
    return _NAME_OR_NUMBER.sub("", reason)


def _failed_claims(claims: list[TestedClaim]) -> Iterator[str]:
    """Describe the claims whose tests did not pass, with each cause given once."""
    groups: dict[str, list[TestedClaim]] = {}
    for tested in claims:
        if tested.fault:
            groups.setdefault(_without_names_and_numbers(tested.fault), []).append(tested)
    for first, *others in groups.values():
        yield f"{first.lesson}: a claim rests on `{first.claim}`. {first.fault}"
        if others:
            names = [f"{other.lesson} ({other.claim.name})" for other in others]
            yield f"  Likewise: {listing(names, _MOST_SLUGS_LISTED)}."


def _gist(proof: FailedProof) -> str:
    """Return the one line that best says why a proof failed."""
    first_line = proof.reason.partition("\n")[0]
    return error_line(proof.output) or short(first_line, limit=300)


def _is_listed_fix(task: Task) -> bool:
    """Say whether a task is only a commit in a lesson's `fixes`, and so has no file or brief."""
    return bool(task.lesson) and not task.file


def _missing_from_briefs(proofs: Proofs) -> Iterator[str]:
    """Name what a task's tests expect and its brief does not state."""
    for task, proof in proofs:
        if isinstance(proof, FailedProof) or _is_listed_fix(task):
            continue
        names = [name for name in proof.names if name not in task.brief]
        if names:
            yield f"{task.slug} needs these names in its brief: {listing(names, most=30)}."
        texts = [repr(text) for text in proof.texts if text not in task.brief]
        if texts:
            yield f"{task.slug} needs these texts in its brief: {listing(texts, most=30)}."


def _weak_tests(proofs: Proofs) -> Iterator[str]:
    """Name the exercises that are served though their tests let most wrong answers through."""
    for task, proof in proofs:
        if isinstance(proof, Proof) and proof.strength.is_low:
            found = proof.strength
            yield (
                f"{task.slug} is weak: its tests reject {found.caught} of "
                f"{counted(found.tried, 'wrong version')}. They pass when, {found.unchecked[0]}."
            )


def _summary(map_proof: MapProof) -> str:
    total = len(map_proof.exercises)
    if not (total or map_proof.claims or map_proof.flows or map_proof.unfinished):
        return _NOTHING_TO_PROVE
    sentences = []
    if total:
        sentences.append(f"{map_proof.usable} of {total} usable.")
    if map_proof.claims:
        confirmed = sum(not tested.fault for tested in map_proof.claims)
        sentences.append(f"{confirmed} of {counted(len(map_proof.claims), 'claim')} confirmed.")
    if map_proof.flows:
        confirmed = sum(flow.holds and flow.was_run for flow in map_proof.flows)
        sentences.append(f"{confirmed} of {counted(len(map_proof.flows), 'flow')} confirmed.")
    if map_proof.reused:
        sentences.append(
            f"{counted(map_proof.reused, 'proof')} reused from an earlier run with the same "
            "commit and commands. Use `--again` if the environment has changed."
        )
    if map_proof.unfinished:
        remaining = total - len(map_proof.tried)
        sentences.append(f"{remaining or 'More'} still to prove: run this again to go on.")
    elif not map_proof.pruned and any(_is_listed_fix(task) for task in map_proof.failed):
        sentences.append("`--prune` replaces the `fixes` that can no longer be proven.")
    return " ".join(sentences)


def _table(headings: tuple[str, ...], body: Sequence[tuple[str, ...]]) -> str:
    """Return the rows in aligned columns, or nothing if there are no rows."""
    if not body:
        return ""
    rows = [headings, *body]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = []
    for row in rows:
        cells = [cell.ljust(width) for cell, width in zip(row, widths)]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def _result_data(task: Task, proof: ProofResult) -> dict[str, Any]:
    data = {
        "lesson": task.lesson,
        "task": task.slug,
        "rebuild": task.rebuild,
        "fix": proof.fix,
        "verdict": proof.verdict,
        "start": proof.start,
        "reason": proof.reason,
        "usable": isinstance(proof, Proof),
        "strength": strength.data(proof if isinstance(proof, Proof) else None),
        "unchecked": proof.strength.unchecked if isinstance(proof, Proof) else [],
    }
    if isinstance(proof, FailedProof):
        return {
            **data,
            "scope": [],
            "tests": [],
            "checks": [],
            "held": [],
            "names": [],
            "texts": [],
            "size": None,
            "lines": 0,
        }
    return {
        **data,
        "scope": proof.scope,
        "tests": proof.deciding,
        "checks": [check.line for check in proof.checks],
        "held": list(proof.held),
        "names": proof.names,
        "texts": proof.texts,
        "size": Size.of(proof.lines),
        "lines": proof.lines,
    }
