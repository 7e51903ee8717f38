# Each target sets up what it needs in .venv. It takes Python 3.11 or later, pip and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo app test lint dev

demo: $(VENV)/base.stamp
	$(BIN)/groundway demo $(ARGS)

app: $(VENV)/web.stamp
	$(BIN)/groundway serve $(ARGS)

test: dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadscope $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

dev: $(VENV)/dev.stamp

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/base.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/web.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[web]"
	touch $@

# torch is held at the release that the tests are run with.
$(VENV)/dev.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]" torch==2.13.0
	touch $@
