"""Pairs as tables: out to another system, and back with its scores."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kinlens.arrays import Floats, Strings
from kinlens.datasets.dataset import KinDataset, Pairs
from kinlens.errors import TableError
from kinlens.evaluation.protocols import Protocol, with_folds
from kinlens.evaluation.scoring import Scored, thresholded
from kinlens.tables import Table, read_table
from kinlens.tables.words import RELATION_SPELLINGS, YES_NO, folded, meanings, spelling

KIN = {"yes": (*YES_NO["yes"], "kin"), "no": (*YES_NO["no"], "non-kin")}


def short_names(dataset: KinDataset) -> list[str]:
    """Each picture's path below the folder that holds them all."""
    top = os.path.commonpath(dataset.paths)
    return [path.relative_to(top).as_posix() for path in dataset.paths]


def pair_columns(protocol: Protocol, names: Sequence[str] | None) -> dict[str, Iterable[Any]]:
    """The protocol's pairs, with the pictures under these names."""
    pairs = protocol.pairs
    sides = {"a": pairs.a, "b": pairs.b}
    return {
        **({side: [names[i] for i in sides[side]] for side in sides} if names else {}),
        "kin": pairs.kin,
        "relation": pairs.relation,
        "fold": pairs.fold + 1,
        "family_a": protocol.families[:, 0],
        "family_b": protocol.families[:, 1],
        **({} if protocol.shared is None else {"same_photo": protocol.shared}),
    }


def scores_for(path: Path, dataset: KinDataset, protocol: Protocol) -> Scored:
    """Look up each of the protocol's pairs in a table with columns `a`, `b` and a score."""
    table = read_table(path, ("a", "b"))
    names = short_names(dataset)
    # As many trailing parts of a path as it takes to tell the pictures apart.
    depths = range(1, max(name.count("/") for name in names) + 2)
    depth = next((d for d in depths if len({_tail(n, d) for n in names}) == len(names)), depths[-1])
    tails = [_tail(path.as_posix(), depth) for path in dataset.paths]
    given: dict[tuple[str, str], int] = {}
    scores, log10_lr = _read_scores(table)
    values = scores if log10_lr is None else np.column_stack([scores, log10_lr])
    for index, (a, b) in enumerate(zip(table.text("a"), table.text("b"), strict=True)):
        first = given.setdefault((_tail(a, depth), _tail(b, depth)), index)
        # Lists repeat some pairs, and a second run of a network may differ in its last digits.
        if first != index and not np.allclose(values[first], values[index], 0.01, 0.001):
            raise table.error(index, "a", f"row {table.rows[first]} gives this pair another score")
    rows = []
    for a, b in zip(protocol.pairs.a, protocol.pairs.b, strict=True):
        row = given.get((tails[a], tails[b]), given.get((tails[b], tails[a])))
        if row is None:
            raise TableError(
                f"{path}: no score for {names[a]} and {names[b]}; "
                "--list-pairs prints every pair that needs one"
            )
        rows.append(row)
    ratios = None if log10_lr is None else log10_lr[rows]
    return thresholded(path.name, protocol, scores[rows], ratios)


def labelled_scores(path: Path, seed: int = 0) -> Scored:
    """A table that needs no data set, as it says itself which pairs are `kin`."""
    table = read_table(path, ("kin",))
    scores, log10_lr = _read_scores(table)
    rows, unknown = np.arange(len(table)), np.full(len(table), "")
    if "family_a" in table or "family_b" in table:
        families = np.column_stack([_labels(table, "family_a"), _labels(table, "family_b")])
        caveat = ""
    else:
        families = np.column_stack([rows, rows]).astype(str)
        caveat = "; with no family_a and family_b, each pair counts as a family"
    fold = np.unique(_labels(table, "fold") if "fold" in table else unknown, return_inverse=True)[1]
    relation = _relations(table) if "relation" in table else unknown
    pairs = Pairs(rows, rows, table.choices("kin", KIN) == "yes", relation, fold)
    pairs, folds = with_folds(pairs, families, np.random.default_rng(seed))
    shared = table.flags("same_photo") if "same_photo" in table else None
    protocol = Protocol("table", path.name, pairs, families, unknown, shared, folds + caveat)
    return thresholded(path.name, protocol, scores, log10_lr)


def _read_scores(table: Table) -> tuple[Floats, Floats | None]:
    """The scores, with kin high, and the likelihood ratios if there are any."""
    log10_lr = table.numbers("log10_lr") if "log10_lr" in table else None
    if "score" in table:
        return table.numbers("score"), log10_lr
    if "distance" in table:
        return -table.numbers("distance"), log10_lr
    if log10_lr is None:
        raise TableError(f"{table.path}: no column score, distance or log10_lr")
    return log10_lr, log10_lr


def _tail(path: str, depth: int) -> str:
    return folded("/".join(path.replace("\\", "/").split("/")[-depth:]))


def _labels(table: Table, column: str) -> Strings:
    return np.array([folded(label).removesuffix(".0") for label in table.text(column)])


def _relations(table: Table) -> Strings:
    """Our code for a relation that we know, and the user's own word for any other."""
    known = meanings(RELATION_SPELLINGS)
    cells = table.text("relation", blank_ok=True)
    read = {cell: known.get(spelling(cell), folded(cell)) for cell in set(cells)}
    return np.array([read[cell] for cell in cells])
