"""Cornell KinFace: pairs of a parent and a child, matched by number."""

from pathlib import Path

from kinlens.datasets.dataset import KinDataset
from kinlens.datasets.pedigree import PARENT_CHILD
from kinlens.datasets.roster import Roster, visible
from kinlens.errors import DatasetError


def read(folder: Path) -> KinDataset:
    """`GroundTruth.txt` is not needed: it holds only eye positions, and the detector finds eyes."""
    roster = Roster(folder, "Cornell KinFace")
    parents, children = (
        {path.stem.partition("_")[2]: path for path in visible(folder, pattern)}
        for pattern in ("Parents/Parent_*.jpg", "Children/Child_*.jpg")
    )
    for number, path in (parents | children).items():
        if number not in parents or number not in children:
            raise DatasetError(f"{path}: the other half of pair {number} is missing")
        parent, child = parents[number], children[number]
        for member in (parent, child):
            roster.add(member.stem, f"Cornell/{number}", None, {member: member.stem})
        roster.link(parent.stem, child.stem, PARENT_CHILD)
    return roster.build()
