"""The author's map: its format, and which one a clone uses."""
