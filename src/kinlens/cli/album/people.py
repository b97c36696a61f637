"""Commands that list people and correct them."""

from dataclasses import asdict
from typing import Annotated, get_args

import typer

from kinlens import album as albums
from kinlens.album import Album
from kinlens.album.corrections import Fact
from kinlens.album.people import Sex
from kinlens.cli.album.arguments import AlbumFile, CsvOption, Someone, open_album
from kinlens.cli.album.printing import about, person_row
from kinlens.cli.listing import print_list, print_table
from kinlens.cli.options import JsonOption
from kinlens.progress import log


def people(album: AlbumFile, json: JsonOption = False, csv: CsvOption = False) -> None:
    """List the people, each with where their best face is."""
    opened = open_album(album)
    found = albums.list_people(opened)
    columns = "person name born sex faces photos path box"
    print_list(about(opened, people=found), columns, map(person_row, found), json, csv)


def faces(
    album: AlbumFile, person: Someone, json: JsonOption = False, csv: CsvOption = False
) -> None:
    """List one person's faces."""
    found = albums.list_faces(Album(album), person)
    rows = ({"face": each.id, **asdict(each)} for each in found)
    print_list({"faces": found}, "face path box", rows, json, csv)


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


def merge(album: AlbumFile, people: Annotated[list[str], typer.Argument()]) -> None:
    """Make one person of several, given by number or name. The first name stands."""
    _print_person(albums.merge_people(Album(album), people))


def split(
    album: AlbumFile,
    person: Someone,
    faces: Annotated[list[int], typer.Argument(help="Numbers from `album faces`.")],
    to: Annotated[str | None, typer.Option(metavar="PERSON", help="Whose they are.")] = None,
) -> None:
    """Take faces from a person, and make a new person of them."""
    _print_person(albums.split_person(Album(album), person, faces, to))


def _print_person(person: albums.Person) -> None:
    print_table("person name born sex faces photos", [person_row(person)])
