"""The learner's state, which is never in the tree."""
