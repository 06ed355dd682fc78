PYTHON ?= python3
VENV ?= .venv
# TESTS="" adds those that run every notebook and the manual's examples, as CI does.
TESTS ?= not slow
BIN := $(VENV)/bin

# A copy of the pinned files beside the checkout stands in for the download host.
export KLEARN_MIRROR ?= $(abspath $(wildcard ../shared/mirror))

.PHONY: reproduce lab test pytest lint refresh check-results priors benchmark

reproduce: $(VENV)/installed  ## run the notebooks into runs/; pass options as ARGS="--only 01"
	$(BIN)/klearn reproduce $(ARGS)

lab: $(VENV)/lab  ## open the notebooks in JupyterLab
	$(BIN)/jupyter-lab --LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb $(ARGS)

test: lint pytest

pytest: $(VENV)/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "$(TESTS)" $(ARGS)

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

refresh: $(VENV)/installed  ## copy a finished open run into notebooks/, figures/ and the README
	$(BIN)/python -m scripts.published refresh runs/open

check-results: $(VENV)/installed  ## compare figures/ and the README with a finished open run
	$(BIN)/python -m scripts.published check runs/open

priors: $(VENV)/installed  ## rebuild the priors that ship in the package
	$(BIN)/python scripts/build_priors.py

benchmark: $(VENV)/dev
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/lab $(VENV)/dev: $(VENV)/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[$(@F)]"
	touch $@

$(VENV)/installed: pyproject.toml constraints.txt
	@$(or $(wildcard $(BIN)/python),$(PYTHON)) scripts/check_platform.py
	@echo "Installing into $(VENV). The first time, this takes a few minutes."
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@
