"""What RBMs and autoencoders share: one sigmoid layer, learnt without labels from a stream."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from kinlens.arrays import Floats, batches
from kinlens.learning.energy import Machine
from kinlens.learning.run import Run
from kinlens.progress import track
from kinlens.rows import StoredRows

BLOWN_UP = 1e3  # a mean squared error that standardised data cannot have


class PretrainedLayer(TransformerMixin, BaseEstimator, ABC):
    """After `fit`, `transform(X)` is `sigmoid(X @ weights_ + bias_)`."""

    n_hidden: int
    visible: str
    epochs: int
    batch_size: int
    learning_rate: float
    momentum: float
    weight_decay: float
    random_state: int | None

    @abstractmethod
    def _machine(self, n_visible: int) -> Machine: ...

    @abstractmethod
    def _set_gradients(self, machine: Machine, batch: Tensor) -> Tensor:
        """Give the batch's mean squared error of reconstruction."""

    def _filter_options(self) -> dict[str, float]:
        return {}

    def _weight_scale(self) -> float:
        return 1.0

    def fit(
        self,
        X: ArrayLike | StoredRows,
        y: Any = None,
        *,
        run: Run | None = None,
        stage: str = "layer",
    ) -> Self:
        """`X` is (samples, features), and may be a memory map: it is read a batch at a time."""
        rows = X if isinstance(X, StoredRows) else np.asarray(X)
        if len(rows.shape) != 2 or 0 in rows.shape or self.visible not in ("gaussian", "bernoulli"):
            raise ValueError(
                "expected (samples, features) and gaussian or bernoulli visible units, "
                f"got {rows.shape} and {self.visible!r}"
            )
        fresh = int(np.random.default_rng().integers(2**31))
        run = run or Run(fresh if self.random_state is None else self.random_state)
        run.seeded(stage)
        machine = self._machine(rows.shape[1])
        mean = rows[:: len(rows) // 4096 + 1].mean(axis=0, dtype=np.float32)
        start = mean if machine.gaussian else logit(mean.clip(0.01, 0.99))
        machine.visible_bias.data = torch.as_tensor(start)
        done, state = run.restore(stage)
        if done:
            machine.load_state_dict(state)
        machine.to(run.device)
        for epoch in track(range(done + 1, self.epochs + 1), stage):
            error = self._epoch(machine, rows, run.seeded(stage, epoch))
            run.record(stage, epoch, error if error < BLOWN_UP else np.inf)
            run.save(stage, machine.state_dict())
        with torch.no_grad():
            self.machine_ = machine.cpu()
            self.weights_: Floats = (machine.effective_weights() * self._weight_scale()).numpy()
            self.bias_: Floats = machine.hidden_bias.detach().numpy()
            self.filters_: Floats = machine.filters.detach().numpy()
        self.errors_ = [error for _, error, _ in run.curves[stage]]
        self.n_features_in_ = rows.shape[1]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        inputs = torch.as_tensor(np.array(X, dtype=np.float32))
        weights, bias = torch.as_tensor(self.weights_), torch.as_tensor(self.bias_)
        return torch.addmm(bias, inputs, weights).sigmoid_().numpy()

    def _epoch(
        self, machine: Machine, rows: Floats | StoredRows, rng: np.random.Generator
    ) -> float:
        # Momentum starts afresh each epoch, so the weights alone make a checkpoint.
        groups: list[dict[str, Any]] = [
            {"params": [machine.weights], "weight_decay": self.weight_decay},
            {"params": [machine.visible_bias, machine.hidden_bias]},
            {"params": [machine.filters], **self._filter_options()},
        ]
        optimiser = torch.optim.SGD(groups, self.learning_rate, self.momentum, fused=True)
        errors = []
        for batch in self._shuffled(rows, rng):
            errors.append(self._set_gradients(machine, batch.to(machine.weights.device)).item())
            optimiser.step()
        return float(np.mean(errors))

    def _shuffled(self, rows: Floats | StoredRows, rng: np.random.Generator) -> Iterator[Tensor]:
        for batch in batches(rng.permutation(len(rows)), self.batch_size):
            yield torch.as_tensor(rows[batch]).float()


def keep_mask(like: Tensor, columns: int, dropout: float) -> Tensor | None:
    return torch.rand(len(like), columns, device=like.device) >= dropout if dropout else None
