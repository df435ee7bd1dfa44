"""Today's code with a fix undone, so that what is installed still matches."""

from __future__ import annotations

from contextlib import suppress

from rolling import languages
from rolling.exercises import inline
from rolling.exercises.candidates.followups import difference
from rolling.exercises.proof import NoProof, Proof, Verdict
from rolling.exercises.starts.fix import Fix
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.exercises.starts.undoing import reverse, reverse_code, without_added_text
from rolling.git import trees
from rolling.git.trees import Change, Conflict, Entry
from rolling.languages import Kind, is_migration
from rolling.languages.codebase import Codebase
from rolling.languages.services import is_never_run
from rolling.maps.model import Task

# A few old tests may have been edited since to rely on the fix.
_OLD_TESTS_PER_OWN = 2


class Today(StartSource):
    name = "today"

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        fix = Fix.read(repo, task, head)
        if not repo.is_ancestor(fix.commit, head):
            raise NoProof(Verdict.DOES_NOT_APPLY, "The fix is not in this branch's history.")
        changes = {fix.renamed.get(path, path): change for path, change in fix.changes.items()}
        old_test_paths = task.held or fix.tests(repo)
        test_paths = [fix.renamed.get(path, path) for path in old_test_paths]
        held: trees.Files = dict(trees.entries(repo, head, test_paths))

        code_changes = {}
        edited_tests = {}
        for path, change in changes.items():
            if path not in held and path not in test_paths:
                code_changes[path] = change
            elif path in test_paths and change.old:
                edited_tests[path] = change.new

        # In a file with inline tests, undo the code and the tests separately, each against today's
        # version of the other.
        shared_paths = inline.among(repo, edited_tests)
        for path in shared_paths:
            code_changes[path] = _code_part(repo, path, changes[path], tests=held.get(path))
        undone_code = _undo_code(repo, head, code_changes, test_paths)
        for path in shared_paths:
            held[path] = undone_code[path]
            changes[path] = _tests_part(repo, path, changes[path], code=held[path])
            if not inline.tests(repo, path, held[path]):  # they have since moved to another file
                del held[path]

        red = trees.edited(repo, head, undone_code)
        return Start(
            parent=fix.parent,
            red=red,
            green=repo.tree_of(head),
            held=held,
            edits_that_hide_tests=_edits_that_hide_tests(repo, held, changes),
            moved=fix.renamed,
            paths_in_parent=fix.old_paths,
            cut_from_today=True,
        )

    def confirm(self, repo: Codebase, task: Task, proof: Proof) -> None:
        """Raise `NoProof` if the failing tests are mainly ones that passed before the fix.

        The old lines then no longer fit the code around them, and the start is simply broken.
        """
        old, own = _old_and_own(repo, Fix.read(repo, task, "HEAD"), proof.deciding)
        if own and len(old) > _OLD_TESTS_PER_OWN * len(own):
            reason = f"Undone today, it also breaks {len(old)} tests that passed before it."
            raise NoProof(Verdict.DOES_NOT_APPLY, reason)


def _old_and_own(repo: Codebase, fix: Fix, tests: list[str]) -> tuple[set[str], set[str]]:
    """Return those of these tests that the fix left as they were, and those that it wrote."""
    old = set()
    own = set()
    for old_path in fix.tests(repo):
        change = fix.changes.get(old_path)
        if not change:
            continue
        path = fix.renamed.get(old_path, old_path)
        before, after = trees.text(repo, change.old), trees.text(repo, change.new)
        for test in tests:
            lines = _lines_of_test(path, after, test)
            if lines and lines == _lines_of_test(path, before, test):
                old.add(test)
            elif lines:
                own.add(test)
    return old, own


def _lines_of_test(path: str, text: str, test: str) -> list[str]:
    rest = languages.of(path).without(path, text, [test])
    return sorted(line for line in difference(rest, text).added if line.strip())


def _code_part(repo: Codebase, path: str, change: Change, tests: Entry | None) -> Change:
    """Return a change to a file's code alone, with the same inline tests on both sides."""
    old = inline.joined(repo, path, change.old, tests)
    new = inline.joined(repo, path, change.new, tests)
    return Change(old, new)


def _tests_part(repo: Codebase, path: str, change: Change, code: Entry | None) -> Change:
    """Return a change to a file's inline tests alone, with the same code on both sides."""
    old = inline.joined(repo, path, code, change.old)
    new = inline.joined(repo, path, code, change.new)
    return Change(old, new)


def _edits_that_hide_tests(
    repo: Codebase, held: trees.Files, changes: dict[str, Change]
) -> list[trees.Files]:
    """Return two ways to hide the fix's tests: reverse its edits, or restore the old files."""
    undone_tests = {path: entry for path, entry in held.items() if path in changes}
    for path in undone_tests:
        with suppress(Conflict):
            undone_tests[path] = reverse(repo, held[path], changes[path])
    old_tests = {path: changes[path].old for path in undone_tests}
    return [undone_tests, old_tests]


def _undo_code(
    repo: Codebase, head: str, changes: dict[str, Change], tests: list[str]
) -> trees.Files:
    """Return the edits that take the changes out of today's source files and documents."""
    # Schemas are not undone, so that they match the learner's database. If the fix has only
    # migrations, its models are ordinary source files, and undoing those would break the match.
    schemas = [path for path in changes if repo.kinds.of(path) is Kind.SCHEMA]
    if schemas and all(is_migration(path) for path in schemas):
        reason = "Undoing it would part the models from their migrations."
        raise NoProof(Verdict.DOES_NOT_APPLY, reason)

    todays_files = trees.entries(repo, head, changes)
    edits = {}
    left_as_today = []
    # Manifests and settings stay as they are, to match what is installed.
    for path, change in changes.items():
        now = todays_files.get(path)
        if repo.kinds.of(path) is Kind.DOC:
            edits[path] = _undo_document(repo, now, change)
        elif repo.kinds.of(path) is Kind.SOURCE:
            try:
                edits[path] = reverse_code(repo, path, now, change)
            except Conflict:
                if _is_tested_code(repo, path, tests):
                    raise _changed_too_much(path) from None
                left_as_today.append(path)
    if left_as_today and not any(_is_tested_code(repo, path, tests) for path in edits):
        raise _changed_too_much(left_as_today[0])
    return edits


def _undo_document(repo: Codebase, now: Entry | None, change: Change) -> Entry | None:
    try:
        return reverse(repo, now, change)
    except Conflict:
        return without_added_text(repo, now, change)


def _is_tested_code(repo: Codebase, path: str, tests: list[str]) -> bool:
    """Say whether a file is the product's code in the tests' language.

    That must be undone whole. A style sheet, a translation or a browser test may stay as it is.
    """
    if not repo.kinds.is_product(path) or is_never_run(path, None):
        return False
    return languages.is_code(path) and languages.of(path) in map(languages.of, tests)


def _changed_too_much(path: str) -> NoProof:
    return NoProof(Verdict.DOES_NOT_APPLY, f"{path} has changed too much since.")
