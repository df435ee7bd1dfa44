"""A standard stream that is full or closed gives an exit code, and never a traceback."""

import subprocess

import pytest
from support import PLUGIN


def run(clone, line):
    script = f'"$0" {line}'
    argv = ["sh", "-c", script, PLUGIN / "bin/rolling"]
    return subprocess.run(argv, cwd=clone.root, capture_output=True, text=True)


# A stream that is open only for reading fails as a full disk does, and on every system.
@pytest.mark.parametrize(
    "line", ["status 1</dev/null", "status --json >&-", "--help 1</dev/null", "help begin >&- <&-"]
)
def test_a_reply_that_cannot_be_written_is_one_line_on_standard_error(clone, line):
    done = run(clone, line)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


@pytest.mark.parametrize(
    ("line", "code"),
    [("nonsense 2</dev/null", 2), ("status --nonsense 2>&-", 2), ("--help >&- 2</dev/null", 1)],
)
def test_the_exit_code_stands_without_standard_error(clone, line, code):
    done = run(clone, line)
    assert (done.returncode, done.stdout) == (code, "")
