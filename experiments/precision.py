"""What running SFace in 8 and 16 bits costs: python experiments/precision.py DATA

On the cross-photo pairs of FIW's validation list, and a processor with bfloat16.
"""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import typer

from kinlens.arrays import Vectors, batches
from kinlens.datasets import read_dataset
from kinlens.datasets.cache import dataset_faces
from kinlens.models import Model
from kinlens.models.catalogue import folder_of
from kinlens.runtime import large_network
from kinlens.runtime.threads import in_parallel
from kinlens.scores.rates import auc


def main(data: Path) -> None:
    if not large_network.has_narrow_products():
        raise SystemExit("this processor runs SFace in float32 only")
    narrow = Model(folder_of("sface"))
    with patch.object(large_network, "has_narrow_products", lambda: False):
        wide = Model(folder_of("sface"))
    dataset = read_dataset(data / "FIW-aligned")
    pairs = dataset.official_pairs
    assert pairs
    pairs = pairs[dataset.source_of[pairs.a] != dataset.source_of[pairs.b]]
    rows, sides = np.unique([pairs.a, pairs.b], return_inverse=True)
    crops, ratios = dataset_faces(dataset.paths, narrow.finder).crops[rows], []
    for name, model in (("8 and 16 bits", narrow), ("float32", wide)):
        kin = Vectors.join(list(in_parallel(model.encode, batches(crops, 64)))).kin
        scores = model.compare_pairs(*kin[sides])
        ratios.append(model.calibration.log10_lr(scores))
        print(f"{name}: AUC {auc(scores, pairs.kin):.4f}")
    gaps = np.abs(np.subtract(*ratios))
    print(f"log10_lr differs by {np.median(gaps):.3f} at the median, and {gaps.max():.3f} at most")


if __name__ == "__main__":
    typer.run(main)
