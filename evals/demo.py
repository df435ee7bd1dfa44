"""Take the sample through a trace, a lesson, an exercise and a ticket, with the real toolkit."""

from __future__ import annotations

import argparse
import itertools
import os
import shlex
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Sequence
from pathlib import Path

from evals import PLUGIN
from evals.sample import build
from evals.sample.history import replace_once

SOURCE = "shop/billing/refunds.py"
TESTS = "tests/test_refunds.py"
TICKET = "Say when an invoice is fully refunded"

IMPORTS = """\
from shop.platform import money
from shop.platform.errors import ShopError
"""
ATTEMPT = """\
    limit = refundable(connection, invoice)
    if cents > limit:
        raise ShopError(f"At most {money.display(limit)} can be refunded")
    with connection:
        connection.execute("INSERT INTO refunds VALUES (?, ?)", (invoice.number, cents))
"""
FIX = """\
    if limit == 0:
        raise ShopError("This invoice is fully refunded")
"""
NEW_TEST = """\

    def test_fully_refunded(self):
        connection = database(self)
        refunds.refund(connection, INVOICE, 1000)
        with self.assertRaises(ShopError):
            refunds.refund(connection, INVOICE, 500)
"""
WEAK_LINES = """\
        refunds.refund(connection, INVOICE, 1000)
        with self.assertRaises(ShopError):
"""
MENDED_LINES = """\
        refunds.refund(connection, INVOICE, 1200)
        with self.assertRaisesRegex(ShopError, "fully refunded"):
"""


class Demo:
    """A fresh sample, in which the toolkit runs as it would for a new learner."""

    def __init__(self, folder: Path) -> None:
        self.shop = build(folder / "shop")
        self.transcript = folder / "transcript.txt"
        identity = folder / "gitconfig"
        identity.write_text("[user]\nname = Learner\nemail = learner@example.com\n")
        # The person's own progress, git settings and session are all left out.
        self.env = {
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
            "HOME": os.path.expanduser("~"),
            "CLAUDE_CONFIG_DIR": str(folder / "config"),
            "GIT_CONFIG_GLOBAL": str(identity),
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def rolling(self, arguments: str, *openings: str) -> None:
        """Run the toolkit, keep its whole reply, and print the parts that have these openings."""
        command = f"rolling {arguments}"
        print(f"$ {command}", flush=True)
        done = subprocess.run(
            [PLUGIN / "bin" / "rolling", *shlex.split(arguments)],
            cwd=self.shop,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        with self.transcript.open("a", encoding="utf-8") as transcript:
            transcript.write(f"$ {command}\n{done.stdout}\n")
        if done.returncode:
            failure = f"The demo stopped: `{command}` exited with {done.returncode}."
            sys.exit(done.stderr + done.stdout + failure)
        for opening in openings:
            lines = part(done.stdout.splitlines(), opening)
            if not lines:
                sys.exit(f"{done.stdout}The demo stopped: no line above begins with {opening!r}.")
            print("\n".join(lines))

    def git(self, *arguments: str) -> None:
        argv = ["git", *arguments]
        subprocess.run(argv, cwd=self.shop, env=self.env, capture_output=True, check=True)

    def edit(self, path: str, before: str, after: str) -> None:
        """Change a file as the learner would, and print the lines that are new."""
        file = self.shop / path
        file.write_text(replace_once(file.read_text("utf-8"), before, after), "utf-8")
        for line in after.splitlines():
            if line and line not in before.splitlines():
                print(f"+ {line}")


def part(lines: Sequence[str], opening: str) -> list[str]:
    """Return the list item that begins with these words, or the paragraph from there on."""
    rest = list(itertools.dropwhile(lambda line: not line.startswith(opening), lines))
    if opening.startswith(("- ", "1. ")):
        return rest[:1]
    paragraph = itertools.takewhile(bool, rest)
    return [line for line in paragraph if line != "```"]


def heading(title: str) -> None:
    print(f"\n\n=== {title} ===")


def say(remark: str) -> None:
    print("\n" + textwrap.fill(remark, 80, initial_indent="# ", subsequent_indent="# "))


def trace(demo: Demo) -> None:
    heading("1. A trace: the answer comes from a run")
    say("Can a voucher cost you free delivery? The toolkit records what tests call.")
    demo.rolling("trace --about 'delivery cost with a voucher'", "1. ")
    say("It can. In that test, a voucher takes 31.25 off 62.50, and delivery is 4.95.")
    test = "tests/test_shipping.py::test_voucher_counts_against_the_threshold"
    demo.rolling(f"trace --test {test}", "cost(")


def lesson(demo: Demo) -> None:
    heading("2. A lesson: the walkthrough follows a real test")
    say("You say where you are going, and ask for the lesson on refunds.")
    demo.rolling("profile --course 'Billing engineer'", "The destination holds")
    demo.rolling("open refunds")
    say("The tutor teaches from the author's account, and from a run that it makes now.")
    demo.rolling("context lesson", "An invoice never changes", "`tests.test_refunds.", "refund(")


def exercise(demo: Demo) -> None:
    heading("3. An exercise: it is proven first, and its tests are measured")
    say(
        "The body of `refund` is taken out, on a new branch. The toolkit proves that the tests "
        "fail without it and pass with it, and then tries them on wrong versions."
    )
    demo.rolling(f"begin --rebuild {SOURCE}#refund", "Verdict", "- Its tests caught ")
    say("You write it again, and forget that a refund must be at least a cent.")
    demo.edit(SOURCE, "\n\ndef history(", f"{IMPORTS}\n\ndef history(")
    demo.edit(SOURCE, "    raise NotImplementedError\n", ATTEMPT)
    say("Every test passes, but the tutor is told what a pass leaves open.")
    demo.rolling("verify", "The checks pass", "The deciding tests leave")
    say("After the tutor's review, you close the lesson.")
    demo.rolling("close", "Closed")


def ticket(demo: Demo) -> None:
    heading("4. A ticket: your own work is briefed and reviewed")
    say("The briefing finds the code, its tests and earlier changes like this one.")
    demo.rolling(
        f"ticket --title '{TICKET}' 'Staff are told: At most 0.00 can be refunded.'",
        "- Functions that match",
        "- Tests that cover",
        "## Precedents",
    )
    say("You make the fix, and add a test that looks right.")
    check = "    if cents > limit:\n"
    demo.edit(SOURCE, check, FIX + check)
    last_line = "            refunds.refund(database(self), INVOICE, 1201)\n"
    demo.edit(TESTS, last_line, last_line + NEW_TEST)
    say("The suite passes, but the review finds that the test never reaches the fix.")
    demo.rolling("verify", "The checks pass", "- Passes without", "Changed lines that no test")
    say("The invoice is for 1200 with its tax, so you mend the test.")
    demo.edit(TESTS, WEAK_LINES, MENDED_LINES)
    demo.rolling("verify", "Their own tests")
    say("The tutor writes the pull request's description from what was really run.")
    demo.rolling("describe", "## What changed", "## Flows that it alters", "## How it was tested")
    say("You close the ticket, and commit your work on a branch.")
    demo.rolling("close", "Closed")
    demo.git("switch", "--create", "fully-refunded")
    demo.git("commit", "--all", "--message", TICKET)
    demo.git("switch", "main")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m evals.demo", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="new or empty (default: temporary)")
    folder = (parser.parse_args().folder or Path(tempfile.mkdtemp(prefix="rolling-"))).resolve()
    try:
        if folder.exists() and any(folder.iterdir()):
            sys.exit(f"{folder} is not empty. Name a new folder, or none.")
        demo = Demo(folder)
    except OSError as error:
        sys.exit(f"Could not build the sample: {error}")
    say(
        "In Claude Code, the tutor runs these commands as you talk to it. Here they run in a "
        "sample shop, with no model. Each reply is a real excerpt."
    )
    for chapter in (trace, lesson, exercise, ticket):
        chapter(demo)
    heading("Your turn")
    say("The whole replies are in this file.")
    print(demo.transcript)
    say("To take a lesson yourself, run this and type /rolling:start.")
    print(f"cd {shlex.quote(str(demo.shop))} && claude --plugin-dir {shlex.quote(str(PLUGIN))}")


if __name__ == "__main__":
    main()
