import numpy as np
import pytest

from kinlens.boosting.guard import FACE_ALONE
from kinlens.scores.rates import threshold_at


def accepted(scores, test, who, rate):
    threshold = threshold_at(scores[~test.relative], test.genuine[~test.relative], rate)
    return np.mean(scores[who] > threshold)


@pytest.mark.parametrize("enrolled", [False, True])
def test_no_more_relatives_pass_than_with_the_face_alone(method, with_relatives, enrolled):
    fit, test = with_relatives(30_000, 0, enrolled), with_relatives(150_000, 1, enrolled)
    guarded, plain = (
        method(guard=guard).fit(fit.rows, fit.genuine, fit.relative).decision_function(test.rows)
        for guard in (True, False)
    )
    for rate in (1e-3, 1e-2, 1e-1):
        face = accepted(test.rows[:, 0], test, test.relative, rate)
        assert accepted(guarded, test, test.relative, rate) <= face
        assert accepted(plain, test, test.relative, rate) > 1.5 * face
        assert (
            accepted(guarded, test, test.genuine, rate)
            >= accepted(test.rows[:, 0], test, test.genuine, rate) - 0.01
        )


def test_the_boost_stays_where_kin_scores_give_relatives_away(method, with_relatives):
    fit, test = with_relatives(30_000, 0, True), with_relatives(50_000, 1, True)
    boosted = method().fit(fit.rows, fit.genuine, fit.relative).decision_function(test.rows)
    face = accepted(test.rows[:, 0], test, test.genuine, 0.01)
    assert accepted(boosted, test, test.genuine, 0.01) > face + 0.12


def test_too_few_relatives_leave_the_face_alone(method, gaussian):
    scores = gaussian(2000)
    fusion = method().fit(scores.rows, scores.genuine, np.arange(2000) % 25 == 1)
    assert fusion.booster_.guard == FACE_ALONE
    assert np.array_equal(
        fusion.decision_function(scores.rows), fusion.decision_function(scores.rows[:, :1])
    )
