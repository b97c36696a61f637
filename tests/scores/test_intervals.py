import numpy as np
import pytest

from kinlens.scores.intervals import interval, resample_groups
from kinlens.scores.rates import auc


def test_groups_are_drawn_whole():
    groups = np.array(list("aabbbc"))
    for rows in resample_groups(groups, 50):
        counts = np.bincount(rows, minlength=6)
        assert counts[0] == counts[1]
        assert counts[2] == counts[3] == counts[4]
        assert counts[[0, 2, 5]].sum() == 3


def test_a_row_across_two_groups_is_drawn_for_each_pairing_of_their_copies():
    groups = np.array([[0, 0], [1, 1], [2, 2], [0, 1]])
    for rows in resample_groups(groups, 50):
        counts = np.bincount(rows, minlength=4)
        assert counts[3] == counts[0] * counts[1]


def test_repeating_rows_within_groups_does_not_narrow_the_interval():
    means = np.random.default_rng(0).normal(size=100)
    values, groups = np.repeat(means, 20), np.repeat(np.arange(100), 20)
    low, high = interval(lambda rows: values[rows].mean(), groups)
    assert high - low == pytest.approx(2 * 1.96 * means.std() / 10, rel=0.12)


def test_draws_with_one_class_are_left_out():
    scores, labels = np.array([1.0, 0.0]), np.array([True, False])
    assert interval(lambda rows: auc(scores[rows], labels[rows]), labels).tolist() == [1, 1]


def test_a_figure_that_is_never_defined_has_no_interval():
    ends = interval(lambda rows: [2.0, np.nan], np.arange(3), resamples=5)
    np.testing.assert_array_equal(ends, [[2, np.nan], [2, np.nan]])
