"""Starting states, runners and the proof that an exercise can be solved."""
