"""Which files are taught as one family."""

import pytest

from rolling.authoring.draft.siblings import Families
from rolling.recording.working_files import WorkingFiles

LOADER = "def load(settings):\n    return load_plugin(settings, TYPES)\n"


@pytest.mark.parametrize(
    ("pattern", "is_family"),
    [("shop/carriers/*/__init__.py", True), ("shop/*/__init__.py", False)],
)
def test_the_projects_own_packages_are_no_family(clone, pattern, is_family):
    paths = [pattern.replace("*", name) for name in ("auth", "fax", "post", "rights", "web")]
    clone.write(dict.fromkeys(paths, LOADER))
    families = Families(WorkingFiles(clone.root), paths, root_names={"shop"})
    assert families.of(paths[0]) == (pattern if is_family else paths[0])
