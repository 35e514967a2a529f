"""Start from a trained run: give it other classes, or more."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from signsight.catalog import places_among
from signsight.datasets.dataset import Dataset
from signsight.datasets.synthetic.material import Material
from signsight.progress import console
from signsight.recognition.classifier import Classifier
from signsight.runs.folder import Run
from signsight.runs.recipe import Recipe
from signsight.training import sampling
from signsight.training.augmentation import to_batch
from signsight.training.classifier_fit import ClassifierFit
from signsight.training.common_signs import with_common_signs
from signsight.training.fitting import Step
from signsight.training.hardware import Hardware
from signsight.training.memory import Memory, halves
from signsight.training.networks import trained_network

_ENOUGH_TO_CALIBRATE = 100


class FineTuneFit(ClassifierFit):
    """The data's classes take the place of the run's."""

    def __init__(
        self,
        dataset: Dataset,
        material: Material,
        recipe: Recipe,
        hardware: Hardware,
        teachers: Sequence[Run],
        base: Run,
    ) -> None:
        self.base, self.base_network = base, trained_network(base).to(hardware.device)
        super().__init__(*self._prepared(dataset, material, recipe), recipe, hardware, teachers)
        self.digest += f"-{base.summary.data_digest}"
        self._inherit()
        self._fix_early_layers()

    def _fix_early_layers(self) -> None:
        modules, share = list(self.network.modules()), self.recipe.network.fixed
        fixed = int(share * sum(isinstance(layer, nn.Conv2d) for layer in modules))
        for layer in modules:
            fixed -= isinstance(layer, nn.Conv2d)
            if share and fixed >= 0 and isinstance(layer, nn.Conv2d | nn.BatchNorm2d):
                layer.requires_grad_(False)

    def epoch_steps(self) -> Iterator[Step]:
        for layer in self.network.modules() if self.recipe.network.fixed else ():
            if isinstance(layer, nn.BatchNorm2d):
                layer.eval()  # A few pictures would give worse statistics than the run's.
        return super().epoch_steps()

    def _prepared(
        self, dataset: Dataset, material: Material, recipe: Recipe
    ) -> tuple[Dataset, Material]:
        if recipe.data.rendered:
            material = with_common_signs(material, dataset, Classifier(self.base))
        return dataset, material

    def temperature(self) -> float:
        if len(self.dataset.splits.get("validation", ())) < _ENOUGH_TO_CALIBRATE:
            return self.base.summary.temperature
        return super().temperature()

    @torch.no_grad()
    def _inherit(self) -> None:
        """Take over the weights. A new class starts out as the mean of its pictures' features."""
        own = self.network.state_dict()
        fitting = {
            k: v for k, v in self.base_network.state_dict().items() if v.shape == own[k].shape
        }
        self.network.load_state_dict(fitting, strict=False)
        head, old_head = (_head(network) for network in (self.network, self.base_network))
        old_ids = {label.name: i for i, label in enumerate(self.base.summary.labels)}
        features: list[Tensor] = []
        with old_head.register_forward_hook(
            lambda _, inputs, __: features.append(inputs[0].float())
        ):
            examples = sampling.examples(self.class_ids, 12, self.random)
            for part in np.array_split(examples, 1 + len(examples) // 128):
                with self.hardware.autocast():
                    self.base_network(to_batch(self.pictures[part], self.hardware.device))
        seen, class_ids = torch.cat(features), self.class_ids[examples]
        length, least_bias = old_head.weight.norm(dim=1).median(), old_head.bias.min()
        for class_id, label in enumerate([*self.labels, None]):
            rejects = label is None and self.base.recipe.network.rejects
            if class_id >= len(head.bias):
                break
            if rejects or (label and label.name in old_ids):
                old = old_ids[label.name] if label else -1
                head.weight[class_id], head.bias[class_id] = (
                    old_head.weight[old],
                    old_head.bias[old],
                )
            elif (class_ids == class_id).any():
                direction = normalize(seen[class_ids == class_id].mean(0) - seen.mean(0), dim=0)
                head.weight[class_id] = length * direction
                head.bias[class_id] = -head.weight[class_id] @ seen.mean(0)
            else:
                head.weight[class_id], head.bias[class_id] = 0, least_bias


class AddingFit(FineTuneFit):
    """The data's classes join the run's. The early layers stay as they are, and the later ones
    rehearse the run's memory beside each batch, so that they keep giving its answers."""

    def __init__(
        self,
        dataset: Dataset,
        material: Material,
        recipe: Recipe,
        hardware: Hardware,
        teachers: Sequence[Run],
        base: Run,
    ) -> None:
        self._memory = Memory.read(base.folder)
        super().__init__(dataset, material, recipe, hardware, teachers, base)
        self._late = halves(self.network)[1]
        self._features = self._memory.features().to(hardware.device)
        self._features = self._features.contiguous(memory_format=torch.channels_last)
        with torch.no_grad():
            old = halves(self.base_network)[1](self._features).softmax(1)
        known = len(base.summary.labels)
        new = old.new_zeros(len(old), len(self.labels) - known)
        self._answers = torch.cat([old[:, :known], new, old[:, known:]], 1)

    def _prepared(
        self, dataset: Dataset, material: Material, recipe: Recipe
    ) -> tuple[Dataset, Material]:
        """A class with the name of one of the run's is that class."""
        old, fresh = self.base.summary.labels, count(len(self.base.summary.labels))
        places = [i if i >= 0 else next(fresh) for i in places_among(old, dataset.labels)]
        new = [
            replace(label, mirror=None if label.mirror is None else places[label.mirror])
            for label, place in zip(dataset.labels, places, strict=True)
            if place >= len(old)
        ]
        splits = {
            name: replace(split, class_ids=np.array(places)[split.class_ids])
            for name, split in dataset.splits.items()
        }
        joined = replace(dataset, labels=(*old, *new), splits=splits)
        self._name_twins(joined)
        return joined, material

    def _fix_early_layers(self) -> None:
        halves(self.network)[0].requires_grad_(False)

    def _name_twins(self, dataset: Dataset) -> None:
        train, old = dataset.split("train"), self.base.summary.labels
        rows = Classifier(self.base).probabilities(train.pictures)
        for class_id in np.unique(train.class_ids[train.class_ids >= len(old)]):
            mean = rows[train.class_ids == class_id].mean(0)
            if mean.max() > 0.8:
                twin = old[mean.argmax()]
                folder = f"DE_{twin.code}" if twin.code else twin.name
                console.print(
                    f"{dataset.labels[class_id].name} looks like {twin.name}, which "
                    f"the model knows. If they are one sign, name its folder {folder}"
                )

    def temperature(self) -> float:
        return self.base.summary.temperature  # Validation pictures cover the new classes alone.

    def epoch_steps(self) -> Iterator[Step]:
        self.network.eval()  # Batch norm keeps the statistics of the old classes.
        for objective, sums in super().epoch_steps():
            chosen = torch.randint(len(self._features), (2 * self.recipe.schedule.batch_size,))
            with self.hardware.autocast():
                logits = self._late(self._features[chosen]).float()
            yield objective + 6 * cross_entropy(logits, self._answers[chosen]), sums

    def remember(self) -> Memory:
        return self._memory.extended(self.early_features())


def _head(network: nn.Module) -> nn.Linear:
    return [layer for layer in network.modules() if isinstance(layer, nn.Linear)][-1]
