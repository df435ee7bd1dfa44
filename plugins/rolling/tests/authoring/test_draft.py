import json
import re
import shutil

import pytest

from rolling.authoring.draft.commands import guesses
from rolling.authoring.draft.tree import Tree
from rolling.languages.kinds import FileKinds
from rolling.languages.project import Purpose
from rolling.maps import reader


def package(**fields):
    return json.dumps(fields)


def tree_of(clone, files):
    clone.write(files)
    return Tree(clone.root, FileKinds(clone.root), files)


def commands(tree):
    return guesses(tree)[0]


def drafted(clone):
    """Draft a map and return it, having seen that `check` finds nothing to say about it."""
    clone.run("rolling-map", "draft", "--no-run")
    assert json.loads(clone.run("rolling-map", "check", "--json"))["problems"] == []
    return reader.read(clone.root / ".rolling")


def snapshot(clone):
    return {path: path.read_bytes() for path in (clone.root / ".rolling").rglob("*.md")}


TAX = """import pluggy
from shop.money import cents


def line_tax(amount):
    taxed = cents(amount * 0.2)
    return taxed
"""


@pytest.fixture
def shop(clone):
    manifest = '[project]\nname = "shop"\ndependencies = [\n  "pluggy>=1",\n]\n[tool.pytest]\n'
    files = {
        "pyproject.toml": manifest,
        "shop/__init__.py": "",
        "shop/tax.py": TAX,
        "shop/money.py": "def cents(amount):\n    rounded = round(amount, 2)\n    return rounded\n",
        "tests/test_tax.py": "from shop.tax import line_tax\n",
        "examples/demo.py": "def demo():\n    pass\n",
        "vendor/six.py": "def six():\n    pass\n",
    }
    clone.commit("Begin", files)
    guard = "    if amount < 0:\n        return 0\n    taxed ="
    case = "def test_refund():\n    assert line_tax(-5) == 0\n"
    clone.fix = clone.commit(
        "No tax on refunds",
        {
            "shop/tax.py": TAX.replace("    taxed =", guard),
            "tests/test_tax.py": files["tests/test_tax.py"] + case,
        },
    )
    return clone


def test_a_draft_is_a_whole_map_with_real_pointers_and_fixes(shop):
    found = drafted(shop)
    assert (found.name, list(found.regions)) == ("shop", ["tax", "money"])
    assert found.courses[0].openers == ["setup"]
    assert "read and not run" in found.lessons["money"].account
    tax = found.lessons["tax"]
    assert (tax.fixes, tax.requires) == ([shop.fix[:12]], ["setup"])
    assert re.findall("`(.*)`", tax.account) == ["shop/tax.py#line_tax", "tests/test_tax.py"]
    assert all(b"guessed" in text for text in snapshot(shop).values())
    assert not any(re.search(b"demo|six|refunds", text) for text in snapshot(shop).values())


@pytest.mark.lengthy
def test_a_drafted_lesson_gets_a_proven_exercise(shop):
    drafted(shop)
    results = json.loads(shop.run("rolling-map", "prove", "--wait", "--json"))["results"]
    assert [one["verdict"] for one in results if one["fix"] == shop.fix] == ["proven"]


def test_submodules_are_the_first_step_of_setting_up(shop):
    shop.commit("Add a submodule", {".gitmodules": '[submodule "data"]\n\tpath = data\n'})
    shop.run("rolling-map", "draft", "--no-run")
    assert "git submodule update --init" in shop.read(".rolling/lessons/setup.md")


def test_a_check_that_first_installs_is_not_drafted(shop):
    make = "lint: tools\n\truff check\ntools:\n\tpip install ruff\nvet:\n\tmypy shop\n"
    shop.commit("Add checks", {"Makefile": make})
    shop.run("rolling-map", "draft", "--no-run")
    found = reader.read(shop.root / ".rolling")
    assert found.also_verify_shells == ["make vet"] and "make lint" not in found.commands.values()


def test_run_again_it_changes_nothing(shop):
    drafted(shop)
    before = snapshot(shop)
    assert not any(json.loads(shop.run("rolling-map", "draft", "--json"))["added"].values())
    assert snapshot(shop) == before


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_authors_text_stays_and_only_what_is_missing_is_added(shop, newline):
    theirs = (
        "\ufeff---\nname: Mine\nCommands:\n    unit: python3 -m pytest\n\n# ours\nOperations:\n"
        "\twipe: ./wipe\ndestructive: [wipe]\n---\n## regions\n- **Billing**: `shop/tax.py`\n\n"
        "## Environment\nAsk us."
    ).replace("\n", newline)
    lesson = (
        "---\ntitle: T\nregion: Billing\ndepth: working\n---\n`shop/tax.py`\n## Rubric\nGood.\n"
    )
    shop.commit("Make", {"Makefile": "lint:\n\truff check\ndb-reset:\n\tdropdb shop\n"})
    shop.write({".rolling/map.md": theirs, ".rolling/lessons/ours.md": lesson})
    shop.run("rolling-map", "draft")
    found = reader.read(shop.root / ".rolling")
    assert not [problem for problem in found.problems if problem.error]
    after = iter(shop.read(".rolling/map.md").split(newline))
    assert all(line in after for line in theirs.split(newline))
    assert shop.read(".rolling/lessons/ours.md") == lesson
    assert found.commands == {"unit": "python3 -m pytest", "lint": "make lint"}
    assert found.destructive == ["wipe", "db-reset", "db-reset-direct"]
    assert [name.lower() for name in found.regions] == ["billing", "money"]
    assert found.environment == "Ask us."
    assert found.lessons["tax"].depth != "working"
    assert found.lessons["setup"].check[0].key == "unit"


@pytest.mark.parametrize("line", ["mode: sideways", "format: 99"])
def test_a_map_with_errors_is_left_alone(shop, line):
    shop.write({".rolling/map.md": f"---\nname: Mine\n{line}\n---\n"})
    before = snapshot(shop)
    assert "map.md:3" in shop.run("rolling-map", "draft", code=1)
    assert snapshot(shop) == before


def test_a_repository_without_code_is_refused(clone):
    clone.commit("Begin", {"README.md": "Soon.\n"})
    assert "No source code" in clone.run("rolling-map", "draft", code=1)
    assert not (clone.root / ".rolling").exists()


PROJECTS = {
    "go": {
        "go.mod": "module example.com/shop/v2\n\ngo 1.21\n",
        "tax/tax.go": "package tax\n\n// Rate is in percent.\nfunc (t *Tax) Rate() int {\n}\n",
        "tax/tax_test.go": "package tax\n",
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "shop"\n[dependencies]\nserde = "1"\n',
        "src/tax.rs": "use serde::X;\n/// Rate is in percent.\n#[inline]\npub fn rate() {\n}\n",
    },
    "vitest": {
        "package.json": package(name="@x/shop", scripts={"test": "vitest run"}),
        "app/[id]/(a)/tax.ts": "/**\n * Rate is in percent.\n */\nexport const rate = () => 1\n",
        "app/[id]/(a)/tax.test.ts": "",
        "app/日本/税.ts": "export const x = 1\n",
        "app/a b/c#d.ts": "export const y = 1\n",
    },
}


@pytest.mark.parametrize("runner", PROJECTS)
def test_each_ecosystem_drafts_from_one_commit(clone, runner):
    clone.commit("Begin", PROJECTS[runner])
    found = drafted(clone)
    assert (found.name, found.runners) == ("shop", {"test": runner})
    assert any(re.search("#[Rr]ate`", lesson.account) for lesson in found.lessons.values())


@pytest.mark.parametrize(
    ("files", "tools", "shell"),
    [
        ({"tests/test_a.py": "class A(TestCase): pass"}, [], "python3 -m unittest"),
        ({"a/tests.py": "class A(TestCase): pass", "manage.py": ""}, [], "python3 manage.py test"),
        ({"test_a.py": "", "uv.lock": ""}, [], "python3 -m pytest"),
        ({"test_a.py": "", "uv.lock": ""}, ["uv"], "uv run --frozen python -m pytest"),
        ({"api/test_a.py": "", "api/pyproject.toml": ""}, [], "cd api && python3 -m pytest"),
        ({"a_test.c": "", "Makefile": "test: all\n\t./run\n"}, [], "make test"),
        ({"Cargo.toml": "[workspace]", "a/Cargo.toml": ""}, [], "cargo test"),
    ],
)
def test_other_test_commands(clone, monkeypatch, files, tools, shell):
    monkeypatch.setattr(shutil, "which", lambda tool: tool in tools)
    found = commands(tree_of(clone, files))
    assert [entry.shell for entry in found if entry.key.startswith("test")] == [shell]


def test_a_workspace_has_rooted_tests_and_marks_what_destroys(clone):
    root = {
        "test:unit": "turbo test:unit",
        "lint": "biome check .",
        "check:all": "biome check . --write",
        "db:seed": "node seed.js",
        "docker:up": "docker compose up -d",
        "docker:down": "docker compose -f dev.yml down --volumes",
        "fresh": "pnpm docker:down && pnpm docker:up",
        "again": "./tools/again.sh",
        "db:deploy": "knex up",
        "bill": "dotenv -- tsx scripts/bill.ts",
        "hello": "echo reset: '#1'",
    }
    web = {"test:unit": "vitest run", "test:e2e": "playwright test"}
    clone.commit(
        "Begin",
        {
            "package.json": package(scripts=root),
            "pnpm-lock.yaml": "",
            "pnpm-workspace.yaml": "packages: [apps/*]\n",
            "compose.yml": "services:\n  db:\n    image: d\n  mail:\nvolumes:\n  v:\n",
            "CONTRIBUTING.md": "## Local development\n```sh\n# first\npnpm install\n```\n",
            "tools/again.sh": "psql -c 'DROP DATABASE shop'\n",
            "apps/web/package.json": package(name="@x/web", scripts=web),
            "apps/web/src/cart.ts": "export function total() {\n}\n",
            "apps/web/src/cart.test.ts": "",
        },
    )
    found = drafted(clone)
    assert found.commands == {"test": "pnpm --filter @x/web test:unit"}  # Biome is not installed.
    assert found.roots == {"test": "apps/web"}
    assert {found.operations[key] for key in found.destructive} == {
        "pnpm docker:down",
        "docker compose -f dev.yml down --volumes",
        "docker compose down --volumes",
        "docker compose down -v",
        "pnpm db:deploy",
        "pnpm run bill",
        "dotenv -- tsx scripts/bill.ts",
        "pnpm run fresh",
        "pnpm run again",
        "./tools/again.sh",
        "pnpm --filter @x/web test:e2e",
    }
    steps = re.findall(r"`(pnpm \S+)`", found.lessons["setup"].account)
    assert steps == ["pnpm install", "pnpm docker:up", "pnpm db:seed"]
    assert re.findall("`(.*)`", found.environment) == ["CONTRIBUTING.md", "compose.yml"]


def test_files_that_change_together_share_a_region(clone):
    names = [
        "alpha",
        "bravo",
        "charlie",
        "delta",
        "echo",
        "foxtrot",
        "golf",
        "hotel",
        "india",
        "kilo",
    ]
    bodies = {name: f"def {name}():\n" + f"    {name}_{name}()\n" * 40 for name in names}
    clone.commit("Begin", {f"{name}.py": body for name, body in bodies.items()})
    for turn in range(3):
        for pair in zip(names[:5], names[5:]):
            clone.commit("Work", {f"{name}.py": bodies[name] + f"#{turn}\n" for name in pair})
    regions = drafted(clone).regions.values()
    assert {frozenset(re.findall(r"(\w+)\.py", text)) for text in regions} == set(
        map(frozenset, zip(names[:5], names[5:]))
    )


def test_a_link_out_of_the_repository_is_not_read(shop, tmp_path):
    (tmp_path / "outside.py").write_text("def private_thing():\n    pass\n")
    (shop.root / "shop/link.py").symlink_to(tmp_path / "outside.py")
    shop.commit("Link")
    drafted(shop)
    assert not any(b"private_thing" in text for text in snapshot(shop).values())


def test_a_test_command_never_sets_off_a_destructive_script(clone):
    scripts = {"pretest": "knex migrate:rollback", "test": "jest", "build": "cp reset.css out"}
    tree = tree_of(clone, {"package.json": package(scripts=scripts), "a.test.js": ""})
    checks, operations = guesses(tree)
    assert checks == []
    marked = {e.shell: e.key for e in operations if e.purpose is Purpose.DESTRUCTIVE}
    assert marked.keys() == {"npm run pretest", "knex migrate:rollback", "npm run test"}


def test_a_map_that_has_no_lessons_yet_gets_them(shop):
    drafted(shop)
    before = snapshot(shop)
    shutil.rmtree(shop.root / ".rolling/lessons")
    drafted(shop)
    assert snapshot(shop) == before


@pytest.mark.parametrize(
    ("name", "text", "shell"),
    [
        ("mypy.ini", "[mypy]\nstrict = true\n", "python3 -m mypy ."),
        (".mypy.ini", "[mypy]\nfiles = shop\n", "python3 -m mypy"),
        ("pyproject.toml", "[tool.mypy]\nstrict = true\n", "python3 -m mypy ."),
        (".ruff.toml", "line-length = 100\n", "python3 -m ruff check --no-fix ."),
    ],
)
def test_a_checker_is_found_by_each_of_its_settings_files(clone, name, text, shell):
    assert [entry.shell for entry in commands(tree_of(clone, {name: text}))] == [shell]


def test_files_that_tie_are_named_in_the_same_order_on_every_run(clone):
    used = {f"shop/{name}.py": f"def {name}():\n    pass\n" for name in "abcdefgh"}
    imports = "".join(f"import shop.{name}\n" for name in "abcdefgh")
    clone.commit("Open", {**used, **{f"shop/user{n}.py": imports for n in range(3)}})
    assert re.findall(r"shop/(\w)", drafted(clone).corpus) == list("abcd")
