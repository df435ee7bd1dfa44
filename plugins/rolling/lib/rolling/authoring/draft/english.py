"""Enough English grammar to turn a name such as `send_report` into "Sending a report"."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from rolling.text import words

# Words such as `log` and `post` are not here, since at the start of a name they are often nouns.
_VERB = re.compile(
    "accept|activate|add|append|apply|approve|archive|assign|attach|authenticate|authorize|ban|"
    "bind|build|calculate|cancel|change|charge|check|choose|clean|clear|clone|close|collect|"
    "compare|compile|compute|configure|confirm|connect|convert|copy|count|create|decode|decrypt|"
    "dedupe|delete|deliver|deploy|detect|disable|discover|dispatch|download|edit|elevate|emit|"
    "enable|encode|encrypt|ensure|evaluate|exchange|execute|expand|expire|export|extract|fetch|"
    "fill|filter|find|fix|flush|follow|format|generate|get|grant|guess|handle|hash|hide|import|"
    "initialize|insert|install|invite|join|leave|list|load|make|mark|match|merge|migrate|move|"
    "normalize|notify|parse|pause|pay|prepare|print|process|prune|publish|purge|query|read|"
    "receive|refresh|refund|regenerate|register|reject|remove|rename|render|replace|require|reset|"
    "resize|resolve|restore|resume|retry|revoke|rewrite|rotate|run|sanitize|save|scan|schedule|"
    "select|send|serialize|serve|set|settle|share|show|sort|split|start|stop|strip|submit|"
    "subscribe|sync|toggle|tokenize|transfer|transform|translate|trigger|truncate|unarchive|"
    "unfollow|unsubscribe|update|upgrade|upload|validate|verify|write"
)
_DOUBLES_ITS_END = re.compile("ban|emit|format|get|reset|run|scan|set|split|stop|strip|submit")
_PREPOSITION = re.compile("after|as|at|before|between|by|for|from|in|into|of|on|to|where|with")
_PARTICIPLE = re.compile(r"\w*[aeiouy]\w*((?<!e)ed|ing)")  # but not `feed` or `string`
_TAKES_NO_ARTICLE = re.compile(
    r"(all|one|any|each|my|\w+ing down)\b.*|.*\b(\w+[^sui]s|data|content|metadata|info|text|"
    "config|auth|access|history|markdown|middleware|currency|input|output|stats)"
)
_ACRONYM = re.compile(
    "api|cli|cors|css|csv|db|html|http|ics|id|io|ip|json|jwt|oidc|opml|otp|pdf|rss|sms|smtp|"
    "sql|svg|totp|ui|url|uuid|xml|yaml"
)
_PLURAL_ACRONYM = re.compile(r"[A-Z]{2,}s(?![a-z])")  # as in `entryIDs`
_SHORTEST_PART = 3  # letters, of a word that is run together with others


def words_of(name: str) -> list[str]:
    """Return the words of a name in lower case, with a plural acronym as one word."""
    return words(_PLURAL_ACRONYM.sub(lambda acronym: acronym[0].capitalize(), name))


def is_verb(word: str) -> bool:
    return bool(_VERB.fullmatch(word))


def is_doer(noun: str) -> bool:
    """Say whether a noun is made from a verb, as `sender`, `generator` and `encryption` are."""
    root = re.sub("(er|or|ion)$", "", noun)
    return root != noun and (is_verb(root) or is_verb(f"{root}e"))


def is_preposition(word: str) -> bool:
    return bool(_PREPOSITION.fullmatch(word))


def may_be_object(name: Sequence[str]) -> bool:
    """Say whether words can follow a verb and an article, which `missing created` cannot."""
    last = "".join(name[-1:])
    return not _PARTICIPLE.fullmatch(last) and not (len(name) > 1 and is_verb(last))


def separated(word: str, known: Collection[str]) -> list[str]:
    """Split a word such as `sendreports` into a verb and `known` words, or else leave it whole."""
    for length in range(_SHORTEST_PART, len(word) - _SHORTEST_PART):
        rest = _made_of(word[length:], known) if is_verb(word[:length]) else []
        if rest:
            return [word[:length], *rest]
    return [word]


def gerund(verb: str) -> str:
    """Return a form such as `sending`, `saving` or `getting`."""
    if _DOUBLES_ITS_END.fullmatch(verb):
        return f"{verb}{verb[-1]}ing"
    return verb.removesuffix("e") + "ing"


def with_s(word: str) -> str:
    """Return a noun's plural, or the form of a verb that follows `it`."""
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def singular(noun: str) -> str:
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    if noun.endswith(("sses", "xes", "ches", "shes")):
        return noun[:-2]
    return noun if noun.endswith(("ss", "us", "is", "settings")) else noun.removesuffix("s")


def as_object(name: Sequence[str], article: str = "a") -> str:
    """Return words as they follow a verb, such as `a password for a user`."""
    at = next((at for at, word in enumerate(name) if is_preposition(word)), len(name))
    head = " ".join(name[:at])
    if head and not _TAKES_NO_ARTICLE.fullmatch(head) and not _ACRONYM.fullmatch(name[at - 1]):
        is_before_vowel = article == "a" and re.match(
            "[aeio]|u(?!s|rl|ni)|ht[mtp]|rss|sm[st]|xml", head
        )
        head = f"{'an' if is_before_vowel else article} {head}"
    rest = name[at + 1 :]
    if not rest:
        return head
    if name[at] == "to" and is_verb(rest[0]):  # as in `to settle a bill`
        after = f"{rest[0]} {as_object(rest[1:])}"
    else:
        after = " ".join(rest) if name[at] == "by" else as_object(rest)
    return f"{head} {name[at]} {after}".strip()


def sentence(text: str) -> str:
    """Put a text's first letter and its acronyms in capitals."""
    text = re.sub(rf"\b({_ACRONYM.pattern})(?=s?\b)", lambda word: word[0].upper(), text)
    return text[:1].upper() + text[1:]


def enumerated(phrases: Sequence[str]) -> str:
    """Join phrases as a sentence does."""
    if len(phrases) <= 1:
        return "".join(phrases)
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def _made_of(text: str, known: Collection[str]) -> list[str]:
    """Return the fewest known words that spell a text, or none if no words do."""
    if text in known:
        return [text]
    for length in range(len(text) - _SHORTEST_PART, _SHORTEST_PART - 1, -1):
        rest = _made_of(text[length:], known) if text[:length] in known else []
        if rest:
            return [text[:length], *rest]
    return []
