# Each target makes .venv and installs into it when that is needed.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run lab test lint docs

run: .venv/installed
	$(BIN)/workbench run $(if $(PARAMS),"$(PARAMS)") $(ARGS)

lab: .venv/installed
	$(BIN)/workbench lab $(if $(PARAMS),"$(PARAMS)") $(ARGS)

test: .venv/installed-for-tests
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

docs: .venv/installed
	$(BIN)/workbench parameters --markdown > docs/parameters.md

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --disable-pip-version-check --editable .
	echo > $@

.venv/installed-for-tests: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --disable-pip-version-check --editable ".[test]"
	echo > .venv/installed
	echo > $@
