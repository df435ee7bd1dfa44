"""What the writer writes, the reader reads back the same."""

from pathlib import Path

import pytest

from rolling.maps import frontmatter
from rolling.maps.fields import Fields

TEXTS = ["plain", "null", "a, b", "[a]", "|", "a # b", "a: b", "it's", '"$PY" -m x', "a \\", "c++"]


@pytest.mark.parametrize("text", TEXTS)
def test_a_value_an_item_and_a_pair(text):
    values = {"one": text, "list": [text, "last"], "map": {"test:unit": text}}
    document = frontmatter.parse(frontmatter.render(values, "Body.", "a: comment"), Path("a.md"))
    fields = Fields(document, list(values))
    assert fields.text("one") == fields.text("one", prose=True) == text
    assert [item for item, _ in fields.items("list")] == [text, "last"]
    assert fields.pairs("map")["test:unit"][0] == text
    assert (document.body, document.problems) == (["Body."], [])


def test_ordinary_shell_needs_no_quotes():
    assert frontmatter.pair("test", "uv run pytest tests/ -k 'a b'").endswith(" -k 'a b'")
