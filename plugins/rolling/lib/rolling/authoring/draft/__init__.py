"""A first map, guessed from a repository with no model. `drafter.draft` is the way in."""
