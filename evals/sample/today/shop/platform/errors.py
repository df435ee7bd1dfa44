class ShopError(Exception):
    """A request that the shop cannot honour. The message is shown to the customer."""
