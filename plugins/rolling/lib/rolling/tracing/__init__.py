"""Answering "how does this work?" from runs of the project's tests."""
