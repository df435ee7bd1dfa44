"""Records that the tutor has shown a fix, when its reply holds lines of the exercise's answer."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data, read_text

# Characters. A shorter line, such as `return result`, could be in any reply by chance.
_SHORTEST_LINE = 16
# So many lines give a fix away. One is enough if the learner lacks no more than this.
_TELLING_LINES = 2


def record(event: Event) -> None:
    """Add to the evidence if the reply has lines of the answer that the learner's files lack."""
    exercise = event.exercise
    if exercise.is_ticket or exercise.drafting:
        return
    answer = event.clone.cached("answer", [exercise.id], lambda: _answer(event))
    if not answer:
        return
    root = event.clone.root
    written = _squeezed("\n".join(read_text(f"{root}/{path}") for path in answer["paths"]))
    lacking = [line for line in answer["lines"] if line not in written]
    reply = _squeezed(event.payload.get("last_assistant_message") or "")
    shown = [line for line in lacking if line in reply]
    needed = _TELLING_LINES if len(lacking) > _TELLING_LINES else 1
    if len(shown) >= needed:
        _add_evidence(event, answer["lesson"], answer["name"])


def _answer(event: Event) -> Data:
    """Return the lines and the files of the open exercise's reference, if it has one."""
    # These imports are slow, and are needed only once in an exercise.
    from pathlib import Path

    from rolling.exercises import spoilers
    from rolling.languages.codebase import Codebase
    from rolling.learner.state import State
    from rolling.masking import mask
    from rolling.tutor.stack import read_lessons

    clone = event.clone
    lessons = read_lessons(State(Path(clone.git_dir), Path(clone.common_dir)).stack)
    opened = lessons[-1] if lessons else None
    if not opened or not opened.exercise or not opened.proof:
        return {}
    lines = spoilers.answer_lines(Codebase(clone.repo()), opened.proof, _SHORTEST_LINE)
    return {
        "lesson": opened.slug,
        "name": opened.exercise.name,
        "paths": list(opened.proof.reference),
        "lines": [_squeezed(line) for line in lines if mask(line) == line],
    }


def _add_evidence(event: Event, slug: str, name: str) -> None:
    from pathlib import Path

    from rolling.learner import evidence
    from rolling.learner.state import State

    state = State(Path(event.clone.git_dir), Path(event.clone.common_dir))
    reason = "The tutor's reply held lines of the reference."
    evidence.add(state.evidence(slug), evidence.EntryKind.SHOWED_FIX, name, reason)


def _squeezed(text: str) -> str:
    """Return a text without its white space, since a reply may indent or wrap code differently."""
    return "".join(text.split())
