"""Rolling Start's toolkit. Hooks import this package, so it loads nothing."""

import sys

# This check is here because it must run before any module imports `fcntl`.
if sys.platform == "win32":
    print(
        "Rolling Start does not run on native Windows. "
        "Use WSL, with Claude Code and the clone inside it."
    )
    sys.exit(sys.argv[1:2] != ["context"])  # Claude Code silently aborts a skill on a non-zero exit
