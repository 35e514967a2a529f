PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= gtsrb
SHIPPED := src/signsight/recognition/shipped

.PHONY: demo test lint test-backbones test-oldest test-wheel benchmark weights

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

# Reading and rendering pictures, with the oldest releases that pyproject.toml allows laid on top.
test-oldest: $(VENV)/.dev
	$(BIN)/pip install --quiet --no-deps --upgrade --target $(VENV)-oldest pillow==11.3.0 numpy==2.0.0 onnxruntime==1.21.0
	PYTHONPATH=$(abspath $(VENV)-oldest) $(BIN)/pytest tests/test_images.py tests/datasets/test_synthetic.py tests/recognition/test_recognizer.py

# Builds the wheel, and uses it in a clean environment outside the checkout.
test-wheel: $(VENV)/.dev
	$(BIN)/python tests/check_wheel.py

benchmark: $(VENV)/.dev $(VENV)-yolo/yolo26n.onnx
	$(BIN)/python -m benchmarks.speed $(DATA) --yolo $(VENV)-yolo/yolo26n.onnx $(OPTIONS)

# docs/model-card.md says where DESIGNS and PHOTOS come from. Each step uses the models before it.
TRAIN = $(BIN)/signsight train --designs $(DESIGNS)
weights: $(VENV)/.dev
	$(TRAIN) gtsdb --recipe detector --crops gtsrb --backgrounds $(PHOTOS) --out runs/detector
	cp runs/detector/*.* $(SHIPPED)/detector
	$(TRAIN) gtsrb --recipe shipped --backgrounds gtsdb --backgrounds $(PHOTOS) --out runs/first
	cp runs/first/*.* $(SHIPPED)/classifier
	$(TRAIN) gtsrb --recipe refine --from shipped --backgrounds gtsdb --backgrounds $(PHOTOS) --out runs/second
	cp runs/second/*.* $(SHIPPED)/classifier
	$(TRAIN) gtsrb --recipe harden --from shipped --backgrounds gtsdb --backgrounds $(PHOTOS) --out runs/third
	cp runs/third/*.* $(SHIPPED)/classifier
	$(TRAIN) gtsrb --recipe distil --from shipped --teacher runs/third --teacher runs/second --backgrounds gtsdb --backgrounds $(PHOTOS) --out runs/fourth
	cp runs/fourth/*.* $(SHIPPED)/classifier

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

# ultralytics is AGPL, so it lives in an environment of its own, and only to make the baseline.
$(VENV)-yolo/yolo26n.onnx:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile torch==2.14.1 torchvision==0.29.1 ultralytics onnx
	cd $(@D) && YOLO_OFFLINE=true YOLO_AUTOINSTALL=false bin/python $(CURDIR)/benchmarks/yolo.py
