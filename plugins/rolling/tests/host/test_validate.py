import pytest
from support import PROJECT

PLUGINS = sorted(path.parents[1] for path in PROJECT.glob("plugins/*/.claude-plugin/plugin.json"))


@pytest.mark.parametrize("folder", [PROJECT, *PLUGINS], ids=lambda folder: folder.name)
def test_claude_code_accepts_it(host, folder):
    done = host.cli("plugin", "validate", "--strict", folder)
    assert done.returncode == 0, done.stdout + done.stderr
