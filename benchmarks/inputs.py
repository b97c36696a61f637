"""What the jobs work on: a few real photos, and what is generated from them or simulated."""

import io
import tempfile
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image, ImageOps

Size = TypeVar("Size")

PORTRAITS = (
    files("skimage") / "data/astronaut.png",
    files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg",
)
SENSOR_NOISE = 5  # grey levels; with it 12 megapixels weigh what a phone's do


@dataclass(frozen=True)
class Inputs:
    """`data` holds the real sets, and `scratch` is emptied after the run."""

    data: Path
    scratch: Path
    quick: bool

    def size(self, full: Size, quick: Size) -> Size:
        return quick if self.quick else full

    def rounds(self, full: int) -> int:
        return self.size(full, 1)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def real(self, pattern: str) -> list[Path]:
        if not (paths := sorted(self.data.glob(pattern))):
            raise FileNotFoundError(f"{self.data}: nothing at {pattern}")
        return paths

    def folder_of(self, photos: list[Path]) -> Path:
        folder = self.new_folder()
        for photo in photos:
            (folder / photo.name).write_bytes(photo.read_bytes())
        return folder

    def family_photos(self, count: int | None = None) -> Path:
        """A folder of TSKinFace's whole photos."""
        return self.folder_of(self.real("TSKinFace/TSKinFace_source/FM[SD]/*.[jJ][pP][gG]")[:count])


@cache
def portraits(inputs: Inputs, width: int, height: int) -> list[Path]:
    """Two public-domain portraits as a camera's JPEGs: filling the frame, and with noise."""
    rng, folder = np.random.default_rng(0), inputs.new_folder()
    paths = [folder / "a.jpg", folder / "b.jpg"]
    for source, path in zip(PORTRAITS, paths, strict=True):
        image = Image.open(io.BytesIO(source.read_bytes()))
        pixels = np.asarray(ImageOps.fit(image, (width, height), centering=(0.5, 0.1)))
        noise = (SENSOR_NOISE * rng.standard_normal((height, width, 1), np.float32)).astype("i2")
        Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8)).save(path, quality=92)
    return paths
