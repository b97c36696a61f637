"""The tree as a GEDCOM document. Lines that kinlens has no use for are kept as they came."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import IO

import charset_normalizer
from gedcom_lite import GedcomDocument, Structure, decode_ansel, parse_date_value

from kinlens.album.errors import TreeError
from kinlens.album.people import Sex
from kinlens.album.tree.pedigree import ANY_YEAR, Individual, Pedigree, Union, Years

LARGEST_FILE = 50_000_000
EMPTY = """0 HEAD
1 SOUR kinlens
1 SUBM @U1@
1 GEDC
2 VERS 5.5.1
2 FORM LINEAGE-LINKED
1 CHAR UTF-8
0 @U1@ SUBM
1 NAME kinlens
0 TRLR
"""
PARTNERS = ("HUSB", "WIFE")
SEXES: dict[str, Sex] = {"F": "f", "M": "m"}
NOT_BY_BIRTH = re.compile(r"adop|foster|step|seal|guard|other|related|private", re.IGNORECASE)
ABOUT = 5  # years either way
SLASH = "\N{DIVISION SLASH}"  # stands in for "/", which would start a surname
LATIN = re.compile(r"ANSI|ASCII|(IBM.)?WINDOWS|.*1252|ISO.?8859.1|LATIN.?1")
CHARSET = re.compile(r"^1 CHAR .*\n(2 .*\n)*", re.MULTILINE)
LINE = re.compile(r"(?P<level>\d{1,2}) (@[^@]+@ )?(?P<tag>[A-Z_]\w*)( .*)?", re.DOTALL)


class Gedcom:
    def __init__(self, text: str = EMPTY) -> None:
        self.document = GedcomDocument.parse(text.encode())

    @classmethod
    def read(cls, file: IO[bytes], name: str) -> "Gedcom":
        """A file from another program, in ANSEL, UTF-8, UTF-16 or Windows' Latin alphabet."""
        content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise TreeError(f"{name}: larger than the limit of {LARGEST_FILE // 10**6} MB")
        lines = list(_lines(_decode(content, name), name))
        if lines[-1].strip() != "0 TRLR":
            raise TreeError(f"{name}: the file is cut short, as it does not end with 0 TRLR")
        tree = cls(CHARSET.sub("1 CHAR UTF-8\n", "\n".join(lines) + "\n", count=1))
        if tree.document.parse_warnings:
            raise TreeError(f"{name}: {tree.document.parse_warnings[0]}")
        try:
            tree.pedigree().elders_first()
        except TreeError as error:
            raise TreeError(f"{name}: {error}") from None
        return tree

    def text(self) -> str:
        return self.document.write().decode()

    def pedigree(self) -> Pedigree:
        records = [each for each in self.document.records if each.xref]
        individuals = {each.xref: _individual(each) for each in records if each.tag == "INDI"}
        unions, born = {}, set[str]()
        for family in (each for each in records if each.tag == "FAM"):
            lines = [each for each in family.children if _value(each) in individuals]
            partners = dict.fromkeys(_value(each) for each in lines if each.tag in PARTNERS)
            listed = {_value(each): each for each in lines if each.tag == "CHIL"}
            # Two parents at most: of several sets of birth parents, the first stands.
            children = [c for c, line in listed.items() if c not in born and self._by_birth(line)]
            born.update(children)
            adopted = tuple(child for child in listed if child not in children)
            unions[family.xref] = Union(family.xref, tuple(partners)[:2], tuple(children), adopted)
        return Pedigree(individuals, unions)

    def add_individual(self, name: str, born: int | None, sex: Sex | None) -> str:
        record = self.document.add_record("INDI")
        record.add_child("NAME", self._escaped(name))
        self.describe(record.xref, born, sex)
        return record.xref

    def describe(self, individual: str, born: int | None, sex: Sex | None) -> None:
        record = self.document.xrefs[individual]
        if sex:
            _line(record, "SEX").set_payload(sex.upper())
            for link in record.find_all_children("FAMS"):
                self._seat(_value(link))
        if born and born != _individual(record).born:
            _line(_line(record, "BIRT"), "DATE").set_payload(str(born))

    def clear(self, individual: str, *, born: bool, sex: bool) -> None:
        record = self.document.xrefs[individual]
        if sex and (line := record.find("SEX")):
            line.remove()
        if born and (birth := record.find("BIRT")):
            birth.children = [each for each in birth.children if each.tag != "DATE"]
            if not birth.children:
                birth.remove()

    def rename(self, individual: str, old: str, new: str) -> None:
        """Only a name that kinlens wrote. One from the user's own file stays."""
        line = _line(self.document.xrefs[individual], "NAME")
        if line.payload in (None, self._escaped(old)):
            line.set_payload(self._escaped(new))

    def blank(self, individual: str) -> None:
        record = self.document.xrefs[individual]
        record.children = [each for each in record.children if each.tag in ("FAMC", "FAMS")]

    def add_union(self) -> str:
        return self.document.add_record("FAM").xref

    def add_partner(self, union: str, individual: str) -> None:
        family = self.document.xrefs[union]
        family.add_child("WIFE" if family.find("HUSB") else "HUSB", individual)
        self.document.xrefs[individual].add_child("FAMS", union)
        self._seat(union)

    def add_child(self, union: str, individual: str) -> None:
        self.document.xrefs[union].add_child("CHIL", individual)
        self.document.xrefs[individual].add_child("FAMC", union)

    def leave(self, union: str, individual: str) -> None:
        """A union that then joins no one, and says nothing else, goes too."""
        for holder, pointer in ((union, individual), (individual, union)):
            record = self.document.xrefs[holder]
            record.children = [each for each in record.children if _value(each) != pointer]
        lines = self.document.xrefs[union].children
        if len(lines) <= 1 and all(each.tag in (*PARTNERS, "CHIL") for each in lines):
            for pointer in self.document.inbound_pointers(union):
                pointer.remove()
            self.document.remove_record(union)

    def drop_if_bare(self, individual: str) -> None:
        """Remove a record that holds no more than kinlens itself writes."""
        lines = list(self.document.xrefs[individual].walk())[1:]
        bare = all(each.tag in ("NAME", "SEX", "BIRT", "DATE") for each in lines)
        ours = not any("/" in _value(each) for each in lines)
        if bare and ours and not self.document.inbound_pointers(individual):
            self.document.remove_record(individual)

    def _seat(self, union: str) -> None:
        """GEDCOM has only HUSB and WIFE for partners. Swap them where a known sex says so."""
        family = self.document.resolve(union)
        lines = [each for each in family.children if each.tag in PARTNERS] if family else []
        records = [self.document.resolve(_value(each)) for each in lines]
        seats = {(a.tag, _individual(b).sex) for a, b in zip(lines, records, strict=True) if b}
        if seats & {("HUSB", "f"), ("WIFE", "m")} and not seats & {("HUSB", "m"), ("WIFE", "f")}:
            for line in lines:
                line.set_tag("WIFE" if line.tag == "HUSB" else "HUSB")

    def _by_birth(self, child: Structure) -> bool:
        links = self.document.xrefs[_value(child)].find_all_children("FAMC")
        details = [
            line for each in links if _value(each) == child.parent.xref for line in each.children
        ]
        return not any(
            line.tag in ("PEDI", "_FREL", "_MREL") and NOT_BY_BIRTH.match(_value(line))
            for line in (*details, *child.children)
        )

    def _escaped(self, name: str) -> str:
        return re.sub("^@" if self.document.is_v7 else "@", "@@", name.replace("/", SLASH))


def _decode(content: bytes, name: str) -> str:
    declared = re.search(rb"1 CHAR ([ -~]*)", content[:4096])
    charset = declared[1].decode().strip().upper() if declared else ""
    if charset == "UTF-8":  # some programs break a long line inside a character
        content = re.sub(rb"(\r?\n\d+ CONC )([\x80-\xbf]+)", rb"\2\1", content)
    codecs = ["utf_8", "utf_16", *["cp1252"] * bool(LATIN.fullmatch(charset))]
    match = charset_normalizer.from_bytes(content, cp_isolation=codecs, threshold=math.inf).best()
    if match and re.match(r"\s*0 HEAD", str(match)):
        return str(match)
    if b"0 HEAD" not in content[:64]:
        raise TreeError(f"{name}: not a GEDCOM file, as it does not start with 0 HEAD")
    if charset != "ANSEL":
        raise TreeError(
            f"{name}: cannot read its letters as {charset or 'UTF-8'}; export it as UTF-8"
        )
    return unicodedata.normalize("NFC", decode_ansel(content))


def _lines(text: str, name: str) -> Iterator[str]:
    """Without the blank lines and indents that the standard tells readers to pass over."""
    level, in_note = 0, 0  # the level of a note's further lines, while in one
    for number, raw in enumerate(re.split(r"\r\n?|\n", text.rstrip("\x1a\0 \r\n")), 1):
        if not (line := raw.lstrip()):
            continue
        if (parts := LINE.fullmatch(line)) and int(parts["level"]) <= level + 1:
            level = int(parts["level"])
            in_note = {"NOTE": level + 1, "TEXT": level + 1, "CONC": level, "CONT": level}.get(
                parts["tag"], 0
            )
            yield line
        elif in_note:  # some programs leave a bare line break in a note
            yield f"{in_note} CONT {line}"
        else:
            raise TreeError(f"{name}, line {number}: not a GEDCOM line: {line[:40]!r}")


def _value(line: Structure | None) -> str:
    return line.text().strip() if line else ""


def _line(parent: Structure, tag: str) -> Structure:
    return parent.find(tag) or parent.add_child(tag)


def _individual(record: Structure) -> Individual:
    line = record.find("NAME")
    parts = (_value(line.find(tag)) for tag in ("GIVN", "SURN")) if line else ()
    name = " ".join(_value(line).replace("/", " ").split()) or " ".join(parts).strip()
    name = re.sub(r"[\x00-\x1f\ufffe\uffff]", "", name.replace("@@", "@").replace(SLASH, "/"))
    birth = record.find("BIRT") or record.find("CHR")
    born, years = _birth(_value(birth and birth.find("DATE")))
    sex = SEXES.get(_value(record.find("SEX"))[:1].upper())
    return Individual(record.xref, name or "Unknown", sex, born, years)


def _birth(text: str) -> tuple[int | None, Years]:
    """
    >>> _birth("ABT 1900"), _birth("BEF 3 MAR 1850"), _birth("12 MAY")
    ((1900, (1895, 1905)), (None, (-inf, 1850)), (None, (-inf, inf)))
    """
    date = parse_date_value(text)
    first, last = (
        year if year and 100 < year < 3000 else None for year in (date.start_year, date.end_year)
    )
    if date.calendar not in (None, "GREGORIAN", "JULIAN") or not (first or last):
        return None, ANY_YEAR
    slack = ABOUT if re.match(r"ab|est|ca?\b|cal|circa", text, re.IGNORECASE) else 0
    years = (first - slack if first else -math.inf, last + slack if last else math.inf)
    return first if first == last else None, years
