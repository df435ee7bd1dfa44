# The tools are installed under .tools/ on first use. ARGS is passed on: make test ARGS="-k hooks"
PYTHON ?= python3
# The group of .ci/install whose Python runs the tests: venv or oldest.
TEST_VENV ?= venv
BIN := .tools/venv/bin
PYTEST := .tools/$(TEST_VENV)/bin/pytest -q --dist worksteal -rsfE
# One more than there are cores, since some tests wait for a time limit or for the disk.
WORKERS ?= $$(($$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1))
SLOW := host or evals or toolchain or packaging or kills or lengthy
export PYTHON
# Without bytecode, every worker would compile the tests and rewrite their assertions anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test test-all lint map evals bench demo venv tools

test: venv
	$(PYTEST) -n $(WORKERS) -m "not ($(SLOW))" $(ARGS)

test-all: tools
	$(PYTEST) -n $(WORKERS) $(ARGS)

lint: venv
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

map: venv
	.ci/map $(ARGS)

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
