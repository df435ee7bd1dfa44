"""What a commit's subject line says about the kind of change that it is."""

import re

# These patterns include the emoji that some projects use in place of a word.
_CHORE = re.compile(
    r"\b(refactor|renam|lint|typo|typing|mypy|pyright|ruff|doc(s|umentation)\b|example|unused"
    r"|bump|clean ?up|deprecat|revert|wip\b|perf(ormance)?\b|speed ?up|type (hint|annotation))"
    r"|\b(a|add|code|doc|fix|update) comments?\b|^move\b|^(add|improve|more) tests?\b|♻|✅",
    re.I,
)
# For example "Initial commit", "style: quotes" or "Run formatting".
_BULK_CHANGE = re.compile(
    r"\b(initial|first) (commit|import|check-?in)\b|^style\b[(:]|\b(re-?format|cargo fmt|rustfmt)"
    r"|^((apply|run|fix) )?(code )?format(ted|ting)?( (the|all|source|code ?(base)?|files))*\W*$",
    re.I,
)
_TYPO = re.compile(r"\b(typos?|spelling|misspel\w+|grammar|wording|reword\w*)\b|✏", re.I)
_REPAIR = re.compile(r"\b(fix|bug|regress|broke|crash|correct|hotfix)|🐛|🚑", re.I)


def is_chore(subject: str) -> bool:
    """Return whether a subject describes upkeep, such as a refactoring, not new behaviour."""
    return bool(_CHORE.search(subject))


def is_bulk_change(subject: str) -> bool:
    """Return whether a subject describes a first import of the code, or a reformatting."""
    return bool(_BULK_CHANGE.search(subject))


def is_typo_fix(subject: str) -> bool:
    return bool(_TYPO.search(subject))


def is_bug_fix(subject: str) -> bool:
    return bool(_REPAIR.search(subject)) and not is_chore(subject)


def is_revert(subject: str) -> bool:
    return subject.startswith("Revert")
