PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow test-pipelines benchmarks

demo: .venv/rl
	$(BIN)/online-games demo --out runs/demo --overwrite

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2

test-slow: .venv/dev
	$(BIN)/pytest -m slow

benchmarks: .venv/dev
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python benchmarks/run.py

.venv/rl .venv/dev: .venv/%: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[$*]"
	touch $@
