"""Images that a data set holds twice, and what its folds have in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from kinlens.arrays import Ints, Pixels, unit
from kinlens.datasets.dataset import KinDataset, Pairs

# The correlation of fine detail from which two thumbnails count as one image.
DUPLICATE_FROM = 0.9
BORDER = 3  # alignment leaves black edges, which would make strangers correlate
BLOCK = 256


@dataclass(frozen=True)
class Overlaps:
    """How many of each thing turn up in more than one fold."""

    images: int
    duplicates: int
    source_photos: int
    people: int
    families: int


def find_duplicates(thumbnails: Pixels) -> Ints:
    """Rows of (copy, original): each image that repeats an earlier one, however it was saved."""
    grey = thumbnails.mean(axis=3, dtype=np.float32)[:, BORDER:-BORDER, BORDER:-BORDER]
    detail = (grey - gaussian_filter(grey, (0, 2, 2))).reshape(len(grey), -1)
    detail = unit(detail.round(2))  # rounding leaves a blank image with no detail at all
    found = []
    for start in range(0, len(detail), BLOCK):
        alike = detail[start : start + BLOCK] @ detail[: start + BLOCK].T >= DUPLICATE_FROM
        alike[:, start:] = np.tril(alike[:, start:], -1)
        copies = np.flatnonzero(alike.any(axis=1))
        found.append(np.column_stack([start + copies, alike[copies].argmax(axis=1)]))
    return np.concatenate(found)


def count_overlaps(dataset: KinDataset, pairs: Pairs, duplicates: Ints) -> Overlaps:
    pictures, folds = np.r_[pairs.a, pairs.b], np.tile(pairs.fold, 2)

    def across_folds(label_of: NDArray[Any], among: Any = slice(None)) -> int:
        labels = np.unique(label_of[pictures[among]], return_inverse=True)[1]
        seen = np.unique(np.column_stack([labels, folds[among]]), axis=0)
        return int(np.count_nonzero(np.bincount(seen[:, 0]) > 1))

    itself = np.arange(len(dataset.pictures))
    original = itself.copy()
    original[duplicates[:, 0]] = duplicates[:, 1]
    return Overlaps(
        images=across_folds(itself),
        duplicates=across_folds(original, np.isin(pictures, duplicates)),
        source_photos=across_folds(dataset.source_of),
        people=across_folds(dataset.person_of),
        families=across_folds(dataset.family_of),
    )
