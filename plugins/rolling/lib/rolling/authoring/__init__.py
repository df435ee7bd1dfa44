"""Drafting a map and keeping it true."""
