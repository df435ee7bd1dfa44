"""Taking out of `info/exclude` the blocks that format 1 of the journal put there.

They hid untracked files from `git add -A`, and so handed them to `git clean -X` and to a pull.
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
