"""Routes, lessons and feedback."""
