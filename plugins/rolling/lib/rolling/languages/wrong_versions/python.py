"""Wrong versions in Python."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import ClassVar

from rolling.languages.python_runners import SUFFIXES
from rolling.languages.wrong_versions import lazy_bodies, python_outline
from rolling.languages.wrong_versions.dialect import (
    MATCHES_NOTHING,
    NO_VALUE,
    Dialect,
    Values,
    name_and_type,
)
from rolling.languages.wrong_versions.model import Outline
from rolling.languages.wrong_versions.original import Original


class PythonDialect(Dialect):
    suffixes = SUFFIXES
    values: ClassVar[Values] = {
        "void|None|NoReturn": (NO_VALUE,),
        "bool": ("False", "True"),
        "number|int|float": ("0", "1"),
        "string|str": ('""',),
        "bytes": ('b""',),
        r"bool \| None|Optional\[bool\]": ("None", "True", "False"),
        r"(?:int|float) \| None|Optional\[(?:int|float)\]": ("None", "0"),
        r"str \| None|Optional\[str\]": ("None", '""'),
        r".* \| None": ("None",),
        r"(?:\w+\.)?(?:[Ll]ist|Sequence|Iterable|Collection)(?:\[.*)?": ("[]",),
        r"(?:\w+\.)?Iterator\[.*": ("iter([])",),
        r"(?:\w+\.)?(?:map|[Dd]ict|Mapping)(?:\[.*)?": ("{}",),
        r"(?:\w+\.)?[Ss]et(?:\[.*)?": ("set()",),
        r"(?:\w+\.)?[Tt]uple\[.*\.\.\.\]": ("()",),
    }
    null = "None"
    closure = MATCHES_NOTHING

    and_word = "and"
    or_word = "or"
    not_word = "not "
    opposites: ClassVar[Mapping[str, str]] = {
        **Dialect.opposites,
        "is": "is not",
        "is not": "is",
        "in": "not in",
        "not in": "in",
    }
    limit = r"(?<=[\w)\]])\[(?:([1-9]\d*):|[\w.]*:-?([1-9]\d*)\])|\brange\(([1-9]\d*)[,)]"
    empty_block = "pass"

    dangerous_code = r"\bos\.(?:exec|spawn|replace|rename)|\.(?:delay|apply_async)\(|call_command\("
    dangerous_modules = (
        r"\b(?:subprocess|multiprocessing|pexpect|shutil|socket|smtplib|ftplib|imaplib|requests"
        r"|httpx|aiohttp|urllib3|urllib\.request|http\.client|xmlrpc|pycurl|curl|boto3|minio|redis"
        r"|paramiko|grpc|websockets?|mail|stripe|openai|anthropic|apprise|dns|ldap|docker)\b"
    )
    imports = (r"^[ \t]*(?:from \S+ )?import (\([^()]*\)|.*)",)

    def declared_type(self, original: Original) -> str:
        if _is_generator(original, self):
            return "void"
        annotation = re.match(r"-> ?([^:]*):", original.after_parameters)
        return annotation[1].strip() if annotation else ""

    def first_parameter(self, original: Original) -> tuple[str, str]:
        parameters = [each for each in original.parameter_list() if each not in ("self", "cls")]
        return name_and_type(parameters[0]) if parameters else ("", "")

    def body_returning(self, original: Original, value: str) -> str:
        if "contextmanager" in original.before_parameters and _is_generator(original, self):
            return "yield"
        if _is_generator(original, self):
            return "return; yield"  # it must stay a generator, for its callers to loop over
        return f"return {value}" if value else "pass"

    def outline(self, original: Original) -> Outline | None:
        return python_outline.read(original)


def _is_generator(original: Original, dialect: Dialect) -> bool:
    nested = lazy_bodies.nested_functions(original, dialect)
    for keyword in original.matches(r"\byield\b"):
        if not any(start <= keyword.start() < end for start, end in nested):
            return True
    return False
