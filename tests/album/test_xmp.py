import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from kinlens import album as albums
from kinlens.album.xmp import read_tags

PACKET = """<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
 xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/"
 xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#"
 xmlns:MPReg="http://ns.microsoft.com/photo/1.2/t/Region#">
<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag>{}</rdf:Bag>
</mwg-rs:RegionList></mwg-rs:Regions></rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""
AS_ATTRIBUTES = """<rdf:li><rdf:Description mwg-rs:Name="{0}" mwg-rs:Type="Face">
<mwg-rs:Area stArea:x="{1}" stArea:y="{2}" stArea:w="{3}" stArea:h="{4}"/>
</rdf:Description></rdf:li>"""
AS_ELEMENTS = """<rdf:li rdf:parseType="Resource"><mwg-rs:Area rdf:parseType="Resource">
<stArea:h>{4}</stArea:h><stArea:w>{3}</stArea:w><stArea:x>{1}</stArea:x><stArea:y>{2}</stArea:y>
</mwg-rs:Area><mwg-rs:Name>{0}</mwg-rs:Name></rdf:li>"""
MICROSOFT = '<rdf:li MPReg:PersonDisplayName="{0}" MPReg:Rectangle="0.35, 0.1, {3}, {4}"/>'


def middle_face(name, form=AS_ATTRIBUTES):
    return PACKET.format(form.format(name, 0.5, 0.5, 0.3, 0.8)).encode()


@pytest.mark.parametrize("form", [AS_ATTRIBUTES, AS_ELEMENTS, MICROSOFT])
def test_an_embedded_name_reaches_all_of_the_persons_faces(album, photos, paint, census, form):
    paint(photos / "new.jpg", "dot", "bob", "sam", xmp=middle_face("Bób &amp; Co", form))
    albums.add_photos(album, [photos])
    assert census(album)["Bób & Co"] == ["bob1#0", "bob2#0", "home#1", "new#1"]
    assert albums.album_info(album).named == 1


@pytest.mark.parametrize("sidecar", ["home.png.xmp", "home.xmp"])
def test_a_sidecar_is_noticed_later_and_the_user_outranks_it(album, photos, census, sidecar):
    def tag(name):
        (photos / "groups" / sidecar).write_bytes(middle_face(name))
        albums.add_photos(album, [photos])
        return [label for label, faces in census(album).items() if "home#1" in faces]

    assert tag("Rob") == ["Rob"]
    assert tag("Bob") == ["Bob"]
    albums.name_person(album, "Bob", "Robert")
    assert tag("Bobby") == ["Robert"]


def test_an_old_tag_follows_a_renamed_person(album, photos, paint, census):
    paint(photos / "first.jpg", "sam", "eve", "dot", xmp=middle_face("Evie"))
    albums.add_photos(album, [photos])
    albums.name_person(album, "Evie", "Eve")
    paint(photos / "second.jpg", "sam", "eve as a baby", "dot", xmp=middle_face("Evie"))
    albums.add_photos(album, [photos])
    assert census(album)["Eve"] == ["first#1", "second#1"]


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_region_turns_with_the_photo(tmp_path, orientation, suffix):
    pixels = np.zeros((80, 160), np.uint8)
    pixels[8:24, 16:48] = 255
    exif, path = Image.Exif(), tmp_path / f"a.{suffix}"
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(pixels).save(path, exif=exif)
    path.with_suffix(".xmp").write_text(PACKET.format(AS_ELEMENTS.format("A", *[0.2] * 4)), "utf-8")
    with path.open("rb") as file:
        upright = ImageOps.exif_transpose(Image.open(file))
    left, top, right, bottom = upright.point(lambda value: 255 * (value > 128)).getbbox()
    assert read_tags(path).readings[0] == [pytest.approx((left, top, right - left, bottom - top))]


@pytest.mark.parametrize(
    "packet",
    [
        middle_face("Rex").replace(b'"Face"', b'"Pet"'),
        middle_face("Ann").replace(b"0.5", b"half"),
        middle_face("Ann")[:300],
        middle_face(""),
        middle_face("12"),
    ],
)
def test_useless_regions_name_no_one(album, photos, packet):
    (photos / "groups" / "home.xmp").write_bytes(packet)
    assert albums.add_photos(album, [photos]).skipped == []
    assert albums.album_info(album).named == 0
