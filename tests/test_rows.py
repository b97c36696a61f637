import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlens.rows import StoredRows, write_rows

RECORDS = np.zeros(10, [("flag", "?"), ("values", "f2", (2, 3))])
RECORDS["flag"], RECORDS["values"] = np.arange(10) % 3, np.arange(60).reshape(10, 2, 3)
ROW = st.integers(0, 9)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "rows.npy"
    write_rows(path, 10, [RECORDS[:4], RECORDS[4:]])
    return path


def test_rows_written_in_batches_read_back_as_one_array(tmp_path):
    rows = np.arange(30.0).reshape(3, 10).T
    write_rows(tmp_path / "rows.npy", 10, [rows[:4], rows[4:]])
    np.testing.assert_array_equal(np.load(tmp_path / "rows.npy"), rows)
    np.testing.assert_array_equal(StoredRows(tmp_path / "rows.npy")[:], rows)


@given(rows=ROW | st.slices(12) | st.lists(st.tuples(ROW, ROW), min_size=1).map(np.array))
@pytest.mark.parametrize("field", ["flag", "values"])
def test_stored_rows_are_indexed_as_an_array_is(path, field, rows):
    np.testing.assert_array_equal(StoredRows(path, field)[rows], RECORDS[field][rows], strict=True)


def test_a_row_past_the_end_is_refused(path):
    with pytest.raises(IndexError):
        StoredRows(path)[np.array([3, 10])]
