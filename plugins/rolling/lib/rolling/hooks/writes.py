"""The paths that shell commands would change, by the usual routes.

A folder stands for anything inside it.
"""

import os

from rolling.hooks.clone import find
from rolling.hooks.stored import read
from rolling.maps.shell import Command

_ALL_OPERANDS = ("tee", "rm", "unlink", "touch", "truncate", "sponge", "ed", "ex", "vi", "vim")
_GIT_PATHS = ("checkout", "restore", "rm", "mv", "clean")
_GIT_TREE = ("stash", "switch", "merge", "rebase", "cherry-pick", "revert", "pull", "am")
_FORMATTERS = ("black", "isort", "rustfmt", "format", "fmt")
_FORMATTERS_BY_FLAG = ("gofmt", "goimports", "prettier", "shfmt", "clang-format", "autopep8",
                       "yapf")  # fmt: skip
_FORMAT_VERBS = ("ruff", "cargo", "go", "make", "just", "deno", "terraform", "dotnet")
_DRY = {"--check", "--diff", "--dry-run", "--stat", "--numstat", "--check-only", "--help"}


def targets(commands: list[Command]) -> list[str]:
    found = []
    for at, command in enumerate(commands):
        words = [] if command.flags() & _DRY else _changed(command)
        if words is not None and "xargs" in command.wrappers and at:
            found += _listed(commands[at - 1])
        found += command.paths(*command.outputs, *(words or []))
    return found


def _changed(command: Command) -> "list[str] | None":
    """The words that name what a command changes, or None if it is not known to write."""
    name, operands = command.name, command.operands()
    if name in _ALL_OPERANDS:
        return operands
    if name in ("cp", "mv", "ln", "rsync"):
        return _copied(command) + (operands[:-1] if name == "mv" else [])
    if name in ("sed", "gsed", "perl", "ruby", "awk", "gawk") and _in_place(command):
        return [word for word in operands if _exists(command, word)]
    if name in ("python", "node", "perl", "ruby"):
        from rolling.hooks.scripts import written

        return written(" \n".join([*command.words[1:], command.stdin]), operands)
    if name in ("dd", "curl", "sort"):
        pairs = zip(command.words, command.words[1:])
        return [w.removeprefix("of=") for before, w in pairs if w[:3] == "of=" or before == "-o"]
    if name == "find" and "-delete" in command.words:
        return _listed(command)
    if name == "patch":
        return _patched(command)
    if name == "git":
        return _by_git(command)
    if _formats(command):
        named = [w.removesuffix("...") for w in operands if w not in ("format", "fmt")]
        return [word for word in named if _exists(command, word) or "*" in word] or ["."]
    return None


def _exists(command: Command, word: str) -> bool:
    return any(map(os.path.lexists, command.paths(word)))


def _in_place(command: Command) -> bool:
    """Whether `-i` is given, alone or after other short options, as in `perl -pi`."""
    options = (word[1:] for word in command.words if word.startswith("-"))
    return any(o.lstrip("0123456789Eaelnprsuwz").startswith(("i", "-in-place")) for o in options)


def _formats(command: Command) -> bool:
    name, flags = command.name, command.flags()
    if name in _FORMATTERS or name.endswith(":fix"):
        return True
    if name in _FORMAT_VERBS and command.operands()[:1] in (["format"], ["fmt"]):
        return True
    if name in _FORMATTERS_BY_FLAG and flags & {"-w", "-i", "--in-place"}:
        return True
    return name not in ("rolling", "grep", "rg", "echo") and bool(flags & {"--write", "--fix"})


def _copied(command: Command) -> list[str]:
    operands = command.operands()
    if "-t" in command.words[:-1] and command.name != "rsync":
        target = command.words[command.words.index("-t") + 1]
        operands.sort(key=lambda word: word == target)  # last, as it is without `-t`
    sources = command.paths(*operands[:-1])
    if not any(map(os.path.isdir, command.paths(*operands[-1:]))) or not sources:
        return operands[-1:]
    return [f"{operands[-1]}/{os.path.basename(source)}" for source in sources]


def _listed(command: Command) -> list[str]:
    """Where the names come from that a command hands to `xargs` or `-exec`."""
    return command.paths(*([w for w in command.operands() if _exists(command, w)] or ["."]))


def _patched(command: Command) -> list[str]:
    """The files that a patch names, or everything if the patch cannot be read yet."""
    given = command.paths(*command.inputs, *command.operands())
    text = "\n".join([command.stdin, *(read(path) for path in given if os.path.isfile(path))])
    heads = [line[4:].split("\t")[0] for line in text.split("\n") if line[:4] in ("--- ", "+++ ")]
    heads = [head for head in heads if head != "/dev/null"]
    if not heads:
        return ["."]
    # With and without the leading `a/`, since `-p` may strip it.
    names = [name for head in heads for name in (head, head.partition("/")[2]) if name]
    return names + (command.operands()[:1] if command.name == "patch" else [])


def _by_git(command: Command) -> "list[str] | None":
    folder, verb, words = command.git()
    flags, operands = command.flags(), [word for word in words if not word.startswith("-")]
    index_only = flags & {"--cached", "--staged", "-S"} and not flags & {"--worktree", "-W"}
    if index_only or (verb == "stash" and operands[:1] in (["list"], ["show"])):
        return None
    clone = find(folder)
    everything = [clone.root if clone else folder]
    if verb == "apply":
        return [os.path.join(base, n) for n in _patched(command) for base in (folder, *everything)]
    if verb in _GIT_PATHS and not (verb == "clean" and "-n" in flags):
        paths = [os.path.join(folder, word) for word in operands]
        certain = verb in ("rm", "mv") or "--" in words
        return [path for path in paths if certain or _exists(command, path)] or everything
    hard_reset = verb == "reset" and flags & {"--hard", "--merge", "--keep"}
    return everything if verb in _GIT_TREE or hard_reset else None
