"""Works out which paths shell commands would change, for common programs.

A folder stands for anything inside it.
"""

import os

from rolling.hooks.clone import Clone, find_root
from rolling.hooks.fast_json import read_text
from rolling.shell.globs import within
from rolling.shell.invocation import DELETERS, NON_LAUNCHERS, Arguments, ShellCommand
from rolling.shell.lexer import expand_braces

# These programs change every operand. Each has its options that take a value.
_CHANGE_EVERY_OPERAND = {
    **dict.fromkeys((*DELETERS, "tee", "sponge", "ed", "ex", "vi", "vim"), ""),
    "touch": "-d -r -t",
    "truncate": "-r -s",
}
_OUTPUT_OPTIONS = {"curl": "-o --output", "sort": "-o --output", "wget": "-O --output-document"}
_STREAM_EDITORS = ("sed", "gsed", "perl", "ruby", "awk", "gawk")
_INTERPRETERS = ("python", "node", "perl", "ruby")
_LETTERS_BEFORE_IN_PLACE = "0123456789Eaelnprsuwz"  # These may precede `i`, as in `perl -0pi`.
_FILE_LISTERS = ("find", "fd", "grep", "rg", "git", "ls")

_GIT_CHANGES_PATHS = ("checkout", "restore", "rm", "mv", "clean")
_GIT_CHANGES_TREE = ("stash", "switch", "merge", "rebase", "cherry-pick", "revert", "pull", "am")

_FORMATTERS = ("black", "isort", "rustfmt", "pyupgrade", "sd")
# These rewrite files only with an option such as `-w` or `-i`.
_FORMAT_BY_FLAG = (
    "gofmt",
    "gofumpt",
    "goimports",
    "prettier",
    "shfmt",
    "clang-format",
    "autopep8",
    "autoflake",
    "yapf",
    "yq",
    "rubocop",
)
# These rewrite files only with a verb or a target such as `fmt`.
_FORMAT_BY_VERB = ("ruff", "cargo", "go", "make", "just", "deno", "terraform", "dotnet", "mix")
_REWRITE_OPTIONS = {"--write", "--fix", "--fix-only", "--in-place", "--inplace", "--autocorrect"}
_CHECK_ONLY_OPTIONS = {"--check", "-check", "--check-only", "--diff", "--stat", "--numstat"}


def targets(commands: list[ShellCommand], clone: Clone) -> list[str]:
    """Return the absolute paths that the commands of one line would change."""
    paths = []
    previous = None
    for command in commands:
        words = _target_words(command, previous, clone)
        paths += command.paths(*command.outputs)
        # The shell has no `**`, so such a glob is the program's to expand.
        globs = expand_braces(*(word for word in words if "**" in word))
        if globs:
            paths += _matching_files([command.cwd], globs, clone)
        paths += command.paths(*(word for word in words if "**" not in word))
        previous = command
    return paths


def _target_words(
    command: ShellCommand, previous: "ShellCommand | None", clone: Clone
) -> list[str]:
    """Return the arguments that a command changes, including file names piped from `previous`."""
    if command.name == "find":  # What it runs with `-exec` is the next command in the list.
        return _listed_files(command, clone) if "-delete" in command.words else []
    if command.is_dry_run() or _CHECK_ONLY_OPTIONS.intersection(command.words):
        return []
    words = _changed(command)
    if words is None:
        return []
    if previous is None or not _is_handed_names(command, previous):
        return words
    names = _listed_files(previous, clone)
    if not names:
        return []
    return _changed(command.with_names(names)) or []


def _is_handed_names(command: ShellCommand, previous: ShellCommand) -> bool:
    if "xargs" in command.wrappers:
        return True
    return previous.name in _FILE_LISTERS and command.takes_names()


def _changed(command: ShellCommand) -> "list[str] | None":
    """Return the arguments naming what a command changes, or None if it is not known to write."""
    name = command.name
    if name in _CHANGE_EVERY_OPERAND:
        return command.arguments(_CHANGE_EVERY_OPERAND[name]).positional
    if name in _OUTPUT_OPTIONS:
        return command.arguments(_OUTPUT_OPTIONS[name]).values(_OUTPUT_OPTIONS[name])
    if _copies(command):
        return _changed_by_copy(command)
    if name in _STREAM_EDITORS and _edits_in_place(command):
        return [word for word in command.operands() if _exists(command, word)]
    if name in _INTERPRETERS:
        from rolling.hooks.inline_scripts import written

        script = " \n".join([*command.words[1:], command.stdin])
        return written(script, command.operands())
    if name == "dd":
        return [word.removeprefix("of=") for word in command.operands() if word.startswith("of=")]
    if name == "patch":
        return _changed_by_patch(command)
    if name == "git":
        return _changed_by_git(command)
    if _formats(command):
        return _changed_by_formatter(command)
    return None


def _exists(command: ShellCommand, word: str) -> bool:
    return any(os.path.lexists(path) for path in command.paths(word))


def _edits_in_place(command: ShellCommand) -> bool:
    """Say whether it has `--in-place` or `-i`, which may follow other letters as in `perl -pi`."""
    for word in command.words:
        if word.startswith("-"):
            rest = word.removeprefix("-").lstrip(_LETTERS_BEFORE_IN_PLACE)
            if rest.startswith(("i", "-in-place")):
                return True
    return False


def _formats(command: ShellCommand) -> bool:
    """Say whether a command is a formatter or a fixer, and is told to rewrite files."""
    flags = command.flags()
    if command.name in _FORMATTERS:
        return True
    if command.name in _FORMAT_BY_FLAG and flags & {"-w", "-i", "-a", "-A"}:
        return True
    task_suffix = _task_name(command).replace("-", ":").split(":")[-1]  # `lint:fix` gives `fix`.
    if task_suffix in ("format", "fmt", "fix", "write"):
        return True
    return command.name not in NON_LAUNCHERS and bool(flags & _REWRITE_OPTIONS)


def _task_name(command: ShellCommand) -> str:
    """Return the verb, make target or package script that a command runs, or "" if none."""
    if command.name in _FORMAT_BY_VERB:
        return command.verb()
    # A bare `fmt` is the Unix program that wraps text, and not a package script.
    return command.name if command.may_be_package_script() else ""


def _changed_by_formatter(command: ShellCommand) -> list[str]:
    paths = []
    for operand in command.arguments("--config --exclude --ignore-path --ext").positional:
        word = operand.removesuffix("...")  # Go writes `./...` for all under a folder.
        if _exists(command, word) or word == "-" or "/" in word or "*" in word:
            paths.append(word)
    return paths or ["."]


def _copies(command: ShellCommand) -> bool:
    if command.name == "install":  # It must be the system's program, and not `pnpm install`.
        return all(wrapper == "sudo" for wrapper in command.wrappers)
    return command.name in ("cp", "mv", "ln", "rsync")


def _changed_by_copy(command: ShellCommand) -> list[str]:
    if command.name == "rsync":
        words = command.arguments("-e --exclude").positional
    else:
        arguments = command.arguments("-m -t --target-directory")
        words = arguments.positional + arguments.values("-t --target-directory")
    if not words:
        return []
    *sources, destination = words
    removed = sources if command.name == "mv" else []
    if sources and any(os.path.isdir(path) for path in command.paths(destination)):
        names = [os.path.basename(source) for source in command.paths(*sources)]
        return [f"{destination}/{name}" for name in names] + removed
    return [destination, *removed]


def _listed_files(command: ShellCommand, clone: Clone) -> list[str]:
    """Return the paths whose names a command such as `find` or `grep -l` may print."""
    if command.name == "find":
        if "-empty" in command.words:
            return []
        roots, globs = command.parse_find()
    else:
        roots = [word for word in command.operands() if _exists(command, word) and "*" not in word]
        globs = [word for word in command.operands() if word.startswith("*.")]
        globs += command.arguments("--include -g").values("--include -g --glob")
    included = [glob for glob in globs if not glob.startswith("!")]
    paths = command.paths(*(roots or ["."]))
    return _matching_files(paths, included, clone) if included else paths


def _matching_files(roots: list[str], globs: list[str], clone: Clone) -> list[str]:
    """Return the unignored files under `roots` that match a glob, and roots outside the tree."""
    import fnmatch

    real_roots = [clone.real(root) for root in roots]
    # With a slash at each end of a path, one pattern matches a run of whole names anywhere in it.
    enclosed_paths = [f"/{name}/" for name in clone.files(fresh=True).split("\0") if name]
    matches = []
    for glob in globs:
        unanchored = glob.removeprefix("./").removeprefix("*/").replace("**/", "*")
        for enclosed in fnmatch.filter(enclosed_paths, f"*/{unanchored}/*"):
            path = clone.root + enclosed.removesuffix("/")
            if any(within(path, root) for root in real_roots):
                matches.append(path)
    for root in real_roots:
        if not within(root, clone.root) and not within(clone.root, root):
            matches.append(root)
    return matches


def _changed_by_patch(command: ShellCommand) -> list[str]:
    """Return the files that a patch names, or everything if the patch cannot be read yet."""
    given_paths = command.paths(*command.inputs, *command.operands())
    texts = [read_text(path) for path in given_paths if os.path.isfile(path)]
    headers = _patch_headers("\n".join([command.stdin, *texts]))
    if not headers:
        return ["."]
    names = []
    for header in headers:
        # Each counts with and without its leading `a/`, since `-p` may strip that.
        without_prefix = header.partition("/")[2]
        names += [name for name in (header, without_prefix) if name]
    if command.name == "patch" and command.operands():
        names.append(command.operands()[0])  # As in `patch FILE fix.diff`.
    return names


def _patch_headers(patch: str) -> list[str]:
    """Return the paths in a patch's `---` and `+++` lines."""
    paths = []
    for line in patch.split("\n"):
        if line.startswith(("--- ", "+++ ")):
            path_and_date = line.partition(" ")[2]
            path = path_and_date.partition("\t")[0]
            if path != "/dev/null":
                paths.append(path)
    return paths


def _changed_by_git(command: ShellCommand) -> "list[str] | None":
    folder, verb, words = command.parse_git()
    arguments = Arguments(words, "-b -B")
    if _git_leaves_source_alone(verb, arguments):
        return None
    root = find_root(folder) or folder
    if verb == "apply":
        paths = []
        for name in _changed_by_patch(command):
            paths += [os.path.join(folder, name), os.path.join(root, name)]
        return paths
    if verb in _GIT_CHANGES_PATHS or (verb == "stash" and arguments.after_dashes):
        return _git_pathspecs(command, folder, verb, arguments) or [root]
    is_hard_reset = verb == "reset" and arguments.flags & {"--hard", "--merge", "--keep"}
    if verb in _GIT_CHANGES_TREE or is_hard_reset:
        return [root]
    return None


def _git_leaves_source_alone(verb: str, arguments: Arguments) -> bool:
    """Say whether a git verb's options stop it from changing files, other than ignored ones."""
    flags = arguments.flags
    if flags & {"--cached", "--staged", "-S"} and not flags & {"--worktree", "-W"}:
        return True
    if verb == "stash" and arguments.operands:
        return arguments.operands[0] in ("list", "show", "drop", "clear", "create")
    return verb == "clean" and bool(flags & {"-n", "-X"})


def _git_pathspecs(
    command: ShellCommand, folder: str, verb: str, arguments: Arguments
) -> list[str]:
    # Before `--`, a word that names no file is a revision.
    operands = arguments.operands
    pathspecs = [word for word in operands if verb == "mv" or _exists(command, f"{folder}/{word}")]
    pathspecs += [word for word in operands if verb == "rm" or "*" in word]
    words = []
    for pathspec in pathspecs + arguments.after_dashes:
        if "*" in pathspec:
            words.append(pathspec.replace("*", "**"))  # For git, `*` crosses folders.
        else:
            words.append(os.path.join(folder, pathspec))
    return words
