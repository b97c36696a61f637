"""Printing a list as a table, as CSV or as JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

import typer

from kinlens.cli.options import print_json

Row = dict[str, Any]

FORMATS = {"log10_lr": "{:+.2f}", "probability": "{:.0%}", "by_chance": "{:.2g}"}


def print_list(result: Any, columns: str, rows: Iterable[Row], json: bool, csv: bool) -> None:
    if json:
        print_json(result)
    elif csv:
        from kinlens.tables import to_csv

        listed = list(rows)
        cells = {key: [_plain(row[key]) for row in listed] for key in columns.split()}
        typer.echo(to_csv(cells), nl=False)
    else:
        print_table(columns, list(rows))


def _plain(value: Any) -> Any:
    return " ".join(map(str, value)) if isinstance(value, tuple) else value


def _cell(key: str, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    text = FORMATS.get(key, "{}").format(_plain(value))
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def print_table(columns: str, rows: Sequence[Row]) -> None:
    """Plain columns, never cut short: a path must survive copying. Empty ones are left out."""
    if not rows:
        typer.echo("None found.")
        return
    padded = []
    for key in columns.split():
        cells = [_cell(key, row[key]) for row in rows]
        if width := max(map(len, cells)):
            align = (
                str.ljust if any(isinstance(row[key], str | tuple) for row in rows) else str.rjust
            )
            padded.append([align(cell, max(width, len(key))) for cell in (key, *cells)])
    typer.echo("\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True)))
