"""The notebook's Markdown, as the toolkit writes it and as people leave it."""

import pytest

from rolling.learner import notebook
from rolling.learner.notebook import FlowStep, Note, NoteKind

FIRST = Note("One", "First.", day="2025-01-31", cites={"a.py#check_token": "0123abcd"})
SECOND = Note("Two", "Second.", NoteKind.FINDING, lesson="tax", day="2025-02-01")
BOTH = notebook.merged("", notebook.render([FIRST, SECOND]))


def texts(markdown):
    return [note.text for note in notebook.parse(markdown)]


def flow(steps, remark=""):
    text = f"{notebook.FLOW_LEAD.format('t')}\n\n{steps}{remark}"
    return Note("Flow", text, NoteKind.FLOW, day="2025-01-31", test="t")


@pytest.mark.parametrize(
    "text",
    [
        "a\n## Not an entry\nb",
        'a\n<!-- rolling: {"lesson": "other"} -->\nb',
        "a\n\\## escaped already",
        "```\nleft open",
        "```sh\n## a comment\n```",
        "<!-- Edit this as you like. -->",
    ],
)
def test_a_text_comes_back_as_it_was_and_alone(text):
    notes = [Note("Odd --> title", text, day="2025-01-30", test="a --> b"), FIRST]
    assert notebook.parse(notebook.render(notes)) == notes


def test_typed_text_is_an_entry_wherever_it_is():
    assert texts(BOTH) == ["First.", "Second."]
    assert texts(BOTH.replace("## One", "On top.\n## One")) == ["On top.", "First.", "Second."]
    assert texts(BOTH + "More.\n") == ["First.", "Second.\nMore."]
    assert texts(BOTH + "## Mine\n```\n## code\n```\n")[2:] == ["```\n## code\n```"]
    assert notebook.parse(BOTH + "## Only a title\n")[2].title == "Only a title"


def test_damage_to_one_entry_spares_its_text_and_the_others():
    assert texts(BOTH.replace("## Two\n", "")) == ["First.", "Second."]
    assert texts(BOTH.replace("First.", "```\nFirst.")) == ["```\nFirst.", "Second."]
    broken, second = notebook.parse(BOTH.replace('"kind": "kept",', '"kind": '))
    assert broken.text.endswith("First.") and second == SECOND
    odd = notebook.parse('## A\n<!-- rolling: {"kind": 1, "cites": [1], "day": []} -->\nText.')
    assert odd == [Note("A", "Text.")]


def test_what_an_editor_or_a_terminal_puts_in_changes_no_entry():
    spaced = BOTH.replace("## Two", "##\u00a0Two").replace('": ', '":\u00a0')
    coloured = BOTH.replace("## Two", "\x1b[32m## Two\x1b[0m\0")
    assert notebook.parse(spaced) == notebook.parse(coloured) == [FIRST, SECOND]


def test_a_flow_is_read_whatever_its_list_looks_like():
    steps = flow("* `a.py#a`\n    + `a.py#b` is slow\n\t\t- `a.py#c`\n    - `a.py#d`").steps
    assert steps == [FlowStep(f"a.py#{name}", depth) for name, depth in zip("abcd", (0, 1, 2, 1))]


def test_a_flow_that_is_traced_again_replaces_the_old_one_unless_that_has_a_remark():
    new = flow("- `a.py#a`\n  - `a.py#c`")
    remarked = flow("- `a.py#a`\n  - `a.py#b`", " is slow")
    assert notebook.latest([flow("- `a.py#a`\n  - `a.py#b`"), new]) == [new]
    assert notebook.latest([remarked, new]) == [remarked, new]
