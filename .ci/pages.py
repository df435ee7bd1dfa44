"""Build the site around a fresh run of the demo: its transcript, and its progress page as pictures.

With no folder, the copy in site/ is brought up to date. Run it with .tools/venv/bin/python.
"""

from __future__ import annotations

import argparse
import html
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal

from playwright.sync_api import sync_playwright

PROJECT = Path(__file__).resolve().parents[1]
SITE = PROJECT / "site"
PLACEHOLDER = "OWNER/REPO"
# The demo's headings, remarks, commands and edits begin with these.
_STYLES = {"==": "strong", "# ": "i", "$ ": "b", "+ ": "ins"}
# The page is laid out anew for a phone, since a wide picture would shrink beyond reading.
_WIDTHS = {"phone": 360, "desktop": 1000}
_SCHEMES: tuple[Literal["light", "dark"], ...] = ("light", "dark")
_FLOW = "delivery cost with a voucher"
_REGION = "Giving money back"


def transcript(folder: Path) -> str:
    """Return what the demo prints, with this machine's two folders given general names."""
    argv = [sys.executable, "-m", "evals.demo", str(folder)]
    output = subprocess.check_output(argv, cwd=PROJECT, stderr=subprocess.STDOUT, encoding="utf-8")
    return output.replace(str(folder), "/tmp/demo").replace(str(PROJECT), "~/rolling-start")


def marked_up(text: str) -> str:
    lines = []
    for line in html.escape(text.strip(), quote=False).splitlines():
        tag = _STYLES.get(line[:2])
        lines.append(f"<{tag}>{line}</{tag}>" if tag else line)
    return "\n".join(lines)


def write_progress_page(demo: Path) -> Path:
    page = demo / "progress.html"
    subprocess.run(
        [PROJECT / "plugins/rolling/bin/rolling", "status", "--html", page],
        cwd=demo / "shop",
        env={"PATH": os.environ["PATH"], "CLAUDE_CONFIG_DIR": str(demo / "config")},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return page


def photograph(page: Path, into: Path) -> None:
    """Save pictures of a flow and of the route, for each screen and colour scheme."""
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, channel="chrome")
        for screen, width in _WIDTHS.items():
            tab = browser.new_page(viewport={"width": width, "height": 900}, device_scale_factor=2)
            tab.goto(page.as_uri())
            flow = tab.locator(".entry", has_text=_FLOW)
            flow.locator(".flow > summary").click()
            tab.mouse.move(0, 0)  # A step under the pointer would be shaded.
            route = tab.locator(".region", has_text=_REGION)
            for scheme in _SCHEMES:
                tab.emulate_media(color_scheme=scheme)
                flow.screenshot(path=into / f"flow-{screen}-{scheme}.png")
                route.screenshot(path=into / f"route-{screen}-{scheme}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SITE)
    into = parser.parse_args().folder.resolve()
    page = (SITE / "index.html").read_text("utf-8")
    if into != SITE:
        repository = os.environ.get("GITHUB_REPOSITORY")
        if not repository:
            parser.error(f"set GITHUB_REPOSITORY to the {PLACEHOLDER} that the site is for")
        page = re.sub('<p class="unpublished">.*?</p>\n', "", page, flags=re.S)
        page = page.replace(f"<mark>{PLACEHOLDER}</mark>", PLACEHOLDER)
        page = page.replace(PLACEHOLDER, html.escape(repository))
        shutil.copytree(SITE, into, dirs_exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        demo = Path(temporary).resolve()
        text = marked_up(transcript(demo))
        photograph(write_progress_page(demo), into)
    page = re.sub("(?<=<samp>).*(?=</samp>)", lambda _: text, page, flags=re.S)
    (into / "index.html").write_text(page, "utf-8")


if __name__ == "__main__":
    main()
