"""Where state may be kept, and how it is found under each spelling of a clone's path."""

import os
from pathlib import Path
from unicodedata import normalize

import pytest
from hooked import FILES, Window, mapped, open_task
from support import Clone
from tiny import contents

from rolling.hooks import clone as hooks_clone
from rolling.shell.globs import covers
from rolling.system import files, places


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ROLLING_HOME", "state"),
        ("ROLLING_HOME", "{root}/docs/state"),
        ("ROLLING_HOME", "{outside}/link/state"),
        ("CLAUDE_CONFIG_DIR", "../config"),
        ("CLAUDE_CONFIG_DIR", "{root}/.claude"),
    ],
)
def test_a_state_folder_that_is_relative_or_in_the_clone(clone, tmp_path, variable, value):
    clone.commit("Begin", FILES)
    (tmp_path / "link").symlink_to(clone.root / "docs")
    env, before = {variable: value.format(root=clone.root, outside=tmp_path)}, contents(clone)
    assert variable in clone.data("open", "tax", env=env, code=1)["error"]
    [state] = [c for c in clone.data("doctor", env=env, code=1)["checks"] if c["name"] == "state"]
    assert state["ok"] is False
    session = Window(clone, "tutor", **env)
    assert variable in session.type("next")["systemMessage"]
    assert session.bash("make db-reset") == "ask"
    assert contents(clone) == before and not (tmp_path / "config").exists()


def test_another_worktree_of_the_clone_is_no_place_for_state_but_another_clone_is(clone, tmp_path):
    clone.commit("Begin", FILES)
    clone.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    clone.rolling("status", env={"ROLLING_HOME": str(tmp_path / "linked/state")}, code=1)
    dotfiles = Clone.init(tmp_path / "dotfiles")
    clone.rolling("status", env={"ROLLING_HOME": str(dotfiles.root / "state")})


def two_spellings(tmp_path):
    """Where the file system tells the two apart, a link makes them one folder."""
    paths = [tmp_path.resolve() / normalize(form, "Café") for form in ("NFD", "NFC")]
    (paths[0] / ".git").mkdir(parents=True)
    if not paths[1].exists():
        paths[1].symlink_to(paths[0])
    return [str(path / ".git") for path in paths]


@pytest.mark.parametrize("used", [0, 1])
@pytest.mark.parametrize("recorded", [None, 0, 1])
def test_progress_is_found_under_either_spelling(tmp_path, used, recorded):
    spellings = two_spellings(tmp_path)
    files.write(places.folder_for(spellings[used]) + "/profile.md", "")
    files.write(places.folder_for(spellings[1 - used]) + "/worktrees/main/tutor", "")
    if recorded is not None:
        files.write(places.path_record(spellings[0]), os.fsencode(spellings[recorded]))
    assert set(map(places.state_dir, spellings)) == {places.folder_for(spellings[used])}


def test_a_copy_at_a_like_path_has_its_own_state(tmp_path):
    original, copy = (str(tmp_path / name / ".git") for name in ("café", "cafè"))
    for common_dir in (original, copy):
        files.write(places.path_record(common_dir), os.fsencode(original))
    files.write(places.folder_for(original) + "/profile.md", "")
    assert places.state_dir(copy) == places.folder_for(copy)


def test_a_file_is_in_the_clone_under_either_spelling(tmp_path):
    stored, reported = (str(Path(each).parent) for each in two_spellings(tmp_path))
    clone = hooks_clone.Clone(reported)
    assert clone.relative(clone.real(stored + "/tax.py")) == "tax.py"


def test_a_scope_holds_a_name_under_either_spelling(clone):
    tutor, _ = mapped(clone)
    open_task(clone, scope=[normalize("NFC", "shop/café")])
    assert tutor.write(normalize("NFD", "shop/café/menu.py")) == "deny"
    assert covers([normalize("NFD", "café")], normalize("NFC", "café/menu.py"))
