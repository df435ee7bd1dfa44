"""Judging by names whether a function deletes, starts a process or uses the network.

A wrong "yes" only costs a few wrong versions, and a wrong "no" may cost someone their data. So a
name that often means one of these things counts, even though `items.remove(item)` is harmless.
"""

from __future__ import annotations

import re
from functools import lru_cache

from rolling import languages
from rolling.languages.source import IDENTIFIER, Span
from rolling.languages.wrong_versions.dialect import Dialect
from rolling.languages.wrong_versions.original import blanked_file, find_original

_DELETES = (
    "a?delete|del|remove|removedirs|unlink|rm|rmdir|rmtree|rmtag|rimraf|destroy|purge|prune"
    "|truncate|drop|wipe|erase|expunge|evict|flushall|flushdb|cleanup"
)
_STARTS_A_PROCESS = "popen|spawn[lvpe]*|exec[lv][pe]*|execa|fork|kill|killpg|subprocess|shell"
_USES_THE_NETWORK = (
    "a?send|sendmail|sendall|sendto|deliver|mail|mailer|smtp|notify|publish|upload|download"
    "|urlopen|urlretrieve|curl|dial|connect|socket|getaddrinfo|gethostbyname|post|enqueue"
)
# One word of the name of a function that is called.
_DANGEROUS_WORD = re.compile(f"{_DELETES}|{_STARTS_A_PROCESS}|{_USES_THE_NETWORK}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_DANGEROUS_CODE = re.compile(
    r"\.(?:delete|remove|unlink|rmtree|kill)\b"  # a function that is passed on, and not called
    r"|\b(?:system|exec|request)\("
    # A method of something that is named like a connection to another machine.
    r"|(?:\b|_)(?i:\w*client|https?|api|redis|s3|bucket|sock|stripe|ftp|ssh)(?:\(\))?"
    r"(?:\.\w+|->\w+)+\("
    r"|(?i:cache|storage)\.(?:clear|flush)\b"
)
_DELETING_STRING = re.compile(r"""(?i:\bdelete\s+from|\bdrop\s+table)\b|TRUNCATE\b|["']DELETE\b""")
# What may be a request, in a file that imports a dangerous module.
_REQUEST = re.compile(
    r"(?i)(?<!request\.)(?:session|conn|connection|pool|proc|process)\.\w+\(|\.(?:put|patch|run)\("
)


def is_in(path: str, text: str, symbol: str, dialect: Dialect) -> bool:
    """Say whether a function, or else whatever the symbol names, seems to be dangerous."""
    start, end = _span_of(path, text, symbol)
    code = blanked_file(path, text)[start:end]
    _, _, own_name = symbol.rpartition(".")
    called = {own_name, *re.findall(dialect.call, code)}
    if any(_is_dangerous_name(name) for name in called):
        return True
    if _DANGEROUS_CODE.search(code) or re.search(dialect.dangerous_code, code):
        return True
    if _DELETING_STRING.search(text, start, end):
        return True
    imported = _dangerous_imports(text, dialect)
    if not imported:
        return False
    used = re.findall(r"(?<![\w$.])[\w$]+", code)
    return bool(imported.intersection(used) or _REQUEST.search(code))


def _span_of(path: str, text: str, symbol: str) -> Span:
    original = find_original(path, text, symbol)
    if original:
        return original.function.body
    for definition in languages.of(path).definitions(text):
        if definition.symbol == symbol:
            return definition.span
    return 0, len(text)


def _is_dangerous_name(name: str) -> bool:
    return any(_DANGEROUS_WORD.fullmatch(word.lower()) for word in _WORD.findall(name))


@lru_cache(maxsize=64)
def _dangerous_imports(text: str, dialect: Dialect) -> frozenset[str]:
    """Return the names by which a file may refer to a dangerous module, or to a part of one."""
    names = set()
    for pattern in dialect.imports:
        for statement in re.finditer(pattern, text, re.M):
            if re.search(dialect.dangerous_modules, statement[0]):
                names.update(IDENTIFIER.findall(statement[statement.lastindex or 0]))
    return frozenset(names - {"as", "type"})
