"""A lesson's `flow` and `steps`, as the page and the notebook read them."""

import app
from tiny import map_files

from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.maps import reader
from rolling.recording import lesson_flows
from rolling.recording.reach import Reach

LESSON = "---\ntitle: Lateness\nregion: {region}\ndepth: working\n{keys}---\n## Rubric\n- Good.\n"


def flow_of(clone, keys):
    map_ = reader.read(clone.root / ".rolling")
    text = LESSON.format(region=next(iter(map_.regions)), keys=keys)
    lesson, problems = reader.read_lesson(text, clone.root / "late.md", map_)
    assert problems == []
    return lesson_flows.of(Reach(Codebase(Repo.find(clone.root)), None), lesson)


def test_a_step_that_has_gone_gives_its_place_to_what_it_called(clone):
    app.create(clone)
    steps = ["app/views.py#deadline_view", "1 app/alerts.py#gone", "2 app/alerts.py#page"]
    items = "".join(f"  - {step}\n" for step in steps)
    flow = flow_of(clone, f"flow: tests/test_site.py::test_lateness\nsteps:\n{items}")
    assert flow.test == "tests/test_site.py::test_lateness"
    assert flow.steps == {"app/views.py#deadline_view": 0, "app/alerts.py#page": 1}


def test_a_lesson_that_lists_no_steps_has_those_of_the_recording(clone):
    app.create(clone)
    keys = "flow: tests/test_site.py::test_lateness\n"
    assert flow_of(clone, keys) is None
    clone.run("rolling", "trace", "--all")
    assert flow_of(clone, keys).steps == {
        "app/views.py#deadline_view": 0,
        "app/alerts.py#handle_missed_deadline": 1,
        "app/alerts.py#grace": 2,
        "app/alerts.py#page": 2,
    }


def test_a_flow_is_of_the_test_with_that_very_id_and_not_of_a_namesake(clone):
    tests = (
        "import calc\n\n\nclass TestOther:\n    def test_add(self):\n        calc.other()\n\n\n"
        "def test_add():\n    calc.add()\n"
    )
    source = "def add():\n    return 1\n\n\ndef other():\n    return add() + 1\n"
    files = {"calc.py": source, "test_calc.py": tests}
    clone.commit("Begin", {**files, **map_files(command="python3 -m pytest")})
    clone.run("rolling", "trace", "--all")
    assert flow_of(clone, "flow: test_calc.py::test_add\n").steps == {"calc.py#add": 0}
