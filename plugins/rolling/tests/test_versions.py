import json
import subprocess
import sys

import pytest
from support import PROJECT

MANIFEST = "plugins/a/.claude-plugin/plugin.json"


def at(version):
    return json.dumps({"name": "a", "version": version})


def check(clone, base):
    script = PROJECT / ".ci/versions.py"
    return subprocess.run(
        [sys.executable, script, base], cwd=clone.root, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("change", "refused"),
    [
        ({"plugins/a/skill.md": "new"}, True),
        ({"plugins/a/skill.md": None, "docs/skill.md": "old"}, True),
        ({"plugins/a/skill.md": "new", MANIFEST: at("0.8.0")}, True),
        ({"plugins/a/skill.md": "new", MANIFEST: at("0.10.0")}, False),
        ({"plugins/a/tests/test_it.py": "", "README.md": "", "plugins/README.md": ""}, False),
        ({"plugins/b/.claude-plugin/plugin.json": at("0.1.0")}, False),
        ({"plugins/a/skill.md": None, MANIFEST: None}, False),
    ],
)
def test_a_changed_plugin_needs_a_higher_version(clone, change, refused):
    base = clone.commit("Release", {MANIFEST: at("0.9.0"), "plugins/a/skill.md": "old"})
    clone.commit("Change", change)
    done = check(clone, base)
    assert done.returncode == refused, done.stderr
    assert ("plugins/a changed" in done.stderr) == refused


def test_an_unknown_base_is_no_pass(clone):
    clone.commit("Release", {MANIFEST: at("0.9.0")})
    done = check(clone, "origin/main")
    assert done.returncode == 1 and "Could not compare" in done.stderr
