"""The small pieces of HTML that each part of the page is made of."""

from __future__ import annotations

import html
import re
from urllib.parse import quote

from rolling.masking import mask


def escape(text: str) -> str:
    """Mask and escape a text. Every text comes through here, since the page may be shared."""
    return html.escape(mask(text))


def prose(text: str) -> str:
    """Escape a text, set what is in backticks as code, and let long paths wrap at a slash."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", escape(text).replace("/", "/<wbr>"))


def code(text: str) -> str:
    """Escape a name or a path, and set it as code."""
    return tag("code", escape(text))


def tag(name: str, markup: str, css_class: str = "") -> str:
    """Wrap markup in an element, or return nothing if it is empty."""
    attribute = f' class="{css_class}"' if css_class else ""
    return f"<{name}{attribute}>{markup}</{name}>" if markup else ""


def section(anchor: str, heading: str, introduction: str, body: str) -> str:
    """Return a part of the page, to which a link can move the focus."""
    opening = tag("h2", heading) + tag("p", introduction, "lead")
    return f'<section id="{anchor}" tabindex="-1">{opening}{body}</section>'


def definitions(markup_by_label: dict[str, str]) -> str:
    """Return a list of labelled facts, without those that are empty."""
    rows = [f"<dt>{label}</dt><dd>{text}</dd>" for label, text in markup_by_label.items() if text]
    return tag("dl", "".join(rows))


def copyable(line: str) -> str:
    """Return a line to type, with a button that copies it."""
    return f'<p class="command">{code(line)} <button hidden aria-live="polite">Copy</button></p>'


def element_id(kind: str, slug: str) -> str:
    """Return the id of a lesson's card, of its flow or of its notes."""
    return f"{kind}-{quote(slug, safe='', errors='replace')}"
