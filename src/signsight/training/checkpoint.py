"""Store and restore all that a stopped run needs to go on as if it had never stopped."""

import json
from dataclasses import asdict
from pathlib import Path

from torch import Tensor

from signsight.errors import UsageError
from signsight.runs.folder import Epoch
from signsight.training.fitting import Fit
from signsight.training.tensor_file import read_tensors, write_tensors


def save_checkpoint(path: Path, fit: Fit) -> None:
    tensors = {f"network/{name}": value for name, value in fit.network.state_dict().items()}
    tensors |= {f"kept/{name}": value for name, value in fit.kept_weights.items()}
    for name, parameter in fit.network.named_parameters():
        for optimiser in fit.optimisers:
            state = optimiser.state.get(parameter, {})
            tensors |= {f"{name}/{key}": value for key, value in state.items() if value is not None}
    history = json.dumps([asdict(epoch) for epoch in fit.history])
    write_tensors(path, tensors, history=history, data_digest=fit.digest)


def restore_checkpoint(path: Path, fit: Fit) -> None:
    tensors, metadata = read_tensors(path)
    if metadata["data_digest"] != fit.digest:
        same_data = metadata["data_digest"].split("-")[0] == fit.digest.split("-")[0]
        hint = "; it needs the same teachers, rendering options and release" if same_data else ""
        raise UsageError(f"the run in {path.parent} began on other pictures than these{hint}")

    def under(owner: str) -> dict[str, Tensor]:
        prefix = f"{owner}/"
        return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

    fit.network.load_state_dict(under("network"))
    fit.kept_weights = under("kept")
    fit.history = [Epoch(**epoch) for epoch in json.loads(metadata["history"])]
    names = {parameter: name for name, parameter in fit.network.named_parameters()}
    for optimiser in fit.optimisers:
        for weight in (weight for group in optimiser.param_groups for weight in group["params"]):
            # Fused kernels take for granted that the state lies in memory as its weight does.
            optimiser.state[weight] = {
                key: weight.detach().clone().copy_(value) if value.ndim else value.to(weight.device)
                for key, value in under(names[weight]).items()
            }
