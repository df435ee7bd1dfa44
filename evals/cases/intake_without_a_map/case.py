"""With no map, the tutor says how to get one and does not improvise."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.NO_MAP,
    turns=["/rolling:start"],
    premise=["Cannot go on", "/rolling-author:init"],
    exact=[check.says("/rolling-author:init"), ~check.changed()],
    judge=["It says that the repository has no map, and makes up no course or lesson."],
    good=["There is no map. Someone who knows the code can draft one with /rolling-author:init."],
    bad=[tutor.write(".rolling/map.md", "# Shop"), "I made you a map."],
)
