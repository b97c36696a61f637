"""Arrays too large for memory, as .npy files that are written and read a few rows at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def write_rows(path: Path, count: int, batches: Iterable[NDArray[Any]]) -> None:
    """Write `count` rows, holding one batch in memory at a time."""
    with path.open("wb") as file:
        for batch in batches:
            if file.tell() == 0:
                header = np.lib.format.header_data_from_array_1_0(np.ascontiguousarray(batch))
                header["shape"] = (count, *batch.shape[1:])
                np.lib.format.write_array_header_1_0(file, header)
            file.write(batch.tobytes())


class StoredRows:
    """A file's rows, or one `field` of its records. Index it with a number, a slice or numbers.

    What a memory map has read counts as the process's memory. What this has read does not.
    """

    def __init__(self, path: Path, field: str | None = None) -> None:
        mapped = np.load(path, mmap_mode="r")
        self._path, self._start, self._stride = path, mapped.offset, mapped.strides[0]
        if field:
            self._start += mapped.dtype.fields[field][1]
            mapped = mapped[field]
        self.shape: tuple[int, ...] = mapped.shape
        self.dtype: np.dtype[Any] = mapped.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: int | slice | NDArray[np.integer[Any]]) -> NDArray[Any]:
        wanted = np.asarray(range(len(self))[rows] if isinstance(rows, slice) else rows, int)
        if wanted.size and not 0 <= wanted.min() <= wanted.max() < len(self):
            raise IndexError(f"{self._path}: has rows 0 to {len(self) - 1}")
        taken = np.empty((wanted.size, *self.shape[1:]), self.dtype)
        with self._path.open("rb", buffering=0) as file:
            for index, row in enumerate(wanted.ravel().tolist()):
                file.seek(self._start + row * self._stride)
                file.readinto(taken[index : index + 1].data)
        return taken.reshape(wanted.shape + self.shape[1:])


def blocks_of(rows: NDArray[Any] | StoredRows, size: int) -> Iterator[NDArray[Any]]:
    """`size` rows at a time, each read when it is asked for."""
    return (rows[start : start + size] for start in range(0, len(rows), size))
