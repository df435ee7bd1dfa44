"""How each lesson ended is the toolkit's to say, and shows wherever progress does."""

import pytest
from tiny import FIXED, MINE, begun, cloned, quick

SOLVE, VERIFY, REVEAL = {"calc.py": FIXED}, "verify", "reveal"
STORIES = {
    "solved": [SOLVE, VERIFY],
    "solved, having seen the test": ["reveal test", SOLVE, VERIFY],
    "solved, and only then compared": [SOLVE, VERIFY, REVEAL],
    "helped": [REVEAL, SOLVE, VERIFY],
    "helped, on a fresh branch": [REVEAL, "cancel", "open doubling", "begin", SOLVE, VERIFY],
    "helped by the tutor": ["assist", SOLVE, VERIFY],
    "helped, by a fix after a pass": [SOLVE, VERIFY, "note --fix Shown."],
    "attempted": [VERIFY],
    "attempted, and never checked": [SOLVE],
    "attempted, as it changed after its pass": [SOLVE, VERIFY, {"calc.py": MINE}],
    "read": ["cancel", "open doubling"],
}


@pytest.mark.parametrize("story", STORIES)
def test_an_exercise_ends_as_it_went(clone, story):
    begun(clone)
    for step in STORIES[story]:
        clone.write(step) if step is not str(step) else clone.rolling(*step.split(), code=None)
    clone.rolling("close")
    assert clone.data("status")["finished"] == {"doubling": story.split()[0].rstrip(",")}


def test_the_best_ending_stays_and_is_shown_and_exported(clone, tmp_path):
    quick(clone).rolling("profile", "--course", "All")
    clone.rolling("skip", "doubling")
    assert clone.data("status")["finished"] == {"doubling": "skipped"}
    for verb in ("open doubling", "close", "skip doubling", "open doubling"):
        clone.rolling(*verb.split())
    said = clone.rolling("status", "--html", tmp_path / "page.html")
    assert "1 of 1 lessons on your route are done (1 read)" in said and "(open, read)" in said
    assert "In progress · Read" in (tmp_path / "page.html").read_text()
    clone.rolling("export", tmp_path / "export.json")
    other = cloned(clone, tmp_path / "other")
    other.rolling("import", tmp_path / "export.json")
    assert other.data("status")["finished"] == {"doubling": "read"}


def test_only_a_branch_with_their_work_is_kept_and_listed(clone):
    begun(clone)
    assert "so it is not kept" in clone.rolling("restart")
    branch = clone.data("status")["branch"]
    clone.write({"calc.py": MINE})
    clone.rolling("restart")
    clone.rolling("pause")
    clone.rolling("cancel")
    assert clone.git("branch", "--format=%(refname:short)").split() == ["main", branch]
    assert f"Branches that keep your work: {branch}." in clone.rolling("status")


def test_a_gap_and_a_preference_can_be_dropped(clone):
    quick(clone).rolling("profile", "--course", "All", "--prefers", "Answer in German")
    assert "--forget" in clone.rolling("note", "--gap", "sums", "Unsure.")
    for skill in (
        "start",
        "next",
        "lesson",
        "task",
        "done",
        "cancel",
        "status",
        "escalate",
        "ticket",
    ):
        assert clone.rolling("context", skill).count("> Answer in German") == 1, skill
    found = clone.data("profile", "--forget", "sums", "--forget", "answer in German")
    assert (found["gaps"], found["preferences"]) == ({}, "")


def test_a_setup_lesson_whose_checks_pass_gives_way_to_the_next(sample):
    sample.rolling("profile", "--course", "Generalist")
    assert "It opens the Generalist course." in sample.rolling("open")
    assert "rolling verify --advance" in sample.rolling("context", "lesson")
    said = sample.rolling("verify", "--advance")
    status = sample.data("status")
    assert status["finished"] == {"setup": "read"} and f"Opened `{status['lesson']}`" in said
    assert "It opens the" not in said
