import json
import os
import shutil
from pathlib import Path

import pytest
from support import Clone

from rolling.exercises.candidates import mining, reviews
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase


def function(name, lines=4):
    return f"def {name}(x):\n" + "".join(f"    x = {name}_step_{n}(x)\n" for n in range(lines))


def append(clone, message, additions):
    old = {p: clone.read(p) if (clone.root / p).exists() else "" for p in additions}
    return clone.commit(message, {path: old[path] + text for path, text in additions.items()})


def change(clone, name, source="shop/tax.py", test="tests/test_tax.py", lines=4, message=None):
    case = f"def test_{name}():\n    assert {name}(1)\n"
    return append(clone, message or name, {source: function(name, lines), test: case})


def mined(clone, *paths):
    return [found.fix for found in mining.candidates(Codebase(Repo.find(clone.root)), paths)]


def mine(clone, *args, **options):
    return json.loads(clone.run("rolling-map", "mine", *args, "--json", **options))


@pytest.fixture
def shop(clone):
    change(clone, "first")
    return clone


def test_a_small_tested_change_of_behaviour_wins_whatever_its_subject(shop):
    good = change(shop, "rounding", message="✨ Half cents")
    huge = change(shop, "engine", lines=300, message="Fix a bug")
    append(shop, "Fix bug", {"shop/tax.py": "# only a remark\n", "tests/test_tax.py": "# too\n"})
    append(shop, "Fix untested bug", {"shop/tax.py": function("untested")})
    append(shop, "Fix test", {"tests/test_tax.py": "def test_more():\n    assert first(2)\n"})
    files = ("shop/tax.py", "tests/test_tax.py")
    shop.commit("Fix indents", {path: shop.read(path).replace("    ", "  ") for path in files})
    assert mined(shop) == [good, huge]


def test_a_change_that_still_stands_beats_a_newer_one_that_was_rewritten(shop):
    standing, gone = change(shop, "standing"), change(shop, "gone")
    shop.commit("Rework", {"shop/tax.py": shop.read("shop/tax.py").replace("gone", "other")})
    assert mined(shop) == [standing, gone]


def test_a_change_that_needs_an_install_or_a_browser_comes_last(shop):
    plain = change(shop, "plain")
    shop.write({"requirements.txt": "left-pad\n"})
    install = change(shop, "install")
    shop.write({"e2e/pay.spec.ts": "import { test } from '@playwright/test'\n"})
    browser = change(shop, "browser", test="e2e/pay.spec.ts")
    assert mined(shop) == [plain, install, browser]


def test_files_go_by_todays_names_and_deleted_ones_are_left_out(shop):
    moved = change(shop, "moved")
    change(shop, "dropped", "shop/old.py", "tests/test_old.py")
    shop.git("mv", "shop/tax.py", "shop/levy.py")
    shop.commit("Rename", {"shop/old.py": None})
    edited = shop.read("shop/levy.py") + "# moved\n"
    shop.commit("Move and edit", {"shop/levy.py": None, "src/billing/levy.py": edited})
    [found] = mine(shop, "src/billing")["candidates"]
    assert (found["fix"], found["scope"]) == (moved, ["src/billing/levy.py"])
    assert (found["subject"], found["tests"]) == ("moved", ["tests/test_tax.py"])


def test_a_merged_branch_is_mined_once(shop):
    shop.git("switch", "-qc", "side")
    side = change(shop, "side")
    shop.git("switch", "-q", "main")
    shop.commit("Nothing")
    shop.git("merge", "-q", "--no-ff", "-m", "Merge", "side")
    assert mined(shop) == [side]
    merge = shop.git("rev-parse", "HEAD")
    undo = shop.commit("Undo", {"shop/tax.py": function("first")})
    assert [one.commit for one in mining.followups(Codebase(Repo.find(shop.root)), merge)] == [undo]


@pytest.mark.parametrize(
    "name", ["a b", "tést", "[id]/(x)", 'q"\\t', "tab\tbed", "new\nline", "-M"]
)
def test_odd_file_names_survive(shop, name):
    fix = change(shop, "odd", f"{name}/a.py", f"{name}/test_a.py")
    [found] = mining.candidates(Codebase(Repo.find(shop.root)), [name])
    assert (found.fix, found.scope, found.lines) == (fix, [f"{name}/a.py"], 5)


def test_the_boundary_of_a_shallow_clone_is_no_candidate(shop, tmp_path):
    change(shop, "boundary")
    newest = change(shop, "newest")
    shop.git("clone", "-q", "--depth=2", shop.root.as_uri(), tmp_path / "shallow")
    reply = mine(Clone(tmp_path / "shallow"))
    assert [found["fix"] for found in reply["candidates"]] == [newest]
    assert "--unshallow" in reply["message"]


def test_a_partial_clone_ranks_what_it_lacks_last(shop, tmp_path):
    change(shop, "other", "shop/cart.py", "tests/test_cart.py")
    lacking = change(shop, "lacking")
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", "--filter=blob:none", shop.root.as_uri(), tmp_path / "partial")
    partial = Clone(tmp_path / "partial")
    found = mine(partial)["candidates"]
    assert [(one["subject"], one["lines"]) for one in found] == [("other", 5), ("lacking", None)]
    assert mining.followups(Codebase(Repo.find(partial.root)), lacking) == []


def test_paths_are_read_from_the_current_folder_and_a_wrong_one_is_refused(shop):
    tax = change(shop, "rate")
    change(shop, "cart", "shop/cart.py", "tests/test_cart.py")
    assert [one["fix"] for one in mine(shop, "tax.py", cwd="shop")["candidates"]] == [tax]
    assert len(mine(shop, "shop/*.py")["candidates"]) == 2
    assert "`shop/nope`" in mine(shop, "shop/nope", code=1)["error"]


def test_an_empty_repository_is_refused(clone):
    assert "no commits" in mine(clone, code=1)["error"]


@pytest.fixture
def regrets(shop):
    commits = {name: change(shop, name, lines=12) for name in ("sound", "flawed", "undone")}
    shop.git("revert", "--no-commit", "HEAD")
    commits["revert"] = shop.commit("Take that back")
    repaired = shop.read("shop/tax.py").replace("flawed_step_3", "guarded_step")
    commits["repair"] = shop.commit("Fix a crash on zero", {"shop/tax.py": repaired})
    commits["tidy"] = shop.commit(
        "Fix lint", {"shop/tax.py": repaired.replace("sound_step_1", "s1")}
    )
    return commits


def test_followups_revert_a_commit_or_rewrite_its_lines(shop, regrets):
    def after(name):
        found = mining.followups(Codebase(Repo.find(shop.root)), regrets[name][:8])
        return [(one.commit, one.reverts, one.paths) for one in found]

    assert after("undone") == [(regrets["revert"], True, ["shop/tax.py"])]
    assert after("flawed") == [(regrets["repair"], False, ["shop/tax.py"])]
    assert after("repair") == []


def test_review_candidates_were_reverted_or_repaired(shop, regrets):
    found = mine(shop, "--review")["candidates"]
    assert [one["fix"] for one in found] == [regrets["undone"], regrets["flawed"]]


def test_churn_counts_inside_and_what_changes_with_it(shop):
    for name in ("a", "b"):
        append(shop, name, {"shop/tax.py": function(name), "web/form.py": function(name)})
    append(shop, "alone", {"web/page.py": function("c")})
    found = mining.churn(Codebase(Repo.find(shop.root)), ["shop"])
    assert (found.changed, found.coupled) == ([("shop/tax.py", 2)], [("web/form.py", 2)])


@pytest.fixture
def gh(tmp_path, monkeypatch):
    """Return a function that sets what `gh` does. Until then, PATH has only git."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    usual = os.environ["PATH"]
    monkeypatch.setenv("PATH", str(folder))

    def install(script):
        Path(folder / "gh").write_text(f"#!/bin/sh\n{script}\n")
        (folder / "gh").chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{usual}")

    return install


def remark(body, path="shop/tax.py", **more):
    fields = {"body": body, "path": path, "original_line": 3, "html_url": "u", "user": None}
    return {**fields, **more}


def test_the_comments_of_the_pull_request_that_merged_a_commit(shop, gh):
    said = [
        remark("Use Decimal"),
        remark("Done", in_reply_to_id=1),
        remark("Hi", user={"type": "Bot"}),
    ]
    pulls = [{"number": 6, "merged_at": None}, {"number": 7, "merged_at": "then"}]
    gh(f"""case "$2" in
        */commits/{shop.git("rev-parse", "HEAD")}/pulls) echo '{json.dumps(pulls)}';;
        */pulls/7/comments*) echo '{json.dumps(said)}';; *) exit 1;; esac""")
    found = reviews.comments(Codebase(Repo.find(shop.root)), "HEAD")
    assert found == reviews.Comments([reviews.Comment("shop/tax.py", 3, "Use Decimal", "u")])


@pytest.mark.parametrize(
    ("url", "flags"),
    [
        ("git@git.example.com:acme/shop.git", "--hostname git.example.com"),
        ("git@github.com-work:acme/shop.git", "--hostname github.com"),
        ("work:acme/shop.git", ""),
    ],
)
def test_gh_is_sent_to_the_remotes_host(shop, gh, url, flags):
    shop.git("remote", "add", "origin", url)
    gh(f"""shift 2; [ "$*" = "{flags}" ] && echo '{json.dumps([remark("Here")])}'""")
    assert [one.body for one in reviews.comments(Codebase(Repo.find(shop.root))).items] == ["Here"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "not installed"),
        ("echo Log in >&2; exit 4", "Log in"),
        ("echo '{\"a\": 1}'", "did not"),
    ],
)
def test_without_a_working_gh_the_cause_is_given(shop, gh, script, cause):
    if script:
        gh(script)
    found = reviews.comments(Codebase(Repo.find(shop.root)))
    assert not found.items and cause in found.missing


def test_the_material_for_mistakes_has_history_and_comments_in_the_paths(shop, regrets, gh):
    gh(f"echo '{json.dumps([remark('Use Decimal'), remark('Elsewhere', 'web/a.py')])}'")
    reply = mine(shop, "shop", "--mistakes")
    said = {"path": "shop/tax.py", "line": 3, "body": "Use Decimal", "url": "u"}
    assert (reply["comments"], reply["comments_missing"]) == ([said], "")
    undo = {"commit": regrets["revert"], "subject": "Take that back", "reverts": True}
    assert reply["candidates"][0]["followups"] == [{**undo, "paths": ["shop/tax.py"], "days": 0}]
    text = reply["message"]
    assert "Fix a crash on zero" in text and "reverted after 0 days" in text
    assert "Use Decimal" in text and "Elsewhere" not in text
