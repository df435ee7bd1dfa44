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
    """Yield a reader of a pipe that the command's children hold open until all are dead."""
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
def test_children_die_at_the_end_or_the_deadline(execute, witness, monkeypatch, ending, seconds):
    monkeypatch.setattr(process, "GRACE", 0)
    done = execute(f"exec 4>alive; trap '' TERM; sleep 600 & {ending}", seconds=seconds)
    assert done.timed_out == (ending != "true")
    assert witness() == b""


def test_children_die_with_a_killed_toolkit(tmp_path, witness):
    script = (
        "from pathlib import Path; from rolling.system.process import execute\n"
        "import rolling.system.process; rolling.system.process.GRACE = 0\n"
        "execute(Path(), 'exec >alive; sleep 600 & echo up; wait', [], 600, Path('report'), {})"
    )
    env = {**os.environ, "PYTHONPATH": str(PLUGIN / "lib")}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=env) as toolkit:
        started = witness()
        toolkit.kill()
    assert (started, witness()) == (b"up\n", b"")


# It prints as it cleans up, as a runner does, and only after its shell has gone.
TIDY = """import sys, time
try:
    sys.stderr.write("up")
    time.sleep(600)
except KeyboardInterrupt:
    time.sleep(0.1)
    print("dropping" * 20_000, flush=True)
    sys.stderr.write(", dropped")
"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_may_clean_up_when_the_toolkit_is_stopped(tmp_path, witness, how):
    (tmp_path / "tidy.py").write_text(TIDY)
    script = (
        "import signal; from pathlib import Path; from rolling.system import process\n"
        "process.settle_in(); signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "process.execute(Path(), 'python3 -u tidy.py 2>alive; :', [], 600, Path('report'), {})"
    )
    env = {**os.environ, "PYTHONPATH": str(PLUGIN / "lib"), "PYTHONUTF8": "1"}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=env) as toolkit:
        said = witness()
        toolkit.send_signal(how)
        said += b"".join(iter(witness, b""))
    assert said == b"up, dropped"


def test_library_paths_get_past_a_shell_that_hides_them(execute, tmp_path, monkeypatch):
    (tmp_path / "sh").write_text('#!/bin/sh\nunset DYLD_LIBRARY_PATH\nexec /bin/sh "$@"\n')
    (tmp_path / "sh").chmod(0o755)
    monkeypatch.setattr(process, "SHELL", str(tmp_path / "sh"))
    monkeypatch.setenv("DYLD_LIBRARY_PATH", "/my libs/it's")
    assert execute('printf %s "$DYLD_LIBRARY_PATH"').output == "/my libs/it's"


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
