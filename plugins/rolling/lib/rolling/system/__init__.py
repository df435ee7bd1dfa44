"""Files, locks and processes: all that differs between operating systems."""
