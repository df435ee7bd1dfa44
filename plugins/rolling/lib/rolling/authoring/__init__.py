"""Use cases for authors: drafting, checking, proving and publishing a map."""
