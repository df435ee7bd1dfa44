"""The page that `rolling status --html` writes, in Chromium."""

import random
import re

from browsing import DESKTOP, PHONE, lowest_contrast, page_of, visit
from mapped import OVERVIEW, lesson, write_map
from playwright.sync_api import expect

DETOUR = "See `shop/platform/db.py`.\n## Rubric\nOne transaction."
MARKUP = "</script></title><img src=x onerror=alert(1)> <b>&amp;</b>"

# For each line drawn: the lessons at its two ends, and whether it passes through any lesson.
LINES = """async () => {
  await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  const origin = document.querySelector(".map svg").getBoundingClientRect();
  const boxes = [...document.querySelectorAll(".lesson")]
    .map((e) => ({ ...e.getBoundingClientRect().toJSON(), slug: e.id.slice(7) }));
  return [...document.querySelectorAll(".map path:not([d=''])")].map((path) => {
    const at = (length, margin) => {
      const point = path.getPointAtLength(length), x = point.x + origin.x, y = point.y + origin.y;
      return boxes.find((b) => x > b.left - margin && x < b.right + margin
        && y > b.top && y < b.bottom)?.slug;
    };
    const length = path.getTotalLength();
    const crosses = [...Array(20).keys()].some((n) => at(length * n / 20, -1));
    return [at(0, 1), at(length, 7), crosses];
  });
}"""


def under_way(sample):
    sample.rolling("profile", "--course", "Generalist")
    for slug in ("setup", "how-changes-ship"):
        sample.rolling("skip", slug)
    return sample


def assert_graph(tab, clone, *more):
    edges = [[r, x["slug"]] for x in clone.data("lessons")["lessons"] for r in x["requires"]]
    if tab.viewport_size["width"] == PHONE:
        chosen = tab.get_attribute(".chosen", "id").removeprefix("lesson-")
        edges = [edge for edge in edges if chosen in edge]
    assert sorted(tab.evaluate(LINES)) == sorted([*edge, False] for edge in [*edges, *more])


def test_the_route_its_reasons_and_the_graph_at_each_width_and_in_each_scheme(browser, sample):
    file, route = page_of(under_way(sample)), sample.data("route")["lessons"]
    backgrounds = set()
    for width, scheme in ((DESKTOP, "light"), (PHONE, "dark")):
        with visit(browser, file, width, color_scheme=scheme) as tab:
            assert "2 of 10" in tab.inner_text("header")
            assert route[0]["reason"] in tab.inner_text(".now")
            assert tab.inner_text(".now .command code") == f"/rolling:next {route[0]['slug']}"
            ranks = [tab.inner_text(f"#lesson-{step['slug']} .sign") for step in route]
            assert ranks == [str(n + 1) for n in range(len(route))]
            for slug, word in (
                ("setup", "Done · Skipped"),
                ("stock", "Best taken later"),
                ("refunds", "Off your route"),
            ):
                assert tab.inner_text(f"#lesson-{slug} small") == word
            assert_graph(tab, sample)
            tab.click("#lesson-money summary")  # which moves every lesson below it
            assert_graph(tab, sample)
            assert lowest_contrast(tab) >= 4.5
            backgrounds.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_keyboard_reaches_every_lesson_follows_a_link_and_copies_a_command(browser, sample):
    permissions = ["clipboard-read", "clipboard-write"]
    with visit(browser, page_of(under_way(sample)), permissions=permissions) as tab:
        focused = "document.activeElement.closest('.lesson')?.id"
        lessons, reached = tab.locator(".lesson").count(), set()
        for _ in range(
            lessons + tab.locator(":is(nav, .top, .key) :is(a, button, summary):visible").count()
        ):
            tab.keyboard.press("Tab")
            reached.add(tab.evaluate(focused))
        assert len(reached - {None}) == lessons == len(sample.data("lessons")["lessons"])
        tab.focus("#lesson-stock summary")
        assert tab.locator("path.lit").count() == 2
        for key in ("Enter", "Tab", "Enter"):
            tab.keyboard.press(key)
        tab.locator("#lesson-carts summary:focus").wait_for()
        for key in ("Tab", "Enter"):
            tab.keyboard.press(key)
        tab.get_by_text("Copied").wait_for()
        assert tab.evaluate("navigator.clipboard.readText()") == "/rolling:next carts"


def test_the_whole_route_is_one_list_on_a_phone_and_back_returns_to_it(browser, sample):
    lessons = {x["slug"]: x for x in under_way(sample).data("lessons")["lessons"]}
    with visit(browser, page_of(sample), PHONE, has_touch=True) as tab:
        tab.tap(".ahead summary")
        links = tab.locator(".ahead a:visible").evaluate_all("all => all.map((a) => a.hash)")
        order = [sample.data("status")["next"], *(link.removeprefix("#lesson-") for link in links)]
        left = [slug for slug, x in lessons.items() if x["state"] in ("next", "ready", "waiting")]
        assert sorted(order) == sorted(left)
        assert all(order.index(w) < order.index(s) for s in left for w in lessons[s]["waits_on"])
        row = tab.locator(".ahead li:has([href='#lesson-stock'])")
        assert f'after "{lessons["carts"]["title"]}", but you can open it now' in row.inner_text()

        row.scroll_into_view_if_needed()
        before = tab.evaluate("scrollY")
        row.locator("a").tap()
        expect(tab.locator("#lesson-stock .command")).to_be_in_viewport()
        tab.tap("#lesson-stock a.from")
        expect(tab.locator("#lesson-carts .command")).to_be_in_viewport()
        tab.go_back()
        expect(tab.locator("#lesson-stock .command")).to_be_in_viewport()
        tab.go_back()
        expect(row).to_be_in_viewport()
        assert tab.evaluate("scrollY") == before


def test_an_open_lesson_names_only_the_command_that_copy_gives(browser, sample):
    under_way(sample).rolling("open", "stock")
    with visit(browser, page_of(sample), permissions=["clipboard-read", "clipboard-write"]) as tab:
        tab.click(".now button")
        tab.get_by_text("Copied").wait_for()
        assert tab.evaluate("navigator.clipboard.readText()") == "/rolling:next stock"
        for card in (".now", "#lesson-stock"):
            assert re.findall(r"/rolling:\w+", tab.text_content(card)) == ["/rolling:next"]


def test_on_a_phone_arrows_in_and_arrows_out_keep_apart(browser, clone):
    # Each of four lessons leads to each of four more, which no gutter has the room to draw.
    files = {f"lessons/a{n}.md": lesson("requires: [setup]") for n in range(4)}
    files |= {f"lessons/b{n}.md": lesson("requires: [a0, a1, a2, a3]") for n in range(4)}
    files |= {"lessons/b1.md": lesson("requires: [a0, a1, a2, a3]", depth="deep")}
    files |= {"lessons/c.md": lesson("requires: [b1]", depth="orientation")}
    write_map(clone.root / ".rolling", files)
    clone.commit("Add a map")
    with visit(browser, page_of(clone), PHONE, has_touch=True) as tab:
        tab.tap("#lesson-b1 summary")
        assert_graph(tab, clone)
        lefts = tab.locator("path.lit").evaluate_all("all => all.map((path) => path.getBBox().x)")
        lanes = {(start == "b1", x) for (start, _, _), x in zip(tab.evaluate(LINES), lefts)}
        (_, lane_in), (_, lane_out) = sorted(lanes)
        assert abs(lane_in - lane_out) >= 10


def test_the_key_explains_the_words_in_use_and_a_later_lesson_is_not_locked(browser, sample):
    under_way(sample).rolling("open", "money")
    sample.rolling("close")
    with visit(browser, page_of(sample)) as tab:
        key = dict(zip(*(tab.locator(f".key {part}").all_inner_texts() for part in ("dt", "dd"))))
        assert tab.inner_text("#lesson-money small").startswith("Done · Read")
        assert "walkthrough" in key["Read"] and "make changes" in key["Working"]
        assert "Solved" not in key
        assert "not locked" in key[tab.inner_text("#lesson-stock small")]
        tab.click("#lesson-stock summary")
        assert "you can open it now" in tab.inner_text("#lesson-stock")


def test_the_chosen_lesson_outlasts_scrolling_and_back_restores_the_focus(browser, sample):
    with visit(browser, page_of(under_way(sample))) as tab:
        link = tab.locator(".ahead a").first
        link.press("Enter")
        expect(tab.locator(f"{link.get_attribute('href')} summary")).to_be_focused()
        tab.go_back()
        expect(link).to_be_focused()

        tab.click("#lesson-stock summary")
        tab.mouse.wheel(0, -300)
        tab.hover("#lesson-setup")
        tab.click("h1")
        assert tab.get_attribute(".chosen", "id") == "lesson-stock"
        assert tab.locator("path.lit").count() == 2

        tab.click("#lesson-stock a.from")
        expect(tab.locator(".chosen")).to_have_id("lesson-carts")
        tab.go_back()
        expect(tab.locator("#lesson-stock a.from")).to_be_focused()
        expect(tab.locator(".chosen")).to_have_id("lesson-stock")


def test_work_under_way_has_its_mark_size_branch_and_way_to_finish(browser, sample):
    under_way(sample).rolling("ticket", "--title", "Blank names", "--path", "shop/orders/cart.py")
    with visit(browser, page_of(sample)) as tab:
        assert "your ticket" in tab.inner_text(".now").lower()
        assert tab.inner_text(".now h2") == "Blank names"
        assert tab.inner_text(".now .branch") == "Git branch: main"
    for words in (["cancel"], ["skip", "invoice-tax"], ["open", "invoice-tax"]):
        sample.rolling(*words)
    branch = sample.data("begin")["branch"]
    with visit(browser, page_of(sample)) as tab:
        marks = tab.inner_text("#lesson-invoice-tax small")
        assert marks == "In progress · Skipped before · Off your route · Small exercise"
        assert tab.inner_text(".now .branch") == f"Git branch: {branch}"
        assert tab.inner_text(".now .command code") == "/rolling:done"


def test_no_destination_then_detours_then_everything_done(browser, sample):
    with visit(browser, page_of(sample), java_script_enabled=False) as tab:
        assert tab.inner_text(".now .command") == "/rolling:start"
        assert "route" not in tab.inner_text(".map") and not tab.locator("progress").count()
        tab.click("#lesson-stock summary")
        assert "/rolling:next stock" in tab.inner_text("#lesson-stock")

    sample.rolling("profile", "--region", "billing=orientation")
    sample.rolling("open", "stock")
    for title in ("Locks", "Journals"):
        sample.rolling("detour", "--title", title, "--topic", "sql", stdin=DETOUR)
    with visit(browser, page_of(sample)) as tab:
        assert tab.inner_text(".now h2") == "Journals"
        assert tab.inner_text("#lesson-detour-locks small") == "Paused · Detour"
        assert tab.inner_text("#lesson-stock small") == "Paused · Off your route"
        assert_graph(tab, sample, ["stock", "detour-locks"], ["detour-locks", "detour-journals"])
        assert lowest_contrast(tab) >= 4.5

    sample.rolling("pause")
    text = sample.rolling("status")
    assert "Paused: detour-journals. /rolling:next resumes it.\nAfter that: invoices." in text
    assert "Reserving stock (paused, outside the destination)" in text

    for verb in (["resume"], ["close"], ["cancel"], ["close"], ["skip", "invoices"]):
        sample.rolling(*verb)
    with visit(browser, page_of(sample)) as tab:
        assert "reached your destination" in tab.inner_text(".now")
        assert "1 of 1" in tab.inner_text("header")
        assert tab.inner_text("#lesson-detour-journals small") == "Done · Read · Detour"


def test_text_from_maps_and_learners_stays_text(browser, clone):
    title = f"{MARKUP} {'W' * 300}"
    overview = OVERVIEW.replace("Shop", f"'{MARKUP}'").replace("the plumbing", f"`{MARKUP}`")
    odd = lesson(f"assumes: ['{MARKUP}']\ntopics: ['{MARKUP}']", "Unseen.", "platform")
    files = {"map.md": overview, "lessons/odd.md": odd.replace("A lesson", f"'{title}'")}
    write_map(clone.root / ".rolling", files)
    clone.commit("Add a map")
    clone.rolling("profile", "--region", "platform=deep", "--why", f'" {MARKUP}')
    for width in (PHONE, DESKTOP):
        with visit(browser, page_of(clone), width) as tab:
            tab.click("#lesson-odd summary")
            assert tab.title().startswith(MARKUP) and tab.inner_text("h1") == MARKUP
            assert tab.inner_text(".now h2") == tab.inner_text("#lesson-odd b") == title
            assert tab.inner_text("blockquote") == f'" {MARKUP}'
            assert tab.inner_text(".about code") == MARKUP
            assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 1)
            assert "Unseen." not in tab.content()


def test_the_policy_stops_any_other_script_and_any_request(browser, sample):
    with browser.new_page() as tab:
        tab.goto(page_of(sample).as_uri())
        stopped = tab.evaluate("""() => new Promise((done) => {
          const seen = [];
          document.addEventListener("securitypolicyviolation", (event) => {
            if (seen.push(event.effectiveDirective) === 2) done(seen.sort());
          });
          setTimeout(() => done(seen), 10000);
          document.body.appendChild(document.createElement("script")).text = "document.title = 1";
          new Image().src = "picture.png";
        })""")
        assert stopped == ["img-src", "script-src-elem"]


def test_five_hundred_lessons(browser, clone):
    pick, files = random.Random(1), {}
    for n in range(498):
        requires = ", ".join(f"l{k}" for k in pick.sample(range(max(0, n - 20), n), min(n, 1)))
        place = (
            pick.choice(["platform", "billing"]),
            pick.choice(["orientation", "working", "deep"]),
        )
        files[f"lessons/l{n}.md"] = lesson(f"requires: [{requires}]", "The account.", *place)
    write_map(clone.root / ".rolling", files)
    clone.commit("Add a map")
    clone.rolling("profile", "--course", "Generalist")
    with visit(browser, page_of(clone)) as tab:
        assert tab.locator(".lesson").count() == 500
        assert_graph(tab, clone)
