PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test test-cluster check-deploy lint generated

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@

demo: $(VENV)/installed
	$(BIN)/newsvoices demo $(ARGS)

test: $(VENV)/installed
	$(BIN)/pytest -m 'not cluster and not browser and not deploy' $(ARGS)

test-cluster: $(VENV)/installed
	$(BIN)/pytest -m 'cluster or browser' $(ARGS)

check-deploy: $(VENV)/installed
	$(BIN)/pytest -m deploy $(ARGS)

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate.py --check

generated: $(VENV)/installed
	$(BIN)/python scripts/generate.py
