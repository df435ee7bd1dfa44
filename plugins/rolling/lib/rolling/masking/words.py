"""Judges whether a name says that it holds a secret, and whether a value could be one."""

from __future__ import annotations

import re
from enum import Enum, auto


class Secrecy(Enum):
    """How surely a name holds a secret."""

    NONE = auto()
    POSSIBLE = auto()  # as `token`, which a parser has too
    CERTAIN = auto()  # as `password`


_MOST_JUDGED = 200  # characters of a value
_SHORTEST_RANDOM = 6

# The patterns for names are tried on a name in snake case, so `apiKey` is `api_key`.
_CERTAIN_NAME = r"""(?x)
    (password|passwd|passphrase|passcode|secret|_pwd|secret_key_base
    |(api|secret|private|access|signing|encryption|master|license|account|auth|app)_?key
    |(api|auth|access|refresh|bearer|private|bot|secret|github|gitlab|npm|slack)_?token
    |(db|smtp|mail|admin|user|require|store|key)_?pass)(_?\d+)?$
"""
_POSSIBLE_NAME = r"""(?x)
    password|passwd|secret|api_?key|(^|_)(token|credentials?)(_|$)
  | (^|_)(pass|pwd|pw|auth|authorization|cookie|salt|session_?id)$ | token$
"""
# These names say something about a secret, and do not hold one.
_DESCRIPTION = r"""(?x)
    _(url|uri|file|path|dir|name|id|type|kind|field|label|header|length|re|regex|pattern|sock
    |hashers?|algorithm|method|version|commit|sha|ttl|timeout|py|[jt]sx?|rb|go|rs|java|php|md)$
"""
# In capitals, a name such as `DB_PW` or `CI_TOKEN` is a variable that holds a secret.
_CERTAIN_IN_CAPITALS = r"_(pass|pw)$|(^|_)token$"
# A name with one of these prefixes, such as `reset_password`, is likely a function or a flag.
_ACTION = r"(tests?|reset|change|forgot|check|hash|validate|verify|is|has|show|use|no|ask)_"

# These stand for a value: `$TOKEN`, `${token}`, `{{ token }}`, `<token>`, `%s`, `***` and so on.
_PLACEHOLDER = r"""(?ix)
    \[masked\].* | \$[{(].* | (?-i:\$[A-Z_][A-Z0-9_]*\b.*|\$[a-z_][a-zA-Z_]*\b.*) | \$\d
  | [#]?\{.*\}.* | \{\{.* | <.*> | <%.* | %[(s].* | %\w+% | \W*
  | password | pass | passwd | token | none | null | nil | true | false | undefined
"""
# These mix letters with digits, and are no secrets: `sha256`, `utf-8`, `uint64`.
_ALGORITHM = r"(?i)(sha|md|base|utf|argon|pbkdf|oauth|aes|rsa|[hre]s|u?int|ed)[_-]?\d+\w{0,8}"
_TEST_OR_PLACE = r"""(?x)
    [Tt]est[_A-Z]                    # test_login2
  | [.~]{0,2}/[a-z.]                 # ./keys/v2
  | \w+://                           # s3://bucket
  | [\w/.-]+\.[a-z]{1,4}(:\d+)*$     # auth2.py:14
"""
_SYMBOL_IN_WORD_OR_LONG_WORD = r"[A-Za-z][!@#$%^*]+[A-Za-z]|[A-Za-z]{16}"
_CAMEL_CASE = r"[A-Z]?[a-z]{2,14}([A-Z][a-z]{1,14})+"


def secrecy(name: str) -> Secrecy:
    """Say how surely a variable, key or flag of this name holds a secret."""
    words = _snake_case(name)
    if re.search(_DESCRIPTION, words) and not words.endswith("session_id"):
        return Secrecy.NONE
    if name.isupper() and re.search(_CERTAIN_IN_CAPITALS, words):
        return Secrecy.CERTAIN
    if re.search(_CERTAIN_NAME, words):
        if re.match(_ACTION, words) and not name.isupper():
            return Secrecy.POSSIBLE
        return Secrecy.CERTAIN
    if re.search(_POSSIBLE_NAME, words) or (name.isupper() and words.endswith("_key")):
        return Secrecy.POSSIBLE
    return Secrecy.NONE


def is_placeholder(value: str) -> bool:
    """Say whether a value only stands for a secret, as `$TOKEN` and `<password>` do."""
    return bool(re.fullmatch(_PLACEHOLDER, value[:_MOST_JUDGED]))


def looks_random(value: str) -> bool:
    """Say whether a value is unlike any word, number, path or name of a test."""
    if len(value) < _SHORTEST_RANDOM or " " in value or re.fullmatch(_ALGORITHM, value):
        return False
    if re.match(_TEST_OR_PLACE, value):
        return False
    if re.search(r"\d", value) and re.search(r"[A-Za-z]", value):
        return True
    if re.search(_SYMBOL_IN_WORD_OR_LONG_WORD, value):
        return not re.fullmatch(_CAMEL_CASE, value)
    return False


def _snake_case(name: str) -> str:
    split_at_capitals = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", split_at_capitals).strip("_").lower()
