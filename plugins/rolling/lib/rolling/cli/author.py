"""The verbs of `rolling-map`."""

from argparse import ArgumentTypeError
from pathlib import Path

from rolling.cli.verbs import SETUP_DONE, TIMEOUT, Verb, arg, flag, repeated, run

_MOST_RESULTS = 1000


def _count(text: str) -> int:
    """Parse the number of results to show."""
    if not text.isdecimal() or not 0 < int(text) <= _MOST_RESULTS:
        raise ArgumentTypeError(f"must be a number from 1 to {_MOST_RESULTS}")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    """Parse a shard such as `2/4` into its number and the number of shards."""
    index, _, total = text.partition("/")
    are_numbers = index.isdecimal() and total.isdecimal()
    if not are_numbers or not 1 <= int(index) <= int(total):
        raise ArgumentTypeError("give I/N with I from 1 to N, such as 2/4")
    return int(index), int(total)


_REPLACE = flag("--replace", "overwrite a map that is already there")
_WAIT = flag("--wait", "run to the end, however long")

VERBS = [
    Verb(
        "draft",
        "drafting",
        "Write a first map, or add what one lacks",
        [
            flag("--no-run", "run none of the project's code, and go by what is recorded"),
            flag("--record", "record more of the tests, and replace what is still as drafted"),
        ],
    ),
    Verb(
        "outline",
        "proving",
        "Give each lesson that has no task one that holds, and show the whole map in brief",
        [_WAIT, flag("--no-run", "only show it")],
        TIMEOUT,
    ),
    Verb(
        "assign",
        "proving",
        "Prove a commit or a function, and make it a lesson's task in place of a drafted one",
        arg("lesson", metavar="LESSON"),
        arg("exercise", "a commit, or a function as PATH#SYMBOL", metavar="EXERCISE"),
        TIMEOUT,
    ),
    Verb(
        "drop",
        "proving",
        "Take lessons out, with their tasks",
        arg("lessons", nargs="+", metavar="LESSON"),
        flag("--others", "keep these, and drop every other lesson that is still as it was drafted"),
    ),
    Verb(
        "briefs",
        "proving",
        "Show the tasks' briefs, to be read over",
        arg("tasks", "only these", nargs="*", metavar="TASK"),
        flag("--material", "show what to write them from, by default for the tasks that have none"),
        TIMEOUT,
    ),
    Verb(
        "probe",
        "proving",
        "Try a claim on a throwaway test, read from standard input, or try the map's commands",
        arg("path", "where the test would be, from the root", nargs="?", metavar="PATH"),
        repeated("--command", "KEY", "run this command as it stands"),
        TIMEOUT,
    ),
    Verb(
        "mine",
        "drafting",
        "Rank the commits that would make good exercises",
        arg("paths", "a file, a folder or a pattern", nargs="*", metavar="PATH"),
        arg("--limit", "how many (20)", type=_count, default=20, metavar="N"),
        [
            flag("--review", "rank changes that were later repaired or reverted"),
            flag("--mistakes", "list reverts, follow-up fixes and, through gh, review comments"),
            flag("--functions", "rank today's functions to rebuild, running nothing"),
        ],
    ),
    Verb(
        "check",
        "map_check",
        "Check a map's format, links, pointers and commits",
        arg("folder", "the map (default: this clone's)", nargs="?", type=Path),
        [
            flag("--fix", "follow files that were renamed"),
            flag("--format-only", "leave out all that needs the repository"),
        ],
    ),
    Verb(
        "prove",
        "proving",
        "Prove the map's tasks, fixes and claims, or these commits and functions",
        repeated("--fix", "REV", "only these"),
        repeated("--rebuild", "PATH#SYMBOL", "only these"),
        repeated("--lesson", "SLUG", "only these"),
        repeated("--task", "SLUG", "only these"),
        [
            arg("--shard", "from 1/N", metavar="I/N", type=_shard, default=(1, 1)),
            flag("--prune", "replace the `fixes` that no longer hold with mined commits that do"),
        ],
        flag("--verbose", "list every verdict, and each failure's output"),
        _WAIT,
        flag("--again", "use no earlier proof"),
        SETUP_DONE,
        TIMEOUT,
    ),
    Verb(
        "settings",
        "sharing",
        "Add the tutor and its prompts to .claude/settings.json",
        arg("--marketplace", "OWNER/NAME or a git URL (default: your own)", metavar="SOURCE"),
    ),
    Verb(
        "package",
        "sharing",
        "Make a plugin of this clone's map, or refresh one",
        arg("folder", "where the plugin goes", type=Path),
        arg("--name", "the plugin's name (default: the map's)"),
        arg("--repo", "host/owner/name (default: the remote)", metavar="PATTERN"),
        arg("--ref", "the release that the map describes (default: the last tag)"),
        arg("--version", "the plugin's version (default: the release's)"),
        _REPLACE,
    ),
    Verb(
        "adopt",
        "sharing",
        "Copy a map plugin, or your personal map, into this repository's .rolling/",
        [
            arg("plugin", "a name or a folder (default: the one that fits)", nargs="?"),
            flag("--personal", "the map that /rolling:start drafted for you"),
        ],
        _REPLACE,
    ),
    Verb(
        "proposals",
        "sharing",
        "Group what learners needed, from their exports",
        arg("files", "one for each learner", nargs="+", type=Path, metavar="FILE"),
    ),
]
# People type the skills' names at a terminal too.
_ADVICE_FOR_NON_VERBS = {
    "init": "Type /rolling-author:init in Claude Code. Here, use `rolling-map draft`.",
    "verify": "Type /rolling-author:verify in Claude Code. Here, use `rolling-map check`, then "
    "`rolling-map prove`.",
}


def main() -> int:
    """Run `rolling-map`, and return its exit code."""
    description = "Write, check and share a Rolling Start map."
    return run("rolling-map", description, VERBS, _ADVICE_FOR_NON_VERBS)
