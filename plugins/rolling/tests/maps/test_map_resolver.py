import json
import os
import shutil

import pytest
from mapped import OVERVIEW, lesson, register, task, write_map, write_plugin

from rolling.errors import Refusal
from rolling.git import remotes
from rolling.git.repo import Repo
from rolling.maps.resolver import locate, resolve


@pytest.fixture
def repo(clone):
    clone.commit("First")
    clone.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    return Repo.find(clone.root)


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/acme/shop",
        "https://user:to@ken@GitHub.com:443/Acme/Shop.git/",
        "http://www.github.com/acme/shop.git",
        "git://github.com/acme/shop.git",
        "git@github.com:acme/shop.git",
        "github.com:/acme/shop",
        "git@github.com-work:acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop.git",
        "git+ssh://git@github.com:acme/shop.git",
    ],
)
def test_every_spelling_of_a_url(url):
    assert remotes.address(url) == "github.com/acme/shop"


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("github.com/*/shop", "https://github.com/fork/shop", True),
        ("https://github.com/Acme/shop.git", "git@github.com:acme/shop", True),
        ("github.com/acme/shop", "gh:acme/shop", True),
        ("github.com/acme/shop", "https://github.com/acme/shop-two", False),
        ("github.com/acme/shop", "https://example.com/github.com/acme/shop", False),
        ("github.com/acme/shop", "/srv/github.com/acme/shop", False),
    ],
)
def test_a_plugin_serves_any_matching_remote(clone, tmp_path, pattern, url, matches):
    clone.git("config", "url.https://github.com/.insteadOf", "gh:")
    clone.git("remote", "add", "origin", "https://example.com/me/other")
    clone.git("remote", "add", "upstream", url)
    register(write_plugin(tmp_path / "p", repo=pattern))
    assert locate(Repo.find(clone.root)) == (tmp_path / "p" if matches else None)


def test_the_order_of_homes(repo, clone, tmp_path, monkeypatch):
    with pytest.raises(Refusal, match=r"(?s)no map.*rolling-author"):
        resolve(repo)
    register(write_plugin(tmp_path / "p"))
    clone.write({".rolling/.DS_Store": ""})
    assert resolve(repo).folder == tmp_path / "p"
    assert write_map(repo.root / ".rolling") == resolve(repo).folder
    monkeypatch.setenv("ROLLING_MAP", "../own")
    with pytest.raises(Refusal, match="ROLLING_MAP"):
        resolve(repo)
    assert write_map(tmp_path / "own") == resolve(repo).folder


def test_a_chosen_map_is_found_though_the_clones_own_is_unreadable(repo, tmp_path, monkeypatch):
    def deny(path):
        raise PermissionError(path)

    write_map(repo.root / ".rolling")
    chosen = write_map(tmp_path / "own")
    monkeypatch.setenv("ROLLING_MAP", str(chosen))
    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", deny)  # A file mode would not stop root.
        assert locate(repo) == chosen


def test_errors_are_listed_and_warnings_stop_nobody(repo):
    write_map(
        repo.root / ".rolling", {"lessons/tax.md": lesson("colour: red", "[[gone]] `a/b.py`")}
    )
    assert len(resolve(repo).problems) == 1
    write_map(repo.root / ".rolling", {f"lessons/n{n}.md": lesson(depth="x") for n in range(25)})
    with pytest.raises(Refusal, match=r"(?s)lessons/n0.md:4: error.*and 5 more"):
        resolve(repo)


@pytest.mark.parametrize("target", ["..", ".git"])
def test_a_link_in_the_clone_takes_no_path_out(repo, target):
    files = {
        "tasks/t.md": task("held: out/t.py\nscope: out/*"),
        "map.md": OVERVIEW.replace(": web", ": out"),
    }
    write_map(repo.root / ".rolling", files)
    assert resolve(repo).roots == {"test-web": "out"}
    (repo.root / "out").symlink_to(target)
    with pytest.raises(Refusal) as refusal:
        resolve(repo)
    assert refusal.value.cause.count("symbolic link") == 3


def test_two_plugins_are_refused_until_one_is_gone(repo, tmp_path):
    register(write_plugin(tmp_path / "a", name="one"), "one-market")
    register(write_plugin(tmp_path / "b", name="two"), "two-market")
    with pytest.raises(Refusal, match=r"`one`.* and `two`"):
        resolve(repo)
    shutil.rmtree(tmp_path / "a")
    for number, junk in enumerate(["", ".", "/a\0b", tmp_path]):
        register(junk, f"junk-{number}")
    assert resolve(repo).folder == tmp_path / "b"


def test_of_one_plugin_registered_twice_the_last_to_run_is_used(repo, tmp_path):
    register(write_plugin(tmp_path / "a"), "shop-inline", time=200)
    register(write_plugin(tmp_path / "b"), "shop-market", time=100)
    assert locate(repo) == tmp_path / "a"
    register(tmp_path / "b", "shop-market", time=300)
    assert locate(repo) == tmp_path / "b"


def test_a_moved_plugin_cache(repo, tmp_path, monkeypatch):
    register(write_plugin(tmp_path / "p"), plugins=tmp_path / "moved")
    assert locate(repo) is None
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_CACHE_DIR", str(tmp_path / "moved"))
    assert locate(repo) == tmp_path / "p"


def test_the_release_warning(repo, clone, tmp_path):
    register(write_plugin(tmp_path / "p", ref="v2"))
    notice = resolve(repo).notices[0]
    assert "v2" in notice and "lacks" in notice
    release = clone.commit("Release")
    clone.git("tag", "-am", "Two", "v2")
    assert not resolve(repo).notices
    clone.commit("Later")
    assert not resolve(repo).notices
    clone.git("switch", "--detach", "v2~")
    assert "behind" in resolve(repo).notices[0]
    clone.commit("Elsewhere")
    (notice,) = resolve(repo).notices
    assert "diverged" in notice and "pull" not in notice.lower() and release[:12] in notice
    clone.git("switch", "-c", "rolling/tax-1")
    assert not resolve(repo).notices
    clone.git("switch", "main")
    clone.git("tag", "-d", "v2")
    write_plugin(tmp_path / "p", ref="v2", commit=release)
    assert not resolve(repo).notices


@pytest.mark.parametrize(
    ("version", "newer"),
    [("1.10.0", True), ("1.9.0", False), ("1.9.0-rc.1", False), ("1.2", False)],
)
def test_a_newer_plugin_is_mentioned_and_not_used(repo, tmp_path, version, newer):
    stamp = json.dumps({"plugin": "shop", "version": "1.9.0"})
    folder = write_map(repo.root / ".rolling", {"adopted.json": stamp})
    register(write_plugin(tmp_path / "p", version=version))
    map_ = resolve(repo)
    assert map_.folder == folder
    assert len(map_.notices) == (1 if newer else 0)
    assert all(version in notice for notice in map_.notices)
