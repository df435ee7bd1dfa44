# The tools are installed under .tools/ on first use. ARGS is passed on: make test ARGS="-k hooks"
PYTHON ?= python3
BIN := .tools/venv/bin
export PYTHON

.PHONY: test lint evals bench demo venv tools

test: tools
	$(BIN)/pytest -q -n auto --dist worksteal -rs $(ARGS)

lint: venv
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

evals: tools
	$(BIN)/python -m evals $(ARGS)

bench: venv
	$(BIN)/python -m evals.benchmarks $(ARGS)

demo:
	@$(PYTHON) -m evals.demo $(ARGS)

venv:
	@.ci/install venv

# Without npm, the tests that need Claude Code or a JavaScript runner skip and say so.
tools: venv
	@if command -v npm >/dev/null; then .ci/install node; fi
