PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# A copy of the pinned files beside the checkout stands in for the download host.
export KLEARN_MIRROR ?= $(abspath $(wildcard ../shared/mirror))

.PHONY: reproduce lab test pytest lint refresh check-results priors benchmark

reproduce: $(VENV)/installed  ## run the notebooks into runs/; pass options as ARGS="--only 01"
	$(BIN)/klearn reproduce $(ARGS)

lab: $(VENV)/lab  ## open the notebooks in JupyterLab
	$(BIN)/jupyter-lab --LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb $(ARGS)

test: lint pytest

pytest: $(VENV)/installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

refresh: $(VENV)/installed  ## copy a finished open run into notebooks/, figures/ and the README
	$(BIN)/python -m scripts.published refresh runs/open

check-results: $(VENV)/installed  ## compare figures/ and the README with a finished open run
	$(BIN)/python -m scripts.published check runs/open

priors: $(VENV)/installed  ## rebuild the priors that ship in the package
	$(BIN)/python scripts/build_priors.py

benchmark: $(VENV)/installed
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/lab: $(VENV)/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[lab]"
	touch $@

$(VENV)/installed: pyproject.toml constraints.txt
	@echo "Installing into $(VENV). The first time, this takes a few minutes."
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
