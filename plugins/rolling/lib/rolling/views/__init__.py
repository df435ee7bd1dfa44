"""Formats the results of use cases as text and as JSON data."""
