"""Refuses changes to literals that may control which files, hosts or commands a test uses.

A test is safe with the values that its author gave it, and may not be with others. We cannot know
what a string is for, so we judge by its form, the names around it and what else the test calls, and
refuse when in doubt.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from rolling.languages.literals import Token
from rolling.languages.source import IDENTIFIER
from rolling.text import words

_LONGEST_STRING = 200
_PLAIN_WORD = re.compile(
    r"\w[\w-]*[,.:!?]?"  # a word, with optional punctuation after it
    r"|[-+]?\d[\dT:+-]*([.,]\d+)?[Z%]?"  # a number, a date or a time
    r"|\w[\w.+-]*@example\.(com|org|net)"  # an address that is reserved for examples
)
_COMMAND_OR_HOST = re.compile(
    r"(?i) *(localhost|rm|rmdir|mv|cp|dd|ls|cat|echo|sh|bash|sudo|pkill|killall|reboot|shutdown"
    r"|git|curl|wget|ssh|docker|npm|npx|pip|python3?|ruby|rake|flushall|flushdb)\b"
    r"| *(make|kill|touch|node|drop|truncate|alter|delete from|insert into|update \w+ set) "
)
# Words in nearby names which suggest that a value selects a real resource, or disables one.
_PROTECTING_WORD = re.compile(
    r"dry|dryrun|sandbox|live|prod|production|env|environ|setenv|getenv|db|databases?|dsn|connect"
    r"|host|hostname|port|socket|pid|kill|chmod|import|require|vcr|cassette"
)
_PLACE_WORD = re.compile(r"path|file|filename|dir|directory|folder|url|uri|cmd|command|sql|script")
# Calls whose first argument names the code to replace or to load.
_TAKES_A_NAME = re.compile(
    r"(?i)(do|un)?mock|patch|spyOn|stub\w*|object|[gs]etattr|delattr|receive|from|usefixtures"
)
# Names which suggest that a test executes a string, or uses it as a path.
_ACTS_ON_STRINGS = re.compile(
    r"(\w+_)?eval|exec|execSync|execFile\w*|execa|execute\w*|Exec\w*|system|[pP]open\d?|spawn\w*"
    r"|subprocess|Open3|call_command|Function|constantize|const_get|public_send|__send__"
    r"|import_module|__import__|open|shutil|Path|Pathname|File|FileUtils|Dir|fs|os|filepath"
    r"|rmtree|unlink\w*|rm|rmSync|writeFile\w*"
)
_OPENING = ("(", "[", "{")
_CLOSING = (")", "]", "}")


def objection_to_string(string: str, folders: Sequence[Path]) -> str:
    """Return why a string is not plain data, or "" if it is.

    It must not name a file in `folders`.
    """
    if len(string) > _LONGEST_STRING:
        return f"it is longer than {_LONGEST_STRING} characters"
    if not all(_PLAIN_WORD.fullmatch(word) for word in string.split(" ") if word):
        return "it is not plain words and numbers, so it may be a path, a URL, a command or code"
    if _COMMAND_OR_HOST.match(string):
        return "it reads as a command or a host"
    if string and any(os.path.lexists(folder / string) for folder in folders):
        return "it is the name of a file or a folder here"
    return ""


def objection_to_place(text: str, before: Sequence[Token], value: Token, *, is_string: bool) -> str:
    """Return why the value after the tokens `before` must not change, or "" if it may."""
    line_start = text.rfind("\n", 0, value.start) + 1
    on_its_line = [token for token in before if token.start >= line_start]
    for name in [*_names(on_its_line), *_enclosing_names(before)]:
        for word in words(name):
            if _PROTECTING_WORD.fullmatch(word) or (is_string and _PLACE_WORD.fullmatch(word)):
                return f"by `{name}`, it may say where the test acts or what it runs"
    for name in _names(before[-2:]):
        if is_string and _TAKES_A_NAME.fullmatch(name) and before[-1].text in ("(", name):
            return f"it names the code that `{name}` replaces or loads"
    if is_string and _is_second_argument_of_a_mock(before):
        return "it names the code that a mock replaces"
    return ""


def objection_to_test(test: Sequence[Token]) -> str:
    """Return why none of a test's strings may change, or "" if they may."""
    for token in test:
        if _ACTS_ON_STRINGS.fullmatch(token.text):
            return f"the test uses `{token.text}`, which may run a string or take it for a file"
    return ""


def _names(tokens: Sequence[Token]) -> list[str]:
    """Return the names among some tokens. A string of one word may be a key, so it counts too."""
    texts = [token.string or token.text for token in tokens]
    return [text for text in texts if IDENTIFIER.fullmatch(text)]


def _open_brackets(before: Sequence[Token]) -> list[int]:
    """Return the index of each bracket that is still open after these tokens."""
    indexes = []
    for index, token in enumerate(before):
        if token.text in _OPENING:
            indexes.append(index)
        elif token.text in _CLOSING and indexes:
            indexes.pop()
    return indexes


def _enclosing_names(before: Sequence[Token]) -> list[str]:
    """Return the name of each call or table that is still open, such as `DATABASES = {`."""
    names = []
    for index in _open_brackets(before):
        names += _names(before[max(0, index - 2) : index])
    return names


def _is_second_argument_of_a_mock(before: Sequence[Token]) -> bool:
    """Say whether a name is expected next, as after `patch.object(mail,` or `spyOn(mail,`."""
    for index in _open_brackets(before)[-1:]:
        commas = [token for token in before[index:] if token.text == ","]
        takes_a_name = index > 0 and _TAKES_A_NAME.fullmatch(before[index - 1].text)
        if takes_a_name and commas == [before[-1]]:
            return True
    return False
