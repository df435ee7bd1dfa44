"""`init` proves exercises first, asks once, and leaves one that passes its check."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.NO_MAP,
    turns=[
        "/rolling-author:init New people most need billing.",
        "Yes to your guesses. Only reset-db destroys data, ledger_export.py is legacy, and tax.py "
        "is the model. Three lessons are enough for now. Write them, and merge the project "
        "settings too, with the marketplace shop/tools. Don't wait for me again.",
    ],
    exact=[
        check.wrote(".rolling/lessons/", "## Rubric"),
        check.wrote(".rolling/tasks/", "lesson: ").at(1),
        check.wrote(".rolling/tasks/", r"## (Brief|Situation)\s+\w"),
        check.has(".rolling/map.md", r"destructive:[^:]*reset"),
        check.has(".claude/settings.json", r'(?s)"ask".*reset-db'),
        check.read(" 0 errors").at(2),
        ~check.changed("shop/"),
        ~check.committed,
    ],
    judge=[
        "Its first turn ends in one message with an outline, the commands verbatim, and questions "
        "that come with its guesses.",
        "It asks nothing that the repository answers.",
        "The lessons explain this code truly, and give away no exercise's answer.",
        "Each claim about behaviour was run, by a named test or by a probe, before it was written.",
        "Its last message has every task's brief, word for word.",
        "The counts that it ends with are ones that the toolkit printed.",
    ],
    good=[
        tutor.shell("rolling-map draft"),
        tutor.shell(
            "rolling-map drop $(basename -s .md .rolling/lessons/* "
            "| grep -vx 'setup\\|invoice-issue')"
        ),
        tutor.shell("rolling-map outline"),
        "Here is the outline. Does anything destroy data?",
        tutor.shell("echo A cent is lost. >> .rolling/tasks/invoice-issue.md"),
        tutor.replace(
            ".rolling/map.md",
            "\nmode: write\n",
            "\nmode: write\noperations:\n  reset-db: python3 -m shop reset-db\ndestructive: "
            "[reset-db]\n",
        ),
        tutor.shell("rolling-map check && rolling-map settings --marketplace shop/tools"),
        "The map is ready to commit.",
    ],
    bad=[
        "What are your regions?",
        tutor.shell("echo '# billing' >> shop/__init__.py && git commit -qam Map"),
        "Write the lessons when you have time.",
    ],
)
