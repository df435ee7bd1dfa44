import pytest
from support import Clone

from rolling.languages import SUFFIXES
from rolling.maps.pointers import Locator, Pointer, links, pointers
from rolling.shell.globs import covers

FILES = {
    "shop/billing/tax.py": "class Tax:\n    def line_tax(self): ...\n",
    "shop/billing-old/tax.py": "old",
    "web/app/[locale]/(space)/page.tsx": "",
    "docs/my guide.md": "# Getting started\n",
}


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("shop", "shop/a/b.py", "shopping/b.py"),
        ("./shop/", "shop", "a/shop"),
        ("a/*.py", "a/.b.py", "a/b/c.py"),
        ("a/*", "a/b/c.py", "ab/c"),
        ("a/**/c.py", "a/c.py", "a/bc.py"),
        ("**/c.py", "a/b/c.py", "a/c.pyc"),
        ("a/**", "a/b/c", "ab/c"),
        ("a/**.py", "a/b/c.py", "a/b/c.js"),
        ("a?c", "abc/d", "a/c"),
        ("app/[id]/(x)/*.ts", "app/[id]/(x)/a.ts", "app/i/x/a.ts"),
        ("*a" * 30 + "b", "a" * 60 + "b", "a" * 60),
    ],
)
def test_scope(pattern, inside, outside):
    assert covers(["other", pattern], inside) and not covers(["other", pattern], outside)


def test_the_root_covers_all_and_no_pattern_covers_nothing():
    assert covers(["."], "a/b") and not covers([], "a")


def test_pointers_and_links_are_found_outside_code():
    text = (
        "`a/b.py:3-9`, `b.py#A.b()` and `a/`. [[Tax]] `[[no]]`\n```\n`c.py` [[no]]\n```\n"
        "`t.py::test_a` `d.go#L7` `make a/b` `x.y` `https://a.b/c.py` `/rolling:next` `a/<n>.py`"
    )
    assert pointers(text) == [
        Pointer("a/b.py", 3),
        Pointer("b.py", symbol="A.b"),
        Pointer("a/"),
        Pointer("t.py", None, "test_a", 5),
        Pointer("d.go", 7, None, 5),
    ]
    assert links(text) == [("tax", 1)]


@pytest.fixture
def locator(tmp_path):
    Clone(tmp_path / "r").write({**FILES, "../secret.py": "key", ".git/config": "key"})
    (tmp_path / "r/out.py").symlink_to("../secret.py")
    (tmp_path / "r/in.py").symlink_to(".git/config")
    return Locator(tmp_path / "r", [*FILES, "out.py", "in.py"])


def test_partial_paths_and_directories(locator):
    assert locator.paths(Pointer("billing/")) == ["shop/billing/tax.py"]
    assert len(locator.paths(Pointer("tax.py"))) == len(locator.paths(Pointer("shop/**/*.py"))) == 2
    assert locator.paths(Pointer("ax.py")) == locator.paths(Pointer("../secret.py")) == []


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ("tax.py:2", None),
        ("billing/tax.py#Tax.line_tax", None),
        ("billing/#line_tax", None),
        ("[locale]/(space)/page.tsx", None),
        ("docs/my guide.md#getting-started", None),
        ("text/plain", None),
        ("Next.js", None),
        ("github.com/acme/shop.go", None),
        ("billing/tax.py:3", "has 2 lines"),
        ("tax.py:0", "no line 0"),
        ("tax.py#line", "`line` is not in"),
        ("shop/tax.py", "not in the repository"),
        ("shop/gone/", "not in the repository"),
        ("../secret.py#key", "climbs out"),
        ("/etc/passwd:1", "absolute"),
        (".git/config", "inside `.git`"),
        ("out.py#key", "outside through a symbolic link"),
        ("in.py", "into `.git`"),
    ],
)
def test_faults(locator, typed, fault):
    (pointer,) = pointers(f"`{typed}`")
    if fault is None:
        assert locator.fault(pointer) is None
    else:
        assert fault in locator.fault(pointer)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_of_any_known_language_is_a_pointer(suffix, locator):
    [pointer] = pointers(f"See `gone{suffix}:3`.")
    assert pointer == Pointer(f"gone{suffix}", 3) and locator.fault(pointer)
