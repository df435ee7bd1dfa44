"""Which of the project's functions a name in a body may mean."""

import pytest

from rolling import languages
from rolling.exercises.candidates.functions import Target, may_refer_to


def function(path, text):
    return Target(path, text, next(iter(languages.of(path).functions(text))))


@pytest.mark.parametrize(
    ("name", "body", "may_mean_it"),
    [
        ("purge", "purge(user)", True),
        ("purge", "later(purge)", True),
        ("purge", "jobs.purge(user)", True),
        ("purge", "purge = purge(user)", True),
        ("purge_all", "alias.purge_all(user)", True),
        ("purge_all", "later(jobs.purge_all)", True),
        ("purge", "self.purge()", False),
        ("purge", "purge = user.purge\n    return purge", False),
        ("purge_all", "user.purge_all = True", False),
    ],
)
def test_a_variable_or_a_field_is_no_function_of_another_file(name, body, may_mean_it):
    caller = function("app/views.py", f"def view(self, user):\n    {body}\n")
    target = function("app/jobs.py", f"def {name}(user):\n    user.delete()\n")
    assert may_refer_to(caller, target) is may_mean_it
