"""The ways that people spell a value in a table."""

import re
import unicodedata

from kinlens.relations import RELATIONS

BLANKS = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"})
YES_NO = {"yes": ("y", "true", "t", "1", "1.0"), "no": ("n", "false", "f", "0", "0.0")}
SEXES = {"f": ("female", "woman", "w", "girl"), "m": ("male", "man", "boy")}
RELATION_SPELLINGS: dict[str, tuple[str, ...]] = {
    **{code: (name,) for code, name in RELATIONS.items()},
    "fd": ("father-daughter", "father-dau"),
    "md": ("mother-daughter", "mother-dau"),
    "bb": ("brother-brother", "brothers"),
    "bs": ("brother-sister", "sister-brother", "sb", "sibs"),
    "ss": ("sister-sister", "sisters"),
}


def spelling(text: str) -> str:
    """What is left of a name or a word without its case, spaces and punctuation.

    >>> spelling(" Face Score ") == spelling("face_score") == spelling("faceScore")
    True
    """
    plain = unicodedata.normalize("NFKC", text).casefold()
    # The sign and the point stay in a number, so that -1 is not 1 and 1.0 is not 10.
    return re.sub(r"(?!^-\d)(?!(?<=\d)[.,]\d)[^\w<>]|_", "", plain.strip()).replace(",", ".")


def is_blank(text: str) -> bool:
    return text.strip().casefold() in BLANKS
