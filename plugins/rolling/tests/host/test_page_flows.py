"""The page's sequence diagrams and its notebook, in Chromium."""

import app
import pytest
import tiny
from browsing import DESKTOP, PHONE, lowest_contrast, page_of, visit
from frozen import state_of
from playwright.sync_api import expect

from rolling.git.repo import Repo
from rolling.learner import notebook
from rolling.learner.notebook import FlowStep, Note, NoteKind
from rolling.tutor.notebook.versions import CodeVersion

MARKUP = "</pre></script><img src=x onerror=alert(1)> &amp;"
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
VIEW = "app/views.py#deadline_view"
HANDLER = "app/alerts.py#handle_missed_deadline"
GRACE = "app/alerts.py#grace"
PAGE = "app/alerts.py#page"
STEPS = {VIEW: 0, HANDLER: 1, GRACE: 2, PAGE: 2}

# For each step: the lanes in which its arrow begins and ends, by what is on the screen.
ARROWS = """(flow) => {
  const lanes = [...flow.querySelectorAll(".lanes > span")];
  const at = (x) => lanes.find((e) => e.getBoundingClientRect().right > x).firstChild.innerText;
  return [...flow.querySelectorAll(".arrow")].map((arrow) => {
    const { left, right } = arrow.getBoundingClientRect();
    return arrow.matches(".back") ? [at(right), at(left)] : [at(left), at(right)];
  });
}"""


def flow_keys(steps, test="tests/test_site.py::test_lateness"):
    return f"flow: {test}\nsteps:\n" + "".join(f"  - {d} {each}\n" for each, d in steps.items())


def lesson_file(steps):
    return tiny.map_files(lesson=flow_keys(steps))[tiny.LESSON]


def names(flow):
    return flow.locator(".label code").all_text_contents()


def keep(clone, title, text, cites, **facts):
    digests = CodeVersion(Repo.find(clone.root)).digests(cites)
    note = Note(title, text, commit=clone.git("rev-parse", "HEAD"), cites=digests, **facts)
    notebook.add(state_of(clone) / notebook.FILE, [note])


def keep_flow(clone, steps):
    text = notebook.as_list(FlowStep(*step) for step in steps.items())
    keep(clone, "Lateness", f"{text}\n\nAsk Ada.", steps, kind=NoteKind.FLOW, lesson="doubling")


def test_a_recorded_flow_is_drawn_and_the_keyboard_reaches_each_steps_code(browser, clone):
    alerts = app.SOURCE["app/alerts.py"].replace("return 5", f"return 5  # {MARKUP} {TOKEN}\n")
    lesson = tiny.map_files(lesson="flow: tests/test_site.py::test_lateness")[tiny.LESSON]
    app.create(clone, {"app/alerts.py": alerts, tiny.LESSON: lesson})
    clone.rolling("trace", "--all")
    clone.rolling("profile", "--course", "All")
    file = page_of(clone)
    assert TOKEN not in file.read_text()
    for width, scheme in ((DESKTOP, "light"), (PHONE, "dark")):
        with visit(browser, file, width, color_scheme=scheme) as tab:
            flow = tab.locator("#flow-doubling")
            assert names(flow) == ["deadline_view", "handle_missed_deadline", "grace", "page"]
            within = ["alerts.py", "alerts.py"]
            arrows = [["Test", "views.py"], ["views.py", "alerts.py"], within, within]
            assert flow.evaluate(ARROWS) == arrows
            spoken = flow.get_by_role("listitem").nth(3).aria_snapshot()
            assert "in app/alerts.py, called by handle_missed_deadline" in spoken

            tab.locator(".now").get_by_role("link", name="See its flow").press("Enter")
            # The page moves the focus once the address has changed, which is a moment later.
            expect(flow.locator("> summary")).to_be_focused()
            for key in ("Tab", "Tab", "Tab", "Enter"):
                tab.keyboard.press(key)
            source = flow.locator(".source:visible")
            assert source.locator(".command code").inner_text() == "app/alerts.py:7"
            listing = ["7\n8", f"def grace():\n    return 5  # {MARKUP} [masked]"]
            assert source.locator("pre").all_inner_texts() == listing
            href = source.get_by_role("link").get_attribute("href")
            assert href == (clone.root.resolve() / "app/alerts.py").as_uri()
            assert lowest_contrast(tab) >= 4.5


def test_a_long_flow_with_no_recorded_order_fits_a_phone_and_needs_no_script(browser, clone):
    files = {f"web/part{n}.js": f"function step{n}() {{\n  return 1;\n}}\n" for n in range(45)}
    steps = {f"web/part{n}.js#step{n}": min(n, 1 + n % 2) for n in range(45)}
    app.create(clone, {**files, tiny.LESSON: lesson_file(steps)})
    with visit(browser, page_of(clone), PHONE, java_script_enabled=False) as tab:
        tab.click("#flow-doubling > summary")
        flow = tab.locator("#flow-doubling")
        assert len(names(flow)) == 40 and names(flow)[-1] == "step44"
        caption = flow.locator(".caption").first.inner_text()
        assert "5 deeper steps" in caption and "read from the source" in caption
        flow.locator(".label").last.click()
        expect(flow.get_by_text("function step44()")).to_be_visible()


def test_the_notebook_marks_what_is_stale_and_names_the_commit(browser, clone):
    app.create(clone)
    clone.rolling("profile", "--course", "All")
    (clone.root.parent / "outside.py").write_text("def private():\n    return 'not for the page'\n")
    keep_flow(clone, {**STEPS, "../outside.py#private": 1})
    keep(clone, MARKUP, f"`total` adds.\n{MARKUP}\n```\n{MARKUP}\n```", ["app/money.py#total"])
    longer = app.SOURCE["app/alerts.py"].replace("return 5", "return 6")
    commit = clone.commit("Wait <b>longer</b>", {"app/alerts.py": longer})
    with visit(browser, page_of(clone), PHONE, color_scheme="dark") as tab:
        assert "1 stale" in tab.inner_text("nav")
        fresh = tab.locator(".entry:not(.stale)")
        assert fresh.locator("h4").inner_text() == fresh.locator("pre").inner_text() == MARKUP
        assert fresh.locator(".text").inner_text() == f"total adds.\n{MARKUP}"
        assert "total in app/money.py:1" in fresh.inner_text()

        tab.click("#notebook .lead a")
        stale = tab.locator(".entry.stale")
        expect(stale).to_be_focused()
        assert stale.locator("h4").inner_text() == "Lateness Stale"
        assert stale.locator(".text").inner_text() == "Ask Ada."
        assert f"grace has changed.\n{commit[:7]} Wait <b>longer</b>" in stale.inner_text()
        assert stale.locator(".label:has(mark) code").all_text_contents() == ["grace"]
        assert "not for the page" not in tab.content()
        assert lowest_contrast(tab) >= 4.5


@pytest.mark.lengthy
def test_what_a_taken_out_function_calls_is_hidden_even_at_home(browser, clone):
    # In the second lesson it counts as a helper, so its calls are listed as its caller's.
    through_helper = lesson_file({VIEW: 0, GRACE: 1, PAGE: 1})
    app.create(clone, {tiny.LESSON: lesson_file(STEPS), ".rolling/lessons/two.md": through_helper})
    clone.rolling("open", "doubling")
    keep_flow(clone, STEPS)
    clone.rolling("begin", "--rebuild", HANDLER)
    assert "grace" not in page_of(clone).read_text()
    clone.rolling("pause")
    with visit(browser, page_of(clone)) as tab:
        assert "grace" not in tab.content() and "paged" not in tab.content()
        for flow in (tab.locator("#flow-doubling"), tab.locator(".entry")):
            assert names(flow) == ["deadline_view", "handle_missed_deadline"]
            assert flow.locator(".label mark").text_content() == "Your exercise"
        assert names(tab.locator("#flow-two")) == ["deadline_view"]
    for verb in ("resume", "cancel"):
        clone.rolling(verb)
    assert "late_by &gt; grace()" in page_of(clone).read_text()


@pytest.mark.lengthy
def test_flows_through_the_files_of_a_real_change_are_hidden(browser, clone):
    others = {
        "half.py": "def half(n):\n    return n / 2\n",
        ".rolling/lessons/same.md": lesson_file({"calc.py#double": 0}),
        ".rolling/lessons/apart.md": lesson_file({"half.py#half": 0}),
    }
    tiny.quick(clone, later=others)
    assert "return n * 2" in page_of(clone).read_text()
    for verb in ("begin", "pause"):
        clone.rolling(verb)
    with visit(browser, page_of(clone)) as tab:
        assert "return n * 2" not in tab.content()
        assert "hidden until your exercise is over" in tab.text_content("#flow-same")
        assert names(tab.locator("#flow-apart")) == ["half"]
