"""A pipe or a device in place of a file is refused, and never waited on."""

import os

import pytest
from hooked import FILES


@pytest.mark.parametrize("verb", [("status", "--html"), ("export",), ("import",)])
def test_a_pipe_or_a_device(clone, tmp_path, verb):
    clone.commit("Begin", FILES)
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", "/dev/null"):
        assert "a pipe or a device" in clone.data(*verb, path, code=1)["error"]
    assert (tmp_path / "pipe").is_fifo()
