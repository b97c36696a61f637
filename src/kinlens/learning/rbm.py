"""The restricted Boltzmann machine: plain, contractive, or filtered and contractive."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from kinlens.arrays import Floats
from kinlens.learning.energy import Machine
from kinlens.learning.pretrained import PretrainedLayer, keep_mask

ROWS_FOR_THE_ERROR = 32  # of each batch; the error is only watched, so a sample will do


@dataclass(eq=False, repr=False)
class RBM(PretrainedLayer):
    """An RBM trained by one-step contrastive divergence on Eq. 14:

        -log P(v) + contraction |dh/dv|^2 + filter_decay |f|^2 + weight_decay |W|^2 / 2

    Gaussian `visible` units expect standardised data, and Bernoulli ones values from 0 to 1.
    The `n_filters` filters are 3x3 on images of `image_shape`, and 3 long without one.

    >>> faces = np.random.default_rng(0).normal(size=(200, 64))
    >>> fcrbm = RBM(16, n_filters=2, image_shape=(8, 8), contraction=0.1, random_state=0)
    >>> fcrbm.fit_transform(faces).shape, fcrbm.filters_.shape
    ((200, 16), (2, 3, 3))
    """

    n_hidden: int = 512
    visible: str = "gaussian"
    n_filters: int = 0
    image_shape: tuple[int, int] | None = None
    contraction: float = 0.0
    filter_decay: float = 0.01
    weight_decay: float = 2e-4
    input_dropout: float = 0.0
    dropout: float = 0.0
    learning_rate: float = 0.003
    filter_rate: float = 3e-4
    momentum: float = 0.8
    epochs: int = 10
    batch_size: int = 128
    random_state: int | None = None

    def free_energy(self, X: ArrayLike) -> Floats:
        """-log P(v) of each row, but for a constant."""
        with torch.no_grad():
            return self.machine_.free_energy(torch.as_tensor(np.array(X, dtype=np.float32))).numpy()

    def _machine(self, n_visible: int) -> Machine:
        shape = self.image_shape or (1, n_visible)
        if shape[0] * shape[1] != n_visible:
            raise ValueError(f"image_shape is {shape}, but the data have {n_visible} features")
        return Machine(shape, self.n_hidden, self.n_filters, self.visible == "gaussian")

    def _set_gradients(self, machine: Machine, batch: Tensor) -> Tensor:
        seen = keep_mask(batch, batch.shape[1], self.input_dropout)
        kept = keep_mask(batch, self.n_hidden, self.dropout)
        some = slice(ROWS_FOR_THE_ERROR)
        misses = machine.contrast(batch, self.contraction, seen, kept)[some] - batch[some]
        return (misses if seen is None else misses * seen[some]).square().mean()

    def _filter_options(self) -> dict[str, float]:
        return {"lr": self.filter_rate, "weight_decay": 2 * self.filter_decay}

    def _weight_scale(self) -> float:
        return 1 - self.input_dropout
