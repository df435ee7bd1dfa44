"""The tool that measures briefings, on a history whose right answers are known."""

import subprocess

import pytest

from evals.briefings import __main__ as briefings
from evals.briefings import past
from rolling.recording.model import RecordedFile, RecordedTest
from rolling.recording.store import Recording, is_fresh
from rolling.recording.working_files import WorkingFiles


def commit(root, subject, files):
    for path, text in files.items():
        (root / path).write_text(text)
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", subject]):
        subprocess.run(["git", *words], cwd=root, check=True)


@pytest.mark.lengthy
def test_it_counts_what_a_briefing_at_the_parent_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ROLLING_HOME", "")  # The tool sets this, and the fixture puts it back.
    tax = {"tax.py": "def tax():\n    pass\n", "test_tax.py": "from tax import tax\n"}
    commit(tmp_path, "Everything", {**tax, "test_mail.py": "import os\n"})
    later = {"test_mail.py": "import re\n", "test_new.py": "import tax\n"}
    commit(tmp_path, "Raise the tax", {**later, **{path: tax[path] + "\n" for path in tax}})
    assert briefings.main([str(tmp_path)]) == 1
    assert "path found, tests 1 of 2: Raise the tax" in capsys.readouterr().out


def test_a_recording_loses_the_tests_and_functions_that_came_later(tmp_path):
    (tmp_path / "shop.py").write_text("def old():\n    pass\n\n\ndef below():\n    pass\n")
    (tmp_path / "test_shop.py").write_text("def test_it_works():\n    pass\n")
    working = WorkingFiles(tmp_path)
    calls = {"shop.py#old": "", "shop.py#new": "shop.py#old", "shop.py#below": "shop.py#new"}
    tests = [
        RecordedTest(f"test_shop.py::{name}", 0, calls) for name in ("test_it_works", "test_it")
    ]
    digests = {"test_shop.py": working.digest("test_shop.py")}
    depths = tests[0].depths()
    record = RecordedFile("test_shop.py", "calls", 2, 0, 0, depths, [], [], digests, "", 0, 0, 0)
    later = Recording(tmp_path / "later")
    later.save(record, tests)

    earlier = Recording(tmp_path / "earlier")
    past.copy_known(later, earlier, working)
    known = RecordedTest("test_shop.py::test_it_works", 0, {"shop.py#old": ""})
    assert earlier.tests_of("test_shop.py") == [known]
    assert not is_fresh(earlier.files["test_shop.py"], working)
