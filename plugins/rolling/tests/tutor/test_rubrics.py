"""An exercise comes with the points of the rubric that suit it."""

from dataclasses import replace

import tiny

from rolling.git.repo import Repo
from rolling.maps.model import Rung, Source
from rolling.tutor.workspace import Workspace
from rolling.views import rubrics

GENERAL = "- A test shows each edge.\n"
OF_THIS_CODE = "- `calc.py#double` stays\n  one line.\n"
OF_OTHER_CODE = "- `Importer.run()` and `jobs/queue.py:3` stay in step.\n"


def test_points_on_other_code_or_on_a_hidden_place_are_left_out(clone, monkeypatch):
    tiny.begun(clone)
    monkeypatch.chdir(clone.root)
    workspace = Workspace(Repo.find())
    repo, authored = workspace.repo, workspace.catalog.map
    personal = replace(authored, source=Source.PERSONAL)
    lesson = replace(authored.lessons["doubling"], rubric=GENERAL + OF_OTHER_CODE + OF_THIS_CODE)
    _, written = workspace.stack.require_exercise()
    directed = replace(written, rung=Rung.STEER)

    assert rubrics.for_learner(repo, authored, lesson, written) == lesson.rubric
    assert rubrics.for_learner(repo, personal, lesson, written) == GENERAL + OF_THIS_CODE
    assert rubrics.for_learner(repo, personal, lesson, directed) == GENERAL
    assert rubrics.for_review(repo, personal, lesson, directed) == GENERAL + OF_THIS_CODE
