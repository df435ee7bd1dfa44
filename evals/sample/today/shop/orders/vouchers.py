"""Money off an order."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Voucher:
    code: str
    cents: int = 0
    percent: int = 0


def discount(voucher, subtotal):
    """The cents that a voucher takes off. Part of a cent is the shop's to keep."""
    if voucher is None:
        return 0
    return min(subtotal, voucher.cents + subtotal * voucher.percent // 100)
