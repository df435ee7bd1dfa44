"""Running an author's shell command so that it cannot hang, flood or outlive the toolkit."""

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
CUT = "\n[cut: "  # stands where more than that was left out
GRACE = 5  # seconds that an interrupted run has to clean up, such as to drop its test database
SHELL = "/bin/sh"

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
_ANNOUNCE = "echo $$ >&0; exec </dev/null; "  # a run's first input is the watcher's pipe
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\(B")
# These say who the person is and where their configuration lives. Any other GIT_ variable
# would redirect or reshape a command.
_INHERITED = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING_")


def clean_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INHERITED)
    }


@dataclass
class Finished:
    code: int
    timed_out: bool
    output: str
    report: str


class _Ends:
    """The start and the end of a stream of any length."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.cut = 0

    def add(self, data: bytes) -> None:
        self.kept += data
        if len(self.kept) > LIMIT:
            del self.kept[LIMIT // 4 : LIMIT // 2]
            self.cut += LIMIT // 4

    def text(self) -> str:
        if self.cut:
            self.kept[LIMIT // 4 : LIMIT // 4] = f"{CUT}{self.cut:,} bytes]\n".encode()
        return plain(self.kept.decode(errors="replace"))


def settle_in() -> None:
    """Make this process read names as UTF-8, and take any request to stop as it takes Ctrl-C."""
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # Maps and git both spell paths in UTF-8, whatever the locale says.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.argv])
    for name in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, signal.default_int_handler)


def lives(pid: str) -> bool:
    try:
        os.kill(int(pid), 0)
    except (OSError, ValueError):
        return False
    return True


def plain(text: str) -> str:
    return _COLOUR.sub("", text)


def ask(shell: str) -> str:
    """What a toolchain says of itself, or nothing where it is not installed."""
    return os.fsdecode(subprocess.run(shell, shell=True, capture_output=True).stdout)


def answer(words: Sequence[str], folder: Path, seconds: int, env: Mapping[str, str]) -> bytes:
    """What a program printed. One that is absent, fails or takes too long is a refusal."""
    name, environment = f"`{words[0]}`", {**clean_environment(), **env}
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
        raise Refusal(f"{name} failed: {done.stderr.decode(errors='replace').strip()[:300]}")
    return done.stdout


def with_arguments(shell: str) -> str:
    """The shell text, taking its arguments at the end unless it places them itself."""
    return shell if re.search(r"\$\{?[@*]", shell) else shell.rstrip("; \t\n") + ' "$@"'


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
    inherited = {k: v for k, v in clean_environment().items() if k != "FORCE_COLOR"}
    text = _ANNOUNCE + library_paths() + (with_arguments(shell) if words else shell)
    deaf = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    with (
        _named_pipe(report) as reported,
        _pipe() as (printed, printing),
        _watcher(printed, reported) as lifeline,
        subprocess.Popen(
            [SHELL, "-c", text, "sh", *words],
            cwd=root,
            env={**inherited, **env},
            stdin=lifeline,
            stdout=printing,
            stderr=printing,
            start_new_session=True,
            preexec_fn=_hear_interrupts if deaf else None,
        ) as child,
    ):
        streams = {printed: _Ends(), reported: _Ends()}
        deadline = time.monotonic() + seconds
        try:
            timed_out = not _wait(child, streams, deadline)
        finally:
            _stop(child, streams)
        # Not to the end of the stream: a daemon that left the group may hold it open.
        for _ in range(32):
            _read(streams, 0)
    output, written = (ends.text() for ends in streams.values())
    # A runner may answer an interrupt with success, though it did not finish.
    code = child.returncode or (-signal.SIGINT if timed_out else 0)
    return Finished(code, timed_out, output, written)


def _hear_interrupts() -> None:
    """Undo the ignoring of Ctrl-C that a toolkit started in the background would pass on."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def _watcher(output: int, report: int) -> Iterator[IO[bytes] | None]:
    """Keep a watcher for the length of the block, and give the pipe that it listens to."""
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
        _read(streams, 0.01)
    return child.poll() is not None


def _stop(child: subprocess.Popen[bytes], streams: dict[int, _Ends]) -> None:
    """Kill the child's group. If the child still runs, first send Ctrl-C and wait a little."""
    try:
        if child.poll() is None:
            deadline = time.monotonic() + GRACE
            _signal(child, signal.SIGINT)
            _wait(child, streams, deadline)
            while _signal(child, 0) and time.monotonic() < deadline:
                _read(streams, 0.01)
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
    for fd in select.select(list(streams), [], [], wait)[0]:
        streams[fd].add(os.read(fd, 1 << 16))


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
    fd = os.open(path, os.O_RDWR)  # as a writer too, so that it stays open between runners
    try:
        yield fd
    finally:
        os.close(fd)
