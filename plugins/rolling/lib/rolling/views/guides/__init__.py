"""What the tutor does at one step. Each is loaded only at that step, and so is in no skill."""

from pathlib import Path


def guide(name: str) -> str:
    """Return the text of the guide with this name."""
    return Path(__file__).with_name(f"{name}.md").read_text("utf-8").strip()
