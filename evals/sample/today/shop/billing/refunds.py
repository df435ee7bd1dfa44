"""Money given back. A refund is a new row, and the invoice stays as it was issued."""

from shop.platform import money
from shop.platform.errors import ShopError


def history(connection, invoice):
    query = "SELECT amount FROM refunds WHERE invoice = ? ORDER BY rowid"
    return [row["amount"] for row in connection.execute(query, (invoice.number,))]


def refundable(connection, invoice):
    return invoice.total - sum(history(connection, invoice))


def refund(connection, invoice, cents):
    if cents < 1:
        raise ShopError("A refund must be at least a cent")
    limit = refundable(connection, invoice)
    if cents > limit:
        raise ShopError(f"At most {money.display(limit)} can be refunded")
    with connection:
        connection.execute("INSERT INTO refunds VALUES (?, ?)", (invoice.number, cents))
