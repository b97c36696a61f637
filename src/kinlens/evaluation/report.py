"""An evaluation on disk: plots, tables, JSON, and one page that holds them all."""

import base64
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure
from pydantic_core import to_json

from kinlens.evaluation import plots
from kinlens.evaluation.figures import FALSE_ACCEPTS
from kinlens.evaluation.pair_tables import pair_columns
from kinlens.evaluation.results import Evaluation
from kinlens.evaluation.wording import evaluation_facts, evaluation_tables
from kinlens.files import write_atomically
from kinlens.tables import to_csv

REPORT_VERSION = 1
FIGURE_NAMES = ("accuracy", "auc", "eer", "cllr", *(f"true_accepts@{r}" for r in FALSE_ACCEPTS))


def write_report(result: Evaluation, folder: Path, names: Sequence[str] | None = None) -> Path:
    """Write the report's files into a folder, and give the page's path. They show no face.

    `names` are the pictures' names, for the table of pairs.
    """
    scored = result.scored
    images = {"roc.png": _png(_roc(result)), "calibration.png": _png(_calibration(result))}
    pairs = pair_columns(scored.protocol, names) | {"score": scored.scores}
    pairs |= {} if scored.log10_lr is None else {"log10_lr": scored.log10_lr}
    rows = list(_figure_rows(result))
    templates = Environment(loader=PackageLoader("kinlens.evaluation"), autoescape=True)
    page = templates.get_template("report.html").render(
        result=result,
        facts=evaluation_facts(result),
        tables=evaluation_tables(result),
        images={name: base64.b64encode(png).decode() for name, png in images.items()},
    )
    files: dict[str, str | bytes] = {
        **images,
        "pairs.csv": to_csv(pairs | {"said_kin": scored.scores > scored.thresholds}),
        "figures.csv": to_csv({key: [row[key] for row in rows] for key in rows[0]}),
        "report.json": to_json(
            {"version": REPORT_VERSION, **result.as_dict()}, indent=1, inf_nan_mode="null"
        ),
        "report.html": page,
    }
    for name, content in files.items():
        write_atomically(folder / name, content)
    return folder / "report.html"


def _figure_rows(result: Evaluation) -> Iterator[dict[str, Any]]:
    for system in filter(None, (result, result.colour_baseline)):
        for subset, part in (("all", system), ("cross-photo", system.cross_photo)):
            groups = {"all": part, **part.by_relation, **part.by_sex} if part else {}
            for group, figures in groups.items():
                row = {"system": system.model, "subset": subset, "group": group}
                values: dict[str, Any] = {"pairs": figures.pairs}
                for name in FIGURE_NAMES:
                    low, high = figures.intervals.get(name, (None, None))
                    values |= {name: figures.value(name), f"{name}_low": low, f"{name}_high": high}
                yield row | values


def _roc(result: Evaluation) -> Figure:
    scored, kin = result.scored, result.scored.protocol.pairs.kin
    curves = {"all pairs": (scored.scores, kin)}
    if result.cross_photo and (shared := scored.protocol.shared) is not None:
        curves["cross-photo"] = (scored.scores[~shared], kin[~shared])
    if result.colour_baseline:
        curves["mean colour alone"] = (result.colour_baseline.scored.scores, kin)
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    for axes, log in zip(figure.subplots(1, 2), (False, True), strict=True):
        plots.plot_roc(axes, curves, log)
    return figure


def _calibration(result: Evaluation) -> Figure:
    """Without likelihood ratios there is no reliability to plot, only the scores."""
    scored, kin = result.scored, result.scored.protocol.pairs.kin
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    if scored.log10_lr is None:
        plots.plot_distributions(figure.subplots(), scored.scores, kin, "Score (not calibrated)")
        return figure
    left, right = figure.subplots(1, 2)
    plots.plot_reliability(left, scored.log10_lr, kin, "all pairs")
    if result.cross_photo and (shared := scored.protocol.shared) is not None:
        plots.plot_reliability(left, scored.log10_lr[~shared], kin[~shared], "cross-photo")
    plots.plot_distributions(right, scored.log10_lr, kin, "log10 of the likelihood ratio")
    return figure


def _png(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=130)
    return content.getvalue()
