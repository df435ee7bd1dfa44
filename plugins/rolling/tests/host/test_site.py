"""The site as it is committed, and as the Pages workflow builds it."""

import os
import re
import subprocess
import sys

from browsing import DESKTOP, PHONE, lowest_contrast, visit
from playwright.sync_api import expect
from support import PROJECT

REFRESH = "site/ is out of date: run `.tools/venv/bin/python .ci/pages.py`"


def read(browser, file, width, scheme):
    """Check that a page displays well, and return what it copies, its transcript and links."""
    permissions = ["clipboard-read", "clipboard-write"]
    with visit(browser, file, width, color_scheme=scheme, permissions=permissions) as tab:
        screen = "phone" if width == PHONE else "desktop"
        for name, image in zip(("flow", "route"), tab.locator("img").all()):
            source, natural, shown = image.evaluate("e => [e.currentSrc, e.naturalWidth, e.width]")
            assert source == file.with_name(f"{name}-{screen}-{scheme}.png").as_uri()
            # A picture is not shrunk, so its text is as large as on the real page.
            assert shown == natural > 300
        assert tab.locator("img").count() == 2
        readme = (PROJECT / "README.md").read_text("utf-8")
        quoted = re.findall(r"(?s)```console\n(.*?)\n```", readme)
        assert tab.locator(".excerpt").all_text_contents() == quoted
        assert tab.inner_text("#versions") in readme
        assert lowest_contrast(tab) >= 4.5
        links = tab.locator("a").evaluate_all("all => all.map((a) => a.getAttribute('href'))")
        assert all(tab.locator(link).count() for link in links if link.startswith("#"))
        install = []
        for button in tab.locator("button").all():
            button.click()
            expect(button).to_have_text("Copied")
            install.append(tab.evaluate("navigator.clipboard.readText()"))
        return install, tab.inner_text("samp"), links


def commands(transcript):
    return re.findall(r"(?m)^\$ rolling \w+", transcript)


def test_the_site_fits_each_width_and_shows_what_the_demo_really_does(browser, tmp_path):
    built = tmp_path / "site/index.html"
    argv = [sys.executable, PROJECT / ".ci/pages.py", built.parent]
    subprocess.run(argv, env={**os.environ, "GITHUB_REPOSITORY": "acme/tutor"}, check=True)
    install, fresh, links = read(browser, built, DESKTOP, "light")
    unfilled, kept, _ = read(browser, PROJECT / "site/index.html", PHONE, "dark")

    assert install == [
        "/plugin marketplace add acme/tutor",
        "/plugin install rolling@rollingstart",
        "/rolling:start",
        "/rolling:ticket",
        "/plugin install rolling-author@rollingstart",
        "/rolling-author:init",
    ]
    tutorial, steps = [link.partition("/blob/HEAD/")[2] for link in links if "/blob/" in link]
    assert (PROJECT / tutorial).is_file()
    assert "/plugin install rallly@rollingstart" in (PROJECT / steps).read_text("utf-8")
    assert "https://github.com/acme/tutor" in links
    assert not re.search("OWNER|placeholder", built.read_text("utf-8"))
    assert unfilled[0] == "/plugin marketplace add OWNER/REPO"

    # The published copy is always fresh, so the committed one may lag in its wording alone.
    assert "$ rolling begin" in commands(fresh) and commands(kept) == commands(fresh), REFRESH
    for transcript in (fresh, kept):
        assert "test_fully_refunded" in transcript
        paths = re.findall(r"""(?<=[\s"'])/[\w.-]+/[\w./-]*""", transcript)
        assert paths and all(path.startswith("/tmp/demo/") for path in paths)
