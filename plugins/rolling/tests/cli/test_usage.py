"""What someone at a terminal is told after a wrong or incomplete call."""

import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import PLUGIN

from rolling.cli import author, tutor, verbs
from rolling.system import process


def at_terminal(clone, line, typed=b""):
    program, *words = line.split()
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, typed)
        argv = [PLUGIN / "bin" / program, *words]
        return subprocess.run(argv, cwd=clone.root, stdin=terminal, capture_output=True, timeout=60)
    finally:
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("rolling", "progress along the route"),
        ("rolling stauts", "Did you mean `status`?"),
        ("rolling done", "`rolling verify`, then `rolling close`"),
        ("rolling begin invoice-tax", "usage: rolling begin"),
        ("rolling-map init", "`rolling-map draft`"),
    ],
)
def test_a_wrong_call_points_to_the_right_one(clone, line, advice):
    done = at_terminal(clone, line)
    assert (done.returncode, done.stdout) == (2, b"")
    assert advice in done.stderr.decode()


def test_help_is_a_word_too(clone):
    assert clone.rolling("help") == clone.rolling("--help")
    assert clone.rolling("help", "open").startswith("usage: rolling open")


def test_a_terminal_is_told_that_text_is_awaited(sample):
    sample.rolling("open", "money")
    done = at_terminal(sample, "rolling note", b"Cents.\n\x04")
    assert (done.stdout, b"Ctrl-D" in done.stderr) == (b"Noted.\n", True)


def test_a_region_without_a_depth_is_shown_the_form(sample):
    assert "--region billing=DEPTH" in sample.rolling("profile", "--region", "billing", code=1)


def test_misspelt_names_in_the_profile_are_pointed_out_and_kept(sample):
    sample.rolling("profile", "--course", "Generalist", "--knows", "sql,go,date-arithmatic")
    file = Path(sample.data("status")["state_dir"], "profile.md")
    edited = file.read_text().replace("satisfied:", "satisfied: [setup, invoces]")
    file.write_text(edited.replace("Generalist", "Generalst"))
    shown = sample.data("profile")
    unknown_and_meant = re.findall(r"has no (\w+) `(.*?)`(?:.*`(.*)`)?", shown["message"])
    assert unknown_and_meant == [
        ("course", "Generalst", "Generalist"),
        ("lesson", "invoces", "invoices"),
        ("topic", "date-arithmatic", "date-arithmetic"),
    ]
    assert shown["satisfied"] == ["setup", "invoces"]


def test_mine_takes_a_pointer_as_a_lesson_writes_it(sample):
    by_file = sample.run("rolling-map", "mine", "shop/billing/tax.py")
    assert "tests/test_tax.py" in by_file
    assert sample.run("rolling-map", "mine", "shop/billing/tax.py#line_tax") == by_file


def test_a_command_line_ends_in_a_reply_or_a_usage_and_an_exit_code(clone, monkeypatch, capfd):
    monkeypatch.chdir(clone.root)
    monkeypatch.setattr(process, "settle_in", lambda: None)  # It would take over our signals.

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["rolling", *words])
        return verbs.run("rolling", "The toolkit.", tutor.VERBS, {}), capfd.readouterr()

    code, printed = call("pause", "--json")
    assert (code, json.loads(printed.out)["ok"]) == (1, False)
    code, printed = call("help", "open")
    assert (code, printed.err) == (0, "") and printed.out.startswith("usage: rolling open")
    code, printed = call("pause", "--wrong")
    assert (code, printed.out) == (2, "") and printed.err.startswith("usage: rolling pause")


def test_each_verb_has_its_handler():
    assert all(callable(verb.handler()) for verb in [*tutor.VERBS, *author.VERBS])


def test_a_folder_that_was_removed_underfoot_is_named_as_the_cause(clone):
    script = 'mkdir gone; cd gone; rmdir ../gone; exec "$0" status'
    said = clone.run("/bin/sh", "-c", script, PLUGIN / "bin/rolling", code=1)
    assert "folder" in said and "no longer exists" in said


def test_a_missing_python_is_a_message(clone, tmp_path):
    assert "needs Python 3.9" in clone.rolling("context", "start", env={"PATH": str(tmp_path)})
    assert "needs Python 3.9" in clone.rolling("status", env={"PATH": str(tmp_path)}, code=1)
