"""From a draft to tasks that hold, and keeping a lesson's `fixes` alive."""

import json
import shutil
import subprocess

import pytest
from proofs import prove
from support import PLUGIN
from tiny import FIXED, LESSON, TEST, by_shell, cloned, history, picture

import shop
from rolling.maps import frontmatter, reader
from rolling.maps.amend import MapText
from rolling.maps.fields import Fields
from rolling.maps.lessons import GUESSED

TASK = ".rolling/tasks/three.md"


def author(clone, *args, **options):
    return json.loads(clone.run("rolling-map", *args, "--json", **options))


def drafted(text, *fixes):
    return text.replace("---\n", f"---\n# {GUESSED}\nfixes: [{', '.join(fixes)}]\n", 1)


@pytest.mark.lengthy(oldest=True)
def test_a_drafted_lesson_gets_the_first_exercise_that_holds_or_says_why_not(clone):
    dead = history(clone).git("rev-parse", "--short", "HEAD")
    lesson = clone.read(LESSON)
    empty = ".rolling/lessons/empty.md"
    clone.write({TASK: None, LESSON: drafted(lesson, dead, clone.fix[:9]), empty: drafted(lesson)})
    clone.write({".rolling/lessons/mine.md": lesson})
    reply = author(clone, "outline")
    map_ = reader.read(clone.root / ".rolling")
    assert not map_.problems and not map_.lessons["doubling"].fixes
    assert {t.lesson: t.fix or t.rebuild for t in map_.tasks.values()} == {
        "doubling": clone.fix[:12],
        "empty": "calc.py#double",
    }
    assert "Multiply" in reply["message"] and dead not in reply["message"]
    assert clone.read(".rolling/lessons/mine.md") == lesson  # the author's own is never edited
    loose = author(clone, "check")["loose_ends"]
    assert loose == {"no_brief": ["doubling", "empty"], "bare_fixes": [], "no_exercise": ["mine"]}

    clone.write({".rolling/lessons/mine.md": drafted(lesson)})
    assert "another lesson" in author(clone, "outline")["lessons"][2]["no_exercise_because"]
    before = picture(clone)
    assert author(clone, "outline")["ok"] and picture(clone) == before
    clone.rolling("open", "mine")
    assert "another lesson has not taken" in clone.rolling("context", "task")

    said = clone.run("rolling-map", "briefs", "--material", "doubling")
    assert "calc.double(3), 6" in said and "+    return n * 2" in said
    assert author(clone, "briefs")["briefs"] == {"doubling": "", "empty": ""}


def test_an_assigned_exercise_replaces_only_a_drafted_task(clone):
    dead = history(clone).git("rev-parse", "HEAD")
    clone.write({TASK: None, LESSON: drafted(clone.read(LESSON), clone.fix[:9])})
    author(clone, "outline")

    def tasks():
        return {
            t.slug: t.fix or t.rebuild for t in reader.read(clone.root / ".rolling").tasks.values()
        }

    before = picture(clone)
    assert author(clone, "assign", "doubling", dead, code=1)["task"] is None
    assert picture(clone) == before and tasks() == {"doubling": clone.fix[:12]}
    assert author(clone, "assign", "doubling", "calc.py#double")["replaced"] == ["doubling"]
    assert tasks() == {"doubling": "calc.py#double"}

    written = ".rolling/tasks/doubling.md"
    clone.write({written: clone.read(written) + "It doubles.\n"})
    assert "already" in clone.run("rolling-map", "assign", "doubling", "calc.py#double", code=1)
    assert author(clone, "assign", "doubling", clone.fix)["replaced"] == []
    assert sorted(tasks().values()) == sorted(["calc.py#double", clone.fix[:12]])


@pytest.mark.parametrize("start", ["today", "then"])
def test_an_author_is_told_when_an_exercise_starts_from_old_code(clone, start):
    history(clone, start=start).write({TASK: None})
    day = clone.git("log", "-1", "--format=%cs", f"{clone.fix}^")
    for words in (["assign", "doubling", clone.fix], ["briefs", "--material"]):
        assert (f"code of {day}," in clone.run("rolling-map", *words)) == (start == "then")


def test_material_names_the_tests_that_it_cannot_show(clone):
    case = "    def test_{0}(self):\n        self.assertEqual(cart.label('a b', 9), 'A B')\n"
    cases = "import cart\nclass Cases:\n" + "".join(map(case.format, "abcdefg"))
    tests = "import unittest\nfrom tests.helpers import Cases\n"
    tests += "class CartTest(unittest.TestCase, Cases):\n    pass\n"
    files = shop.files(task=f"rebuild: cart.py#label\nheld: {shop.TEST}")
    clone.commit("Everything", {**files, shop.HELPERS: cases, shop.TEST: tests})
    said = clone.run("rolling-map", "briefs", "--material", "three")
    assert f"Read them in {shop.TEST}" in said and said.count("```diff") == 1
    assert [said.count(f"CartTest.test_{name}") for name in "abcdefg"] == [1] * 7


def test_a_failure_of_the_machine_costs_a_lesson_nothing(clone):
    history(clone, command="python3 -m no_such_runner -m unittest")
    clone.write({TASK: None, LESSON: drafted(clone.read(LESSON), clone.fix)})
    before = picture(clone)
    assert "no_such_runner" in clone.run("rolling-map", "outline", code=1)
    assert "no_such_runner" in clone.run("rolling-map", "prove", "--prune", code=1)
    assert picture(clone) == before


def test_an_author_with_uncommitted_code_is_not_told_to_park_it(clone):
    by_shell(clone).write({"calc.py": "mine\n"})
    reply = author(clone, "prove", code=1)
    assert "calc.py" in reply["error"] and "park" not in reply["advice"]
    assert clone.read("calc.py") == "mine\n"


@pytest.mark.lengthy(oldest=True)
def test_a_proof_that_was_not_run_anew_is_counted(clone):
    by_shell(clone)
    assert [prove(clone, *more)["reused"] for more in ([], [], ["--again"])] == [0, 1, 0]


@pytest.mark.lengthy(oldest=True)
def test_a_proof_by_another_version_of_the_toolkit_is_made_anew(clone, tmp_path):
    other = shutil.copytree(PLUGIN, tmp_path / "other", ignore=shutil.ignore_patterns("tests"))
    by_shell(clone)
    prove(clone)

    def reused():
        command = [other / "bin/rolling-map", "prove", "--json"]
        return json.loads(subprocess.check_output(command, cwd=clone.root))["reused"]

    assert reused() == 1
    with (other / "lib/rolling/exercises/running/judge.py").open("a") as file:
        file.write("# Mended\n")
    assert reused() == 0


def test_a_proven_commit_is_not_proven_again_for_its_brief(clone, tmp_path):
    by_shell(clone, f"printf x >>{tmp_path}/log")
    assert prove(clone, "--fix", clone.fix)["ok"]
    runs = (tmp_path / "log").read_text()
    clone.write({TASK: f"---\nlesson: doubling\nrung: debug\nfix: {clone.fix[:8]}\n---\nWrong.\n"})
    assert prove(clone)["ok"] and (tmp_path / "log").read_text() == runs


def test_prove_counts_a_commit_once_and_groups_failures(clone):
    by_shell(clone)
    dead = [clone.commit(name, {name: "x"})[:10] for name in ("one.py", "two.py")]
    lesson = clone.read(LESSON).replace("---\n", f"---\nfixes: {clone.fix}, {', '.join(dead)}\n", 1)
    clone.write({LESSON: lesson, ".rolling/lessons/again.md": lesson})
    reply = prove(clone)
    assert (reply["ok"], reply["usable"], reply["total"]) == (True, 1, 3)
    assert reply["message"].startswith(f"does-not-apply: {', '.join(dead)}.")
    assert reply["message"].count("does-not-apply") == 1 and "three" not in reply["message"]
    assert "three" in prove(clone, "--verbose")["message"]


def test_proving_nothing_is_no_success(clone):
    by_shell(clone)
    assert prove(clone, "--shard", "2/2")["ok"]  # the other shard has the task
    clone.write({TASK: None})
    reply = prove(clone)
    assert not reply["ok"] and "Nothing was proven" in reply["message"]
    clone.write({LESSON: clone.read(LESSON).replace("---\n", "---\nfixes: HEAD\n", 1)})
    assert not prove(clone)["ok"]


def test_pruning_replaces_a_dead_commit_and_changes_no_other_line(clone, tmp_path):
    dead = history(clone).git("rev-parse", "--short", "HEAD")
    lesson = clone.read(LESSON).replace("\n---\n", f"\nfixes:\n  # Mine\n  - {dead}\n---\n", 1)
    clone.commit("List it", {TASK: None, LESSON: lesson})
    thin = cloned(clone, tmp_path / "thin", "--depth=1")
    assert "whole clone" in thin.run("rolling-map", "prove", "--prune", code=1)
    assert thin.read(LESSON) == lesson
    reply = author(clone, "prove", "--prune")
    assert reply["pruned"] == [{"lesson": "doubling", "removed": [dead], "added": [clone.fix[:12]]}]
    kept = [line for line in lesson.split("\n") if dead not in line]
    assert sorted(clone.read(LESSON).split("\n")) == sorted([*kept, f"  - {clone.fix[:12]}"])
    assert prove(clone)["usable"] == 1


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "typed",
    [
        "fixes: [a1, b2, c3] # note",
        "Fixes : a1,B2 , 'c3' # note",
        "fixes: [a1,\n  # note\n  b2, c3\n]",
        'fixes:\n- a1 # note\n\n- "b2"\n* c3',
        "fixes: b2\n# note\nfixes:\n    - a1, c3",
    ],
)
def test_an_item_is_dropped_from_a_list_however_it_is_typed(typed, newline, tmp_path):
    text = MapText(f"\ufeff---\ntitle: b2\n{typed}\ntopics: [b2]\n---\nb2\n".replace("\n", newline))
    text.drop_item("fixes", "b2")
    document = frontmatter.parse(str(text), tmp_path)
    assert Fields(document, ("title", "fixes", "topics")).names("fixes") == ["a1", "c3"]
    assert not document.problems and str(text).count("b2") == 3 and "# note" in str(text)
    for item in ("a1", "c3"):
        text.drop_item("fixes", item)
    assert [entry.key for entry in frontmatter.parse(str(text), tmp_path).entries] == [
        "title",
        "topics",
    ]


def test_a_dropped_lesson_is_kept_aside_and_required_by_none(clone):
    lesson = by_shell(clone).read(LESSON)
    later = ".rolling/lessons/later.md"
    clone.write(
        {LESSON: lesson + "Unsaved.", later: lesson.replace("\n\n", "\nrequires: doubling\n")}
    )
    assert "no lesson `dubling`" in clone.run("rolling-map", "drop", "later", "dubling", code=1)
    clone.run("rolling-map", "drop", "doubling")
    map_ = reader.read(clone.root / ".rolling")
    assert (list(map_.lessons), map_.tasks, map_.problems) == (["later"], {}, [])
    copies = [file.read_text() for file in (clone.root / ".git/rolling/kept").iterdir()]
    assert len(copies) == 2 and lesson + "Unsaved." in copies


def test_dropping_the_others_spares_what_an_author_wrote(clone):
    lesson = by_shell(clone).read(LESSON)
    clone.write({f".rolling/lessons/{slug}.md": drafted(lesson) for slug in ("kept", "spare")})
    assert author(clone, "drop", "--others", "kept")["dropped"] == ["spare"]
    assert sorted(reader.read(clone.root / ".rolling").lessons) == ["doubling", "kept"]


def test_a_text_of_the_map_that_gives_an_answer_away_is_named(clone):
    line = "return n * 2  # whatever the sign is"
    history(clone, fix={"calc.py": FIXED.replace("return n * 2", line)})
    mistakes = f"## Mistakes agents make here\n- Adding, as before `{clone.fix[:8]}`.\n"
    mistakes += "- Floats, which reviewers\n  keep pointing out.\n"
    mistakes += "- Strings, caught in review: https://example.com/pull/1\n"
    overview = clone.read(".rolling/map.md")
    clone.write({".rolling/map.md": overview + mistakes, TASK: clone.read(TASK) + TEST})
    clone.write({LESSON: clone.read(LESSON).replace("See", f"`{line}`. See")})
    assert [(leak["in"], leak["text"]) for leak in prove(clone)["leaks"]] == [
        ("its brief", TEST),
        ("its lesson", line),
        ("the list of mistakes", clone.fix[:7]),
    ]
    first, second = author(clone, "check")["problems"]
    assert (first["line"], second["line"]) == tuple(overview.count("\n") + n for n in (2, 3))
    assert "the task `three`" in first["message"] and "review" in second["message"]


@pytest.mark.lengthy
def test_the_toolkit_does_not_take_out_its_own_code(clone):
    for part in ("bin", "lib"):
        shutil.copytree(PLUGIN / part, clone.root / part)
    ours = "lib/rolling/cart.py"
    files = {ours: shop.CART, **shop.files(task=f"rebuild: {ours}#label\nheld: {shop.TEST}")}
    clone.commit("Everything", {**files, ".gitignore": "__pycache__\n"})
    said = subprocess.run(["bin/rolling-map", "prove"], cwd=clone.root, capture_output=True).stdout
    assert b"could-not-run" in said and b"toolkit is running from" in said
