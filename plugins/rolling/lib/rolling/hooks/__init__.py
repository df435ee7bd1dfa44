"""Claude Code's hooks. They run on every tool call, so they import little and run no git."""
