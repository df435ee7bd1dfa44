"""The only module that runs git.

Every call has a cleaned environment, literal paths, no hooks and no network, so that neither
the learner's configuration nor a file's name changes what a command means. The toolkit
never runs `checkout`, `switch`, `reset`, `clean` or `stash`: see `journal.py` for what it does.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from rolling.errors import Refusal
from rolling.git.lacking import MISSING_OBJECT, OFFLINE_LFS, Lacking, MissingObjects
from rolling.system.process import clean_environment

_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.bigFileThreshold=16m",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.ignoreStat=false",
    "color.ui=false",
    "gc.auto=0",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
    "maintenance.auto=false",
    *OFFLINE_LFS,
)
# These commands name their objects by id, so their answers cannot change and are cached.
_ID = "[0-9a-f]{40,64}"
_BY_IDS = re.compile(
    rf"cat-file blob {_ID}(\^\{{tree\}})?"
    rf"|diff-tree( -\S+)+ {_ID} {_ID}(\^\{{tree\}})?"  # as `diff-tree -r -z ID ID`
    rf"|rev-parse {_ID}(\^\{{tree\}})?"  # as `rev-parse ID^{tree}`
    rf"|ls-tree( -\w+)+ {_ID} --.*"  # as `ls-tree -r ID -- PATH`
)
_MOST_REMEMBERED = 100_000  # bytes of one answer
_MOST_QUOTED = 1000  # characters of git's errors
_FIRST_WITH_REFETCH = (2, 36)


@cache
def _find_git(search_path: str) -> str | None:
    return shutil.which("git", path=search_path)


class Killed(Refusal):
    """Git died by a signal, so it gave no answer and may have left its lock files."""


@dataclass
class Repo:
    """One worktree of a clone."""

    root: Path
    git_dir: Path
    common_dir: Path
    # The map's folders. Edits there are never part of an exercise, and stay in place on a switch.
    maps: tuple[str, ...] = field(default=(".rolling/",), compare=False)
    settings: tuple[str, ...] = field(default=_SETTINGS, compare=False)
    environment: dict[str, str] = field(default_factory=clean_environment, compare=False)
    lacking: Lacking = field(default_factory=Lacking, compare=False, repr=False)
    _remembered: dict[object, bytes] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def find(cls, start: Path | None = None) -> Repo:
        """Return the worktree that holds `start`, or else the current directory."""
        try:
            here = start or Path.cwd()
        except FileNotFoundError:
            raise Refusal(
                "The folder that you are in no longer exists.",
                "Change to the top of the clone, and try again there.",
            ) from None
        try:
            printed = cls(here, here, here).git(
                "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"
            )
        except Refusal as refusal:
            if "not a git repository" not in refusal.cause and "work tree" not in refusal.cause:
                raise
            raise Refusal(
                f"{here} is not in a git repository's working tree.",
                "Change to a clone of the project that you want to learn, and try again there.",
            ) from None
        root, git_dir, common_dir = ((here / line).resolve() for line in printed.split("\n"))
        repo = cls(root, git_dir, common_dir)
        # Hooks defined in git's configuration run regardless of `core.hooksPath`.
        hooks = repo.ask("config", "--name-only", "--get-regexp", r"^hook\..+\.event$") or ""
        repo.settings += tuple(
            f"{key.removesuffix('event')}enabled=false" for key in hooks.splitlines()
        )
        return repo

    def raw(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        """Run git and return what it printed. A failure is a refusal that quotes git."""
        if (args, stdin) in self._remembered:
            return self._remembered[args, stdin]
        with self._start(args, env) as process:
            output, errors = process.communicate(stdin)
        if errors:
            self.lacking.read_lfs_errors(os.fsdecode(errors), self.common_dir)
        if process.returncode:
            raise self._failure(args[0], process.returncode, os.fsdecode(errors))
        if len(output) < _MOST_REMEMBERED and _BY_IDS.fullmatch(" ".join(args)):
            self._remembered[args, stdin] = output
        return output

    def git(self, *args: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
        """Run git and return what it printed as text, without the line breaks at its end."""
        return os.fsdecode(self.raw(*args, stdin=os.fsencode(stdin), env=env)).rstrip("\n")

    def ask(self, *args: str) -> str | None:
        """Run git and return its output, or None if it exits with a failure."""
        try:
            return self.git(*args)
        except Killed:
            raise
        except Refusal:
            return None

    def fields(self, *args: str, env: Mapping[str, str] | None = None) -> list[str]:
        """Run a command that was given `-z`, and return the fields of its output."""
        return os.fsdecode(self.raw(*args, env=env)).split("\0")[:-1]

    def limited(self, limit: int, *args: str) -> tuple[bytes, bool]:
        """Run git and return at most `limit` bytes of its output, and whether there was more."""
        with self._start(args, None) as process:
            assert process.stdout and process.stderr
            output = process.stdout.read(limit + 1)
            is_cut = len(output) > limit
            if is_cut:
                process.kill()
            elif process.wait() != 0:
                raise self._failure(args[0], process.returncode, os.fsdecode(process.stderr.read()))
        return output[:limit], is_cut

    def object_of(self, name: str) -> str | None:
        """Return the id of the object that a name stands for, or None if there is none."""
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", name)

    def commit_of(self, revision: str) -> str | None:
        """Return the id of the commit that a revision names, or None if there is none."""
        return self.object_of(revision + "^{commit}")

    def tree_of(self, revision: str) -> str:
        return self.git("rev-parse", revision + "^{tree}")

    def message(self, commit: str) -> str:
        return self.ask("log", "-1", "--format=%B", commit, "--") or ""

    def head(self) -> str:
        """Return the id of HEAD's commit, and refuse a branch that has none."""
        commit = self.commit_of("HEAD")
        if commit is None:
            raise Refusal(
                "This branch has no commits yet, and exercises are built from history.",
                "Switch to a branch that has the project's history, or make a first commit.",
            )
        return commit

    def branch(self) -> str | None:
        """Return the full name of the current branch, or None on a detached HEAD."""
        return self.ask("symbolic-ref", "-q", "HEAD")

    def position(self) -> str:
        """Return where HEAD is: the full name of a branch, or else a commit."""
        return self.branch() or self.head()

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def merge_base(self, one: str, other: str) -> str | None:
        return self.ask("merge-base", one, other)

    def version(self) -> tuple[int, ...]:
        """Return git's version, such as (2, 39, 5)."""
        numbers = re.findall(r"\d+", self.git("version"))
        return tuple(int(number) for number in numbers[:3])

    def refetch_command(self, commit: str) -> str | None:
        """Return the command that completes a commit's history, or None in a full clone."""
        keys = self.ask("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$")
        if not keys:
            return None
        first_key, _, _ = keys.partition("\n")
        remote = shlex.quote(first_key.removeprefix("remote.").removesuffix(".promisor"))
        if self.version() >= _FIRST_WITH_REFETCH:
            return f"git fetch --refetch --no-filter {remote}"
        return (
            f"git rev-list --objects --missing=print {commit} | sed -n 's/^?//p' | "
            f"git -c fetch.negotiationAlgorithm=noop fetch --stdin --no-filter {remote}"
        )

    def is_shallow(self) -> bool:
        return self.git("rev-parse", "--is-shallow-repository") == "true"

    def ignored(self, paths: Iterable[str], rules: Path | None = None) -> set[str]:
        """Return those of the paths that git ignores.

        `rules` is a folder whose `.gitignore` files count in place of the tree's.
        """
        # This command refuses literal paths, so `./` keeps each from being read as a pattern.
        asked = "".join(f"./{path}\0" for path in paths)
        if not asked:
            return set()
        env = {"GIT_LITERAL_PATHSPECS": "0"}
        if rules:
            env |= {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(rules)}
        try:
            answer = self.git("check-ignore", "-z", "--stdin", stdin=asked, env=env)
        except (Refusal, UnicodeError):  # Git also exits with a failure when it ignores none.
            return set()
        return {name.removeprefix("./") for name in answer.split("\0") if name}

    def files(self, revision: str = "HEAD") -> list[str]:
        """Return the path of every file in a commit or a tree."""
        return self.fields("ls-tree", "-r", "-z", "--name-only", revision)

    def unignored_files(self) -> list[str]:
        """Return the tracked files, even deleted ones, and the others that git does not ignore."""
        return self.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def _failure(self, verb: str, code: int, errors: str) -> Refusal:
        """Return the refusal for a git command that exited with this code."""
        cause = f"`git {verb}` failed: {errors.strip()[-_MOST_QUOTED:]}"
        advice = "Put that right, then run the command again."
        if code < 0:
            return Killed(cause, advice)
        if verb != "config" and MISSING_OBJECT.search(errors):
            self.lacking.fetch = self.refetch_command("HEAD") or ""
            if self.lacking.fetch:
                return MissingObjects(self.lacking.fetch)
        return Refusal(cause, advice)

    @contextmanager
    def _start(
        self, args: tuple[str, ...], env: Mapping[str, str] | None
    ) -> Iterator[subprocess.Popen[bytes]]:
        environment = {
            **self.environment,
            # This allows no protocol, and no configuration can override it.
            "GIT_ALLOW_PROTOCOL": "",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_OPTIONAL_LOCKS": "0",
            "LC_ALL": "C",
            **(env or {}),
        }
        git = _find_git(environment.get("PATH", ""))
        if not git:
            raise Refusal("git is not on PATH.", "Install git, then try again.")
        settings = []
        for setting in self.settings:
            settings += ["-c", setting]
        # With an absolute path, no `cwd` and no `close_fds`, Python 3.9 uses the faster
        # posix_spawn.
        process = subprocess.Popen(
            [git, "-C", self.root, *settings, *args],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            close_fds=False,
        )
        with process:
            yield process
