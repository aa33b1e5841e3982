PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
GUARDRAILS := $(VENV)/guardrails

.PHONY: demo test quick lint setup

demo: $(VENV)/.installed
	$(BIN)/sayback demo

test: setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

quick: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --quick -rfE

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

setup: $(VENV)/.installed-dev $(GUARDRAILS)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[amr,dev,longform,meteor,parquet,rate,ray,serve]"
	tools/english_model.sh $(BIN)/python
	touch $@

# Guardrails AI needs an older openai, rich and typer than those pinned. Only its example's tests see this folder.
$(GUARDRAILS)/.installed: $(VENV)/.installed
	rm -rf $(GUARDRAILS)
	mkdir $(GUARDRAILS)
	grep -Ev '^(openai|rich|typer)==' constraints.txt >$(GUARDRAILS)/constraints.txt
	$(BIN)/python -m pip install --quiet --constraint $(GUARDRAILS)/constraints.txt --target $(GUARDRAILS) guardrails-ai
	touch $@
