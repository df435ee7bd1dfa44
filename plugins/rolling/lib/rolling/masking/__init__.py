"""Masks the secrets in text that is stored, shown to a model or exported.

A secret is found in three ways: by its own shape, by the name that it is given, and by being a
value that this clone or this environment keeps secret. Each takes linear time. Never mask a command
that is yet to be run, or a file of the user's.
"""

from __future__ import annotations

from typing import Any

from rolling.masking import known, named, shapes

MASKED = "[masked]"


def mask(text: str) -> str:
    """Return the text with `[masked]` in place of each secret. Call it before cutting a text."""
    spans = sorted([*shapes.find(text), *named.find(text), *known.find(text)])
    if not spans:
        return text
    parts: list[str] = []
    position = 0
    for start, end in spans:
        # Secrets that overlap or touch share one mask.
        if start > position or not parts:
            parts += [text[position:start], MASKED]
        position = max(position, end)
    return "".join(parts) + text[position:]


def mask_data(data: Any) -> Any:
    """Mask each string in data before it is serialised. Masking JSON text could make it invalid."""
    if isinstance(data, str):
        return mask(data)
    if isinstance(data, dict):
        return {key: mask_data(value) for key, value in data.items()}
    if isinstance(data, (list, tuple)):
        return [mask_data(item) for item in data]
    return data
