"""The fcRBM's maths, against loops, enumeration and autograd."""

import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate2d
from scipy.special import logsumexp

from kinlens.learning.energy import Machine, _sampled

machines = st.tuples(
    st.sampled_from([(3, 4), (1, 6)]), st.integers(0, 3), st.booleans(), st.integers(0, 999)
)


def tiny(shape, filters, gaussian, seed):
    """In float64, which autocast leaves alone."""
    torch.manual_seed(seed)
    machine = Machine(shape, 5, filters, gaussian).double()
    for parameter in machine.parameters():
        parameter.data.normal_(0, 0.5)
    return machine, torch.rand(4, shape[0] * shape[1], dtype=torch.float64)


def energy(machine, v, h):
    """Eq. 6 and 13 as written: filter the image, for each unit in turn."""
    weights, b, a, filters = (parameter.detach().numpy() for parameter in machine.parameters())
    total = ((v - b) ** 2).sum() / 2 if machine.gaussian else -b @ v
    for j, on in enumerate(h):
        seen = v.reshape(machine.shape)
        if len(filters):
            seen = correlate2d(seen, filters[j * len(filters) // len(h)], mode="same")
        total -= on * (seen.ravel() @ weights[:, j] + a[j])
    return total


@given(machines)
def test_free_energy_is_the_sum_over_all_hidden_states(options):
    machine, visible = tiny(*options)
    states = itertools.product((0, 1), repeat=5)
    expected = -logsumexp([-energy(machine, visible[0].numpy(), h) for h in states])
    assert machine.free_energy(visible)[0].item() == pytest.approx(expected)


@given(machines, st.sampled_from([0.0, 0.7]))
def test_gradients_are_those_of_autograd(options, contraction):
    machine, visible = tiny(*options)
    fantasy = machine.contrast(visible, contraction)

    def hidden(v):
        return (v @ machine.effective_weights() + machine.hidden_bias).sigmoid().sum(0)

    jacobian = torch.autograd.functional.jacobian(hidden, visible, create_graph=True)
    loss = (machine.free_energy(visible) - machine.free_energy(fantasy)).mean()
    loss = loss + contraction * jacobian.square().sum() / len(visible)
    parameters = [parameter for parameter in machine.parameters() if parameter.numel()]
    for parameter, expected in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
        torch.testing.assert_close(parameter.grad, expected)


def test_dropped_units_learn_nothing():
    machine, visible = tiny((3, 4), 0, True, 0)
    seen, kept = torch.arange(12) != 7, torch.arange(5) != 2
    machine.contrast(visible, 0, seen, kept)
    np.testing.assert_array_equal(machine.weights.grad != 0, seen[:, None] & kept)


def test_units_are_sampled_with_their_chances():
    torch.manual_seed(0)
    chances = torch.tensor([0, 0.01, 0.3, 0.5, 1])
    shares = _sampled(chances.repeat(100_001, 1)).float().mean(0)
    torch.testing.assert_close(shares, chances, atol=0.005, rtol=0)
    assert (shares[0], shares[-1]) == (0, 1)
