"""An analysis as text for a terminal."""

from collections.abc import Iterator, Sequence

from kinlens.study.analysis import TOP, Analysis
from kinlens.study.comparisons import Comparison
from kinlens.study.groups import FEWEST_PARTICIPANTS, Group, Interval

LEVEL = 0.05
_MEASURE_NAMES = {"d_prime": "d'", "accuracy": "accuracy"}


def describe(analysis: Analysis) -> str:
    sections = (_groups(analysis), _differences(analysis.comparisons), _regions(analysis))
    return "\n\n".join(filter(None, map("\n".join, sections)))


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _span(interval: Interval | None, form: str) -> str:
    return "-" if interval is None else f"{interval[0]:{form}} to {interval[1]:{form}}"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first column to the left, and the figures to the right."""
    widths = [max(map(len, column)) for column in zip(*(r for r in rows if r[1:]), strict=True)]
    for name, *figures in rows:
        cells = (figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=False))
        yield "  ".join([name.ljust(widths[0]), *cells]).rstrip()


def _group_row(name: str, group: Group) -> list[str]:
    entropies = (group.kin_entropy, group.non_kin_entropy, group.total_entropy)
    return [
        name,
        f"{group.n:,}",
        _number(group.d_prime, ".4f"),
        _span(group.d_prime_interval, ".2f"),
        *(f"{entropy:.4f}" for entropy in entropies),
        f"{group.accuracy:.2%}",
        _span(group.accuracy_interval, ".1%"),
    ]


def _groups(analysis: Analysis) -> Iterator[str]:
    rows = [["", "n", "d'", "95%", "kin", "non-kin", "total", "accuracy", "95%"]]
    if analysis.overall:
        yield f"Participants: {analysis.overall.participants:,}. Responses: {analysis.overall.n:,}."
        rows.append(_group_row("all", analysis.overall))
    factor = None
    for group in analysis.groups:
        rows += [[group.factor]] if group.factor != factor else []
        rows.append(_group_row(f"  {group.level}", group))
        factor = group.factor
    yield from _aligned(rows)
    yield "Kin, non-kin and total are entropies in bits."
    yield f"Intervals resample participants (or a model's pairs), and need {FEWEST_PARTICIPANTS}."
    yield analysis.correction


def _differences(comparisons: list[Comparison]) -> Iterator[str]:
    notable = [
        test
        for test in comparisons
        if any(p is not None and p < LEVEL for p in (test.p, test.p_holm))
    ]
    if comparisons:
        yield f"Differences with a p under {LEVEL}: {len(notable)} of {len(comparisons)}."
    if not notable:
        return
    rows = [
        [
            f"{test.factor}, {_MEASURE_NAMES[test.measure]}: {test.a} - {test.b}",
            f"{test.difference:+.3f}",
            _span(test.interval, "+.3f"),
            _number(test.z, ".2f"),
            *(
                "<0.001" if p is not None and p < 0.001 else _number(p, ".3f")
                for p in (test.p, test.p_holm)
            ),
        ]
        for test in notable
    ]
    yield from _aligned([["", "by", "95%", "z", "p", "Holm p"], *rows])
    yield "z and p are the paper's test. Rely on Holm p, which allows for many comparisons"
    yield "and for several responses from one participant."


def _regions(analysis: Analysis) -> Iterator[str]:
    rows = [
        [f"{place}. {rank.region}", f"{rank.d_prime:.4f}", _number(rank.in_top_three, ".0%")]
        for place, rank in enumerate(analysis.region_ranking, start=1)
    ]
    if rows:
        yield from _aligned([["Regions", "d'", f"resamples in the top {TOP}"], *rows])
    if analysis.top_regions:
        yield f"To train on the best: kinlens train --regions {','.join(analysis.top_regions)}"
