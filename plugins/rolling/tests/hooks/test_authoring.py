"""What an author's session may do unasked."""

from hooked import MAP, Window, lines, mapped

RUNS = ["rolling-map outline", "rolling-map prove --prune", "rolling-map briefs --material"]
PROBE = "rolling-map probe tests/test_a.py <<'EOF'\nimport os\nEOF"


def author_in(clone):
    window = Window(clone, "author")
    assert window.send("UserPromptExpansion", command_name="rolling-author:init") == {}
    return window


def let_run(window, command, call="1"):
    decision = window.bash(command, tool_use_id=call)
    given = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": call}
    window.send("PostToolUseFailure", **given)  # as when it is not finished yet
    return decision


def test_the_commands_are_agreed_to_once_and_again_when_they_change(clone):
    author = author_in(clone)  # before there is a map
    other = mapped(clone)[1]
    assert author.bash(RUNS[0], tool_use_id="refused") == "ask"
    assert "python3 -m pytest" in author.reason and "throwaway tests" in author.reason
    assert let_run(author, "rolling-map check && rolling-map outline --no-run") == "allow"
    assert not author.misjudged(["rolling-map --help", "rolling-map outline --help"], "allow")
    assert author.bash("rolling-map assign tax HEAD") == "ask"
    assert let_run(author, RUNS[1]) is None  # Claude Code's own prompt
    assert author.bash(RUNS[1]) == "allow" and author.bash(PROBE) == "ask"
    assert let_run(author, RUNS[0]) == "ask"
    assert not author.misjudged([*RUNS, PROBE], "allow")
    assert not other.misjudged([*RUNS, PROBE, "rolling-map check"], None)

    for changed in (MAP.replace("pytest", "pytest -x"), MAP.replace("destructive: [reset]\n", "")):
        clone.write({".rolling/map.md": changed})
        assert (author.bash(RUNS[0]), author.bash(RUNS[1])) == ("ask", None)


def test_only_the_maps_text_and_plain_calls_are_allowed(clone):
    other, author = mapped(clone)[1], author_in(clone)
    let_run(author, RUNS[0])
    (clone.root / ".rolling/lessons/link.md").symlink_to(clone.root / "docs/notes.md")
    for path in ("map.md", "lessons/new.md", "tasks/round.md"):
        assert author.write(f".rolling/{path}") == "allow"
    for path in ("lessons/link.md", "lessons/a.py", "starters/a/b.md", "../docs/notes.md"):
        assert author.write(f".rolling/{path}") is None
    assert other.write(".rolling/map.md") is None
    assert author.write(".rolling/map.md", permission_mode="plan") is None
    left = """
        rolling-map draft
        rolling-map settings
        rolling-map adopt --replace
        rolling-map check && rolling-map package ../x
        rolling-map check; touch x
        rolling-map mine $(touch x)
        rolling-map
    """
    assert not author.misjudged(lines(left), None)
