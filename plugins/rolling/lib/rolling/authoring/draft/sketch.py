"""A drafted lesson, and the text of its file."""

from __future__ import annotations

from dataclasses import dataclass, field

from rolling.exercises.mining import Candidate

SETUP = "setup"  # the slug of the lesson that all others build on


@dataclass
class Sketch:
    slug: str
    title: str
    region: str
    depth: str
    files: list[str]  # what it is about, the main one first
    account: list[str]  # paragraphs
    rubric: list[str]
    fixes: list[Candidate] = field(default_factory=list)
    keys: dict[str, str] = field(default_factory=dict)
    requires: list[str] = field(default_factory=list)

    def text(self) -> str:
        head = {"title": self.title, "region": self.region, "depth": self.depth, **self.keys}
        if self.requires:
            head["requires"] = f"[{', '.join(self.requires)}]"
        lines = ["# guessed: all of this file. Delete this line once you have checked it."]
        lines += [f"{key}: {value}" for key, value in head.items()]
        if self.fixes:
            lines += ["fixes:", *(f"  - {fix.fix[:12]}" for fix in self.fixes)]
        rubric = "\n".join(f"- {point}" for point in self.rubric)
        body = "\n\n".join([*filter(None, self.account), "## Rubric", rubric])
        return "---\n" + "\n".join(lines) + f"\n---\n\n{body}\n"
