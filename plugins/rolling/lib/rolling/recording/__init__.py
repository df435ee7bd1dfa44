"""What a project's tests were seen to call, and the one answer to which tests reach some code."""
