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
_NOT_ALLOWED_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f]")


def table(outcomes: Sequence[Outcome]) -> str:
    models = list(dict.fromkeys(outcome.run.model for outcome in outcomes))
    cases = sorted({outcome.run.case for outcome in outcomes})
    groups = {case: [outcome for outcome in outcomes if outcome.run.case == case] for case in cases}
    groups["all"] = list(outcomes)
    rows = [["case", *models]]
    for name, group in groups.items():
        row = [name]
        for model in models:
            row.append(_cell([outcome for outcome in group if outcome.run.model == model]))
        rows.append(row)
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    if not all(outcome.run.live for outcome in outcomes):
        lines += ["", _SCRIPTED]
    return "\n".join(lines)


def _cell(outcomes: Sequence[Outcome]) -> str:
    statuses = [outcome.status for outcome in outcomes]
    passed = statuses.count("pass")
    graded = len(statuses) - statuses.count("wired")
    parts = [f"{passed}/{graded} ({100 * passed // graded}%)"] if graded else []
    parts += [f"{statuses.count(word)} {word}" for word in ("error", "wired") if word in statuses]
    if any(outcome.run.live for outcome in outcomes):
        parts.append(f"${sum(outcome.run.cost for outcome in outcomes):.2f}")
    return ", ".join(parts)


def junit(outcomes: Sequence[Outcome]) -> bytes:
    root = ElementTree.Element("testsuites")
    for model in dict.fromkeys(outcome.run.model for outcome in outcomes):
        own = [outcome for outcome in outcomes if outcome.run.model == model]
        name = f"{'live' if own[0].run.live else 'scripted'}.{model}"
        suite = ElementTree.SubElement(root, "testsuite", name=name, tests=str(len(own)))
        for status, count in (("fail", "failures"), ("error", "errors"), ("wired", "skipped")):
            suite.set(count, str(sum(outcome.status == status for outcome in own)))
        for outcome in own:
            about = {
                "name": f"{outcome.run.case}.{outcome.run.repeat}",
                "time": f"{outcome.run.seconds:.1f}",
            }
            test = ElementTree.SubElement(suite, "testcase", about, classname=name)
            tag = _TAGS.get(outcome.status)
            if tag:
                text = _NOT_ALLOWED_IN_XML.sub("?", "\n".join(outcome.reasons))
                ElementTree.SubElement(test, tag, message=text or "needs a real judge").text = text
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
