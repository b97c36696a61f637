"""What a study has collected, as tables."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from kinlens.study.assignment import Trial
from kinlens.study.errors import StudyError
from kinlens.study.folder import Study, stimulus_name
from kinlens.study.responses import responses_in
from kinlens.study.store import Row, Store
from kinlens.tables import Table

RESPONSE_COLUMNS = (
    *("participant", "gender", "age", "relation", "region", "familiar", "is_kin", "said_kin"),
    *("machine", "trial", "response_ms", "views", "answered_at"),
    *("pair", "same_photo", "left", "right"),
)
PARTICIPANT_COLUMNS = ("participant", "gender", "age", "consented_at", "answered", "trials", "code")

Columns = dict[str, list[Any]]


def response_columns(study: Study) -> Columns:
    """Every answer, of people and then of models."""
    store = Store(study)
    # A model would answer a pair the same way every time, so it is its pairs that are resampled.
    models = [
        row | {"machine": row["model"], "participant": f"{row['model']}:{row['pair']}"}
        for row in store.model_answers()
    ]
    return _columns(
        [_described(study, row) for row in store.responses() + models], RESPONSE_COLUMNS
    )


def participant_columns(study: Study) -> Columns:
    return _columns(Store(study).participants(), PARTICIPANT_COLUMNS)


def study_responses(study: Study) -> pd.DataFrame:
    """The same as reading the exported table with `read_responses`."""
    columns = response_columns(study)
    if not columns["said_kin"]:
        raise StudyError(f"{study.folder}: no responses yet")
    text = {
        name: ["" if value is None else str(value) for value in values]
        for name, values in columns.items()
    }
    return responses_in(Table(study.folder, ",", text, list(range(len(columns["said_kin"])))))


def _described(study: Study, row: Row) -> Row:
    pair = study.design.pairs[row["pair"]]
    trial = Trial(row["pair"], row["region"], bool(row.get("swapped")))
    left, right = (stimulus_name(face, trial.region) for face in trial.faces(study.design.pairs))
    answers: Row = {name: bool(row[name]) for name in ("said_kin", "familiar") if name in row}
    return {
        **row,
        **answers,
        "relation": pair.relation.upper(),
        "is_kin": pair.is_kin,
        "same_photo": pair.same_photo,
        "left": left,
        "right": right,
    }


def _columns(rows: list[Row], names: Sequence[str]) -> Columns:
    return {name: [row.get(name) for row in rows] for name in names}
