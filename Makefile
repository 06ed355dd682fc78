PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# A copy of the pinned files beside the checkout stands in for the download host.
export KLEARN_MIRROR ?= $(abspath $(wildcard ../shared/mirror))

.PHONY: reproduce test lint refresh check-results priors benchmark

reproduce: $(VENV)/installed  ## run the notebooks into runs/; pass options as ARGS="--only 01"
	$(BIN)/klearn reproduce $(ARGS)

test: lint
	$(BIN)/pytest

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

refresh: $(VENV)/installed  ## copy a finished open run into notebooks/, figures/ and the README
	$(BIN)/python scripts/published.py refresh runs/open

check-results: $(VENV)/installed  ## compare figures/ and the README with a finished open run
	$(BIN)/python scripts/published.py check runs/open

priors: $(VENV)/installed  ## rebuild the priors that ship in the package
	$(BIN)/python scripts/build_priors.py

benchmark: $(VENV)/installed
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
