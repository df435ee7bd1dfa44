import json
import shutil

import pytest
from mapped import OVERVIEW, lesson, register, task, write_map, write_plugin
from support import Clone

from rolling.authoring.packaging import REGISTER


def code(name, lines=30):
    return f"def {name}():\n" + "".join(f"    {name}_{n} = {n}\n" for n in range(lines))


@pytest.fixture
def shop(clone):
    files = {f"shop/{name}.py": code(name) for name in ("tax", "cart", "old/a", "old/b")}
    clone.commit(
        "Start", {**files, "web/a.ts": "", "tests/test_tax.py": code("t"), ".gitignore": "dist/"}
    )
    write_map(clone.root / ".rolling")
    return clone


def check(clone, *args, code=None):
    data = json.loads(clone.run("rolling-map", "check", "--json", *args, code=code))
    return [
        (f"{p['file'].rpartition('/')[2]}:{p['line']}", p["level"], p["message"])
        for p in data["problems"]
    ]


def expect(found, *wanted):
    assert [one[:2] for one in found] == [one[:2] for one in wanted], found
    for (_, _, message), (_, _, part) in zip(found, wanted):
        assert part in message


def test_a_true_map_passes_from_any_folder(shop):
    body = "`tax.py#tax`, `shop/`, `dist/app.js`, `text/plain`, `new file/x.py` and [[setup]]."
    shop.write({".rolling/lessons/tax.md": lesson(body=body), "new file/x.py": ""})
    said = shop.run("rolling-map", "check", cwd="shop")
    assert said.startswith("Shop: 2 lessons, 0 tasks, 0 errors, 0 warnings.\n")


def test_every_fault_at_once(shop):
    shop.git("switch", "-qc", "side")
    unmerged = shop.commit("Never merged")
    shop.git("switch", "-q", "main")
    shop.commit("Drop the cart", {"shop/cart.py": None})
    body = (
        "[[stup]]\n`shop/tax.py#vat`\n`tax.py:99`\n`cart.py`\n`shop/typo.py`\n`notes.md`\n`abc1234`"
    )
    files = {
        "map.md": OVERVIEW.replace(": web", ": www").replace("tax.\n", "tax.\n- **idle**: none\n"),
        "lessons/tax.md": lesson(f"fixes: [deadbeef1, {unmerged}]\ntitel: x", body),
        "lessons/Bad Name.md": "",
        "tasks/t.md": task("held: tests/none.py\nscope: shop/new.py\nscaffold: shop/new.py"),
    }
    write_map(shop.root / ".rolling", files)
    expect(
        check(shop, code=1),
        ("map.md:14", "error", "`www` in `roots`"),
        ("map.md:19", "warning", "`idle` has no lessons"),
        ("Bad Name.md:1", "error", "`bad-name.md`"),
        ("tax.md:5", "error", "`deadbeef1` does not name"),
        ("tax.md:5", "error", "not in this branch's history"),
        ("tax.md:6", "warning", "Did you mean `title`?"),
        ("tax.md:8", "error", "Did you mean `setup`?"),
        ("tax.md:9", "error", "`vat` is not in"),
        ("tax.md:10", "error", "has 31 lines"),
        ("tax.md:11", "error", "is gone"),
        ("tax.md:12", "error", "not in the repository"),
        ("tax.md:13", "warning", "not in the repository"),
        ("tax.md:14", "warning", "`abc1234` does not name"),
        ("t.md:3", "error", "`tests/none.py` in `held`"),
        ("t.md:4", "warning", "`shop/new.py` in `scope`"),
    )


def test_a_task_may_name_what_its_fix_or_its_starter_has(shop):
    fix = shop.commit("Fix", {"tests/test_cart.py": "a", "shop/cart.py": "b"})
    shop.commit("Drop", {"tests/test_cart.py": None, "shop/cart.py": None})
    keys = f"fix: {fix}\nheld: tests/test_cart.py\nscope: shop/cart.py, shop/slip.py\nstarter: s"
    files = {"tasks/t.md": task(keys, "## Brief\n`shop/slip.py`"), "s/shop/slip.py": ""}
    write_map(shop.root / ".rolling", files)
    assert check(shop, code=0) == []


def test_fix_follows_renames_and_changes_no_other_byte(shop):
    def files(tax, partial, old, test, web):
        body = f"`{tax}#tax` `{partial}:3` `{old}/` `{old}`, once shop/tax.py. `shop/cart.py`"
        return {
            ".rolling/map.md": OVERVIEW.replace(": web", f": {web}"),
            ".rolling/lessons/tax.md": "\ufeff" + lesson(body=body).replace("\n", "\r\n"),
            ".rolling/tasks/t.md": task(
                f"held: {test} # é\nheld-verify: test {test}\nscope: [{old}/, {tax}]"
            ),
        }

    shop.commit("Map", files("shop/tax.py", "tax.py", "shop/old", "tests/test_tax.py", "web"))
    shop.git("mv", "shop/tax.py", "shop/levy.py")
    shop.git("mv", "shop/old", "shop/legacy")
    shop.git("mv", "web", "site")
    shop.commit("Move and edit", {"shop/levy.py": code("tax", 32)})
    shop.git("switch", "-qc", "side")
    shop.git("mv", "shop/levy.py", "shop/vat.py")
    shop.commit("Move again")
    shop.commit("Rewrite it", {"shop/vat.py": "def tax():\n\n    pass\n"})
    shop.git("switch", "-q", "main")
    shop.git("merge", "--no-ff", "-m", "Merge", "side")
    shop.git("mv", "tests/test_tax.py", "tests/test_vat.py")
    assert len(check(shop, code=1)) == 9
    assert check(shop, "--fix", code=0) == []
    for name, text in files(
        "shop/vat.py", "shop/vat.py", "shop/legacy", "tests/test_vat.py", "site"
    ).items():
        assert shop.read(name) == text


def test_fix_follows_a_word_from_its_commands_root(shop):
    shop.write({".rolling/tasks/t.md": task("verify: test-web a.ts --reporter=dot")})
    shop.git("mv", "web/a.ts", "web/b.ts")
    expect(check(shop, code=1), ("t.md:3", "error", "`a.ts` is now `b.ts`"))
    assert check(shop, "--fix", code=0) == []
    assert "verify: test-web b.ts --reporter=dot\n" in shop.read(".rolling/tasks/t.md")


def test_a_mistyped_path_among_a_commands_words(shop):
    fine = "tests/test_ta tests/... tests/*.py origin/main tests.test_tax dist/a.js"
    keys = f"check: test {fine}\ncheck: test tests/test_txa.py::one\ncheck: test-web src/a.ts"
    shop.write({".rolling/lessons/tax.md": lesson(keys)})
    expect(
        check(shop, code=0),
        ("tax.md:6", "warning", "no file matches `tests/test_txa.py`"),
        ("tax.md:7", "warning", "no file matches `web/src/a.ts`"),
    )


def test_fix_does_not_guess_between_two_files(shop):
    shop.commit(
        "Twin", {"web/tax.py": code("web"), ".rolling/lessons/tax.md": lesson(body="`tax.py`")}
    )
    shop.git("mv", "shop/tax.py", "shop/one.py")
    shop.git("mv", "web/tax.py", "web/two.py")
    expect(check(shop, "--fix", code=1), ("tax.md:6", "error", "is gone"))


def test_a_lesson_goes_stale_until_it_is_edited(shop):
    shop.commit("Map", {".rolling/lessons/tax.md": lesson(body="`shop/tax.py`")})
    shop.commit(
        "Elsewhere, and a little", {"shop/cart.py": code("x"), "shop/tax.py": code("tax", 33)}
    )
    assert check(shop) == []
    shop.commit("Rewrite", {"shop/tax.py": code("vat", 33)})
    expect(check(shop, code=0), ("tax.md:1", "warning", "37 lines have changed in shop/tax.py"))
    shop.write({".rolling/lessons/tax.md": lesson(body="Read again: `shop/tax.py`")})
    assert check(shop) == []
    shop.commit("Edit the lesson")
    assert check(shop) == []


def test_each_lesson_is_counted_from_its_own_last_edit(shop):
    text = lesson(body="`shop/tax.py`")
    shop.commit("Map", {f".rolling/lessons/{slug}.md": text for slug in ("rates", "tax")})
    shop.commit("Rewrite", {"shop/tax.py": code("vat")})
    shop.commit("Edit one", {".rolling/lessons/tax.md": text + "\n"})
    shop.commit("Rewrite again", {"shop/tax.py": code("levy")})
    found = check(shop, code=0)
    expect(found, ("rates.md:1", "warning", "62 lines"), ("tax.md:1", "warning", "31 lines"))


def test_a_plugins_lessons_go_stale_from_its_release(shop, tmp_path):
    shop.commit("Map", {".rolling/lessons/tax.md": lesson(body="`shop/tax.py`")})
    shop.git("tag", "v1.0.0")
    shop.run("rolling-map", "package", tmp_path / "p", "--repo", "github.com/acme/shop")
    assert check(shop, tmp_path / "p") == []
    shop.commit("Rewrite", {"shop/tax.py": code("vat")})
    expect(check(shop, tmp_path / "p"), ("tax.md:1", "warning", "since v1.0.0"))


def test_a_shallow_clone_says_what_it_cannot_check(shop, tmp_path):
    shop.commit(
        "Map", {".rolling/lessons/tax.md": lesson("fixes: " + shop.git("rev-parse", "HEAD"))}
    )
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), tmp_path / "shallow")
    expect(check(Clone(tmp_path / "shallow"), code=0), ("tax.md:5", "warning", "fetch-depth: 0"))


def test_annotations(shop):
    shop.write({".rolling/lessons/a,b.md": "", ".rolling/lessons/tax.md": lesson("mode: 5%")})
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(shop.root)}
    out = shop.run("rolling-map", "check", code=1, cwd="shop", env=env)
    assert "\n::error file=.rolling/lessons/a%2Cb.md,line=1::This is misnamed" in out
    assert "\n::error file=.rolling/lessons/tax.md,line=5::`5%25` is not" in out
    assert "::error" not in shop.run("rolling-map", "check", code=1, env={"GITHUB_ACTIONS": ""})


def test_format_alone_needs_no_clone(shop, tmp_path):
    shop.write({".rolling/lessons/tax.md": lesson("fixes: abc1234", "`shop/elsewhere.py`")})
    shop.run("rolling-map", "package", tmp_path / "out/p", "--repo", "github.com/acme/shop")
    out = Clone(tmp_path / "out")
    assert check(out, "p", "--format-only", code=0) == []
    out.write({"p/hooks/hooks.json": "{}", "p/.claude-plugin/plugin.json": "{}"})
    out.write({"p/lessons/tax.md": lesson(body="[[gone]]")})
    found = [place for place, _, _ in check(out, "p", "--format-only", code=1)]
    assert found == ["plugin.json:1", "hooks.json:1", "hooks.json:1", "tax.md:6"]


def test_fix_leaves_an_installed_plugin_alone(shop, tmp_path):
    shutil.rmtree(shop.root / ".rolling")
    shop.git("remote", "add", "origin", "https://github.com/acme/shop")
    folder = write_plugin(tmp_path / "home/.claude/plugins/cache/market/shop/1.0.0")
    register(write_map(folder, {"lessons/tax.md": lesson(body="`shop/tax.py`")}))
    shop.git("mv", "shop/tax.py", "shop/vat.py")
    assert "adopt" in shop.run("rolling-map", "check", "--fix", code=1)
    assert "shop/tax.py" in (folder / "lessons/tax.md").read_text()


@pytest.mark.parametrize("last", [False, True])
def test_commits_that_change_no_line_are_passed_over(shop, last):
    shop.commit("Map", {".rolling/lessons/tax.md": lesson(body="`shop/tax.py`")})
    texts = [code("vat").replace("    ", "\t"), code("vat").replace("\n", " \r\n"), code("vat")]
    shop.commit("Rewrite", {"shop/tax.py": code("vat")})
    for text in texts:
        shop.commit("Change only white space", {"shop/tax.py": text})
    shop.commit("Nothing")
    if not last:
        shop.commit("Add a line", {"shop/tax.py": code("vat", 31)})
    expect(check(shop, code=0), ("tax.md:1", "warning", f"{31 if last else 32} lines"))
    shop.run("rolling-map", "mine", "--mistakes")


def test_example_names_are_only_warnings(shop):
    shop.write({".claude/settings.json": "{}"})
    shop.git("add", ".claude")
    shop.git("mv", "shop/cart.py", "shop/basket.py")
    shop.git("rm", "-q", "shop/old/a.py")
    shop.git("commit", "-qm", "Tidy")
    banned = "## Mistakes agents make here\n- Adds `a.py`, `shop/old/a.py` or `shop/utils.py`.\n"
    shop.write({".rolling/map.md": OVERVIEW + banned})
    assert [level for _, level, _ in check(shop, code=0)] == ["warning"] * 3
    names = "`cart.py` `theme.NAME-X/` `.claude/settings.local.json` `shop/my_rule.py` `web/foo/`"
    shop.commit("Map", {".rolling/lessons/tax.md": lesson(body=names)})
    assert [level for _, level, _ in check(shop, "--fix", code=0)] == ["warning"] * 8
    assert shop.git("status", "--porcelain") == ""


def test_a_pointer_among_examples_is_still_an_error(shop):
    mistakes = "## Mistakes agents make here\n- Edits `cart.py`, `shop/old/a.py` or `x.py#y`.\n"
    shop.commit("Map", {".rolling/map.md": OVERVIEW + mistakes, "local/API/a.md": ""})
    shop.commit("Drop", {"shop/cart.py": None, "shop/old/a.py": None})
    shop.write({".rolling/lessons/tax.md": lesson(body="`local/API/typo.md`")})
    assert [level for _, level, _ in check(shop, code=1)] == ["error"] * 4


@pytest.mark.parametrize("home", ["hooks/hooks.json", "more.json", "inline"])
def test_a_plugin_that_registers_only_at_the_start_of_a_session_passes(tmp_path, home):
    plugin = Clone(write_plugin(tmp_path / "plugin"))
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": REGISTER}]}]}}
    manifest = json.loads(plugin.read(".claude-plugin/plugin.json"))
    if home != "hooks/hooks.json":
        manifest["hooks"] = hooks["hooks"] if home == "inline" else f"./{home}"
    plugin.write({".claude-plugin/plugin.json": json.dumps(manifest), home: json.dumps(hooks)})
    found = check(plugin, ".", "--format-only", code=0)
    expect(found, ("hooks.json:1", "warning", "UserPromptExpansion"))
