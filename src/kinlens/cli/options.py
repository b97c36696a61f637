"""Options and output that several commands share."""

from typing import Annotated, Any

import typer
from pydantic_core import to_json

ModelOption = Annotated[
    str, typer.Option("--model", metavar="NAME|DIR", help="auto, sface, compact, kvrl or a folder.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def print_json(result: Any) -> None:
    """Print dataclasses, pydantic models and plain containers as one line of JSON."""
    typer.echo(to_json(result, inf_nan_mode="null"))
