"""RBM training by CD-1 on simulated images, beside scikit-learn and learnergy."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks.inputs import Inputs
from benchmarks.measuring import Cost, Work, warm
from benchmarks.reporting import BESIDE_PEER, Row, Table, ratio

VISIBLE, HIDDEN, BATCH, EPOCHS = 1024, 512, 128, 2
FCRBM = {"n_filters": 6, "image_shape": (32, 32), "contraction": 0.1}


def _images(count: int) -> np.ndarray:
    """From 0 to 1, with a structure to learn."""
    rng = np.random.default_rng(0)
    causes = rng.standard_normal((count, 16), np.float32)
    return 1 / (1 + np.exp(causes @ rng.standard_normal((16, VISIBLE), np.float32) / 2))


def _ours(count: int, bfloat16: bool, **options: Any) -> Work:
    from kinlens.learning import RBM, device

    device.has_bfloat16 = lambda _: bfloat16
    rbm, images = RBM(HIDDEN, epochs=EPOCHS, batch_size=BATCH, **options), _images(count)
    if rbm.visible == "gaussian":
        images = (images - images.mean()) / images.std()
    return lambda: rbm.fit(images).errors_


def _scikit_learn(count: int) -> Work:
    from sklearn.neural_network import BernoulliRBM

    rbm, images = BernoulliRBM(HIDDEN, n_iter=EPOCHS, batch_size=BATCH), _images(count)
    return lambda: rbm.fit(images).components_.shape


def _learnergy(count: int) -> Work:
    import torch
    from learnergy.models.bernoulli import RBM

    data = torch.utils.data.TensorDataset(torch.as_tensor(_images(count)), torch.zeros(count))
    return lambda: RBM(VISIBLE, HIDDEN).fit(data, BATCH, EPOCHS)[0].item()


def train(inputs: Inputs) -> Table:
    from kinlens.learning.device import best_device, has_bfloat16

    yield BESIDE_PEER
    count, device = inputs.size(16_384, 1024), best_device()
    precisions = {"bfloat16": True, "float32": False}
    if not has_bfloat16(device):
        del precisions["bfloat16"]

    def row(job: str, ours: Cost, peer: str, theirs: Cost) -> Row:
        first, second = (f"{count * EPOCHS / c.seconds:,.0f} images/s" for c in (ours, theirs))
        return job, first, f"{peer}: {second}", ratio(ours.seconds, theirs.seconds)

    peers = {"scikit-learn": _scikit_learn, "learnergy": _learnergy}
    setups = {name: partial(setup, count) for name, setup in peers.items()} | {
        name: partial(_ours, count, on, visible="bernoulli") for name, on in precisions.items()
    }
    costs = dict(zip(setups, warm(inputs.rounds(3), *setups.values()), strict=True))
    faster, slower = sorted(peers, key=lambda name: costs[name].seconds)
    peer = f"{faster} (ahead of {slower})"
    for name in precisions:
        job = f"RBM training, {VISIBLE}x{HIDDEN}, batch {BATCH}, {name} on {device.type}"
        yield row(job, costs[name], peer, costs[faster])
    name, on = next(iter(precisions.items()))
    filtered, plain = warm(
        inputs.rounds(3), partial(_ours, count, on, **FCRBM), partial(_ours, count, on)
    )
    yield row(f"fcRBM training, Gaussian units, {name}", filtered, "our plain RBM", plain)
