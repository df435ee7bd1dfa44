import functools
import os
import shutil
import sys

import pytest
from projects import PROJECTS
from support import PLUGIN, Clone

from evals.sample import build

# Each commit would start git's maintenance, which a recent git leaves running in the background.
GITCONFIG = "[maintenance]\nauto = false\n[user]\nname = Learner\nemail = learner@example.com\n"
SLOW = {"host", "evals", "toolchain", "packaging", "kills"}
# An everyday test keeps only the variables that begin with one of these. Python copies every
# variable for each of the hundreds of gits that a test starts, so a long environment is slow.
KEPT = ("CI", "DYLD_", "LANG", "LC_", "LD_", "PATH", "PYENV", "PYTHON", "TMPDIR", "TZ", "USER")
# No test keeps the variables that begin with one of these, apart from ROLLING_TEST_.
PERSONAL = ("GIT_", "CLAUDE", "ANTHROPIC", "XDG_", "PYTEST_", "ROLLING_")
# A project's pytest loads each of these plugins only if the test file has the word.
# Loading them would add half again to the time of every other project's runs.
PLUGINS = {"django": "django", "pytest-testmon": "testmon"}


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if PLUGIN / "tests/host" in item.path.parents:
            item.add_marker("host")
        elif item.path.name == "test_kills.py":
            item.add_marker("kills")
        elif needs_a_toolchain(item):
            item.add_marker("toolchain")
        if PLUGIN / "tests/git" in item.path.parents:
            item.add_marker("git")


def needs_a_toolchain(item):
    """Say whether the test itself calls `need`, or creates a project that does."""
    code = item.function.__code__
    if "need" in code.co_names:
        return True
    if "PROJECTS" not in code.co_names or "create" not in code.co_names:
        return False
    # The project's name is a constant in the test's body, or one of its parameters.
    values = list(code.co_consts)
    if hasattr(item, "callspec"):
        values += item.callspec.params.values()
    return any(project.needs for name, project in PROJECTS.items() if name in values)


@functools.cache
def without_unused_plugins(test_file):
    """Return the options of pytest's that turn off the plugins that a test file does not use."""
    text = test_file.read_text("utf-8").lower()
    unused = [name for name, word in PLUGINS.items() if word not in text]
    return " ".join(f"-p no:{name}" for name in unused)


@pytest.fixture(autouse=True)
def sealed(request, tmp_path, monkeypatch):
    """Hide the person's home, git configuration and Claude Code session from every test."""
    everyday = not any(marker.name in SLOW for marker in request.node.iter_markers())
    rustup = os.getenv("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    for name in list(os.environ):
        personal = name.startswith(PERSONAL)
        needless = everyday and not name.startswith(KEPT)
        if (personal or needless) and not name.startswith("ROLLING_TEST_"):
            monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(GITCONFIG)
    monkeypatch.setenv("RUSTUP_HOME", rustup)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("PYTEST_ADDOPTS", without_unused_plugins(request.path))
    monkeypatch.setenv("ROLLING_DEBUG", "1")
    # Wrong versions would double the time of every proof, so only their own tests run them.
    monkeypatch.setenv("ROLLING_WRONG_RUNS", "0")
    # The executables find `python3` on PATH, and it must be the Python under test.
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


@pytest.fixture
def clone(tmp_path):
    """Return an empty repository, at a path that would trip careless quoting."""
    return Clone.init(tmp_path / "a clóne")


@pytest.fixture(scope="session")
def built_sample(tmp_path_factory):
    return build(tmp_path_factory.mktemp("sample"))


@pytest.fixture
def sample(built_sample, tmp_path):
    """Return this test's own copy of the sample repository."""
    clone = Clone(shutil.copytree(built_sample, tmp_path / "the shóp"))
    clone.git("update-index", "--refresh")  # copied files have new inodes
    return clone
