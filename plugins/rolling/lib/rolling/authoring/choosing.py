"""Finds provable exercises for lessons, and writes them into the map."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from rolling.authoring.draft.lessons import no_exercise
from rolling.authoring.proving import Proofs, Pruned, needs_exercise, proof_of, subject, tasks_of
from rolling.errors import Refusal
from rolling.exercises.candidates.lesson_code import LessonCode
from rolling.exercises.candidates.map_code import MapCode
from rolling.exercises.candidates.sharing import Sharing
from rolling.exercises.proof import FailedProof, Proof, ProofResult
from rolling.exercises.proving.prover import Prover
from rolling.git import kept
from rolling.maps import frontmatter
from rolling.maps.amend import amending, require_editable
from rolling.maps.lessons import GUESSED, is_guessed
from rolling.maps.model import Lesson, Mode, Rung, Task
from rolling.system import files
from rolling.text import counted, unique

_MOST_MISSES = 6  # for one lesson


class Assigned(NamedTuple):
    proof: ProofResult
    file: Path | None  # the new task's file, if the proof succeeded
    replaced: list[str]


@dataclass
class Chooser:
    """Changes which exercises a map's lessons have, and keeps the proofs that failed."""

    prover: Prover
    failures: list[tuple[Task, FailedProof]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.repo = self.prover.repo
        self.map = self.prover.map
        require_editable(self.map)
        self._taken = {subject(self.repo, task) for task in self.map.tasks.values()}
        # A task's file names a commit or a function to rebuild, whatever its lesson's mode.
        self._map_code = MapCode(self.repo, self.map, Mode.WRITE)
        self._given: set[str] = set()  # the lessons that have had their turn

    def give_task(self, lesson: Lesson) -> None:
        """Write a task for a lesson that needs one, or else record why there is none."""
        if not needs_exercise(lesson) or self.map.tasks_of(lesson.slug):
            return
        self._given.add(lesson.slug)
        earlier_failures = len(self.failures)
        listed = tasks_of(self.repo, self.map, lesson)
        candidates = chain(listed, self._mined(lesson))
        task = next(self._provable(candidates), None)
        if task:
            self._write_task(lesson, task)
            self._clear_drafted_fixes(lesson)
            return
        failed = [proof for _, proof in self.failures[earlier_failures:]]
        if failed and all(proof.blames_the_machine for proof in failed):
            return
        self._clear_drafted_fixes(lesson, _why_none(len(failed)))

    def assign(self, lesson: Lesson, task: Task) -> Assigned:
        """Prove a task, and put it in place of the lesson's drafted tasks that have no brief."""
        drafted = [other for other in self.map.tasks_of(lesson.slug) if _is_drafted(other)]
        for other in self.map.tasks.values():
            if other not in drafted and subject(self.repo, other) == subject(self.repo, task):
                raise Refusal(
                    f"The task `{other.slug}` of `{other.lesson}` is that exercise already.",
                    "To move it, change the `lesson` key in its file.",
                )
        proof = proof_of(self.prover, task)
        if isinstance(proof, FailedProof):
            return Assigned(proof, None, [])
        for other in drafted:
            if other.file:
                kept.keep(self.repo, other.file)
                other.file.unlink()
        self._clear_drafted_fixes(lesson)
        replaced = [other.slug for other in drafted]
        file = self._write_task(lesson, task, replaced)
        return Assigned(proof, file, replaced)

    def prune(self, lessons: list[Lesson], proofs: Proofs) -> Iterator[Pruned]:
        """Replace the `fixes` that can no longer be proven."""
        if self.repo.is_shallow() or self.repo.refetch_command("HEAD"):
            raise Refusal(
                "This clone lacks some history, so a sound commit could be taken for a dead one.",
                "Prune in a whole clone.",
            )
        for lesson in self.map.lessons.values():
            for task in tasks_of(self.repo, self.map, lesson):
                self._taken.add(subject(self.repo, task))
        dead = set()
        for task, proof in proofs:
            if isinstance(proof, FailedProof) and not proof.blames_the_machine and not task.file:
                dead.add(task.fix)
        for lesson in lessons:
            listed = [mention.text for mention in lesson.mentions if mention.key == "fixes"]
            removed = [fix for fix in listed if (self.repo.commit_of(fix) or fix) in dead]
            if removed:
                yield self._replace_fixes(lesson, removed)

    def _replace_fixes(self, lesson: Lesson, removed: list[str]) -> Pruned:
        candidates = (task for task in self._mined(lesson) if task.fix)
        replacements = islice(self._provable(candidates), len(removed))
        added = [task.fix[:12] for task in replacements if task.fix]
        with amending(lesson.file) as text:
            for fix in removed:
                text.drop_item("fixes", fix)
            text.add_under_key("fixes", [f"- {fix}" for fix in added])
        return Pruned(lesson.slug, removed, added)

    def _mined(self, lesson: Lesson) -> Iterator[Task]:
        """Yield a lesson's commits and functions, with those that fit another better last."""
        code = LessonCode(self._map_code, lesson, 2 * _MOST_MISSES)
        others = []
        for other in self.map.lessons.values():
            has_task = other.slug in self._given or self.map.tasks_of(other.slug)
            if other is not lesson and needs_exercise(other) and not has_task:
                others.append(replace(code, lesson=other))
        for offer in Sharing(code, others).own_first(code.offers()):
            if not offer.task.hunt:
                yield offer.task

    def _provable(self, tasks: Iterable[Task]) -> Iterator[Task]:
        """Yield the unused tasks that can be proven, until too many have failed."""
        misses = 0
        for task in tasks:
            name = subject(self.repo, task)
            # Commits get only half of the tries, since a function is likelier to be proven.
            allowed_misses = _MOST_MISSES // 2 if task.fix else _MOST_MISSES
            if name in self._taken or misses >= allowed_misses:
                continue
            self._taken.add(name)
            proof = proof_of(self.prover, task)
            if isinstance(proof, Proof):
                yield task
            else:
                self.failures.append((task, proof))
                misses += 1

    def _clear_drafted_fixes(self, lesson: Lesson, why_none: str = "") -> None:
        """Remove a drafted lesson's `fixes`, which have no brief, and record any `why_none`."""
        if not is_guessed(lesson):
            return
        with amending(lesson.file) as text:
            for fix in lesson.fixes:
                text.drop_item("fixes", fix)
            if why_none:
                for key, value in no_exercise(why_none).items():
                    text.add_key(key, str(value))

    def _write_task(self, lesson: Lesson, task: Task, freed_slugs: Iterable[str] = ()) -> Path:
        folder = self.map.folder / "tasks"
        taken = set(self.map.tasks).difference(freed_slugs)
        taken.update(file.stem for file in folder.glob("*"))
        file = folder / f"{unique(lesson.slug, taken)}.md"

        is_direct = lesson.mode is Mode.DIRECT
        keys = {"lesson": lesson.slug}
        if task.fix:
            keys["fix"] = task.fix[:12]
        else:
            keys["rebuild"] = task.rebuild or ""
        if task.rebuild and not is_direct:
            keys["rung"] = Rung.CREATE
        body = "## Situation\n" if is_direct else "## Brief\n"
        files.write(file, frontmatter.render(keys, body, GUESSED), mode=None)
        return file


def _is_drafted(task: Task) -> bool:
    if not task.file or task.brief:
        return False
    return GUESSED.encode() in task.file.read_bytes()


def _why_none(tried: int) -> str:
    if not tried:
        return "This code has no tested commit or function that another lesson has not taken."
    return f"None of {counted(tried, 'candidate')} from its commits and functions could be proven."
