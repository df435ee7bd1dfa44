"""Telling from a message whether code behaved wrongly or never got the chance."""

from __future__ import annotations

import re

from rolling.exercises.runners.model import Failure
from rolling.text import clip

_BUILT_IN = "NoneType|str|bytes|int|float|bool|list|tuple|dict|set|function"
# The first kind with a match decides. Each group is something that is missing.
_SIGNS = {
    "environment": [
        r"(?i:connection refused)|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|Can't reach database server",
        r"could not connect to server|failure in name resolution|Network is unreachable",
        r"No space left on device|Cannot connect to the Docker daemon|executable file not found",
        r"^(?:\S*sh|make|env)\b.*: (?:(?:command )?not found|Permission denied|No such file)",
        r"No module named '?(?:pytest|_pytest)\b|Command \S+ not found|No rule to make target",
        r"Cannot find module '\S*node_modules/\S*(?:jest|vitest)|Missing script|no such command",
        r"No projects matched the filters|None of the selected packages has|: unrecognized arg",
        r"missing go\.sum entry|lookup disabled by GOPROXY|failed to download|linker \S+ not found",
    ],
    "import": [
        r"No module named '?([\w.]+)|Cannot find (?:module|package) ['\"]([^'\"]+)",
        r"Failed to (?:resolve import \"|load url )([^\s\"]+)|^Could not find '([^']+)'",
        r"no required module provides package ([^\s;]+)|package (\S+) is not in (?:std|GOROOT)",
        r"file not found for module `(\w+)`|no non-test Go files in|file or directory not found",
    ],
    "name": [
        r"cannot import name '(\w+)'|name '(\w+)' is not defined|fixture '(\w+)' not found",
        rf"(?:'(?!(?:{_BUILT_IN})')[\w.]+' object|(?:module|type object) '[\w.]+'|>)"
        r" (?:has no|does not have the) attribute '(\w+)'",
        r"AttributeError: (\w+)$",  # from a module's or a class's own __getattr__
        r"(\w+)\(\) got an unexpected keyword argument '(\w+)'",
        r"(\w+)\(\) (?:takes .* given|takes no arguments|missing \d+ required)",
        r"([\w$]+)\)? is not (?:a function|a constructor|defined)",
        r"(?:provide an export named|Named export|has no exported member(?: named)?) '([\w$]+)'",
        r"Property [`']([\w$]+)[`'] does not exist|TS2554",
        r"undefined: (?:\w+\.)?(\w+)|has no field or method (\w+)|unknown field '?(\w+)'? in",
        r"(?:too many|not enough) arguments in call to (?:\S+\.)?(\w+)",
        r"(?:in argument to|assignment mismatch: .* but) (?:\S+\.)?(\w+)",
        r"error\[E0(?:4(?:05|12|22|25|32|33)|5(?:31|59|60|99)|60[39]|616)\]:"
        r"(?:.*? named|.*?) `(?:\w+::)*(\w+)`",
        r"error\[E0061\](?s:.*?)\bfn (\w+)",
    ],
    "syntax": [
        r"\b(?:Syntax|Indentation|Tab)Error\b|error TS\d+",
        r"Transform failed|Parse failure|Failed to parse source|PARSE_ERROR",
    ],
}
_PATTERNS = {kind: re.compile("|".join(signs), re.M) for kind, signs in _SIGNS.items()}
_ASSERTION = re.compile(r"\s*(assert\b|Assertion|Failed: |Error: expect\(|\S*Assertion\w*Error)")


def of_test(message: str) -> Failure:
    """Why a test that ran failed. What an assertion quotes is data, whatever it says."""
    kinds = () if _ASSERTION.match(message) else ("environment", "import", "name")
    return _judge(message, message.split("\n    at ")[0], kinds, "behaviour")


def of_compiled_test(message: str) -> Failure:
    """The compiler has already found every name."""
    return _judge(message, message, ("environment",), "behaviour")


def of_loading(message: str, otherwise: str = "behaviour") -> Failure:
    return _judge(message, message, tuple(_SIGNS), otherwise)


def _judge(message: str, evidence: str, kinds: tuple[str, ...], otherwise: str) -> Failure:
    shown = clip(message.strip(), 1500)
    # Short lines keep the patterns quick on any output.
    evidence = "\n".join(line[:500] for line in evidence[:20_000].split("\n"))
    for kind in kinds:
        if found := list(_PATTERNS[kind].finditer(evidence)):
            names = (name for match in found for name in match.groups() if name)
            return Failure(kind, shown, [n for n in dict.fromkeys(names) if n != "__init__"])
    return Failure(otherwise, shown)
