PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= gtsrb
SHIPPED := src/signsight/recognition/shipped/classifier

.PHONY: demo test lint test-backbones benchmark weights

demo: $(VENV)/.plain
	$(BIN)/signsight demo

test: $(VENV)/.dev
	$(BIN)/pytest

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# timm needs torchvision, which needs a PyTorch build that matches it: hence a second environment.
test-backbones: $(VENV)-backbones/.installed
	$(VENV)-backbones/bin/pytest tests/training/test_backbones.py

benchmark: $(VENV)/.dev
	$(BIN)/python -m benchmarks.speed $(DATA)

weights: $(VENV)/.dev
	$(BIN)/signsight train gtsrb --recipe shipped --out runs/shipped
	cd runs/shipped && cp model.onnx weights.safetensors recipe.toml metrics.csv run.json $(CURDIR)/$(SHIPPED)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.plain: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ $(VENV)/.plain

$(VENV)-backbones/.installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile torch==2.14.1 torchvision==0.29.1 pytest hypothesis --editable ".[backbones]"
	touch $@
