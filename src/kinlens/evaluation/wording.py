"""An evaluation or an audit as rows of text, for the terminal and the report alike."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from kinlens.evaluation.figures import Figures
from kinlens.evaluation.results import Evaluation
from kinlens.relations import RELATIONS

if TYPE_CHECKING:
    from kinlens.evaluation.audit import Audit, Cue

DUPLICATES_SHOWN = 10


@dataclass(frozen=True)
class TextTable:
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def evaluation_facts(result: Evaluation) -> list[str]:
    return [
        f"Protocol: {result.protocol}, {result.pairs:,} pairs ({result.kin_pairs:,} kin).",
        f"Folds: {result.folds}.",
        f"Fitted: {result.fitted}.",
        *result.notes,
    ]


def evaluation_tables(result: Evaluation) -> list[TextTable]:
    columns: dict[str, Figures | None] = {
        "All pairs": result,
        "Cross-photo": result.cross_photo,
        "Mean colour alone": result.colour_baseline,
    }
    shown = {title: figures for title, figures in columns.items() if figures}
    names = {"accuracy": "Accuracy", "auc": "AUC", "eer": "EER"}
    names |= {} if result.cllr is None else {"cllr": "Cllr"}
    for rate in result.true_accepts:
        names[f"true_accepts@{rate}"] = f"Found at {100 * float(rate):g}% FA"
    rows = [[name, *(_figure(f, key) for f in shown.values())] for key, name in names.items()]
    groups = [_by_group(result, "by_relation", "Relation"), _by_group(result, "by_sex", "Sexes")]
    return [TextTable(["", *shown], rows), *(table for table in groups if len(table.rows) > 1)]


def _by_group(result: Evaluation, attribute: str, title: str) -> TextTable:
    others = {"Cross-photo": result.cross_photo, "Colour": result.colour_baseline}
    beside = {name: getattr(other, attribute) for name, other in others.items() if other}
    rows = [
        [
            RELATIONS.get(group, group),
            f"{figures.pairs:,}",
            _figure(figures, "accuracy"),
            f"{figures.auc:.3f}",
            *(f"{by[group].accuracy:.1%}" if group in by else "-" for by in beside.values()),
        ]
        for group, figures in getattr(result, attribute).items()
    ]
    return TextTable([title, "Pairs", "Accuracy", "AUC", *beside], rows)


def _figure(figures: Figures, key: str) -> str:
    if (value := figures.value(key)) is None:
        return "-"
    return _with_interval(value, figures.intervals.get(key), percent=key not in ("auc", "cllr"))


def _with_interval(value: float, ends: tuple[float, float] | None, percent: bool = True) -> str:
    text = f"{value:.1%}" if percent else f"{value:.3f}"
    if ends is None or math.isnan(ends[0]):
        return text
    low, high = (f"{100 * end:.1f}" if percent else f"{end:.3f}" for end in ends)
    return f"{text} ({low}-{high})"


def audit_tables(audit: "Audit") -> list[TextTable]:
    tables = [_cue_table(f"Cue, on {audit.pairs:,} {audit.protocol} pairs", audit.cues)]
    if audit.role_blind:
        tables.append(_cue_table("What if non-kin ignored age and sex?", audit.role_blind))
    return tables


def _cue_table(title: str, cues: Mapping[str, "Cue"]) -> TextTable:
    rows = [
        [cue.rule, _with_interval(cue.accuracy, cue.interval), "leaks" if cue.leaks else ""]
        for cue in cues.values()
    ]
    return TextTable([title, "Accuracy", ""], rows)


def audit_facts(audit: "Audit") -> list[str]:
    if audit.across_folds is None:
        folds = "The list has no folds of its own."
    else:
        counts = asdict(audit.across_folds).items()
        spread = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts if count)
        folds = f"In more than one fold: {spread or 'nothing'}."
    more = " (--json lists them all)" if len(audit.duplicates) > DUPLICATES_SHOWN else ""
    return [
        folds,
        f"Non-kin pairs within one family: {audit.non_kin_within_a_family:,}.",
        f"Pairs that repeat another: {audit.repeated_pairs:,}.",
        f"Images found under two people: {len(audit.duplicates):,}{more}.",
        *(f"  {pair.a} = {pair.b}" for pair in audit.duplicates[:DUPLICATES_SHOWN]),
    ]
