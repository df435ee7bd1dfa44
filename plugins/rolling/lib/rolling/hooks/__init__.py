"""Claude Code's hooks. Each rule is a file in `rules/` and a line in `main.RULES`.

They run on every tool call, within twice the time of a bare Python start. So their usual paths
run no git and import no `json`, `re`, `typing`, `pathlib` or `__future__`.
"""
