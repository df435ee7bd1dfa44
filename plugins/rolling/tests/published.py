"""The project as people fetch it: a git repository of today's files."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import PROJECT, Clone

MANIFEST = "plugins/rolling/.claude-plugin/plugin.json"
_LOCAL = shutil.ignore_patterns(".git", ".tools", ".*_cache", "__pycache__")


def publish(folder, version):
    project = Clone.init(shutil.copytree(PROJECT, folder, ignore=_LOCAL))
    release(project, version)
    return project


def release(project, version, manifest=MANIFEST):
    changed = {**json.loads(project.read(manifest)), "version": version}
    project.commit(f"Release {version}", {manifest: json.dumps(changed)})


def run(*argv, cwd=None, env=()):
    done = subprocess.run(argv, cwd=cwd, env={**os.environ, **dict(env)}, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode()


def pip_install(source, folder):
    """Return the `bin` of a new virtual environment that holds `source` and nothing else."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    # The suite's pip and setuptools are lent for this one call, so that nothing is downloaded.
    tools = os.pathsep.join(path for path in sys.path if Path(path).name == "site-packages")
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    pip = [folder / "bin/python", "-m", "pip", "install", "--ignore-installed", "--no-compile"]
    run(*pip, *offline, source, env={"PYTHONPATH": tools})
    return folder / "bin"
