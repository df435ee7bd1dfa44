"""What a line of shell would run, however it is spelt."""

import os

from rolling.shell.globs import covers, within
from rolling.shell.lexer import Lexer, Simple

_SHELLS = ("sh", "bash", "zsh", "dash")
PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
FOLDER_OPTIONS = "-C --cwd --dir --directory --prefix"
WORKSPACE_OPTIONS = "-F --filter --workspace workspace"
# Programs that run another, with their options that take a value.
_PACKAGES = f"{FOLDER_OPTIONS} {WORKSPACE_OPTIONS} -p --package"
_PROJECTS = "--directory --extra --group --project --with"
_WRAPPERS = {
    **dict.fromkeys(("!", "{", "if", "then", "elif", "else", "while", "until", "do"), ""),
    **dict.fromkeys(("builtin", "command", "exec", "nohup", "time", "corepack", "bundle"), ""),
    **dict.fromkeys(("cross-env", "doas", "hatch", "pdm", "pipx", "rye", "stdbuf"), ""),
    **dict.fromkeys(("npx", "pnpm", "pnpx", "yarn", "bun", "bunx"), _PACKAGES),
    "npm": _PACKAGES + " -w",
    **dict.fromkeys(("uv", "uvx", "poetry", "pipenv"), _PROJECTS),
    **dict.fromkeys(_SHELLS, "-o -eo -euo"),
    **dict.fromkeys(("python", "node"), "-W -X"),
    "env": "-C -u",
    "dotenv": "-e",
    "nice": "-n",
    "sudo": "-g -u",
    "timeout": "-k -s",
    "xargs": "-I -L -P -d -n",
}
_FILLERS = ("run", "run-script", "exec", "dlx")
_IDLE = ("", "cd", "echo", "printf", "export", "set", "sleep", "source", ".", "true", "[")
# Programs whose words are never run, and those whose words are shell text.
MENTIONERS = ("echo", "printf", "grep", "rg", "git", "gh", "cat", "man", "which", "rolling")
_TAKE_SHELL = ("ssh", "su", "watch", "concurrently", "nix-shell")
DELETERS = ("rm", "unlink", "rimraf", "shred", "trash")
# A command does the same with or without its "yes, really". These are without their dashes.
_CONFIRMATIONS = {"f", "force", "y", "yes", "noinput", "nointeraction", "noninteractive"}


class Arguments:
    """Words as options and operands. `valued` names the options that take a value."""

    def __init__(self, words: list[str], valued: str = "") -> None:
        self.operands: list[str] = []
        self.after_dashes: list[str] = []
        self._options: list[tuple[str, str]] = []
        rest, takes = iter(words), valued.split()
        for word in rest:
            name, equals, value = word.partition("=")
            if word == "--":
                self.after_dashes = list(rest)
            elif word.startswith("--") or name in takes:
                follows = name in takes and not equals
                self._options.append((name, next(rest, "") if follows else value))
            elif word.startswith("-") and word != "-":
                for end, letter in enumerate(name[1:], 2):
                    if "-" + letter in takes:
                        self._options.append(("-" + letter, word[end:] or next(rest, "")))
                        break
                    self._options.append(("-" + letter, value))
            else:
                self.operands.append(word)
        self.positional = self.operands + self.after_dashes
        self.flags = {name for name, _ in self._options}

    def values(self, names: str) -> list[str]:
        return [value for name, value in self._options if name in names.split()]


class ShellCommand:
    """A simple command without its wrappers: `CI=1 sudo pnpm run x -f` is `x -f`."""

    def __init__(self, simple: Simple, cwd: str, variables: dict[str, str]) -> None:
        self.cwd, self.stdin, self._variables = cwd, simple.stdin, variables
        if simple.source and simple.source.words[:1] in (["cat"], ["echo"], ["printf"]):
            self.stdin = simple.source.stdin or " ".join(simple.source.words[1:])
        self.inputs = simple.inputs
        self.outputs = [] if "[[" in simple.words else simple.outputs  # there, `>` compares
        self.wrappers: list[str] = []
        self.words = self._unwrap(simple.words)
        self.name = _name(self.words[0]) if self.words else ""
        if self.name == "test" and not self.is_script():
            self.name = "["  # the shell's own

    def _unwrap(self, words: list[str]) -> list[str]:
        while words and "=" in words[0] and words[0].partition("=")[0].isidentifier():
            words = words[1:]
        name = _name(words[0]) if words else ""
        if name == "docker-compose":
            return ["docker", "compose", *words[1:]]
        if name not in _WRAPPERS:
            return words
        at, valued = 1, _WRAPPERS[name].split()
        while at < len(words):
            word = words[at]
            if _is_inline(name, word):
                return words
            is_its_own = word in (*_FILLERS, *valued) or word.startswith("-")
            if not is_its_own and not word.rstrip("smh").isdigit():  # as in `timeout 5m`
                self.wrappers.append(name)
                return self._unwrap(words[at:])
            at += 2 if word in valued else 1
        return words

    def arguments(self, valued: str) -> Arguments:
        return Arguments(self.words[1:], valued)

    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def flags(self) -> set[str]:
        """Long options without their values, and short ones singly."""
        return Arguments([word for word in self.words[1:] if word != "--"]).flags

    def is_script(self) -> bool:
        """Whether a package manager runs it, so that its name may be a package's script."""
        return bool(set(self.wrappers) & {*PACKAGE_MANAGERS, "hatch", "pdm"})

    def is_dry(self) -> bool:
        """Whether it only says what it is, or what it would do."""
        dry = {"--help", "--version", "--dry-run", "-n" if self.name in ("make", "just") else ""}
        return bool(self.flags() & dry) or self.words[1:] in (["-h"], ["-V"])

    def running(self, words: list[str]) -> "ShellCommand":
        """Another command, in the same folder and with the same variables."""
        return ShellCommand(Simple(words), self.cwd, self._variables)

    def takes_names(self) -> bool:
        """Whether it is handed the names that the command before it prints."""
        return "xargs" in self.wrappers or "$()" in self.words

    def given(self, names: list[str]) -> "ShellCommand":
        """This command with those names in their place."""
        places = (at for at, word in enumerate(self.words) if word in ("{}", "$()"))
        at = next(places, len(self.words))
        return self.running([*self.wrappers, *self.words[:at], *names, *self.words[at + 1 :]])

    def find(self) -> tuple[list[str], list[str]]:
        """For find: where it looks, and its globs. Those that leave files out start with `!`."""
        words = [word for word in self.words if word not in ("-H", "-L", "-P")]
        end = next((at for at, word in enumerate(words) if word[:1] in "-(!"), len(words))
        globs = []
        for before, test, glob, after in zip(words, words[1:], words[2:], [*words[3:], ""]):
            if test in ("-name", "-iname", "-path"):
                pruned = after == "-prune" and "-o" in words
                globs.append("!" * (before in ("!", "-not") or pruned) + glob)
        return words[1:end], globs

    def git(self) -> tuple[str, str, list[str]]:
        """For git: the folder that it runs in, its verb, and the words after that."""
        folder, words = self.cwd, self.words[1:]
        while words and words[0].startswith("-"):
            if words[0] == "-C":
                folder = (self.paths(*words[1:2]) or [folder])[0]
            words = words[2:] if words[0] in ("-C", "-c") else words[1:]
        return folder, "".join(words[:1]), words[1:]

    def expand(self, word: str) -> str:
        """A word with its known variables filled in. NULs part the values of a loop's variable."""
        known = {**os.environ, "PWD": self.cwd, **self._variables} if "$" in word else {}
        for name in sorted(known, key=len, reverse=True):
            word = word.replace(f"${{{name}}}", known[name]).replace("$" + name, known[name])
        return word

    def paths(self, *words: str) -> list[str]:
        """The absolute paths that words stand for, as far as can be told without running them."""
        paths = []
        for word in words:
            for each in self.expand(word).split("\0"):
                if each[:1] not in ("", "$"):
                    paths += _matches(os.path.join(self.cwd, os.path.expanduser(each)))
        return paths


def commands(text: str, cwd: str) -> list[ShellCommand]:
    found: list[ShellCommand] = []
    folders = {0: cwd}
    variables: dict[str, str] = {}
    for simple in Lexer(text).found:
        folders = {depth: path for depth, path in folders.items() if depth <= simple.depth}
        command = ShellCommand(simple, folders[max(folders)], variables)
        variables = {**variables, **_assigned(simple.words, command)}
        if command.name in ("cd", "pushd", "popd"):
            folders[simple.depth] = (command.paths(*command.operands()) or [cwd])[0]
        if command.words or command.outputs:
            found += [command, *_inner(command)]
    return found


def runs(found: list[ShellCommand], shell: str, root: str) -> bool:
    """Whether any of these commands does a step of `shell`, which is run from `root`."""
    return any(_does(command, step) for step in steps(shell, root) for command in found)


def includes(text: str, shell: str) -> bool:
    """Whether `text` runs every step of `shell`."""
    found, wanted = commands(text, ""), steps(shell)
    same = (any(_does(command, step) for command in found) for step in wanted)
    return all(same) if wanted else text.strip() == shell.strip()


def steps(shell: str, root: str = "") -> list[ShellCommand]:
    """The commands in a map's shell that do its work. A sourced file does, if nothing else."""
    simple = [step for step in commands(shell, root) if not _inner(step)]
    busy = [step for step in simple if step.name not in _IDLE or step.outputs]
    return busy or [step.running(step.words[1:]) for step in simple if step.name in ("source", ".")]


def _does(command: ShellCommand, step: ShellCommand) -> bool:
    """A program that is not known, such as `docker exec web`, may be running the step for it."""
    if _is_same(command, step):
        return True
    launches = command.name in ("source", ".")
    for at, word in enumerate(command.words[:-1]):
        if word in MENTIONERS:
            break
        launches = launches or word in (*_FILLERS, "--")
        following = _name(command.words[at + 1])
        if following == step.name or following in _WRAPPERS:
            rest = command.running(command.words[at + 1 :])
            # One word alone is no evidence: `chmod +x wipe.sh` runs nothing.
            plausible = launches or rest.wrappers or len(step.words) > 1 or _inner(rest)
            if plausible and any(_is_same(each, step) for each in [rest, *_inner(rest)]):
                return True
    return False


def _is_same(command: ShellCommand, step: ShellCommand) -> bool:
    """The step's arguments and options in any order and spelling, perhaps with more."""
    if command.is_dry() and not step.is_dry():
        return False
    if doomed := _deleted(step):
        return any(within(path, gone) for path in doomed for gone in _deleted(command))
    if command.name != step.name:
        return False
    given, wanted = _options(command), _options(step)
    initials = {flag[:1] for flag in given}  # `--volumes` may be `-v`, and the other way round
    spellings = set().union(*_arguments(command))
    return all(
        flag in initials or given & {flag, flag[:1]} for flag in wanted - _CONFIRMATIONS
    ) and all(argument & spellings for argument in _arguments(step))


def _options(command: ShellCommand) -> set[str]:
    return {flag.replace("-", "").lower() for flag in command.flags() - {"-C"}}


def _arguments(command: ShellCommand) -> list[set[str]]:
    """Each one's spellings: as text, and as a path. Where `-C` says to run is left out."""
    pairs = zip(command.words, command.words[1:])
    words = [w.partition("=")[2] if w.startswith("-") else w for last, w in pairs if last != "-C"]
    words += [path for path in command.inputs + command.outputs if path != "/dev/null"]
    spelt = (
        [word, *command.expand(word).split("\0"), *command.paths(word)] for word in words if word
    )
    return [{os.path.normpath(" ".join(each.split()).lower()) for each in all_} for all_ in spelt]


def _deleted(command: ShellCommand) -> list[str]:
    """The paths that it deletes, or empties."""
    words = command.operands() if command.name in DELETERS else []
    if command.name == "find" and "-delete" in command.words and "-empty" not in command.words:
        roots, globs = command.find()
        words = [] if globs else roots
    words = ["." if word == "*" else word.removesuffix("/*") for word in words]
    return [os.path.normpath(path) for path in command.paths(*words)]


def _inner(command: ShellCommand) -> list[ShellCommand]:
    """The commands that this one is handed as text."""
    words = command.words
    if command.name in _SHELLS:
        after = [at + 1 for at, word in enumerate(words[:-1]) if _is_inline("sh", word)]
        script = words[after[0]] if after else command.stdin or "\n".join(command.inputs)
        return commands(script, command.cwd)
    if command.name == "eval":
        return commands(" ".join(words[1:]), command.cwd)
    if command.name in _TAKE_SHELL:
        return commands("\n".join(word for word in words if " " in word), command.cwd)
    for option in ("-exec", "-execdir") if command.name == "find" else ():
        if option in words:
            rest = [*words[words.index(option) + 1 :], ";", "+"]
            return [command.running(["xargs", *rest[: min(rest.index(";"), rest.index("+"))]])]
    return []


def _is_inline(program: str, word: str) -> bool:
    """Whether this option means that a script follows as text, or that nothing is run."""
    if program in _SHELLS:
        return word.startswith("-") and not word.startswith("--") and "c" in word
    inline = {"python": ("-c", "-"), "node": ("-e", "-p", "--eval", "-"), "command": ("-v", "-V")}
    return word in inline.get(program, ())


def _assigned(words: list[str], command: ShellCommand) -> dict[str, str]:
    if command.name == "for" and len(command.words) > 3:
        return {command.words[1]: "\0".join(command.words[3:])}
    pairs = (word.partition("=") for word in words if command.name in ("", "export"))
    return {
        name: command.expand(value)
        for name, equals, value in pairs
        if equals and name.isidentifier()
    }


def _name(program: str) -> str:
    name = os.path.basename(program).partition("@")[0]  # as in `npx prisma@latest`
    return "python" if name.rstrip("0123456789.") == "python" else name


def _matches(path: str) -> list[str]:
    """A path with its wildcards expanded."""
    if ("*" not in path and "?" not in path) or len(path) > 1000:
        return [path]
    folder, pattern = os.path.split(path)
    found, parents = [], _matches(folder)[:200]
    for parent in parents:
        if os.path.isdir(parent) and os.access(parent, os.R_OK):
            names = [n for n in os.listdir(parent) if n[0] != "." or pattern.startswith(".")]
            found += [f"{parent}/{name}" for name in names if covers([pattern], name)]
    return found or [f"{parent}/{pattern}" for parent in parents]
