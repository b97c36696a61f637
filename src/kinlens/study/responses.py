"""Read any table of responses, however its values are spelled."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from kinlens.errors import TableError
from kinlens.faces.regions import REGIONS
from kinlens.progress import log
from kinlens.study.folder import OLDEST
from kinlens.tables import Table, read_table
from kinlens.tables.words import RELATION_SPELLINGS, SEXES, YES_NO, is_blank, spelling

PEOPLE = "people"
REQUIRED = ("is_kin", "said_kin")
FACTORS = ("gender", "age", "relation", "region", "familiar", "observer")
AGE_BANDS = ("<30", "30-50", ">50")
MOST_LEVELS = 30

Spellings = Mapping[str, Iterable[str]]

_OTHER_REGION_NAMES = {
    "face": ("full face", "whole face", "full"),
    "t": ("t region",),
    "not-t": ("not-t region", "non-t"),
    "chin": ("lower face",),
    "binocular": ("eyes", "eye strip"),
}
# The levels that we know, in the order of the results. Any other value is a level of its own.
_LEVELS: dict[str, Spellings] = {
    "gender": {"female": ("f", *SEXES["f"]), "male": ("m", *SEXES["m"])},
    "age": dict.fromkeys(AGE_BANDS, ()),
    "relation": {code.upper(): names for code, names in RELATION_SPELLINGS.items()},
    "region": {region: _OTHER_REGION_NAMES[region] for region in REGIONS},
    "observer": {PEOPLE: ()},
}
_YEARS = re.compile(r"([-+]?\d+(?:[.,]\d*)?(?:e[-+]?\d+)?) *(?:y|yrs?|years?)?")
_AGE_RANGE = re.compile(r"\d\d?-\d\d\d?|\d\d\+|[<>]=?\d\d")


def read_responses(path: Path) -> pd.DataFrame:
    """Read a CSV file for `analyze`. Only the columns `is_kin` and `said_kin` are required."""
    return responses_in(read_table(path, REQUIRED))


def responses_in(table: Table) -> pd.DataFrame:
    """One row a response: `participant`, `is_kin`, `said_kin`, and each factor as a category."""
    table = _answered(table)
    if "participant" in table:
        participants = table.text("participant")
    else:
        log.warning("%s: no column participant, so each row counts as one person", table.path)
        participants = list(map(str, table.rows))
    flags = {name: table.flags(name) for name in REQUIRED}
    factors = {name: _factor(table, name) for name in FACTORS}
    return pd.DataFrame({"participant": participants, **flags, **factors})


def _answered(table: Table) -> Table:
    """Without the rows of skipped trials and instruction screens, which survey tools export too."""
    keep = (table.choices("said_kin", YES_NO, blank_ok=True) != "").tolist()
    if all(keep):
        return table
    if not any(keep):
        raise TableError(f"{table.path}: no row has an answer in said_kin")
    log.warning("%s: rows left out for want of an answer: %d", table.path, keep.count(False))
    columns = {name: list(compress(cells, keep)) for name, cells in table.columns.items()}
    return replace(table, columns=columns, rows=list(compress(table.rows, keep)))


def _factor(table: Table, name: str) -> pd.Categorical:
    if name == "familiar":
        said = table.choices(name, YES_NO, blank_ok=True) if name in table else [""] * len(table)
        return pd.Categorical.from_codes(pd.Index(YES_NO).get_indexer(said), list(YES_NO))
    # Not read from a column "observer", which is what many researchers call a participant.
    column = "machine" if name == "observer" else name
    cells = table.text(column, blank_ok=True) if column in table else [""] * len(table)
    codes, written = pd.factorize(np.array(cells, dtype=object))
    level_of = _age_band if name == "age" else _namer(_LEVELS[name])
    levels = []
    for cell in written:
        try:
            levels.append(level_of(cell) if not is_blank(cell) else None)
        except ValueError as error:
            raise table.error(cells.index(cell), name, str(error)) from None
    if name == "observer":
        levels = [level or PEOPLE for level in levels]
    found = set(filter(None, levels))
    if len(found) > MOST_LEVELS:
        raise TableError(
            f"{table.path}: column {column} has {len(found)} different values; "
            f"the limit is {MOST_LEVELS}"
        )
    order = [*_LEVELS[name], *sorted(found - set(_LEVELS[name]))]
    return pd.Categorical(levels, order)[codes]


def _namer(spellings: Spellings) -> Callable[[str], str]:
    """Names a cell's level. A level that we do not know keeps the first spelling that we meet."""
    known = {spelling(word): key for key, words in spellings.items() for word in (key, *words)}
    return lambda cell: known.setdefault(spelling(cell), " ".join(cell.split()))


def _age_band(cell: str) -> str:
    """The paper's band for an age in years. A band such as 18-24 stays as it is."""
    plain = re.sub(r"[\u2010-\u2015]|\bto\b", "-", unicodedata.normalize("NFKC", cell).casefold())
    if years := _YEARS.fullmatch(plain):
        age = float(years[1].replace(",", "."))
        if 0 < age <= OLDEST:
            return AGE_BANDS[(age >= 30) + (age >= 51)]
    band = "".join(plain.replace("under", "<").replace("over", ">").split())
    if not _AGE_RANGE.fullmatch(band):
        raise ValueError(f"expected 1 to {OLDEST} years or a band like 30-50, found {cell[:40]!r}")
    return band
