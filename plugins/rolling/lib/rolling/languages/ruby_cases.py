"""Finding the cases of RSpec and Minitest by their ids, and cutting them out of a test file."""

import re
from collections.abc import Iterable

from rolling.languages import ruby_source
from rolling.languages.source import Definition, cut

# The words that open a group or a case. Such a block has that word as its `name`.
_GROUP = r"[xf]?(?:describe|context|feature)|shared_examples(?:_for)?|shared_context|class"
_CASE = r"[xf]?(?:it|specify|example|scenario)|its|test|it_behaves_like|include_examples"
_BLOCK = rf"^[ \t]*(?:RSpec\.)?({_GROUP}|{_CASE}|def(?= test_))(?=[ (])(?! *=)"

_ANY_TITLE = "(?:(?! > ).)*"  # any text up to the separator of an id's titles
# A string that is not continued, added to, formatted or changed by a method.
_PLAIN_STRING = re.compile(rf"({ruby_source.STRING})(?!\s*[\\+%.])")
_DESCRIBED_CONSTANT = re.compile(r"[A-Z][\w:]*(?=\)? do\b)")  # `Cart` in `describe Cart do`
_COMPUTED_TEXT = re.compile(r"#\{.*?\}|\\[ntu]\w*")  # `#{count}`, or an escape such as `\n`


def without(path: str, text: str, test_ids: Iterable[str]) -> str:
    """Return the text of a test file, without these tests.

    A group that is left empty is removed too, since its title and its set-up give the case away.
    """
    ids = list(test_ids)
    examples = _examples_in(path, ids)
    blocks = list(ruby_source.definitions(text, _BLOCK))
    groups = [block for block in blocks if _is_group(block.name)]
    cases = [block for block in blocks if _is_case(block)]

    removed = []
    kept = []
    for case in cases:
        nesting = [group for group in groups if _contains(group, case)] + [case]
        titles = [_title_pattern(text, block) for block in nesting]
        is_rspec_test = _matches_any(_rspec_pattern(case, titles), examples)
        if is_rspec_test or _matches_any(_minitest_pattern(titles), ids):
            removed.append(case)
        else:
            kept.append(case)

    emptied = [group for group in groups if _goes_with_its_cases(group, removed, kept)]
    return cut(text, [block.span for block in removed + emptied], "#")


def _examples_in(path: str, test_ids: list[str]) -> list[str]:
    """Return the RSpec ids that belong to this file, without the file's name."""
    examples = []
    for test_id in test_ids:
        file, _, titles = test_id.partition(" > ")
        if f"/{path}".endswith(f"/{file}"):
            examples.append(titles)
    return examples


def _is_group(keyword: str) -> bool:
    return bool(re.fullmatch(_GROUP, keyword))


def _is_case(block: Definition) -> bool:
    """Say whether a block is a case. Inside another case, the same words are ordinary calls."""
    return not _is_group(block.name) and all(_is_group(owner) for owner in block.owners)


def _contains(outer: Definition, inner: Definition) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _goes_with_its_cases(
    group: Definition, removed: list[Definition], kept: list[Definition]
) -> bool:
    """Say whether a group has lost all its cases, and can be removed as well."""
    # The file needs its outermost group, and other code may name a class or a shared group.
    if not group.owners or group.name.startswith(("class", "shared")):
        return False
    has_lost_a_case = any(_contains(group, case) for case in removed)
    has_a_case_left = any(_contains(group, case) for case in kept)
    return has_lost_a_case and not has_a_case_left


def _matches_any(pattern: str, names: list[str]) -> bool:
    return any(re.fullmatch(pattern, name, re.S) for name in names)


def _rspec_pattern(case: Definition, titles: list[str]) -> str:
    """Return a pattern for a case's id in RSpec, from the titles of its groups and its own."""
    shared_depths = [depth for depth, owner in enumerate(case.owners) if "shared" in owner]
    if not shared_depths:
        return " > ".join(titles)
    # A shared example is reported under the titles of whichever group includes it.
    inside_shared_group = titles[shared_depths[-1] + 1 :]
    return ".* > " + " > ".join(inside_shared_group)


def _minitest_pattern(titles: list[str]) -> str:
    """Return a pattern for a case's id in Minitest, such as `Shop::CartTest#test_adds`."""
    *group_titles, case_title = titles
    class_name = group_titles[-1] if group_titles else ""
    return f"(.*::)?{class_name}#test_{case_title}"


def _title_pattern(text: str, block: Definition) -> str:
    """Return a pattern for what the runners call a group or a case."""
    code = text[block.start : block.end]
    _, _, after_keyword = code.partition(block.name)
    arguments = after_keyword.lstrip(" (")
    if block.name in ("def", "class"):
        name = re.split(r"[^\w:?!]", arguments)[0]
        return re.escape(name.removeprefix("test_"))
    if re.match(r"do\b|\{", arguments):
        return _untitled_pattern(code)

    string = _PLAIN_STRING.match(arguments)
    if not string:
        constant = _DESCRIBED_CONSTANT.match(arguments)
        return rf"(?:\w+::)*{constant[0]}" if constant else _ANY_TITLE

    title = _string_pattern(string[1])
    if block.name == "test":
        return re.sub(r"(\\ )+", "_", title)  # Rails makes a method's name of the title
    if "behaves" in block.name:
        return f"behaves like {title} > .*"
    has_second_string = re.match(r""",\s*["']""", arguments[string.end() :])
    if has_second_string:
        return title + _ANY_TITLE
    return title


def _untitled_pattern(code: str) -> str:
    """Return a pattern for a case with no title, which our hook names by its first line of code."""
    lines = [line.strip() for line in code.split("\n")]
    line = lines[0]
    if re.search(r"(\bdo|\{)$", line):
        line = lines[1] if len(lines) > 1 else ""
    return f"(?:`{re.escape(line)}.*`|anonymous)"  # Minitest calls it `anonymous`


def _string_pattern(literal: str) -> str:
    """Return a pattern for the value of a string, which is given with its quotes."""
    patterns = []
    for fixed_text in _COMPUTED_TEXT.split(literal[1:-1]):
        unescaped = re.sub(r"\\(.)", r"\1", fixed_text)
        patterns.append(re.escape(unescaped))
    return _ANY_TITLE.join(patterns)
