"""The demo, and the toolkit's output as the README and the tutorial quote it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import PROJECT, Clone

from evals.demo import FIX, NEW_TEST, Demo, part

DAY = r"\d{4}-\d\d-\d\d"


def demo(folder):
    argv = [sys.executable, "-S", "-m", "evals.demo", folder]  # -S: no installed package
    return subprocess.run(argv, cwd=PROJECT, capture_output=True, encoding="utf-8")


def blocks(page, language):
    """Return the text of a page's code blocks that are marked with this language."""
    fenced = re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", (PROJECT / page).read_text("utf-8"))
    return [text for mark, text in fenced if mark == language]


def first_reply(transcript, command):
    return transcript.split(f"{command}\n")[1].split("\n$ rolling ")[0]


def assert_quotes(excerpt, output):
    """Check that each line of an excerpt is a whole line of the output, in the same order."""
    quoted = [line for line in re.sub(DAY, "DAY", excerpt).splitlines() if line]
    assert quoted
    rest = re.sub(DAY, "DAY", output).splitlines()
    for line in quoted:
        assert line in rest, f"The manual quotes this line:\n{line}\nThe toolkit said:\n{output}"
        rest = rest[rest.index(line) + 1 :]


@pytest.mark.lengthy
def test_the_demo_says_what_the_readme_quotes_and_touches_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLLING_HOME", str(tmp_path / "mine"))
    folder = tmp_path / "a démo"
    done = demo(folder)
    assert done.returncode == 0, done.stdout + done.stderr

    # These are the findings on which the demo remarks.
    assert "Verdict: proven" in done.stdout
    assert re.search(r"caught \d+ of \d+ deliberate mistakes", done.stdout)
    assert 'at least a cent")` is left out' in done.stdout
    assert "Their own tests: proven." in done.stdout
    assert "\nrunning " not in done.stdout + done.stderr

    transcript = (folder / "transcript.txt").read_text("utf-8")
    # The README's review is the ticket's, which comes after the exercise's.
    ticket = transcript[transcript.index("$ rolling ticket") :]
    trace, review = blocks("README.md", "console")
    for block, output in ((trace, transcript), (review, ticket)):
        command, _, excerpt = block.partition("\n")
        assert_quotes(excerpt, first_reply(output, command))
    (fix, *_) = blocks("docs/tickets.md", "diff")
    assert re.findall(r"(?m)^\+(.*)", fix) == FIX.splitlines()
    assert NEW_TEST.lstrip("\n") in blocks("docs/tickets.md", "python")

    shop = Clone(folder / "shop")
    assert shop.git("status", "--short", "--branch") == "## main"
    kept = shop.git("branch", "--list", "rolling/*").strip()
    assert "at least a cent" not in shop.git("show", f"{kept}:shop/billing/refunds.py")
    assert FIX in shop.git("show", "fully-refunded:shop/billing/refunds.py")
    assert not (tmp_path / "mine").exists()
    assert os.listdir(Path.home()) == [".gitconfig"]


@pytest.mark.lengthy
def test_following_the_tutorial_gives_the_output_that_it_quotes(tmp_path):
    page = "docs/tutorial.md"
    source = "shop/billing/tax.py"
    learner = Demo(tmp_path)
    learner.rolling("profile --course 'Billing engineer'")
    learner.rolling("open invoice-tax")
    learner.rolling("begin")
    for diff in blocks(page, "diff"):
        removed, added = diff.splitlines()
        learner.edit(source, removed[1:], added[1:])
    (new_test,) = blocks(page, "python")
    with (learner.shop / "tests/test_tax.py").open("a") as tests:
        tests.write("\n" + new_test)
    learner.rolling("verify")
    learner.rolling("close")
    learner.rolling(f"notebook --add 'Tax is rounded per line, in {source}#line_tax.'")
    learner.rolling("status")
    learner.edit(source, "cents * rate(tax_class)", "rate(tax_class) * cents")
    learner.rolling("status")

    # A block that begins with a slash is what the learner types.
    quoted = [block for block in blocks(page, "") if not block.startswith("/")]
    assert_quotes("".join(quoted), learner.transcript.read_text("utf-8"))


@pytest.mark.parametrize("output", ["a\nb!\n", "a\n  b\n", "b\na\n", "a\n"])
def test_a_quotation_fails_once_a_line_is_changed_moved_or_gone(output):
    assert_quotes("a\nb\n", "a\nmore\nb\n")
    with pytest.raises(AssertionError):
        assert_quotes("a\nb\n", output)


def test_a_part_of_a_reply_is_one_list_item_or_the_rest_of_a_paragraph():
    lines = ["## Title", "- one", "- two", "", "```", "call", "  inner", "```", "", "End"]
    assert part(lines, "- one") == ["- one"]
    assert part(lines, "## Title") == ["## Title", "- one", "- two"]
    assert part(lines, "call") == ["call", "  inner"]
    assert part(lines, "absent") == []


def test_a_folder_in_use_is_refused(tmp_path):
    (tmp_path / "gitconfig").write_text("mine")
    done = demo(tmp_path)
    assert done.returncode == 1 and "is not empty" in done.stderr
    assert (tmp_path / "gitconfig").read_text() == "mine"
