"""Rolling Start's toolkit. Hooks import this package, so it imports nothing."""
