"""Tracks the objects and LFS files that a clone is missing, since we never download any."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from rolling.errors import Refusal
from rolling.text import listing

# Git LFS ignores git's protocol restrictions. These settings leave it no server or transfer
# program, so it uses local objects and writes a pointer file for any that is missing.
OFFLINE_LFS = (
    "lfs.url=file:///dev/null",
    "lfs.standalonetransferagent=",
    "lfs.skipdownloaderrors=true",
)
# Git's errors have one of these when it needs an object that it may not fetch.
MISSING_OBJECT = re.compile(
    r"promisor remote|unable to read|bad (tree )?object|: bad file|transport '"
)
# This matches a line such as `Error downloading object: logo.png (4d7a214): Smudge error`.
_LFS_FAILURE = re.compile(r"^Error downloading object: (.+) \([0-9a-f]+\): ", re.MULTILINE)
# This matches a line such as `Errors logged to .git/lfs/logs/20240101T120000.5.log`.
_LFS_LOG = re.compile(r"^Errors logged to .*/([\dT.]+\.log)", re.MULTILINE)


class MissingObjects(Refusal):
    """Git needed a tree or a file that a partial clone has not fetched."""

    def __init__(self, fetch: str) -> None:
        cause = "This partial clone lacks old files that are needed."
        super().__init__(cause, f"`{fetch}` brings them.")

    def __str__(self) -> str:
        """Leave out the advice, so that a reply can give it once for many skipped commits."""
        return self.cause


@dataclass
class Lacking:
    """The objects that git found missing during one toolkit command."""

    fetch: str = ""  # the command that completes a partial clone, once an object was missed
    lfs_files: set[str] = field(default_factory=set)

    def read_lfs_errors(self, errors: str, common_dir: Path) -> None:
        """Note the files that were left as pointers, and delete the logs of those failures."""
        self.lfs_files.update(_LFS_FAILURE.findall(errors))
        for name in _LFS_LOG.findall(errors):
            (common_dir / "lfs" / "logs" / name).unlink(missing_ok=True)

    def notices(self, reply: str) -> list[str]:
        """Return a line for each fetch that would help, unless the reply has named it already."""
        lines = []
        # Every variant of the fetch command has this option.
        if self.fetch and "--no-filter" not in reply:
            lines.append(
                "This is a partial clone, so only part of its history could be read. "
                f"`{self.fetch}` brings the rest."
            )
        if self.lfs_files:
            names = listing(sorted(self.lfs_files))
            lines.append(
                f"Git LFS has not downloaded the needed version of {names}, so a pointer file "
                "stood in, and a test that reads it may fail. "
                "`git lfs fetch --all` brings every version."
            )
        return lines
