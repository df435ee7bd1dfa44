"""What a line of shell would run, however it is spelt."""

import os

from rolling.maps.lexer import Lexer, Simple

_SHELLS = ("sh", "bash", "zsh", "dash")
# Programs that run another, with their options that take a value.
_PACKAGES = "-C -F -p --cwd --dir --filter --package --prefix --workspace workspace"
_WRAPPERS = {
    **dict.fromkeys(("!", "{", "if", "then", "elif", "else", "while", "until", "do"), ""),
    **dict.fromkeys(("builtin", "command", "exec", "nohup", "time", "corepack", "bundle"), ""),
    **dict.fromkeys(("npx", "pnpm", "pnpx", "yarn", "bun", "bunx"), _PACKAGES),
    "npm": _PACKAGES + " -w",
    **dict.fromkeys(
        ("uv", "uvx", "poetry", "pipenv"), "--directory --extra --group --project --with"
    ),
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


class Command:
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
        if self.name == "test" and not set(self.wrappers) & {"npm", "pnpm", "yarn", "bun"}:
            self.name = "["  # the shell's own, and no package's script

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

    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def flags(self) -> set[str]:
        """Long options without their values, and short ones singly."""
        found = set()
        for word in self.words[1:]:
            flag = word.partition("=")[0]
            if flag.startswith("--"):
                found.add(flag)
            elif flag.startswith("-"):
                found.update("-" + letter for letter in flag[1:])
        return found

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


def commands(text: str, cwd: str) -> list[Command]:
    found: list[Command] = []
    folders = {0: cwd}
    variables: dict[str, str] = {}
    for simple in Lexer(text).found:
        folders = {depth: path for depth, path in folders.items() if depth <= simple.depth}
        command = Command(simple, folders[max(folders)], variables)
        variables = {**variables, **_assigned(simple.words, command)}
        if command.name in ("cd", "pushd"):
            folders[simple.depth] = (command.paths(*command.operands()) or [cwd])[0]
        if command.words or command.outputs:
            found += [command, *_inner(command)]
    return found


def runs(found: list[Command], shell: str) -> bool:
    """Whether any of these commands is a step of `shell`, perhaps with more options."""
    return any(_is_same(command, step) for step in steps(shell) for command in found)


def includes(text: str, shell: str) -> bool:
    """Whether `text` runs every step of `shell`."""
    found, wanted = commands(text, ""), steps(shell)
    same = (any(_is_same(command, step) for command in found) for step in wanted)
    return all(same) if wanted else text.strip() == shell.strip()


def steps(shell: str) -> list[Command]:
    """The commands in a map's shell that do its work."""
    busy = [step for step in commands(shell, "") if step.name not in _IDLE or step.outputs]
    return [step for step in busy if not _inner(step)]


def _is_same(command: Command, step: Command) -> bool:
    if command.name != step.name:
        return False
    # `--volumes` may be `-v`, and a command does the same with or without its "yes, really".
    flags = {*command.flags(), *(flag[1:3] for flag in command.flags())}
    if not step.flags() - {"--force", "-f", "--yes", "-y"} <= flags:
        return False
    given = iter(_arguments(command))
    return all(word in given for word in _arguments(step))  # in order, with any between


def _arguments(command: Command) -> list[str]:
    words = [w.partition("=")[2] if w.startswith("-") else w for w in command.words[1:]]
    files = [path for path in command.inputs + command.outputs if path != "/dev/null"]
    return [os.path.normpath(" ".join(word.split()).lower()) for word in words + files if word]


def _inner(command: Command) -> list[Command]:
    """The commands that this one is handed as text."""
    words = command.words
    if command.name in _SHELLS:
        after = [at + 1 for at, word in enumerate(words[:-1]) if _is_inline("sh", word)]
        return commands(words[after[0]] if after else command.stdin, command.cwd)
    if command.name == "eval":
        return commands(" ".join(words[1:]), command.cwd)
    if command.name == "find" and "-exec" in words:
        simple = Simple(0)
        simple.words = ["xargs", *words[words.index("-exec") + 1 :]]
        return [Command(simple, command.cwd, {})]
    return []


def _is_inline(program: str, word: str) -> bool:
    """Whether this option means that a script follows as text, or that nothing is run."""
    if program in _SHELLS:
        return word.startswith("-") and not word.startswith("--") and "c" in word
    inline = {"python": ("-c", "-"), "node": ("-e", "-p", "--eval", "-"), "command": ("-v", "-V")}
    return word in inline.get(program, ())


def _assigned(words: list[str], command: Command) -> dict[str, str]:
    if command.name == "for" and len(command.words) > 3:
        return {command.words[1]: "\0".join(command.words[3:])}
    pairs = (word.partition("=") for word in words if command.name in ("", "export"))
    return {
        name: command.expand(value)
        for name, equals, value in pairs
        if equals and name.isidentifier()
    }


def _name(program: str) -> str:
    name = os.path.basename(program)
    return "python" if name.rstrip("0123456789.") == "python" else name


def _matches(path: str) -> list[str]:
    """A path with its wildcards expanded."""
    if ("*" not in path and "?" not in path) or len(path) > 1000:
        return [path]
    from rolling.maps.scope import covers

    folder, pattern = os.path.split(path)
    found, parents = [], _matches(folder)[:200]
    for parent in parents:
        if os.path.isdir(parent) and os.access(parent, os.R_OK):
            names = [n for n in os.listdir(parent) if n[0] != "." or pattern.startswith(".")]
            found += [f"{parent}/{name}" for name in names if covers([pattern], name)]
    return found or [f"{parent}/{pattern}" for parent in parents]
