import os
import random
import re

import pytest
from mapped import OVERVIEW, lesson, task, write_map

from rolling.languages import RUNNERS
from rolling.maps import reader
from rolling.maps.frontmatter import SIZE_LIMIT
from rolling.maps.model import Call

FULL_LESSON = lesson(
    "requires: [setup]\nassumes: [decimals, sql]\ntest: shown\ncheck: test -q",
    "The account.\n## For the tutor\nA secret.\n## Talk through\n- Why?",
)
FULL_TASK = task(
    "fix: 3f9c2ab\nscope: shop/billing\nscope: web\nsetup: migrate\nverify: test tests/a.py\n"
    "held: tests/b.py\nheld-verify: test tests/b.py\n"
    "expect-fail-on-base: held-verify test tests/b.py",
    "## Brief\nIt is off.\n## Source\nThe answer.",
)
FULL = {"map.md": OVERVIEW, "lessons/tax.md": FULL_LESSON, "tasks/cent.md": FULL_TASK}


@pytest.fixture
def read(tmp_path):
    return lambda files=(): reader.read(write_map(tmp_path / "map", files))


def faults(map_):
    """Return each problem's file, its line, and whether it is an error."""
    return [(str(p.file.relative_to(map_.folder)), p.line, p.error) for p in map_.problems]


def in_head(pattern, replacement):
    """Return a function that makes this substitution in a file's frontmatter alone."""

    def change(text):
        head, body = text[4:].split("\n---\n", 1)
        return f"---\n{re.sub(pattern, replacement, head, flags=re.M)}\n---\n{body}"

    return change


def test_every_part_is_read(read):
    map_ = read(FULL)
    assert not map_.problems
    assert map_.commands == {"test": "python3 -m pytest", "test-web": "pnpm --filter web test"}
    assert (map_.destructive, map_.roots) == (["reset-db"], {"test-web": "web"})
    assert map_.regions == {"platform": "the plumbing.", "billing": "invoices and tax."}
    (course,) = map_.courses
    assert list(course.regions.items()) == [("platform", "orientation"), ("billing", "working")]
    assert (course.name, course.openers) == ("Generalist", ["setup"])
    tax, cent = map_.lessons["tax"], map_.tasks["cent"]
    assert (tax.account, tax.for_tutor, tax.rubric) == ("The account.", "A secret.", "It is tidy.")
    assert (tax.assumes, tax.shown, tax.check) == (
        ["decimals", "sql"],
        True,
        [Call("test", ("-q",))],
    )
    assert (cent.scope, cent.brief, cent.source) == (
        ["shop/billing", "web"],
        "It is off.",
        "The answer.",
    )
    assert cent.expect_fail == cent.held_verify == [Call("test", ("tests/b.py",))]


TYPED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank first lines": lambda text: "\n \n" + text,
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "no last newline": str.rstrip,
    "double quotes": in_head(r": ([^\[].*)$", r': "\1"'),
    "single quotes": in_head(r": ([^\[].*)$", r": '\1'"),
    "curly quotes": in_head(r": ([^\[].*)$", ": \u201c\\1\u201d"),
    "comment lines": in_head("$", "\n# it's a: comment\n\n    # another"),
    "trailing comments": in_head("$", "  # it's [so]"),
    "tabs": in_head("^  ", "\t"),
    "one space": in_head("^  ", " "),
    "all indented": in_head("^", "  "),
    "upper keys": in_head(r"^ *[\w-]+:", lambda key: key[0].upper()),
    "underscores": in_head(r"^[\w-]+:", lambda key: key[0].replace("-", "_")),
    "spaced colons": in_head(":", " : "),
    "tight colons": in_head(": ", ":"),
    "upper values": in_head(
        r"write|billing$(?<!/billing)|working|shown|vitest|3f9c2ab|setup(?=])",
        lambda v: v[0].upper(),
    ),
    "block lists": in_head(r" \[(.*)\]", lambda items: "\n  - " + items[1].replace(", ", "\n  - ")),
    "flush lists": in_head(r" \[(.*)\]", lambda items: "\n- " + items[1].replace(", ", "\n- ")),
    "bare lists": in_head(r"\[(.*)\]", r"\1"),
    "wrapped lists": in_head(r" \[(.*)\]", r"\n  [\n    \1,\n  ]"),
    "split lists": in_head(r"\[(.*)\]", r"[\n  \1\n]"),
    "repeated keys": in_head(r"assumes: .*", "assumes: decimals\nassumes: [sql, decimals]"),
    "folded": in_head(": (python3|pnpm) ", r": >-\n    \1\n    "),
    "upper headings": lambda text: re.sub(r"(?m)^## .*", lambda h: h[0].upper() + ":", text),
    "closed headings": lambda text: re.sub(r"(?m)^(#+) .*", r"\g<0> \1", text),
    "shallower headings": lambda text: re.sub(r"(?m)^#", "", text),
    "deeper headings": lambda text: re.sub(r"(?m)^#", "##", text),
    "underlined headings": lambda text: re.sub(r"(?m)^## (.*)", r"\n\1\n----", text),
    "html comments": lambda text: re.sub(r"(?m)^## .*", r"\g<0>\n<!--\n## Rubric\n-->", text),
}


@pytest.mark.parametrize("how", TYPED)
def test_files_as_people_type_them(read, how):
    clean = read(FULL)
    typed = {name: TYPED[how](text) for name, text in FULL.items()}
    assert typed != FULL
    assert read(typed) == clean


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("test: pytest  # quick", "pytest"),
        ("test: grep ' # x' a \" #y\" # why", "grep ' # x' a \" #y\""),
        ("test: echo ${x#y} $# a#b \\#c", "echo ${x#y} $# a#b \\#c"),
        ('test: "$PY" -m "a b"', '"$PY" -m "a b"'),
        ('test: "echo \\"a # b\\"" # why', 'echo "a # b"'),
        ("test: [ -f a ] && b: c", "[ -f a ] && b: c"),
        ("test: a \\\n    --long", "a --long"),
        ("test: |\n    a\n    b: c", "a\nb: c"),
        (
            "test: |\n\n    a <<E\n      b \n\n    # c\n    \td\n    E\n",
            "a <<E\n  b \n\n# c\n\td\nE",
        ),
        ("test: |2-\n    a '\n      ...\n    ---\n    '\n  # no part", "a '\n  ...\n---\n'"),
        ("test: |\n    'my tests'", "'my tests'"),
        ("test: >\n    a\n    # why\n    b\n\n    c", "a b\nc"),
        ("test:unit: npm run test:unit", "npm run test:unit"),
    ],
)
def test_commands_keep_their_shell(read, typed, meant):
    map_ = read({"map.md": OVERVIEW.replace("test: python3 -m pytest", typed)})
    assert not map_.problems and next(iter(map_.commands.values())) == meant


def test_a_map_may_name_any_runner_of_any_language(read):
    for runner in RUNNERS:
        map_ = read({"map.md": OVERVIEW.replace("vitest", runner)})
        assert (map_.runners, map_.problems) == ({"test-web": runner}, [])


@pytest.mark.parametrize("title", ["What's in #12: tax", '"Net" and "gross"', "[Draft] C#"])
def test_titles_are_prose(read, title):
    map_ = read({"lessons/tax.md": lesson().replace("A lesson", title + " # don't")})
    assert map_.lessons["tax"].title == title


def test_paths_and_words_survive(read):
    odd = "app/[locale]/(space)/a.test.ts"
    keys = (
        f'verify: test {odd} \'a b.py\' "c #d.py" $(x);\nheld: [{odd}, "a, b.py", it\'s.py]\n'
        "scope: [id]/x/[slug]\nscope: ./my docs/\nscaffold: [id]/page.tsx"
    )
    found = read({"tasks/t.md": task(keys)}).tasks["t"]
    assert found.verify == [Call("test", (odd, "a b.py", "c #d.py", "$(x);"))]
    assert found.held == [odd, "a, b.py", "it's.py"]
    assert (found.scope, found.scaffold) == (["[id]/x/[slug]", "my docs"], ["[id]/page.tsx"])


def test_every_fault_at_once(read):
    map_ = read(
        {
            "map.md": OVERVIEW.replace("vitest", "karma").replace("2. billing", "2. biling"),
            "lessons/tax.md": lesson(
                "requires:\n  - setup\n  - stup\ntopcs: a\n???", depth="wrking"
            ),
            "lessons/bare.md": "Just text",
            "lessons/open.md": "---\ntitle: Never closed\n",
            "tasks/a.md": task(
                "verify: tests x\nsetup: seed\nheld: [a\nfix: --all\nverify: test 'a"
            ),
            "tasks/b.md": task(
                "mode: write\nmode: direct\nrung: review\nexpect-fail-on-base: verify test"
            ),
        }
    )
    assert faults(map_) == [
        ("map.md", 12, True),
        ("map.md", 22, True),
        ("lessons/bare.md", 1, True),
        ("lessons/open.md", 1, True),
        ("lessons/tax.md", 4, True),
        ("lessons/tax.md", 7, True),
        ("lessons/tax.md", 8, False),
        ("lessons/tax.md", 9, True),
        *(("tasks/a.md", line, True) for line in (3, 4, 5, 6, 7)),
        *(("tasks/b.md", line, True) for line in (4, 5, 6)),
    ]
    messages = " ".join(problem.message for problem in map_.problems)
    for meant in ("billing", "working", "setup", "topics", "test"):
        assert f"Did you mean `{meant}`?" in messages


@pytest.mark.parametrize(
    "typed",
    [
        "destructive: [reset-bd]",
        "destructive: [test]",
        "destructive: true",
        "destuctive: [reset]",
        "destructive-operations:\n  - reset-db",
        "dangerous: reset-db",
        "  destructive: [reset-db]",
        "    destructive: true",
        "  destructive:\n    - reset-db",
        "destructive:\n  reset-db: true",
        "destructive [reset-db]",
        "destructive: [reset-db",
        "---\ndestructive: [reset-db]",
    ],
)
def test_a_slip_never_leaves_an_operation_unmarked(read, typed):
    map_ = read({"map.md": OVERVIEW.replace("destructive: [reset-db]", typed)})
    assert {("map.md", 10, True), ("map.md", 11, True)} & set(faults(map_))


def test_a_newer_format_is_the_only_complaint(read):
    newer = OVERVIEW.replace("mode: write", "format: 2\n???")
    (problem,) = read({"map.md": newer, "lessons/tax.md": "?"}).problems
    assert (problem.line, problem.error) == (3, True) and "Update" in problem.message


def test_unreadable_files_name_the_cause(read, tmp_path):
    files = {"lessons/a.md": lesson(body="caf\xe9").encode("latin-1"), "lessons/c.md": ""}
    folder = read({**files, "lessons/b.md": lesson().encode("utf-16-le")}).folder
    os.truncate(folder / "lessons/c.md", SIZE_LIMIT * 4000)
    os.mkfifo(folder / "lessons/d.md")
    reported = [(problem.line, problem.message) for problem in reader.read(folder).problems]
    assert [line for line, _ in reported] == [6, 1, 1, 1]
    for (_, message), cause in zip(reported, ["UTF-8", "UTF-8", "256 KB", "plain file"]):
        assert cause in message
    assert "missing" in reader.read(tmp_path / "nowhere").problems[0].message


def test_invisible_characters_are_named(read):
    hidden = OVERVIEW.replace("make migrate", "wipe\x1b[4Dmake")
    map_ = read({"map.md": hidden, "lessons/tax.md": lesson(body="a\u200bb")})
    assert faults(map_) == [("map.md", 8, True), ("lessons/tax.md", 6, False)]
    assert "U+001B" in map_.problems[0].message


def test_too_many_files(read, monkeypatch):
    monkeypatch.setattr(reader, "FILE_LIMIT", 2)
    (problem,) = read({"tasks/t.md": task()}).problems
    assert problem.error and "limit of 2" in problem.message


def test_misnamed_files_fail_a_check_but_stop_no_learner(read):
    names = ["lessons/My Lesson.md", "lessons/a.markdown", "lessons/b.md.txt", "lessons/gone/t.md"]
    quiet = ["lessons/README.md", "lessons/.#tax.md", "lessons/tax.md~", "lessons/graph.png"]
    map_ = read(dict.fromkeys([*names, *quiet, "task/t.md"], lesson()))
    assert sorted(faults(map_)) == [(name, 1, False) for name in [*names, "task"]]
    assert all(problem.strict for problem in map_.problems)
    assert list(map_.lessons) == ["setup", "tax"]


def test_an_unknown_rung_of_a_rebuild_is_reported_once(read):
    map_ = read({"tasks/a.md": task("rebuild: shop/tax.py#total\nrung: climb")})
    assert faults(map_) == [("tasks/a.md", 4, True)]


def test_tasks_in_a_lessons_folder(read):
    bare = "---\nfix: abc1234\nrung: review\n---\n"
    map_ = read({f"lessons/{name}.md": bare for name in ("tax/first", "setup/first", "tax/own")})
    assert not map_.problems
    assert [one.slug for one in map_.tasks_of("tax")] == ["tax-first", "own"]
    assert map_.tasks["setup-first"].mode == "direct"
    assert faults(read({"lessons/setup/first.md": task()})) == [("lessons/setup/first.md", 2, True)]


def test_cycles(read):
    ring = {f"lessons/n{n}.md": lesson(f"requires: n{(n + 1) % 1200}") for n in range(1200)}
    map_ = read({**ring, "lessons/self.md": lesson("requires: [self, n5]")})
    assert faults(map_) == [("lessons/n0.md", 5, True), ("lessons/self.md", 5, True)]
    assert "n0 -> n1" in map_.problems[0].message and len(map_.problems[0].message) < 200
    assert not read(
        {"lessons/n1199.md": lesson(), "lessons/self.md": lesson("requires: n1, n2")}
    ).problems


@pytest.mark.parametrize(
    "body",
    [
        "Task source: SECRET\nand SECRET.\n\nShown.",
        "Shown.\n**Task source.** SECRET",
        "Task sources:\n\n- SECRET\n\n- SECRET\n\nShown.",
        "Task source:\n\nSECRET\n\nShown.",
        "> task source: x\n```\nSECRET\n\nSECRET\n```\n\nShown.",
        "### Task source\n\nSECRET\n\nSECRET\n### Next\nShown.",
        "### For the tutor\nSECRET\n### Next\nShown.",
        "Notes for the tutor: SECRET\n\nSituations for the tutor to present: SECRET\n\nShown.",
        "Situations for the tutor, in order:\n\n1. SECRET\n2. SECRET\n\nShown.",
        "**Note to the tutor.** SECRET\n\nShown.\n\n**For the tutor.** SECRET",
        "Some background for the tutor: SECRET\n\nShown.\n\n_Tutor's notes_: SECRET",
        "- Shown.\n- Tutor only: SECRET\n  - SECRET\n- Shown.",
        "### Hints for the tutor\n\nSECRET\n\nSECRET\n### Next\nShown.",
        "Wait for the tutor. Shown: all.\n\nTutors differ: Shown.\n\nAsk the tutor: Shown.",
        "Shown.\n## For tutor\nSECRET",
        "Shown.\n## For tutors\nSECRET\n### Talk through\nSECRET",
        "### For the tutor (do not show)\nSECRET\n\nSECRET\n### Tutorial\nShown.",
        "#### 3. Tutor's cheat sheet\nSECRET\n#### The `tutor/` folder\nShown.",
        "### For teh tuter\nSECRET\n### How the tutor picks\nShown.",
        "## Answers (tutor only)\nSECRET\n## Not for the learner\nSECRET\n## More\nShown.",
        "Shown.\n#For the tutor\nSECRET\n\nSECRET",
        "Shown.\n> ## For the AI tutor\nSECRET\n\nSECRET",
        "Shown.\n\n**For tutors (private)**\n\nSECRET\n\nSECRET",
        "Shown.\n\n_For the tutor_\n\nSECRET\n\nSECRET",
        "Shown.\n\nFOR THE TUTOR\n\nSECRET\n\nSECRET",
        "<h3>For the tutor</h3>\n\nSECRET\n### Next\nShown.",
        "Shown.\n<details><summary>Tutor</summary>\n\nSECRET\n</details>",
        "Shown.\n\u200e## For the tutor\nSECRET\n\nSECRET",
        "For tutors: SECRET\n\nShown.",
        "1. For the tutor: SECRET\n2. Shown.\n3) **Task source:** SECRET",
        "For the tutor:\n\n\nSECRET\n\n\nShown.",
        "Wait for the tutor to answer, then run: Shown",
        "Questions for the tutor are welcome, as Shown.",
        "Hints for the tutor are these: SECRET\n\nShown.",
        "Shown.\n## Notes for the tutor\nSECRET",
        "Shown.\n\n**For the tutor:**\nSECRET\n\n**Also**\nSECRET",
        "Shown.\n## For the tutor\n### Rubric\nSECRET\n```\n## Talk through\nSECRET\n```",
        "Shown.\n````md\n```\n## For the tutor\nShown too.\n````\n## For the tutor\nSECRET",
        "Shown.\n```\nnever closed\n## For the tutor\nSECRET",
    ],
)
def test_what_is_for_the_tutor_stays_apart(read, body):
    map_ = read()
    found, problems = reader.read_lesson(lesson(body=body), map_.folder / "detour.md", map_)
    assert (found.slug, found.rubric) == ("detour", "It is tidy.")
    assert not any(problem.error for problem in problems)
    assert found.for_tutor.count("SECRET") == body.count("SECRET")
    assert found.account.count("Shown") == body.count("Shown")
    assert "SECRET" not in found.account + found.talk_through


@pytest.mark.parametrize(
    ("keys", "body", "fixes"),
    [
        ("", "Task source for the tutor: `3f9c2ab`, with its test held.", ["3f9c2ab"]),
        ("", "**Task sources:**\n\n- `1234567` (#7654321)\n- 3f9c2ab.", ["1234567", "3f9c2ab"]),
        ("", "## For the tutor\nTask source: [it](../commit/3f9c2ab), `3f9c2ab^`", ["3f9c2ab"]),
        ("", "Task source: the defaced page of 20240101.\n\nSee `3f9c2ab`.", []),
        ("", "Notes for the tutor: `3f9c2ab` was a mistake.", []),
        ("fixes: abc1234", "Task source: `3f9c2ab`", ["abc1234"]),
    ],
)
def test_a_task_source_names_the_fixes_of_a_lesson_that_lists_none(read, keys, body, fixes):
    map_ = read()
    assert reader.read_lesson(lesson(keys, body), map_.folder / "a.md", map_)[0].fixes == fixes


@pytest.mark.parametrize(
    ("courses", "is_error", "cause"),
    [
        ("1. billing, deep\n- a remark\n### One\n1. billing, working\n", False, "is ignored"),
        ("### One\n- billing, working\n- sales-tax, deep\n", True, "`sales-tax`"),
    ],
)
def test_no_course_item_is_dropped_in_silence(read, courses, is_error, cause):
    overview = OVERVIEW.partition("## Suggested courses")[0]
    [problem] = read({"map.md": f"{overview}## Suggested courses\n{courses}"}).problems
    assert problem.error == is_error and cause in problem.message


def test_regions_and_courses_in_other_spellings(read):
    body = (
        "## Regions\n* `Platform` \u2014 the\n  plumbing\n  - a detail\n* Billing: tax\n"
        "## Suggested courses\nPick one.\n### One\n1) **Platform** at Orientation: `setup`, then\n"
        "   [[tax]], since both matter.\n\nBetween items.\n- a remark\n"
        "2) billing (working): setup\n3) platform, deep\n### Two\n- billing - deep\n"
    )
    map_ = read({"map.md": OVERVIEW.partition("## Regions")[0] + body})
    assert not map_.problems and map_.regions == {
        "platform": "the plumbing - a detail",
        "billing": "tax",
    }
    one, two = map_.courses
    assert (one.regions, one.openers) == (
        {"platform": "deep", "billing": "working"},
        ["setup", "tax"],
    )
    assert (two.regions, two.openers) == ({"billing": "deep"}, []) and "Between" in one.prose


@pytest.mark.parametrize(
    "path", ["../x", "a/../../x", "/etc/passwd", "~/x", ".git/hooks", "a/.GIT/x", "..\\x"]
)
def test_paths_cannot_leave(read, path):
    keys = "\n".join(f"{key}: {path}" for key in ("scope", "scaffold", "held", "starter"))
    map_ = read({"tasks/t.md": task(keys), "map.md": OVERVIEW.replace(": web", f": {path}")})
    assert faults(map_) == [("map.md", 14, True), *(("tasks/t.md", n, True) for n in (3, 4, 5, 6))]
    found = map_.tasks["t"]
    assert not (found.scope or found.scaffold or found.held or found.starter or map_.roots)


@pytest.mark.parametrize(
    "link", ["start", "start/deep/file", "lessons/out.md", "lessons/tax", "tasks"]
)
def test_links_cannot_leave_the_map(tmp_path, link):
    outside = write_map(tmp_path / "outside", {"t.md": task(), "out.md": lesson()})
    folder = write_map(
        tmp_path / "map", {"lessons/setup/t.md": "---\nfix: abc\nstarter: start\n---"}
    )
    (folder / link).parent.mkdir(parents=True, exist_ok=True)
    (folder / link).symlink_to(outside / "out.md" if link.endswith((".md", "file")) else outside)
    (folder / "start").mkdir(exist_ok=True)
    (problem,) = reader.read(folder).problems
    assert problem.error and "symbolic link" in problem.message


def test_no_damage_makes_the_reader_raise(read):
    chance = random.Random(1)
    bits = [*"\n\n\n:#-[]'\"\\`*,\t\0\x0c\u2028 ", "---", "```", "<!--", "## ", "\n  ", "\n- ", "|"]
    broken = 0
    for _ in range(400):
        name, text = chance.choice(list(FULL.items()))
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(bits) + text[at + chance.choice([0, 1, 9]) :]
        map_ = read({**FULL, name: text})
        assert all(problem.line >= 1 for problem in map_.problems)
        broken += bool(map_.problems)
    assert 200 < broken < 400
