"""A command that cannot run is said once, and old trees are not tried in vain."""

from pathlib import Path

import pytest
from proofs import case, prove
from tiny import OLD_TEST, map_files


def fixes(clone, count, old_top="", top="", **map_options):
    """Commit fixes that cannot be undone today, each with a test. Return them, newest first."""
    clone.commit("Begin", {"tests/__init__.py": "", "calc.py": old_top + "LEVEL = 0\n"})
    found = []
    for n in range(1, count + 1):
        test = OLD_TEST.split("    def")[0] + case("level", f"assert calc.LEVEL >= {n}")
        files = {"calc.py": f"{old_top}LEVEL = {n}\n", f"tests/test_{n}.py": test}
        found.insert(0, clone.commit(f"Raise it to {n}", files))
    if map_options.pop("rewritten", True):
        clone.commit("Rewrite it", {"calc.py": top + "LEVEL = 9 * 9\n"})
    files = map_files(lesson=f"fixes: [{', '.join(found)}]", **map_options)
    del files[".rolling/tasks/three.md"]
    clone.commit("Add the map", files)
    return found


@pytest.fixture
def runs(tmp_path):
    (log := tmp_path / "runs").write_text("")
    return log


def counted(runs):
    return f"printf x >>{runs}; python3 -m unittest"


@pytest.mark.lengthy
def test_a_missing_package_is_said_once_and_no_commit_is_blamed(clone, runs):
    missing = "import not_installed\n"
    fixes(clone, 5, missing, missing, command=counted(runs))
    data = prove(clone)
    assert {each["verdict"] for each in data["results"]} == {"could-not-run"}
    assert data["message"].count("to blame") == 1
    assert "not_installed" in data["message"] and len(runs.read_text()) == 4
    clone.rolling("open", "doubling")
    data = clone.data("begin", code=1)
    assert (data["verdict"], data["branch"], len(runs.read_text())) == ("could-not-run", None, 8)
    assert not Path(clone.data("status")["state_dir"], "failed-proofs.jsonl").exists()


def test_older_trees_that_lack_the_same_package_are_skipped(clone, runs):
    fixes(clone, 5, "import long_gone\n", command=counted(runs))
    results = prove(clone)["results"]
    assert {each["verdict"] for each in results} == {"could-not-run"}
    assert all("long_gone" in each["reason"] for each in results)
    assert len(runs.read_text()) == 3  # two old trees, and the preflight


def test_an_older_tree_without_that_import_is_still_tried(clone):
    (oldest,) = fixes(clone, 1, rewritten=False)
    clone.git("mv", "tests/test_1.py", "tests/test_0.py")
    newer = fixes(clone, 2, "import long_gone\n")
    results = prove(clone, *(f"--fix={fix}" for fix in [*newer, oldest]))["results"]
    assert [each["verdict"] for each in results] == ["could-not-run", "could-not-run", "proven"]


@pytest.mark.lengthy
def test_a_hang_in_an_old_tree_is_cut_short_of_the_limit(clone):
    fixes(clone, 1, "import time\ntime.sleep(600)\n")
    (found,) = prove(clone, "--timeout", "25")["results"]
    assert found["verdict"] == "timed-out" and "in 25 s" not in found["reason"]
