"""KinFaceW-I and II: pairs of 64x64 crops, with five official folds."""

from pathlib import Path

from kinlens.datasets.dataset import KinDataset
from kinlens.datasets.pedigree import SEXES
from kinlens.datasets.roster import PairRow, Roster, pairs_from, visible
from kinlens.errors import DatasetError

FOLDERS = {"fs": "father-son", "fd": "father-dau", "ms": "mother-son", "md": "mother-dau"}
IMAGES_IN_SECOND_SET = 2000
# Families that a set holds under two numbers, as `kinlens audit` finds.
REPEATS = {
    "KinFaceW-I/fd_086": "KinFaceW-I/fd_054",
    "KinFaceW-II/fs_204": "KinFaceW-II/fs_193",
    "KinFaceW-II/fd_117": "KinFaceW-II/fd_059",
    "KinFaceW-II/ms_142": "KinFaceW-II/ms_021",
}


def read(folder: Path) -> KinDataset:
    """Each pair is a family. In the second set, a pair counts as cut from one photograph."""
    images = {
        relation: visible(folder / "images" / name, f"{relation}_*_[12].jpg")
        for relation, name in FOLDERS.items()
    }
    second = sum(map(len, images.values())) == IMAGES_IN_SECOND_SET or folder.name.endswith("II")
    roster = Roster(folder, "KinFaceW-II" if second else "KinFaceW-I")
    rows: list[PairRow] = []
    for relation, paths in images.items():
        for path in paths:
            pair, role = path.stem.rsplit("_", 1)
            sex, source = SEXES[relation][int(role) - 1], pair if second else path.stem
            family = f"{roster.name}/{pair}"
            roster.add(path.stem, REPEATS.get(family, family), sex, {path: source})
            roster.link(f"{pair}_1", f"{pair}_2", relation)
        if (folder / "meta_data").is_dir():
            rows += _official_rows(roster, relation)
    return roster.build(pairs=pairs_from(rows) if rows else None)


def _official_rows(roster: Roster, relation: str) -> list[PairRow]:
    from scipy.io.matlab import MatReadError, loadmat

    path = roster.folder / "meta_data" / f"{relation}_pairs.mat"
    images = roster.folder / "images" / FOLDERS[relation]
    with path.open("rb") as file:
        try:
            listed = [
                (images / a, images / b, bool(kin), int(fold) - 1)
                for fold, kin, a, b in loadmat(file, squeeze_me=True)["pairs"]
            ]
        except (MatReadError, OSError, ValueError, LookupError, TypeError) as error:
            raise DatasetError(f"{path}: not a KinFaceW list of pairs ({error})") from None
    return [(roster.picture(a), roster.picture(b), k, relation, fold) for a, b, k, fold in listed]
