"""Empty and constant bodies in Rust."""

from __future__ import annotations

import re
from typing import ClassVar

from rolling.languages.wrong_versions.dialect import NO_VALUE, Dialect, Values, name_and_type
from rolling.languages.wrong_versions.original import Original, split_at_commas


class RustDialect(Dialect):
    suffixes = (".rs",)
    values: ClassVar[Values] = {
        "void": (NO_VALUE,),
        r"\(\)": ("()",),
        "bool": ("false", "true"),
        r"[iu](?:\d+|size)": ("0", "1"),
        r"f\d+": ("0.0", "1.0"),
        r"&(?:'\w+ )?str": ('""',),
        "String": ("String::new()",),
        r"Vec<.*": ("Vec::new()",),
        r"Option<.*": ("None",),
        r"impl Iterator<.*": ("std::iter::empty()",),
    }
    null = "Default::default()"
    closure = r"\|\s*\{"

    dangerous_code = r"\b(?:Command|TcpStream|TcpListener|UdpSocket|reqwest|hyper|ureq|lettre)::"

    def declared_type(self, original: Original) -> str:
        arrow = re.fullmatch(r"-> (.*?)(?: where .*)?", original.after_parameters)
        return arrow[1] if arrow else "void"

    def values_of(self, result_type: str) -> tuple[str, ...]:
        result = re.fullmatch(r"(?:\w+::)*Result(?:<(.*)>)?", result_type)
        if not result:
            return super().values_of(result_type)
        success = split_at_commas(result[1] or "()")[0]
        return tuple(f"Ok({value})" for value in self.values_of(success))

    def first_parameter(self, original: Original) -> tuple[str, str]:
        parameters = [each for each in original.parameter_list() if ":" in each]
        return name_and_type(parameters[0]) if parameters else ("", "")

    def body_returning(self, original: Original, value: str) -> str:
        return value
