import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from kinlens.errors import PhotoError
from kinlens.faces.photos import list_photos, read_photo


def rotated_with_exif(image, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image.rotate(90, expand=True).save(path, exif=exif, quality=95)


def deep(image):
    return Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257)


COLOUR = {
    "exif.jpg": rotated_with_exif,
    "exif.tif": lambda i, p: i.rotate(90).save(p, tiffinfo={0x0112: 6}),
    "a.avif": lambda i, p: i.save(p, quality=90, speed=10),
    "a.webp": lambda i, p: i.save(p, quality=95),
    "a.gif": lambda i, p: i.save(p),
    "mpo.jpg": lambda i, p: i.save(p, "MPO", save_all=True, append_images=[i.rotate(180)]),
    "png.jpg": lambda i, p: i.save(p, "PNG"),
    "rgba.png": lambda i, p: i.convert("RGBA").save(p),
    "palette.png": lambda i, p: i.quantize().save(p),
    "cmyk.jpg": lambda i, p: i.convert("CMYK").save(p, quality=95),
    "бабушка é.tiff": lambda i, p: i.save(p),
}
GREY = {
    "alpha.png": lambda i, p: i.convert("LA").save(p),
    "deep.png": lambda i, p: deep(i).save(p),
    "deep.tif": lambda i, p: deep(i).save(p),
    "float.tif": lambda i, p: Image.fromarray(np.float32(i.convert("L")) / 255).save(p),
}


@pytest.mark.parametrize("name", [*COLOUR, *GREY])
def test_every_way_of_saving_reads_as_the_clean_photo(name, people, tmp_path):
    (COLOUR | GREY)[name](people[0], tmp_path / name)
    clean = people[0].convert("L" if name in GREY else "RGB").convert("RGB")
    assert np.abs(read_photo(tmp_path / name).pixels - np.float32(clean)).mean() < 5


def test_heic(people):
    pixels = read_photo(Path(__file__).with_name("astronaut.heic")).pixels
    assert np.abs(pixels - np.float32(people[0])).mean() < 4


def test_a_large_photo_is_reduced_and_says_by_how_much(people, tmp_path):
    for name in ("large.jpg", "large.bmp"):
        people[0].resize((2400, 1600)).save(tmp_path / name)
        photo = read_photo(tmp_path / name, longest=500)
        assert (photo.pixels.shape, photo.scale) == ((400, 600, 3), 4)


def test_the_callers_image_is_left_alone(people):
    saved = io.BytesIO()
    people[0].save(saved, "JPEG")
    image = Image.open(saved)
    read_photo(image, longest=32)
    assert image.size == (256, 256)


def png_claiming(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def test_bad_files_name_themselves_and_the_cause(portraits, tmp_path):
    heic = Path(__file__).with_name("astronaut.heic").read_bytes()
    for content, cause in [
        (b"", "empty"),
        (b"a,b\n1,2\n", "not an image"),
        (portraits[1].read_bytes()[:20_000], "truncated"),
        (heic[: len(heic) // 2], "damaged"),
        (png_claiming(16_000, 16_000), "250 megapixels"),
    ]:
        (tmp_path / "bad.jpg").write_bytes(content)
        with pytest.raises(PhotoError, match=rf"bad\.jpg: .*{cause}"):
            read_photo(tmp_path / "bad.jpg")
    with pytest.raises(PhotoError, match=r"gone\.jpg: No such file"):
        read_photo(tmp_path / "gone.jpg")
    with pytest.raises(PhotoError, match="expected uint8"):
        read_photo(np.zeros((64, 64, 3)))


def test_listing_skips_hidden_and_other_files(tmp_path):
    for name in ("b.JPG", "sub/a.heic", "._b.JPG", ".trash/c.jpg", "Thumbs.db"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_photos(tmp_path) == [tmp_path / "b.JPG", tmp_path / "sub/a.heic"]
