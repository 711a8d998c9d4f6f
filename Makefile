PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check
READ_SETTINGS := import tomllib; settings = tomllib.load(open('pyproject.toml', 'rb'))
COMPILED := $(shell grep -rl --include='*.py' '^. cython:' harness engines) $(shell find harness engines -name '*.pxd')

# The tests start Python thousands of times, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: build installed-and-compiled demo test test-slow lint clean

# pip installs on one core, so the compiling goes on beside it.
build:
	@$(MAKE) --no-print-directory --jobs 2 installed-and-compiled

installed-and-compiled: .venv/installed .venv/compiled
	@:

demo: build
	$(BIN)/harness run configs/demo.yaml

test: build .venv/dev-tools
	$(BIN)/pytest -n 3 -m 'not slow'

test-slow: build .venv/dev-tools
	$(BIN)/pytest -n 4 -m slow $(TESTS)

lint: build .venv/dev-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=engines $(BIN)/lint-imports

clean:
	rm -rf .venv build *.egg-info
	find harness engines -name '*.so' -delete

.venv/build-tools: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -c "$(READ_SETTINGS); print(*settings['build-system']['requires'], sep='\n')" > .venv/build.txt
	$(PIP_INSTALL) --requirement .venv/build.txt
	touch $@

# Plain path files, since the import hook that setuptools would install loads pathlib into every engine.
.venv/installed: .venv/build-tools
	HARNESS_SKIP_COMPILING=1 $(PIP_INSTALL) --no-build-isolation --config-settings editable_mode=compat --editable .
	echo "$$PWD/engines" > "$$($(BIN)/python -c "import site; print(site.getsitepackages()[0])")/harness_engines.pth"
	touch $@

.venv/compiled: .venv/build-tools setup.py $(COMPILED)
	$(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

# Installed by name: asking pip for `.[dev]` would compile the engines a second time.
.venv/dev-tools: .venv/installed
	$(BIN)/python -c "$(READ_SETTINGS); print(*sum(settings['project']['optional-dependencies'].values(), []), sep='\n')" > .venv/extras.txt
	$(PIP_INSTALL) --no-compile --requirement .venv/extras.txt
	touch $@
