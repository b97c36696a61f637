"""Telling that two faces are one picture, saved twice."""

import cv2
import numpy as np

from kinlens.arrays import Bools, Floats, Pixels, unit

ROUGHLY_ALIKE = 0.7
COPY_FROM = 0.96
MOST_CANDIDATES = 8
INNER = np.s_[15:53, 12:44]  # of the crop at half size: brow to chin, and no background
SEARCH = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)


def copies_among(crops: Pixels, others: Pixels) -> Bools:
    """For each of `crops` and each of `others`, whether they are one picture."""
    ours, theirs = ([_grey(crop) for crop in group] for group in (crops, others))
    rough = _outlines(ours) @ _outlines(theirs).T
    alike = np.zeros(rough.shape, dtype=bool)
    for row, columns in enumerate(np.argsort(-rough)[:, :MOST_CANDIDATES]):
        for column in columns[rough[row, columns] > ROUGHLY_ALIKE]:
            alike[row, column] = _agreement(ours[row], theirs[column]) > COPY_FROM
    return alike


def _grey(crop: Pixels) -> Floats:
    half = cv2.resize(crop, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(half, cv2.COLOR_RGB2GRAY).astype(np.float32)


def _outlines(greys: list[Floats]) -> Floats:
    soft = np.array([cv2.GaussianBlur(grey, (0, 0), 1.5)[INNER].ravel() for grey in greys])
    return unit(soft - soft.mean(axis=1, keepdims=True))


def _agreement(a: Floats, b: Floats) -> float:
    """The correlation of fine detail, once the two are laid exactly over each other."""
    first, second = (
        cv2.GaussianBlur(g, (0, 0), 0.8) - cv2.GaussianBlur(g, (0, 0), 2) for g in (a, b)
    )
    start = np.array([[1, 0, INNER[1].start], [0, 1, INNER[0].start]], dtype=np.float32)
    try:
        return cv2.findTransformECC(
            first[INNER], second, start, cv2.MOTION_AFFINE, SEARCH, None, 1
        )[0]  # type: ignore[call-overload]
    except cv2.error:  # the search finds no overlay
        return 0.0
