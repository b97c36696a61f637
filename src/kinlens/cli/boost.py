"""`kinlens boost`: strengthen any face matcher with relatives' photos."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kinlens.cli.options import JsonOption, ModelOption, print_json
from kinlens.errors import TableError
from kinlens.progress import log

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Strengthen any face matcher with kin scores.")
app.add_typer(group, name="boost")

ScoresArgument = Annotated[Path, typer.Argument(metavar="SCORES.csv", show_default=False)]


class Method(StrEnum):
    PLR = "plr"
    SVM = "svm"


@group.command()
def fit(
    scores: ScoresArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to save.")],
    method: Annotated[Method, typer.Option(case_sensitive=False)] = Method.PLR,
    plain: Annotated[bool, typer.Option("--plain", help="No guard against relatives.")] = False,
    literal: Annotated[bool, typer.Option("--literal", help="PLR as the paper prints it.")] = False,
) -> None:
    """Learn a fusion from face_score, kin_1..kin_n, genuine and, if there, relative_impostor."""
    from kinlens.boosting.fusion import PLRFusion, ScoresError, SVMFusion
    from kinlens.boosting.report import describe_guard, describe_thresholds
    from kinlens.boosting.score_table import read_labels, read_scores

    if literal and method is Method.SVM:
        raise typer.BadParameter("it goes with --method plr", param_hint="--literal")
    table, rows = read_scores(scores, labelled=True)
    genuine, relative = read_labels(table)
    fusion = PLRFusion(literal=literal) if method is Method.PLR else SVMFusion()
    try:
        fusion.set_params(guard=not plain).fit(rows, genuine, relative)
    except ScoresError as error:
        raise TableError(f"{scores}: {error}") from None
    fusion.save(output)
    log.info(describe_guard(fusion, int(relative.sum())))
    typer.echo(describe_thresholds(fusion, rows, genuine, relative))


@group.command()
def apply(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `boost fit` saved.")],
    scores: ScoresArgument,
) -> None:
    """Print the table with `boosted` added. Higher means more likely genuine."""
    from kinlens.boosting.fusion import load_fusion
    from kinlens.boosting.score_table import read_scores
    from kinlens.tables import to_csv

    fusion = load_fusion(folder)
    table, rows = read_scores(scores, labelled=False)
    if rows.shape[1] == 1:
        log.info("%s has no column kin_1, so only the face score counts.", scores)
    typer.echo(to_csv(table.with_columns(boosted=fusion.decision_function(rows))), nl=False)


@group.command()
def evaluate(
    dataset: Annotated[Path, typer.Argument(help="A data set with several photos a person.")],
    model: ModelOption = "auto",
    matcher: Annotated[
        list[str] | None,
        typer.Option(
            metavar="hog|lbp|NAME|DIR",
            help="A face matcher to boost; repeat it for more.",
            show_default="hog, lbp and the model",
        ),
    ] = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Draw the ROCs (or SVG).")
    ] = None,
    splits: Annotated[int, typer.Option(min=1, max=100, help="60/40 splits to average.")] = 5,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    raw_kin: Annotated[
        bool, typer.Option("--raw-kin", help="Do not normalise kin scores against a cohort.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Run the paper's experiment: each matcher alone, and with the model's kin scores."""
    from kinlens.boosting.evaluation import evaluate_models
    from kinlens.boosting.figure import draw_rocs
    from kinlens.boosting.report import describe_evaluation
    from kinlens.datasets import read_dataset

    result = evaluate_models(
        read_dataset(dataset), model, matcher, splits=splits, seed=seed, raw_kin=raw_kin
    )
    if as_json:
        print_json(result)
    else:
        typer.echo(describe_evaluation(result))
    if figure:
        draw_rocs(result, figure)
