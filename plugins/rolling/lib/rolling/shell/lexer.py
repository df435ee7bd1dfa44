"""Splits shell text into simple commands. It is lenient, and never fails on odd text."""

_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", ">|", ">&", "<&", "&>", "<>", ">", "<")
_SPECIAL = frozenset(" \t\n;&|()<>'\"\\`$")
_BARE = "\0"  # goes before an unquoted `{`, `,` or `}`, since no shell text can hold it
# What a command's output stands for. Any other's is unknown, and is written `$()`.
_OUTPUTS = {"pwd": "$PWD", "mktemp": "/tmp/$()"}


class Simple:
    def __init__(self, words: list[str], depth: int = 0, source: "Simple | None" = None) -> None:
        self.words = words
        self.source = source  # the command that is piped into this one
        self.depth = depth  # of subshells, whose `cd` ends with them
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.stdin = ""
        self.ending = ""  # the operator or the line break that follows it


class Lexer:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.found: list[Simple] = []
        self.bodies: list[tuple[int, int]] = []  # where each heredoc's text lies
        self.quoted: list[tuple[int, int]] = []  # and the text between each pair of quotes
        self._waiting: list[tuple[Simple, str, str, bool]] = []
        self._depth = 0
        self._list("")

    def _list(self, closer: str) -> None:
        self._depth += 1
        command = Simple([], self._depth)
        while self.at < len(self.text) and (char := self.text[self.at]) != closer:
            if self._take(" ", "\t", "\\\n"):
                continue
            if char == "#":
                self.at = self._find("\n")
            elif self.text.startswith("((", self.at - 1):  # arithmetic
                self.at = self._find("))") + 1
            elif self._take("(", "<(", ">("):
                self._list(")")
            elif redirect := self._take(*_REDIRECTS):
                self._redirect(command, redirect, closer)
            elif char in "\n;&|)":
                command.ending = self._take("&&", "||", "|&", char)
                self.found.append(command)
                piped = command.ending in ("|", "|&")
                command = Simple([], self._depth, command if piped else None)
                if char == "\n":
                    self._heredocs()
            else:
                word = self._word(closer)
                if not (word.isdigit() and self.text.startswith(("<", ">"), self.at)):
                    command.words += _choices(word)
        self.at += 1
        self.found.append(command)
        self._depth -= 1

    def _redirect(self, command: Simple, redirect: str, closer: str) -> None:
        while self._take(" ", "\t"):
            pass
        start = self.at
        word = self._word(closer).replace(_BARE, "")
        if redirect == "<<<":
            command.stdin = word
        elif redirect.startswith("<<"):
            indent = "\t" if redirect == "<<-" else ""
            expands = word == self.text[start : self.at]  # no part of the name was quoted
            self._waiting.append((command, word, indent, expands))
            self.quoted = [span for span in self.quoted if span[0] < start]
        elif word and not (redirect.endswith("&") and (word.isdigit() or word == "-")):
            (command.outputs if ">" in redirect else command.inputs).append(word)

    def _heredocs(self) -> None:
        waiting, self._waiting = self._waiting, []
        for command, name, indent, expands in waiting:
            start = self.at
            while self.at < len(self.text):
                if self.text[self.at : self._find("\n")].lstrip(indent) == name:
                    break
                self.at = self._find("\n") + 1
            command.stdin, end = self.text[start : self.at], self._find("\n")
            self.bodies.append((start, self.at))
            if expands and ("$(" in command.stdin or "`" in command.stdin):
                self.found += Lexer(': "' + command.stdin.replace('"', "") + '"').found[:-1]
            self.at = end

    def _word(self, closer: str) -> str:
        parts, quoted = [], 0  # where the open double quote is
        while self.at < len(self.text):
            char = self.text[self.at]
            if not quoted and (char in " \t\n;&|()<>" or char == closer):
                break
            self.at += 1
            if char not in _SPECIAL:
                parts.append(_BARE + char if char in "{,}" and not quoted else char)
            elif char == '"' and quoted:
                self.quoted.append((quoted, self.at - 1))
                quoted = 0
            elif char == '"':
                quoted = self.at
            elif char == "'" and not quoted:
                end = self._find("'")
                parts.append(self.text[self.at : end])
                self.quoted.append((self.at, end))
                self.at = end + 1
            elif char == "\\":
                escaped = self.text[self.at : self.at + 1]
                if quoted and escaped not in '$`"\\\n':
                    parts.append("\\")
                parts.append(escaped.strip("\n"))
                self.at += 1
            elif char == "`" or (char == "$" and self._take("(")):
                self._list("`" if char == "`" else ")")
                parts.append(_OUTPUTS.get("".join(self.found[-1].words[:1]), "$()"))
            else:
                parts.append(char)
        return "".join(parts)

    def _take(self, *options: str) -> str:
        if not self.text.startswith(options, self.at):
            return ""
        taken = next(option for option in options if self.text.startswith(option, self.at))
        self.at += len(taken)
        return taken

    def _find(self, wanted: str) -> int:
        found = self.text.find(wanted, self.at)
        return len(self.text) if found < 0 else found


def expand_braces(*globs: str) -> list[str]:
    marks = {ord(char): _BARE + char for char in "{,}"}
    return [choice for glob in globs for choice in _choices(glob.translate(marks))]


def _choices(word: str) -> list[str]:
    """Brace expansion, innermost first: `a.{b,c}` is `a.b` and `a.c`."""
    found: list[str] = []
    waiting = [word]
    while waiting and len(found) < 1000:  # a short word can stand for millions
        before, closed, after = waiting.pop().partition(_BARE + "}")
        head, opened, body = before.rpartition(_BARE + "{")
        if not closed:
            found.append(before.replace(_BARE, ""))
        elif opened and not head.endswith("$") and _BARE + "," in body:
            waiting += [head + choice + after for choice in reversed(body.split(_BARE + ","))]
        else:
            waiting.append(head + (opened + body).replace(_BARE, "") + "}" + after)
    return list(dict.fromkeys(found))
