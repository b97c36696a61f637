import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.transform import SimilarityTransform

from kinlens.faces import geometry
from kinlens.faces.regions import MASKS, REGIONS, region_vectors


@given(st.integers(0, 10_000))
def test_the_fit_is_that_of_scikit_image(seed):
    points = geometry.TEMPLATE * 3 + np.random.default_rng(seed).normal(0, 20, (5, 2))
    expected = SimilarityTransform.from_estimate(points, geometry.TEMPLATE).params[:2]
    np.testing.assert_allclose(geometry.fit_similarity(points, geometry.TEMPLATE), expected)


@given(st.floats(0.1, 0.69), st.floats(-3, 3))
def test_a_shrinking_warp_puts_a_spot_where_the_matrix_says(scale, angle):
    y, x = np.mgrid[:500, :500]
    spot = np.uint8(255 * np.exp(-((x - 300) ** 2 + (y - 200) ** 2) / 800))
    factor = scale * np.exp(1j * angle)
    warped = geometry.warp(spot, geometry.similarity(factor, 50 + 60j - factor * (300 + 200j)), 112)
    centre = [(warped * axis).sum() / warped.sum() for axis in np.mgrid[:112, :112]]
    assert centre == pytest.approx([60, 50], abs=0.2)


def test_each_region_sees_its_own_pixels_and_no_others():
    first, second = np.random.default_rng(0).integers(0, 256, (2, 112, 112, 3), dtype=np.uint8)
    for region in REGIONS:
        outside_changed = np.where(MASKS[region][..., None], first, second)
        a, b, other = region_vectors(np.array([first, outside_changed, second]), [region])
        np.testing.assert_allclose(a, b, atol=1e-5)
        assert np.abs(a - other).mean() > 0.3
        assert a[a != 0].std() == pytest.approx(1, abs=0.01)
