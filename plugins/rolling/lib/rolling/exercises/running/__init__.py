"""Running the map's commands on a tree, and reading the result."""
