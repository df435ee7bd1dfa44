"""Cleans up `info/exclude` after an earlier release (journal format 1), which added blocks.

The blocks hid untracked files from `git add -A`. But ignored files can be deleted by `git clean -X`
and overwritten by a pull.
"""

from __future__ import annotations

import re

from rolling.git.repo import Repo
from rolling.system import files

# A block runs from its opening comment to its closing one, with the hidden paths between.
_BLOCK = re.compile(rb"# Rolling Start: until the exercise ends .*?# Rolling Start: end\n", re.S)


def remove_old_blocks(repo: Repo) -> None:
    file = repo.common_dir / "info" / "exclude"
    if not file.is_file():
        return
    text = file.read_bytes()
    if _BLOCK.search(text):
        files.write(file, _BLOCK.sub(b"", text), mode=None)
