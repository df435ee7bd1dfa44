"""Trees built folder by folder are those that git's index would give."""

import random
import shutil

import pytest

from rolling.git import trees, worktree
from rolling.git.repo import Repo


@pytest.mark.parametrize("most_named", [0, 500])
@pytest.mark.lengthy
def test_random_edits_give_the_tree_that_an_index_gives(clone, tmp_path, monkeypatch, most_named):
    monkeypatch.setattr(trees, "_MOST_NAMED", most_named)
    repo, dice = Repo.find(clone.root), random.Random(1)
    tree = clone.git("rev-parse", clone.commit("Empty") + "^{tree}")
    index = trees.index_at(tmp_path / "index")
    blob = trees.store(repo, b"x").oid
    kinds = [trees.Entry(mode, blob) for mode in ("100644", "100755", "120000")]
    kinds.append(trees.Entry(trees.SUBMODULE, "1" * 40))
    for _ in range(50):
        names = ["a", "a.b", "[é] *", ":x\n"]
        paths = ["/".join(dice.choices(names, k=dice.randint(1, 3))) for _ in range(3)]
        files = dict.fromkeys(paths[:1] + [p for p in repo.files(tree) if dice.random() < 0.3])
        if not (paths[1].startswith(paths[2] + "/") or paths[2].startswith(paths[1] + "/")):
            files.update({path: dice.choice(kinds) for path in paths[1:]})
        # An older git can leave a file in the index beside a folder of its name.
        new = [path for path, entry in files.items() if entry]
        old = repo.files(tree)
        clashes = [p for p in old for n in new if p.startswith(n + "/") or n.startswith(p + "/")]
        trees.stage(repo, index, {**dict.fromkeys(clashes), **files})
        tree = trees.edited(repo, tree, files)
        assert tree == repo.git("write-tree", env=index), files
    assert repo.files(trees.edited(repo, tree, dict.fromkeys(repo.files(tree)))) == []


@pytest.mark.parametrize("most_named", [0, 500])
def test_a_snapshot_is_what_git_add_would_give(clone, tmp_path, monkeypatch, most_named):
    monkeypatch.setattr(trees, "_MOST_NAMED", most_named)
    # Under `text=auto` git keeps CRLF only in a file that its index has so.
    clone.commit("Begin", {"a/crlf": "1\r\n", "a/lf": "1\n", "b": "1\n"})
    base = clone.commit("Normalise", {".gitattributes": "* text=auto\n"})
    clone.git("update-index", "--skip-worktree", ".gitattributes")
    clone.write({".gitattributes": None})
    repo, dice = Repo.find(clone.root), random.Random(2)
    for step in range(25):
        file = clone.root / dice.choice(["a/crlf", "a/lf", "b", "b/c", "[é] *"][: 2 + step])
        for other in (file.parent, file):
            if other.is_symlink() or other.is_file():
                other.unlink()
        shutil.rmtree(file, ignore_errors=True)
        file.parent.mkdir(exist_ok=True)
        if step > 4 and dice.random() < 0.3:
            dice.choice([lambda: None, lambda file=file: file.symlink_to("nowhere")])()
        else:
            file.write_bytes(b"%d\r\n" % step)
            file.chmod(dice.choice([0o644, 0o755]))
        index = trees.copy_index(repo, tmp_path / "index")
        repo.git("add", "-A", env=index)
        found = worktree.snapshot(repo, base, (), worktree.status(repo))
        assert found.tree == repo.git("write-tree", env=index)
        assert found.changes == trees.changes(repo, base, found.tree)
        if dice.random() < 0.3:
            clone.git("add", "-A")
            if dice.random() < 0.6:  # with nothing staged, the index is not read
                clone.git("commit", "--allow-empty", "-m", "More")
