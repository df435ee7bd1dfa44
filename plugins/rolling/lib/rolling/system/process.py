"""Running an author's shell command so that it cannot hang, flood or outlive the toolkit."""

from __future__ import annotations

import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rolling.errors import Refusal

LIMIT = 8_000_000  # bytes kept of the output, and of the report
CUT = "\n[cut: "  # stands where more than that was left out

# Standard input is the lifeline. Nothing is ever written to it, so `read` returns only when
# the toolkit is gone, however it died. The watcher is forked twice, or the command could wait
# for it as a child.
_LAUNCH = """exec 3<&0 </dev/null
( (trap '' HUP INT TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$0" sh "$@" 3<&-"""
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
    with _named_pipe(report) as reported, subprocess.Popen(
        ["/bin/sh", "-c", _LAUNCH, with_arguments(shell) if words else shell, *words],
        cwd=root,
        env={**inherited, **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as child:  # fmt: skip
        assert child.stdout
        streams = {child.stdout.fileno(): _Ends(), reported: _Ends()}
        live = dict(streams)
        deadline = time.monotonic() + seconds
        try:
            while child.poll() is None and time.monotonic() < deadline:
                _read(live, 0.02)
            timed_out = child.poll() is None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        # Not to the end of the stream: a daemon that left the group may hold it open.
        for _ in range(32):
            _read(live, 0)
    output, written = (ends.text() for ends in streams.values())
    return Finished(child.returncode, timed_out, output, written)


def _read(streams: dict[int, _Ends], wait: float) -> None:
    for fd in select.select(list(streams), [], [], wait)[0]:
        if data := os.read(fd, 1 << 16):
            streams[fd].add(data)
        else:
            del streams[fd]


@contextmanager
def _named_pipe(path: Path) -> Iterator[int]:
    os.mkfifo(path)
    fd = os.open(path, os.O_RDWR)  # as a writer too, so that it stays open between runners
    try:
        yield fd
    finally:
        os.close(fd)
