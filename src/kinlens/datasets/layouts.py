"""Recognise a data set from its folder."""

from collections.abc import Callable
from pathlib import Path

from kinlens.datasets import fiw, lfw
from kinlens.datasets.dataset import KinDataset
from kinlens.datasets.roster import visible
from kinlens.errors import DatasetError

# A path that only this layout has, and its reader. The first match wins.
LAYOUTS: dict[str, Callable[[Path], KinDataset]] = {
    "val-pairs.txt": fiw.read_validation,
    "train-faces/F*/mid.csv": fiw.read_training,
    "lfw/*/": lfw.read,
}


def read_dataset(folder: Path | str) -> KinDataset:
    """Read the data set in a folder. People and pictures always come in the same order."""
    folder = Path(folder).resolve()
    for mark, read in LAYOUTS.items():
        if visible(folder, mark):
            return read(folder)
    raise DatasetError(f"{folder}: no data set that kinlens knows")
