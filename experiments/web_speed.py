"""How long the web app's pages take with a large album: idle, and while it adds a folder.

python experiments/web_speed.py PHOTO_FOLDER --faces 50000

The album's vectors are simulated: families of five, seen mostly once or twice and a few very
often. The photos in PHOTO_FOLDER are real, and are what it adds. The app runs in this process,
so that its processor time can be told from a busy machine's delays.
"""

import io
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx
import numpy as np
import typer
from web_common import serving

from kinlens import album as albums
from kinlens.album.crops import compress
from kinlens.album.examining import Findings, FoundFace
from kinlens.album.pools import pack, pack_vectors
from kinlens.album.recording import record
from kinlens.arrays import Floats, Vectors, unit
from kinlens.faces.photos import list_photos
from kinlens.models import Model, load_model

FACES_PER_FAMILY, FAMILY = 20, 5
TREE_FAMILIES, NAMED = 200, 200
ROUNDS = 8

Timings = dict[str, list[tuple[float, float]]]  # wall and processor time


def simulate(path: Path, model: Model, photo: Path, count: int) -> None:
    """An album of `count` faces, two to a photo, and a tree in which `NAMED` people have a face."""
    rng = np.random.default_rng(0)
    crop = model.find_faces(photo)[0].crop
    sample, families = model.encode(crop[None]), count // FACES_PER_FAMILY
    popularity = np.arange(1, families + 1) ** -0.7
    family = rng.choice(families, count // 2, p=popularity / popularity.sum()).repeat(2)
    first = rng.integers(FAMILY, size=count // 2)
    member = np.c_[first, (first + rng.integers(1, FAMILY, len(first))) % FAMILY].ravel()

    def vectors(like: Floats, inherited: float) -> Floats:
        def noise(rows: int) -> Floats:
            return rng.standard_normal((rows, like.shape[1]), np.float32)

        own = noise(families * FAMILY)[family * FAMILY + member]
        return unit(inherited * noise(families)[family] + own + 0.6 * noise(len(family)))

    identity = None if sample.identity is None else vectors(sample.identity, 0.3)
    jpeg, flaws = compress(crop), pack(np.zeros(3, np.float32))
    faces = [
        FoundFace((200 * (row % 2), 0, 100, 100), flaws, jpeg, *packed)
        for row, packed in enumerate(pack_vectors(Vectors(vectors(sample.kin, 0.8), identity)))
    ]
    album = albums.Album(path, model, create=True)
    with album.writing() as db:
        for row in range(0, len(faces), 2):
            record(db, Findings(Path(f"/{row}.jpg"), str(row), faces[row : row + 2]), "", "")
    albums.add_photos(album, [photo])
    for number, person in enumerate(albums.list_people(album, limit=NAMED)):
        albums.name_person(album, person.id, f"Name {number * FAMILY}")
    albums.import_gedcom(album, io.BytesIO("\n".join(gedcom_lines()).encode()))


def gedcom_lines() -> Iterator[str]:
    """Couples with four children, two of whom found a family in turn."""
    yield "0 HEAD"
    for number in range(TREE_FAMILIES * FAMILY):
        yield from (f"0 @I{number}@ INDI", f"1 NAME Name /{number}/")
    for family in range(TREE_FAMILIES):
        first = family * FAMILY
        yield from (f"0 @F{family}@ FAM", f"1 WIFE @I{first + 4}@")
        if family:
            yield f"1 HUSB @I{(family - 1) // 2 * FAMILY + family % 2}@"
        yield from (f"1 CHIL @I{first + child}@" for child in range(4))
    yield "0 TRLR"


def browse(
    client: httpx.Client, pages: dict[str, str], renamed: int, go_on: Callable[[int], bool]
) -> Timings:
    """Rounds of every page, each after a change that empties the caches of people and tree."""
    timings: Timings = defaultdict(list)

    def measure(what: str, method: str, url: str, json: object = None) -> None:
        start = time.process_time()
        wall = client.request(method, url, json=json).raise_for_status().elapsed.total_seconds()
        timings[what].append((1000 * wall, 1000 * (time.process_time() - start)))
        time.sleep(0.1)

    while go_on(len(timings["save a name"])):
        measure("save a name", "PATCH", f"/api/people/{renamed}", {"name": f"At {time.time()}"})
        for page, url in pages.items():
            measure(page, "GET", url)
        while "data-awaits-families" in client.get("/families").text:  # as that page does
            time.sleep(0.5)
    return timings


def main(photos: Path, faces: int = 50_000, model: str = "sface", keep: Path | None = None) -> None:
    """`keep` is a file to hold the simulated album between runs."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.album")
        source = keep or Path(folder, "simulated.album")
        if not source.exists():
            simulate(source, load_model(model), list_photos(photos)[0], faces)
        path.write_bytes(source.read_bytes())
        album = albums.Album(path)
        info = albums.album_info(album)
        print(info)
        busiest, unplaced = (albums.list_people(album, at, 1)[0] for at in (0, NAMED))
        pages = {
            "person": f"/people/{unplaced.id}",
            "their places in the tree": f"/parts/places/{unplaced.id}",
            "most photographed person": f"/people/{busiest.id}",
            "choose a person": f"/parts/people?about={unplaced.id}&tree=1",
            "people": "/people",
            "people, last page": "/people?page=999999",
            "people, by name": "/people?q=name",
            "a photo": f"/faces/{info.faces}",
            "a thumbnail": f"/api/faces/{busiest.cover.id}/thumbnail",
            "tree": "/tree",
            "the tree's suggestions": "/parts/suggestions",
            "the tree's drawing": "/api/tree.svg",
            **{name: f"/{name}" for name in ("photos", "search")},
            "compare": "/",
            "families": "/families",
        }
        with (
            serving(path) as url,
            httpx.Client(base_url=url, timeout=99, trust_env=False) as client,
        ):
            idle = browse(client, pages, busiest.id, lambda done: done < ROUNDS)
            client.post("/api/indexing", json={"paths": [str(photos.resolve())]}).raise_for_status()
            busy = browse(
                client,
                pages,
                busiest.id,
                lambda _: "data-run" in client.get("/parts/progress").text,
            )
            print(client.get("/api/indexing").json(), len(busy["people"]), "rounds")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; ms, median (slowest)")
    print("| | Processor time | Idle | While adding |")
    for page in idle:
        (wall, processor), adding = np.transpose(idle[page]), np.transpose(busy[page])[0]
        cells = (f"{np.median(each):.0f} ({each.max():.0f})" for each in (processor, wall, adding))
        print(f"| {page} | {' | '.join(cells)} |")


if __name__ == "__main__":
    typer.run(main)
