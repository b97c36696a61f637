import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlens.scores import rates

# Few distinct values, so that ties are common.
some_scores = st.lists(st.integers(-4, 4).map(lambda n: n / 2), min_size=1, max_size=12)


def joined(positive, negative):
    return np.array(positive + negative), np.arange(len(positive + negative)) < len(positive)


def operating_points(positive, negative):
    for threshold in {-math.inf, *positive, *negative}:
        yield [np.mean([score > threshold for score in side]) for side in (negative, positive)]


@given(some_scores, some_scores)
def test_auc_counts_the_pairs_that_are_in_order(positive, negative):
    expected = np.mean([(p > n) + (p == n) / 2 for p in positive for n in negative])
    assert rates.auc(*joined(positive, negative)) == pytest.approx(expected)


@given(some_scores, some_scores)
def test_no_threshold_beats_the_best(positive, negative):
    scores, labels = joined(positive, negative)
    best = max((1 - false + true) / 2 for false, true in operating_points(positive, negative))
    threshold = rates.best_threshold(scores, labels)
    assert rates.accuracy(scores, labels, threshold) == pytest.approx(best)


@given(some_scores, some_scores, st.sampled_from([0, 0.1, 0.25, 0.5, 1]))
def test_true_accepts_stay_within_the_false_accept_rate(positive, negative, rate):
    scores, labels = joined(positive, negative)
    best = max(true for false, true in operating_points(positive, negative) if false <= rate)
    accepted = scores > rates.threshold_at(scores, labels, rate)
    assert rates.true_accepts_at(scores, labels, rate) == pytest.approx(best)
    assert accepted[labels].mean() == pytest.approx(best)
    assert accepted[~labels].mean() <= rate


@given(some_scores, some_scores)
def test_cllr_matches_its_formula(positive, negative):
    misses = np.mean([math.log2(1 + 10**-x) for x in positive])
    alarms = np.mean([math.log2(1 + 10**x) for x in negative])
    assert rates.cllr(*joined(positive, negative)) == pytest.approx((misses + alarms) / 2)


def test_eer_of_two_normals_two_apart():
    labels = np.arange(100_000) % 2 == 0
    scores = np.random.default_rng(0).normal(2.0 * labels)
    assert rates.eer(scores, labels) == pytest.approx(0.1587, abs=0.004)


@pytest.mark.parametrize(("gap", "expected"), [(1, 0), (0, 0.5), (-1, 1)])
def test_eer_at_the_extremes(gap, expected):
    assert rates.eer(*joined([gap] * 3, [0] * 2)) == pytest.approx(expected)


def test_a_weight_is_a_repeated_row():
    random = np.random.default_rng(0)
    scores, labels, weights = (
        random.normal(size=50),
        np.arange(50) < 20,
        random.integers(3, size=50),
    )
    repeated = np.repeat(scores, weights), np.repeat(labels, weights)
    assert rates.roc(scores, labels, weights).auc == pytest.approx(rates.auc(*repeated))
    assert rates.cllr(scores, labels, weights) == pytest.approx(rates.cllr(*repeated))


def test_a_threshold_parts_adjacent_floats():
    low = np.nextafter(1.0, 2)
    scores, labels = joined([np.nextafter(low, 2)], [low])
    assert rates.accuracy(scores, labels, rates.best_threshold(scores, labels)) == 1


@pytest.mark.parametrize(("negative", "cause"), [([], "both"), ([math.nan], "NaN")])
def test_undefined_rates_are_errors(negative, cause):
    with pytest.raises(ValueError, match=cause):
        rates.auc(*joined([1.0], negative))
