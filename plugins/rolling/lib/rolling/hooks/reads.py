"""Works out which files and revisions a tool call would read, for common tools and programs.

A glob that starts with `!` leaves files out of a search.
"""

import os

from rolling.hooks.event import Event
from rolling.shell.invocation import Arguments, ShellCommand
from rolling.shell.lexer import expand_braces

# Each program's options that take a value, so that no value is taken for a path or a revision.
_GREP = "-e -f -A -B -C -m --regexp --context --max-count --max-depth"
_SEARCH_PROGRAMS = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP + " -d --include --exclude --exclude-dir"),
    **dict.fromkeys(("rg", "ag", "ack"), _GREP + " -g --glob -t --type -T --type-not"),
    "find": "-name -iname -path -type -maxdepth -mindepth",
    "fd": "-e -t -E --extension --type --exclude",
}
_RECURSIVE = {"-r", "-R", "--recursive", "--dereference-recursive"}
_NEVER_OPEN_FILES = {"wc", "ls", "echo", "rm"}  # At least, they never print a file's contents.
_NAMES_ONLY = "!*"  # This is the glob of a search that shows no file's text.

_GIT_LOGS = ("log", "whatchanged", "shortlog", "rev-list", "cherry", "show-branch")
_GIT_DIFFS = ("show", "diff", "format-patch", "diff-tree", "difftool", "range-diff")
_GIT_HISTORY = _GIT_LOGS + _GIT_DIFFS
# Only these of git's verbs show a revision's text, or bring it into the tree.
_GIT_VERBS = {
    **dict.fromkeys(_GIT_HISTORY, "-S -G -L --grep --author"),
    **dict.fromkeys(("checkout", "switch", "worktree"), "-b -B -c -C"),
    **dict.fromkeys(("blame", "archive", "cat-file", "ls-tree", "ls-files", "reflog"), ""),
    **dict.fromkeys(("merge", "rebase", "cherry-pick", "revert", "reset", "pull", "read-tree"), ""),
    "restore": "-s --source",
    "grep": _GREP,
}
_OTHER_REFS = {"--all", "--branches", "--remotes", "--reflog", "--walk-reflogs", "-g", "--glob"}
_PATCH = {"-p", "-u", "-U", "--patch", "--unified", "--patch-with-stat", "--cc"}
_SUMMARIES = {"--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "--summary"}
_NO_PATCH = {*_SUMMARIES, "--raw", "--no-patch", "-s", "--quiet", "-q"}


class Reads:
    """The paths, searches and git revisions that one tool call would read."""

    def __init__(self, event: Event) -> None:
        self.paths: list[str] = []
        self.searches: list[tuple[list[str], list[str]]] = []  # Each has its roots and its globs.
        self.revisions: list[str] = []
        self.any_revision = False  # Whether it reaches revisions that it does not name.
        self._root = event.clone.root
        if not event.shell:
            self._add_file_tool(event)
            return
        self._opens_listed_files = any(_opens_listed_files(command) for command in event.commands())
        for command in event.commands():
            self._add_command(command)

    def _add_file_tool(self, event: Event) -> None:
        path = event.file()
        if event.tool == "Glob":
            pattern = os.path.join(path, os.path.expanduser(event.input["pattern"]))
            path = pattern.partition("*")[0]
            self.searches.append(([path], [_NAMES_ONLY]))
        elif event.tool == "Grep":
            globs = []
            for comma_separated in expand_braces(*event.input.get("glob", "").split()):
                globs += comma_separated.split(",")
            self.searches.append(([path], globs + _globs_for_types(event.input.get("type"))))
        self.paths.append(path)

    def _add_command(self, command: ShellCommand) -> None:
        arguments = command.arguments(_SEARCH_PROGRAMS.get(command.name, ""))
        files = _file_operands(command.name, arguments)
        self.paths += [command.cwd, *command.paths(*files, *command.inputs, *command.outputs)]
        if command.name == "git":
            self._add_git(*command.parse_git())
        elif _searches_folders(command.name, arguments):
            self._add_search(command, arguments, files)

    def _add_search(self, command: ShellCommand, arguments: Arguments, roots: list[str]) -> None:
        if command.name == "find":
            roots, globs = command.parse_find()
        else:
            globs = _search_globs(command.name, arguments)
        lists_names = command.name in ("find", "fd") or "--files" in arguments.flags
        if lists_names and not self._opens_listed_files:
            globs = [_NAMES_ONLY]
        self.searches.append((command.paths(*(roots or ["."])), globs))

    def _add_git(self, folder: str, verb: str, words: list[str]) -> None:
        if verb not in _GIT_VERBS or (verb == "ls-files" and not self._opens_listed_files):
            return
        arguments = Arguments(words, _GIT_VERBS[verb])
        operands = arguments.operands + arguments.values("-s --source")
        if verb == "grep" and "-e" not in arguments.flags and arguments.operands:
            del operands[0]  # The first is the pattern.
        files = [word for word in operands if os.path.exists(os.path.join(folder, word))]

        if verb == "reflog" or arguments.flags & _OTHER_REFS:
            self.any_revision = True
        for word in operands:
            self._add_git_operand(word, is_file=word in files)

        pathspecs = [word for word in operands if word in files or _is_pathspec_pattern(word)]
        pathspecs += arguments.after_dashes
        # An exercise's first commit adds the whole map, if the map is newer than the fix.
        if _prints_patches(verb, arguments.flags, operands):
            self._add_pathspecs(pathspecs, folder, default_root=self._root)
        elif verb in ("grep", "ls-files"):
            self._add_pathspecs(pathspecs, folder, default_root=folder)

    def _add_git_operand(self, word: str, is_file: bool) -> None:
        names_an_earlier_head = word == "-" or "@{-" in word or "HEAD@{" in word
        if names_an_earlier_head:
            self.any_revision = True
        # A name with no slash may be a branch, even if a file has the same name.
        if not is_file or "/" not in word:
            self.revisions += _base_revisions(word)
        _revision, colon, path = word.partition(":")
        if colon:
            self.paths.append(os.path.join(self._root, path))

    def _add_pathspecs(self, pathspecs: list[str], folder: str, default_root: str) -> None:
        """Add git's pathspecs as searches. Globs are matched under `default_root`."""
        roots = []
        globs = []
        excluded = []
        for pathspec in pathspecs:
            normalised = pathspec.replace(":(exclude)", ":!").replace(":^", ":!")
            if normalised.startswith(":!"):
                excluded.append(normalised.removeprefix(":"))
            elif "*" in normalised:
                globs.append(normalised)
            elif not normalised.startswith(":"):
                roots.append(os.path.join(folder, normalised))
        self.searches.append((roots, excluded))
        if globs or not roots:
            self.searches.append(([default_root], globs + excluded))


def _opens_listed_files(command: ShellCommand) -> bool:
    """Say whether a command may show the files whose names another command lists."""
    is_handed_names = command.takes_names() or command.name == "for"
    return is_handed_names and command.name not in _NEVER_OPEN_FILES


def _file_operands(program: str, arguments: Arguments) -> list[str]:
    if program in ("echo", "printf"):
        return []
    if program not in _SEARCH_PROGRAMS or program == "find":
        return arguments.positional
    replacing_the_pattern = {"--regexp", "-f", "--files"}
    if program != "fd":  # For fd, `-e` gives an extension.
        replacing_the_pattern.add("-e")
    if arguments.flags & replacing_the_pattern:
        return arguments.positional
    return arguments.positional[1:]  # The first is the pattern.


def _searches_folders(program: str, arguments: Arguments) -> bool:
    if program not in _SEARCH_PROGRAMS:
        return False
    if program.endswith("grep"):
        return bool(arguments.flags & _RECURSIVE) or "recurse" in arguments.values("-d")
    return True


def _search_globs(program: str, arguments: Arguments) -> list[str]:
    type_options = "-e --extension" if program == "fd" else "-t --type"
    included = expand_braces(*arguments.values("--include --glob -g"))
    included += _globs_for_types(*arguments.values(type_options))
    excluded = arguments.values("--exclude --exclude-dir")
    excluded += _globs_for_types(*arguments.values("-T --type-not"))
    short_for_hidden = "-H" if program == "fd" else "-u"
    searches_hidden = arguments.flags & {"--hidden", "-.", short_for_hidden}
    if program in ("rg", "ag", "fd") and not searches_hidden:
        excluded.append(".*")
    return included + ["!" + glob for glob in excluded]


def _globs_for_types(*file_types: "str | None") -> list[str]:
    """Return a glob for each of ripgrep's file types, exact only for a map's Markdown files."""
    globs = []
    for file_type in file_types:
        if file_type in ("markdown", "all"):
            globs.append("*.md")
        elif file_type:
            globs.append("*." + file_type)
    return globs


def _is_pathspec_pattern(word: str) -> bool:
    return "*" in word or word.startswith(":")


def _base_revisions(revision: str) -> list[str]:
    """Return the base names in a revision: `a~2..b@{1}:path` gives `a` and `b`."""
    without_path = revision.partition(":")[0]
    names = []
    for end in without_path.replace("...", "..").split(".."):
        name = end.lstrip("^")
        for suffix_mark in "^@~":
            name = name.partition(suffix_mark)[0]
        names.append(name)
    return names


def _prints_patches(verb: str, flags: set[str], operands: list[str]) -> bool:
    """Say whether a call of git prints the changes that commits made."""
    if verb == "format-patch":
        return True
    if verb not in _GIT_HISTORY or (flags & _NO_PATCH and not flags & _PATCH):
        return False
    if verb == "show":
        return not any(":" in word[1:] for word in operands)  # `REVISION:path` is one file.
    if verb == "diff":
        # Such a diff can span a commit only if it names a parent or uses a variable.
        return any("~" in word or "^" in word or "$" in word for word in operands)
    return bool(flags & _PATCH)
