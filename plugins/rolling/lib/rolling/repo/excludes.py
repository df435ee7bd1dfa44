"""A block in `info/exclude` that shields the person's files from `git add -A` and `git clean`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from rolling.repo.git import Repo


def shield(repo: Repo, paths: Sequence[str]) -> None:
    """Make this worktree's block list these paths. The rest of the file stays byte for byte."""
    file = (repo.common_dir / "info" / "exclude").resolve()
    before = os.fsdecode(file.read_bytes()) if file.exists() else ""
    opening = f"# Rolling Start: until the exercise ends ({repo.git_dir.name})\n"
    closing = "# Rolling Start: end\n"
    block = re.compile(f"{re.escape(opening)}.*?{re.escape(closing)}", re.DOTALL)
    after = block.sub("", before)
    if paths:
        after = opening + "".join(map(_pattern, paths)) + closing + after
    if after != before:
        file.parent.mkdir(exist_ok=True)
        draft = file.with_name(file.name + ".rolling-draft")
        draft.write_bytes(os.fsencode(after))
        draft.replace(file)


def _pattern(path: str) -> str:
    return "/" + re.sub(r"[\r\n]", "?", re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)) + "\n"
