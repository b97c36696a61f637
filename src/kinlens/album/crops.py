"""A face's aligned crop as the album keeps it: its thumbnail, and the source for re-encoding."""

import io

import numpy as np
from PIL import Image

from kinlens.arrays import Pixels


def compress(crop: Pixels) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(crop).save(buffer, "JPEG", quality=92, optimize=True)
    return buffer.getvalue()


def expand(jpeg: bytes) -> Pixels:
    return np.asarray(Image.open(io.BytesIO(jpeg)))
