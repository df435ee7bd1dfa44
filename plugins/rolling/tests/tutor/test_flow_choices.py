"""Which exercises the lessons of a flow offer, and in what order. None is proven here."""

import pytest
from support import Clone
from tiny import map_files

from rolling.git.repo import Repo
from rolling.learner.evidence import EntryKind
from rolling.maps.model import Mode
from rolling.tutor.choice import Choices
from rolling.tutor.workspace import Workspace

TEST = "tests/test_shop.py"
TESTS = """import unittest

from shop import orders


class ShopTest(unittest.TestCase):
    def test_all(self):
        self.assertTrue(orders.buy(1) + orders.refund(1) + orders.price(1))
        self.assertTrue(orders.tax(1) + orders.report(1))
"""
FLOWS = {
    "buying": ["0 buy", "1 price", "2 tax"],
    "refunding": ["0 refund", "1 price", "2 tax"],
}


def branches(label, count=3):
    """Return twice `count` lines of code that no other label gives."""
    return "".join(f"    if n == '{label} {i}':\n        n = '{label}{i}'\n" for i in range(count))


def orders(**added):
    """Return a module of five functions, with further lines in those that are named."""
    results = {
        "buy": "price(n)",
        "refund": "price(n)",
        "price": "tax(n)",
        "tax": "n",
        "report": "n",
    }
    text = ""
    for name, result in results.items():
        text += f"def {name}(n):\n{branches(name)}{added.get(name, '')}    return {result}\n\n\n"
    return text


def lesson_files(command="python3 -m unittest"):
    files = {".rolling/map.md": map_files(command=command)[".rolling/map.md"]}
    for slug, steps in FLOWS.items():
        listed = "".join(f'  - "{step.replace(" ", " shop/orders.py#")}"\n' for step in steps)
        files[f".rolling/lessons/{slug}.md"] = (
            f"---\ntitle: {slug}\nregion: core\ndepth: working\nflow: {TEST}::test_all\n"
            f"steps:\n{listed}---\nSee `shop/orders.py`.\n## Rubric\nIt works.\n"
        )
    return files


class Shop:
    """A repository whose commits each add some lines to one function, and a test."""

    def __init__(self, clone, **options):
        self.clone = clone
        self.added = {}
        self.tests = TESTS
        code = {"shop/orders.py": orders(), "calc.py": "", "tests/__init__.py": "", TEST: TESTS}
        clone.commit("Begin", {**code, **lesson_files(**options)})

    def change(self, subject, function, count=3, files=()):
        label = subject.lower().replace(" ", "_")
        self.added[function] = self.added.get(function, "") + branches(label, count)
        self.tests += f"\n    def test_{label}(self):\n"
        self.tests += f"        self.assertEqual(orders.{function}('{label} 0'), '{label}0')\n"
        changed = {"shop/orders.py": orders(**self.added), TEST: self.tests, **dict(files)}
        return self.clone.commit(subject, changed)[:10]


def choices(clone, slug, mode=None):
    workspace = Workspace(Repo.find(clone.root))
    map_ = workspace.catalog.map
    return Choices(workspace.repo, map_, workspace.learner, map_.lessons[slug], mode)


def described(found):
    """Return a commit's slug, a function's name, or `hunt` and a function's name, for each."""
    names = []
    for task, _ in found:
        name = (task.hunt or task.slug).removeprefix("shop/orders.py#")
        names.append(f"hunt {name}" if task.hunt else name)
    return names


def offered(clone, slug, mode=None):
    return described(choices(clone, slug, mode).every())


@pytest.fixture
def shop(clone):
    return Shop(clone)


def test_a_change_to_the_flow_comes_first_and_helpers_last(shop):
    small = shop.change("Small", "buy", count=1)
    real = shop.change("Coupons", "buy", files={"shop/coupons.py": "LIMIT = 3\n"})
    elsewhere = shop.change("Totals", "report")
    tidy = shop.change("Refactor buying", "buy")
    names = offered(shop.clone, "buying")
    assert names[:2] == [real, "buy"]
    assert elsewhere not in names
    last_hunt = names.index("hunt buy")
    assert all(names.index(slight) > last_hunt for slight in (small, tidy, "tax", "report"))


def test_direct_mode_has_changes_and_hunts_but_no_rebuild(shop):
    real = shop.change("Coupons", "refund")
    first, *hunts = offered(shop.clone, "refunding", Mode.DIRECT)
    assert (first, sorted(hunts[:2]), hunts[2:]) == (
        real,
        ["hunt price", "hunt tax"],
        ["hunt refund"],
    )
    assert described(choices(shop.clone, "refunding").hunts()) == hunts


def test_direct_mode_ends_with_rebuilds_where_nothing_records(clone):
    Shop(clone, command="sh check.sh")
    names = offered(clone, "refunding", Mode.DIRECT)
    assert names[2:5] == ["hunt refund", "price", "refund"]


def test_two_lessons_that_share_a_step_begin_with_different_exercises(shop):
    firsts = [offered(shop.clone, slug)[0] for slug in FLOWS]
    assert firsts == ["buy", "price"]
    shared = shop.change("Rounding", "price")
    assert [offered(shop.clone, slug)[0] for slug in FLOWS] == ["price", shared]


def test_a_commit_goes_to_the_lesson_with_more_of_it(shop):
    shop.added["price"] = branches("both", 1)
    both = shop.change("Coupons", "buy")
    assert offered(shop.clone, "buying")[0] == both
    assert offered(shop.clone, "refunding")[-1] == both


def test_what_another_lesson_has_served_is_not_offered(shop):
    shared = shop.change("Rounding", "price")
    learner = Workspace(Repo.find(shop.clone.root)).learner
    learner.record("buying", EntryKind.BEGAN, f"{shared} (write, modify, proven, today) on b")
    assert shared not in offered(shop.clone, "refunding")
    assert offered(shop.clone, "buying")[0] == shared


def test_a_change_that_can_be_undone_today_comes_before_one_that_cannot(shop):
    standing = shop.change("Coupons", "buy")
    rewritten = shop.change("Vouchers", "buy", count=6)
    text = orders(**shop.added).replace("n = 'vouchers", "n, was, seen, left = 1, 2, 3, 'other")
    shop.clone.commit("Rewrite", {"shop/orders.py": text})
    assert offered(shop.clone, "buying")[:2] == [standing, rewritten]


def test_a_change_that_drops_a_dependency_is_not_tried_early(shop):
    shop.clone.commit("Depend", {"requirements.txt": "money==1\ndates==1\n"})
    upgrade = shop.change("Coupons", "buy", files={"requirements.txt": "money==2\ndates==1\n"})
    dropping = shop.change("Vouchers", "buy", files={"requirements.txt": "money==2\n"})
    names = offered(shop.clone, "buying")
    assert names[0] == upgrade and names.index(dropping) > names.index("buy")


def test_a_planned_hunt_is_kept_and_shown_without_its_function(shop):
    shop.clone.rolling("profile", "--prefers", "direct mode")
    shop.clone.rolling("open", "refunding")
    context = shop.clone.rolling("context", "lesson")
    assert "may take out" not in context
    planned = Workspace(Repo.find(shop.clone.root)).stack.current.planned
    [first] = choices(shop.clone, "refunding").offered(1)
    assert first.task.hunt and first.task.slug == planned and "#" not in planned


def test_a_partial_clone_offers_what_it_has_and_fetches_nothing(shop, tmp_path):
    shop.change("Coupons", "buy")
    shop.clone.git("config", "uploadpack.allowFilter", "true")
    shop.clone.git("clone", "-q", "--filter=blob:none", shop.clone.root.as_uri(), tmp_path / "part")
    partial = Clone(tmp_path / "part")
    objects = partial.git("count-objects", "-v")
    assert offered(partial, "buying")[0] == "buy"
    assert partial.git("count-objects", "-v") == objects
