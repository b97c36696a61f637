import numpy as np
import pytest
from PIL import Image
from skimage.feature import local_binary_pattern

from kinlens.boosting.matchers import DESCRIPTORS, lbp_vector


@pytest.mark.parametrize("describe", DESCRIPTORS.values())
def test_a_face_matches_its_dimmed_copy_better_than_another(describe, portraits):
    one, other = (
        np.array(Image.open(path).crop(box).resize((112, 112)))
        for path, box in zip(portraits, [(160, 50, 290, 180), (150, 90, 380, 320)], strict=True)
    )
    dimmed = np.roll(one // 2 + 20, 1, axis=1)
    assert describe(one) @ describe(one) == pytest.approx(1, abs=1e-5)
    assert describe(one) @ describe(dimmed) > describe(one) @ describe(other) + 0.1
    assert np.isfinite(describe(0 * one)).all()


def test_lbp_is_a_histogram_for_each_cell():
    grey = np.random.default_rng(0).integers(256, size=(112, 112), dtype=np.uint8)
    codes = local_binary_pattern(grey[24:, 16:96], 8, 2, "nri_uniform")
    counts = [
        (codes[top : top + 8, left : left + 8] == code).sum()
        for top in range(0, 88, 8)
        for left in range(0, 80, 8)
        for code in range(59)
    ]
    assert np.allclose(lbp_vector(np.dstack([grey] * 3)) ** 2, np.divide(counts, codes.size))
