"""Trees built folder by folder are those that git's index would give."""

import random

import pytest

from rolling.git import trees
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
