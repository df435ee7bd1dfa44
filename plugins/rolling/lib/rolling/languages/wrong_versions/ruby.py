"""Wrong versions in Ruby."""

from __future__ import annotations

import re
from typing import ClassVar

from rolling.languages.source import Span
from rolling.languages.wrong_versions import indented_outline, turning
from rolling.languages.wrong_versions.dialect import MATCHES_NOTHING, QUIET_CALL, Dialect, Values
from rolling.languages.wrong_versions.model import Alteration, Outline
from rolling.languages.wrong_versions.original import Original

_KEYWORD = r"(?:if|unless|while|until|for|case|begin|def|end|in|yield|nil|true|false|self$)\b"
_PART = r"(?:\s*(?:&?\.|::)\w+[?!]?|\( *\)|\[ *\]| \{ *\})"  # a call, a subscript or a block
_RECEIVER = rf"(?!{_KEYWORD})@*\w+[?!]?"
_ARGUMENTS = r'(?: (?!(?:do|if|unless|and|or)\b)[\w:@"](?:.*,\r?\n)*.*)?'  # with no parentheses
_CALL = rf"{_RECEIVER}{_PART}*{_ARGUMENTS}(?<! do)(?<!\|)"
_ASSIGNS = r" (?:[-+*/]|\|\|)?= .*"
_GRAMMAR = indented_outline.Grammar(
    effect=rf"{_CALL}|{_RECEIVER}{_PART}* << .*|(?:@\w+|{_RECEIVER}{_PART}+) [-+*/]?= .*",
    reassignment=rf"(\w+){_ASSIGNS}",
    jump=r"(?:return|raise|fail|next|break)\b",
    raising=r"(?:raise|fail)\b",
    branch=(
        r"(?:if|unless) .*\n(?!(?s:.*)\b(?:else|elsif)\b)((?s:.*))\bend"
        r"|(?!(?:if|unless) )(.*?[^\s=]) (?:if|unless) .*"
    ),
    quiet=rf"{QUIET_CALL}|(?:puts|pp?|warn|sleep) [^=]",
    before_block=r"[\w)>?!] $",
    in_condition=(
        r"(?<![.:\w])(?:if|unless|elsif) |\S(?= \? )"
        r"|\S(?<!\bend) (?=[=!]= |[<>]=? |&& )"
    ),
    # A block's last call is its value, unless its name says that it changes something.
    last_value=rf"(?!(?s:.*)(?:\w!|\b(?:save|update|create|add|push|touch|set_\w+)\b)){_CALL}",
)
_LAST_LINE = r"^[ \t]*(?!end\b|return\b|[)\]}])(\S.*)(?=\s*(?:\Z|^[ \t]*(?:else|elsif|when|end)\b))"


class RubyDialect(Dialect):
    suffixes = (".rb",)
    values: ClassVar[Values] = {
        "bool": ("false", "true"),
        "number": ("0", "1"),
        "string": ('""',),
        "list": ("[]",),
        "map": ("{}",),
    }
    null = "nil"
    result = rf"\breturn\b[ \t]*(.*?)(?:\b(?:if|unless) .*)?$|{_LAST_LINE}|(?<= )(\S.*)\Z"
    closure = MATCHES_NOTHING

    limit = r"\.(?:first|last|take|limit|drop)\(([1-9]\d*)\)|[(\[]([01])\.\.|\w\.\.\.?([1-9]\d*)\b"

    dangerous_code = (
        r"`|%x\W|\b(?:system|exec|Net::\w+|Open3|Faraday|HTTParty|HTTP|RestClient|Typhoeus|Excon"
        r"|Socket|TCPSocket|URI\.open|FileUtils|Redis|Aws|Stripe|perform_later|perform_async)\b"
        r"|client\.\w"
    )
    # A call needs no parentheses, so every name counts that is not a key, a symbol or assigned to.
    call = r"(?:(?<=&:)|(?<![\w:@])|(?<=::))(\w+)\b(?!:[^:]| = )"

    def declared_type(self, original: Original) -> str:
        return "bool" if original.function.name.endswith("?") else ""

    def first_parameter(self, original: Original) -> tuple[str, str]:
        parameters = original.parameter_list()
        name = re.match(r"\w+", parameters[0]) if parameters else None
        is_constructor = original.function.name == "initialize"  # whose result is thrown away
        return (name[0], "") if name and not is_constructor else ("", "")

    def body_returning(self, original: Original, value: str) -> str:
        return f"return {value}"

    def outline(self, original: Original) -> Outline:
        return indented_outline.read(original, _GRAMMAR)

    def turned_by_keyword(self, original: Original, condition: Span) -> Alteration | None:
        """Exchange `if` and `unless`, where a Ruby programmer would not write `!`."""
        start, end = condition
        before = original.code[original.line_start(start) : start]
        if before.endswith("unless "):
            return turning.turned(original, condition, (start - len("unless "), start), "if ")
        is_modifier = re.search(r'[\w)\]}"?!] if $', before)
        if is_modifier and not re.search(r"^!|[=<>&|] ", original.code[start:end]):
            return turning.turned(original, condition, (start - len("if "), start), "unless ")
        return None
