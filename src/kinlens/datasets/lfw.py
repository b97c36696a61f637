"""Labeled Faces in the Wild: unrelated people, and pairs that show one person or two."""

from pathlib import Path

from kinlens.datasets.dataset import KinDataset
from kinlens.datasets.roster import PairRow, Roster, list_rows, pairs_from, visible

SAME = "same"
LINE = r"\d+ [1-9]\d*|\S+ \d+( \S+)? \d+"


def read(folder: Path) -> KinDataset:
    """Each person is a family. In the official pairs, `kin` means one person twice."""
    roster = Roster(folder, "LFW", "for research; the photographs belong to their owners")
    for person in visible(folder, "lfw/*/"):
        sources = {path: path.stem for path in visible(person, "*.jpg")}
        roster.add(person.name, f"LFW/{person.name}", None, sources)
    if not (folder / "pairs.txt").exists():
        return roster.build()

    def picture(name: str, number: str) -> int:
        return roster.picture(folder / "lfw" / name / f"{name}_{int(number):04}.jpg")

    (_, half_a_fold), *listed = list_rows(folder / "pairs.txt", LINE)
    rows: list[PairRow] = []
    for place, row in enumerate(listed):
        same = len(row) == 3
        second = picture(row[0] if same else row[2], row[-1])
        rows.append((picture(row[0], row[1]), second, same, SAME, place // (2 * int(half_a_fold))))
    return roster.build(pairs=pairs_from(rows))
