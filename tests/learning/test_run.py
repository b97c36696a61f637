import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kinlens.errors import TrainingError
from kinlens.learning import run as running
from kinlens.learning.background import DIRECTIONS, cap_background
from kinlens.learning.contrastive import contrastive_loss
from kinlens.learning.run import Run, optimise


def fitted(folder=None, dies_at=None, score=None, rate=0.05):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(3, 1))
    calls = []

    def batch_loss(rng):
        calls.append(network[1].weight.clone())
        if len(calls) == dies_at:
            raise KeyboardInterrupt
        inputs = torch.tensor(rng.normal(size=(8, 3))).float()
        return (network(inputs).float() - inputs[:, :1]).square().mean()

    optimise(Run(0, folder), "line", network, batch_loss, steps=20, rate=rate, score=score)
    return network[1].weight, calls


def test_a_killed_run_carries_on_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        fitted(tmp_path, dies_at=13)
    resumed, calls = fitted(tmp_path)
    assert len(calls) == 8
    assert torch.equal(resumed, fitted()[0])
    assert fitted(tmp_path)[1] == []


def test_the_best_score_chooses_the_weights():
    scores = iter([0.5, 0.6, 0.9, *[0.7] * 17])
    weights, before_step = fitted(score=lambda: next(scores))
    assert torch.equal(weights, before_step[3])


def test_divergence_stops_the_run():
    with pytest.raises(TrainingError, match="line diverged"):
        fitted(rate=1e30)


@given(st.integers(0, 999))
def test_the_contrastive_loss_is_that_of_a_loop(seed):
    torch.manual_seed(seed)
    similarity, kind = 3 * torch.randn(6, 6), torch.randint(3, (6, 6))
    positive, negative = (kind == 0) * torch.rand(6, 6), kind == 1
    total = 0
    for i, j in positive.nonzero():
        own, rivals = math.exp(similarity[i, j]), similarity[i, negative[i]].exp().sum()
        total -= positive[i, j] * math.log(own / (own + rivals))
    torch.testing.assert_close(
        contrastive_loss(similarity, positive, negative), total / positive.sum()
    )


@given(st.floats(0, 1e4))
def test_background_is_at_most_a_fifth_of_any_score(strength):
    torch.manual_seed(0)
    kin = torch.randn(5, 20)
    kin[:, :DIRECTIONS] *= strength
    capped = cap_background(kin)
    assert capped[:, :DIRECTIONS].square().sum(dim=1).max() <= 0.2 + 1e-5
    torch.testing.assert_close(capped.norm(dim=1), torch.ones(5))
