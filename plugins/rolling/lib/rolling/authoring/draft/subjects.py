"""The subjects that people work on. A test file names a behaviour, so its fixes make one."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from rolling.authoring.draft.naming import is_index, topic
from rolling.authoring.draft.survey import Survey
from rolling.exercises.mining import Candidate

FIXES = 5  # for each lesson; enough that one usually still applies to today's code


@dataclass
class Subject:
    name: str
    files: list[str]  # the main one first
    fixes: list[Candidate]  # the best first


def subjects(survey: Survey) -> list[Subject]:
    """Those with the best exercises first, then the files that no fix leads to."""
    namesakes = {topic(path): path for path in reversed(survey.region_of)}
    groups: dict[str, list[Candidate]] = {}
    for fix in survey.fixes:
        main, name = survey.main_file(fix), topic(survey.main_test(fix))
        if main:
            # A test of one file often covers a fix in another, which is then that file's subject.
            astray = not name or namesakes.get(name, main) not in fix.scope
            if astray:
                name = topic(main) or "core"
            groups.setdefault(name, []).append(fix)
    found = []
    for name, fixes in groups.items():
        mains = Counter(filter(None, map(survey.main_file, fixes[:FIXES]))).most_common(3)
        files = [namesakes.get(name, mains[0][0]), *(path for path, _ in mains)]
        found.append(Subject(name, list(dict.fromkeys(files)), fixes))
    found.sort(key=lambda one: -sum(fix.score for fix in one.fixes[:4]) * len(one.fixes) ** 0.4)
    taught = {one.files[0] for one in found}
    rest = [p for p in survey.region_of if p not in taught and any(survey.tree.definitions(p))]
    rest = [p for p in rest if not is_index(p)] or rest
    return found + [Subject(topic(p) or "core", [p], []) for p in rest if topic(p) not in groups]
