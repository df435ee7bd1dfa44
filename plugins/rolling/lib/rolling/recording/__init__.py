"""Records which functions a project's tests call, and finds the tests that reach some code."""
