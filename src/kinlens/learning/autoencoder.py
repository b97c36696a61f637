"""The sparse denoising autoencoder, which the paper compares with RBMs."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from kinlens.learning.device import fast_products
from kinlens.learning.energy import Machine
from kinlens.learning.pretrained import PretrainedLayer


@dataclass(eq=False, repr=False)
class Autoencoder(PretrainedLayer):
    """Restores its input from a copy with the share `noise` zeroed, through tied weights.

    The loss adds `sparsity` times the divergence of each unit's mean activity from `activity`.
    """

    n_hidden: int = 512
    visible: str = "gaussian"
    noise: float = 0.2
    sparsity: float = 0.1
    activity: float = 0.1
    weight_decay: float = 2e-4
    learning_rate: float = 0.003
    momentum: float = 0.8
    epochs: int = 10
    batch_size: int = 128
    random_state: int | None = None

    def _machine(self, n_visible: int) -> Machine:
        return Machine((1, n_visible), self.n_hidden, 0, self.visible == "gaussian")

    def _set_gradients(self, machine: Machine, batch: Tensor) -> Tensor:
        with fast_products(batch.device):
            noisy = functional.dropout(batch, self.noise)
            hidden = (noisy @ machine.weights + machine.hidden_bias).sigmoid()
            restored = hidden @ machine.weights.T + machine.visible_bias
        if machine.gaussian:
            misfit = (restored - batch).square().sum() / 2
        else:
            misfit = functional.binary_cross_entropy_with_logits(restored, batch, reduction="sum")
            restored = restored.sigmoid()
        mean = hidden.mean(0).clamp(1e-6, 1 - 1e-6)
        crowding = -(self.activity * mean.log() + (1 - self.activity) * torch.log1p(-mean)).sum()
        machine.zero_grad()
        (misfit / len(batch) + self.sparsity * crowding).backward()
        return (restored.detach() - batch).square().mean()
