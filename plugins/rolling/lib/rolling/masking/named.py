"""Finds the values that are given to a secret's name, in settings, commands, code and prose.

A quoted value is a literal. A bare one may be code or English, so its context has to decide.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Optional

from rolling.masking.words import Secrecy, is_placeholder, looks_random, secrecy

_Span = Optional[tuple[int, int]]
_VIEW = 200  # characters of a value that are judged, which keeps the work linear

_HINTS = ("pass", "pw", "secret", "token", "key", "credential", "auth", "cookie", "salt", "session")
_NAME_END = rf"(?i)(?:{'|'.join(_HINTS)})(?:[\w.-]{{0,60}}\w)?"
# What may stand between a name and its value. The first that fits is taken.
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
_QUOTED = r'''(?xs)[bru]?(?:
    """(.{0,4000}?)""" | \\"([^"\n]{0,4000}?)\\" | "((?:[^"\\\n]|\\.){0,4000})"
  | '((?:[^'\\\n]|\\.){0,4000})' | `([^`\n]{0,4000})` | “([^”\n]{0,200})” )
'''
_BARE = r"""(?:(?!&\w{1,40}=|;\w[\w ]{0,40}=|\\[n"]|</)[^\s"'`])"""
_PHRASE = r"(?m)[a-z]{3,20}( [a-z\d]{1,20}){1,8}(?=[.,]?\r?$)"
_CODE = r"""(?x)
    [&*!@:]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*!?[(\[<{]
  | [&*!@]?[A-Za-z_$][A-Za-z_]*\d?(?:(?:\??\.|::|->)[A-Za-z_$][A-Za-z_]*\d{0,2})+!?$
  | [(\[{] | [&*:@][a-z_]+$ | [.~]{0,2}/[a-z.]+/
"""
_CODE_AFTER_A_CONSTANT = r"[a-z_.]+[(\[]$|[a-z]+\.\w+[(\[]|[a-z]+\.[A-Z_]+$|api_key$|/[a-z]+/"
_ENGLISH_ENDING = r".+(ed|ing|ly|able|ible|ive|less)"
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


def find(text: str) -> Iterator[tuple[int, int]]:
    """Yields where each secret starts and ends."""
    lowered = text.lower()
    if not any(hint in lowered for hint in _HINTS):
        return
    links, done = re.compile(_LINK), 0
    for hit in re.finditer(_NAME_END, text):
        link = links.match(text, hit.end())
        if hit.start() < done or not link:
            continue
        lead = text[max(0, hit.start() - 60) : hit.start()]
        before = re.sub(r"(?<![\w.-])[\w.-]+\Z", "", lead)
        span = _secret_after(link, lead[len(before) :] + hit[0], before)
        if span:
            yield span
            done = span[1]


def _secret_after(link: re.Match[str], name: str, before: str) -> _Span:
    """Returns the place of the value that follows a link, if that value is a secret."""
    text, kind = link.string, link.lastgroup or ""
    if kind in ("prose", "space") and name.lower() == "key":
        name = "".join(before.split()[-1:]) + "_key"  # as in "the API key is"
    level = secrecy(name)
    if level is Secrecy.NONE or (name == "PASS" and ":" in link[0]):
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

    quoted = re.compile(_QUOTED).match(text, link.end())
    if quoted:
        group = quoted.lastindex or 0
        if kind == "space" and not re.fullmatch(r"(?i)password|passphrase", name):
            level = Secrecy.POSSIBLE
        if link[0] == "=" and before.count(quoted[0][0]) % 2 and not looks_random(quoted[group]):
            return None  # the quote closes a string, as in `"token=" + token`
        return quoted.span(group) if _is_secret_literal(quoted[group], level) else None

    if level is Secrecy.CERTAIN and link[0] in (": ", " is "):
        phrase = re.compile(_PHRASE).match(text, link.end())
        if phrase and _is_passphrase(phrase[0].split()):
            return phrase.span()
    start = link.end()
    if text.startswith(("'", '"'), start):  # a quote that is never closed
        start += 1
    word = re.compile(f"{_BARE}{{1,{_VIEW}}}").match(text, start)
    if not word:
        return None
    value = word[0].rstrip(".,;:)}]?")
    end = start + len(value)
    if is_placeholder(word[0]) or is_placeholder(value):
        return None
    if not _is_secret_word(value, level, kind, name, link[0], before, text[end : end + 40]):
        return None
    rest = re.compile(f"{_BARE}+").match(text, word.end())
    if rest:
        end = rest.end()
    return start, end


def _takes_literal(name: str, link: str, before: str) -> bool:
    """Says whether a string that follows in a call is the name's value, and no mere neighbour."""
    if link.startswith("("):
        return bool(re.search(r"(^|\.)(set|with)[_A-Z]", name))
    if "," in link:
        return bool(
            re.search(r"""(?i)(env|get|fetch|define|default|property|put)\(["']$""", before)
        )
    return True


def _is_secret_literal(value: str, level: Secrecy) -> bool:
    if is_placeholder(value) or re.fullmatch(r"[A-Z0-9_]+_(PASS(WORD)?|SECRET|TOKEN|KEY)", value):
        return False
    if level is Secrecy.POSSIBLE:
        return len(value) >= 8 and looks_random(value[:_VIEW])
    is_label = value[0].isupper() and " " in value and re.search(r"(?i)password|token|key", value)
    return not is_label and not value.startswith(" ")


def _is_passphrase(words: list[str]) -> bool:
    """A sentence has small and common words. A long passphrase may still begin with one."""
    if len(words) >= 4:
        words = words[1:]
    return not any(re.fullmatch(f"{_ORDINARY_WORD}|{_ENGLISH_ENDING}", word) for word in words)


def _is_secret_word(
    value: str, level: Secrecy, kind: str, name: str, link: str, before: str, after: str
) -> bool:
    """Judges a value that has no quotes."""
    if value.startswith("-") and kind in ("flag", "space", "prose"):
        return False
    is_variable = link == "=" and name.isupper() and not after.startswith((",", ")"))
    if is_variable and level is Secrecy.CERTAIN:
        return not re.match(_CODE_AFTER_A_CONSTANT, value)
    if re.match(_CODE, value) and not re.match(r"[A-Z]\w?\d[a-z]\w*[(\[<{]", value):
        return False
    in_code = kind == "assignment" and link != ":-" and _is_in_code(name, before, after)
    if in_code and re.fullmatch(r"[A-Za-z_]+\d?", value):
        return False
    if looks_random(value):
        return level is Secrecy.CERTAIN or len(value) >= 8
    if level is Secrecy.POSSIBLE or kind == "space":
        return False
    if value.isdigit():
        return len(value) >= 4
    if kind in ("element", "block", "pair"):
        return True
    if name.startswith("--") and link == "=":
        return not value.isupper()
    if re.fullmatch(_ORDINARY_WORD, value.lower()) or re.fullmatch(r"[A-Z_]+", value):
        return False
    if kind == "flag" or link in ("=", ":-"):
        return True
    if re.fullmatch(r"[a-z]+(_[a-z]+)+|[A-Z]\w+(Str|String|Field|Type)", value) and "=" in link:
        return False
    return _is_out_of_place(value, name, link, before, after)


def _is_out_of_place(word: str, name: str, link: str, before: str, after: str) -> bool:
    """Says whether a plain word is given as the secret, and is no part of a sentence about it."""
    starts_line = bool(re.search(r"(^|\n)[-+> \t]*$", before))
    ends_line = bool(re.match(r"[ \t]*(\r?\n|\\n|#|$)", after))
    if starts_line and ends_line and link.strip() in (":", "="):
        return True
    if re.fullmatch(_ENGLISH_ENDING, word) or link.startswith("'s"):
        return False
    if re.search(r"(?i)\b(if|when|unless|whether|until)\b[^.,\n]*$", before):
        return False
    if link.endswith(" to "):
        return bool(re.search(r"(?i)\b(set|reset|changed?) [^.,\n]*$", before))
    return ends_line or name.lower() == "password" or after.startswith((*".,;\"'`", " and "))


def _is_in_code(name: str, before: str, after: str) -> bool:
    if name.startswith(("self.", "this.")) or re.search(r"\b(const|let|var|val|final) $", before):
        return True
    in_brackets = re.search(r"([({,]|^|\n[+-]?)\s*['\"]?$", before)
    ends_argument = bool(in_brackets and after.startswith((",", ")", " }", "}")))
    return ends_argument or bool(re.match(r";(\n|$)| (or|if|=|\||\|\||\?\??|\+) ", after))
