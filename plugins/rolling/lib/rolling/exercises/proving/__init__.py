"""Proving that one candidate can be solved."""
