PYTHON ?= python3
BIN = .venv/bin
# Many containers set it, and each command that a test starts would compile Skysift anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test lint bench lock

install: .venv/.installed

run: install
	$(BIN)/skysift serve --demo $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	SKYSIFT_HOME=$(CURDIR)/.mypy_cache/home $(BIN)/mypy

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks.everything $(ARGS)

# Resolves afresh, so that the lock holds nothing that was installed by hand.
lock:
	rm -rf build/lock && $(PYTHON) -m venv build/lock
	build/lock/bin/pip install --quiet --editable '.[dev]'
	build/lock/bin/pip freeze --exclude-editable > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
