"""`rolling doctor`."""

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.tutor import doctor


def do_doctor(_: Namespace) -> Reply:
    findings = list(doctor.examine())
    marks = {True: "ok", False: "FAULT", None: "unknown"}
    text = "\n".join(f"{marks[f.ok]:8}{f.name}: {f.detail}" for f in findings)
    healthy = all(finding.ok is not False for finding in findings)
    return Reply(text, {"checks": [finding.dump() for finding in findings]}, healthy)
