"""The paper's classifier (Fig. 3b): three layers on two concatenated vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import Tensor, nn
from torch.nn import functional

from kinlens.arrays import Bools, Floats
from kinlens.learning.run import Run, optimise

DIRECTIONS = 96
HIDDEN = 32


class PairNetwork(nn.Module):
    """Gives the log odds of kinship.

    From random weights it would memorise a few thousand pairs long before it learnt to compare
    their halves. So its first layer is held to the principal directions of `sample`, and it starts
    as a likeness: the sum over them of |a + b| - |a - b|, each by its spread, is close to a cosine.
    """

    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.mean = nn.Buffer(sample.mean(dim=0))
        centred = sample - self.mean
        basis = torch.linalg.eigh(centred.T @ centred)[1][:, -DIRECTIONS:]
        self.basis = nn.Buffer(basis / ((centred @ basis).norm(dim=1).mean() + 1e-9))
        count = basis.shape[1]
        self.first = nn.Linear(2 * count, 4 * count)
        self.second = nn.Linear(4 * count, HIDDEN)
        self.third = nn.Linear(HIDDEN, 1)
        with torch.no_grad():
            signs = torch.tensor([[1.0, 1], [-1, -1], [1, -1], [-1, 1]])
            self.first.weight.copy_(torch.kron(signs, torch.eye(count)))
            spread = (centred @ self.basis).std(dim=0)
            likeness = torch.kron(signs.prod(dim=1), spread)
            self.second.weight[:2] = torch.stack([likeness, -likeness]) * 3
            self.third.weight.mul_(0.1)[0, :2] = torch.tensor([0.5, -0.5])
            for layer in (self.first, self.second, self.third):
                layer.bias.zero_()

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        pair = torch.cat([(side - self.mean) @ self.basis for side in (a, b)], dim=1)
        hidden = functional.dropout(self.first(pair).relu(), 0.2, self.training)
        return self.third(self.second(hidden).relu())[:, 0].float()

    def loss(self, a: Tensor, b: Tensor, kin: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(self(a, b), kin.float())


@dataclass(eq=False, repr=False)
class PairClassifier(ClassifierMixin, BaseEstimator):
    """`PairNetwork` in scikit-learn's manner. A row of X is two vectors side by side."""

    steps: int = 100
    learning_rate: float = 1e-3
    random_state: int = 0

    def fit(self, X: Floats, y: Bools) -> Self:
        run = Run(self.random_state, device=torch.device("cpu"))
        run.seeded("classifier")
        self.classes_ = np.unique(y)
        (a, b), kin = _halves(X), torch.as_tensor(y == self.classes_[-1])
        self.network_ = PairNetwork(torch.cat([a, b]))

        def batch_loss(rng: np.random.Generator) -> Tensor:
            rows = rng.integers(len(kin), size=128)
            return self.network_.loss(a[rows], b[rows], kin[rows])

        optimise(
            run, "classifier", self.network_, batch_loss, steps=self.steps, rate=self.learning_rate
        )
        return self

    def decision_function(self, X: Floats) -> Floats:
        with torch.no_grad():
            return self.network_(*_halves(X)).numpy()

    def predict(self, X: Floats) -> Bools:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


def _halves(X: Floats) -> tuple[Tensor, ...]:
    return torch.tensor(X, dtype=torch.float32).chunk(2, dim=1)
