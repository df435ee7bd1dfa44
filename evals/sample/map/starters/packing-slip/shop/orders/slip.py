"""The sheet that the warehouse packs from."""


def render(cart):
    """The packing slip for a cart, as text."""
    return ""
