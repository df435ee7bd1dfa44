"""Amounts are whole cents. They become text only at the edges, through this module."""

import re

from shop.platform.errors import ShopError


def parse(text):
    """The cents in an amount as a person types it, such as 12, 12.5 or 12.50."""
    match = re.fullmatch(r"(\d+)(?:\.(\d{1,2}))?", text.strip())
    if not match:
        raise ShopError(f"{text!r} is not an amount")
    return int(match[1]) * 100 + int((match[2] or "").ljust(2, "0"))


def display(cents):
    """An amount as it is printed for customers."""
    sign = "-" if cents < 0 else ""
    whole, rest = divmod(abs(cents), 100)
    return f"{sign}{whole:,}.{rest:02}"


def instalments(cents, count):
    """An amount as that many payments, the larger ones first."""
    if count < 1:
        raise ShopError("There must be at least one payment")
    share, extra = divmod(cents, count)
    return [share + 1] * extra + [share] * (count - extra)
