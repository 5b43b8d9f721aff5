PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test test-browser lint openapi bench load sweep accuracy

run: $(VENV)/installed
	$(BIN)/bayes-boundary $(ARGS)

test: $(VENV)/installed-dev
	$(BIN)/pytest $(ARGS)

# Needs chromium on the PATH.
test-browser: $(VENV)/installed-dev
	$(BIN)/pytest tests/browser $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

openapi: $(VENV)/installed-dev
	$(BIN)/python -m tests.support.spec

bench: $(VENV)/installed-dev
	$(BIN)/python -m tests.benchmarks.speed $(ARGS)

load: $(VENV)/installed-dev
	$(BIN)/python -m tests.benchmarks.load $(ARGS)

sweep: $(VENV)/installed-dev
	$(BIN)/python -m tests.benchmarks.sweep $(ARGS)

accuracy: $(VENV)/installed-dev
	$(BIN)/python -m tests.benchmarks.accuracy $(ARGS)

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
