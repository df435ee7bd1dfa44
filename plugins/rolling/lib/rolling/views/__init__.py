"""The words for what the use cases return."""
