"""A result belongs to one tree, whoever writes to it while the checks run."""

import math
from contextlib import suppress

import pytest
from tiny import (
    BUGGY,
    FIXED,
    NEW_TEST,
    OLD_TEST,
    TEST,
    begun,
    branch_of,
    changed,
    contents,
    quick,
    stored_lesson,
)

from rolling.exercises.proof import Check
from rolling.exercises.running.check_runner import CheckRunner, Clock, Unfinished
from rolling.git.journal import Journal
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase

SOLVE = "printf 'def double(n):\\n    return n * 2\\n' > calc.py"
FILES = {"deps.lock": "0\n", "generated.py": "STAMP = 0\n", "other.py": "x = 1\n"}


def meddled(clone, **options):
    return quick(clone, "[ ! -e ../during ] || . ../during", FILES, **options)


@pytest.fixture
def during(tmp_path):
    """Return a function that sets what a `meddled` repository's test command does first."""
    return (tmp_path / "during").write_text


def once(clone, action):
    return f"mkdir '{clone.root.parent}/once' 2>/dev/null && {{ {action}; }}\n"


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize(
    "action",
    [
        SOLVE,
        f"cp calc.py ../was; {SOLVE}; trap 'cp ../was calc.py' EXIT",
        f"{SOLVE}; git commit -qm Mine calc.py",
        "git switch -qf main",
        "git checkout -q main -- calc.py",
    ],
)
def test_a_fix_that_came_or_went_during_the_run_is_no_pass(clone, during, action):
    begun(clone, meddled)
    during(once(clone, action))
    clone.rolling("verify", code=1)
    assert not stored_lesson(clone)["passed"]


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("path", ["calc.py", "other.py", "new.py", "deps.lock"])
def test_a_save_during_the_run_stays_and_the_next_run_counts(clone, during, path):
    begun(clone, meddled)
    clone.write({"calc.py": FIXED})
    during(once(clone, f"echo '# saved' >> {path}"))
    assert path in clone.data("verify", code=1)["error"]
    assert clone.read(path).endswith("# saved\n")
    assert clone.data("verify")["passed"] and stored_lesson(clone)["passed"]


def test_a_deleted_file_that_is_saved_again_during_the_run_is_a_change(clone, during):
    begun(clone, meddled)
    clone.write({"calc.py": FIXED, "deps.lock": None})
    during(once(clone, "echo back > deps.lock"))
    assert "deps.lock" in clone.data("verify", code=1)["error"]
    assert clone.read("deps.lock") == "back\n" and clone.data("verify")["passed"]


def test_a_save_at_home_during_the_proof_stays_and_nothing_is_begun(clone, during):
    meddled(clone)
    during(once(clone, "echo '# saved' >> other.py"))
    assert "other.py" in clone.data("begin", code=1)["error"]
    assert (branch_of(clone), clone.git("status", "--porcelain")) == ("main", " M other.py")
    assert (clone.read("other.py"), clone.read("calc.py")) == ("x = 1\n# saved\n", FIXED)


@pytest.mark.parametrize(
    "action",
    [
        "echo $$ > deps.lock",
        "grep -q resolved deps.lock || echo resolved > deps.lock",
        "echo STAMP = $$ > generated.py",
        "cp calc.py generated.py",
        "rm -f deps.lock",
    ],
)
@pytest.mark.lengthy
def test_what_a_proof_generates_is_undone_and_blames_nobody(clone, during, action):
    during(action)
    before = contents(meddled(clone, more="generated: [deps.lock, generated.*]"))
    assert clone.data("begin")["verdict"] == "proven"
    assert clone.data("diff")["files"] == []
    assert clone.data("verify", code=1)["passed"] is False
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]
    clone.rolling("close")
    assert contents(clone) == before
    assert clone.data("status")["finished"] == {"doubling": "solved"}


@pytest.mark.parametrize(("path", "counts"), [("README", True), ("other.py", False)])
def test_an_editor_that_saves_in_every_run_loses_nothing(clone, during, tmp_path, path, counts):
    begun(clone, meddled)
    clone.write({"calc.py": FIXED})
    first = clone.read(path)
    during(f'echo "# $$" | tee -a ../typed >> {path}')
    assert [clone.data("verify", code=None)["ok"] for _ in range(2)] == [counts, counts]
    assert clone.read(path) == first + (tmp_path / "typed").read_text()
    assert not (clone.root / ".git/rolling/kept").exists()


def test_the_same_bytes_again_are_no_write(clone, during):
    during("cp calc.py ../copy; cp ../copy calc.py; echo 'STAMP = 0' > generated.py")
    meddled(clone).rolling("begin")
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]


def test_nothing_can_be_committed_while_a_held_test_is_in_the_tree(clone, during, tmp_path):
    begun(clone, meddled)
    clone.write({"calc.py": FIXED})
    head = clone.git("rev-parse", "HEAD")
    during(f"grep -q three {TEST} && {{ git commit -qam Mine 2> ../said; }}")
    assert clone.data("verify")["passed"]
    assert (
        clone.git("rev-parse", "HEAD") == head and "index.lock" in (tmp_path / "said").read_text()
    )
    clone.git("commit", "-qam", "Mine")


def test_reports_and_logs_beside_the_code_stop_nothing(clone, during):
    meddled(clone)
    during("echo $$ > report.xml; echo > run-$$.log; mkdir -p out-$$; echo > out-$$/a.py")
    clone.rolling("begin")
    clone.write({"calc.py": FIXED})
    assert [clone.data("verify")["passed"] for _ in range(2)] == [True, True]


def test_typing_in_a_held_test_goes_to_the_learners_own_version(clone, during):
    begun(clone, meddled)
    clone.write({"calc.py": FIXED})
    during(f"grep -q three {TEST} && echo '# typed' >> {TEST}")
    assert TEST in clone.data("verify", code=1)["error"]
    assert clone.read(TEST) == OLD_TEST + "# typed\n"
    assert changed(clone) == [" M calc.py", f" M {TEST}"]


def test_a_formatter_cannot_make_the_held_test_the_learners(clone, during):
    begun(clone, meddled)
    during(f"grep -q three {TEST} && sed 's/  */ /g' {TEST} > ../new && cp ../new {TEST}")
    clone.rolling("verify", code=1)
    assert clone.read(TEST) == OLD_TEST
    assert "\n def test_three" in clone.read(f"{TEST}.rolling-kept")


def test_a_lessons_own_check_is_not_remembered_across_a_change(clone, tmp_path):
    clone.commit("Begin", {"code": "0"})
    repo, check = Repo.find(clone.root), Check("exit $(cat code)")

    def call():
        """One that runs out of time after its first check, and so is remembered."""
        check_runner = CheckRunner(
            Codebase(repo), Journal(repo, print), tmp_path, Clock(5, math.inf), print
        )
        with (
            suppress(Unfinished),
            check_runner.resumable(),
            check_runner.swapping_trees("", committed=False),
        ):
            code = check_runner.run("", check).code
            raise Unfinished
        return code

    assert call() == 0
    clone.write({"code": "1"})
    assert call() == 1
    clone.commit("Change it again", {"code": "2"})
    assert call() == 2


@pytest.mark.parametrize(("path", "is_sealed"), [("README", False), ("notes.md", True)])
def test_a_save_while_a_draft_is_proven_is_not_taken_out_with_it(clone, during, path, is_sealed):
    meddled(clone, more="generated: [deps.lock]").commit("Undo", {"calc.py": BUGGY, TEST: OLD_TEST})
    clone.rolling("begin", "--seam")
    clone.write({"calc.py": FIXED, TEST: NEW_TEST})
    during("echo $$ > deps.lock\n" + once(clone, f"echo typed >> {path}"))
    assert clone.data("seal", "--held", TEST, code=None)["ok"] is is_sealed
    assert clone.read(path).endswith("typed\n") and clone.read("deps.lock") == "0\n"
