"""The executables find a Python that works, or say why they cannot run."""

import json
import ntpath
import os
import shlex
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hooked import FILES, MAP, Window
from support import PLUGIN, Clone

from rolling.hooks import clone as hooks_clone

REAL = f'exec {shlex.quote(sys.executable)} "$@"'
FAILING = "echo use the project runner; exit 2"
# Like a version manager's shim, it reads the folder's pin and changes the environment.
SHIM = f"[ -e .python-version ] && exit 1; echo switching; export PICKED=shim; {REAL}"
OLD = f"""shift 4; exec {shlex.quote(sys.executable)} -c 'import runpy, sys
sys.version_info = (3, 8, 0); del sys.argv[0]; runpy.run_path(sys.argv[0])' "$@" """


def path_with(folder, scripts):
    """Return a PATH whose only Pythons are these."""
    Clone(folder).write({name: f"#!/bin/sh\n{text}\n" for name, text in scripts.items()})
    for name in scripts:
        (folder / name).chmod(0o755)
    (folder / "tools").mkdir(parents=True)
    for name in ("git", "mkdir"):
        (folder / "tools" / name).symlink_to(shutil.which(name))
    return os.pathsep.join(str(folder / name) for name in ("shims", "bin", "tools"))


@pytest.mark.parametrize(
    "pythons",
    [
        {"shims/python3": SHIM},
        {"shims/python3": FAILING, "bin/python3": REAL},
        {"bin/python3": OLD, "bin/python3.12": REAL},
        {"bin/python": REAL},
        {"shims/python3": OLD, "versions/3.8/bin/python3": OLD, "versions/3.9/bin/python3": REAL},
        {"shims/python3": FAILING, "installs/python/3.13/bin/python3": REAL},
    ],
)
def test_any_python_that_works_is_found(clone, tmp_path, pythons):
    clone.commit("Open the shop", {**FILES, ".python-version": "3.8\n"})
    env = {"PATH": path_with(tmp_path / "my tools", pythons)}
    assert clone.data("lessons", env=env)["ok"]
    assert "--json" in clone.run("rolling-map", "check", "--help", env=env)
    assert Window(clone, "any", **env).bash("make db-reset") == "ask"


def test_the_projects_commands_get_the_persons_own_environment(clone, tmp_path):
    check = 'echo "$PICKED $name $PATH" > ../seen; :'
    lesson = FILES[".rolling/lessons/tax.md"].replace("depth:", "check: test\ndepth:")
    overview = MAP.replace("python3 -m pytest", check)
    clone.commit("Open", {**FILES, ".rolling/map.md": overview, ".rolling/lessons/tax.md": lesson})
    clone.write({".python-version": "3.8\n"})
    env = {"PATH": path_with(tmp_path / "mine", {"shims/python3": SHIM}), "name": "mine"}
    for words in ("profile --course Generalist", "open tax", "verify"):
        clone.rolling(*words.split(), env=env, cwd="docs")
    assert (tmp_path / "seen").read_text() == f" mine {env['PATH']}\n"


@pytest.mark.parametrize("pythons", [{}, {"bin/python3": FAILING}, {"bin/python3": OLD}])
def test_with_no_python_that_works_context_still_exits_0(clone, tmp_path, pythons):
    env = {"PATH": path_with(tmp_path / "mine", pythons)}
    said = clone.rolling("context", "start", env=env)
    assert "Python 3.9" in said and ("project runner" in said) == (FAILING in pythons.values())
    assert clone.rolling("status", env=env, code=1) == said
    assert clone.run("rolling-map", "check", env=env, code=1) == said


def test_an_installed_python_is_started_once_unless_context_must_be_sure(clone, tmp_path):
    counting = f"echo >> {shlex.quote(str(tmp_path / 'starts'))}; {REAL}"
    env = {"PATH": path_with(tmp_path / "mine", {"bin/python3.12": counting})}
    (tmp_path / "mine/bin/python3").symlink_to("python3.12")
    clone.rolling("--help", env=env)
    Window(clone, "any", **env).send("SessionStart")
    assert (tmp_path / "starts").read_text() == "\n\n"
    (tmp_path / "mine/bin/python3.12").write_text(f"#!/bin/sh\n{FAILING}\n")
    assert "Python 3.9" in clone.rolling("context", "start", env=env)


def test_git_bash_is_sent_to_wsl_and_its_hooks_do_nothing(clone):
    clone.write(FILES)
    env = {"OS": "Windows_NT"}
    (line,) = clone.rolling("context", "start", env=env).splitlines()
    assert "WSL" in line and clone.run("rolling-map", "check", env=env, code=1) == line + "\n"
    assert Window(clone, "any", **env).bash("make db-reset") is None


@pytest.mark.parametrize(
    "call", [("tutor", "status", 1), ("tutor", "context", 0), ("author", "check", 1)]
)
def test_so_is_a_windows_python(clone, call):
    module, verb, code = call
    script = (
        f"import sys; sys.path.insert(0, {json.dumps(str(PLUGIN / 'lib'))}); "
        "sys.platform = 'win32'; sys.modules['fcntl'] = None; "
        f"from rolling.cli.{module} import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script, verb], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (code, "")
    assert done.stdout == clone.rolling("context", env={"OS": "Windows_NT"})


@pytest.mark.parametrize("start", [r"C:\Users\me", r"\\server\share\me"])
def test_the_search_for_a_clone_ends_at_any_root(monkeypatch, start):
    tried = []

    def exists(path):
        assert path not in tried
        tried.append(path)

    path = SimpleNamespace(**{**vars(ntpath), "realpath": str, "exists": exists})
    monkeypatch.setattr(hooks_clone, "os", SimpleNamespace(path=path))
    assert hooks_clone.find_root(start) is None and len(tried) > 1
