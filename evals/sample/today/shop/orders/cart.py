"""What a customer means to buy. It lives in memory and reserves nothing."""

from dataclasses import dataclass

from shop.orders.catalog import Product
from shop.platform.errors import ShopError


@dataclass(frozen=True)
class Line:
    product: Product
    quantity: int

    @property
    def amount(self):
        return self.product.price * self.quantity


class Cart:
    def __init__(self):
        self._lines = {}

    def add(self, product, quantity=1):
        if quantity < 1:
            raise ShopError("The quantity must be at least 1")
        if product.sku in self._lines:
            quantity += self._lines[product.sku].quantity
        self._lines[product.sku] = Line(product, quantity)

    def remove(self, sku):
        self._lines.pop(sku, None)

    @property
    def lines(self):
        return list(self._lines.values())

    @property
    def subtotal(self):
        return sum(line.amount for line in self.lines)
