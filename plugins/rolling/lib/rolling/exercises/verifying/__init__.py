"""Checking the learner's work."""
