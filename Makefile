# Each target makes .venv and installs into it when that is needed.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL ?= $(BIN)/python -m pip install --disable-pip-version-check --prefer-binary
CHECK_VERSION := import sys; sys.version_info >= (3, 15) or sys.exit( \
	'Python 3.15 or newer is needed, and this is %d.%d. Name one, as in: make PYTHON=python3.15' \
	% sys.version_info[:2])

.PHONY: run lab test lint docs pretrained encoder-if-needed

run: encoder-if-needed
	$(BIN)/workbench run $(if $(PARAMS),"$(PARAMS)") $(ARGS)

lab: encoder-if-needed
	$(BIN)/workbench lab $(if $(PARAMS),"$(PARAMS)") $(ARGS)

test: .venv/installed-for-tests
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

docs: .venv/installed
	$(BIN)/workbench parameters --markdown > docs/parameters.md
	$(BIN)/python scripts/write_reference.py

pretrained: .venv/installed-with-encoders

encoder-if-needed: .venv/installed
	@if $(BIN)/python scripts/needs_encoder.py "$(or $(PARAMS),demo)" $(ARGS); then \
		$(MAKE) --no-print-directory --silent pretrained; fi

# A .venv whose Python is too old, gone or without pip is made again. None is left half made.
.venv/usable:
	@$(BIN)/python -c "import pip; $(CHECK_VERSION)" 2>/dev/null || { \
		$(PYTHON) -c "$(CHECK_VERSION)" && \
		{ $(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }; }; }
	@echo > $@

.venv/installed: pyproject.toml | .venv/usable
	$(INSTALL) --editable .
	echo > $@

.venv/installed-with-encoders: pyproject.toml | .venv/usable
	$(INSTALL) --editable ".[pretrained]"
	echo > $@

.venv/installed-for-tests: pyproject.toml | .venv/usable
	$(INSTALL) --editable ".[test]"
	echo > .venv/installed
	echo > $@
