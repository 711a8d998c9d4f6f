PYTHON ?= python3
BIN := .venv/bin
COMPILED := $(shell grep -rl --include='*.py' '^. cython:' harness engines) $(shell find harness engines -name '*.pxd')

# The tests start Python thousands of times, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: build demo test lint clean

build: .venv/compiled

demo: build
	$(BIN)/harness run configs/demo.yaml

test: build .venv/dev-tools
	$(BIN)/pytest -n 3

lint: build .venv/dev-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=engines $(BIN)/lint-imports

clean:
	rm -rf .venv build *.egg-info
	find harness engines -name '*.so' -delete

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check 'setuptools>=77' --editable .
	touch $@ .venv/compiled

.venv/compiled: .venv/installed $(COMPILED)
	@test -z '$(filter-out .venv/installed,$?)' || $(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

# Installed by name: asking pip for `.[dev]` would compile the engines a second time.
.venv/dev-tools: .venv/installed
	$(BIN)/python -c "import tomllib; extras = tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']; print(*sum(extras.values(), []), sep='\n')" > .venv/extras.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement .venv/extras.txt
	touch $@
