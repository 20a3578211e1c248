PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin

.PHONY: run test test-postgres lint bench

run: .venv/.app
	$(BIN)/beholder

test: lint
	$(BIN)/pytest

test-postgres: .venv/.dev
	$(BIN)/pytest --postgres tests --ignore tests/browser
	$(BIN)/pytest --postgres tests/browser/test_actions.py -k "analyzer or concepts or studies"

bench: .venv/.dev
	$(BIN)/python -m benchmarks.speed $(DATA) $(PARTS)

lint: .venv/.dev | .venv/src/beholder
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/src/beholder: | $(BIN)/pip
	mkdir -p $(@D)
	ln -s ../.. $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e ".[siglip2,oidc,postgres,ray,bench,dev]"
	touch $@ .venv/.app
