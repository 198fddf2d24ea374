import os
import stat

import pytest

from wifix_scans.atomic import write_atomically


def test_a_private_file_behind_a_link_stays_private_and_linked(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    write_atomically(file, b"old", 0o600)
    link.symlink_to(file)
    write_atomically(link, b"new")
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode), link.is_symlink()) == (b"new", 0o600, True)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    file = tmp_path / "file"
    file.write_bytes(b"old")
    with pytest.raises(TypeError):
        write_atomically(file, "not bytes")
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (b"old", [file])


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"data")
        assert (reader.read(), pipe.is_fifo()) == (b"data", True)
