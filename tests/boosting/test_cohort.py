import numpy as np
import pytest

from kinlens.boosting.cohort import normalise


def test_against_a_plain_loop():
    random = np.random.default_rng(0)
    scores, (a, b) = random.normal(size=(3, 3)), random.normal(size=(2, 3, 400))
    a[0, a[0] > 1] = np.nan
    for (row, column), found in np.ndenumerate(normalise(scores, a, b)):
        tops = (sorted(side[~np.isnan(side)])[-20:] for side in (a[row], b[column]))
        halves = [(scores[row, column] - np.mean(top)) / np.std(top) for top in tops]
        assert found == pytest.approx(np.mean(halves))
