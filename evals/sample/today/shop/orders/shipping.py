"""What delivery costs."""

from shop.orders import vouchers

FLAT_RATE = 495
FREE_FROM = 5000


def cost(cart, voucher=None):
    """Delivery is free for a customer who spends 50.00 or more."""
    if not cart.lines:
        return 0
    spent = cart.subtotal - vouchers.discount(voucher, cart.subtotal)
    return 0 if spent >= FREE_FROM else FLAT_RATE
