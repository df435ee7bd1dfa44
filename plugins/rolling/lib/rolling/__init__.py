"""Rolling Start's toolkit. Hooks import this package, so it loads nothing."""

import sys

# Here, because every way in passes this file before any that needs `fcntl`.
if sys.platform == "win32":
    print(
        "Rolling Start does not run on native Windows. "
        "Use WSL, with Claude Code and the clone inside it."
    )
    sys.exit(sys.argv[1:2] != ["context"])  # a skill is aborted unexplained by any code but 0
