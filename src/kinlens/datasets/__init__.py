"""Kinship data sets: one reader a layout, all giving one `KinDataset`."""

from kinlens.datasets.dataset import KinDataset
from kinlens.datasets.layouts import is_dataset, read_dataset

__all__ = ["KinDataset", "is_dataset", "read_dataset"]
