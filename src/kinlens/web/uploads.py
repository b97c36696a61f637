"""Photos sent by the browser. They last as long as the request, and never get a name on disk."""

from base64 import b64encode
from io import BytesIO

from fastapi import UploadFile
from PIL import Image

from kinlens.arrays import Pixels
from kinlens.errors import PhotoError
from kinlens.faces.photos import Photo

LARGEST_PHOTO = 100_000_000
LARGEST_REQUEST = 400_000_000
MOST_PHOTOS = 12  # of one person


class Upload(BytesIO):
    """Has a `name`, so that the library's errors say which photo they mean."""

    def __init__(self, file: UploadFile) -> None:
        self.name = " ".join((file.filename or "the photo").split())[-120:]
        if (file.size or 0) > LARGEST_PHOTO:
            raise PhotoError(f"{self.name}: larger than the limit of {LARGEST_PHOTO // 10**6} MB")
        super().__init__(file.file.read())


def full_size(photo: Photo) -> tuple[int, int]:
    """The width and height that faces' boxes are measured in."""
    height, width = photo.pixels.shape[:2]
    return round(width * photo.scale), round(height * photo.scale)


def jpeg(pixels: Pixels, longest: int) -> bytes:
    """Any browser shows it, whatever the photo's format, and it carries no metadata."""
    image, encoded = Image.fromarray(pixels), BytesIO()
    image.thumbnail((longest, longest))
    image.save(encoded, "JPEG", quality=88)
    return encoded.getvalue()


def inline_jpeg(pixels: Pixels, longest: int = 800) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg(pixels, longest)).decode()}"
