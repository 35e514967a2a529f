import pytest
import torch

from signsight import UsageError
from signsight.runs.recipe import load_recipe
from signsight.training.networks import build_network

# Channels and side of each convolution's or block's output, or the width of a dense layer's.
REFERENCE = {
    "lenet": (64_155, [(6, 28), (16, 10), (120,), (80,), (43,)]),
    "lenet-dropout": (64_811, [(6, 28), (16, 10), (120,), (84,), (43,)]),
    "lenet-multiscale": (197_415, [(6, 28), (16, 10), (800,), (43,)]),
    "alexnet": (
        517_367,
        [(9, 28), (32, 12), (48, 6), (64, 6), (96, 6), (400,), (160,), (43,)],
    ),
    "googlenet": (
        3_700_227,
        [(64, 16), (256, 16), (480, 16), (512, 7), (512, 7), (832, 3), (1024, 3), (43,)],
    ),
}


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


@pytest.mark.parametrize("name", REFERENCE)
def test_reference_shapes_and_parameter_counts(name):
    network = build_network(load_recipe(name), 43)
    x, shapes = network.normalise(torch.zeros(1, 3, 32, 32)), []
    for layer in network.body:
        x = layer(x)
        shapes += [tuple(x.shape[1:3])] if count(layer) else []
    assert (count(network), shapes) == REFERENCE[name]


def test_googlenet_has_the_published_counts_block_by_block():
    body = build_network(load_recipe("googlenet"), 43).body
    expected = [1_792, 137_072, 388_736, 376_176, 449_160, 859_136, 1_444_080, 44_075]
    assert [count(layer) for layer in body if count(layer)] == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"input.normalisation": "unit"}, [1, 0, 0.2]),
        ({"input.normalisation": "centred"}, [127 / 128, -1, -77 / 128]),
        ({"input.normalisation": "imagenet"}, [0.515 / 0.229, -0.456 / 0.224, -0.206 / 0.225]),
        (
            {"input.normalisation": "signed", "input.colour": "grey"},
            [2 * (0.299 + 0.114 * 0.2) - 1],
        ),
    ],
)
def test_fixed_normalisations(settings, expected):
    network = build_network(load_recipe("lenet").override(settings), 2)
    pixel = torch.tensor([255.0, 0, 51]).view(1, 3, 1, 1)
    assert network.normalise(pixel).flatten().tolist() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", ["standardised", "log-standardised"])
def test_standardising_goes_picture_by_picture(kind):
    network = build_network(load_recipe("lenet").override({"input.normalisation": kind}), 2)
    ramp = torch.linspace(0, 1, 3 * 32 * 32).view(1, 3, 32, 32)
    result = network.normalise(torch.cat([ramp * 255, ramp * 100 + 9])).flatten(1)
    assert result.mean(1).tolist() == pytest.approx([0, 0], abs=1e-4)
    assert result.std(1).tolist() == pytest.approx([1, 1], abs=0.01)


@pytest.mark.parametrize("name", ["fast", "lenet-multiscale"])
def test_too_small_an_input_is_a_wrong_call(name):
    with pytest.raises(UsageError, match=r"input\.size = 16"):
        build_network(load_recipe(name).override({"input.size": 16}), 2)
