"""`kinlens models` and `models get`."""

from typing import Annotated

import typer

from kinlens.cli.options import JsonOption, print_json
from kinlens.evidence.wording import describe_rates
from kinlens.models import load_model
from kinlens.models.card import ModelCard
from kinlens.models.catalogue import SHIPPED, folder_of, missing_files

app = typer.Typer()
group = typer.Typer(invoke_without_command=True)
app.add_typer(group, name="models")


@group.callback()
def models(
    context: typer.Context,
    model: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="Show only this model.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show each model's card, and whether it is installed."""
    if context.invoked_subcommand:
        return
    cards = [ModelCard.read(folder_of(name)) for name in ([model] if model else SHIPPED)]
    if as_json:
        shown = [card.model_dump(exclude={"families", "calibration"}) for card in cards]
        installed = [{"installed": not missing_files(card)} for card in cards]
        print_json({"models": [a | b for a, b in zip(shown, installed, strict=True)]})
    else:
        typer.echo("\n\n".join(map(describe_card, cards)))


@group.command()
def get(name: Annotated[str, typer.Argument(metavar="NAME|DIR")]) -> None:
    """Download what a model needs, and check it."""
    typer.echo(f"{load_model(folder_of(name)).name} is installed.")


def describe_card(card: ModelCard) -> str:
    rates = card.error_rates
    state = (
        f"not downloaded: kinlens models get {card.name}" if missing_files(card) else "installed"
    )
    lines = [
        f"{card.name} ({state})",
        card.description,
        f"AUC {rates.auc:.3f}, Cllr {rates.cllr:.3f}. {describe_rates(rates)}",
        *(f"Trained on {name}: {terms}" for name, terms in card.trained_on.items()),
        f"Licence: {card.licence}",
    ]
    return "\n  ".join(lines)
