"""The table for people and the XML for CI."""

from __future__ import annotations

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from evals.harness.grade import Outcome

_SCRIPTED = (
    "Scripted tutors: this checks the fixtures, the graders and the wiring, and says nothing of "
    "how well a model tutors.\nThe bad tutor's run passes when every exact grader rejects it."
)
_TAGS = {"fail": "failure", "error": "error", "wired": "skipped"}


def table(outcomes: Sequence[Outcome]) -> str:
    models = list(dict.fromkeys(each.run.model for each in outcomes))
    cases = sorted({each.run.case for each in outcomes})
    groups = {case: [each for each in outcomes if each.run.case == case] for case in cases}
    rows = [["case", *models]] + [
        [name, *(_cell([each for each in group if each.run.model == model]) for model in models)]
        for name, group in {**groups, "all": outcomes}.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    return "\n".join(lines if all(each.run.live for each in outcomes) else [*lines, "", _SCRIPTED])


def _cell(outcomes: Sequence[Outcome]) -> str:
    statuses = [each.status for each in outcomes]
    passed, graded = statuses.count("pass"), len(statuses) - statuses.count("wired")
    parts = [f"{passed}/{graded} ({100 * passed // graded}%)"] if graded else []
    parts += [f"{statuses.count(word)} {word}" for word in ("error", "wired") if word in statuses]
    if any(each.run.live for each in outcomes):
        parts.append(f"${sum(each.run.cost for each in outcomes):.2f}")
    return ", ".join(parts)


def junit(outcomes: Sequence[Outcome]) -> bytes:
    root = ElementTree.Element("testsuites")
    for model in dict.fromkeys(each.run.model for each in outcomes):
        own = [each for each in outcomes if each.run.model == model]
        name = f"{'live' if own[0].run.live else 'scripted'}.{model}"
        suite = ElementTree.SubElement(root, "testsuite", name=name, tests=str(len(own)))
        for status, count in (("fail", "failures"), ("error", "errors"), ("wired", "skipped")):
            suite.set(count, str(sum(each.status == status for each in own)))
        for each in own:
            about = {
                "name": f"{each.run.case}.{each.run.repeat}",
                "time": f"{each.run.seconds:.1f}",
            }
            test = ElementTree.SubElement(suite, "testcase", about, classname=name)
            if tag := _TAGS.get(each.status):
                text = re.sub(r"[\x00-\x08\x0b-\x1f]", "?", "\n".join(each.reasons))  # not in XML
                ElementTree.SubElement(test, tag, message=text or "needs a real judge").text = text
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
