"""Pages in a real browser, and the checks that every page of ours should pass."""

import shutil
from contextlib import contextmanager

from support import lacking

PHONE, DESKTOP = 360, 1280

# This compares each text's colour with the first opaque background behind it, as WCAG does.
_LOWEST_CONTRAST = """() => {
  const linear = (value) => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  const luminance = (colour) => {
    const [red, green, blue] = colour.match(/[\\d.]+/g).map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const background = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour.startsWith("rgba") ? background(element.parentElement) : colour;
  };
  const contrast = (element) => {
    const front = luminance(getComputedStyle(element).color) + 0.05;
    const back = luminance(background(element)) + 0.05;
    return Math.max(front / back, back / front);
  };
  const isText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
  const elements = [...document.querySelectorAll("body :not(script)")];
  const withText = elements.filter((element) => [...element.childNodes].some(isText));
  return Math.min(...withText.map(contrast));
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
    """Open a page, and check that it fits, raises no error and asks only for its own files."""
    with browser.new_context(viewport={"width": width, "height": 800}, **options) as context:
        context.set_offline(True)
        tab = context.new_page()
        faults = []
        requests = []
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
