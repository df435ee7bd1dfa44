"""What `rolling-map package` and `settings` write, as Claude Code reads it."""

import json

import pytest
from mapped import OVERVIEW, write_map
from support import Clone

from evals.driver import bash
from rolling.git.repo import Repo
from rolling.maps import resolver


@pytest.mark.parametrize("moment", ["at the start", "when a command is typed"])
def test_a_packaged_map_registers_itself(host, clone, tmp_path, monkeypatch, moment):
    clone.commit("Start")
    clone.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    plugin, cache = write_map(tmp_path / "a plúgin"), tmp_path / "moved cache"
    clone.run("rolling-map", "package", plugin, env={"ROLLING_MAP": str(plugin)})
    done = host.cli("plugin", "validate", "--strict", plugin)
    assert done.returncode == 0, done.stdout + done.stderr
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_CACHE_DIR", str(cache))
    host.plugins.append(plugin)
    session = host.start(clone.root, env={"CLAUDE_CODE_PLUGIN_CACHE_DIR": str(cache)})
    session.say("Hello", "Hello.")
    if moment == "when a command is typed":
        (cache / "data/shop-inline/root").unlink()
        assert "invoices and tax" in session.say("/rolling:start", "Welcome.").sent
    assert resolver.locate(Repo.find(clone.root)) == plugin


@pytest.mark.parametrize("shell", ["touch wiped", "cd . && A=1 touch 'wiped' 'a (b)' 2>&1"])
def test_the_rules_ask_before_a_destructive_operation(host, clone, shell):
    write_map(clone.root / ".rolling", {"map.md": OVERVIEW.replace("make db-reset", shell)})
    Clone(host.config).write({"settings.json": json.dumps({"permissions": {"allow": ["Bash"]}})})
    host.plugins = []
    assert not host.start(clone.root).say("Go", bash(shell), "Done.").prompts
    (clone.root / "wiped").unlink()
    clone.run("rolling-map", "settings")
    turn = host.start(clone.root).say("Go", bash("touch fine"), bash(shell), "Done.")
    assert len(turn.prompts) == 1
    assert (clone.root / "fine").exists() and not (clone.root / "wiped").exists()
