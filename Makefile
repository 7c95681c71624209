# Each target sets up what it needs in .venv. Only `registry` and `benchmarks` install PyTorch.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test registry benchmarks
.PRECIOUS: $(VENV)/with-%

demo: $(VENV)/installed
	$(BIN)/earmark demo

test: $(VENV)/with-test
	$(BIN)/python -m compileall -q core plugins scorer
	$(BIN)/python -m pytest -n auto --maxprocesses 4

registry: $(VENV)/with-peers $(VENV)/with-yamnet $(VENV)/with-dev
	$(if $(CORPORA),,$(error Give the corpus folders: make registry CORPORA="path/to/radio path/to/newsmix"))
	$(BIN)/python recipes/publish.py $(CORPORA)

benchmarks: $(VENV)/with-peers $(VENV)/with-train
	$(BIN)/python benchmarks/run.py $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
