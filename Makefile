PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
UV := .tools/$(BIN)/uv
RUN := .venv/$(BIN)

.PHONY: demo test golden test-spark test-lowest lint bench lock

demo: .venv/synced
	$(RUN)/queryworth demo

test: .venv/synced
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(RUN)/pytest -q -n 2

# After a deliberate change to plans. Read the difference before you commit it.
golden: .venv/synced
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(RUN)/pytest -q tests/golden --rewrite-golden

# Needs Java. PySpark has an environment of its own, so that the other tests show that nothing else needs it.
test-spark: .venv-spark/synced
	.venv-spark/$(BIN)/pytest -q tests/spark

# On the oldest release of each dependency that pyproject.toml allows. TESTS narrows it, as in TESTS=tests/sources.
test-lowest: .venv-lowest/synced
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 .venv-lowest/$(BIN)/pytest -q -n 2 $(TESTS)

lint: .venv/synced
	$(RUN)/ruff check .
	$(RUN)/ruff format --check .
	$(RUN)/mypy
	$(RUN)/lint-imports

bench: .venv/synced
	$(UV) sync --frozen --inexact --group bench
	$(RUN)/python -m compileall -q src
	for benchmark in benchmarks/bench_*.py; do echo "== $$benchmark"; $(RUN)/python $$benchmark || exit 1; done

lock: $(UV)
	$(UV) lock

.venv/synced: uv.lock pyproject.toml | $(UV)
	$(UV) sync --frozen --inexact --compile-bytecode --python $(PYTHON)
	touch $@

.venv-spark/synced: uv.lock pyproject.toml | $(UV)
	UV_PROJECT_ENVIRONMENT=.venv-spark $(UV) sync --frozen --extra spark --python $(PYTHON)
	touch $@

# The versions are fixed first, so that no tool of the tests raises one.
.venv-lowest/synced: pyproject.toml | $(UV)
	$(UV) venv --clear --python $(PYTHON) .venv-lowest
	$(UV) pip compile --quiet --python .venv-lowest --resolution lowest-direct pyproject.toml -o .venv-lowest/versions.txt
	$(UV) pip install --python .venv-lowest --constraints .venv-lowest/versions.txt --editable . --group dev
	touch $@

$(UV):
	$(PYTHON) -m venv .tools
	.tools/$(BIN)/python -m pip install --quiet uv
