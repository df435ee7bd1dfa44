"""The back office of a stationery shop."""
