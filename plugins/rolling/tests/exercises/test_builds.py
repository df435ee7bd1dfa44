"""Once the proof is over the answer is not in the tree, nor in what the command built."""

import pytest
from tiny import BUGGY, FIXED, NEW_TEST, OLD_TEST, TEST, history

BUILD = 'mkdir -p dist; cp *.py dist/; cat calc.py >> ../seen\nexec python3 -m unittest "$@"\n'


def built(clone, **options):
    before = {"run.sh": BUILD, ".gitignore": "dist/\n"}
    return history(clone, before, command="sh run.sh", **options)


@pytest.mark.parametrize("options", [{}, {"start": "then"}, {"lesson": "test: shown"}], ids=str)
def test_the_last_build_is_of_the_start(clone, options):
    built(clone, **options).rolling("begin")
    assert clone.read("dist/calc.py") == BUGGY


@pytest.mark.lengthy(oldest=True)
def test_an_author_is_left_with_todays_build_and_a_kept_proof_still_ends_on_the_start(clone):
    built(clone).run("rolling-map", "prove")
    assert clone.read("dist/calc.py") == FIXED
    clone.rolling("begin")
    assert clone.read("dist/calc.py") == BUGGY


def test_what_was_built_from_a_file_of_the_answer_goes_and_nothing_else_does(clone):
    built(clone, fix={"times.py": "FACTOR = 2\n"}).write({"dist/mine.py": "# Mine.\n"})
    clone.rolling("begin")
    assert sorted(file.name for file in clone.root.glob("dist/*")) == ["calc.py", "mine.py"]


@pytest.mark.lengthy(oldest=True)
def test_verify_never_shows_the_answer_and_ends_on_the_learners_code(clone, tmp_path):
    built(clone).rolling("begin")
    (tmp_path / "seen").unlink()
    clone.write({"calc.py": "def double(n:\n"})
    assert clone.data("verify", code=1)["checks"][0]["status"] == "failed"
    assert clone.read("dist/calc.py") == "def double(n:\n"
    assert "*" not in (tmp_path / "seen").read_text()


@pytest.mark.lengthy(oldest=True)
def test_an_old_test_that_the_reference_outdates_is_known_from_the_proof(clone):
    expects_the_bug = NEW_TEST.replace("double(3), 6", "double(3), 5")
    history(clone, {TEST: expects_the_bug}).rolling("begin")
    assert clone.read(TEST) == expects_the_bug != OLD_TEST
    clone.write({"calc.py": FIXED})
    reply = clone.data("verify")
    assert reply["wider"][0]["already_failing"] == ["tests.test_calc.CalcTest.test_three"]


def test_a_void_result_still_leaves_the_learners_own_build(clone):
    save = "grep -q 'n [*] 2' calc.py && echo '# Saved.' >> other.py\n"
    files = {"run.sh": BUILD.replace("\nexec", f"\n{save}exec"), ".gitignore": "dist/\n"}
    history(clone, {**files, "other.py": ""}, command="sh run.sh")
    clone.rolling("ticket", "--title", "Add it to itself")
    clone.write({"calc.py": "def double(n):\n    return n + n\n", TEST: NEW_TEST + "# Mine.\n"})
    assert "other.py" in clone.data("verify", code=1)["error"]
    assert clone.read("dist/calc.py") == clone.read("calc.py")


@pytest.mark.parametrize("edit", ["", "# The draft has touched this file too.\n"])
def test_a_draft_that_breaks_another_test_is_not_sealed(clone, edit):
    history(clone).rolling("begin", "--seam")
    clone.write({TEST: clone.read(TEST) + edit})
    clone.write({"calc.py": "def double(n):\n    return 0\n"})
    clone.write({"tests/test_new.py": OLD_TEST.replace("(2), 4", "(2), 0")})
    reply = clone.data("seal", "--held", "tests/test_new.py", code=1)
    assert reply["verdict"] == "reference-fails" and "test_calc" in reply["message"]


@pytest.mark.lengthy
def test_an_exchange_that_finds_nothing_leaves_no_build_of_the_answer(clone):
    idle = built(clone).commit("Say more", {"calc.py": FIXED + "# So.\n", TEST: NEW_TEST + "#\n"})
    clone.rolling("begin")
    clone.rolling("begin", "--another", "--fix", idle, code=1)
    assert clone.read("dist/calc.py") == clone.read("calc.py")
