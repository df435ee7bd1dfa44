"""An author's command cannot hang the toolkit, flood it or outlive it."""

import os
import select
import signal
import subprocess
import sys

import pytest
from support import PLUGIN

from rolling.system import process


@pytest.fixture
def execute(tmp_path):
    return lambda shell, *words, seconds=60: process.execute(
        tmp_path, shell, words, seconds, tmp_path / "report", {}
    )


@pytest.fixture
def witness(tmp_path):
    """Reads a pipe that the command's children hold open. Its end shows that all are dead."""
    os.mkfifo(tmp_path / "alive")
    fd = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    yield lambda: os.read(fd, 100) if select.select([fd], [], [], 30)[0] else None
    os.close(fd)


def test_words_are_arguments_and_never_shell(execute):
    words = ["$(touch x)", "a b", "; false", "[id]/*", "'"]
    assert execute(r"printf '%s\n';", *words).output.splitlines() == words


def test_a_command_may_place_its_words(execute):
    assert execute('echo "$@" && echo after', "a").output == "a\nafter\n"


def test_there_is_no_input_colour_or_inherited_git_setting(execute, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/elsewhere")
    assert execute(r'cat; wait; printf "\033[31mdone$GIT_DIR\033[0m"').output == "done"


@pytest.mark.parametrize(("ending", "seconds"), [("true", 60), ("sleep 600", 1)])
def test_children_die_at_the_end_or_the_deadline(execute, witness, ending, seconds):
    done = execute(f"exec 4>alive; trap '' TERM; sleep 600 & {ending}", seconds=seconds)
    assert done.timed_out == (ending != "true")
    assert witness() == b""


def test_children_die_with_a_killed_toolkit(tmp_path, witness):
    script = (
        "from pathlib import Path; from rolling.system.process import execute\n"
        "execute(Path(), 'exec >alive; sleep 600 & echo up; wait', [], 600, Path('report'), {})"
    )
    env = {**os.environ, "PYTHONPATH": str(PLUGIN / "lib")}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=env) as toolkit:
        started = witness()
        toolkit.kill()
    assert (started, witness()) == (b"up\n", b"")


def test_a_daemon_that_keeps_the_output_open_is_not_waited_for(execute):
    start = "print(subprocess.Popen(['sleep', '600'], start_new_session=True).pid)"
    done = execute("python3 -c", f"import subprocess; {start}")
    os.kill(int(done.output), signal.SIGKILL)
    assert (done.code, done.timed_out) == (0, False)


def test_a_flood_keeps_its_start_and_end_and_says_what_was_cut(execute):
    done = execute("(echo first; yes | head -c 30000000; echo last) | tee report")
    for text in (done.output, done.report):
        assert text.startswith("first") and text.endswith("last\n") and "[cut: " in text
        assert len(text) < process.LIMIT + 100
