"""The files that an inline Python, Node, Perl or Ruby script writes, going by its text."""

# Calls that change the path in their first argument, in both, or in the value before them.
_FIRST = ("writeFile(", "writeFileSync(", "appendFile(", "appendFileSync(", "unlinkSync(",
          "rmSync(", "File.write(", "os.remove(", "os.unlink(", "rmtree(")  # fmt: skip
_EITHER = ("os.rename(", "os.replace(", "shutil.copy", "shutil.move(", "renameSync(",
           "inplace=True")  # fmt: skip
_BEFORE = (".write_text(", ".write_bytes(", ".unlink()", ".touch(")
_MODES = {"w", "a", "x", "wb", "ab", "wt", "w+", "a+", "r+", "rb+", "r+b", ">", ">>"}


def written(script: str, arguments: list[str]) -> "list[str] | None":
    """A write names its file on the spot, or else it may be any path that the script mentions."""
    script = script.replace('"', "'")
    subjects = [after for call in _FIRST for after in script.split(call)[1:]]
    subjects += ["" for call in _EITHER if call in script]
    for call in _BEFORE:
        for before in script.split(call)[:-1]:
            subjects.append(before.rpartition("(")[2] if before.endswith("')") else "")
    for after in script.split("open(")[1:]:
        if _MODES.intersection(_arguments(after).split("'")[1::2]):
            subjects.append(after)
    if not subjects:
        return None
    named = [_literal(subject) for subject in subjects]
    if all(named):
        return named
    joined = script.replace("', '", "/").replace("' / '", "/")
    pieces = [*script.split("'"), *joined.split("'"), *arguments]
    return [piece for piece in pieces if _is_path(piece)] + [name for name in named if name]


def _arguments(text: str) -> str:
    """What comes before the parenthesis that closes a call."""
    depth = 1
    for at, char in enumerate(text[:300]):
        depth += {"(": 1, ")": -1}.get(char, 0)
        if not depth:
            return text[:at]
    return text[:300]


def _literal(text: str) -> str:
    """The string that `text` starts with, if that is a whole argument."""
    before, _, rest = text.lstrip().partition("'")
    literal, _, after = rest.partition("'")
    return "" if before or literal in _MODES or after[:1] not in (",", ")") else literal


def _is_path(text: str) -> bool:
    plain = all(c.isalnum() or c in "/._-@*[] " for c in text[:300]) and text == text.strip()
    return plain and ("/" in text or "." in text[1:]) and any(map(str.isalnum, text))
