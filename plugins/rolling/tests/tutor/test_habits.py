"""What a change lacks, by the habits in a project's history."""

from functools import cache

import pytest
from support import Clone, scratch

from rolling.git.history import Edit
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.tickets.habits import Habits

FIELD = Edit(["note = db.Column(db.Text)"], [])
METHOD = Edit(["return self.total * 2"], [])


@cache
def with_habits():
    """Build one history with several habits, which the tests share and only read."""
    clone = Clone.init(scratch() / "clone")
    first = ["models.py", "CHANGELOG.md", "api.yml", "client.py", "tests/test_models.py"]
    first += ["pages/a.md", "pages/a.html", "pages/b.md", "pages/b.html"]
    clone.commit("Begin", dict.fromkeys(first, ""))
    models = ""
    for number in range(5):
        models += f"field_{number} = db.Column(db.Integer)\n"
        migration = f"migrations/{number}_field/up.sql"
        clone.commit("Add a field", {"models.py": models, migration: str(number)})
        models += f"total_{number} = sum(prices)\n"
        fix = {"CHANGELOG.md": str(number), "tests/test_models.py": f"def test_{number}(): pass\n"}
        clone.commit("Fix a total", {"models.py": models, **fix})
    for number in range(4):
        tested = {f"helper_{number}.py": "", f"tests/test_{number}.py": "def test_it(): pass\n"}
        clone.commit("Split out a helper", tested)
    for number in "12":
        clone.commit("Explain", {"pages/a.md": number, "pages/a.html": number})
        clone.commit("Extend", {"api.yml": number, "client.py": f"# Generated, take {number}\n"})
    repo = Codebase(Repo.find(clone.root))
    return repo, CodeHistory(repo)


def omissions(edits, title="Tidy up"):
    """Return what a change lacks, each with whether it is stale."""
    found = Habits(*with_habits(), edits, title).omissions()
    return {omission.path: omission.stale for omission in found}


def test_a_field_calls_for_a_migration_and_a_method_does_not():
    assert omissions({"models.py": FIELD}) == {"migrations/": False}
    assert omissions({"models.py": METHOD}) == {}


def test_only_a_new_file_is_a_migration():
    assert omissions({"models.py": FIELD, "migrations/9_note/up.sql": FIELD}) == {}
    assert "migrations/" in omissions({"models.py": FIELD, "migrations/0_field/up.sql": FIELD})


def test_a_fix_calls_for_the_changelog_even_in_a_file_with_no_history():
    assert omissions({"new.py": METHOD}, "Fix the rounding") == {"CHANGELOG.md": False}
    assert omissions({"new.py": METHOD, "CHANGELOG.md": METHOD}, "Fix the rounding") == {}


@pytest.mark.parametrize(
    ("source", "generated"),
    [("pages/a.md", "pages/a.html"), ("pages/b.md", "pages/b.html"), ("api.yml", "client.py")],
)
def test_a_generated_file_is_stale_until_it_changes_too(source, generated):
    assert omissions({source: METHOD}) == {generated: True}
    assert omissions({source: METHOD, generated: METHOD}) == {}
