# Everything is installed in VENV. In a conda environment, use: make demo VENV=$CONDA_PREFIX
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV ?= .venv
BIN := $(VENV)/bin

.DEFAULT_GOAL := help
.PHONY: help install develop demo start stop status lint stubs test docs bench dist clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  %-9s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

$(BIN)/python$(VERSION):
	@test ! -e $(BIN)/python || { \
		echo "$(VENV) does not hold Python $(VERSION): delete it, or choose another folder with VENV=."; \
		exit 1; }
	@$(PYTHON) -V 2>/dev/null | grep -qF 'Python $(VERSION).' || { \
		echo "Hawk needs Python $(VERSION): install it, as with 'uv python install $(VERSION)' or" \
			"'pyenv install $(VERSION)', or give its path with PYTHON=."; \
		exit 1; }
	$(PYTHON) -m venv $(VENV)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

$(VENV)/.hawk-%: pyproject.toml | $(BIN)/python$(VERSION)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@

install: $(VENV)/.hawk-client ## Install Hawk and the birdy client

develop: $(VENV)/.hawk-dev ## Install the tools for tests, checks and docs too

demo: install ## Send example data to a server; or your own, with TRAIN= TEST= TARGET=
	@$(BIN)/python docs/demo.py $(if $(TRAIN),--train "$(TRAIN)") $(if $(TEST),--test "$(TEST)") \
		$(if $(TARGET),--target "$(TARGET)")

start: install ## Start the service in the background, on 127.0.0.1:5000
	$(BIN)/hawk start --daemon

stop: install ## Stop the service
	$(BIN)/hawk stop

status: install ## Tell whether the service is running
	$(BIN)/hawk status

lint: develop node_modules ## Check style, types and the direction of imports; needs Node.js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint --max-warnings 0

stubs: develop ## Write hawk/__init__.pyi, after a change to the options
	$(BIN)/python -m hawk.signatures > hawk/__init__.pyi
	$(BIN)/ruff format hawk/__init__.pyi

test: develop ## Run the tests; set HAWK_TEST_DATA to include those on real files
	$(BIN)/pytest --numprocesses 2 --dist loadfile --quiet -rsfE

docs: develop ## Build the manual in docs/_build/html
	$(BIN)/sphinx-build --quiet --fail-on-warning --builder html docs docs/_build/html

bench: develop ## Measure speed and accuracy; choose parts with ONLY="series request"
	$(BIN)/python -m benchmarks $(ONLY)

dist: develop ## Build the wheel and the source archive
	$(BIN)/python -m build

clean: ## Remove build products and caches, but no results
	rm -rf build dist docs/_build .*_cache .hypothesis
	find hawk tests benchmarks docs -name __pycache__ -prune -exec rm -rf {} +
