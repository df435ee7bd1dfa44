"""The sheet that the warehouse packs from."""


def render(cart):
    """The packing slip for a cart, as text."""
    lines = sorted(cart.lines, key=lambda line: line.product.sku)
    rows = [f"{line.quantity} x {line.product.sku} {line.product.name}" for line in lines]
    return "\n".join([*rows, f"Items: {sum(line.quantity for line in lines)}"])
