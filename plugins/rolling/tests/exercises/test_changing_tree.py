"""A result belongs to one tree, whoever writes to it while the checks run."""

import json
import math
from contextlib import suppress
from pathlib import Path

import pytest
from tiny import BUGGY, FIXED, OLD_TEST, TEST, begun, branch_of, contents, quick, stored_lesson

from rolling.exercises.checker import Checker, Clock, Unfinished
from rolling.exercises.proof import Check
from rolling.git.journal import Journal
from rolling.git.repo import Repo

SOLVE = "printf 'def double(n):\\n    return n * 2\\n' > calc.py"
FILES = {"deps.lock": "0\n", "generated.py": "STAMP = 0\n", "other.py": "x = 1\n"}


def meddled(clone):
    return quick(clone, "[ ! -e ../during ] || . ../during", FILES)


@pytest.fixture
def during(tmp_path):
    """A function that sets what the test command of a `meddled` repository does first."""
    return (tmp_path / "during").write_text


def once(clone, action):
    return f"mkdir '{clone.root.parent}/once' 2>/dev/null && {{ {action}; }}\n"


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
    during(action)
    clone.rolling("verify", code=1)
    assert not stored_lesson(clone)["passed"]


@pytest.mark.parametrize("path", ["calc.py", "other.py", "new.py", "README"])
def test_a_save_during_the_run_stays_and_the_next_run_counts(clone, during, path):
    begun(clone, meddled)
    clone.write({"calc.py": FIXED})
    during(once(clone, f"echo '# saved' >> {path}"))
    assert path in clone.data("verify", code=1)["error"]
    assert clone.read(path).endswith("# saved\n")
    assert clone.data("verify")["passed"] and stored_lesson(clone)["passed"]


def test_a_deleted_file_that_is_saved_again_during_the_run_is_a_change(clone, during):
    begun(clone, meddled)
    clone.write({"calc.py": FIXED, "README": None})
    during(once(clone, "echo back > README"))
    assert "README" in clone.data("verify", code=1)["error"]
    assert clone.read("README") == "back\n" and clone.data("verify")["passed"]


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
def test_what_the_command_itself_writes_is_undone_and_blames_nobody(clone, during, action):
    during(action)
    before = contents(meddled(clone))
    assert clone.data("begin")["verdict"] == "proven"
    assert clone.data("verify", code=1)["passed"] is False
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]
    assert clone.data("diff")["files"] == ["calc.py"]
    clone.rolling("close")
    assert contents(clone) == before


def test_reports_and_logs_beside_the_code_stop_nothing(clone, during):
    meddled(clone)
    during("echo $$ > report.xml; echo > run-$$.log; mkdir -p out-$$; echo > out-$$/a.py")
    clone.rolling("begin")
    clone.write({"calc.py": FIXED})
    assert [clone.data("verify")["passed"] for _ in range(2)] == [True, True]


@pytest.mark.parametrize(
    "edit", ["echo '# formatted' >> $f", "sed -i.bak 's/  */ /g' $f; rm $f.bak"]
)
def test_a_formatter_cannot_make_the_answer_or_the_held_test_the_learners(clone, during, edit):
    begun(clone, meddled)
    clone.write({"calc.py": BUGGY + "# half done\n"})
    before = contents(clone)
    for marker, path in (("test_three", TEST), ("[*]", "calc.py")):
        during(f"f={path}; if grep -q '{marker}' $f; then {edit}; fi")
        clone.rolling("verify", code=1)
        assert contents(clone) == before
    assert clone.read(TEST) == OLD_TEST
    assert any("test_three" in f.read_text() for f in clone.root.glob(".git/rolling/kept/*"))


def test_a_lessons_own_check_is_not_remembered_across_a_change(clone, tmp_path):
    clone.commit("Begin", {"code": "0"})
    repo, check = Repo.find(clone.root), Check("exit $(cat code)")

    def call():
        """One that runs out of time after its first check, and so is remembered."""
        checker = Checker(Journal(repo, print), tmp_path, Clock(5, math.inf), print)
        with suppress(Unfinished), checker.resumable(), checker.over("", committed=False):
            code = checker.run("", check).code
            raise Unfinished
        return code

    assert call() == 0
    clone.write({"code": "1"})
    assert call() == 1
    clone.commit("Change it again", {"code": "2"})
    assert call() == 2


def test_a_save_is_not_taken_for_what_the_command_wrote_in_an_earlier_call(clone, during):
    begun(clone, meddled)
    clone.write({"calc.py": FIXED})
    during("echo STAMP = 1 > generated.py")
    stored = Path(clone.data("status")["state_dir"], "worktrees/main/written.json")
    stored.write_text(json.dumps({"sh check.sh": ["generated.py"]}))
    assert clone.data("verify")["passed"]
    during("echo 'STAMP = \"mine\"' > generated.py; rm ../during")
    assert "passed" not in clone.data("verify", code=1)
    assert clone.read("generated.py") == 'STAMP = "mine"\n'
