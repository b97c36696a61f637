"""Which parts of two faces carry their resemblance.

A part's share is its Shapley value: what showing it adds to the score, averaged over every choice
of the other parts. A hidden part is blurred, in one face at a time: two blurs would look alike.
"""

from math import comb

import cv2
import numpy as np

from kinlens.arrays import Bools, Floats, Pixels
from kinlens.faces.regions import MASKS
from kinlens.models import Model
from kinlens.runtime.threads import in_parallel

# The paper's regions overlap. These are the pieces that they cut the face into.
PARTS: dict[str, Bools] = {
    "eyes": MASKS["binocular"],
    "nose": MASKS["t"] & ~MASKS["binocular"],
    "mouth and chin": MASKS["chin"],
    "brow and cheeks": MASKS["not-t"] & ~MASKS["chin"],
}


def resemblance(a: Pixels, b: Pixels, model: Model) -> dict[str, float]:
    """For two aligned faces, what each part adds to the raw score. It may take away."""
    shown = [
        [bool(choice >> i & 1) for i in range(len(PARTS))] for choice in range(2 ** len(PARTS))
    ]

    def encode(crop: Pixels) -> Floats:
        return model.encode(np.array([_showing(crop, flags) for flags in shown])).kin

    first, second = in_parallel(encode, (a, b))
    scores = (model.compare(first, second[-1:]) + model.compare(second, first[-1:]))[:, 0] / 2
    return dict(zip(PARTS, shapley_values(scores).tolist(), strict=True))


def shapley_values(worth: Floats) -> Floats:
    """From the worth of every coalition, indexed by the bits of its members.

    >>> shapley_values(np.array([0.0, 1.0, 2.0, 5.0]))
    array([2., 3.])
    """
    players = len(worth).bit_length() - 1
    values = np.zeros(players)
    for coalition, player in np.ndindex(len(worth), players):
        if not coalition >> player & 1:
            gain = worth[coalition | 1 << player] - worth[coalition]
            values[player] += gain / (players * comb(players - 1, coalition.bit_count()))
    return values


def _showing(crop: Pixels, shown: list[bool]) -> Pixels:
    hidden = np.zeros(crop.shape[:2], dtype=np.float32)
    for mask, is_shown in zip(PARTS.values(), shown, strict=True):
        hidden[mask] = not is_shown
    soft = cv2.GaussianBlur(hidden, (0, 0), 1.5)[..., None]  # an edge would look like a feature
    return np.rint(crop * (1 - soft) + cv2.GaussianBlur(crop, (0, 0), 9) * soft).astype(np.uint8)
