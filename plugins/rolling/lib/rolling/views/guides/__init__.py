"""What the tutor does at one step. Each is loaded only at that step, and so is in no skill."""

from pathlib import Path


def guide(name: str) -> str:
    return Path(__file__).with_name(f"{name}.md").read_text("utf-8").strip()
