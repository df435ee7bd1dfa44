"""What can be known of the Rallly map without a clone of Rallly."""

import json
import re
import shutil

import pytest
from support import PROJECT, Clone

from rolling.maps import reader
from rolling.maps.model import DEPTHS, RUNGS

FOLDER = PROJECT / "plugins/rallly"
MAP = reader.read(FOLDER)
MANIFEST = json.loads((FOLDER / ".claude-plugin/plugin.json").read_text())


def test_its_format_has_no_fault(tmp_path):
    out = Clone(tmp_path).run("rolling-map", "check", FOLDER, "--format-only", "--json")
    assert json.loads(out)["problems"] == []


def test_the_marketplace_lists_it_under_the_releases_version():
    listed = json.loads((PROJECT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    (entry,) = (one for one in listed if one["name"] == MANIFEST["name"])
    assert PROJECT / entry["source"] == FOLDER
    assert f"v{MANIFEST['version']}".startswith(MANIFEST["metadata"]["rolling"]["ref"])


def test_its_hooks_and_install_notes_are_what_package_writes(clone, tmp_path):
    clone.commit("A stand-in for the release")
    clone.git("tag", MANIFEST["metadata"]["rolling"]["ref"])
    shutil.copytree(PROJECT / ".claude-plugin", tmp_path / ".claude-plugin")
    copy = shutil.copytree(FOLDER, tmp_path / "plugins/rallly")
    clone.run("rolling-map", "package", copy, env={"ROLLING_MAP": str(copy)})
    for name in ("README.md", "hooks/hooks.json"):
        assert (copy / name).read_text() == (FOLDER / name).read_text()


def test_every_destination_and_every_direct_rung_has_something():
    lessons = MAP.lessons.values()
    assert {one.region for one in lessons if one.depth == DEPTHS[0]} == set(MAP.regions)
    assert {task.rung for task in MAP.tasks.values()} >= set(RUNGS["direct"])
    promised = [one.slug for one in lessons if one.exercise and not one.check]
    assert [slug for slug in promised if not MAP.tasks_of(slug)] == []


@pytest.mark.parametrize("course", MAP.courses, ids=lambda course: course.name)
def test_a_course_opens_with_setup_and_holds_what_its_lessons_require(course):
    assert course.openers == ["local-setup", "how-a-change-ships"]
    held = {
        lesson.slug
        for lesson in MAP.lessons.values()
        if lesson.region in course.regions
        and DEPTHS.index(lesson.depth) <= DEPTHS.index(course.regions[lesson.region])
    }
    assert {needed for slug in held for needed in MAP.lessons[slug].requires} <= held


def test_no_check_runs_the_whole_web_suite_or_the_test_that_goes_outside():
    assert [key for key, shell in MAP.commands.items() if "@rallly/web" in shell] == ["test-web"]
    assert "--exclude src/lib/outbound-proxy.test.ts" in MAP.commands["test-web"]
    calls = [call for lesson in MAP.lessons.values() for call in lesson.check]
    calls += [call for task in MAP.tasks.values() for call in task.verify + task.held_verify]
    assert all(call.words for call in calls if call.key in ("test-web", "lint"))
    assert not any(task.setup or task.reference_setup for task in MAP.tasks.values())


def test_the_readme_has_a_result_for_each_task():
    rows = re.findall(r"(?m)^\| `([\w-]+)` \|", (FOLDER / "README.md").read_text())
    assert sorted(rows) == sorted(MAP.tasks)
