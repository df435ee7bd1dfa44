"""Parses one program call: strips wrappers such as `sudo`, and sorts out the arguments.

Throughout, a list of options is one string with spaces between them, such as "-C --cwd".
"""

import os

from rolling.shell.globs import covers
from rolling.shell.lexer import UNKNOWN_OUTPUT, SimpleCommand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SHELLS = ("sh", "bash", "zsh", "dash")
PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
DELETERS = ("rm", "unlink", "rimraf", "shred", "trash")
# These programs may mention a command among their arguments, but never run it.
NON_LAUNCHERS = ("echo", "printf", "grep", "rg", "git", "gh", "cat", "man", "which", "rolling")
RUN_VERBS = ("run", "run-script", "exec", "dlx")  # As in `npm run` and `bundle exec`.
# A loop's variable holds all of its values at once, with this between them.
VALUE_SEPARATOR = "\0"

FOLDER_OPTIONS = "-C --cwd --dir --directory --prefix"
WORKSPACE_OPTIONS = "-F --filter --workspace workspace"
_NODE_TOOL_OPTIONS = f"{FOLDER_OPTIONS} {WORKSPACE_OPTIONS} -p --package"
_PYTHON_TOOL_OPTIONS = "--directory --extra --group --project --with"
# A wrapper is a program or keyword that runs another. Each has its options that take a value.
WRAPPERS = {
    **dict.fromkeys(("!", "{", "if", "then", "elif", "else", "while", "until", "do"), ""),
    **dict.fromkeys(("builtin", "command", "exec", "nohup", "time", "corepack", "bundle"), ""),
    **dict.fromkeys(("cross-env", "doas", "hatch", "pdm", "pipx", "rye", "stdbuf"), ""),
    **dict.fromkeys(("npx", "pnpm", "pnpx", "yarn", "bun", "bunx"), _NODE_TOOL_OPTIONS),
    "npm": _NODE_TOOL_OPTIONS + " -w",
    **dict.fromkeys(("uv", "uvx", "poetry", "pipenv"), _PYTHON_TOOL_OPTIONS),
    **dict.fromkeys(SHELLS, "-o -eo -euo"),
    **dict.fromkeys(("python", "node"), "-W -X"),
    "env": "-C -u",
    "dotenv": "-e",
    "nice": "-n",
    "sudo": "-g -u",
    "timeout": "-k -s",
    "xargs": "-I -L -P -d -n",
}
# With one of these options a wrapper starts no other program: it runs a script that is given as
# text, or it only looks a name up.
_NON_WRAPPING_OPTIONS = {
    "python": ("-c", "-"),
    "node": ("-e", "-p", "--eval", "-"),
    "command": ("-v", "-V"),
}
# These bound the work of expanding wildcards.
_MAX_PATTERN_LENGTH = 1000
_MAX_FOLDERS_LISTED = 200


class Arguments:
    """A program's arguments, sorted into options and operands."""

    def __init__(self, words: list[str], value_options: str = "") -> None:
        """Parse the words. `value_options` lists the options that take a value."""
        self.operands: list[str] = []
        self.after_dashes: list[str] = []  # The words after `--`.
        self._options: list[tuple[str, str]] = []
        self._value_options = value_options.split()
        remaining = iter(words)
        for word in remaining:
            name, equals, value = word.partition("=")
            if word == "--":
                self.after_dashes = list(remaining)
            elif name in self._value_options and not equals:
                self._options.append((name, next(remaining, "")))
            elif name in self._value_options or word.startswith("--"):
                self._options.append((name, value))
            elif word.startswith("-") and word != "-":
                self._add_short_options(word, remaining)
            else:
                self.operands.append(word)
        self.positional = self.operands + self.after_dashes
        self.flags = {name for name, _ in self._options}

    def values(self, options: str) -> list[str]:
        """Return the values that were given to any of these options."""
        return [value for name, value in self._options if name in options.split()]

    def _add_short_options(self, word: str, remaining: "Iterator[str]") -> None:
        """Add each option in a word such as `-rn`. One that takes a value ends the word."""
        letters, _, value = word.partition("=")
        for index in range(1, len(letters)):
            option = "-" + letters[index]
            if option in self._value_options:
                attached_value = word[index + 1 :]
                self._options.append((option, attached_value or next(remaining, "")))
                return
            self._options.append((option, value))


class ShellCommand:
    """A simple command without its wrappers: `CI=1 sudo pnpm run x -f` is `x -f`."""

    def __init__(self, simple: SimpleCommand, cwd: str, variables: dict[str, str]) -> None:
        self.cwd = cwd
        self._variables = variables
        self.stdin = _stdin_of(simple)
        self.inputs = simple.inputs
        # Between `[[` and `]]`, a `>` compares and does not redirect.
        self.outputs = [] if "[[" in simple.words else simple.outputs
        self.wrappers, self.words = _unwrap(simple.words)
        self.name = program_name(self.words[0]) if self.words else ""
        if self.name == "test" and not self.may_be_package_script():
            self.name = "["  # It is the shell's own `test`, which runs no tests.

    def arguments(self, value_options: str) -> Arguments:
        """Parse its arguments, given the options that take a value."""
        return Arguments(self.words[1:], value_options)

    def operands(self) -> list[str]:
        """Return the arguments that do not start with a dash, even the values of options."""
        return [word for word in self.words[1:] if not word.startswith("-")]

    def verb(self) -> str:
        """Return the first operand, such as `build` in `cargo -q build`, or "" if it has none."""
        operands = self.operands()
        return operands[0] if operands else ""

    def flags(self) -> set[str]:
        """Return long options without their values, and short ones singly, even after `--`."""
        return Arguments([word for word in self.words[1:] if word != "--"]).flags

    def may_be_package_script(self) -> bool:
        """Say whether a package manager runs it, so that its name may be a package's script."""
        return bool(set(self.wrappers) & {*PACKAGE_MANAGERS, "hatch", "pdm"})

    def is_dry_run(self) -> bool:
        """Say whether it only prints what it is, or what it would do."""
        flags = self.flags()
        if flags & {"--help", "--version", "--dry-run"}:
            return True
        if self.name in ("make", "just") and "-n" in flags:
            return True
        return self.words[1:] in (["-h"], ["-V"])

    def with_words(self, words: list[str]) -> "ShellCommand":
        """Return another command, in the same folder and with the same variables."""
        return ShellCommand(SimpleCommand(words), self.cwd, self._variables)

    def takes_names(self) -> bool:
        """Say whether it receives the previous command's output as file names, as with `xargs`."""
        return "xargs" in self.wrappers or UNKNOWN_OUTPUT in self.words

    def with_names(self, names: list[str]) -> "ShellCommand":
        """Return this command with the names in place of `{}` or `$()`, or else at its end."""
        words = [*self.words, *names]
        for index, word in enumerate(self.words):
            if word in ("{}", UNKNOWN_OUTPUT):
                words = [*self.words[:index], *names, *self.words[index + 1 :]]
                break
        return self.with_words(self.wrappers + words)

    def parse_find(self) -> tuple[list[str], list[str]]:
        """Return where a `find` looks, and its globs. Those that exclude files start with `!`."""
        words = [word for word in self.words if word not in ("-H", "-L", "-P")]
        roots = []
        for word in words[1:]:
            if not word or word.startswith(("-", "(", "!")):
                break
            roots.append(word)
        globs = []
        for index in range(1, len(words) - 1):
            if words[index] not in ("-name", "-iname", "-path"):
                continue
            glob = words[index + 1]
            is_negated = words[index - 1] in ("!", "-not")
            is_pruned = words[index + 2 : index + 3] == ["-prune"] and "-o" in words
            globs.append("!" + glob if is_negated or is_pruned else glob)
        return roots, globs

    def parse_git(self) -> tuple[str, str, list[str]]:
        """Return the folder that a `git` runs in, its verb, and the words after that."""
        folder = self.cwd
        remaining = iter(self.words[1:])
        for word in remaining:
            if not word.startswith("-"):
                return folder, word, list(remaining)
            if word == "-c":
                next(remaining, "")  # Skip the setting.
            elif word == "-C":
                folders = self.paths(next(remaining, ""))
                if folders:
                    folder = folders[0]
        return folder, "", []

    def expand(self, word: str) -> str:
        """Fill in a word's known variables. The result may hold `VALUE_SEPARATOR`."""
        if "$" not in word:
            return word
        values = {**os.environ, "PWD": self.cwd, **self._variables}
        # The longest name goes first, so that `$HOME` is not taken for `$H`.
        for name in sorted(values, key=len, reverse=True):
            word = word.replace("${" + name + "}", values[name]).replace("$" + name, values[name])
        return word

    def paths(self, *words: str) -> list[str]:
        """Return the absolute paths that these arguments refer to, without running anything."""
        paths = []
        for word in words:
            for value in self.expand(word).split(VALUE_SEPARATOR):
                if value and not value.startswith("$"):
                    paths += _expand_wildcards(os.path.join(self.cwd, os.path.expanduser(value)))
        return paths


def program_name(word: str) -> str:
    """Return a program's name without its folder or version, as in `npx prisma@latest`."""
    name = os.path.basename(word).partition("@")[0]
    return "python" if name.rstrip("0123456789.") == "python" else name


def inline_script(shell_words: list[str]) -> "str | None":
    """Return the script that a shell is given after `-c`, or None if it is given none."""
    for option, script in zip(shell_words, shell_words[1:]):
        if _has_c_option(option):
            return script
    return None


def _has_c_option(word: str) -> bool:
    """Say whether a word is `-c`, alone or among other short options as in `-lc`."""
    return word.startswith("-") and not word.startswith("--") and "c" in word


def _stdin_of(simple: SimpleCommand) -> str:
    """Return the text on a command's standard input, where the line itself spells that out."""
    source = simple.piped_from
    if source and source.words and source.words[0] in ("cat", "echo", "printf"):
        return source.stdin or " ".join(source.words[1:])
    return simple.stdin


def _unwrap(words: list[str]) -> tuple[list[str], list[str]]:
    """Return the names of a command's wrappers, and the words of the command inside them."""
    wrappers: list[str] = []
    while True:
        while words and _is_assignment(words[0]):
            words = words[1:]
        name = program_name(words[0]) if words else ""
        if name == "docker-compose":
            return wrappers, ["docker", "compose", *words[1:]]
        wrapped = _wrapped_words(name, words[1:]) if name in WRAPPERS else []
        if not wrapped:
            return wrappers, words
        wrappers.append(name)
        words = wrapped


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _wrapped_words(wrapper: str, arguments: list[str]) -> list[str]:
    """Return the command among a wrapper's arguments, or an empty list if there is none."""
    value_options = WRAPPERS[wrapper].split()
    remaining = iter(arguments)
    for word in remaining:
        if word in _NON_WRAPPING_OPTIONS.get(wrapper, ()):
            return []
        if wrapper in SHELLS and _has_c_option(word):
            return []
        is_duration = word.rstrip("smh").isdigit()  # As in `timeout 5m`.
        if word in value_options:
            next(remaining, "")  # Skip its value.
        elif not (word in RUN_VERBS or word.startswith("-") or is_duration):
            return [word, *remaining]
    return []


def _expand_wildcards(path: str) -> list[str]:
    """Return the paths on disk that match. An unmatched last component is kept as written."""
    if ("*" not in path and "?" not in path) or len(path) > _MAX_PATTERN_LENGTH:
        return [path]
    folder, pattern = os.path.split(path)
    parents = _expand_wildcards(folder)[:_MAX_FOLDERS_LISTED]
    matches = []
    for parent in parents:
        if not (os.path.isdir(parent) and os.access(parent, os.R_OK)):
            continue
        for name in os.listdir(parent):
            is_hidden = name.startswith(".") and not pattern.startswith(".")
            if not is_hidden and covers([pattern], name):
                matches.append(f"{parent}/{name}")
    return matches or [f"{parent}/{pattern}" for parent in parents]
