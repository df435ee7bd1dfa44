"""Pages in a real browser, and the checks that every page of ours should pass."""

import shutil
from contextlib import contextmanager

from support import lacking

PHONE, DESKTOP = 360, 1280

# Each text's colour against the first opaque background behind it, as WCAG measures contrast.
_LOWEST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((c) => c / 255)
    .map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, n) => sum + c * [0.2126, 0.7152, 0.0722][n], 0.05);
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour.startsWith("rgba") ? behind(e.parentElement) : colour;
  };
  const worded = [...document.querySelectorAll("body :not(script)")]
    .filter((e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim()));
  const ratios = worded.map((e) => light(getComputedStyle(e).color) / light(behind(e)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@contextmanager
def chromium():
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        try:
            which = {"executable_path": path} if path else {"channel": "chrome"}
            browser = playwright.chromium.launch(**which)
        except Error as error:
            lacking(f"Chromium or Chrome ({error.message.splitlines()[0]})")
        yield browser


def page_of(clone):
    """Write a clone's progress page, and return its file."""
    file = clone.root.parent / "progress.html"
    clone.rolling("status", "--html", file)
    return file


@contextmanager
def visit(browser, file, width=DESKTOP, **options):
    """The page must raise no error, ask for nothing outside its folder, and fit the width."""
    with browser.new_context(viewport={"width": width, "height": 800}, **options) as context:
        context.set_offline(True)
        tab, faults, requests = context.new_page(), [], []
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(file.as_uri())
        yield tab
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        assert not faults
        assert all(url.startswith(file.parent.as_uri()) for url in requests), requests


def lowest_contrast(tab):
    return tab.evaluate(_LOWEST_CONTRAST)
