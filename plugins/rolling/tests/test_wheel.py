"""The toolkit as a Python package, installed offline and run away from the checkout."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from published import pip_install, publish, run
from support import PROJECT, lacking, need

from evals.sample import solve

pytestmark = pytest.mark.packaging


def take_a_lesson(programs, root, env=()):
    def call(program, *args):
        return run(programs / program, *args, cwd=root, env=env)

    def data(program, *args):
        return json.loads(call(program, *args, "--json"))

    call("rolling-map", "check")
    fix = run("git", "log", "-1", "--format=%H", "-SROUND_HALF_UP", "shop/billing/tax.py", cwd=root)
    (proof,) = data("rolling-map", "prove", "--fix", fix.strip())["results"]
    assert proof["verdict"] == "proven"
    # A test's name is known only if the code that is loaded into the runner was packaged.
    assert "test_half_a_cent_rounds_up" in json.dumps(proof)
    call("rolling", "profile", "--course", "Billing engineer", "--background", "Go, à Zürich")
    call("rolling", "open", "invoice-tax")
    assert data("rolling", "begin")["verdict"] == "proven"
    solve(root, "half-cent")
    (root / "shop/billing/reçu.py").write_bytes("TOTAL = '12,50 €'\n".encode())
    diff = call("rolling", "diff")
    assert "reçu.py" in diff and "12,50 €" in diff
    assert data("rolling", "verify")["passed"]
    call("rolling", "close")
    assert "Go, à Zürich" in call("rolling", "profile")
    page = root.with_name("progrès.html")
    call("rolling", "status", "--html", page)
    for part in ("page.css", "page.js"):
        source = PROJECT / "plugins/rolling/lib/rolling/views/page" / part
        assert source.read_bytes().strip() in page.read_bytes()
    assert str(programs.parent.resolve()) in call("rolling", "doctor")


def test_a_wheel_holds_the_whole_library_and_runs(tmp_path, sample):
    project = publish(tmp_path / "project", "7.8.9")
    run(sys.executable, "-m", "build", "--no-isolation", cwd=project.root)  # by way of an sdist
    wheel = project.root / "dist/rolling_start-7.8.9-py3-none-any.whl"
    about = "rolling_start-7.8.9.dist-info/"
    with zipfile.ZipFile(wheel) as archive:
        library = project.git("-C", "plugins/rolling/lib", "ls-files", "rolling").splitlines()
        assert {name for name in archive.namelist() if not name.startswith(about)} == set(library)
        assert archive.read(about + "licenses/LICENSE").decode() == project.read("LICENSE")
        metadata = archive.read(about + "METADATA").decode()
    assert "Requires-Dist" not in metadata
    assert project.read("README.md").strip() in metadata
    programs = pip_install(wheel, tmp_path / "venv")
    shutil.rmtree(project.root)
    take_a_lesson(programs, sample.root)


def test_pip_installs_from_git_and_it_runs_in_a_latin_1_locale(tmp_path, sample):
    project = publish(tmp_path / "project", "7.8.9")
    programs = pip_install(f"git+{project.root.as_uri()}@main", tmp_path / "vénv")
    shutil.rmtree(project.root)
    if sys.platform == "darwin":  # which has the locale already, and allows only UTF-8 names
        take_a_lesson(programs, sample.root, {"LC_ALL": "en_US.ISO8859-1"})
        return
    if not Path("/usr/share/i18n/locales/en_US").exists():
        lacking("the locales package")
    run(need("localedef"), "-i", "en_US", "-f", "ISO-8859-1", tmp_path / "latin")
    env = {"LOCPATH": str(tmp_path), "LC_ALL": "latin", "PYTHONUTF8": ""}
    probe = "import sys; print(sys.getfilesystemencoding())"
    assert run(programs / "python", "-c", probe, env=env) == "iso8859-1\n"
    folder = tmp_path / os.fsdecode("café".encode("latin-1"))
    folder.mkdir()
    take_a_lesson(programs, sample.root.rename(folder / sample.root.name), env)
