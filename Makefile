PYTHON ?= python3
BIN := .venv/bin
# Modules are compiled as they are first imported, which is quicker than all at the install only if Python may keep them.
unexport PYTHONDONTWRITEBYTECODE
INSTALL = $(PYTHON) -m venv $(@D) && $(@D)/bin/pip install --quiet --no-compile -c constraints.txt

.PHONY: demo test test-slow test-pipelines docs results benchmarks

demo: .venv/rl
	$(BIN)/online-games demo --out runs/demo --overwrite

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist worksteal

test-slow: .venv/dev
	$(BIN)/pytest -n 2 --dist worksteal -m slow

# RLlib pins Gymnasium 1.2.2, the oldest that we support, so the tests of the envs run again in its environment.
test-pipelines: .venv-pipelines/ready .venv-rllib/ready
	.venv-pipelines/bin/pytest -n 2 tests/pipelines/test_libraries.py
	.venv-rllib/bin/pytest tests/pipelines/test_ray.py
	.venv-rllib/bin/pytest -n 2 tests/envs/test_*envs.py tests/envs/test_aec.py tests/envs/test_policies.py

docs: .venv/dev
	$(BIN)/mkdocs build

# An hour on two cores. Finished runs and their agents are kept in runs/results, so at one commit it goes on where it stopped.
results: .venv/dev
	$(BIN)/python scripts/results.py

benchmarks: .venv-benchmarks/ready
	.venv-benchmarks/bin/python benchmarks/run.py

.venv/rl .venv/dev: .venv/%: pyproject.toml constraints.txt
	$(INSTALL) -e ".[$*]"
	touch $@

.venv-pipelines/ready: pyproject.toml constraints.txt examples/pipelines/requirements.txt
	$(INSTALL) -e ".[rl]" pytest pytest-xdist hypothesis -r examples/pipelines/requirements.txt
	touch $@

.venv-rllib/ready: pyproject.toml constraints.txt examples/pipelines/requirements-rllib.txt
	$(INSTALL) -e ".[rl,pettingzoo,data]" pytest pytest-xdist hypothesis moviepy sb3-contrib -r examples/pipelines/requirements-rllib.txt
	touch $@

.venv-benchmarks/ready: pyproject.toml constraints.txt benchmarks/requirements.txt
	$(INSTALL) -e ".[rl,data,pandas]" -r benchmarks/requirements.txt
	touch $@
