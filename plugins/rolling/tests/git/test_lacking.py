"""Nothing is downloaded for a clone that lacks objects, and the reply names the fetch."""

import shutil
import subprocess

import pytest
from support import need
from tiny import advised, changed, cloned, contents, quick

from rolling.git.history import History
from rolling.git.repo import Repo


def partial(clone, tmp_path, kind):
    clone.git("config", "uploadpack.allowFilter", "true")
    return cloned(clone, tmp_path / "thin", f"--filter={kind}")


def missing(clone):
    return clone.git("rev-list", "--objects", "--missing=print", "main").count("?")


def test_a_treeless_clone_gives_the_history_that_it_has(clone, tmp_path):
    for number in "123":
        clone.commit(number, {"a": number})
    thin = partial(clone, tmp_path, "tree:0")
    thin.git("config", "protocol.file.allow", "always")
    thin.commit("Mine", {"b": ""})
    before, repo = missing(thin), Repo.find(thin.root)
    assert [(one.subject, one.paths) for one in History(repo).commits] == [("Mine", ["b"])]
    assert missing(thin) == before > 0
    subprocess.run(repo.lacking.fetch, shell=True, cwd=thin.root, check=True, capture_output=True)
    repo = Repo.find(thin.root)
    assert [one.subject for one in History(repo).commits] == ["Mine", "3", "2"]
    assert repo.lacking.notices("") == []


@pytest.mark.parametrize("kind", ["tree:0", "blob:none"])
@pytest.mark.lengthy
def test_a_partial_clone_is_used_and_its_fetch_is_named_once(clone, tmp_path, kind):
    thin = partial(quick(clone, start="then"), tmp_path, kind)
    fetch = Repo.find(thin.root).refetch_command("HEAD")
    ticket = thin.data("ticket", "--title", "Work", "--path", "calc.py", "Change it.")
    assert ticket["message"].count(fetch) == (kind == "tree:0")
    thin.rolling("cancel")
    thin.write({".rolling/lessons/gone.md": thin.read(".rolling/lessons/doubling.md") + "`a/b.py`"})
    assert thin.run("rolling-map", "check", code=1).count(fetch) == (kind == "tree:0")
    thin.write({".rolling/lessons/gone.md": None})
    thin.run("rolling-map", "mine")
    thin.rolling("open", "doubling")
    begun = thin.data("begin")
    assert (begun["start"], begun["message"].count("--no-filter")) == ("rebuild", 1)
    assert missing(thin) > 0


@pytest.mark.parametrize("agent", [False, True])
def test_git_lfs_gives_what_it_has_and_downloads_nothing(clone, tmp_path, agent):
    need("git-lfs")
    clone.git("lfs", "install", "--skip-repo")
    before = {".gitattributes": "*.bin filter=lfs -text\n", "here.bin": "1", "away.bin": "2"}
    quick(clone, before=before, later={"here.bin": "3", "away.bin": "4"}, start="then")
    remote = shutil.copytree(clone.root, tmp_path / "remote")
    clone.git("remote", "add", "origin", remote.as_uri())
    oid = clone.git("show", f"{clone.fix}:away.bin").split("sha256:")[1].split()[0]
    [stored] = clone.root.glob(f".git/lfs/objects/*/*/{oid}")
    stored.unlink()
    if agent:
        clone.git("config", "lfs.standalonetransferagent", "own")
        clone.git("config", "lfs.customtransfer.own.path", "touch")
        clone.git("config", "lfs.customtransfer.own.args", tmp_path / "asked")
    at_home = contents(clone)

    [notice] = clone.data("begin", env={"GIT_LFS_SKIP_SMUDGE": "1"})["notices"]
    assert "away.bin" in notice and "here.bin" not in notice
    assert clone.read("here.bin") == "1" and oid in clone.read("away.bin")
    assert not stored.exists() and not (tmp_path / "asked").exists()
    assert list(clone.root.glob(".git/lfs/logs/*")) == changed(clone) == []
    clone.rolling("cancel")
    assert contents(clone) == at_home
    if not agent:
        clone.git(*advised(notice))
        assert stored.exists()
