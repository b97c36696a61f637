"""table2.csv holds the paper's printed figures, beside rates that were solved for to give them."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from kinlens.study import measures

with Path(__file__).with_name("table2.csv").open() as file:
    PRINTED = list(csv.DictReader(file))
FIGURES = ("d_prime", "kin_entropy", "non_kin_entropy", "total_entropy", "accuracy")
RATES = ("kin_share", "hit_rate", "false_alarm_rate")


def confusion(row):
    kin, hit, false_alarm = (float(row[name]) for name in RATES)
    return np.array([[hit, 1 - hit], [false_alarm, 1 - false_alarm]]) * [[kin], [1 - kin]]


def test_the_rates_give_every_printed_figure_to_its_last_digit():
    counts = np.array([confusion(row) for row in PRINTED]) * 1e6
    found = np.column_stack(
        [
            measures.d_prime(counts),
            measures.entropies(counts),
            measures.total_entropy(counts),
            measures.accuracy(counts),
        ]
    )
    printed = [[float(row[name]) for name in FIGURES] for row in PRINTED]
    np.testing.assert_allclose(found, printed, rtol=0, atol=0.0001)
    assert (found.round(4) == printed).sum() == 81


def test_simulated_responses_give_all_17_rows(cli, csv_file):
    factors = ("gender", "age", "relation", "region")
    lines = [",".join(["participant", *factors, "is_kin", "said_kin\n"])]
    for row in PRINTED:
        levels = ",".join(row["level"] if name == row["factor"] else "" for name in factors)
        for (kin, said), share in np.ndenumerate(confusion(row)):
            lines += [f"simulated,{levels},{1 - kin},{1 - said}\n"] * round(share * 50_000)

    result = json.loads(cli("study", "analyze", csv_file("".join(lines)), "--json").out)

    groups = {(group["factor"], group["level"]): group for group in result["groups"]}
    assert len(groups) == len(PRINTED) == 17
    for row in PRINTED:
        group = groups[row["factor"], row["level"]]
        assert group["n"] == pytest.approx(50_000, abs=2)
        for name in RATES + FIGURES:
            assert group[name] == pytest.approx(float(row[name]), abs=0.00015), (row, name)
    assert result["top_regions"] == ["face", "not-t", "t"]
