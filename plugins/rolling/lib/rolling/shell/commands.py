"""Finds the commands in a line of shell, and recognises a map's steps however they are spelt."""

import os

from rolling.shell.globs import within
from rolling.shell.invocation import (
    DELETERS,
    NON_LAUNCHERS,
    RUN_VERBS,
    SHELLS,
    VALUE_SEPARATOR,
    WRAPPERS,
    ShellCommand,
    inline_script,
    program_name,
)
from rolling.shell.lexer import Lexer

# These commands only prepare or print. "" is the name of a command that only sets variables.
_NOT_WORK = ("", "cd", "echo", "printf", "export", "set", "sleep", "source", ".", "true", "[")
_SOURCING = ("source", ".")
_TAKE_SHELL_TEXT = ("ssh", "su", "watch", "concurrently", "nix-shell")
# Options that only skip a confirmation, and so are ignored in comparisons. Dashes are omitted.
_CONFIRMATIONS = {"f", "force", "y", "yes", "noinput", "nointeraction", "noninteractive"}


def commands(text: str, cwd: str) -> list[ShellCommand]:
    """Return the commands that `text` would run from `cwd`, following `cd` and variables."""
    all_commands: list[ShellCommand] = []
    cwd_by_depth = {0: cwd}
    variables: dict[str, str] = {}
    for simple in Lexer(text).found:
        # A `cd` is forgotten once its subshell has ended.
        cwd_by_depth = {
            depth: folder for depth, folder in cwd_by_depth.items() if depth <= simple.depth
        }
        innermost = max(cwd_by_depth)
        command = ShellCommand(simple, cwd_by_depth[innermost], variables)
        variables = {**variables, **_assignments(simple.words, command)}
        if command.name in ("cd", "pushd", "popd"):
            folders = command.paths(*command.operands())
            cwd_by_depth[simple.depth] = folders[0] if folders else cwd
        if command.words or command.outputs:
            all_commands += [command, *_nested_commands(command)]
    return all_commands


def steps(shell: str, root: str = "") -> list[ShellCommand]:
    """Return the commands in `shell` that do real work, or else the files that it sources."""
    leaves = [command for command in commands(shell, root) if not _nested_commands(command)]
    working = [command for command in leaves if command.name not in _NOT_WORK or command.outputs]
    if working:
        return working
    sourcing = [command for command in leaves if command.name in _SOURCING]
    return [command.with_words(command.words[1:]) for command in sourcing]


def runs(line: list[ShellCommand], shell: str, root: str) -> bool:
    """Say whether any command in `line` matches a step of `shell`, which is run in `root`."""
    return any(_is_done_by(step, line) for step in steps(shell, root))


def includes(text: str, shell: str) -> bool:
    """Say whether `text` runs every step of `shell`."""
    wanted = steps(shell)
    if not wanted:
        return text.strip() == shell.strip()
    line = commands(text, "")
    return all(_is_done_by(step, line) for step in wanted)


def _assignments(words: list[str], command: ShellCommand) -> dict[str, str]:
    """Return the variables that a command sets. `words` are its words before unwrapping."""
    if command.name == "for" and len(command.words) > 3:
        _for, name, _in, *values = command.words
        return {name: VALUE_SEPARATOR.join(values)}
    if command.name not in ("", "export"):
        return {}
    variables = {}
    for word in words:
        name, equals, value = word.partition("=")
        if equals and name.isidentifier():
            variables[name] = command.expand(value)
    return variables


def _nested_commands(command: ShellCommand) -> list[ShellCommand]:
    """Return the commands that this one is handed to run, as by `sh -c` or `find -exec`."""
    if command.name in SHELLS:
        script = inline_script(command.words)
        if script is None:
            script = command.stdin or "\n".join(command.inputs)
        return commands(script, command.cwd)
    if command.name == "eval":
        return commands(" ".join(command.words[1:]), command.cwd)
    if command.name in _TAKE_SHELL_TEXT:
        scripts = [word for word in command.words if " " in word]
        return commands("\n".join(scripts), command.cwd)
    if command.name == "find":
        return _executed_by_find(command)
    return []


def _executed_by_find(find: ShellCommand) -> list[ShellCommand]:
    """Return the command after `-exec`, treating it as if `xargs` passed it the found names."""
    for option in ("-exec", "-execdir"):
        if option not in find.words:
            continue
        words = ["xargs"]
        for word in find.words[find.words.index(option) + 1 :]:
            if word in (";", "+"):
                break
            words.append(word)
        return [find.with_words(words)]
    return []


def _is_done_by(step: ShellCommand, line: list[ShellCommand]) -> bool:
    return any(_is_same(command, step) or _may_launch(command, step) for command in line)


def _may_launch(command: ShellCommand, step: ShellCommand) -> bool:
    """Say whether a program that is not known, such as `docker exec web`, may run the step."""
    looks_like_a_launcher = command.name in _SOURCING
    for index, word in enumerate(command.words[:-1]):
        if word in NON_LAUNCHERS:
            return False
        if word in RUN_VERBS or word == "--":
            looks_like_a_launcher = True
        next_name = program_name(command.words[index + 1])
        if next_name != step.name and next_name not in WRAPPERS:
            continue
        launched = command.with_words(command.words[index + 1 :])
        nested = _nested_commands(launched)
        # A single matching word is not enough: `chmod +x wipe.sh` does not run the script.
        is_plausible = looks_like_a_launcher or launched.wrappers or len(step.words) > 1 or nested
        if is_plausible and any(_is_same(candidate, step) for candidate in [launched, *nested]):
            return True
    return False


def _is_same(command: ShellCommand, step: ShellCommand) -> bool:
    """Say whether a command does what the step does.

    It must have the step's arguments and options, in any order and spelling, and may have more.
    A step that deletes is matched by any command that deletes one of the same paths.
    """
    if command.is_dry_run() and not step.is_dry_run():
        return False
    step_deletes = _deleted_paths(step)
    if step_deletes:
        return any(_deletes(command, path) for path in step_deletes)
    if command.name != step.name:
        return False
    return _has_options_of(command, step) and _has_arguments_of(command, step)


def _has_options_of(command: ShellCommand, step: ShellCommand) -> bool:
    given = _option_names(command)
    given_initials = {option[:1] for option in given}
    for option in _option_names(step) - _CONFIRMATIONS:
        # `--volumes` may be spelt `-v`, and the other way round.
        if not (option in given or option[:1] in given or option in given_initials):
            return False
    return True


def _option_names(command: ShellCommand) -> set[str]:
    """Return its options in lower case and without dashes. `-C` only says where to run."""
    return {flag.replace("-", "").lower() for flag in command.flags() - {"-C"}}


def _has_arguments_of(command: ShellCommand, step: ShellCommand) -> bool:
    given: set[str] = set()
    for argument in _argument_values(command):
        given |= _spellings(command, argument)
    return all(_spellings(step, argument) & given for argument in _argument_values(step))


def _argument_values(command: ShellCommand) -> list[str]:
    """Return its operands, its options' values and its redirected files, but not `-C`'s folder."""
    values = []
    for previous, word in zip(command.words, command.words[1:]):
        if previous == "-C":
            continue
        value = word.partition("=")[2] if word.startswith("-") else word
        if value:
            values.append(value)
    redirected = command.inputs + command.outputs
    return values + [path for path in redirected if path != "/dev/null"]


def _spellings(command: ShellCommand, argument: str) -> set[str]:
    """Return an argument as written, expanded and as a path, with case and spacing normalised."""
    expanded = command.expand(argument).split(VALUE_SEPARATOR)
    spellings = set()
    for spelling in [argument, *expanded, *command.paths(argument)]:
        single_spaced = " ".join(spelling.split())
        spellings.add(os.path.normpath(single_spaced.lower()))
    return spellings


def _deletes(command: ShellCommand, path: str) -> bool:
    return any(within(path, deleted) for deleted in _deleted_paths(command))


def _deleted_paths(command: ShellCommand) -> list[str]:
    """Return the paths that a command deletes, or empties."""
    words = []
    if command.name in DELETERS:
        words = command.operands()
    elif command.name == "find" and "-delete" in command.words and "-empty" not in command.words:
        roots, globs = command.parse_find()
        if not globs:
            words = roots
    paths = []
    for word in words:
        # Deleting all that a folder holds counts as deleting the folder.
        target = "." if word == "*" else word.removesuffix("/*")
        paths += [os.path.normpath(path) for path in command.paths(target)]
    return paths
