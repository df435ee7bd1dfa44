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

from playwright.sync_api import sync_playwright

PROJECT = Path(__file__).resolve().parents[1]
SITE = PROJECT / "site"
PLACEHOLDER = "OWNER/REPO"
_STYLES = {"# ": "i", "$ ": "b"}  # the demo's remarks, and its commands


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


def photograph(demo: Path, into: Path) -> None:
    page = demo / "progress.html"
    subprocess.run(
        [PROJECT / "plugins/rolling/bin/rolling", "status", "--html", page],
        cwd=demo / "shop",
        env={"PATH": os.environ["PATH"], "CLAUDE_CONFIG_DIR": str(demo / "config")},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, channel="chrome")
        tab = browser.new_page(viewport={"width": 1280, "height": 1036})
        tab.goto(page.as_uri())
        tab.screenshot(path=into / "progress-light.png")
        tab.emulate_media(color_scheme="dark")
        tab.screenshot(path=into / "progress-dark.png")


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
        photograph(demo, into)
    page = re.sub("(?<=<samp>).*(?=</samp>)", lambda _: text, page, flags=re.S)
    (into / "index.html").write_text(page, "utf-8")


if __name__ == "__main__":
    main()
