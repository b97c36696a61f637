"""Reading photos as people have them."""

import hashlib
import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from kinlens.arrays import Pixels
from kinlens.errors import PhotoError

Source = str | os.PathLike[str] | IO[bytes] | Image.Image | Pixels

MOST_PIXELS = 250_000_000
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "GIF", "BMP", "PPM", "JPEG2000")
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".heic", ".heif", ".hif", ".avif", ".webp"}
    | {".tif", ".tiff", ".gif", ".bmp", ".pgm", ".ppm", ".jp2"}
)

pi_heif.register_heif_opener()
# Pillow warns above this number and refuses above twice it.
Image.MAX_IMAGE_PIXELS = MOST_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", message=".*(EXIF|Truncated File|Metadata)", module="PIL")


@dataclass(frozen=True)
class Photo:
    """Upright RGB pixels, each of which spans `scale` pixels of the full-size photo."""

    name: str
    pixels: Pixels
    scale: float
    digest: str


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fsencode(source).decode(errors="replace")  # a stray byte must not stop a message
    return str(getattr(source, "filename", None) or getattr(source, "name", "the image"))


def list_photos(folder: Path) -> list[Path]:
    """The photos in and below a folder, sorted, without hidden files and folders."""
    found, suffixes = [], tuple(SUFFIXES)
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "@eaDir"))]
        above = Path(parent)
        visible = (name for name in names if not name.startswith("."))
        found += [above / name for name in visible if name.lower().endswith(suffixes)]
    return sorted(found, key=lambda path: path.parts)  # the same order as paths', but faster


def read_photo(source: Source, longest: int | None = None) -> Photo:
    """Read a photo, reduced by a power of two as far as leaves `longest` pixels on its long side.

    A JPEG is decoded at that size directly, which saves most of the time and memory.
    """
    name = name_of(source)
    try:
        with _opened(source) as (image, digest):
            full = max(image.size)
            if image is not source:
                factor = _reduction(full, longest)
                image.draft(None, (max(image.width // factor, 1), max(image.height // factor, 1)))
            image.load()
            is_turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
            rgb = _as_rgb(ImageOps.exif_transpose(image) if is_turned else image)
            factor = _reduction(max(rgb.size), longest)
            pixels = np.asarray(rgb.reduce(factor) if factor > 1 else rgb)
    except Image.DecompressionBombError:
        raise PhotoError(f"{name}: more than {MOST_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise PhotoError(f"{name}: not an image, or too damaged to read") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"damaged or truncated image ({error})"
        raise PhotoError(f"{name}: {' '.join(cause.split())}") from error
    return Photo(name, pixels, full / max(pixels.shape[:2]), digest)


def _reduction(side: int, longest: int | None) -> int:
    return 1 << max(side // (longest or side), 1).bit_length() - 1


@contextmanager
def _opened(source: Source) -> Iterator[tuple[Image.Image, str]]:
    """The image, not yet decoded if it is a file, and the digest of its content."""
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.shape[2:] not in ((), (3,), (4,)) or source.ndim < 2:
            raise PhotoError(
                f"the image: expected uint8 (height, width, 3), got {source.dtype} {source.shape}"
            )
        source = Image.fromarray(source)
    if isinstance(source, Image.Image):
        if not 0 < source.width * source.height <= MOST_PIXELS:
            raise PhotoError(f"{name_of(source)}: empty, or over {MOST_PIXELS // 10**6} megapixels")
        yield source, hashlib.sha256(source.tobytes()).hexdigest()
    elif isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file, _opened(file) as opened:
            yield opened
    else:
        if source.seek(0, os.SEEK_END) == 0:
            raise PhotoError(f"{name_of(source)}: the file is empty")
        image = Image.open(source, formats=FORMATS)
        source.seek(0)
        yield image, hashlib.file_digest(source, "sha256").hexdigest()  # type: ignore[call-overload]


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip deep scans to white. Scanners fill 8, 12, 14 or 16 of the bits.
        values = np.nan_to_num(np.array(image, dtype=np.float32), copy=False)
        peak = float(values.max())
        white = next((top for top in (1, 255, 4095, 16383, 65535) if peak <= top), peak)
        image = Image.fromarray(np.rint(values.clip(0) * (255 / white)).astype(np.uint8))
    elif image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        srgb = ImageCms.createProfile("sRGB")
        try:
            return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")  # type: ignore[return-value]
        except ImageCms.PyCMSError:
            pass  # converters often leave an RGB profile on a CMYK file
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
