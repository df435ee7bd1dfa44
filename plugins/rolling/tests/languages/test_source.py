"""Reading source takes time in proportion to its length, however it is nested."""

import pytest

from rolling import languages
from rolling.languages.source import DEEPEST

NESTED = {
    "a.js": "function g() {\n" * 300 + "}\n" * 300,
    "a.rs": "fn g() { 1 } " * 300,
    "a.php": "function g() {\n" * 300,
    "a.py": "".join(" " * depth + "def g():\n" for depth in range(300)),
    "A.java": "class A { void g() {\n" * 300 + "} }\n" * 300,
    "a.cc": "struct A {\n" * 300 + "};\n" * 300,
}


@pytest.mark.parametrize("path", NESTED)
def test_no_text_is_in_more_than_a_few_definitions(path):
    found = list(languages.of(path).definitions(NESTED[path]))
    assert [len(one.owners) for one in found] == list(range(DEEPEST))
