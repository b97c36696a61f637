"""The names of relations. In a pair, the elder generation comes first."""

from typing import Literal

Kind = Literal["parent", "sibling", "grandparent"]

RELATIONS = {
    "fs": "father-son",
    "fd": "father-daughter",
    "ms": "mother-son",
    "md": "mother-daughter",
    "pc": "parent-child",
    "bb": "brother-brother",
    "bs": "brother-sister",
    "ss": "sister-sister",
    "gfgs": "grandfather-grandson",
    "gfgd": "grandfather-granddaughter",
    "gmgs": "grandmother-grandson",
    "gmgd": "grandmother-granddaughter",
}
PAPER_RELATIONS = ("fs", "fd", "ms", "md", "bb", "bs", "ss")
KINDS: dict[str, Kind] = {
    **dict.fromkeys(("fs", "fd", "ms", "md", "pc"), "parent"),
    **dict.fromkeys(("bb", "bs", "ss"), "sibling"),
    **dict.fromkeys(("gfgs", "gfgd", "gmgs", "gmgd"), "grandparent"),
}

# Members of one family who share no blood.
SPOUSE = "spouse"
IN_LAW = "in-law"
