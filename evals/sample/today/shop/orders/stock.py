"""How many of each product are on the shelves."""

from shop.platform.errors import ShopError


def on_hand(connection, sku):
    row = connection.execute("SELECT on_hand FROM products WHERE sku = ?", (sku,)).fetchone()
    return row["on_hand"] if row else 0


def reserve(connection, lines):
    """Take an order's lines off the shelves."""
    with connection:
        for line in lines:
            _take(connection, line)


def _take(connection, line):
    # Checking and taking are one statement, so two tills cannot both sell the last one.
    taken = connection.execute(
        "UPDATE products SET on_hand = on_hand - :n WHERE sku = :sku AND on_hand >= :n",
        {"n": line.quantity, "sku": line.product.sku},
    )
    if not taken.rowcount:
        raise ShopError(f"We have too few of {line.product.name}")
