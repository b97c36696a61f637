"""Telling that two faces are one picture, saved twice."""

import cv2
import numpy as np

from kinlens.arrays import Bools, Floats, Pixels, unit

COPY_FROM = 0.9
SLACK = 3  # pixels by which the alignment of two copies differs


def _detail(crop: Pixels) -> Floats:
    """What a change of size, exposure or compression leaves."""
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return (cv2.GaussianBlur(grey, (0, 0), 1.5) - cv2.GaussianBlur(grey, (0, 0), 4))[30:106, 24:88]


def copies_among(crops: Pixels, others: Pixels) -> Bools:
    """For each of `crops` and each of `others`, whether they are one picture."""
    ours, theirs = (np.array([_detail(crop) for crop in group]) for group in (crops, others))

    def window(details: Floats, top: int, left: int) -> Floats:
        height, width = np.subtract(details.shape[1:], 2 * SLACK)
        return unit(details[:, top : top + height, left : left + width].reshape(len(details), -1))

    middle, alike = window(ours, SLACK, SLACK), np.zeros((len(ours), len(theirs)), dtype=bool)
    for top, left in np.ndindex(2 * SLACK + 1, 2 * SLACK + 1):
        alike |= middle @ window(theirs, top, left).T >= COPY_FROM
    return alike
