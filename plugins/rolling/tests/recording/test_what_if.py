"""`rolling trace --test ID --change OLD NEW`, on real runners."""

import app
import pytest
from hooked import Window
from projects import DOUBLES, PROJECTS, ZERO
from support import PLUGIN
from tiny import changed, map_files, picture, refused

SITE = "tests/test_site.py"
LATENESS = ("trace", "--test", f"{SITE}::test_lateness")


def stamp(clone, path):
    status = (clone.root / path).stat()
    return status.st_ino, status.st_ctime_ns


def stored_recording(clone):
    return {file: file.read_bytes() for file in clone.root.parent.glob("**/recording/**/*.*")}


@pytest.mark.lengthy
def test_a_failed_assertion_is_the_answer_and_nothing_is_left_or_stored(clone):
    app.create(clone).rolling("trace", "--all")
    app.ran(clone)
    before = picture(clone), stamp(clone, SITE), stored_recording(clone)
    data = clone.data(*LATENESS, "--change", "9", "5")

    assert data["ok"] and data["result"] == "failed"
    assert "None != 'paged: late'" in data["failures"][0]
    assert "An assertion no longer holds" in data["message"]
    assert "rolling_what_if" not in data["message"]
    [change] = data["changes"]
    assert change["path"] == SITE and change["new"] == change["old"].replace("9", "5")
    assert data["calls"][-2]["args"] == {"late_by": "5"}
    assert data["other_value"]["unchanged"]["returns"] == "'paged: late'"
    assert data["other_call"]["unchanged"]["function"] == "app/alerts.py#page"
    assert data["other_call"]["changed"] is None
    assert app.ran(clone) == ["lateness", "lateness"]
    assert before[2] and (picture(clone), stamp(clone, SITE), stored_recording(clone)) == before


def test_a_refused_change_runs_nothing(clone):
    app.create(clone)
    assert "literal values alone" in refused(clone, *LATENESS, "--change", "9", "money.total([])")
    assert "for one test" in refused(clone, "trace", "--all", "--change", "9", "5")
    assert app.ran(clone) == []


def test_there_is_no_prompt_once_the_commands_are_agreed_to(clone):
    app.create(clone).rolling(*LATENESS)
    window = Window(clone, "asking")
    window.type("trace")
    command = """rolling trace --test 'a.py::b' --change 'f("up", 2)' 'f("down", -1)'"""
    assert window.bash(command) == "allow"


def test_the_copy_is_gone_after_a_kill(clone):
    kill = 'if 1 > 2: os.kill(int(os.environ["TOOLKIT"]), 9)'
    app.create(clone, {SITE: app.test_file(lateness=kill)})
    before = picture(clone), stamp(clone, SITE)
    launcher = ("/bin/sh", "-c", 'export TOOLKIT=$$; exec "$0" "$@"', PLUGIN / "bin/rolling")
    clone.run(*launcher, *LATENESS, "--change", "1 > 2", "3 > 2", code=-9)
    assert changed(clone) == ["?? tests/test_rolling_what_if_site.py"]
    assert "put right first" in clone.rolling("status")
    assert (picture(clone), stamp(clone, SITE)) == before


def test_the_copy_has_the_data_files_of_the_test_and_leaves_no_build(clone):
    body = 'assert web.audit(1) == int(open(__file__[:-3] + "/answer.txt").read())'
    files = {SITE: app.test_file(lateness=body), "tests/test_site/answer.txt": "2"}
    files[".gitignore"] = "__pycache__\nbuild\n"
    app.create(clone, files, command="mkdir -p build && cp tests/*.py build && python3 -m unittest")
    data = clone.data(*LATENESS, "--change", "1", "2")
    assert data["result"] == "passed" and "the test fails" in data["message"]
    assert not list(clone.root.rglob("*what_if*"))


@pytest.mark.lengthy
def test_a_value_in_the_id_of_a_case_can_change(clone):
    project = PROJECTS["pytest"].create(clone)
    cases = '\n@pytest.mark.parametrize("n", [4])\ndef test_tax(n):\n    assert tax(n)\n'
    text = "import pytest\n" + project.frame.replace("CASES", cases)
    clone.commit("Begin", {project.test: text, **map_files(command=project.shell)})
    clone.rolling("trace", "--all")
    data = clone.data("trace", "--test", project.id("tax[4]"), "--change", "4", "7")
    assert [call["args"] for call in data["calls"]] == [{"n": "7"}]


@pytest.mark.toolchain
@pytest.mark.parametrize(
    "runner", ["vitest", "jest", "mocha", "node:test", "rspec", "minitest", "go"]
)
def test_each_runner_runs_the_copy(clone, runner):
    project = PROJECTS[runner].create(clone)
    files = {**project.solution, **project.tests(ZERO, DOUBLES, ("again", 4, 8))}
    clone.commit("Begin", files | map_files(command=project.shell))
    before = stamp(clone, project.test)
    data = clone.data("trace", "--test", project.id("doubles"), "--change", "4", "21")
    assert data["result"] == "failed" and len(data["failures"]) == 1
    assert data["compared"] and "That is the answer" in data["message"]
    if runner != "go":
        assert "42" in data["failures"][0]
    if data["recorded"] == "calls":
        assert data["other_value"]["changed"]["returns"] == "42"
    assert changed(clone) == [] and stamp(clone, project.test) == before
