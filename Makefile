BIN := .venv/bin
BASE ?= python:3.12-slim

.PHONY: setup demo test quick lint image worker-image agents bench error-rates constraints

setup: ## Install uv, the Python packages, bubblewrap and TeX
	@scripts/setup

demo: setup ## Run a campaign on the digits example
	@$(BIN)/labwright run examples/digits

test: setup ## Run every test. Many wait for a server or a timeout, so three share two cores
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder

quick: setup ## Run the tests that start no server and no container
	$(BIN)/pytest -n 2 -m "not slow and not docker"

lint: setup ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

image: ## Build the Docker sandbox's image on BASE
	docker build $(BUILD_FLAGS) --build-arg BASE=$(BASE) --tag labwright-sandbox - < Dockerfile

worker-image: ## Build the image for a Docker work pool, on the sandbox's
	tar -c --exclude __pycache__ --exclude weights Dockerfile.worker pyproject.toml constraints.txt README.md \
		src flows tasks blocks configs examples \
		| docker build $(BUILD_FLAGS) --file Dockerfile.worker --tag labwright-worker -

agents: setup ## Install the tested versions of the four agent CLIs into .venv, with npm
	@scripts/install-agents

bench: setup ## Measure speed, beside OpenEvolve
	$(BIN)/python benchmarks/speed
	$(BIN)/python benchmarks/allocation.py

error-rates: setup ## Measure false claims, power and coverage
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/false_claims.py
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/coverage.py
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/nights.py

constraints: setup ## Pin the newest versions of all packages
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt
