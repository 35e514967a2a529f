"""Networks by name. Each module's `build(recipe, channels, classes)` makes one."""

from collections import OrderedDict
from importlib import import_module

import torch
from torch import nn

from signsight.errors import SignsightError, UsageError
from signsight.runs.folder import WEIGHTS_NAME, Run
from signsight.runs.recipe import Recipe
from signsight.training.networks.normalise import Normalise
from signsight.training.tensor_file import read_tensors


def build_network(recipe: Recipe, classes: int) -> nn.Sequential:
    """(n, 3, size, size) RGB from 0 to 255 in, (n, classes) logits out.

    A network that rejects has one more logit, for all that is none of the classes.
    """
    name = recipe.network.name
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    channels = 1 if recipe.input.colour == "grey" else 3
    body = module.build(recipe, channels, classes + recipe.network.rejects)
    network = nn.Sequential(OrderedDict(normalise=Normalise(recipe.input), body=body))
    try:
        with torch.no_grad():
            network.eval()(torch.zeros(1, 3, recipe.input.size, recipe.input.size))
    except (RuntimeError, AssertionError) as error:
        raise UsageError(f"{name} cannot take input.size = {recipe.input.size}: {error}") from None
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def trained_network(run: Run) -> nn.Sequential:
    recipe = run.recipe.override({"network.pretrained": False})
    network = build_network(recipe, len(run.summary.labels))
    try:
        network.load_state_dict(read_tensors(run.folder / WEIGHTS_NAME)[0])
    except RuntimeError:
        raise SignsightError(f"the weights in {run.folder} do not fit its recipe") from None
    return network.eval()
