from importlib.util import find_spec

import pytest
import torch
from safetensors.torch import load_file

import signsight

needs_timm = pytest.mark.skipif(not find_spec("timm"), reason="run `make test-backbones`")


@pytest.mark.skipif(bool(find_spec("timm")), reason="timm is installed")
def test_without_the_extra_the_install_command_is_given(two_classes, tmp_path):
    with pytest.raises(signsight.UsageError, match=r'pip install "\.\[backbones\]"'):
        signsight.train(two_classes, "imagenet", out=tmp_path / "run")


@needs_timm
@pytest.mark.parametrize("frozen", [True, False])
def test_a_frozen_trunk_keeps_its_imagenet_weights(frozen, two_classes, tmp_path, brief):
    import timm

    settings = {**brief, "network.frozen": frozen}
    run = signsight.train(two_classes, "imagenet", out=tmp_path / "run", settings=settings)
    trained = load_file(run.folder / "weights.safetensors")
    original = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).state_dict()
    assert {torch.equal(trained[f"body.trunk.{k}"], v) for k, v in original.items()} == {frozen}


@needs_timm
@pytest.mark.parametrize("name", ["vgg11", "mobilenetv3_small_050", "vit_tiny_patch16_224"])
def test_other_families_train_export_and_explain(name, two_classes, tmp_path, brief, stop):
    settings = {**brief, "network.backbone": name, "network.pretrained": False}
    settings |= {"network.frozen": True, "input.size": 32, "schedule.epochs": 1}
    run = signsight.train(two_classes, "imagenet", out=tmp_path / "run", settings=settings)
    assert signsight.evaluate(two_classes, run, split="all").count == 24
    assert signsight.explain(stop, run, out=tmp_path / "maps").layers[-1].shape == (2,)


@needs_timm
@pytest.mark.parametrize("name", ["resnet19", "hf-hub:someone/model"])
def test_an_unknown_backbone_is_named(name, two_classes, tmp_path):
    with pytest.raises(signsight.UsageError, match=name):
        signsight.train(
            two_classes, "imagenet", out=tmp_path / "r", settings={"network.backbone": name}
        )
