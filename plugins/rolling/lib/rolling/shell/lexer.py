"""Splits shell text into simple commands. It is lenient, and never fails on odd text."""

# Where one operator begins with another, the longer comes first.
_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", ">|", ">&", "<&", "&>", "<>", ">", "<")
_WORD_ENDS = " \t\n;&|()<>"
_SPECIAL_IN_A_WORD = frozenset("{,}'\"\\`$")
_ESCAPABLE_IN_DOUBLE_QUOTES = '$`"\\\n'
# This mark goes before an unquoted `{`, `,` or `}`. No shell text can hold it.
_UNQUOTED = "\0"
_MAX_BRACE_CHOICES = 1000  # A short word can stand for millions.

PIPES = ("|", "|&")
UNKNOWN_OUTPUT = "$()"  # This stands in a word for the output of a command substitution.
_KNOWN_OUTPUTS = {"pwd": "$PWD", "mktemp": f"/tmp/{UNKNOWN_OUTPUT}"}


class SimpleCommand:
    """A program's words with their quotes removed, and its redirections."""

    def __init__(
        self, words: list[str], depth: int = 0, piped_from: "SimpleCommand | None" = None
    ) -> None:
        self.words = words
        self.piped_from = piped_from
        self.depth = depth  # Each subshell adds one. A `cd` in a subshell ends with it.
        self.inputs: list[str] = []  # The files after `<`.
        self.outputs: list[str] = []  # The files after `>` and its variants.
        self.stdin = ""  # The text of a heredoc or a here-string.
        self.ending = ""  # The operator or the line break that follows the command.


class _Heredoc:
    """A heredoc whose `<<` has been read, and whose text starts on the next line."""

    def __init__(self, command: SimpleCommand, delimiter: str, indent: str, expands: bool) -> None:
        self.command = command
        self.delimiter = delimiter
        self.indent = indent  # The characters that may come before the delimiter.
        self.expands = expands  # Whether command substitutions in its text are run.


class Lexer:
    """Parses a text in its constructor, and leaves the commands in `found`.

    The commands in a subshell or a substitution are listed before the command that holds them.
    """

    def __init__(self, text: str) -> None:
        self.found: list[SimpleCommand] = []
        # Where the text of each heredoc, and the text between each pair of quotes, starts and ends.
        self.heredoc_spans: list[tuple[int, int]] = []
        self.quoted_spans: list[tuple[int, int]] = []
        self._text = text
        self._position = 0
        self._depth = 0
        self._pending_heredocs: list[_Heredoc] = []
        self._read_commands(closer="")

    def _read_commands(self, closer: str) -> None:
        """Read up to and including `closer`, or to the end of the text if that is empty."""
        self._depth += 1
        command = SimpleCommand([], self._depth)
        while self._position < len(self._text):
            char = self._text[self._position]
            if char == closer:
                break
            if self._take(" ", "\t", "\\\n"):
                continue
            if char == "#":
                self._position = self._find("\n")
            elif self._text.startswith("((", self._position - 1):  # Arithmetic runs nothing.
                self._position = self._find("))") + 1
            elif self._take("(", "<(", ">("):
                self._read_commands(closer=")")
            elif self._text.startswith(_REDIRECTS, self._position):
                self._read_redirect(command, closer)
            elif char in "\n;&|)":
                command = self._end_command(command, char)
            else:
                self._read_argument(command, closer)
        self._position += 1
        self.found.append(command)
        self._depth -= 1

    def _end_command(self, command: SimpleCommand, char: str) -> SimpleCommand:
        """Read the operator that starts with `char`, and return the next command, still empty."""
        command.ending = self._take("&&", "||", "|&", char)
        self.found.append(command)
        if char == "\n":
            self._read_heredocs()
        piped_from = command if command.ending in PIPES else None
        return SimpleCommand([], self._depth, piped_from)

    def _read_argument(self, command: SimpleCommand, closer: str) -> None:
        word = self._read_word(closer)
        if word.isdigit() and self._text.startswith(("<", ">"), self._position):
            return  # It is a file descriptor, as in `2>log`.
        command.words += _brace_choices(word)

    def _read_redirect(self, command: SimpleCommand, closer: str) -> None:
        operator = self._take(*_REDIRECTS)
        while self._take(" ", "\t"):
            pass
        start = self._position
        word = self._read_word(closer).replace(_UNQUOTED, "")
        names_a_descriptor = operator.endswith("&") and (word.isdigit() or word == "-")
        if operator == "<<<":
            command.stdin = word
        elif operator.startswith("<<"):
            indent = "\t" if operator == "<<-" else ""
            is_unquoted = word == self._text[start : self._position]
            self._pending_heredocs.append(_Heredoc(command, word, indent, expands=is_unquoted))
            # The quotes around a heredoc's delimiter are not a quoted argument.
            self.quoted_spans = [span for span in self.quoted_spans if span[0] < start]
        elif word and not names_a_descriptor:
            files = command.outputs if ">" in operator else command.inputs
            files.append(word)

    def _read_heredocs(self) -> None:
        for heredoc in self._pending_heredocs:
            start = self._position
            self._skip_to_delimiter(heredoc)
            body = self._text[start : self._position]
            heredoc.command.stdin = body
            self.heredoc_spans.append((start, self._position))
            if heredoc.expands:
                self.found += _substitutions_in(body)
            self._position = self._find("\n")
        self._pending_heredocs = []

    def _skip_to_delimiter(self, heredoc: _Heredoc) -> None:
        while self._position < len(self._text):
            line_end = self._find("\n")
            line = self._text[self._position : line_end]
            if line.lstrip(heredoc.indent) == heredoc.delimiter:
                return
            self._position = line_end + 1

    def _read_word(self, closer: str) -> str:
        """Read one word, removing its quotes and marking its unquoted braces and commas."""
        parts = []
        while self._position < len(self._text):
            char = self._text[self._position]
            if char in _WORD_ENDS or char == closer:
                break
            self._position += 1
            if char not in _SPECIAL_IN_A_WORD:
                parts.append(char)
            elif char in "{,}":
                parts.append(_UNQUOTED + char)
            elif char == '"':
                parts.append(self._read_double_quoted())
            elif char == "'":
                parts.append(self._read_single_quoted())
            elif char == "\\":
                parts.append(self._read_escaped())
            else:
                parts.append(self._read_substitution(char))
        return "".join(parts)

    def _read_single_quoted(self) -> str:
        start = self._position
        end = self._find("'")
        self.quoted_spans.append((start, end))
        self._position = end + 1
        return self._text[start:end]

    def _read_double_quoted(self) -> str:
        start = self._position
        parts = []
        while self._position < len(self._text):
            char = self._text[self._position]
            self._position += 1
            if char == '"':
                self.quoted_spans.append((start, self._position - 1))
                break
            if char == "\\" and self._peek() in _ESCAPABLE_IN_DOUBLE_QUOTES:
                parts.append(self._read_escaped())
            elif char in "$`":
                parts.append(self._read_substitution(char))
            else:
                parts.append(char)
        return "".join(parts)

    def _read_escaped(self) -> str:
        """Read the character after a backslash. An escaped line break only joins two lines."""
        char = self._peek()
        self._position += 1
        return "" if char == "\n" else char

    def _read_substitution(self, opener: str) -> str:
        """Read the commands after a backtick or a `$`. Return a placeholder for their output."""
        if opener == "`":
            self._read_commands(closer="`")
        elif self._take("("):
            self._read_commands(closer=")")
        else:
            return opener  # It begins a variable, which stays as it was written.
        last_words = self.found[-1].words
        program = last_words[0] if last_words else ""
        return _KNOWN_OUTPUTS.get(program, UNKNOWN_OUTPUT)

    def _peek(self) -> str:
        """Return the next character, or an empty string at the end of the text."""
        return self._text[self._position : self._position + 1]

    def _take(self, *tokens: str) -> str:
        """Read the first of these tokens that comes next, or return "" if none does."""
        if not self._text.startswith(tokens, self._position):
            return ""
        token = next(token for token in tokens if self._text.startswith(token, self._position))
        self._position += len(token)
        return token

    def _find(self, wanted: str) -> int:
        """Return where `wanted` next appears, or the end of the text if it does not."""
        index = self._text.find(wanted, self._position)
        return len(self._text) if index < 0 else index


def _substitutions_in(heredoc_text: str) -> list[SimpleCommand]:
    """Return the commands that a heredoc runs, by reading its text as a double-quoted word."""
    if "$(" not in heredoc_text and "`" not in heredoc_text:
        return []
    word = heredoc_text.replace('"', "")
    *substitutions, _colon_command = Lexer(f': "{word}"').found
    return substitutions


def expand_braces(*globs: str) -> list[str]:
    """Return the globs with their braces expanded, as a program that is handed them does."""
    marks = {ord(char): _UNQUOTED + char for char in "{,}"}
    expanded = []
    for glob in globs:
        expanded += _brace_choices(glob.translate(marks))
    return expanded


def _brace_choices(word: str) -> list[str]:
    """Expand a word's marked braces, innermost first: `a.{b,c}` gives `a.b` and `a.c`."""
    choices: list[str] = []
    pending = [word]
    while pending and len(choices) < _MAX_BRACE_CHOICES:
        before, closing_brace, tail = pending.pop().partition(_UNQUOTED + "}")
        if not closing_brace:
            choices.append(before.replace(_UNQUOTED, ""))
            continue
        head, opening_brace, body = before.rpartition(_UNQUOTED + "{")
        alternatives = body.split(_UNQUOTED + ",")
        if opening_brace and len(alternatives) > 1 and not head.endswith("$"):
            pending += [head + alternative + tail for alternative in reversed(alternatives)]
        else:
            # These braces are literal, as in `{}` and `${name}`.
            literal = (opening_brace + body).replace(_UNQUOTED, "") + "}"
            pending.append(head + literal + tail)
    return list(dict.fromkeys(choices))
