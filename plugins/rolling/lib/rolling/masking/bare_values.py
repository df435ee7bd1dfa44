"""Judges whether a value with no quotes, after a secret's name, is a secret, code or English."""

from __future__ import annotations

import re
from typing import NamedTuple

from rolling.masking.words import Secrecy, looks_random

SHORTEST_TOKEN = 8  # the shortest value to mask when its name is only possibly a secret's
_SHORTEST_PIN = 4
_LONG_PASSPHRASE = 4  # words

# Code is a call or an index, as `read(`; an attribute, as `self.token`; or else an opening bracket,
# a reference or a path.
_CODE = r"""(?x)
    [&*!@:]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*!?[(\[<{]
  | [&*!@]?[A-Za-z_$][A-Za-z_]*\d?(?:(?:\??\.|::|->)[A-Za-z_$][A-Za-z_]*\d{0,2})+!?$
  | [(\[{] | [&*:@][a-z_]+$ | [.~]{0,2}/[a-z.]+/
"""
# A random value such as `X9kq(` may start like a call.
_RANDOM_LIKE_A_CALL = r"[A-Z]\w?\d[a-z]\w*[(\[<{]"
# After `PASSWORD=`, only obvious code is left unmasked, such as `os.environ[` or `settings.KEY`.
_CODE_AFTER_A_CONSTANT = r"[a-z_.]+[(\[]$|[a-z]+\.\w+[(\[]|[a-z]+\.[A-Z_]+$|api_key$|/[a-z]+/"
_VARIABLE_OR_TYPE = r"[a-z]+(_[a-z]+)+|[A-Z]\w+(Str|String|Field|Type)"  # as `SecretStr`
_DECLARATION = r"\b(const|let|var|val|final) $"
_ARGUMENT_START = r"([({,]|^|\n[+-]?)\s*['\"]?$"  # after a bracket or a comma, or first on a line
_CODE_GOES_ON = r";(\n|$)| (or|if|=|\||\|\||\?\??|\+) "  # with a semicolon or an operator

_LINE_START = r"(^|\n)[-+> \t]*$"  # perhaps in a diff, a list or a quotation
_LINE_END = r"[ \t]*(\r?\n|\\n|#|$)"
_CONDITION = r"(?i)\b(if|when|unless|whether|until)\b[^.,\n]*$"  # as in "if the password is"
_SETTING_IT = r"(?i)\b(set|reset|changed?) [^.,\n]*$"  # as in "set the password to"
_CLAUSE_ENDS = (".", ",", ";", '"', "'", "`", " and ")
_ENGLISH_ENDING = r".+(ed|ing|ly|able|ible|ive|less)"
# These words follow a secret's name in code or in a sentence, as in "the password is wrong".
_ORDINARY_WORD = r"""(?x)
    .*(password|secret|token|[_i]key|error|exception)s? | .{1,2} | key|required|working|solved
  | str|string|bytes|bool|boolean|int|number|text|any|unknown|optional|object|value|raw|input|data
  | the|not|new|await|yes|off|and|for|with|from|that|this|its|your|only|also|too|never|always|now
  | wrong|right|correct|incorrect|valid|invalid|empty|blank|absent|present|short|long|weak|strong
  | set|unset|sent|kept|read|shown|hidden|known|given|taken|lost|gone|stale|same|fine|good|bad
  | here|there|above|below|safe|secure|insecure|public|private|plain|plaintext|random|unique|old
  | different|mandatory|necessary|flag|option|argument|proven|deep|orientation|pwd|login|log|use
  | made|built|found|held|put|written|chosen|drawn|seen|done|left|leaked|live|null|zero|one|what
  | must|should|can|may|will|user|part|just|still|then|used|about|over|under|more|than|very|either
"""


class Occurrence(NamedTuple):
    """A secret's name in a text, with what leads up to its value."""

    before: str  # the text just before the name
    name: str
    link: str  # what stands between the name and the value, such as ` = `
    kind: str  # the kind of link, as `named.py` lists them, or "flag" for `--name VALUE`
    level: Secrecy


def is_passphrase(words: list[str]) -> bool:
    """Say whether some words are a passphrase, and not a sentence with its common words."""
    if len(words) >= _LONG_PASSPHRASE:
        words = words[1:]  # A long passphrase may still begin with a common word.
    return not any(re.fullmatch(f"{_ORDINARY_WORD}|{_ENGLISH_ENDING}", word) for word in words)


def is_secret(value: str, mention: Occurrence, after: str) -> bool:
    """Say whether a bare value is a secret. `after` is the text that follows it."""
    is_certain = mention.level is Secrecy.CERTAIN
    if value.startswith("-") and mention.kind in ("flag", "space", "prose"):
        return False
    is_variable = mention.link == "=" and mention.name.isupper()
    is_argument = after.startswith((",", ")"))
    if is_certain and is_variable and not is_argument:
        return not re.match(_CODE_AFTER_A_CONSTANT, value)
    if _is_code(value, mention, after):
        return False
    if looks_random(value):
        return is_certain or len(value) >= SHORTEST_TOKEN
    if not is_certain or mention.kind == "space":
        return False
    return _is_weak_password(value, mention, after)


def _is_code(value: str, mention: Occurrence, after: str) -> bool:
    """Say whether a value is an expression, or the name of a variable in code."""
    if re.match(_CODE, value) and not re.match(_RANDOM_LIKE_A_CALL, value):
        return True
    if mention.kind != "assignment" or mention.link == ":-":
        return False
    return _is_in_code(mention, after) and bool(re.fullmatch(r"[A-Za-z_]+\d?", value))


def _is_in_code(mention: Occurrence, after: str) -> bool:
    if mention.name.startswith(("self.", "this.")) or re.search(_DECLARATION, mention.before):
        return True
    if re.search(_ARGUMENT_START, mention.before) and after.startswith((",", ")", " }", "}")):
        return True
    return bool(re.match(_CODE_GOES_ON, after))


def _is_weak_password(value: str, mention: Occurrence, after: str) -> bool:
    """Say whether a plain word or number is a secret, after a name that surely holds one."""
    if value.isdigit():
        return len(value) >= _SHORTEST_PIN
    if mention.kind in ("element", "block", "pair"):
        return True
    if mention.name.startswith("--") and mention.link == "=":
        return not value.isupper()  # A usage line has capitals, as in `--password=WORD`.
    if re.fullmatch(_ORDINARY_WORD, value.lower()) or re.fullmatch(r"[A-Z_]+", value):
        return False
    if mention.kind == "flag" or mention.link in ("=", ":-"):
        return True
    if re.fullmatch(_VARIABLE_OR_TYPE, value) and "=" in mention.link:
        return False
    return _is_out_of_place(value, mention, after)


def _is_out_of_place(word: str, mention: Occurrence, after: str) -> bool:
    """Say whether a plain word is the secret itself, and not part of a sentence about it."""
    starts_line = bool(re.search(_LINE_START, mention.before))
    ends_line = bool(re.match(_LINE_END, after))
    if starts_line and ends_line and mention.link.strip() in (":", "="):
        return True
    if re.fullmatch(_ENGLISH_ENDING, word) or mention.link.startswith("'s"):
        return False
    if re.search(_CONDITION, mention.before):
        return False
    if mention.link.endswith(" to "):
        return bool(re.search(_SETTING_IT, mention.before))
    return ends_line or mention.name.lower() == "password" or after.startswith(_CLAUSE_ENDS)
