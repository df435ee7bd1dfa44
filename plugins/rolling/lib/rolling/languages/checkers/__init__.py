"""Finds a project's linters and type checks, and works out which of them only read.

A check only reads if every step of it is on the list in `tools.py`. Whatever cannot be followed
counts against it, and a name counts for nothing. `finding.py` is the way in.
"""
