"""Small maps for tests."""

import json
import os
from pathlib import Path

from support import Clone

OVERVIEW = """\
---
name: Shop
mode: write
commands:
  test: python3 -m pytest
  test-web: pnpm --filter web test
operations:
  migrate: make migrate
  reset-db: make db-reset
destructive: [reset-db]
runners:
  test-web: vitest
roots:
  test-web: web
---
## Regions
- **platform**: the plumbing.
- **billing**: invoices and tax.
## Suggested courses
### Generalist
1. platform, orientation: setup
2. billing, `working`
## Environment
No services.
"""


def lesson(keys="", body="The account.", region="billing", depth="working"):
    """Return a lesson whose `keys` start on line 5."""
    head = f"title: A lesson\nregion: {region}\ndepth: {depth}\n{keys}".rstrip()
    return f"---\n{head}\n---\n{body}\n## Rubric\nIt is tidy.\n"


def task(keys="", body="## Brief\nIt is off by a cent."):
    """Return a task of the lesson `tax`, whose `keys` start on line 3."""
    return f"---\nlesson: tax\n{keys}\n---\n{body}\n"


def write_map(folder, files=()):
    basics = {
        "map.md": OVERVIEW,
        "lessons/setup.md": lesson(region="platform", depth="orientation"),
        "lessons/tax.md": lesson("requires: [setup]"),
    }
    Clone(folder).write({**basics, **dict(files)})
    return Path(folder)


def write_plugin(folder, name="shop", version="1.0.0", repo="github.com/acme/shop", **declared):
    manifest = {"name": name, "version": version}
    manifest["metadata"] = {"rolling": {"repo": repo, **declared}}
    return write_map(folder, {".claude-plugin/plugin.json": json.dumps(manifest)})


def register(folder, data="shop-market", plugins=None, time=None):
    """Do what an installed map plugin's hook does."""
    file = Path(plugins or Path.home() / ".claude/plugins", "data", data, "root")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"{folder}\n")
    if time:
        os.utime(file, (time, time))
