"""Claude Code's hooks. Start reading at `main.py`. To add a rule, see `rules/__init__.py`.

They run on every tool call, within twice the time of a bare Python start. So their usual paths
run no git and import no `json`, `re`, `typing`, `pathlib` or `__future__`. That is why annotations
are quoted, why `TYPE_CHECKING` is defined by hand, and why some imports are inside functions.
"""
