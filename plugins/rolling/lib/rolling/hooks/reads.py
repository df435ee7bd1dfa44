"""What a tool call would look at, by the usual routes."""

import os

from rolling.hooks.event import Event
from rolling.shell.commands import Arguments, ShellCommand
from rolling.shell.lexer import expand_braces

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
    **dict.fromkeys(("blame", "archive", "cat-file", "ls-tree", "ls-files", "reflog"), ""),
    **dict.fromkeys(("merge", "rebase", "cherry-pick", "revert", "reset", "pull", "read-tree"), ""),
    "restore": "-s --source",
    "grep": _GREP,
}
_OTHER_REFS = {"--all", "--branches", "--remotes", "--reflog", "--walk-reflogs", "-g", "--glob"}
_PATCH = {"-p", "-u", "-U", "--patch", "--unified", "--patch-with-stat", "--cc"}
_NO_PATCH = {"--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "--summary",
             "--raw", "--no-patch", "-s", "--quiet", "-q"}  # fmt: skip
_NO_TEXT = "!*"  # the glob of a search that shows only names


class Reads:
    def __init__(self, event: Event) -> None:
        self.paths: list[str] = []
        self.searches: list[tuple[list[str], list[str]]] = []  # roots and globs; `!` leaves out
        self.revisions: list[str] = []
        self.any_revision = False
        self._root = event.clone.root
        if not event.shell:
            self._file_tool(event)
            return
        takers = {c.name for c in event.commands() if c.takes_names() or c.name == "for"}
        self._opens_listed = bool(takers - {"wc", "ls", "echo", "rm"})
        for command in event.commands():
            self._command(command)

    def _file_tool(self, event: Event) -> None:
        given, path = event.input, event.file()
        if event.tool == "Glob":
            path = os.path.join(path, os.path.expanduser(given["pattern"])).partition("*")[0]
            self.searches.append(([path], [_NO_TEXT]))
        elif event.tool == "Grep":
            lists = expand_braces(*given.get("glob", "").split())
            globs = [glob for each in lists for glob in each.split(",")]
            self.searches.append(([path], globs + _of_types(given.get("type"))))
        self.paths.append(path)

    def _command(self, command: ShellCommand) -> None:
        name, given = command.name, command.arguments(_SEARCHES.get(command.name, ""))
        named = [] if name in ("echo", "printf") else given.positional
        by_option = given.flags & {"--regexp", "-f", "--files", "-e" * (name != "fd")}
        if name in _SEARCHES and name != "find" and not by_option:
            named = named[1:]  # the first is the pattern
        self.paths += [command.cwd, *command.paths(*named, *command.inputs, *command.outputs)]
        recursive = given.flags & {"-r", "-R", "--recursive", "--dereference-recursive"}
        shallow = name.endswith("grep") and not recursive and "recurse" not in given.values("-d")
        if name == "git":
            self._git(*command.git())
        elif name in _SEARCHES and not shallow:
            roots, globs = command.find() if name == "find" else (named, _globs(name, given))
            if (name in ("find", "fd") or "--files" in given.flags) and not self._opens_listed:
                globs = [_NO_TEXT]
            self.searches.append((command.paths(*roots or ["."]), globs))

    def _git(self, folder: str, verb: str, words: list[str]) -> None:
        if verb not in _GIT or (verb == "ls-files" and not self._opens_listed):
            return
        given = Arguments(words, _GIT[verb])
        has_pattern = verb == "grep" and "-e" not in given.flags
        named = given.operands[has_pattern:] + given.values("-s --source")
        files = [word for word in named if os.path.exists(os.path.join(folder, word))]
        earlier = any(word == "-" or "@{-" in word or "HEAD@{" in word for word in named)
        self.any_revision |= verb == "reflog" or earlier or bool(given.flags & _OTHER_REFS)
        self.revisions += [end for w in named if w not in files or "/" not in w for end in _ends(w)]
        self.paths += [os.path.join(self._root, w.partition(":")[2]) for w in named if ":" in w]
        # The commit that starts an exercise can hold the whole map, if that is newer than the fix.
        patches = _prints_commits(verb, given.flags, named)
        if patches or verb in ("grep", "ls-files"):
            specs = [word for word in named if word in files or "*" in word or word[:1] == ":"]
            self._pathspecs(specs + given.after_dashes, folder, self._root if patches else folder)

    def _pathspecs(self, specs: list[str], folder: str, everything: str) -> None:
        specs = [spec.replace(":(exclude)", ":!").replace(":^", ":!") for spec in specs]
        spared = [spec[1:] for spec in specs if spec.startswith(":!")]
        globs = [spec for spec in specs if "*" in spec and not spec.startswith(":!")]
        roots = [os.path.join(folder, s) for s in specs if "*" not in s and not s.startswith(":")]
        self.searches.append((roots, spared))
        if globs or not roots:
            self.searches.append(([everything], globs + spared))


def _globs(program: str, given: Arguments) -> list[str]:
    types = given.values("-e --extension" if program == "fd" else "-t --type")
    picked = expand_braces(*given.values("--include --glob -g")) + _of_types(*types)
    spared = given.values("--exclude --exclude-dir") + _of_types(*given.values("-T --type-not"))
    hidden = given.flags & {"--hidden", "-.", "-H" if program == "fd" else "-u"}
    if program in ("rg", "ag", "fd") and not hidden:
        spared.append(".*")
    return picked + ["!" + glob for glob in spared]


def _of_types(*kinds: "str | None") -> list[str]:
    return ["*.md" if kind in ("markdown", "all") else "*." + kind for kind in kinds if kind]


def _ends(revision: str) -> list[str]:
    """The names that a revision, or each end of a range, is counted from."""
    ends = revision.partition(":")[0].replace("...", "..").split("..")
    return [end.lstrip("^").replace("^", "~").replace("@", "~").partition("~")[0] for end in ends]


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
