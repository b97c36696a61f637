import sqlite3
from contextlib import closing

import pytest

from kinlens.study.errors import StudyError
from kinlens.study.store import Finished, Store


@pytest.fixture
def store(study):
    store = Store(study)
    store.enrol("ann", "female", 41)
    return store


def test_enrolling_twice_changes_nothing(store):
    before = store.visit("ann"), store.participants()
    store.enrol("ann", "male", 20)
    assert (store.visit("ann"), store.participants()) == before
    assert store.visit("bob") is None


def test_only_the_first_answer_to_a_shown_trial_counts(store):
    assert not store.answer("ann", 1, True, False, 900)
    store.visit("ann")
    assert store.answer("ann", 1, True, False, 900)
    assert store.answer("ann", 1, False, True, 5)
    assert not store.answer("ann", 2, True, False, 900)
    (row,) = store.responses()
    assert (row["said_kin"], row["familiar"], row["response_ms"]) == (1, 0, 900)


def test_the_code_comes_only_at_the_end(store):
    for number in range(1, 6):
        assert store.participants()[0]["code"] is None
        assert store.visit("ann").number == number
        store.answer("ann", number, True, True, None)
    assert store.visit("ann") == Finished(store.participants()[0]["code"])


def test_later_participants_get_the_stimuli_that_are_left(store):
    for number in range(11):
        store.enrol(f"p{number}")
    with closing(sqlite3.connect(store.path)) as database:
        assert len(database.execute("SELECT DISTINCT pair, region FROM trials").fetchall()) == 60


def test_a_forgotten_participant_is_gone_from_the_file(store):
    store.enrol("withdrawn-person")
    store.forget("withdrawn-person")
    assert b"withdrawn-person" not in store.path.read_bytes()
    with closing(sqlite3.connect(store.path)) as database:
        assert database.execute("SELECT sum(times) FROM given").fetchone() == (5,)
    with pytest.raises(StudyError, match="no participant 'withdrawn-person'"):
        store.forget("withdrawn-person")


def test_a_newer_or_missing_database_is_refused(store):
    with closing(sqlite3.connect(store.path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(StudyError, match="format 2 is newer"):
        Store(store.study)
    store.path.unlink()
    with pytest.raises(StudyError, match=r"responses\.sqlite: unable to open"):
        Store(store.study)
