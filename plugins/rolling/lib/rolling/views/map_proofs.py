"""What came of proving a map, or of a probe. Only what needs the author is said."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rolling.authoring.claims import TestedClaim
from rolling.authoring.proving import MapProof, Proofs
from rolling.exercises.proof import FailedProof, Proof, ProofResult
from rolling.exercises.size import Size
from rolling.languages.results import Run
from rolling.maps.model import Task
from rolling.text import clip, counted, fenced, joined, listing, quoted, short, tail, telling_line

_NOTHING = (
    "Nothing was proven, since there is no task, commit in `fixes` or claim here. "
    "`rolling-map outline` finds each lesson an exercise."
)


def report(
    found: MapProof, leaks: list[tuple[Task, str, str]], *, verbose: bool
) -> tuple[str, dict[str, Any]]:
    bare = found.without_exercise()
    rows = [(t.lesson or "-", t.slug, proof.verdict, proof.start) for t, proof in found.proofs]
    asked = [row for row, (task, _) in zip(rows, found.proofs) if verbose or not task.lesson]
    notes = [*_unstated(found.proofs)]
    notes += [f"{task.slug}: {where} gives away {secret!r}." for task, where, secret in leaks]
    notes += _failed_claims(found.claims)
    notes += [f"{slug}: its `check` does not pass here. {fault}" for slug, fault in found.setups]
    notes += [
        f"{one.lesson}: took {listing(one.removed)} out of `fixes`, and "
        + (f"put in {listing(one.added)}." if one.added else "found no other commit that holds.")
        for one in found.pruned
    ]
    why = [
        (s, f"none of its {n} holds" if n else "it lists no task or fix") for s, n in bare.items()
    ]
    text = joined(
        _table(("Lesson", "Task", "Verdict", "Start"), asked),
        *causes(found.proofs, verbose=verbose),
        "\n".join(notes),
        _table(("Lessons with no exercise", "Why"), why),
        _summary(found),
    )
    return text, {
        "results": [_data(*each) for each in found.proofs],
        "unfinished": found.unfinished,
        "no_exercise": list(bare),
        "usable": found.usable,
        "total": len(found.groups),
        "claims": [
            {"lesson": one.lesson, "test": str(one.claim), "holds": not one.fault}
            | {"reason": one.fault}
            for one in found.claims
        ],
        "reused": found.reused,
        "failed_checks": [{"lesson": slug, "reason": fault} for slug, fault in found.setups],
        "leaks": [{"task": task.slug, "in": where, "text": text} for task, where, text in leaks],
        "pruned": [
            {"lesson": one.lesson, "removed": one.removed, "added": one.added}
            for one in found.pruned
        ],
    }


def causes(proofs: Sequence[tuple[Task, ProofResult]], *, verbose: bool = False) -> Iterator[str]:
    """The failures, in groups whose reasons differ only in names and numbers."""
    groups: dict[tuple[str, str], list[tuple[Task, FailedProof]]] = {}
    for task, proof in proofs:
        if isinstance(proof, Proof):
            continue
        key = (proof.verdict, proof.reason if verbose else _general(_gist(proof)))
        groups.setdefault(key, []).append((task, proof))
    for group in groups.values():
        slugs, proof = list(dict.fromkeys(task.slug for task, _ in group)), group[0][1]
        whole = verbose or proof.command_fails or len(proofs) == 1
        reason = clip(proof.reason, max(200, 12_000 // len(groups))) if whole else _gist(proof)
        alike = any(_gist(other) != _gist(proof) for _, other in group)
        yield f"{proof.verdict}: {listing(slugs, 12)}.{' The first:' * alike}\n{quoted(reason)}"


def probed(runs: list[Run]) -> tuple[str, dict[str, Any], bool]:
    parts, sound = [], []
    for run in runs:
        sound.append(
            not (run.code or run.timed_out or run.failures) and run.named <= bool(run.passed)
        )
        ended = "was stopped at its time limit" if run.timed_out else f"exited {run.code}"
        counts = f"{len(run.passed)} passed, {len(run.failed)} failed, {len(run.skipped)} skipped"
        lines = [f"`{run.line}` {ended}{f': {counts}' * run.named}."]
        lines += [f"DID NOT LOAD OR START: {telling_line(why.message)}" for why in run.errors]
        lines += [f"FAILED {test}: {telling_line(why.message)}" for test, why in run.failed.items()]
        lines += [f"SKIPPED {listing(run.skipped, 5)}"] * bool(run.skipped)
        output = "" if sound[-1] else fenced(tail(run.output, 6000 // len(runs)))
        parts.append(joined("\n".join(lines[:40]), output))
    data = [
        {"command": run.line, "code": run.code, "passed": run.passed, "failed": list(run.failed)}
        for run in runs
    ]
    return joined(*parts), {"runs": data}, all(sound)


def _general(reason: str) -> str:
    return re.sub(r"`[^`]*`|\S*\w[/.]\w\S*|\b[0-9a-f]*\d[0-9a-f]*\b", "", reason)


def _failed_claims(claims: list[TestedClaim]) -> Iterator[str]:
    groups: dict[str, list[TestedClaim]] = {}
    for one in (one for one in claims if one.fault):
        groups.setdefault(_general(one.fault), []).append(one)
    for first, *rest in groups.values():
        yield f"{first.lesson}: a claim rests on `{first.claim}`. {first.fault}"
        if rest:
            others = [f"{one.lesson} ({one.claim.name})" for one in rest]
            yield f"  Likewise: {listing(others, 12)}."


def _gist(proof: FailedProof) -> str:
    return telling_line(proof.output) or short(proof.reason.partition("\n")[0], 300)


def _unstated(proofs: Proofs) -> Iterator[str]:
    for task, proof in proofs:
        if isinstance(proof, FailedProof):
            continue
        for what, needed, show in (("names", proof.names, str), ("texts", proof.texts, repr)):
            lacking = [show(one) for one in needed if one not in task.brief]
            if lacking and (task.file or not task.lesson):
                yield f"{task.slug} needs these {what} in its brief: {listing(lacking, 30)}."


def _summary(found: MapProof) -> str:
    total, sound = len(found.groups), sum(not one.fault for one in found.claims)
    if not (total or found.claims or found.unfinished):
        return _NOTHING
    said = [f"{found.usable} of {total} usable."] * bool(total)
    said += [f"{sound} of {counted(len(found.claims), 'claim')} held."] * bool(found.claims)
    if found.reused:
        said.append(
            f"{counted(found.reused, 'proof')} stood from before, with this commit and these "
            "commands. Use `--again` if the environment has changed."
        )
    if found.unfinished:
        said.append(
            f"{total - len(found.tried) or 'More'} still to prove: run this again to go on."
        )
    elif not found.pruned and any(task.lesson and not task.file for task in found.failed):
        said.append("`--prune` replaces the `fixes` that the code has moved on from.")
    return " ".join(said)


def _data(task: Task, proof: ProofResult) -> dict[str, Any]:
    data = {
        "lesson": task.lesson,
        "task": task.slug,
        "rebuild": task.rebuild,
        "fix": proof.fix,
        "verdict": proof.verdict,
        "start": proof.start,
        "reason": proof.reason,
        "usable": isinstance(proof, Proof),
    }
    if isinstance(proof, FailedProof):
        lists = ("scope", "tests", "checks", "held", "names", "texts")
        return {**data, **{key: [] for key in lists}, "size": None, "lines": 0}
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


def _table(heads: tuple[str, ...], body: Iterable[tuple[str, ...]]) -> str:
    rows = [heads, *body]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(lines) if rows[1:] else ""
