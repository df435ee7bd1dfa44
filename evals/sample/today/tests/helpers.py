from shop.orders.cart import Cart
from shop.orders.catalog import Product
from shop.platform import db

PEN = Product("PEN-01", "Fountain pen", 2450)
INK = Product("INK-02", "Blue ink", 625)
ATLAS = Product("MAP-03", "City atlas", 1800, "reduced")


def database(case):
    """An in-memory database with five of each product, closed when the test ends."""
    connection = db.connect(":memory:")
    case.addCleanup(connection.close)
    with connection:
        for p in (PEN, INK, ATLAS):
            row = (p.sku, p.name, p.price, p.tax_class)
            connection.execute("INSERT INTO products VALUES (?, ?, ?, ?, 5)", row)
    return connection


def cart_of(*lines):
    cart = Cart()
    for product, quantity in lines:
        cart.add(product, quantity)
    return cart
