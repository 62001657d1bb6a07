# Needs only Python 3.11 or newer and make. Where uv is not installed, it is put in .tools/.

PYTHON ?= python3
UV := $(shell command -v uv)
ifeq ($(UV),)
UV := .tools/bin/uv
BOOTSTRAP := $(UV)
endif
RUN := "$(UV)" run --no-sync
# The CUDA compiler is a download of 250 MB, which only one test needs.
EXTRAS ?= --all-extras --no-extra cuda

.PHONY: help setup demo test lint install-check bench

help:
	@echo "make demo           train a driver on a built-in track, then race it"
	@echo "make test           run the tests"
	@echo "make lint           check style, types and layers (needs Node, for the pages' types)"
	@echo "make install-check  install a wheel and a git URL afresh, and use them"
	@echo "make bench          run the benchmarks"
	@echo "make setup          only install, into .venv/"

setup: $(BOOTSTRAP)
	"$(UV)" sync --frozen $(EXTRAS)

demo: setup
	$(RUN) lapcraft train --seconds 10 --out runs/demo --overwrite
	$(RUN) lapcraft race runs/demo --laps 3 --replay runs/demo/laps.html
	@echo "Open runs/demo/report.html and runs/demo/laps.html in a browser."

# Each core has tests of its own, so the libraries' threads would only get in their way.
test: setup
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(RUN) pytest -n auto --maxprocesses 4 --dist worksteal

lint: setup node_modules/.package-lock.json
	"$(UV)" lock --check
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports
	npm run --silent lint

install-check: setup
	$(RUN) python .ci/install_check.py --uv "$(UV)"

bench: setup
	$(RUN) python -m benchmarks

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
