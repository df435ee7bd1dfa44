"""From finding a product to sending it out."""
