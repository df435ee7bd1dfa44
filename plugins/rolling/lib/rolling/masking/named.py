"""Finds the values that are given to a secret's name, in settings, commands, code and prose.

A quoted value is a literal. A bare one may be code or English, so `bare_values.py` judges it by
its context.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Optional

from rolling.masking import bare_values
from rolling.masking.bare_values import Occurrence
from rolling.masking.words import Secrecy, is_placeholder, looks_random, secrecy

_Span = Optional[tuple[int, int]]
_MOST_JUDGED = 200  # characters of a value, which keeps the work linear
_MOST_BEFORE = 60  # characters of context
_MOST_AFTER = 40

_HINTS = ("pass", "pw", "secret", "token", "key", "credential", "auth", "cookie", "salt", "session")
# This matches a name from its hint to its end, such as `KEY_2` in `API_KEY_2`.
_NAME_END = rf"(?i)(?:{'|'.join(_HINTS)})(?:[\w.-]{{0,60}}\w)?"
_NAME_START = r"(?<![\w.-])[\w.-]+\Z"  # the rest of that name, at the end of the text before it
# A link is what stands between a name and its value. The first of these kinds that fits is taken:
#   element     <password>VALUE</password>
#   block       password: |  with VALUE on the next line, as in YAML
#   pair        name: PASSWORD  followed by  value: VALUE
#   literal     getenv("PASSWORD", "VALUE")  or  password == "VALUE"  or  password: str = "VALUE"
#   assignment  password = VALUE  or  "password": VALUE  or  ${PASSWORD:-VALUE}
#   prose       the password for staging is VALUE
#   space       password VALUE
_LINK = r"""(?x)
    (?P<element> >(?=[^<\n]{1,200}</) )
  | (?P<block> :[ ][|>][+-]?\r?\n[-+ ]?[ ]{1,40} )
  | (?P<pair> ["']?,?\s{1,40}[-+]?[ ]{0,40}["']?value["']?[:=][ ]? )
  | (?P<literal> (?: \\?["'](?:,|\)[ ](?:or|\|\||\?\?)|\)?\]?[ ]?[!=]==?) | [ ]?[!=]==? | \(
                   | [ ](?:\|\||\?\?) | :?[ ][&\w\[\]| ]{1,30}[ ]= ) [ ]?(?=[bru]?\\?["']) )
  | (?P<assignment> \\?["'`]?\]?(?:\*\*)?
        (?: [ \t]{1,40}(?:=>|[:?]?=(?![=~]))[ \t]{0,40} | (?:=>|[:?]=)[ ]? | =[ ](?=["'])
          | =(?![=~]) | :- | [ ]?:(?!:)(?:\*\*)?[ \t]{0,40} ) )
  | (?P<prose> (?:[ ](?:for|of|to|on|in)(?:[ ][\w'@.-]{1,40}){1,5}?)?
               (?:'s|[ ]is|[ ]was|[ ]to|[ ](?:should|will)[ ]be)
               (?:[ ](?:now|still|just|set[ ]to))?:?[ ] )
  | (?P<space> [ ]{1,40} )
"""
# This is a string in any kind of quotes. The one group that matches is its content.
_QUOTED = r'''(?xs)[bru]?(?:
    """(.{0,4000}?)""" | \\"([^"\n]{0,4000}?)\\" | "((?:[^"\\\n]|\\.){0,4000})"
  | '((?:[^'\\\n]|\\.){0,4000})' | `([^`\n]{0,4000})` | “([^”\n]{0,200})” )
'''
# This is one character of a bare value, which ends at a space, a quote, `&name=` or a closing tag.
_BARE = r"""(?:(?!&\w{1,40}=|;\w[\w ]{0,40}=|\\[n"]|</)[^\s"'`])"""
# This is a few words in lower case that end a line, such as `correct horse battery staple`.
_PHRASE = r"(?m)[a-z]{3,20}( [a-z\d]{1,20}){1,8}(?=[.,]?\r?$)"
_SETTER = r"(^|\.)(set|with)[_A-Z]"  # as in `setPassword("VALUE")`
# These calls take a name and then its value or its default, as in `getenv("NAME", "VALUE")`.
_CALL_WITH_NAME = r"""(?i)(env|get|fetch|define|default|property|put)\(["']$"""
_VARIABLE_NAME = r"[A-Z0-9_]+_(PASS(WORD)?|SECRET|TOKEN|KEY)"  # as `DB_PASSWORD`


def find(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each secret starts and ends."""
    lowered = text.lower()
    if not any(hint in lowered for hint in _HINTS):
        return
    links = re.compile(_LINK)
    last_secret_end = 0
    for name_end in re.finditer(_NAME_END, text):
        link = links.match(text, name_end.end())
        if name_end.start() < last_secret_end or not link:
            continue
        mention = _read_mention(text, name_end, link)
        if mention is None:
            continue
        span = _secret_at(text, link.end(), mention)
        if span:
            yield span
            _, last_secret_end = span


def _read_mention(text: str, name_end: re.Match[str], link: re.Match[str]) -> Occurrence | None:
    """Read a name with its link. Return None if what follows cannot be a secret."""
    preceding = text[max(0, name_end.start() - _MOST_BEFORE) : name_end.start()]
    before = re.sub(_NAME_START, "", preceding)
    name = preceding[len(before) :] + name_end[0]
    kind = link.lastgroup or ""
    if kind in ("prose", "space") and name.lower() == "key":
        name = _last_word(before) + "_key"  # as in "the API key is"

    level = secrecy(name)
    is_test_result = name == "PASS" and ":" in link[0]
    if level is Secrecy.NONE or is_test_result:
        return None
    if kind == "space" and re.match(r"--?[a-z]", name):
        kind = "flag"
        if name in ("--token", "--pass"):
            level = Secrecy.CERTAIN
    if kind == "literal" and not _takes_literal(name, link[0], before):
        if level is Secrecy.POSSIBLE:
            return None
        level = Secrecy.POSSIBLE
    if kind == "space" and level is Secrecy.POSSIBLE and not name.isalpha():
        return None
    return Occurrence(before, name, link[0], kind, level)


def _last_word(text: str) -> str:
    words = text.split()
    return words[-1] if words else ""


def _takes_literal(name: str, link: str, before: str) -> bool:
    """Say whether the next string in a call is the name's value, and not an unrelated argument."""
    if link.startswith("("):
        return bool(re.search(_SETTER, name))
    if "," in link:
        return bool(re.search(_CALL_WITH_NAME, before))
    return True


def _secret_at(text: str, start: int, mention: Occurrence) -> _Span:
    """Return the place of the value that begins at `start`, if that value is a secret."""
    quoted = re.compile(_QUOTED).match(text, start)
    if quoted:
        return _quoted_secret(quoted, mention)
    if mention.level is Secrecy.CERTAIN and mention.link in (": ", " is "):
        phrase = re.compile(_PHRASE).match(text, start)
        if phrase and bare_values.is_passphrase(phrase[0].split()):
            return phrase.span()
    return _bare_secret(text, start, mention)


def _quoted_secret(quoted: re.Match[str], mention: Occurrence) -> _Span:
    content_group = quoted.lastindex or 0
    value = quoted[content_group]
    opening_quote = quoted.string[quoted.start()]
    is_inside_string = mention.before.count(opening_quote) % 2 == 1
    if mention.link == "=" and is_inside_string and not looks_random(value):
        return None  # The quote closes a string, as in `"token=" + token`.
    level = mention.level
    if mention.kind == "space" and not re.fullmatch(r"(?i)password|passphrase", mention.name):
        level = Secrecy.POSSIBLE
    return quoted.span(content_group) if _is_secret_literal(value, level) else None


def _is_secret_literal(value: str, level: Secrecy) -> bool:
    if is_placeholder(value) or re.fullmatch(_VARIABLE_NAME, value):
        return False
    if level is Secrecy.POSSIBLE:
        return len(value) >= bare_values.SHORTEST_TOKEN and looks_random(value[:_MOST_JUDGED])
    # A label is a text for people, such as "Enter your password".
    is_label = value[0].isupper() and " " in value and re.search(r"(?i)password|token|key", value)
    return not is_label and not value.startswith(" ")


def _bare_secret(text: str, start: int, mention: Occurrence) -> _Span:
    if text.startswith(("'", '"'), start):  # This quote is never closed.
        start += 1
    word = re.compile(f"{_BARE}{{1,{_MOST_JUDGED}}}").match(text, start)
    if not word:
        return None
    value = word[0].rstrip(".,;:)}]?")
    end = start + len(value)
    if is_placeholder(word[0]) or is_placeholder(value):
        return None
    if not bare_values.is_secret(value, mention, after=text[end : end + _MOST_AFTER]):
        return None
    # A long value is judged by its start, and masked to its end.
    rest = re.compile(f"{_BARE}+").match(text, word.end())
    if rest:
        end = rest.end()
    return start, end
