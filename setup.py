"""The package has the plugin's version, which pyproject.toml has no way to read."""

import json
from pathlib import Path

from setuptools import setup

manifest = Path("plugins/rolling/.claude-plugin/plugin.json")
setup(version=json.loads(manifest.read_bytes())["version"])
