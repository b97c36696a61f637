"""Fits and evaluations as text."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from kinlens.arrays import Bools, Floats
from kinlens.boosting.fusion import Fusion
from kinlens.boosting.guard import FEWEST_RELATIVES
from kinlens.boosting.results import RATES, Estimate, Evaluation, impostors_needed
from kinlens.scores.rates import threshold_at


def describe_guard(fusion: Fusion, marked: int) -> str:
    guard = fusion.booster_.guard
    if guard is None:
        why = "the guard is off" if marked else "no row is marked relative_impostor"
        return (
            f"Fitted the plain rule, as {why}. It can accept more of the claimed person's "
            "relatives than the face matcher alone does."
        )
    if guard.strength == 0:
        why = (
            f"no boost accepted as few of the {marked:,} relative impostors as the face matcher"
            if fusion.booster_.against_relatives
            else f"a guard needs {FEWEST_RELATIVES} relative impostors with a kin score"
        )
        return f"Kin scores are not used, as {why}. --plain boosts regardless."
    return f"Fitted to accept no more of the {marked:,} relative impostors than the face matcher."


def describe_thresholds(fusion: Fusion, rows: Floats, genuine: Bools, relative: Bools) -> str:
    """Where to cut the boosted score, and who passes there, on the rows that were fitted."""
    scale = fusion.booster_.against_strangers.face.scale
    face, boosted = scale(rows[:, 0]), fusion.decision_function(rows)
    groups = {"True accepts": genuine} | (
        {"Relatives accepted": relative} if relative.any() else {}
    )
    strangers = int((~genuine & ~relative).sum())
    lines = [["False accepts", "Threshold", *groups]]
    for rate in RATES:
        if strangers >= impostors_needed(rate):
            before, after = (
                threshold_at(scores[~relative], genuine[~relative], rate)
                for scores in (face, boosted)
            )
            shares = (
                f"{np.mean(face[group] > before):.1%} -> {np.mean(boosted[group] > after):.1%}"
                for group in groups.values()
            )
            lines.append([_percent(rate), f"{after:.4f}", *shares])
    table = ["On the rows fitted, face alone -> boosted:", _table(lines)] if lines[1:] else []
    return "\n".join([*table, *_too_few(strangers)])


def describe_evaluation(result: Evaluation) -> str:
    trials = result.trials
    relatives = trials["enrolled_relative"] + trials["other_relative"]
    parts = [
        f"{result.dataset}: {result.people} people of {result.families} families, with "
        f"{'raw' if result.raw_kin else 'normalised'} kin scores from {result.model}.\n"
        f"Splits averaged: {result.splits}. A split tests "
        f"{trials['genuine']:,} genuine claims, {trials['stranger']:,} by strangers and "
        f"{relatives:,} by relatives."
    ]
    for title, group in (("True accepts", "genuine"), ("Relatives accepted", "relatives")):
        marks = ("" if point.supported else "*" for point in result.systems[0].points)
        rates = (f"at {_percent(rate)}{mark}" for rate, mark in zip(RATES, marks, strict=True))
        lines = [["Matcher", "Fusion", *rates]]
        for system in result.systems:
            cells = (
                _interval(point.accepted[group], "")
                if system.fusion == "alone"
                else f"{_value(point.accepted[group].value)}  {_interval(point.change[group], '+')}"
                for point in system.points
            )
            lines.append([system.matcher, system.fusion, *cells])
        parts.append(f"{title}, %, at a share of strangers accepted\n{_table(lines)}")
    notes = [
        "A signed figure is the change from the matcher alone. Brackets are 95% intervals.",
        "A plain fusion has no guard against relatives.",
        *(f"* {line}" for line in _too_few(trials["stranger"])),
    ]
    return "\n\n".join([*parts, "\n".join(notes)])


def _too_few(strangers: int) -> list[str]:
    return [
        f"Too few impostors to support {_percent(rate)} false accepts: "
        f"it takes {impostors_needed(rate):,}, and there are {strangers:,}."
        for rate in RATES
        if strangers < impostors_needed(rate)
    ]


def _percent(rate: float) -> str:
    return f"{100 * rate:g}%"


def _value(rate: float) -> str:
    return "   -" if isnan(rate) else f"{100 * rate:4.1f}"


def _interval(estimate: Estimate, sign: str) -> str:
    if isnan(estimate.value):
        return "" if sign else _value(estimate.value)
    value, low, high = (100 * each for each in (estimate.value, estimate.low, estimate.high))
    return f"{value:{sign}4.1f} [{low:z.1f}, {high:z.1f}]"


def _table(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("   ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
