"""What every other package stands on. Imports nothing from them."""
