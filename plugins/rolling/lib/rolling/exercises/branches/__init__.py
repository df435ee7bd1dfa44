"""Putting the learner on an exercise's branch, and bringing them home."""
