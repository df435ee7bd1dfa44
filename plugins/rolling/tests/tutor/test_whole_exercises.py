"""From a fix in history to a closed lesson, with each real test runner."""

import pytest
from projects import PROJECTS

MAP = """---
name: Shop
commands:
  test: {}
---
## Regions
- **billing**: tax.
## Suggested courses
### Generalist
1. billing, working
"""
LESSON = """---
title: Tax
region: billing
depth: working
---
Tax doubles an amount.
## Rubric
It is doubled in one place.
"""


@pytest.mark.parametrize("runner", PROJECTS)
def test_an_exercise_is_red_until_it_is_solved(clone, runner):
    project = PROJECTS[runner].create(clone)
    clone.commit("Add tax")
    before = clone.read(project.test)
    fix = clone.commit("Double it", project.fix)
    today = clone.commit(
        "Add a map",
        {".rolling/map.md": MAP.format(project.shell), ".rolling/lessons/tax.md": LESSON},
    )

    clone.rolling("open", "tax")
    begun = clone.data("begin", "--fix", fix)
    assert (begun["verdict"], begun["start"]) == ("proven", "today")
    assert clone.git("branch", "--show-current") == begun["branch"]
    assert (clone.read(project.source), clone.read(project.test)) == (project.code, before)

    assert project.id("doubles") in clone.rolling("verify", code=1)
    assert clone.git("status", "--porcelain") == ""

    clone.write(project.solution)
    assert clone.data("verify")["passed"] is True
    assert clone.read(project.test) == before

    clone.rolling("close")
    assert (clone.git("branch", "--show-current"), clone.git("rev-parse", "HEAD")) == (
        "main",
        today,
    )
    assert clone.git("status", "--porcelain") == ""
    kept = clone.git("show", f"{begun['branch']}:{project.source}")
    assert kept + "\n" == project.solution[project.source]
    assert clone.data("status")["satisfied"] == ["tax"]
