"""Export and import."""

import json
import os
from pathlib import Path

import pytest
from tiny import cloned, history


def state(clone):
    folder = Path(clone.data("status")["state_dir"])
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def learner(clone):
    history(clone).rolling("profile", "--course", "All", "--background", "PRIVATE background")
    clone.rolling("begin", "--fix", "HEAD", code=1)
    clone.rolling("detour", "--title", "Pure", "--topic", "purity", "`calc.py`\n## Rubric\nPure.")
    clone.rolling("escalate", "Why is it pure?")
    clone.rolling("close")
    clone.rolling("note", "--gap", "sql", "PRIVATE note")
    clone.rolling("close")
    return clone


def test_progress_moves_to_a_clone_at_another_path(learner, tmp_path):
    learner.rolling("export", tmp_path / "mine.json")
    other = cloned(learner, tmp_path / "elsewhere")
    other.rolling("import", tmp_path / "mine.json")
    portable = {k: v for k, v in state(learner).items() if not k.endswith(".json")}
    assert state(other) == portable
    assert "0 files" in other.rolling("import", tmp_path / "mine.json")
    assert "exists already" in learner.rolling("export", tmp_path / "mine.json", code=1)

    learner.rolling("export", "--for-author", tmp_path / "theirs.json")
    text = (tmp_path / "theirs.json").read_text()
    kinds = {name.split("/")[0] for name in json.loads(text)["files"]}
    assert kinds == {"detours", "escalations", "failed-proofs.jsonl"}
    assert "PRIVATE" not in text
    assert "topic purity: detour" in learner.run(
        "rolling-map", "proposals", tmp_path / "theirs.json"
    )


def test_an_import_keeps_newer_work_and_brings_newer_choices(learner, tmp_path):
    learner.rolling("export", tmp_path / "old.json")
    other = cloned(learner, tmp_path / "elsewhere")
    other.rolling("profile", "--region", "core=deep", "--knows", "go")
    other.rolling("open", "doubling")
    other.rolling("detour", "--title", "Pure", "--topic", "mine", "`calc.py`\n## Rubric\nMine.")
    before = state(other)
    assert "its own detours/detour-pure.md" in other.rolling("import", tmp_path / "old.json")
    after, merged = state(other), other.data("profile")
    assert (merged["destination"], merged["background"]) == ({"core": "deep"}, "PRIVATE background")
    assert (merged["satisfied"], merged["knows"]) == (["detour-pure", "doubling"], ["go"])
    assert after["detours/detour-pure.md"] == before["detours/detour-pure.md"]
    assert after["evidence/doubling.md"].startswith(before["evidence/doubling.md"])
    assert "PRIVATE note" in after["evidence/doubling.md"]
    other.rolling("export", tmp_path / "new.json")
    learner.rolling("import", tmp_path / "new.json")
    assert learner.data("profile")["destination"] == {"core": "deep"}


def test_a_bad_export_is_refused_whole(clone, tmp_path):
    before, file = state(history(clone)), tmp_path / "bad.json"
    good = {"format": 1, "kind": "rolling-export", "files": {"evidence/a.md": "## x"}}
    names = ("../out.md", str(tmp_path / "out.md"), "evidence/../../out.md", "agreed.json")
    cases = [({"files": {**good["files"], name: "x"}}, "no part of") for name in names]
    cases += [({"format": 2}, "newer"), ({"files": []}, "not a Rolling Start export")]
    cases += [({"files": {**good["files"], "profile.md": "x"}}, "profile cannot be read")]
    for change, cause in cases:
        file.write_text(json.dumps({**good, **change}))
        assert cause in clone.rolling("import", file, code=1)
    os.truncate(file, 600_000_000)
    assert "larger than" in clone.rolling("import", file, code=1)
    assert "No such file" in clone.rolling("import", tmp_path / "absent.json", code=1)
    assert (state(clone), list(tmp_path.rglob("out.md"))) == (before, [])
