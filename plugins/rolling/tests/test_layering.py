"""The rules of docs/architecture.md that can be read off the source."""

import ast

from support import PLUGIN

LIBRARY = PLUGIN / "lib/rolling"
# Nothing imports from an earlier row. The last row is the modules beside the packages.
LAYERS = [
    {"commands", "hooks"},
    {"tutoring", "authoring"},
    {"exercises"},
    {"maps", "learner", "repo", "languages", "shell"},
    {"errors", "text", "json_objects", "__init__"},
]
PROCESS = "rolling.system.process"  # starts commands, and knows nothing of exercises
ROW = {name: row for row, names in enumerate(LAYERS) for name in names}


def nodes():
    for file in sorted(LIBRARY.rglob("*.py")):
        name = file.relative_to(LIBRARY).with_suffix("").as_posix()
        yield from ((name, node) for node in ast.walk(ast.parse(file.read_bytes())))


def imports():
    """Each module with what it imports, inside functions too."""
    for name, node in nodes():
        if isinstance(node, ast.Import):
            yield from ((name, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{name} has a relative import"
            yield from ((name, f"{node.module}.{alias.name}") for alias in node.names)


def test_imports_point_one_way():
    edges = {
        (name, name.split("/")[0], imported.split(".")[1])
        for name, imported in imports()
        if imported.startswith("rolling.") and imported != PROCESS
    }
    assert ("tutoring/desk", "tutoring", "repo") in edges
    wrong = [(name, used) for name, own, used in edges if ROW[used] < ROW[own]]
    assert wrong == []


def test_languages_know_nothing_of_maps_git_or_learners():
    used = {
        imported.split(".")[1]
        for name, imported in imports()
        if name.startswith("languages/") and imported.startswith("rolling.") and imported != PROCESS
    }
    assert "shell" in used and used <= {"languages", "shell", "errors", "text"}


def test_only_one_module_starts_git():
    starters = {name for name, imported in imports() if imported.startswith("subprocess")}
    strings = {
        name
        for name, node in nodes()
        if isinstance(node, ast.Constant) and str(node.value).split(" ")[0] == "git"
    }
    assert starters & strings == {"repo/git"}
