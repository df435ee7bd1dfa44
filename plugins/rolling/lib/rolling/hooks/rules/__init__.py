"""A rule takes an `Event`, and returns its answer to Claude Code, or None to pass it on."""
