"""`kinlens album`: people, relatives, families and a tree from a folder of photos."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from kinlens import album as albums
from kinlens.album import Album, AlbumError
from kinlens.album.corrections import Fact
from kinlens.album.indexing import OnProgress, existing_paths
from kinlens.album.people import Sex
from kinlens.album.tree.editing import Relation
from kinlens.cli.listing import Row, print_list, print_table
from kinlens.cli.options import JsonOption, ModelOption, print_json
from kinlens.files import write_atomically
from kinlens.progress import log

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Index photos; find people, relatives and a tree.")
app.add_typer(group, name="album")

AlbumFile = Annotated[Path, typer.Argument(metavar="ALBUM", help="The album's file.")]
Someone = Annotated[str, typer.Argument(help="A person's number or name.")]
CsvOption = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
TopOption = Annotated[int, typer.Option(min=1, help="How many to list.")]


@group.command()
def add(
    album: AlbumFile,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Photos or folders.")],
    model: ModelOption = "auto",
    json: JsonOption = False,
) -> None:
    """Index photos into ALBUM, which is made if need be. Run it again to catch up."""
    paths = existing_paths(paths)
    opened = Album(album, "auto" if album.exists() else model, create=True)
    with _progress_bar() as progress:
        if model != "auto":
            albums.reencode(opened, model, progress)
        added = albums.add_photos(opened, paths, progress)
    for each in added.skipped:
        log.warning("skipped %s: %s", each.path, each.reason)
    log.info("Files: %d read, %d unchanged, %d gone.", added.read, added.unchanged, added.gone)
    if not (added.read or added.unchanged or added.skipped):
        log.warning("No photos were found in %s.", ", ".join(map(str, paths)))
    _print_info(opened, json)


@group.command()
def info(album: AlbumFile, json: JsonOption = False) -> None:
    """Count the photos, faces and people."""
    _print_info(_open(album), json)


@group.command()
def skipped(album: AlbumFile, json: JsonOption = False, csv: CsvOption = False) -> None:
    """List the files that could not be read, and why."""
    found = albums.list_skipped(Album(album))
    print_list({"skipped": found}, "path reason", map(asdict, found), json, csv)


@group.command()
def people(album: AlbumFile, json: JsonOption = False, csv: CsvOption = False) -> None:
    """List the people, each with where their best face is."""
    opened = _open(album)
    found = albums.list_people(opened)
    columns = "person name born sex faces photos path box"
    print_list(_about(opened, people=found), columns, map(_person_row, found), json, csv)


@group.command()
def faces(
    album: AlbumFile, person: Someone, json: JsonOption = False, csv: CsvOption = False
) -> None:
    """List one person's faces."""
    found = albums.list_faces(Album(album), person)
    rows = ({"face": each.id, **asdict(each)} for each in found)
    print_list({"faces": found}, "face path box", rows, json, csv)


@group.command()
def name(
    album: AlbumFile,
    person: Someone,
    name: Annotated[str | None, typer.Argument()] = None,
    born: Annotated[int | None, typer.Option(metavar="YEAR")] = None,
    sex: Annotated[Sex | None, typer.Option(case_sensitive=False)] = None,
    clear: Annotated[bool, typer.Option("--clear", help="First remove all three.")] = False,
) -> None:
    """Name a person. A year of birth and a sex narrow down their place in the tree."""
    if (name, born, sex, clear) == (None, None, None, False):
        raise typer.BadParameter("give a NAME, --born, --sex or --clear")
    opened = Album(album)
    named = albums.name_person(
        opened, person, name, born=born, sex=sex, clear=get_args(Fact) if clear else ()
    )
    _print_person(named)
    for other in albums.list_people(opened, matching=name) if name else ():
        if other.name == named.name and other.id != named.id:
            log.info("Person %d has that name too. If they are one person, merge them.", other.id)


@group.command()
def merge(album: AlbumFile, people: Annotated[list[str], typer.Argument()]) -> None:
    """Make one person of several, given by number or name. The first name stands."""
    _print_person(albums.merge_people(Album(album), people))


@group.command()
def split(
    album: AlbumFile,
    person: Someone,
    faces: Annotated[list[int], typer.Argument(help="Numbers from `album faces`.")],
    to: Annotated[str | None, typer.Option(metavar="PERSON", help="Whose they are.")] = None,
) -> None:
    """Take faces from a person, and make a new person of them."""
    _print_person(albums.split_person(Album(album), person, faces, to))


@group.command()
def search(
    album: AlbumFile,
    probe: Annotated[
        str, typer.Argument(metavar="PHOTO", help="A photo, a folder of one person, or a person.")
    ],
    face: Annotated[int | None, typer.Option(min=1, help="Which face, from the left.")] = None,
    top: TopOption = 20,
    prior: Annotated[
        float | None, typer.Option(help="For each person; default 5 / people.")
    ] = None,
    model: ModelOption = "auto",
    json: JsonOption = False,
    csv: CsvOption = False,
) -> None:
    """Rank the album's people as likely relatives of a photo or of a person."""
    opened = _open(album, model)
    if Path(probe).exists():
        result = albums.search_photo(opened, probe, top, prior, face=face)
    else:
        try:
            result = albums.search_person(opened, probe, top, prior)
        except albums.NotInAlbumError:
            raise AlbumError(f"{probe}: no such file, and no such person in {album}") from None
    columns = "person label photos together log10_lr probability by_chance maybe_same path box"
    if json or csv:
        rows = ({**asdict(each), "model": result.model} for each in result.matches)
        print_list(result, f"{columns} same_person model", rows, json, csv)
        return
    if result.themselves:
        typer.echo("The same person, or an identical twin:")
        print_table("person label photos path box", [asdict(each) for each in result.themselves])
        typer.echo()
    print_table(columns, [asdict(each) for each in result.relatives])
    typer.echo(
        f"\n{result.candidates} people, model {result.model}, prior {result.prior:.2g} for those "
        "never photographed together.\nby_chance: how many strangers would score as high."
    )


@group.command()
def families(album: AlbumFile, json: JsonOption = False, csv: CsvOption = False) -> None:
    """Group the people into likely families, by resemblance and by who appears with whom."""
    opened = _open(album)
    found = albums.list_families(opened)
    rows = ({"family": each.id, **_person_row(p)} for each in found for p in each.members)
    print_list(
        _about(opened, families=found), "family person name photos path box", rows, json, csv
    )


@group.command()
def tree(
    album: AlbumFile,
    person: Annotated[str | None, typer.Argument(help="Rank the places for this person.")] = None,
    source: Annotated[Path | None, typer.Option("--import", help="Start from this GEDCOM.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Import over a tree.")] = False,
    accept: Annotated[str | None, typer.Option(metavar="PLACE", help="Confirm it.")] = None,
    reject: Annotated[str | None, typer.Option(metavar="PLACE", help="Rule it out.")] = None,
    gedcom: Annotated[Path | None, typer.Option(help="Write the confirmed tree here.")] = None,
    svg: Annotated[Path | None, typer.Option(help="Draw the confirmed tree here.")] = None,
    top: TopOption = 10,
    json: JsonOption = False,
    csv: CsvOption = False,
) -> None:
    """Suggest where people fit in the family tree; import, export or draw it."""
    opened = _open(album)
    if (accept or reject) and not person:
        raise typer.BadParameter("--accept and --reject need a PERSON")
    for target, start in ((gedcom, b"0 HEAD"), (svg, b"<svg")):
        _check_target(target, start)
    if source:
        with source.open("rb") as file:
            albums.import_gedcom(opened, file, str(source), replace=replace)
    if person and reject:
        albums.reject_place(opened, person, reject)
    if person and accept:
        albums.accept_place(opened, person, accept)
    if gedcom:
        write_atomically(gedcom, albums.export_gedcom(opened))
    if svg:
        write_atomically(svg, albums.tree_svg(opened))
    known = albums.get_tree(opened)
    log.info("The tree has %d people, %d with a face.", len(known.individuals), len(known.people))
    if not known.individuals:
        log.info("Start it with --import FILE.ged, or with `kinlens album relate`.")
    if (gedcom or svg) and not (json or csv):
        return
    if person and not accept:
        found = albums.suggest_places(opened, person, top)
    else:
        found = albums.list_suggestions(opened, top)
    rows = (
        {
            **vars(each),
            **_person_row(each.person),
            "maybe_same": each.maybe_same and each.maybe_same.label,
        }
        for each in found
    )
    columns = "person name place description log10_lr probability maybe_same"
    print_list(_about(opened, **vars(known), suggestions=found), columns, rows, json, csv)


@group.command()
def relate(
    album: AlbumFile,
    a: Someone,
    relation: Annotated[Relation, typer.Argument(case_sensitive=False)],
    b: Annotated[str, typer.Argument(help="A person, or someone in the tree by name or id.")],
) -> None:
    """Confirm that A is the parent, child, sibling or spouse of B, or is B of the tree."""
    albums.relate(Album(album), a, relation, b)


@group.command()
def unplace(
    album: AlbumFile,
    person: Someone,
    keep_record: Annotated[
        bool, typer.Option("--keep-record", help="The record is right; only the face is wrong.")
    ] = False,
) -> None:
    """Take a person out of the tree."""
    albums.unplace(Album(album), person, keep_record=keep_record)


@group.command()
def forget(
    album: AlbumFile,
    person: Annotated[list[str] | None, typer.Option(help="A number or a name.")] = None,
    photo: Annotated[list[Path] | None, typer.Option(help="A photo, or a folder.")] = None,
    missing: Annotated[bool, typer.Option("--missing", help="Photos with no file left.")] = False,
    json: JsonOption = False,
) -> None:
    """Remove people or photos from the album, beyond recovery. Your photos are not touched."""
    gone = albums.forget(Album(album), people=person or (), photos=photo or (), missing=missing)
    if not (person or photo or missing):
        log.info("Name what to forget with --person, --photo or --missing.")
    _print_counts(gone, json)


@group.command()
def reencode(album: AlbumFile, model: ModelOption) -> None:
    """Move the album to another model. Names, corrections and the tree stay."""
    opened = Album(album)
    with _progress_bar() as progress:
        albums.reencode(opened, model, progress)
    _print_info(opened, json=False)


def _open(path: Path, model: str = "auto") -> Album:
    album = Album(path, model)
    if not albums.album_info(album).finished:
        log.warning("%s: indexing has not finished; if it was stopped, run `album add` again", path)
    return album


def _check_target(path: Path | None, start: bytes) -> None:
    """A slip of the keyboard must not put a tree over the album or a photo."""
    if path and path.is_file():
        with path.open("rb") as file:
            if (head := file.read(512)) and start not in head:
                raise AlbumError(f"{path}: holds another kind of file, so it is left as it is")


@contextmanager
def _progress_bar() -> Iterator[OnProgress]:
    from rich import console, progress

    screen = console.Console(stderr=True)
    with progress.Progress(console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task("")
        yield lambda now: bar.update(
            task, description=now.stage.capitalize(), completed=now.done, total=now.total or 1
        )


def _about(album: Album, **lists: Any) -> Row:
    return {**lists, "model": albums.album_info(album).model}


def _person_row(person: albums.Person) -> Row:
    return {**vars(person), "person": person.id, "path": person.cover.path, "box": person.cover.box}


def _print_person(person: albums.Person) -> None:
    print_table("person name born sex faces photos", [_person_row(person)])


def _print_info(album: Album, json: bool) -> None:
    _print_counts(albums.album_info(album), json)


def _print_counts(counts: Any, json: bool) -> None:
    if json:
        print_json(counts)
    else:
        print_table(" ".join(key for key in vars(counts) if key != "finished"), [vars(counts)])
