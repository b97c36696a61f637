"""`evaluate` and `audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kinlens.cli.options import JsonOption, ModelOption, print_json
from kinlens.errors import KinlensError
from kinlens.progress import log

if TYPE_CHECKING:
    from kinlens.evaluation.wording import TextTable

app = typer.Typer()

ProtocolOption = Annotated[
    Literal["official", "paper"] | None,
    typer.Option(help="Default: the set's official list if it has one, or else the paper's."),
]
SeedOption = Annotated[int, typer.Option(min=0, help="For drawing folds and non-kin pairs.")]


@app.command()
def evaluate(
    dataset: Annotated[
        Path, typer.Argument(help="A data set's folder, or a table of labelled scores.")
    ],
    model: ModelOption = "auto",
    protocol: ProtocolOption = None,
    refit: Annotated[
        Literal["nn", "svm"] | None,
        typer.Option(help="Fit the paper's classifier on the model's vectors, inside each fold."),
    ] = None,
    scores: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV", help="Another system's scores, in a model's place: a, b, score."
        ),
    ] = None,
    list_pairs: Annotated[
        bool, typer.Option("--list-pairs", help="Print the pairs for another system to score.")
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", file_okay=False, help="Write plots, CSV and an HTML page here."
        ),
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Measure a model, or another system's scores, on a kinship data set."""
    from kinlens import evaluation
    from kinlens.datasets import read_dataset
    from kinlens.evaluation.pair_tables import pair_columns, short_names
    from kinlens.evaluation.wording import evaluation_facts, evaluation_tables
    from kinlens.tables import to_csv

    if (scores or list_pairs or dataset.is_file()) and (refit or model != "auto"):
        raise KinlensError("--model and --refit do not go with a table of scores or --list-pairs")
    if dataset.is_file():
        if scores or list_pairs or protocol:
            raise KinlensError(f"{dataset}: --scores, --list-pairs and --protocol need a folder")
        result, names = evaluation.evaluate_table(dataset, seed=seed), None
    else:
        data = read_dataset(dataset)
        names = short_names(data)
        if list_pairs:
            chosen = evaluation.make_protocol(data, protocol, seed=seed)
            typer.echo(to_csv(pair_columns(chosen, list(map(str, data.paths)))).encode(), nl=False)
            return
        if scores:
            result = evaluation.evaluate_scores(data, scores, protocol=protocol, seed=seed)
        else:
            from kinlens.models import load_model

            loaded = load_model(model)
            result = evaluation.evaluate_model(
                data, loaded, protocol=protocol, refit=refit, seed=seed
            )
    if as_json:
        print_json(result.as_dict())
    else:
        typer.echo("\n".join([f"{result.model} on {result.dataset}", *evaluation_facts(result)]))
        _print_tables(evaluation_tables(result))
    if report:
        from kinlens.evaluation.report import write_report

        log.info("Wrote %s", write_report(result, report, names))


@app.command()
def audit(
    dataset: Annotated[Path, typer.Argument(help="A data set's folder.")],
    protocol: ProtocolOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Show what a data set gives away without kinship: colour, counts, order and duplicates."""
    from kinlens.datasets import read_dataset
    from kinlens.evaluation.audit import audit_dataset
    from kinlens.evaluation.wording import audit_facts, audit_tables

    result = audit_dataset(read_dataset(dataset), protocol, seed=seed)
    if as_json:
        print_json(result)
        return
    typer.echo(result.dataset)
    _print_tables(audit_tables(result))
    typer.echo("\n".join(["", *audit_facts(result)]))


def _print_tables(tables: list["TextTable"]) -> None:
    for table in tables:
        typer.echo(f"\n{table}")
    typer.echo("\nIn brackets: 95% intervals from resampling families. Chance is 50%.")
