"""Wrong versions in JavaScript and TypeScript."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import ClassVar

from rolling.languages.javascript_source import SUFFIXES
from rolling.languages.wrong_versions import indented_outline
from rolling.languages.wrong_versions.dialect import (
    NO_VALUE,
    QUIET_CALL,
    Dialect,
    Values,
    name_and_type,
)
from rolling.languages.wrong_versions.model import Outline
from rolling.languages.wrong_versions.original import Original

_PART = r"(?:\s*\??\.[\w$#]*|!|<[^<>\n]*>|\( *\)|\[ *\])"  # an attribute, a call or a subscript
_ASSIGNS = r"(?: (?:[-+*/]|\|\||&&|\?\?)?=\s(?s:.*)|\+\+;?|--;?)"
_GRAMMAR = indented_outline.Grammar(
    effect=(
        r"(?!(?:if|for|while|switch|super)\b(?!\.)|use[A-Z])(?:await |void |delete )?"
        rf"[\w$]+(?:{_PART}*\( *\);?|{_PART}+{_ASSIGNS})|delete [\w$]+{_PART}+;?"
    ),
    reassignment=rf"([\w$]+){_ASSIGNS}",
    jump=r"(?:return|throw|continue|break)\b",
    raising=r"throw\b",
    branch=r"if \( *\)\s*(?:\{( *)\}|(?!(?s:.*)\belse\b)([^\s{](?s:.*)))",
    quiet=rf"(?:await |void )?{QUIET_CALL}|(?:type|interface) \w",
    before_block=r"(?:\)|=>|\b(?:else|try|catch|finally|do)|\bcase .*:|default:|\): [\w<>[\]]+) ?$",
    in_condition=r"\bif \(|\S(?=\s+\?\s)|[^=!<>](?=[=!]==?|[<>]=|&&)|[\w)\]] (?=[<>] )",
)


class JavaScriptDialect(Dialect):
    suffixes = SUFFIXES
    values: ClassVar[Values] = {
        "void|never|asserts .*": (NO_VALUE,),
        r"bool|boolean|\w+ is .*": ("false", "true"),
        "number": ("0", "1"),
        "string": ('""',),
        r".*\| null\b.*": ("null",),
        r".*\| undefined|unknown|any": ("undefined",),
        r"list|.*\[\]|(?:Readonly)?Array<.*": ("[]",),
        r"map|Record<.*|Partial<.*": ("{}",),
        r"Map<.*": ("new Map()",),
        r"Set<.*": ("new Set()",),
    }
    null = "undefined as never"  # only a declared type is left, and `never` fits every one
    closure = r"=>\s*\{|\bfunction\b[^{}]*\{"

    opposites: ClassVar[Mapping[str, str]] = {**Dialect.opposites, "===": "!==", "!==": "==="}
    limit = (
        r"\.(?:slice|substring)\((?:-?([1-9]\d*)[,)]|\w+, -?([1-9]\d*)\))"
        r"|\b(?:take|limit): ([1-9]\d*)\b|\bfor \(let \w+ = ([01]);"
    )

    dangerous_code = (
        r"\b(?:fetch|XMLHttpRequest|WebSocket|EventSource|Worker|axios)\b"
        r"|\.(?:mutate|mutateAsync|\$executeRaw\w*)\b"
    )
    dangerous_modules = (
        r"""["'](?:node:)?(?:child_process|cluster|worker_threads|https?|http2|net|tls|dgram|dns"""
        r"|axios|got|ky|undici|node-fetch|superagent|nodemailer|execa|shelljs|zx|ws|ioredis|redis"
        r"""|stripe|openai|googleapis|@aws-sdk/.*|@upstash/.*|@sendgrid/.*)["']"""
    )
    imports = (
        r"""^import (?!type )([^;"']*?) from ["'].*""",
        r"\b(?:const|let|var) ([\w$]+|\{[^{}]*\}) = (?:require|await import)\(.*",
    )

    def declared_type(self, original: Original) -> str:
        if re.search(r"function ?\*", original.before_parameters):
            return "void"
        annotation = re.fullmatch(r": (.*?)(?: =>)?", original.after_parameters)
        return re.sub(r"^Promise<(.*)>$", r"\1", annotation[1]) if annotation else ""

    def first_parameter(self, original: Original) -> tuple[str, str]:
        parameters = original.parameter_list()
        # If more follows, the parentheses were those of a call that the function is passed to.
        has_own_parameters = re.fullmatch(r"(?:: [^()]*|=>)?", original.after_parameters)
        return name_and_type(parameters[0]) if parameters and has_own_parameters else ("", "")

    def body_returning(self, original: Original, value: str) -> str:
        is_async = re.search(r"\basync\b", original.before_parameters)
        if original.after_parameters.startswith(": Promise<") and not is_async:
            return f"return Promise.resolve({value});"
        return super().body_returning(original, value)

    def outline(self, original: Original) -> Outline:
        return indented_outline.read(original, _GRAMMAR)
