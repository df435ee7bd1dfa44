"""The learner's progress as one self-contained page."""

from __future__ import annotations

import html

from rolling.tutoring.progress import Progress

MARK = '<meta name="generator" content="Rolling Start">'  # only such a file is ever replaced


def render(progress: Progress) -> str:
    return f'<!doctype html><meta charset="utf-8">{MARK}<pre>{html.escape(progress.text())}</pre>'
