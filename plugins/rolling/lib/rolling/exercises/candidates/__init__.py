"""Finding the commits and functions that could become exercises."""
