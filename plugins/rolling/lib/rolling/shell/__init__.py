"""Reading shell text and the scripts that it calls. Nothing here runs anything."""
