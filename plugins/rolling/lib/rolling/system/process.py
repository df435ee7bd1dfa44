"""Running an author's shell command so that it cannot hang, flood or outlive the toolkit.

A command and its children share a process group, which is interrupted and then killed when the run
or the toolkit ends.
"""

from __future__ import annotations

import os
import re
import select
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from rolling.errors import Refusal

LIMIT = 8_000_000  # bytes kept of the output, and of the report
CUT = "\n[cut: "  # marks where output over the limit was dropped
GRACE = 5  # seconds that an interrupted run has to clean up, such as to drop its test database
SHELL = "/bin/sh"
_QUARTER = LIMIT // 4
_POLL_SECONDS = 0.01
_READ_BYTES = 64 * 1024
_LAST_READS = 32  # how many times the pipes are read after a run has ended
_MOST_QUOTED = 300  # characters of a program's errors

# The watcher ends a run whose toolkit has died. The run sends it its process group, and nothing
# else is written, so the second `read` returns only when the toolkit is gone. It then reads the
# run's output, since a runner that prints to a closed pipe would die in the middle of cleaning up.
_WATCHER = """read -r group || exit
read -r _
exec 3<&1 4<&2 >/dev/null 2>&1
cat <&3 &
cat <&4 &
kill -s INT -- "-$group"
tenths=$(($1 * 10))
while [ "$tenths" -gt 0 ] && kill -s 0 -- "-$group"; do sleep 0.1; tenths=$((tenths - 1)); done
kill -s KILL -- "-$group"
kill -s KILL 0"""
_ANNOUNCE = "echo $$ >&0; exec </dev/null; "  # a run's stdin starts as the pipe to the watcher
# These are a terminal's escape sequences, such as `ESC[31m` for red and `ESC(B` in a reset.
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\(B")
# These say who the user is and where their configuration lives. Any other GIT_ variable would
# redirect or reshape a command.
_INHERITED = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING_")
_ALL_ARGUMENTS = r"\$\{?[@*]"  # as `$@`, `$*` or `${@:2}` in shell text


def clean_environment() -> dict[str, str]:
    """Return the environment without the variables that would redirect git."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INHERITED)
    }


@dataclass
class Finished:
    """How a run ended, with what it printed and what it wrote to its report."""

    code: int
    timed_out: bool
    output: str
    report: str


class _Ends:
    """The start and the end of a stream of any length."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.bytes_cut = 0

    def add(self, data: bytes) -> None:
        """Keep more of the stream. Past the limit, drop the second quarter of what is kept."""
        self.kept += data
        if len(self.kept) > LIMIT:
            del self.kept[_QUARTER : 2 * _QUARTER]
            self.bytes_cut += _QUARTER

    def text(self) -> str:
        kept = self.kept
        if self.bytes_cut:
            note = f"{CUT}{self.bytes_cut:,} bytes]\n".encode()
            kept = kept[:_QUARTER] + note + kept[_QUARTER:]
        return plain(kept.decode(errors="replace"))


def settle_in() -> None:
    """Make this process use UTF-8 for paths, and treat termination signals like Ctrl-C."""
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # Maps and git both spell paths in UTF-8, whatever the locale says.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.argv])
    for name in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, signal.default_int_handler)


def lives(pid: str) -> bool:
    """Say whether a process with this id exists and is the user's own."""
    try:
        os.kill(int(pid), 0)
    except (OSError, ValueError):
        return False
    return True


def plain(text: str) -> str:
    """Return the text without a terminal's colours."""
    return _COLOUR.sub("", text)


def ask(shell: str) -> str:
    """Return the output of a short query, such as a version check, or "" if it fails."""
    return os.fsdecode(subprocess.run(shell, shell=True, capture_output=True).stdout)


def answer(words: Sequence[str], folder: Path, seconds: int, env: Mapping[str, str]) -> bytes:
    """Run a program and return its output. Refuse if it is missing, fails or times out."""
    name = f"`{words[0]}`"
    environment = {**clean_environment(), **env}
    try:
        done = subprocess.run(
            words, input=b"", capture_output=True, cwd=folder, env=environment, timeout=seconds
        )
    except FileNotFoundError:
        raise Refusal(f"{name} is not installed.") from None
    except subprocess.TimeoutExpired:
        raise Refusal(f"{name} did not answer within {seconds} s.") from None
    except OSError as error:
        raise Refusal(f"{name} could not be run: {error.strerror}.") from None
    if done.returncode:
        errors = done.stderr.decode(errors="replace").strip()
        raise Refusal(f"{name} failed: {errors[:_MOST_QUOTED]}")
    return done.stdout


def with_arguments(shell: str) -> str:
    """Return shell text that takes its arguments at the end, unless it places them itself."""
    if re.search(_ALL_ARGUMENTS, shell):
        return shell
    return shell.rstrip("; \t\n") + ' "$@"'


def library_paths() -> str:
    """Return shell text that sets the DYLD_ variables again, which macOS hides from a shell."""
    names = [name for name in os.environ if re.fullmatch(r"DYLD_[A-Z_]+", name)]
    return "".join(f"export {name}={shlex.quote(os.environ[name])}; " for name in names)


def execute(
    root: Path,
    shell: str,
    words: Sequence[str],
    seconds: float,
    report: Path,
    env: Mapping[str, str],
) -> Finished:
    """Run `shell` and collect what it prints and what it writes to `report`.

    The report is a named pipe: it takes no disk, it cannot be stale, and a second runner in the
    same command adds to it where it would overwrite a file.
    """
    inherited = clean_environment()
    inherited.pop("FORCE_COLOR", None)
    command = with_arguments(shell) if words else shell
    script = _ANNOUNCE + library_paths() + command
    ignores_interrupts = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    with (
        _named_pipe(report) as report_reader,
        _pipe() as (output_reader, output_writer),
        _watcher(output_reader, report_reader) as pipe_to_watcher,
        subprocess.Popen(
            [SHELL, "-c", script, "sh", *words],
            cwd=root,
            env={**inherited, **env},
            stdin=pipe_to_watcher,
            stdout=output_writer,
            stderr=output_writer,
            start_new_session=True,
            preexec_fn=_hear_interrupts if ignores_interrupts else None,
        ) as child,
    ):
        streams = {output_reader: _Ends(), report_reader: _Ends()}
        deadline = time.monotonic() + seconds
        try:
            timed_out = not _wait(child, streams, deadline)
        finally:
            _stop(child, streams)
        # The streams are not read to their ends, as a daemon that left the group may hold one open.
        for _ in range(_LAST_READS):
            _read(streams, 0)
    code = child.returncode
    if timed_out and code == 0:
        code = -signal.SIGINT  # A runner may answer an interrupt with success, though unfinished.
    return Finished(code, timed_out, streams[output_reader].text(), streams[report_reader].text())


def _hear_interrupts() -> None:
    """Re-enable SIGINT if it is ignored, as in a background job, since children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def _watcher(output: int, report: int) -> Iterator[IO[bytes] | None]:
    """Run the watcher process during the block, and yield the pipe that it reads."""
    with subprocess.Popen(
        [SHELL, "-c", _WATCHER, "sh", str(GRACE)],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=report,
        start_new_session=True,
    ) as watcher:
        try:
            yield watcher.stdin
        finally:
            watcher.kill()


def _wait(child: subprocess.Popen[bytes], streams: dict[int, _Ends], deadline: float) -> bool:
    """Read the child's streams until it ends, and return whether that was in time."""
    while child.poll() is None and time.monotonic() < deadline:
        _read(streams, _POLL_SECONDS)
    return child.poll() is not None


def _stop(child: subprocess.Popen[bytes], streams: dict[int, _Ends]) -> None:
    """Kill the child's group. If the child still runs, first send Ctrl-C and wait a little."""
    try:
        if child.poll() is None:
            deadline = time.monotonic() + GRACE
            _signal(child, signal.SIGINT)
            _wait(child, streams, deadline)
            while _signal(child, 0) and time.monotonic() < deadline:
                _read(streams, _POLL_SECONDS)
    finally:
        _signal(child, signal.SIGKILL)


def _signal(child: subprocess.Popen[bytes], number: int) -> bool:
    """Signal the child's process group, and return whether anything is left in it."""
    try:
        os.killpg(child.pid, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def _read(streams: dict[int, _Ends], wait: float) -> None:
    """Read once from each stream that has something within `wait` seconds."""
    readable, _, _ = select.select(list(streams), [], [], wait)
    for fd in readable:
        streams[fd].add(os.read(fd, _READ_BYTES))


@contextmanager
def _pipe() -> Iterator[tuple[int, int]]:
    ends = os.pipe()
    try:
        yield ends
    finally:
        for end in ends:
            os.close(end)


@contextmanager
def _named_pipe(path: Path) -> Iterator[int]:
    os.mkfifo(path)
    fd = os.open(path, os.O_RDWR)  # With a writer too, it stays open between runners.
    try:
        yield fd
    finally:
        os.close(fd)
