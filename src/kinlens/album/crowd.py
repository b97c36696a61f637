"""How much someone resembles the album's crowd.

A model is calibrated on people of many origins and ages. In one album most people may share an
origin, or be small children, and then strangers score far higher than the model expects.
"""

import numpy as np

from kinlens.arrays import Floats

CROWD_SIZE = 256
CLOSEST = 8  # so many of the best matches may be true ones
TOP_SHARE = 0.05


def sample(count: int, most: int = CROWD_SIZE) -> slice:
    """Evenly spaced, so that a result never depends on chance."""
    return slice(None, None, max(-(-count // most), 1))


def crowd_level(scores: Floats) -> tuple[Floats, float] | None:
    """For each row, a high score that is still a stranger's, and the share of scores below it.

    None if there are too few columns to tell.
    """
    count = scores.shape[1]
    if count < 2 * CLOSEST:
        return None
    place = count - 1 - max(CLOSEST, round(TOP_SHARE * count))
    return np.partition(scores, place, axis=1)[:, place], (place + 1) / count
