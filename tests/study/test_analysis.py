import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kinlens.faces.regions import REGIONS
from kinlens.scores.intervals import interval
from kinlens.study.analysis import analyze
from kinlens.study.errors import StudyError
from kinlens.study.groups import RESAMPLES
from kinlens.study.report import plot_groups, write_report
from kinlens.study.responses import read_responses
from kinlens.study.text import describe

SKILL = dict(zip(REGIONS, (0.7, 0.5, 0.8, 0.9, 0.5), strict=True))


@pytest.fixture
def table():
    rng = np.random.default_rng(1)
    who, region = np.repeat(np.arange(60), 20), np.tile(REGIONS, 240)
    is_kin = rng.random(len(who)) < 0.5
    right = rng.random(len(who)) < [SKILL[name] for name in region]
    return pd.DataFrame(
        {
            "participant": [f"p{number:02d}" for number in who],
            "gender": np.where(who % 2, "female", "male"),
            "region": region,
            "is_kin": is_kin,
            "said_kin": is_kin == right,
        }
    )


@pytest.fixture
def analysed(csv_file):
    return lambda table, *by: analyze(read_responses(csv_file(table.to_csv(index=False))), by)


def test_two_factors_match_a_plain_count(table, analysed):
    result = analysed(table, ("gender", "region"))
    crossed = {group.level: group for group in result.groups if group.factor == "gender+region"}
    assert len(crossed) == 10
    for (gender, region), rows in table.groupby(["gender", "region"]):
        group = crossed[f"{gender}+{region}"]
        assert (group.n, group.participants) == (len(rows), 30)
        assert group.accuracy == pytest.approx((rows.is_kin == rows.said_kin).mean())
        assert group.hit_rate == pytest.approx(rows.said_kin[rows.is_kin].mean())
    compared = {(test.a, test.b) for test in result.comparisons}
    assert ("female+face", "male+face") in compared
    assert ("female+face", "male+t") not in compared


def test_intervals_match_resampling_the_rows_of_participants(table, analysed):
    right = (table.is_kin == table.said_kin).to_numpy()
    who = table.participant.to_numpy(str)
    expected = interval(lambda rows: right[rows].mean(), who, resamples=RESAMPLES)
    assert analysed(table).overall.accuracy_interval == pytest.approx(expected)


def test_repeating_every_answer_fools_only_the_papers_test(table, analysed):
    once, nine_times = (analysed(pd.concat([table] * n)).comparisons[0] for n in (1, 9))
    assert nine_times.z == pytest.approx(3 * once.z)
    assert nine_times.p_resampled == pytest.approx(once.p_resampled)
    assert nine_times.interval == pytest.approx(once.interval)


def test_holm_corrects_within_a_factor_and_measure(table, analysed):
    tests = [
        t for t in analysed(table).comparisons if (t.factor, t.measure) == ("region", "d_prime")
    ]
    best = min(tests, key=lambda test: test.p_resampled)
    assert best.p_holm / best.p_resampled == pytest.approx(10)
    assert best.p_holm < 0.001
    assert next(t for t in tests if (t.a, t.b) == ("t", "binocular")).p_holm > 0.05


def test_regions_are_ranked_for_training(table, analysed):
    result = analysed(table)
    assert result.top_regions == ["chin", "not-t", "face"]
    assert sum(rank.in_top_three for rank in result.region_ranking) == pytest.approx(3, abs=0.01)
    assert describe(result).endswith("kinlens train --regions chin,not-t,face")
    assert analysed(table.replace("chin", "mouth")).top_regions[:2] == ["not-t", "face"]


def test_a_model_leaves_the_peoples_rows_alone(table, analysed):
    model = table.assign(machine="perfect", said_kin=table.is_kin, gender="")
    alone, together = analysed(table), analysed(pd.concat([model, table]))
    assert together.overall == alone.overall
    assert together.groups[: len(alone.groups)] == alone.groups
    observers = {g.level: g.accuracy for g in together.groups if g.factor == "observer"}
    assert observers == {"people": alone.overall.accuracy, "perfect": 1}
    assert analysed(model).overall is None


def test_too_few_responses_give_no_figure_rather_than_a_wrong_one(table, analysed):
    result = analysed(table.head(1))
    assert (result.overall.d_prime, result.overall.accuracy_interval) == (None, None)
    assert result.top_regions == result.comparisons == []
    assert "kinlens train" not in describe(result)


@pytest.mark.parametrize("split", [("gender", "height"), ("age", "region"), ("region", "region")])
def test_an_impossible_split_is_refused(table, analysed, split):
    with pytest.raises(StudyError, match="cannot split by"):
        analysed(table, split)


def test_the_plot_shows_each_value_and_interval(table, analysed):
    group = analysed(table).groups[0]
    d_prime = plot_groups([group, replace(group, d_prime=None)]).axes[0]
    points = [line.get_xydata().tolist() for line in d_prime.lines if line.get_marker() == "o"]
    assert points == [[[group.d_prime, 1]]]
    assert tuple(d_prime.collections[0].get_segments()[0][:, 0]) == group.d_prime_interval


def test_level_names_stay_text_in_a_report(table, analysed, tmp_path):
    result = analysed(table.replace("chin", r"=$\oops$"), ("gender", "region"))
    write_report(result, tmp_path / "report")
    written = {path.name for path in (tmp_path / "report").iterdir()}
    assert written == {"groups.csv", "comparisons.csv", "groups.png", "gender+region.png"}
    rows = list(csv.DictReader((tmp_path / "report/groups.csv").read_text().splitlines()))
    assert r"'=$\oops$" in [row["level"] for row in rows]
    assert float(rows[0]["d_prime_high"]) == result.overall.d_prime_interval[1]
