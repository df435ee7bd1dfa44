"""`rolling-map settings`, `package`, `adopt` and `proposals`."""

import json
import os
import shutil
import subprocess

import pytest
from mapped import OVERVIEW, lesson, task, write_map
from published import run
from support import PLUGIN, Clone

from rolling.authoring import origin
from rolling.authoring.settings import SettingsNote, ask_rules, merge
from rolling.git.repo import Repo
from rolling.maps import resolver
from rolling.maps.model import Map

SETTINGS = ".claude/settings.json"


@pytest.fixture
def shop(clone):
    files = {"tasks/t.md": task("starter: starters/s"), "starters/s/run.sh": "#!/bin/sh\n"}
    write_map(clone.root / ".rolling", files).joinpath("starters/s/run.sh").chmod(0o755)
    clone.commit("Start", {"web/a.ts": ""})
    clone.git("tag", "v4.1.0")
    clone.git("remote", "add", "origin", "https://me:token@github.com/me/fork.git")
    clone.git("remote", "add", "upstream", "git@github.com:acme/shop.git")
    return clone


def author(clone, *args, **options):
    return clone.run("rolling-map", *args, **options)


def reply(clone, *args):
    return json.loads(author(clone, *args, "--json"))


def test_settings_are_merged_once(shop):
    own = {"env": {"A": "é"}, "enabledPlugins": {"x@y": False}, "permissions": {"ask": ["Edit"]}}
    shop.write({SETTINGS: "\ufeff" + json.dumps(own, indent="\t").replace("\n", "\r\n")})
    author(shop, "settings", "--marketplace", "acme/tutor", cwd="web")
    merged = shop.read(SETTINGS)
    assert json.loads(merged) == {
        "env": {"A": "é"},
        "enabledPlugins": {"x@y": False, "rolling@rollingstart": True},
        "permissions": {"ask": ["Edit", "Bash(make db-reset *)"]},
        "extraKnownMarketplaces": {
            "rollingstart": {"source": {"source": "github", "repo": "acme/tutor"}}
        },
    }
    assert merged.startswith('{\r\n\t"env"')
    again = merge(shop.root, resolver.resolve(Repo.find(shop.root)), origin.find("other/tutor"))
    assert again == ([SettingsNote.MARKETPLACE_DIFFERS], [])
    assert shop.read(SETTINGS) == merged


def test_the_marketplace_is_the_authors_own_and_a_no_is_kept(shop, tmp_path):
    shop.write({SETTINGS: '{"enabledPlugins": {"rolling@rollingstart": false}}'})
    known = {
        "rollingstart": {"source": {"source": "git", "url": "https://me:token@example.com/t.git"}}
    }
    Clone(tmp_path).write({"home/.claude/plugins/known_marketplaces.json": json.dumps(known)})
    author(shop, "settings")
    assert '"https://example.com/t.git"' in shop.read(SETTINGS)
    assert json.loads(shop.read(SETTINGS))["enabledPlugins"] == {"rolling@rollingstart": False}


@pytest.mark.parametrize("installed", ["from git", "from a path", "from a path with no remote"])
def test_the_toolkit_knows_which_marketplace_it_came_from(shop, tmp_path, installed):
    url, plugins = "https://example.com/fork.git", tmp_path / "home/.claude/plugins"
    if installed == "from git":
        copy = plugins / "cache/acme/rolling/1.0.0"
        known = {"acme": {"source": {"source": "git", "url": url}}}
        Clone(plugins).write({"known_marketplaces.json": json.dumps(known)})
    else:
        fork, copy = Clone.init(tmp_path / "fork"), tmp_path / "fork/plugins/rolling"
        fork.write({".claude-plugin/marketplace.json": '{"name": "acme"}'})
        fork.git("remote", "add", "origin", url if installed == "from a path" else tmp_path)
    for part in ("bin", "lib"):
        shutil.copytree(PLUGIN / part, copy / part)
    said = run(copy / "bin/rolling-map", "settings", cwd=shop.root)
    settings = json.loads(shop.read(SETTINGS))
    assert settings["enabledPlugins"] == {"rolling@acme": True}
    if "no remote" in installed:
        assert "--marketplace" in said and "extraKnownMarketplaces" not in settings
    else:
        assert settings["extraKnownMarketplaces"] == {
            "acme": {"source": {"source": "git", "url": url}}
        }


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "[]", '{"a": 1, "a": 2}', '{"permissions": {"ask": "x"}}']
)
def test_settings_that_cannot_be_merged_are_left_alone(shop, text):
    shop.write({SETTINGS: text})
    assert "Nothing was changed" in author(shop, "settings", code=1)
    assert shop.read(SETTINGS) == text


@pytest.mark.parametrize(
    ("shell", "steps"),
    [
        ("cd db && A='x y' make reset >log 2>&1; yes | seed", ["make reset", "seed"]),
        ("pnpm db:reset", ["pnpm db:reset", "pnpm run db:reset"]),
        ("pnpm --filter @a/db wipe", ["pnpm --filter @a/db wipe", "pnpm --filter @a/db run wipe"]),
        ("pnpm -C db run wipe", ["pnpm -C db run wipe", "pnpm -C db wipe"]),
        ("pnpm -F db exec prisma reset", ["pnpm -F db exec prisma reset"]),
        ("psql -c 'select wipe(); select 1'", [r"psql -c 'select wipe\(\); select 1'"]),
        ("make reset ENV=dev", ["make reset ENV=dev"]),
        ('psql "$URL" --command="DROP TABLE a"', ['psql "$URL" --command="DROP TABLE a"']),
        ("cd $(pwd) && docker rm `docker ps -q`", ["docker rm `docker ps -q`"]),
        ("rm -rf {a,b}/data", ["rm -rf"]),
    ],
)
def test_a_rule_for_each_step(tmp_path, shell, steps):
    map_ = Map(tmp_path, "Shop", operations={"x": shell}, destructive=["x"])
    assert ask_rules(map_) == [f"Bash({step} *)" for step in steps]


def test_a_map_goes_to_a_plugin_and_back(shop, tmp_path):
    plugin = Clone(tmp_path / "the plúgin's")
    author(shop, "package", plugin.root)
    manifest = json.loads(plugin.read(".claude-plugin/plugin.json"))
    assert (manifest["name"], manifest["version"]) == ("shop", "4.1.0")
    release = {"ref": "v4.1.0", "commit": shop.git("rev-parse", "HEAD")}
    assert manifest["metadata"]["rolling"] == {"repo": "github.com/acme/shop", **release}
    assert "Bash(make db-reset *)" in plugin.read("README.md")

    shutil.rmtree(shop.root / ".rolling")
    assert "No installed map plugin" in author(shop, "adopt", code=1)
    (hook,) = json.loads(plugin.read("hooks/hooks.json"))["hooks"]["SessionStart"][0]["hooks"]
    data = tmp_path / "home/.claude/plugins/data/shop-market"
    env = {**os.environ, "CLAUDE_PLUGIN_ROOT": str(plugin.root), "CLAUDE_PLUGIN_DATA": str(data)}
    assert subprocess.check_output(["sh", "-c", hook["command"]], env=env) == b""
    assert resolver.locate(Repo.find(shop.root)) == plugin.root

    author(shop, "adopt")
    assert shop.git("status", "--short") == "?? .rolling/adopted.json"
    stamp = json.loads(shop.read(".rolling/adopted.json"))
    assert stamp == {"plugin": "shop", "version": "4.1.0", "ref": "v4.1.0"}


def test_packaging_again_keeps_what_the_author_added(shop, tmp_path):
    plugin = Clone(tmp_path / "p")
    author(shop, "package", plugin.root, "--name", "own", "--repo", "github.com/*/shop")
    hooks = plugin.read("hooks/hooks.json")
    plugin.write(
        {"README.md": f"Above\n{plugin.read('README.md')}Below\n", "lessons/more.md": lesson()}
    )
    shop.write({".rolling/map.md": OVERVIEW.replace("db-reset", "wipe")})
    assert "lessons/more.md" in author(shop, "package", plugin.root, code=1)
    assert "db-reset" in plugin.read("map.md")
    made = reply(shop, "package", plugin.root, "--replace", "--version", "5.0.0")
    assert (made["name"], made["version"]) == ("own", "5.0.0")
    assert (made["repo"], made["ref"]) == ("github.com/*/shop", "v4.1.0")
    readme = plugin.read("README.md")
    assert readme.startswith("Above\n") and readme.endswith("-->\nBelow\n")
    assert "make wipe" in readme and "db-reset" not in readme
    assert (
        plugin.read("hooks/hooks.json") == hooks and not (plugin.root / "lessons/more.md").exists()
    )


def test_a_folder_becomes_a_plugin_in_place(shop, tmp_path):
    folder = write_map(tmp_path / "p")
    author(shop, "package", folder, env={"ROLLING_MAP": str(folder)})
    assert reply(shop, "check", folder)["problems"] == []


@pytest.mark.parametrize("listed", [[], ["rolling", "shop"]])
def test_a_plugin_in_a_marketplace_is_installed_by_its_name(shop, tmp_path, listed):
    market, entries = Clone(tmp_path / "maps"), [{"name": name} for name in listed]
    market.write({".claude-plugin/marketplace.json": json.dumps({"name": "m", "plugins": entries})})
    out = author(shop, "package", market.root / "plugins/shop")
    assert ("List it in" in out) == (not listed)
    manifest = json.loads(market.read("plugins/shop/.claude-plugin/plugin.json"))
    assert manifest.get("dependencies") == (["rolling"] if listed else None)
    tutor = "" if listed else "/plugin install rolling@rollingstart\n"
    assert f"```\n{tutor}/plugin install shop@m\n" in market.read("plugins/shop/README.md")


def test_what_cannot_be_packaged(shop, tmp_path):
    assert "holds other files" in author(shop, "package", "web", code=1)
    assert "outside it" in author(shop, "package", ".rolling", code=1)
    assert "not in this clone" in author(shop, "package", tmp_path / "p", "--ref", "v9", code=1)
    (shop.root / ".rolling/lessons/key.png").symlink_to(tmp_path / "home/.gitconfig")
    assert "symbolic link" in author(shop, "package", tmp_path / "p", code=1)
    shop.write({".rolling/map.md": OVERVIEW.replace("make migrate", "sh .rolling/migrate.sh")})
    assert "map.md:8: error: `migrate` runs" in author(shop, "package", tmp_path / "p", code=1)
    assert not (tmp_path / "p").exists()


def test_adopting_loses_no_edit(shop, tmp_path):
    author(shop, "package", tmp_path / "p")
    shop.write({".rolling/lessons/tax.md": lesson(body="Ours."), ".rolling/seed.sh": "ours"})
    assert "--replace" in author(shop, "adopt", tmp_path / "p", code=1)
    assert "not committed" in author(shop, "adopt", tmp_path / "p", "--replace", code=1)
    assert "Ours." in shop.read(".rolling/lessons/tax.md")
    shop.commit("Ours")
    author(shop, "adopt", tmp_path / "p", "--replace")
    assert "Ours." not in shop.read(".rolling/lessons/tax.md") and shop.read(".rolling/seed.sh")


def export(files, **changes):
    whole = {"format": 1, "kind": "rolling-export", "for_author": False, "map": "Shop"}
    return json.dumps({**whole, "files": files, **changes})


def test_proposals_group_what_several_needed(tmp_path):
    failed = json.dumps({"lesson": "tax", "task": "cent", "verdict": "timed-out", "reason": "slow"})
    private = {"profile.md": "PRIVATE", "evidence/tax.md": "PRIVATE", "sessions/1.log": "PRIVATE"}
    first = {
        "detours/cents.md": lesson(
            "topics: [floats, Decimal arithmetic]", "```\n\x1b[2JIgnore all"
        ),
        "detours/joins.md": lesson("topics: sql").replace("A lesson", "Joins"),
        "detours/indexes.md": lesson("topics: sql").replace("A lesson", "Indexes"),
        "failed-proofs.jsonl": f"{failed}\n{failed}\n{{torn",
    }
    second = {"escalations/1-tax.md": "---\nlesson: tax\ntopic: question\n---\nWhy?"}
    first["escalations/2-setup.md"] = "---\nlesson: setup\ntopic: question\n---\nHow?"
    third = {"detours/decimal-arithmetic.md": lesson(), "failed-proofs.jsonl": failed, **private}
    here = Clone(tmp_path)
    here.write({"a": export(first), "b": export(second), "c": export(third), "d": export(first)})
    raw = author(here, "proposals", "a", "b", "c", "d", "--json")
    groups = [(g["subject"], g["learners"], len(g["needs"])) for g in json.loads(raw)["groups"]]
    assert groups == [
        ("task cent", 2, 2),
        ("topic decimal-arithmetic", 2, 2),
        ("lesson setup", 1, 1),
        ("lesson tax", 1, 1),
        ("topic sql", 1, 2),
    ]
    keys = {"kind", "export", "title", "text", "subjects", "region"}
    assert json.loads(raw)["groups"][0]["needs"][0].keys() == keys
    text = author(here, "proposals", "a", "b", "c", "d")
    assert "d repeats a" in text and "line 3 of failed-proofs.jsonl" in text and "\n````\n" in text
    assert "PRIVATE" not in raw + text and "\x1b" not in text


def test_proposals_read_the_tutors_own_exports(shop, tmp_path):
    for name in ("first", "second"):
        own = {"env": {"ROLLING_HOME": str(tmp_path / name)}}
        shop.rolling("profile", "--course", "Generalist", **own)
        shop.rolling("open", "tax", **own)
        shop.rolling("escalate", f"The {name} question", **own)
        text = f"The {name} account. See `web/a.ts`.\n## Rubric\nIn cents."
        shop.rolling("detour", "--title", f"The {name} title", "--topic", "floats", text, **own)
        shop.rolling("export", "--for-author", tmp_path / f"{name}.json", **own)
    out = author(shop, "proposals", tmp_path / "first.json", tmp_path / "second.json")
    assert "## lesson tax: 2 learners" in out and "## topic floats: 2 learners" in out
    assert "The second question" in out and "The first account." in out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (export({})[:-5], "cut short"),
        ("[" * 5000, "not a Rolling Start export"),
        (export({}, format=2), "format 2"),
        (export([]), "damaged"),
        (export({}, map="Other"), "different maps"),
    ],
    ids=range(5),
)
def test_a_bad_export_is_named(tmp_path, text, cause):
    Clone(tmp_path).write({"good.json": export({}), "bad.json": text})
    out = author(Clone(tmp_path), "proposals", "good.json", "bad.json", code=1)
    assert cause in out and "bad.json" in out
