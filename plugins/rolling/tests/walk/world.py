"""One person's machine: a clone, its upstream, perhaps a second worktree, and a home folder."""

import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass, replace
from pathlib import Path

from walk import project

GIT_CONFIG = """[user]
name = Learner
email = learner@example.com
[init]
defaultRefFormat = files
defaultObjectFormat = sha1
[gc]
auto = 0
[maintenance]
auto = false
"""
UNDER_WAY = {"MERGE_HEAD": "merge", "rebase-merge": "rebase"}


def blob_id(text):
    return hashlib.sha1(b"blob %d\0%b" % (len(text), text)).hexdigest()


def files_under(root):
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", project.BUILD)]
        yield from (os.path.join(folder, name) for name in names if name != ".git")


def read(file):
    with open(file, "rb") as stream:
        return stream.read()


@dataclass
class Picture:
    """The worktree that the person is in, and everything that their clone holds."""

    position: str  # a branch's name, or a commit's id
    detached: bool
    under_way: "str | None"
    index: dict  # each path's mode, blob and stage
    in_git: set  # objects of any index, HEAD or ref but the toolkit's own. Reflogs do not count
    parked: dict  # each ref that holds parked work, with the commit that it was parked on
    files: dict
    executable: set
    built: dict  # the files of the build folder, which are in none of the other fields
    on_disk: set  # the blob ids of every worktree's files

    @property
    def held(self):
        return self.in_git | self.on_disk

    @property
    def untracked(self):
        return self.files.keys() - self.index.keys()

    @property
    def conflicts(self):
        return [path for path, (_, _, stage) in self.index.items() if stage != "0"]

    def staged(self, path):
        return self.index[path][1] if path in self.index else None


class World:
    def __init__(self, folder, *, rewritten, records):
        self.records = records  # whether the toolkit is to ask the test command what it reaches
        self.folder = Path(folder).resolve()
        programs = shutil.which("git"), sys.executable
        self.env = {
            "PATH": os.pathsep.join([*map(os.path.dirname, programs), os.defpath]),
            "HOME": str(self.folder),
            "TMPDIR": str(self.folder),
            "ROLLING_HOME": str(self.folder / "state"),
            "ROLLING_DEBUG": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(self.folder),
            "GIT_EDITOR": "true",
            "LC_ALL": "C",
        }
        (self.folder / ".gitconfig").write_text(GIT_CONFIG)
        self.parks = False  # whether they have ever asked to
        self.upstream, self.clone = self.folder / "upstream", self.folder / "a clóne"
        self.linked, self.root = None, self.clone
        self.upstream.mkdir()
        self.git("init", "-q", "--template=", "-b", "main", at=self.upstream)
        self.publish(project.FIRST)
        self.publish(project.FIX)
        self.fix = self.git("rev-parse", "HEAD", at=self.upstream).stdout.strip()
        self.publish({**project.today(self.fix), **(project.REWRITE if rewritten else {})})
        self.git("clone", "-q", "--template=", self.upstream, self.clone, at=self.folder)
        self.git("branch", "side")

    def git(self, *args, at=None, check=True, encoding="utf-8"):
        done = subprocess.run(
            ["git", *args],
            cwd=at or self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding=encoding,
        )
        assert not (check and done.returncode), f"git {args}: {done.stderr}"
        return done

    def write(self, files, at=None):
        """Write each path's text or bytes. None deletes it."""
        for path, text in files.items():
            file = (at or self.root) / path
            if text is None:
                file.unlink(missing_ok=True)
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode() if isinstance(text, str) else text)

    def publish(self, files):
        self.write(files, at=self.upstream)
        self.git("add", "-A", at=self.upstream)
        self.git("commit", "-q", "--allow-empty", "-m", "Change the shop", at=self.upstream)

    def read(self, path):
        file = self.root / path
        return read(file) if file.is_file() else None

    def files(self, folder=""):
        top = str(self.root / folder)
        return {file[len(top) + 1 :]: read(file) for file in files_under(top)}

    def show(self, commit, path):
        return self.git("show", f"{commit}:{path}", check=False, encoding=None).stdout

    def files_at(self, commit):
        archive = self.git("archive", commit, encoding=None).stdout
        with tarfile.open(fileobj=io.BytesIO(archive), encoding="utf-8") as tar:
            return {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}

    def has_build_folder(self):
        return (self.root / project.BUILD).is_dir()

    def build(self, files):
        sources = {path: files.get(path) for path in project.SOURCES}
        self.write(sources, at=self.root / project.BUILD)

    @property
    def roots(self):
        return [self.clone, self.linked] if self.linked else [self.clone]

    def git_dir(self, root):
        return self.clone / (".git" if root == self.clone else f".git/worktrees/{root.name}")

    def head(self, root):
        return (self.git_dir(root) / "HEAD").read_text().strip()

    def position(self, root):
        return self.head(root).removeprefix("ref: refs/heads/")

    def head_commit(self):
        return self.git("rev-parse", "HEAD").stdout.strip()

    def objects(self, *tips):
        return set(self.git("rev-list", "--objects", "--no-object-names", *tips).stdout.split())

    def only_in_starts(self):
        """Return the objects that only the branches with no commit of the person's have."""
        listed = self.git("for-each-ref", "--format=%(refname) %(subject)", "refs/heads/rolling/")
        rows = (row.split()[:2] for row in listed.stdout.splitlines())
        starts = [ref for ref, word in rows if word in ("Start", "Starting")]
        rest = self.objects(*(f"--exclude={ref}" for ref in (*starts, "refs/rolling/*")), "--all")
        staged = self._staged(self.git("ls-files", "-sz").stdout.split("\0")[:-1])
        return self.objects(*starts) - rest - staged if starts else set()

    def look(self):
        rows = self.git("ls-files", "-sz").stdout.split("\0")[:-1]
        index = {path: entry.split() for entry, path in (row.split("\t") for row in rows)}
        git_dir = self.git_dir(self.root)
        return Picture(
            self.position(self.root),
            not self.head(self.root).startswith("ref:"),
            next((verb for mark, verb in UNDER_WAY.items() if (git_dir / mark).exists()), None),
            index,
            self.objects("--exclude=refs/rolling/*", "--all") | self._staged(rows),
            self._parked(),
            **self._disk(),
        )

    def _staged(self, rows):
        """Not by `--indexed-objects`, which counts the sides of resolved conflicts."""
        for root in (root for root in self.roots if root != self.root):
            rows = rows + self.git("ls-files", "-sz", at=root).stdout.split("\0")[:-1]
        return {row.split()[1] for row in rows}

    def _parked(self):
        listed = ("for-each-ref", "--format=%(refname) %(parent)", "refs/rolling/parked/")
        rows = self.git(*listed).stdout.splitlines() if self.parks else []
        return dict(row.split()[:2] for row in rows)

    def look_at_files(self, last):
        """Take a cheaper look, for when git has not run since the last."""
        return replace(last, **self._disk())

    def _disk(self):
        files = self.files()
        texts = list(files.values())
        for root in self.roots:
            if root != self.root:
                texts.extend(map(read, files_under(root)))
        return {
            "files": files,
            "executable": {p for p in files if os.stat(f"{self.root}/{p}").st_mode & 0o100},
            "built": self.files(project.BUILD),
            "on_disk": set(map(blob_id, texts)),
        }

    def shelved(self):
        """Return the texts in the toolkit's kept folders, where no work of theirs belongs."""
        folders = [self.git_dir(root) / "rolling/kept" for root in self.roots]
        return [read(file) for folder in folders for file in files_under(folder)]

    def has_loose_object(self, blob):
        return (self.clone / ".git/objects" / blob[:2] / blob[2:]).exists()

    def locks(self):
        return [lock for root in self.roots for lock in self.git_dir(root).glob("*.lock")]

    def stores(self, text):
        """Whether the toolkit has written this text down anywhere."""
        folders = [self.folder / "state", *(self.git_dir(root) / "rolling" for root in self.roots)]
        return any(text in read(file) for folder in folders for file in files_under(folder))
