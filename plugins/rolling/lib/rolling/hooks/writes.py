"""The paths that shell commands would change, by the usual routes.

A folder stands for anything inside it.
"""

import os

from rolling.hooks.clone import Clone, find_root
from rolling.hooks.fast_json import read_text
from rolling.shell.commands import DELETERS, MENTIONERS, Arguments, ShellCommand
from rolling.shell.globs import within
from rolling.shell.lexer import expand_braces

# Programs that change every operand, with their options that take a value.
_ALL_OPERANDS = {
    **dict.fromkeys((*DELETERS, "tee", "sponge", "ed", "ex", "vi", "vim"), ""),
    "touch": "-d -r -t",
    "truncate": "-r -s",
}
_OUTPUT_OPTIONS = {"curl": "-o --output", "sort": "-o --output", "wget": "-O --output-document"}
_LISTERS = ("find", "fd", "grep", "rg", "git", "ls")
_GIT_PATHS = ("checkout", "restore", "rm", "mv", "clean")
_GIT_TREE = ("stash", "switch", "merge", "rebase", "cherry-pick", "revert", "pull", "am")
_FORMATTERS = ("black", "isort", "rustfmt", "pyupgrade", "sd")
_FORMAT_BY_FLAG = ("gofmt", "gofumpt", "goimports", "prettier", "shfmt", "clang-format", "autopep8",
                   "autoflake", "yapf", "yq", "rubocop")  # fmt: skip
_FORMAT_BY_VERB = ("ruff", "cargo", "go", "make", "just", "deno", "terraform", "dotnet", "mix")
_REWRITES = {"--write", "--fix", "--fix-only", "--in-place", "--inplace", "--autocorrect"}
_ONLY_CHECKS = {"--check", "-check", "--check-only", "--diff", "--stat", "--numstat"}


def targets(commands: list[ShellCommand], clone: Clone) -> list[str]:
    found = []
    for at, command in enumerate(commands):
        words = None if command.is_dry() or _ONLY_CHECKS & {*command.words} else _changed(command)
        fed = at and ("xargs" in command.wrappers or commands[at - 1].name in _LISTERS)
        if command.name == "find":  # what it runs is the next command
            words = _listed(command, clone) if "-delete" in command.words else []
        elif words is not None and fed and command.takes_names():
            names = _listed(commands[at - 1], clone)
            words = _changed(command.given(names)) if names else []
        found += command.paths(*command.outputs)
        # The shell has no `**`, so such a glob is the program's to expand.
        globs = expand_braces(*(word for word in words or [] if "**" in word))
        found += _known([command.cwd], globs, clone) if globs else []
        found += command.paths(*(word for word in words or [] if "**" not in word))
    return found


def _changed(command: ShellCommand) -> "list[str] | None":
    """The words that name what a command changes, or None if it is not known to write."""
    name, operands = command.name, command.operands()
    if name in _ALL_OPERANDS:
        return command.arguments(_ALL_OPERANDS[name]).positional
    if name in _OUTPUT_OPTIONS:
        return command.arguments(_OUTPUT_OPTIONS[name]).values(_OUTPUT_OPTIONS[name])
    installs = name == "install" and {*command.wrappers} <= {"sudo"}  # not `pnpm install`
    if name in ("cp", "mv", "ln", "rsync") or installs:
        return _copied(command)
    if name in ("sed", "gsed", "perl", "ruby", "awk", "gawk") and _in_place(command):
        return [word for word in operands if _exists(command, word)]
    if name in ("python", "node", "perl", "ruby"):
        from rolling.hooks.inline_scripts import written

        return written(" \n".join([*command.words[1:], command.stdin]), operands)
    if name == "dd":
        return [word[3:] for word in operands if word.startswith("of=")]
    if name == "patch":
        return _patched(command)
    if name == "git":
        return _by_git(command)
    if _formats(command):
        given = command.arguments("--config --exclude --ignore-path --ext")
        named = [word.removesuffix("...") for word in given.positional]
        return [w for w in named if _exists(command, w) or w == "-" or {*"/*"} & {*w}] or ["."]
    return None


def _exists(command: ShellCommand, word: str) -> bool:
    return any(map(os.path.lexists, command.paths(word)))


def _in_place(command: ShellCommand) -> bool:
    """Whether `-i` is given, alone or after other short options, as in `perl -pi`."""
    options = (word[1:] for word in command.words if word.startswith("-"))
    return any(o.lstrip("0123456789Eaelnprsuwz").startswith(("i", "-in-place")) for o in options)


def _formats(command: ShellCommand) -> bool:
    name, flags = command.name, command.flags()
    if name in _FORMAT_BY_FLAG and flags & {"-w", "-i", "-a", "-A"}:
        return True
    # A verb, a make target or a package's script. A bare `fmt` is the one that wraps text.
    job = "".join(command.operands()[:1]) if name in _FORMAT_BY_VERB else name * command.is_script()
    if job.replace("-", ":").split(":")[-1] in ("format", "fmt", "fix", "write"):
        return True
    return name in _FORMATTERS or (name not in MENTIONERS and bool(flags & _REWRITES))


def _copied(command: ShellCommand) -> list[str]:
    valued = "-e --exclude" if command.name == "rsync" else "-m -t --target-directory"
    given = command.arguments(valued)
    into = given.values("-t --target-directory") if command.name != "rsync" else []
    *sources, target = given.positional + into or [""]
    moved = sources if command.name == "mv" else []
    if sources and any(map(os.path.isdir, command.paths(target))):
        return [f"{target}/{os.path.basename(each)}" for each in command.paths(*sources)] + moved
    return [target, *moved]


def _listed(command: ShellCommand, clone: Clone) -> list[str]:
    """What the names that a command prints can be."""
    if command.name == "find":
        roots, globs = command.find()
        if "-empty" in command.words:
            return []
    else:
        roots = [word for word in command.operands() if _exists(command, word) and "*" not in word]
        globs = [word for word in command.operands() if word.startswith("*.")]
        globs += command.arguments("--include -g").values("--include -g --glob")
    picked = [glob for glob in globs if not glob.startswith("!")]
    paths = command.paths(*roots or ["."])
    return _known(paths, picked, clone) if picked else paths


def _known(roots: list[str], globs: list[str], clone: Clone) -> list[str]:
    """The files under `roots` that a glob picks and git does not ignore, and any root elsewhere."""
    from fnmatch import filter as matching

    reals = [clone.real(root) for root in roots]
    names = [f"/{name}/" for name in clone.files(fresh=True).split("\0") if name]
    plain = (glob.removeprefix("./").removeprefix("*/").replace("**/", "*") for glob in globs)
    patterns = (f"*/{glob}/*" for glob in plain)
    picked = (clone.root + name[:-1] for pattern in patterns for name in matching(names, pattern))
    elsewhere = [r for r in reals if not within(r, clone.root) and not within(clone.root, r)]
    return [path for path in picked if any(within(path, real) for real in reals)] + elsewhere


def _patched(command: ShellCommand) -> list[str]:
    """The files that a patch names, or everything if the patch cannot be read yet."""
    given = command.paths(*command.inputs, *command.operands())
    text = "\n".join([command.stdin, *(read_text(path) for path in given if os.path.isfile(path))])
    heads = [line[4:].split("\t")[0] for line in text.split("\n") if line[:4] in ("--- ", "+++ ")]
    heads = [head for head in heads if head != "/dev/null"]
    if not heads:
        return ["."]
    # With and without the leading `a/`, since `-p` may strip it.
    names = [name for head in heads for name in (head, head.partition("/")[2]) if name]
    return names + (command.operands()[:1] if command.name == "patch" else [])


def _by_git(command: ShellCommand) -> "list[str] | None":
    folder, verb, words = command.git()
    given = Arguments(words, "-b -B")
    flags, first = given.flags, "".join(given.operands[:1])
    index_only = flags & {"--cached", "--staged", "-S"} and not flags & {"--worktree", "-W"}
    harmless = verb == "stash" and first in ("list", "show", "drop", "clear", "create")
    if index_only or harmless or (verb == "clean" and flags & {"-n", "-X"}):
        return None
    everything = [find_root(folder) or folder]
    if verb == "apply":
        return [os.path.join(base, n) for n in _patched(command) for base in (folder, *everything)]
    if verb in _GIT_PATHS or (verb == "stash" and given.after_dashes):
        # Before `--`, a word that names no file is a revision.
        paths = [w for w in given.operands if verb == "mv" or _exists(command, f"{folder}/{w}")]
        paths += [word for word in given.operands if verb == "rm" or "*" in word]
        specs = (word.replace("*", "**") for word in paths + given.after_dashes)
        return [s if "*" in s else os.path.join(folder, s) for s in specs] or everything
    hard_reset = verb == "reset" and flags & {"--hard", "--merge", "--keep"}
    return everything if verb in _GIT_TREE or hard_reset else None
