"""What the shop sells."""

from dataclasses import dataclass

from shop.platform.errors import ShopError

SELECT = "SELECT sku, name, price, tax_class FROM products"


@dataclass(frozen=True)
class Product:
    sku: str
    name: str
    price: int  # cents, before tax
    tax_class: str = "standard"


def get(connection, sku):
    row = connection.execute(f"{SELECT} WHERE sku = ?", (sku,)).fetchone()
    if row is None:
        raise ShopError(f"We do not sell {sku}")
    return Product(*row)


def set_price(connection, sku, price):
    with connection:
        connection.execute("UPDATE products SET price = ? WHERE sku = ?", (price, sku))


def search(connection, query):
    """The products that match what a customer typed, in order of name."""
    words = query.casefold().split()
    products = [Product(*row) for row in connection.execute(f"{SELECT} ORDER BY name")]
    return [p for p in products if all(word in p.name.casefold() for word in words)]
