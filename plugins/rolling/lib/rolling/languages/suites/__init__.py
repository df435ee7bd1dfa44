"""Finds the command that runs each of a project's test suites.

A project's wrapper script, variables and build step keep its tests off real data and on current
code. So we use the project's own command unchanged, and the language's default command only as a
fallback.
"""
