"""A stack of layers, each learnt on the codes of the one below."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone

from kinlens.arrays import Floats
from kinlens.files import cache_dir
from kinlens.learning.pretrained import PretrainedLayer
from kinlens.learning.run import Run
from kinlens.rows import StoredRows, blocks_of, write_rows

BLOCK = 2048


@dataclass(eq=False, repr=False)
class DBN(TransformerMixin, BaseEstimator):
    """A deep belief network, or with autoencoders for `layers` a stacked autoencoder.

    >>> from kinlens.learning import RBM
    >>> faces = np.random.default_rng(0).normal(size=(200, 64))
    >>> DBN([RBM(32), RBM(8, visible="bernoulli")]).fit_transform(faces).shape
    (200, 8)
    """

    layers: Sequence[PretrainedLayer]

    def fit(
        self,
        X: ArrayLike | StoredRows,
        y: Any = None,
        *,
        run: Run | None = None,
        stage: str = "layer",
    ) -> Self:
        """Greedily, from the bottom. Codes wait on disk, so memory does not grow with `X`."""
        self.layers_: list[PretrainedLayer] = []
        inputs = X if isinstance(X, StoredRows) else np.asarray(X)
        with ExitStack() as files:
            for number, layer in enumerate(self.layers, start=1):
                if self.layers_:
                    codes = map(self.layers_[-1].transform, blocks_of(inputs, BLOCK))
                    inputs = files.enter_context(on_disk(len(inputs), codes))
                self.layers_.append(clone(layer).fit(inputs, run=run, stage=f"{stage} {number}"))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        codes = np.asarray(X)
        for layer in self.layers_:
            codes = layer.transform(codes)
        return codes


@contextmanager
def on_disk(count: int, blocks: Iterable[Floats]) -> Iterator[StoredRows]:
    """The blocks as one array, in a scratch file."""
    with tempfile.TemporaryDirectory(dir=cache_dir(), ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "rows.npy"
        write_rows(path, count, (torch.as_tensor(block).half().numpy() for block in blocks))
        yield StoredRows(path)
