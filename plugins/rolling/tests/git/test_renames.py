from support import Clone

from rolling.git import renames
from rolling.git.repo import Repo


def text(word, lines=20):
    return "".join(f"{word} {n}\n" for n in range(lines))


def test_moves_are_found_by_contents_or_by_name_and_a_partial_clone_keeps_exact_ones(
    clone, tmp_path
):
    before = {name: text(name) for name in ("same.py", "edited.py", "guide.rst", "a/index.ts")}
    after = {"x/same.py": text("same.py"), "new.py": text("edited.py", 25)}
    after |= {"guide.md": "Anew.\n", "b/index.ts": "Unrelated.\n"}
    old = clone.commit("Begin", before)
    new = clone.commit("Move", {**dict.fromkeys(before), **after})
    sure = {"same.py": "x/same.py", "guide.rst": "guide.md"}
    assert renames.between(Repo.find(clone.root), old, new) == {**sure, "edited.py": "new.py"}
    clone.git("config", "uploadpack.allowFilter", "true")
    partial = Clone(tmp_path / "partial")
    clone.git("clone", "-q", "--filter=blob:none", clone.root.as_uri(), partial.root)
    assert renames.between(Repo.find(partial.root), old, new) == sure


def test_a_file_that_moved_in_a_circle_and_was_deleted_is_nowhere():
    moves = {"a": "b", "b": "a"}
    assert renames.follow("a", {"b"}, moves.get) == "b"
    assert renames.follow("a", {"c"}, moves.get) is None
