"""Patterns for the source of C and C++, and for the tests of GoogleTest and Unity in it."""

import re

from rolling.languages.source import QUOTED, SLASH_COMMENTS, WORD, Syntax

OPERATOR = r"operator(?:\[\]|\(\)|[-+*/%<>=!&|^~]+)"  # operator[], operator+=
# `TEST(Cart, Adds)`, or one of its variants such as `TEST_F`.
GOOGLE_TEST = re.compile(r"(?:TYPED_)?TEST(?:_[FP])?\(\s*(?P<suite>\w+),\s*(?P<case>\w+)\s*\)")
UNITY_CALL = r"RUN_TEST\(\s*(\w+)"  # RUN_TEST(test_adds)

_TYPE_HEADING = r"\b(?:struct|class|union|enum)\s+(\w+)\b(?!\s*[>,])[^()=]*\Z"
_FUNCTION_HEADING = (
    r"\b(?!(?:if|for|while|switch|catch|noexcept)\b)(\w+)\s*\( *\)"  # its parameters are blanked
    r"(?:\s*(?:const|noexcept|override|final)\b)*\s*"
    r"(?:(?::(?!:)|->)[^=]*)?\Z"  # a constructor's initializers, or a trailing return type
)

SYNTAX = Syntax(
    comments=SLASH_COMMENTS,
    # A quote after a digit does not start a literal, since C++ allows numbers such as 1'000.
    strings=rf'R"\((?s:.*?)\)"|(?<!\d)(?:{QUOTED})',
    heading=f"{_TYPE_HEADING}|{_FUNCTION_HEADING}",
    names=re.compile(rf"{OPERATOR}|{WORD}").findall,
)
