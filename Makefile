PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# Packages are installed uncompiled, which is quicker, so each run must keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test bench soak

run: $(VENV)/.has-all
	@echo "In another terminal, first type:  . $(abspath $(BIN))/activate"
	@exec $(BIN)/planner serve $(ARGS)

test: $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint --config vyre_planner/surfaces/deck/deno.json
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --dist worksteal -q -rs $(ARGS)

bench: $(VENV)/.has-bench
	$(BIN)/python -m tests.benchmarks.run $(ARGS)

soak: $(VENV)/.has-test
	$(BIN)/python -m tests.simulation.soak $(ARGS)
	IMPORT_FUZZ_TRIES=3000 $(BIN)/pytest -q tests/ical/test_damaged_files.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[$*]'
	@touch $@
