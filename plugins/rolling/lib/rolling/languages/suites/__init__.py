"""The command that runs each of a project's test suites.

A project's wrapper, variables and build step are what keep its tests off real data and on today's
code. So its own command is taken whole, and a language's usual one only where it has none.
"""
