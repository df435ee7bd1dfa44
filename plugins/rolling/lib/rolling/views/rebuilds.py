"""A rebuild's brief, which is made of facts alone, and the project's version to compare with."""

from __future__ import annotations

import re

from rolling import languages
from rolling.exercises.model import Exercise
from rolling.exercises.starts import rebuild
from rolling.git import trees
from rolling.languages import bodies
from rolling.languages.codebase import Codebase
from rolling.text import clip, counted, fenced, joined, listing, section
from rolling.views import diffs


def brief(repo: Codebase, exercise: Exercise) -> str:
    """The stored one, if there is one or this is no rebuild."""
    proof = exercise.proof
    if exercise.brief or not proof or not proof.function:
        return exercise.brief
    code, target = rebuild.find(repo, exercise.base, proof.function)
    language = languages.of(target.path)
    # Of several overloads, it is no longer the longest.
    namesakes = (f for f in language.functions(target.text) if f.symbol == target.function.symbol)
    stubs = (f for f in namesakes if language.stub.split(";")[0] in target.text[slice(*f.body)])
    function = next(stubs, target.function)
    start, end = bodies.description(target.text, function, language.syntax)
    line = target.text.count("\n", 0, function.definition.start) + 1
    whole = trees.text(repo, proof.reference[target.path])
    gone = {f.name for f in language.functions(whole)} - {
        t.function.name for t in code.targets(target.path)
    }
    helpers = f" So have {counted(len(gone), 'helper')} that only it used." * bool(gone)
    callers = [f"`{one.function.symbol}` ({one.path})" for one in code.callers(target)]
    doubt = "" if code.is_unique(target) else ", or a namesake's,"
    cases = dict.fromkeys(map(_title, proof.deciding))
    return joined(
        f"The body of `{function.symbol}` ({target.path}:{line}) has been taken out.{helpers} "
        "Write it again, in your own design. This is all that the code says of it:",
        fenced(clip(target.text[start:end], 2500)),
        f"The name `{target.known_as}`{doubt} is used by {listing(callers, 5)}."
        if callers
        else "No function near it uses its name, so its tests are the best guide to its callers.",
        f"Without it these fail: {listing(cases, 6)}." * bool(cases),
    )


def comparison(repo: Codebase, exercise: Exercise, passed: bool) -> str:
    """Only after a pass, since they may want to carry on."""
    if not exercise.proof or not exercise.proof.function:
        return ""
    title = "The project's own version"
    if not passed:
        return section(title, "Kept back until the checks pass. If they ask: `rolling reveal`.")
    return section(title, diffs.reference(repo, exercise, 5000))


def _title(test: str) -> str:
    """Without its file, or the values of one case of a table."""
    return f"`{re.split(r' > |::', test.partition('[')[0], maxsplit=1)[-1]}`"
