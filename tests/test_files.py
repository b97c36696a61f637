import pytest

from kinlens.files import atomic, write_atomically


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
