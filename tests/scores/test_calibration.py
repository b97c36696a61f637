import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlens.scores.calibration import Backgrounds, Conditions, SamePerson
from kinlens.scores.calibration_fit import fit_curve, supported_bound

COUNT = 8000


@pytest.fixture(scope="module")
def curve():
    """Kin score 1 above non-kin, or 2 with four photos a side. One photograph adds 1 to all."""
    rng = np.random.default_rng(0)
    kin, case = np.arange(3 * COUNT) % 2 == 0, np.arange(3 * COUNT) // COUNT
    photos, shared = np.where(case == 1, 4, 1), case == 2
    scores = rng.normal(kin * np.where(case == 1, 2, 1) + shared)
    conditions = Conditions(photos, photos, shared=shared)
    return fit_curve(scores, kin, np.ones(len(kin)), conditions, independent=500)


@pytest.mark.parametrize(
    ("conditions", "gap", "shift"),
    [(Conditions(), 1, 0), (Conditions(4, 4), 2, 0), (Conditions(shared=1), 1, 1)],
)
def test_it_finds_the_true_ratio_of_gaussian_scores(curve, conditions, gap, shift):
    scores = np.linspace(-0.5, 2, 6) + shift
    truth = gap * (scores - shift - gap / 2) / np.log(10)
    np.testing.assert_allclose(curve.log10_lr(scores, conditions), truth, atol=0.17)


@given(st.floats(-1e6, 1e6), st.integers(1, 999), st.integers(1, 999), st.floats(0, 3))
def test_ratios_are_bounded_symmetric_and_shrunk_by_flaws(curve, score, many, few, flaw):
    flaws = np.full(3, flaw)
    ratio = curve.log10_lr(score, Conditions(many, few, flaws_a=flaws))
    assert ratio == curve.log10_lr(score, Conditions(few, many, flaws_b=flaws))
    assert abs(ratio) <= abs(curve.log10_lr(score, Conditions(many, few))) <= np.log10(500)


def test_common_ground_needs_both_faces_to_be_of_one_kind():
    kinds = Backgrounds(centres=(0.5 * np.eye(3)).tolist(), usual=0.36)
    faces = np.eye(3)[[0, 0, 1]]
    expected = 0.8 * np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1]])
    np.testing.assert_allclose(kinds.common_ground(faces[:, None], faces), expected, atol=1e-3)


def test_perfect_separation_supports_no_more_than_the_number_of_cases():
    scores = np.arange(1000.0)
    assert supported_bound(scores, scores >= 500, np.ones(1000), 100) == pytest.approx(2)


def test_a_weak_identity_vector_never_rules_a_person_out():
    weak, strong = (
        SamePerson(threshold=0.4, relatives_passing=0.02, same_person_passing=share)
        for share in (0.2, 0.8)
    )
    assert (weak.decide(0.5), weak.decide(0.1), strong.decide(0.1)) == (True, None, False)
