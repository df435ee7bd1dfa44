"""The rules of docs/architecture.md that can be read off the source."""

import ast
import functools
import re
from collections import Counter

from support import PLUGIN

from rolling import languages

LIBRARY = PLUGIN / "lib/rolling"
# A package imports only from itself and from later rows.
LAYERS = [
    {"cli", "hooks"},
    {"views"},
    {"tutor", "authoring"},
    {"tickets", "tracing"},
    {"exercises"},
    {"learner", "recording"},
    {"maps"},
    {"languages"},
    {"git", "shell"},
    {"system"},
    {"errors", "text", "paths", "json_objects", "records", "__init__"},
    {"masking"},
    {"secret_files"},
]
ROW = {name: row for row, names in enumerate(LAYERS) for name in names}


@functools.cache
def nodes():
    """Return each node of the library's syntax trees, with the name of its module."""
    found = []
    for file in sorted(LIBRARY.rglob("*.py")):
        name = file.relative_to(LIBRARY).with_suffix("").as_posix()
        found += [(name, node) for node in ast.walk(ast.parse(file.read_bytes()))]
    return found


def teardown_module():
    nodes.cache_clear()  # So many objects would slow every later garbage collection.


def imports():
    """Each module with what it imports, inside functions too."""
    for name, node in nodes():
        if isinstance(node, ast.Import):
            yield from ((name, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{name} has a relative import"
            yield from ((name, f"{node.module}.{alias.name}") for alias in node.names)


def package(name):
    return name.split("/")[0]


def test_imports_point_one_way():
    edges = {
        (name, imported.split(".")[1])
        for name, imported in imports()
        if imported.startswith("rolling.")
    }
    assert ("tutor/workspace", "git") in edges
    across = [(name, used) for name, used in edges if used != package(name)]
    assert [(name, used) for name, used in across if ROW[used] <= ROW[package(name)]] == []


def test_only_the_ways_in_know_the_workspace():
    """A use case or a view is given the parts that it needs."""
    module = "rolling.tutor.workspace"
    users = {name for name, imported in imports() if imported.startswith(module)}
    assert "cli/handlers" in users
    assert {name for name in users if package(name) != "cli"} == {"hooks/recovery"}


def test_only_git_knows_gits_arguments():
    runs_git = {"git", "ask", "fields", "raw", "limited"}
    callers = {
        name
        for name, node in nodes()
        if isinstance(node, ast.Attribute)
        and node.attr in runs_git
        and "repo" in ast.unparse(node.value).lower()
    }
    assert set(map(package, callers)) == {"git"}


def test_only_system_knows_the_operating_system():
    particular = {"fcntl", "signal", "select", "subprocess"}
    users = {name for name, imported in imports() if imported.split(".")[0] in particular}
    users = {name for name in users if "/inside/" not in name}  # that code runs in other programs
    assert {name for name in users if package(name) != "system"} == {"git/repo"}


def test_only_languages_knows_a_language():
    """Hooks and the shell reader have no time to import it, and know programs by themselves."""
    tools = languages.TOOLCHAIN
    facts = {*tools.version_files, *tools.unattended, *tools.offline, *languages.RUNNERS}
    facts |= {one.constructor for one in languages.LANGUAGES}
    no_english = (fact for fact in facts if re.search(r"[._:-]|.(test|spec|unit)$", fact))
    pattern = "|".join(map(re.escape, no_english))
    knowing = {
        name
        for name, node in nodes()
        if isinstance(node, ast.Constant) and re.search(rf"(?<!\w)({pattern})\b", str(node.value))
    }
    assert "languages/rust" in knowing
    assert {
        name for name in knowing if package(name) not in ("languages", "hooks", "shell")
    } == set()


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes() if isinstance(node, ast.ClassDef))
    assert names["Proof"] == 1
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_no_field_name_is_stored_or_sent():
    assert [name for name, imported in imports() if imported == "dataclasses.asdict"] == []


def test_the_architecture_page_names_only_files_that_exist():
    page = (PLUGIN.parents[1] / "docs/architecture.md").read_text()
    named = re.findall(rf"`((?:{'|'.join(ROW)})/[\w/]+\.py)`", page)
    assert len(named) > 20
    assert [path for path in named if not (LIBRARY / path).exists()] == []
