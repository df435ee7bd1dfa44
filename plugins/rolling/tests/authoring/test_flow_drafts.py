"""Drafts from the recording, the goal that leads a route, and a lesson's `flow`."""

import json
from dataclasses import replace
from pathlib import Path

import app
import pytest
from tiny import refused

from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.maps import reader
from rolling.recording.questions import Question
from rolling.recording.reach import Reach
from rolling.recording.store import Recording

UNTESTED = {
    "app/refunds.py": "def refund_order(order):\n    order.paid = 0\n    return order\n",
    "static/menu.js": "function openMenu(menu) {\n  menu.show();\n}\n",
    "tests_e2e/browse.py": "def open_page(page):\n    return page.goto('/')\n",
}
CODE = {".gitignore": "__pycache__\n", **app.SOURCE, **app.TESTS, **UNTESTED}
DEADLINE = "app/alerts.py#handle_missed_deadline"
LATENESS = "tests.test_site.Case.test_lateness"
IN_CLAUDE = {"CLAUDE_CODE_SESSION_ID": "someone"}


@pytest.fixture
def bare(clone):
    clone.commit("An application", CODE)
    return clone


def lessons_of(clone):
    return reader.read(Path(clone.data("status")["state_dir"], "map")).lessons


def lesson_on(lessons, function):
    [lesson] = [each for each in lessons.values() if f"`{function}`" in each.account]
    return lesson


def first_on_route(clone):
    return clone.data("route")["lessons"][0]


@pytest.mark.lengthy(oldest=True)
def test_a_short_suite_is_run_once_and_its_flows_are_the_lessons(bare):
    reply = bare.data("draft")
    assert sorted(app.ran(bare)) == ["balance", "buying", "lateness", "nothing", "total"]
    assert [trial["fault"] for trial in reply["tried"]] == [""]
    lessons = lessons_of(bare)
    flow = lesson_on(lessons, DEADLINE)
    assert flow.flow == LATENESS
    assert list(flow.steps.items())[:2] == [("app/views.py#deadline_view", 0), (DEADLINE, 1)]
    assert flow.title == "The deadline view"
    read = lesson_on(lessons, "app/refunds.py#refund_order")
    assert not read.flow and "read and not run" in read.account
    accounts = "".join(lesson.account for lesson in lessons.values())
    assert "static/" not in accounts and "e2e" not in accounts


def test_siblings_of_one_shape_are_one_lesson(clone):
    names = ["fax", "mail", "pager", "phone", "radio", "text"]
    body = "def deliver(alert):\n    line = alert.title()\n    return '{}: ' + line\n"
    files = {f"app/senders/{name}/out.py": body.format(name) for name in names}
    calls = {name: f"__import__('app.senders.{name}.out').senders.{name}.out" for name in names}
    bodies = {f"{name}_gets_the_title": f"{call}.deliver('a')" for name, call in calls.items()}
    clone.commit("Senders", {**CODE, **files, "tests/test_out.py": app.test_file(**bodies)})
    clone.rolling("draft")
    [lesson] = [each for each in lessons_of(clone).values() if "senders/" in each.account]
    assert lesson.title == "How a sender, such as fax, delivers"
    assert all(f"`{path}#deliver`" in lesson.account for path in files)


def test_a_call_that_most_tests_begin_with_is_not_what_they_are_about(clone):
    helpers = "".join(f"def step{n}():\n    return {n}\n" for n in range(4))
    source = f"{helpers}def open_account():\n    return step0() + step1() + step2()\n"
    deeds = ["export", "invite", "refund"]
    for deed in deeds:
        source += f"def {deed}():\n    return step3()\n"
    bank = "__import__('app.bank').bank"
    bodies = {f"case{n}": f"{bank}.open_account(); {bank}.{deed}()" for n, deed in enumerate(deeds)}
    clone.commit("A bank", {"app/bank.py": source, "tests/test_a.py": app.test_file(**bodies)})
    clone.commit("The rest", CODE)
    clone.rolling("draft")
    entries = {next(iter(lesson.steps), "") for lesson in lessons_of(clone).values()}
    assert {each for each in entries if "bank" in each} == {f"app/bank.py#{each}" for each in deeds}


@pytest.mark.lengthy
def test_a_long_suite_is_recorded_where_the_goal_points_and_the_goal_leads(bare):
    bare.commit("Many more tests", app.LONG)
    before_draft = bare.rolling("context", "start")
    before_draft += bare.rolling("profile", "--why", "How does a missed deadline page?")
    assert app.ran(bare) == [] and not first_on_route(bare)["flow"]
    assert "refunds" not in before_draft and f"`{first_on_route(bare)['slug']}`" not in before_draft
    drafted = bare.rolling("draft")
    assert "Not recorded yet" in drafted
    assert "zoo" not in app.ran(bare)
    first = first_on_route(bare)
    assert (first["flow"], DEADLINE in first["functions"]) == (LATENESS, True)
    assert bare.rolling("route").strip() in drafted
    assert len(bare.data("route")["lessons"]) < len(lessons_of(bare))


RULES = """\
def may_archive_thread(user, thread):
    return user.is_moderator and thread.is_old


def is_thread_moderator(user):
    return user == "mod"


def is_signed_in(user):
    return has_name(user) and has_session(user)


def has_name(user):
    return bool(user)


def has_session(user):
    return True
"""
FORMS = """\
def validate_thread_moderator(thread):
    return thread.moderator and is_active(thread.moderator)


def is_active(user):
    return user.active


def validate_email(address):
    return "@" in address
"""


def test_a_run_leads_a_goals_route_even_if_only_a_library_calls_its_code(bare):
    # The test enters the project once for each rule, and the other rule is the larger.
    rules = "__import__('app.rules').rules"
    body = f"all(rule('mod') for rule in ({rules}.is_signed_in, {rules}.is_thread_moderator))"
    tests = {"tests/test_access.py": app.test_file(everything=body)}
    bare.commit("Rules", {"app/rules.py": RULES, "app/forms.py": FORMS, **tests})
    bare.rolling("context", "start")
    bare.rolling("profile", "--why", "What a thread's moderator may validate")
    bare.rolling("draft")
    run, read = bare.data("route")["lessons"]
    assert run["flow"] and run["functions"] == ["app/rules.py#is_thread_moderator"]
    assert not read["flow"]
    assert read["functions"] == ["app/forms.py#validate_thread_moderator", "app/forms.py#is_active"]


def test_a_lesson_on_a_function_behind_a_long_way_in_begins_at_the_function(clone):
    chain = ["serve", "decode", "authorize", "dispatch", "settle", "stream_ledger", "quote"]
    source = "".join(
        f"def {name}(row):\n    return {inner}(row + ',')\n"
        for name, inner in zip(chain, chain[1:])
    )
    source += "def quote(row):\n    return repr(row)\n"
    tests = app.test_file(serving="__import__('app.books').books.serve('tea')")
    clone.commit("Books", {**CODE, "app/books.py": source, "tests/test_books.py": tests})
    clone.rolling("draft")
    clone.rolling("revise", "--add", "app/books.py#stream_ledger=The ledger")
    [lesson] = [each for each in lessons_of(clone).values() if each.title == "The ledger"]
    assert lesson.flow == "tests.test_books.Case.test_serving"
    assert lesson.steps == {"app/books.py#stream_ledger": 0, "app/books.py#quote": 1}


def test_the_http_method_of_a_view_is_not_what_it_is_about(clone):
    views = "class Login:\n    def post(self):\n        return 1\n"
    ledger = "class Ledger:\n    def post(self):\n        return 1\n"
    clone.commit("Begin", {"app/views.py": views, "app/books.py": ledger})
    question = Question(Reach(Codebase(Repo.find(clone.root)), None), "posts")
    assert question.fit("app/books.py#Ledger.post") > 2 * question.fit("app/views.py#Login.post")


def test_a_test_file_on_just_the_subject_beats_long_ones_that_have_every_word(clone):
    wordy = "def test_it():\n" + "    assert 'export a table as csv'\n" * 20
    files = {f"tests/test_{name}.py": wordy for name in ("api", "html", "queries")}
    files["shop.py"] = "def total():\n    return 1\n"
    clone.commit("Begin", {**files, "tests/test_csv.py": "def test_it():\n    assert 'rows'\n"})
    reach = Reach(Codebase(Repo.find(clone.root)), None)
    assert Question(reach, "Exporting a table as CSV").test_files()[0] == "tests/test_csv.py"


@pytest.mark.lengthy
def test_a_draft_that_is_stopped_in_a_first_build_says_the_way_out_and_tries_again(bare):
    build = "import os, time\nif not os.path.exists('../built'):\n    time.sleep(60)\n"
    bare.commit("A slow first build", {"tests/__init__.py": build})
    assert "Run it once by hand" in bare.rolling("draft", env={"ROLLING_TIMEOUT": "1"})
    # The usual limit leaves records like these, by which each file is too slow for a draft.
    recording = Recording(Path(bare.data("status")["state_dir"], "recording"))
    assert len(recording.files) == 2
    for record in list(recording.files.values()):
        recording.save(replace(record, stopped_after=31), [])
    (bare.root.parent / "built").touch()
    assert "passed a test" in bare.rolling("draft")
    assert lesson_on(lessons_of(bare), DEADLINE).flow == LATENESS


@pytest.mark.lengthy
def test_a_goal_after_the_draft_gets_a_lesson_in_the_destination(bare):
    bare.rolling("draft")
    lessons = lessons_of(bare)
    region = lesson_on(lessons, DEADLINE).region
    bare.rolling("profile", "--region", f"{region}=orientation", "--why", "Birthdays")
    bare.commit("Gifts", {"gifts/wrap.py": "def wrap_present(box):\n    return [box]\n"})
    assert bare.data("profile", "--terms", "present")["destination"] == {region: "orientation"}
    assert first_on_route(bare)["functions"] == ["gifts/wrap.py#wrap_present"]


@pytest.mark.lengthy
def test_a_goal_records_only_with_a_command_that_was_agreed_to(bare):
    bare.rolling("draft", env=IN_CLAUDE)
    bare.commit("Change it", {"app/alerts.py": app.SOURCE["app/alerts.py"] + "# changed\n"})
    app.ran(bare)
    bare.rolling("profile", "--why", "missed deadlines")
    assert app.ran(bare) == []
    bare.rolling("trace", "--test", "tests/test_money.py::test_total")
    bare.rolling("profile", "--why", "missed deadlines")
    assert "lateness" in app.ran(bare)


@pytest.mark.lengthy
def test_a_map_gains_flows_and_keeps_progress_and_edits(bare):
    bare.rolling("context", "start")
    bare.rolling("profile", "--course", "Generalist")
    before = lessons_of(bare)
    done, edited = lesson_on(before, DEADLINE), lesson_on(before, "app/money.py#total")
    bare.rolling("skip", done.slug)
    edited.file.write_text(edited.file.read_text().replace("title: ", "title: Mine, "))
    untouched = lesson_on(before, "app/views.py#checkout_view")
    bare.rolling("draft")
    after = lessons_of(bare)
    assert after[done.slug].account == done.account and after[edited.slug].title.startswith("Mine")
    assert untouched.account not in [lesson.account for lesson in after.values()]
    assert LATENESS in [lesson["flow"] for lesson in bare.data("route")["lessons"]]
    assert bare.data("status")["satisfied"] == [done.slug]


@pytest.mark.lengthy
def test_one_call_revises_a_map_or_changes_nothing_and_a_draft_respects_it(bare):
    bare.rolling("draft")
    lessons = lessons_of(bare)
    late, buying = lesson_on(lessons, DEADLINE), lesson_on(lessons, "app/views.py#checkout_view")
    refunds = lesson_on(lessons, "app/refunds.py#refund_order")
    edits = ["--title", f"{late.slug}=Paging: who, # and when", "--drop", refunds.slug]
    edits += ["--merge", f"{late.slug}={buying.slug}", "--add", "app/money.py#discounted=Sales"]
    assert "no lesson `absent`" in refused(bare, "revise", *edits, "--drop", "absent")
    assert lessons_of(bare) == lessons

    assert bare.data("revise", *edits)["added"] == ["sales"]
    bare.rolling("draft")
    after = lessons_of(bare)
    assert after.keys() == lessons.keys() - {buying.slug, refunds.slug} | {"sales"}
    assert after[late.slug].title == "Paging: who, # and when"
    assert "app/views.py#checkout_view" in after[late.slug].account
    bare.rolling("open", "sales")
    assert "has been opened" in refused(bare, "revise", "--drop", "sales")


def test_an_authors_map_gets_a_detour_for_a_goal_and_is_not_edited(clone):
    app.create(clone, UNTESTED)
    clone.rolling("profile", "--course", "All", "--why", "I will be refunding orders")
    first = first_on_route(clone)
    assert first["slug"].startswith("detour-")
    assert first["functions"] == ["app/refunds.py#refund_order"]
    assert clone.git("status", "--porcelain") == ""
    assert "only its author" in refused(clone, "revise", "--drop", first["slug"])
    clone.rolling("profile", "--why", "To be useful by Friday")
    assert not any(lesson["detour"] for lesson in clone.data("lessons")["lessons"])


@pytest.mark.lengthy
def test_a_walkthrough_has_a_real_run_and_its_exercise_is_chosen_first(bare):
    # A function of five lines or fewer would give way to a hunt.
    guards = "    if late_by is None:\n        return None\n    late_by = abs(late_by)\n"
    alerts = bare.read("app/alerts.py").replace("    if late_by >", f"{guards}    if late_by >")
    bare.commit("Guard the deadline", {"app/alerts.py": alerts})
    bare.rolling("draft")
    bare.rolling("open", lesson_on(lessons_of(bare), DEADLINE).slug)
    told = bare.rolling("context", "lesson")
    assert "\n  handle_missed_deadline(late_by=9) -> 'paged: late'  app/alerts.py:1\n" in told
    assert "may take out: app/alerts.py:2-7." in told
    assert "one prediction" not in told  # The only call worth asking about is the exercise.
    saved = bare.rolling("account", "See `app/money.py#total`.\n## Rubric\n- Good.\n")
    assert "it is to rebuild `handle_missed_deadline`" in saved
    assert bare.data("begin")["function"] == DEADLINE


def test_a_no_to_predictions_is_remembered(clone):
    keys = "title: Totals\nregion: core\ndepth: working\nexercise: none"
    lesson = f"---\n{keys}\nflow: tests/test_money.py::test_total\n---\n`app/money.py#total`\n"
    app.create(clone, {".rolling/lessons/totals.md": lesson})
    clone.rolling("open", "totals")
    assert "first run `rolling trace --test" in clone.rolling("context", "lesson")
    assert app.ran(clone) == []
    clone.rolling("trace", "--test", "tests/test_money.py::test_total")
    assert "one prediction: what `total` returns" in clone.rolling("context", "lesson")
    clone.rolling("profile", "--prefers", "no predictions")
    assert "one prediction" not in clone.rolling("context", "lesson")


@pytest.mark.lengthy
def test_an_authors_draft_has_flows_which_check_and_prove_hold_to_the_code(bare):
    bare.run("rolling-map", "draft", "--no-run")
    bare.run("rolling-map", "draft", "--record")
    lessons = reader.read(bare.root / ".rolling").lessons
    assert not any("checkout_view`" in each.account and not each.flow for each in lessons.values())
    slug = lesson_on(lessons, DEADLINE).slug
    assert json.loads(bare.run("rolling-map", "check", "--json"))["problems"] == []

    def proven(code):
        return json.loads(bare.run("rolling-map", "prove", "--lesson", slug, "--json", code=code))

    assert [flow["holds"] for flow in proven(code=0)["flows"]] == [True]
    inlined = app.SOURCE["app/alerts.py"].replace('page("late")', '"paged: late"')
    bare.commit("Inline it", {"app/alerts.py": inlined})
    assert [flow["missing"] for flow in proven(code=1)["flows"]] == [["app/alerts.py#page"]]

    renamed = app.TESTS["tests/test_site.py"].replace("lateness", "tardiness")
    bare.write({"tests/test_site.py": renamed, "app/alerts.py": inlined.replace("grace", "slack")})
    said = bare.run("rolling-map", "check", code=1)
    assert "no test `test_lateness`" in said and "`app/alerts.py#grace` is not in the code" in said
