"""The notebook: what the learner has found out, and which entries the code has since outdated."""
