"""Claude Code's hooks, one rule a file.

They run on every tool call, within twice the time of a bare Python start. So their usual paths
run no git and import no `json`, `re`, `typing`, `pathlib` or `__future__`.
"""
