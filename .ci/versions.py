"""Refuse a changed plugin with no new version, because `claude plugin update` would ignore it."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys

MANIFEST = ".claude-plugin/plugin.json"


def git(*args: str) -> str:
    return subprocess.check_output(["git", *args], encoding="utf-8", errors="replace")


def version(commit: str, plugin: str) -> str | None:
    """Return a plugin's version at a commit, or None if the plugin does not exist there."""
    path = f"plugins/{plugin}/{MANIFEST}"
    if not git("ls-tree", commit, "--", path):
        return None
    return str(json.loads(git("show", f"{commit}:{path}")).get("version", ""))


def numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def faults(base: str) -> list[str]:
    changed = git("diff", "--name-only", "--no-renames", "-z", f"{base}...HEAD", "--", "plugins")
    paths = (path.split("/") for path in changed.split("\0"))
    plugins = {parts[1] for parts in paths if len(parts) > 2 and parts[2] != "tests"}
    found = []
    for plugin in sorted(plugins):
        old, new = version(base, plugin), version("HEAD", plugin)
        if old is not None and new is not None and numbers(new) <= numbers(old):
            found.append(f"plugins/{plugin} changed: raise the version in {MANIFEST} past {old}.")
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", help="the commit that people have installed, such as origin/main")
    try:
        messages = faults(parser.parse_args().base)
    except subprocess.CalledProcessError:
        sys.exit("Could not compare with that commit. Fetch the whole history and try again.")
    if messages:
        sys.exit("\n".join(messages))
