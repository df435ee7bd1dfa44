"""Tickets: the learner's real work as a lesson, on their branch, with no start or reference."""
