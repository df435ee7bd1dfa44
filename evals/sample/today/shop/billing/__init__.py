"""What customers owe, and what they get back."""
