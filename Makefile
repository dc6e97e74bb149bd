PYTHON ?= python3
# For a smaller download with no GPU: make demo TORCH="torch --index-url https://download.pytorch.org/whl/cpu"
TORCH ?= torch==2.13.0
BIN := .venv/bin
PYTEST := pytest --numprocesses 2 --dist loadfile
PYTEST_ENV := OMP_NUM_THREADS=1

.PHONY: demo run test test-lowest

demo: .venv/installed
	$(BIN)/python -m weasel run all . --vars.dataset sample

run: .venv/installed
	$(BIN)/python -m weasel run all

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(PYTEST_ENV) $(BIN)/python -m $(PYTEST)

# The tests, on the oldest release of each requirement that setup.cfg allows. It needs uv.
test-lowest:
	uv venv --quiet --clear --python $(PYTHON) .venv-lowest
	uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable ".[test]"
	$(PYTEST_ENV) .venv-lowest/bin/python -m $(PYTEST)

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(TORCH)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
