"""Claude Code's folders on this machine. Hooks use this, so it imports only `os`."""

import os


def config() -> str:
    """Return the folder of Claude Code's settings and data."""
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def plugins() -> str:
    """Return the folder that Claude Code installs plugins in."""
    moved = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    return os.path.expanduser(moved) if moved else os.path.join(config(), "plugins")
