"""Any of timm's ImageNet networks, under a new last layer."""

from typing import Self

from torch import Tensor, nn

from signsight.errors import SignsightError, UsageError, needs_extra
from signsight.runs.recipe import Recipe


class Backbone(nn.Module):
    def __init__(self, trunk: nn.Module, features: int, recipe: Recipe, classes: int) -> None:
        super().__init__()
        self.frozen = recipe.network.frozen
        self.trunk = trunk.requires_grad_(not self.frozen)
        self.dropout = nn.Dropout(recipe.network.dropout)
        self.dense = nn.Linear(features, classes)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.trunk.train(mode and not self.frozen)  # Frozen holds for batch norm's statistics too.
        return self

    def forward(self, x: Tensor) -> Tensor:
        return self.dense(self.dropout(self.trunk(x)))


def build(recipe: Recipe, channels: int, classes: int) -> nn.Module:
    with needs_extra("backbones", "a timm backbone"):
        import timm

    name = recipe.network.backbone
    # A prefix such as "hf-hub:" would let a recipe choose where weights are fetched from.
    if ":" in name or not timm.is_model(name):
        raise UsageError(f"network.backbone = {name!r} is not one of timm.list_models()")
    options = {"pretrained": recipe.network.pretrained, "num_classes": 0, "in_chans": channels}
    try:
        if timm.models.get_pretrained_cfg_value(name, "fixed_input_size"):
            options["img_size"] = recipe.input.size
        trunk = timm.create_model(name, **options)
    except Exception as error:  # Whatever the model hub's client raises.
        reason = str(error).partition("\n")[0]
        raise SignsightError(f"the weights of {name} could not be loaded: {reason}") from error
    if isinstance(trunk, timm.models.VGG):
        # Its two dense layers hold nine tenths of its weights, and only fit 224 pixels.
        trunk.pre_logits = nn.Identity()
        return Backbone(trunk, trunk.num_features, recipe, classes)
    return Backbone(trunk, trunk.head_hidden_size, recipe, classes)
