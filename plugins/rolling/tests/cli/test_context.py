"""What a skill is told: never an abort, never too long, and no command run unasked."""

import pytest
from support import Clone
from tiny import (
    begun,
    history,
    map_files,
    picture,
)

SKILLS = ("start", "next", "lesson", "task", "ticket", "done", "cancel", "status", "escalate")


def test_context_runs_no_command_until_it_has_been_agreed_to(clone, tmp_path):
    ran = tmp_path / "ran"
    history(clone, command=f"touch '{ran}'", lesson="check: test")
    assert "`rolling verify` first" in clone.rolling("context", "done")
    assert not ran.exists()
    assert clone.data("verify")["passed"]
    assert "The checks pass." in clone.rolling("context", "done")
    clone.write(map_files(clone.fix, command="false", lesson="check: test"))
    assert "yet to be agreed" in clone.rolling("context", "done")
    assert not clone.data("verify", code=1)["passed"]


def test_the_authors_note_on_a_task_reaches_done_and_not_the_brief(clone):
    task = ".rolling/tasks/three.md"
    history(clone).write({task: clone.read(task) + "## Source\nThe test misses zero.\n"})
    assert "misses zero" not in clone.rolling("begin")
    _, _, for_the_tutor = clone.rolling("context", "done").partition("tutor alone\n")
    assert for_the_tutor.startswith("The test misses zero.")


def outside_git(clone):
    (clone.root.parent / "plain").mkdir()
    return Clone(clone.root.parent / "plain")


def with_files(files, commit=True):
    def prepare(clone):
        clone.commit("Begin", files) if commit else clone.write(files)
        return clone

    return prepare


@pytest.mark.parametrize(
    ("prepare", "cause", "step"),
    [
        (outside_git, "not in a git repository", "Change to a clone"),
        (with_files(map_files(), commit=False), "no commits yet", "Switch to a branch"),
        (with_files(map_files(lesson="mode: wrte")), "doubling.md:5: error", "`write`"),
    ],
)
def test_what_is_missing_is_explained_and_no_skill_aborts(clone, prepare, cause, step):
    place = prepare(clone)
    for text in (
        place.rolling("context", "start"),
        place.data("open", "doubling", code=1)["message"],
    ):
        assert cause in text
        assert step in text
    for skill in (*SKILLS, "nonsense"):
        assert place.rolling("context", skill).strip()


def test_a_clone_with_no_map_and_no_code_is_told_how_to_get_one(clone):
    clone.commit("Begin", {"a": ""})
    assert "write .rolling/map.md yourself" in clone.rolling("context", "start")
    for text in (clone.rolling("context", "next"), clone.rolling("open", "doubling", code=1)):
        assert "no map" in text and "/rolling:start" in text and "rolling-author" in text


def test_an_authors_words_are_cut_only_after_the_rest(clone):
    begun(clone, history)
    lesson = ".rolling/lessons/doubling.md"
    clone.write({lesson: clone.read(lesson) + "## For the tutor\n" + "word " * 3800 + "LAST\n"})
    clone.rolling("profile", "--course", "All", "--background", "words " * 3000)
    assert "LAST" in clone.rolling("context", "lesson")


def test_no_profile_no_lesson_and_a_dirty_tree_are_explained(sample):
    assert "no profile yet" in sample.rolling("context", "next")
    assert "/rolling:start" in sample.data("route", code=1)["advice"]
    assert "No lesson is open" in sample.rolling("context", "task")
    assert "No lesson is open" in sample.rolling("begin", "--task", "half-cent", code=1)
    sample.rolling("open", "carts")
    sample.write({"README.md": "mine"})
    for skill in ("lesson", "task"):
        assert "uncommitted changes in README.md" in sample.rolling("context", skill)
    sample.rolling("begin", "--task", "x", "--seam", code=2)


def test_a_check_that_hangs_is_stopped_and_the_skill_goes_on(clone):
    begun(clone, history)
    clone.write({"calc.py": "while True: pass\n"})
    before = picture(clone)
    text = clone.rolling("context", "done", env={"ROLLING_TIMEOUT": "1"})
    assert "TIMED OUT" in text
    assert "Run it by hand" in text
    assert picture(clone) == before


def test_context_stays_within_its_limit_and_says_what_it_cut(clone):
    begun(clone, history)
    words = "word " * 9000
    lesson = ".rolling/lessons/doubling.md"
    long = clone.read(lesson).replace("See", words) + f"{words}\n## Talk through\n{words}\n"
    clone.write(
        {lesson: long, "calc.py": "print('noise ' * 99999)\n" * 3, "big.txt": "line\n" * 99999}
    )
    clone.rolling("profile", "--course", "All", "--background", words)
    for skill in ("start", "next", "lesson", "done"):
        text = clone.rolling("context", skill)
        assert len(text) < 25_000
        assert "[cut: " in text
        assert "\n## Now\n" in text
    assert "NOT pass" in text
