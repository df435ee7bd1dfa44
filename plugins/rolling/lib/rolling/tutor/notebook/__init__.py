"""What the learner has found out, and which of it the code has since left behind."""
