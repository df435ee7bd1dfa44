"""The notebook: what goes into it, when an entry goes stale, and what an exercise keeps out."""

import json

import app
import hooked
import pytest
import tiny
from frozen import state_of
from support import Clone

MONEY = "app/money.py"
SOURCE = app.SOURCE[MONEY]
DEARER = SOURCE.replace("len(item)", "2 * len(item)")
BUYING = "tests/test_site.py::test_buying"


@pytest.fixture
def shop(clone):
    return app.create(clone)


def entries(clone):
    return clone.data("notebook")["entries"]


def texts(clone):
    return [entry["text"] for entry in entries(clone)]


def commits(entry):
    return [commit["id"] for change in entry["changes"] for commit in change["commits"]]


def file_of(clone):
    return state_of(clone) / "notebook.md"


def test_an_entry_is_kept_once_and_needs_no_map(clone):
    clone.commit("Begin", {MONEY: SOURCE})
    assert entries(clone) == []
    clone.rolling("notebook", "--add", "Prices go by length.")
    assert "already" in clone.rolling("notebook", "--add", stdin="Prices go\nby length.\n")
    assert "no text" in clone.rolling("notebook", "--add", " ", code=1)
    (entry,) = entries(clone)
    assert (entry["text"], entry["lesson"], entry["stale"]) == ("Prices go by length.", None, False)
    assert file_of(clone).read_text().count("Prices") == 1


def test_citations_are_found_however_they_are_written(clone):
    cart = "class Cart:\n    def add(self):\n        return 1\n"
    clone.commit("Begin", {MONEY: SOURCE, "app/(shop)/cart.py": cart})
    text = "See (money.py#total), `app/money.py:11`, app/(shop)/cart.py#add. Not money.py#nope?"
    reply = clone.data("notebook", "--add", text)
    assert set(reply["entries"][0]["cites"]) == {
        f"{MONEY}#total",
        f"{MONEY}#price",
        "app/(shop)/cart.py#Cart.add",
    }
    assert [fault.split()[0] for fault in reply["unresolved"]] == ["money.py#nope?"]


def test_a_name_that_several_files_have_goes_by_the_symbol_or_the_ticket(clone):
    clone.commit("Begin", {MONEY: SOURCE, "old/money.py": "def fee():\n    return 1\n"})
    reply = clone.data("notebook", "--add", "money.py#fee and money.py:2")
    assert reply["entries"][0]["cites"] == ["old/money.py#fee"]
    assert reply["unresolved"] == [f"money.py:2 may be any of {MONEY}, old/money.py"]
    clone.rolling("ticket", "--title", "Totals", "--path", MONEY)
    clone.rolling("note", "money.py:2 starts from zero.")
    assert entries(clone)[1]["cites"] == [f"{MONEY}#total"]


def test_an_entry_goes_stale_with_its_function_and_names_the_commits(shop):
    text = f"A price is a length ({MONEY}:11)."
    shop.rolling("notebook", "--add", text)
    shop.commit("Move it down", {MONEY: "import os\n\n\n" + SOURCE.replace("- 10", "- 20")})
    assert not entries(shop)[0]["stale"]

    shop.write({MONEY: DEARER})
    (change,) = entries(shop)[0]["changes"]
    assert (change["commits"], change["uncommitted"]) == ([], True)
    first = shop.commit("Double the prices")
    shop.commit("Another function", {MONEY: DEARER.replace("> 100", "> 50")})
    second = shop.commit("Treble the prices", {MONEY: DEARER.replace("2 *", "3 *")})
    (entry,) = entries(shop)
    assert entry["stale"] and commits(entry) == [second, first]
    for command in (["notebook"], ["status"], ["context", "status"]):
        said = shop.rolling(*command)
        assert f'{first[:7]} ("Double the prices"' in said and "A price is a length" in said

    shop.rolling("notebook", "--add", text)
    assert [entry["stale"] for entry in entries(shop)] == [False]
    deleting = shop.commit("Drop money", {MONEY: None})
    (entry,) = entries(shop)
    assert entry["changes"][0]["gone"] and commits(entry) == [deleting]


def test_a_merged_branch_is_named_by_its_own_commit(shop):
    shop.git("switch", "-qc", "side")
    dearer = shop.commit("Double the prices", {MONEY: DEARER})
    shop.git("switch", "-q", "main")
    shop.commit("Another function", {MONEY: SOURCE.replace("> 100", "> 50")})
    shop.rolling("notebook", "--add", f"{MONEY}#price")
    shop.git("merge", "-q", "--no-edit", "side")
    assert commits(entries(shop)[0]) == [dearer]


@pytest.mark.lengthy
def test_a_trace_leaves_its_flow_once_and_without_the_middleware(shop):
    shop.rolling("trace", "--about", "checkout view")
    shop.rolling("trace", "--test", BUYING)
    (entry,) = entries(shop)
    assert entry["title"] == "Flow: checkout view"
    assert entry["cites"] == ["app/views.py#checkout_view", f"{MONEY}#total", f"{MONEY}#price"]
    assert f"    - `price` ({MONEY}:10)" in shop.rolling("notebook")

    shop.commit("Inline the price", {MONEY: SOURCE.replace("price(item)\n", "len(item)\n", 1)})
    assert entries(shop)[0]["stale"]
    shop.rolling("trace", "--test", BUYING)
    (entry,) = entries(shop)
    assert (entry["title"], entry["stale"]) == ("Flow: checkout view", False)
    assert entry["cites"] == ["app/views.py#checkout_view", f"{MONEY}#total"]


@pytest.mark.lengthy
def test_a_ticket_leaves_its_findings_and_the_way_to_its_change(shop):
    shop.rolling("trace", "--all")
    slug = shop.data("ticket", "--title", "Dearer tea", "--path", MONEY)["lesson"]
    shop.write({MONEY: DEARER})
    shop.rolling("note", "Gave a hint about lengths.")
    shop.rolling("note", f"{MONEY}:11 has a bare number.")
    shop.rolling("close")
    shop.commit("Double the prices")
    finding, flow = entries(shop)
    assert (finding["kind"], finding["text"]) == ("finding", f"{MONEY}:11 has a bare number.")
    assert flow["cites"] == [f"{MONEY}#total", f"{MONEY}#price"]
    assert [(each["lesson"], each["stale"]) for each in (finding, flow)] == [(slug, False)] * 2


@pytest.mark.lengthy
def test_the_answer_waits_for_the_end_of_the_exercise(clone):
    tiny.begun(clone)
    clone.rolling("notebook", "--add", "calc.py:2 is where to look.")
    assert "exercise is over" in clone.rolling("notebook", "--add", "It is `return n*2`.")
    clone.rolling("note", "The reference multiplies.")
    clone.rolling("pause")
    clone.rolling("export", clone.root.parent / "out.json")
    exported = json.loads((clone.root.parent / "out.json").read_text())["files"]["notebook.md"]
    for text in (file_of(clone).read_text(), clone.rolling("status"), exported):
        assert "where to look" in text and "n*2" not in text and "multiplies" not in text

    clone.rolling("resume")
    clone.write({"calc.py": "def double(n):\n    return n + n\n"})
    assert [entry["stale"] for entry in entries(clone)] == [False]
    clone.rolling("close")
    assert texts(clone)[1:] == [
        "It is `return n*2`.",
        "The reference multiplies.",
        "The lesson is about `calc.py#double`.",
    ]
    assert {(entry["lesson"], entry["stale"]) for entry in entries(clone)} == {("doubling", False)}


def test_a_cancelled_exercise_is_over_too(clone):
    tiny.begun(clone)
    clone.rolling("note", "It wants a test of zero.")
    clone.rolling("cancel")
    assert texts(clone) == ["It wants a test of zero."]


@pytest.mark.lengthy
def test_the_fix_is_not_named_while_it_is_the_exercise(clone):
    tiny.quick(clone)
    clone.git("switch", "-q", "--detach", f"{clone.fix}^")
    clone.rolling("notebook", "--add", "calc.py#double adds.")
    clone.git("switch", "-q", "main")
    clone.rolling("begin")
    assert commits(entries(clone)[0]) == []
    clone.rolling("cancel")
    assert commits(entries(clone)[0]) == [clone.fix]


@pytest.mark.lengthy
def test_a_stub_is_no_change_and_hides_what_the_function_called(clone):
    lesson = tiny.map_files(lesson=f"flow: {BUYING}")[tiny.LESSON]
    app.create(clone, {tiny.LESSON: lesson})
    clone.rolling("trace", "--test", BUYING)
    clone.rolling("open", "doubling")
    clone.rolling("begin", "--rebuild", f"{MONEY}#total")
    (entry,) = entries(clone)
    assert not entry["stale"]
    assert "total" in entry["text"] and "price" not in json.dumps(entry)
    clone.rolling("close")
    assert [(each["lesson"], len(each["cites"])) for each in entries(clone)] == [("doubling", 3)]


def test_what_a_person_typed_is_kept_and_goes_stale_too(shop):
    shop.rolling("notebook", "--add", "First.")
    typed = file_of(shop).read_bytes() + f"## Mine\nSee {MONEY}#price, caf\u00e9".encode()
    edited = b"\xef\xbb\xbf" + typed.replace(b"\n", b"\r\n")
    file_of(shop).write_bytes(edited)
    shop.rolling("notebook", "--add", "Last.")
    dearer = shop.commit("Double the prices", {MONEY: DEARER})
    assert texts(shop) == ["First.", f"See {MONEY}#price, caf\u00e9", "Last."]
    assert [commits(entry) for entry in entries(shop)] == [[], [dearer], []]
    assert file_of(shop).read_bytes().startswith(edited)


def test_a_notebook_in_another_encoding_stops_nothing_and_loses_nothing(shop):
    shop.rolling("notebook", "--add", "First.")
    text = file_of(shop).read_text()
    file_of(shop).write_text(text, "utf-16")
    assert "is not UTF-8" in shop.rolling("notebook", "--add", "Second.", code=1)
    assert "is not UTF-8" in shop.rolling("status")
    file_of(shop).write_text(text)
    assert texts(shop) == ["First.", "Second."]


def test_it_travels_with_an_export_but_never_to_the_author(shop, tmp_path):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    shop.commit("A commit of one's own", {"mine": "1"})
    shop.rolling("notebook", "--add", f"{MONEY}#price needs {secret}")
    shop.rolling("export", tmp_path / "author.json", "--for-author")
    shop.rolling("export", tmp_path / "all.json")
    assert "price" not in (tmp_path / "author.json").read_text()
    assert secret not in (tmp_path / "all.json").read_text() + file_of(shop).read_text()

    other = app.create(Clone.init(tmp_path / "other"))
    other.rolling("notebook", "--add", "Already here.")
    dearer = other.commit("Double the prices", {MONEY: DEARER})
    other.rolling("import", tmp_path / "all.json")
    assert "0 files" in other.rolling("import", tmp_path / "all.json")
    assert texts(other) == ["Already here.", f"{MONEY}#price needs [masked]"]
    assert commits(entries(other)[1]) == [dearer]


def test_the_notebook_needs_no_prompt_after_a_skill_that_leads_to_it(clone):
    tutor, other = hooked.mapped(clone)
    assert [tutor.bash(f"rolling {verb}") for verb in ("status", "notebook")] == ["allow"] * 2
    assert other.bash("rolling notebook") is None
    other.type("trace")
    assert other.bash("rolling notebook --add 'See shop/cart.py#add'") == "allow"
