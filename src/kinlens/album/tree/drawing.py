"""The confirmed tree as an SVG that stands alone: a row for each generation."""

import base64
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from statistics import fmean

import numpy as np

from kinlens.album.store import Album
from kinlens.album.tree.pedigree import Individual, Pedigree, Union
from kinlens.album.tree.storage import load_tree

COLUMN, ROW, RADIUS, MARGIN = 132, 190, 36, 16
INK, LINE, BLANK = "#1f2933", "#7b8794", "#e4e7eb"
SWEEPS = 12

Point = tuple[float, float]


def tree_svg(album: Album, *, faces: bool = True) -> str:
    with album.reading() as db:
        pedigree = load_tree(album, db)
        query = "SELECT individual, jpeg FROM people JOIN crops ON face = cover"
        return draw(
            pedigree, dict(db.execute(f"{query} WHERE individual NOT NULL")) if faces else {}
        )


def draw(pedigree: Pedigree, portraits: dict[str, bytes]) -> str:
    at = {
        each: (MARGIN + (x + 0.5) * COLUMN, MARGIN + RADIUS + y * ROW)
        for each, (x, y) in lay_out(pedigree).items()
    }
    width = round(max((x for x, _ in at.values()), default=0) + COLUMN / 2 + MARGIN)
    height = round(max((y for _, y in at.values()), default=0) + RADIUS + 56 + MARGIN)
    unions = sorted(pedigree.unions.values(), key=lambda u: [at[c][::-1] for c in u.children])
    lines = (line for lane, union in enumerate(unions) for line in _lines(union, at, lane % 4))
    people = (
        _portrait(each, at[key], portraits.get(key)) for key, each in pedigree.individuals.items()
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" '
            f'text-anchor="middle" fill="{INK}" role="img"><title>Family tree</title>',
            f'<clipPath id="portrait"><circle r="{RADIUS}"/></clipPath>',
            '<rect width="100%" height="100%" fill="white"/>',
            f'<g fill="none" stroke="{LINE}" stroke-width="1.5">',
            *lines,
            "</g>",
            *people,
            "</svg>\n",
        ]
    )


def lay_out(pedigree: Pedigree) -> dict[str, Point]:
    """Each individual's column and row. Unconnected branches stand side by side, largest first."""
    places: dict[str, Point] = {}
    left = 0.0
    for level in sorted(pedigree.generations, key=len, reverse=True):
        columns = _columns(pedigree, level)
        shift = left - min(columns.values())
        places |= {each: (x + shift, level[each]) for each, x in columns.items()}
        left = max(columns.values()) + shift + 1.25
    return places


def _columns(pedigree: Pedigree, level: dict[str, int]) -> dict[str, float]:
    """Couples move as blocks, towards their parents and then their children, a row at a time."""
    rows = defaultdict(list)
    for block in _couples(pedigree, level):
        rows[level[block[0]]].append(block)
    x = {each: float(i) for row in rows.values() for i, each in enumerate(sum(row, []))}  # noqa: RUF017

    def children(each: str) -> list[str]:
        return [child for u in pedigree.unions_of[each] for child in u.children + u.adopted]

    def pull(block: list[str], downwards: bool) -> float:
        kin = [
            x[other]
            for each in block
            for other in (pedigree.parents if downwards else children)(each)
        ]
        return (min(kin) + max(kin)) / 2 if kin else fmean(x[each] for each in block)

    for sweep in range(SWEEPS):
        downwards = sweep % 2 == 0
        for _, row in sorted(rows.items(), reverse=not downwards):
            if downwards:
                row.sort(key=lambda block: pull(block, True))
                for block in row:  # each partner on the side of their own parents
                    if pull(block[:1], True) > pull(block[-1:], True) and all(
                        map(pedigree.parents, block)
                    ):
                        block.reverse()
            for block, start in zip(
                row, _pack([pull(b, downwards) for b in row], row), strict=True
            ):
                x |= {each: start + i for i, each in enumerate(block)}
    return x


def _couples(pedigree: Pedigree, level: dict[str, int]) -> Iterator[list[str]]:
    """Partners side by side, someone with two between them. The eldest come first."""
    seen = set()
    for first in sorted(level, key=lambda each: pedigree.individuals[each].born or 9999):
        if first in seen:
            continue
        block, waiting = [first], [first]
        seen.add(first)
        while waiting:
            current = waiting.pop()
            for partner in (p for union in pedigree.unions_of[current] for p in union.partners):
                if partner not in seen and level[partner] == level[first]:
                    block.insert(0 if current == block[0] != block[-1] else len(block), partner)
                    seen.add(partner)
                    waiting.append(partner)
        yield block


def _pack(centres: list[float], blocks: list[list[str]]) -> list[float]:
    """Where each block starts: as near to its centre as it can be, in order and without overlap."""
    from scipy.optimize import isotonic_regression

    widths = np.array([len(block) for block in blocks])
    before = np.cumsum(widths) - widths
    wanted = np.array(centres) - (widths - 1) / 2 - before
    return (isotonic_regression(wanted, weights=widths).x + before).tolist()


def _lines(union: Union, at: dict[str, Point], lane: int) -> Iterator[str]:
    partners = [at[each] for each in union.partners]
    children = union.children + union.adopted
    if len(partners) == 2:
        (x1, y1), (x2, y2) = partners
        arch = 0 if abs(x1 - x2) < 1.5 * COLUMN else 3 * RADIUS  # over those who stand between
        middle = f"{(x1 + x2) / 2:.0f} {y1 - arch:.0f}"
        yield f'<path d="M{x1:.0f} {y1:.0f}Q{middle} {x2:.0f} {y2:.0f}"/>'
    if not children:
        return
    bus = min(at[each][1] for each in children) - RADIUS - 14 - 8 * lane
    stem = fmean(x for x, _ in partners or [at[each] for each in children])
    if partners:
        top = partners[0][1] + (0 if len(partners) == 2 else RADIUS + 56)
        yield f'<path d="M{stem:.0f} {top:.0f}V{bus:.0f}"/>'
    for each in children:
        dashes = ' stroke-dasharray="4 4"' if each in union.adopted else ""
        yield f'<path d="M{stem:.0f} {bus:.0f}H{at[each][0]:.0f}V{at[each][1]:.0f}"{dashes}/>'


def _portrait(individual: Individual, at: Point, jpeg: bytes | None) -> str:
    parts = [f"<title>{escape(individual.name)}</title>", f'<circle r="{RADIUS}" fill="{BLANK}"/>']
    if jpeg:
        data = base64.b64encode(jpeg).decode()
        parts.append(
            f'<image x="-{RADIUS}" y="-{RADIUS}" width="{2 * RADIUS}" height="{2 * RADIUS}" '
            f'clip-path="url(#portrait)" href="data:image/jpeg;base64,{data}"/>'
        )
    lines = textwrap.wrap(individual.name, 17, max_lines=2, placeholder="…")
    lines += [f"b. {individual.born}"] if individual.born else []
    parts += [
        f'<text y="{RADIUS + 17 + 16 * i}">{escape(line)}</text>' for i, line in enumerate(lines)
    ]
    return f'<g transform="translate({at[0]:.0f} {at[1]:.0f})">{"".join(parts)}</g>'
