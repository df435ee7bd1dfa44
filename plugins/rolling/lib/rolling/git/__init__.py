"""The learner's clone: git, and changes to the tree that can always be undone."""
