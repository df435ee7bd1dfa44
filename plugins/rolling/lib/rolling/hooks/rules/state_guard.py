"""Keeps a coding session from coming across the lesson or its answer by accident."""

import os

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data
from rolling.learner import places
from rolling.shell.commands import Arguments, Command
from rolling.shell.globs import covers, within
from rolling.shell.lexer import expand_braces

# These reach the coding agent, so they say what to do instead and nothing of why.
_CLOSED = "That is not available in this session. Work from this branch's own code and history."
_TOO_WIDE = (
    "That would include a folder that is not available in this session. Name a narrower folder "
    "of the project, or leave out {0}: --exclude-dir={0} for grep, -- ':!{0}' for git, or the "
    "glob '!{0}'."
)
# Each program's options that take a value, so that no value is taken for a path or a revision.
_GREP = "-e -f -A -B -C -m --regexp --context --max-count --max-depth"
_SEARCHES = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP + " -d --include --exclude --exclude-dir"),
    **dict.fromkeys(("rg", "ag", "ack"), _GREP + " -g --glob -t --type -T --type-not"),
    "find": "-name -iname -path -type -maxdepth -mindepth",
    "fd": "-e -t -E --extension --type --exclude",
}
# Only these of git's verbs show a revision's text, or bring it into the tree.
_SHOW = ("show", "log", "diff", "whatchanged", "format-patch", "diff-tree", "difftool",
         "range-diff", "shortlog", "rev-list", "cherry", "show-branch")  # fmt: skip
_GIT = {
    **dict.fromkeys(_SHOW, "-S -G -L --grep --author"),
    **dict.fromkeys(("checkout", "switch", "worktree"), "-b -B -c -C"),
    **dict.fromkeys(("blame", "archive", "cat-file", "ls-tree", "reflog", "read-tree"), ""),
    **dict.fromkeys(("merge", "rebase", "cherry-pick", "revert", "reset", "pull"), ""),
    "restore": "-s --source",
    "grep": _GREP,
    "ls-files": "",
}
_OTHER_REFS = {"--all", "--branches", "--remotes", "--reflog", "--walk-reflogs", "-g", "--glob"}
_PATCH = {"-p", "-u", "-U", "--patch", "--unified", "--patch-with-stat", "--cc"}
_NO_PATCH = {"--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "--summary",
             "--raw", "--no-patch", "-s", "--quiet", "-q"}  # fmt: skip


def check(event: Event) -> "Data | None":
    if event.tool == "Skill":
        skill = event.input.get("skill", "").strip().lstrip("/")
        ours = skill.startswith(("rolling:", "rolling-")) or skill in ("lesson", "task")
        reason = _CLOSED if ours else ""
    elif event.shell:
        from rolling.hooks.rules.allow import allowed

        reasons = map(_Guard(event).command, event.commands())
        reason = "" if allowed(event) else next(filter(None, reasons), "")
    else:
        reason = _Guard(event).file_tool()
    return event.decide("deny", reason) if reason else None


class _Guard:
    """Its methods give the reason to deny, or an empty string."""

    def __init__(self, event: Event) -> None:
        self.event, self.clone = event, event.clone
        plugin = os.path.join(os.path.dirname(__file__), "../../../..")
        maps = {event.clone.root + "/.rolling", event.map.get("folder")}
        transcripts = os.path.dirname(event.payload.get("transcript_path", ""))
        paths = [places.home(), plugin, f"{transcripts}/{event.clone.tutor()}.jsonl"]
        paths += [f"{folder}/{part}" for folder in maps if folder for part in ("lessons", "tasks")]
        self.closed = [self.clone.real(path) for path in paths if os.path.exists(path)]

    def file_tool(self) -> str:
        tool, given, path = self.event.tool, self.event.input, self.event.file()
        if tool == "Glob":
            path = os.path.join(path, os.path.expanduser(given["pattern"])).partition("*")[0]
            return self._enters([path]) or self._sweeps([path], ["!*"])  # names show no text
        globs = [glob for each in given.get("glob", "").split() for glob in expand_braces(each)]
        globs = [part for glob in globs for part in glob.split(",")]
        globs += [_of_type(given["type"])] if given.get("type") else []
        return self._enters([path]) or (self._sweeps([path], globs) if tool == "Grep" else "")

    def command(self, command: Command) -> str:
        if command.name in ("rolling", "rolling-map", "rolling-hook"):
            return _CLOSED
        if command.name in ("python", "node", "perl", "ruby", "claude"):
            script = " ".join([*command.words, command.stdin])
            signs = (".rolling/lessons", ".rolling/tasks", ".claude/rolling", "/rolling:")
            if any(sign in script for sign in (*self.closed, *signs)):
                return _CLOSED
        given = Arguments(command.words[1:], _SEARCHES.get(command.name, ""))
        named = [] if command.name in ("echo", "printf") else given.operands + given.after_dashes
        if command.name in _SEARCHES and command.name != "find":
            has_option = given.flags & {"--regexp", "-f", "--files", "-e" * (command.name != "fd")}
            named = named if has_option else named[1:]  # the first is the pattern
        if self._enters([command.cwd, *command.paths(*named, *command.inputs, *command.outputs)]):
            return _CLOSED
        if command.name == "git":
            return self._git(command)
        return self._search(command, given, named) if command.name in _SEARCHES else ""

    def _enters(self, paths: list[str]) -> str:
        reals = map(self.clone.real, paths)
        return _CLOSED * any(within(real, folder) for real in reals for folder in self.closed)

    def _sweeps(self, roots: list[str], globs: list[str]) -> str:
        """For a search under `roots`, of the files that `globs` pick. A `!` leaves some out."""
        picked = ["**/" + glob for glob in globs if not glob.startswith("!")] or ["**"]
        spared = ["**/" + glob[1:] for glob in globs if glob.startswith("!")]
        for root in map(self.clone.real, roots):
            for folder in (folder for folder in self.closed if within(folder, root)):
                inside = self.clone.relative(os.path.dirname(folder))
                # `_` stands for the search's root, which a glob can name with a `*`.
                paths = (
                    f"_{parent[len(root) :]}/{name}"
                    for parent, _, names in os.walk(folder)
                    for name in names
                )
                if not inside or any(covers(picked, p) and not covers(spared, p) for p in paths):
                    return _TOO_WIDE.format(os.path.basename(inside or ".rolling"))
        return ""

    def _search(self, command: Command, given: Arguments, named: list[str]) -> str:
        name = command.name
        recursive = given.flags & {"-r", "-R", "--recursive", "--dereference-recursive"}
        if name.endswith("grep") and not recursive and "recurse" not in given.values("-d"):
            return ""
        if name == "find":
            named, globs = command.find()
        else:
            globs = [g for each in given.values("--include --glob -g") for g in expand_braces(each)]
            globs += map(_of_type, given.values("-e --extension" if name == "fd" else "-t --type"))
            globs += ["!" + glob for glob in given.values("--exclude --exclude-dir")]
            globs += ["!" + _of_type(kind) for kind in given.values("-T --type-not")]
        hidden = given.flags & {"--hidden", "-.", "-H" if name == "fd" else "-u"}
        if name in ("rg", "ag", "fd") and not hidden:
            globs.append("!.*")
        if (name in ("find", "fd") or "--files" in given.flags) and not self._opens_listed():
            globs.append("!*")
        return self._sweeps(command.paths(*named or ["."]), globs)

    def _opens_listed(self) -> bool:
        takers = (c for c in self.event.commands() if c.takes_names() or c.name == "for")
        return any(command.name not in ("wc", "ls", "echo", "rm") for command in takers)

    def _git(self, command: Command) -> str:
        folder, verb, words = command.git()
        if verb not in _GIT or (verb == "ls-files" and not self._opens_listed()):
            return ""
        given = Arguments(words, _GIT[verb])
        has_pattern = verb == "grep" and "-e" not in given.flags
        named = given.operands[has_pattern:] + given.values("-s --source")
        blobs = [os.path.join(self.clone.root, w.partition(":")[2]) for w in named if ":" in w]
        if verb == "reflog" or given.flags & _OTHER_REFS or self._enters(blobs):
            return _CLOSED
        if any(self._is_answer(word, folder) for word in named):
            return _CLOSED
        # The commit that starts an exercise can hold the whole map, if that is newer than the fix.
        patches = _prints_commits(verb, given.flags, named)
        if not patches and verb not in ("grep", "ls-files"):
            return ""
        specs = [s for s in named if "*" in s or s[:1] == ":" or os.path.exists(f"{folder}/{s}")]
        specs = [
            s.replace(":(exclude)", ":!").replace(":^", ":!") for s in specs + given.after_dashes
        ]
        spared = [spec[1:] for spec in specs if spec.startswith(":!")]
        globs = [spec for spec in specs if "*" in spec and not spec.startswith(":!")]
        roots = [os.path.join(folder, s) for s in specs if "*" not in s and not s.startswith(":")]
        everything = [self.clone.root if patches else folder] if globs or not roots else []
        return self._sweeps(roots, spared) or self._sweeps(everything, globs + spared)

    def _is_answer(self, word: str, folder: str) -> bool:
        """Whether a revision, or an end of a range, leads to the home branch or the fix."""
        if word == "-" or "@{-" in word or "HEAD@{" in word:
            return True
        ends = word.partition(":")[0].replace("...", "..").split("..")
        names = [e.lstrip("^").replace("^", "~").replace("@", "~").partition("~")[0] for e in ends]
        exercise = self.event.exercise
        commits = (exercise.fix or "", exercise.home_commit)
        refs = (exercise.home_branch, "origin", "origin/HEAD", "ORIG_HEAD", "FETCH_HEAD")
        tails = tuple("/" + ref for ref in refs if ref)
        return any(
            (len(name) >= 4 and any(commit.startswith(name) for commit in commits))
            or "/" + name in tails
            or (name.endswith(tails) and not os.path.exists(os.path.join(folder, name)))
            for name in names
        )


def _of_type(kind: str) -> str:
    return "*.md" if kind in ("markdown", "all") else "*." + kind


def _prints_commits(verb: str, flags: set[str], named: list[str]) -> bool:
    if verb == "format-patch":
        return True
    if verb not in _SHOW or (flags & _NO_PATCH and not flags & _PATCH):
        return False
    if verb == "show":
        return not any(":" in word[1:] for word in named)  # `REVISION:path` is one file
    if verb == "diff":
        return any(sign in word for word in named for sign in "~^$")
    return bool(flags & _PATCH)
