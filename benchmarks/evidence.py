"""`verify`, `trio`, `score` and `faces`, through every interface."""

from functools import cache, partial
from itertools import islice
from pathlib import Path

import httpx

import kinlens
from benchmarks.inputs import Inputs
from benchmarks.interfaces import Case, measure, serve_album
from benchmarks.reporting import Table
from kinlens.models.catalogue import SHIPPED

MUCH_PHOTOGRAPHED = ("Colin_Powell", "Tony_Blair", "Gerhard_Schroeder")


@cache
def _person(inputs: Inputs, name: str, count: int) -> Path:
    """A folder of LFW's photos of them, in which every model finds one face."""
    models = [kinlens.load_model(model) for model in SHIPPED]
    photos = inputs.real(f"LFW/lfw/{name}/*.jpg")
    alone = (photo for photo in photos if all(len(m.find_faces(photo)) == 1 for m in models))
    return inputs.folder_of(list(islice(alone, count)))


def _comparison(kind: str, fields: str, model: str, inputs: Inputs, times: int) -> Case:
    people = [_person(inputs, name, times) for name in MUCH_PHOTOGRAPHED[: len(fields)]]
    uploads = [
        (field, (photo.name, photo.read_bytes()))
        for field, folder in zip(fields, people, strict=True)
        for photo in folder.iterdir()
    ]
    return Case(
        f"{times} LFW photo{'s' * (times > 1)} a person",
        partial(getattr(kinlens, kind), *people, model=model),
        (kind, *people, "--model", model),
        lambda client: client.post("/api/compare", files=uploads),
        serve_album(inputs.scratch / "none.album", model),
    )


def _score(inputs: Inputs, times: int) -> Case:
    from kinlens.evidence.pairs import score_table
    from kinlens.tables import write_table

    pairs, table = inputs.size(20, 2) * times, inputs.new_folder() / "pairs.csv"
    photos = [str(photo) for photo in inputs.real("LFW/lfw/*/*_0001.jpg")[: 2 * pairs]]
    write_table(table, {"a": photos[::2], "b": photos[1::2]})
    return Case(
        f"{pairs} pairs, {len(photos)} LFW photos",
        partial(score_table, table, "sface"),
        ("score", table, "--model", "sface"),
    )


def _find_faces(folder: Path) -> None:
    for photo in folder.iterdir():
        kinlens.load_model("sface").find_faces(photo)


def _faces(inputs: Inputs, times: int) -> Case:
    folder = inputs.family_photos(count := inputs.size(10, 1) * times)

    def upload_each(client: httpx.Client) -> None:
        for photo in folder.iterdir():
            client.post("/api/faces", files={"photo": (photo.name, photo.read_bytes())})

    return Case(
        f"{count} family photos",
        partial(_find_faces, folder),
        ("faces", folder, "--model", "sface"),
        upload_each,
        serve_album(inputs.scratch / "none.album"),
    )


FEATURES = {
    **{f"`verify`, `{model}`": partial(_comparison, "verify", "ab", model) for model in SHIPPED},
    "`trio`": partial(_comparison, "trio", "acb", "sface"),
    "`score`": _score,
    "`faces`": _faces,
}


def run(inputs: Inputs) -> Table:
    return measure(inputs, FEATURES)
