import numpy as np
import pytest

from kinlens.files import atomic, write_atomically, write_rows


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "kept.txt"
    write_atomically(target, "old")

    def fail_halfway():
        with atomic(target) as draft:
            draft.write_text("half")
            raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        fail_halfway()
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(target, "old")]


def test_rows_written_in_batches_read_back_as_one_array(tmp_path):
    rows = np.arange(30.0).reshape(3, 10).T
    write_rows(tmp_path / "rows.npy", 10, [rows[:4], rows[4:]])
    np.testing.assert_array_equal(np.load(tmp_path / "rows.npy"), rows)
