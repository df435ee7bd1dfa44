"""The command lines of `rolling` and `rolling-map`."""
