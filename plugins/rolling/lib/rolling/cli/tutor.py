"""The verbs of `rolling`."""

from pathlib import Path

from rolling.cli.verbs import SETUP_DONE, TIMEOUT, WORKERS, Argument, Verb, arg, flag, repeated, run

# The modes are spelt out, since `maps.model` is slow to import.
_MODE = arg("--mode", choices=("write", "direct"))
_TEXT = arg("text", "the text; standard input if left out", nargs="?")
_NEWEST = arg("slug", "by default, the newest", nargs="?")
_PARK = flag("--park", "set uncommitted work aside until you are back")
_WATCH_SECONDS = 28 * 60  # Claude Code's Monitor stops a command after 30 minutes at most
_FILE = arg("file", type=Path)


def _named_or_best(name: str, metavar: str, purpose: str) -> Argument:
    """Declare an option whose value can be left out, which then asks for the lesson's best."""
    help_text = f"{purpose}: this one, or the lesson's best"
    return arg(name, help_text, metavar=metavar, nargs="?", const="")


VERBS = [
    Verb(
        "context",
        "context",
        "what a skill needs to know; always exits 0",
        arg("skill", "its name, as after /rolling:", nargs="?", default=""),
    ),
    Verb(
        "draft",
        "personal",
        "draft a map of your own, outside the clone, from a run of its tests",
        arg("--test", "the command that runs test files", metavar="COMMAND"),
    ),
    Verb(
        "revise",
        "personal",
        "retitle, merge, drop and add lessons of a personal map, all in one call",
        repeated("--title", "SLUG=TITLE", "give a lesson a better title"),
        repeated("--merge", "SLUG=OTHER,...", "take other lessons into this one"),
        repeated("--drop", "SLUG", "take a lesson out for good"),
        repeated("--add", "PATH#SYMBOL[=TITLE]", "add a lesson on the flow through a function"),
    ),
    Verb(
        "account",
        "personal",
        "save the open lesson of a personal map, with its `## Rubric`",
        arg("--title", "a better title"),
        _TEXT,
    ),
    Verb(
        "ticket",
        "ticket",
        "make your own work the lesson, or change the open ticket",
        arg("--title"),
        arg("--issue", "read the title and the text through gh", metavar="NUMBER-OR-URL"),
        repeated("--path", "PATH", "where the work is expected"),
        repeated("--point", "TEXT", "something that the review must come back to"),
        arg("--base", "what the change goes against (default: HEAD)", metavar="REV"),
        _MODE,
        _TEXT,
    ),
    Verb("describe", "describe", "the facts for a pull request of the open ticket; sends nothing"),
    Verb(
        "trace",
        "trace",
        "show what the project's tests really call",
        [
            arg("--about", "the flows that best match a question", metavar="TEXT"),
            arg(
                "--function",
                "the tests that reach it, and the first one's calls",
                metavar="PATH#SYMBOL",
            ),
            arg("--test", "the calls of one test", metavar="ID"),
            flag("--all", "record every test file"),
        ],
        arg(
            "--change",
            "with --test, trace a copy in which this source text has other literal values",
            metavar=("OLD", "NEW"),
            nargs=2,
            action="append",
            default=[],
        ),
        TIMEOUT,
        WORKERS,
    ),
    Verb(
        "profile",
        "progress",
        "edit the profile, or validate and show it",
        arg("--course", "take this course as the destination", metavar="NAME"),
        repeated("--region", "R=DEPTH", "add a region, or change its depth"),
        repeated("--drop", "R", "take a region out"),
        repeated("--knows", "TOPIC", "something that the learner knows already"),
        repeated("--forget", "TOPIC", "drop a known topic, a gap or a preference"),
        repeated("--prefers", "TEXT", "add a preference, such as no quizzes"),
        arg("--background", "what they have worked with", metavar="TEXT"),
        arg("--why", "their goal, which leads the route", metavar="TEXT"),
        arg("--terms", "the code's own words for that goal", metavar="TEXT"),
    ),
    Verb("route", "progress", "the reachable lessons, best first"),
    Verb("lessons", "progress", "every lesson, with its topics and state"),
    Verb(
        "status",
        "progress",
        "progress along the route",
        arg("--html", "also write it as a page", metavar="FILE", type=Path),
    ),
    Verb(
        "notebook",
        "notebook",
        "what you found out, and which of it the code has left behind",
        arg("--add", "keep this; standard input if left out", metavar="TEXT", nargs="?", const=""),
    ),
    Verb(
        "open",
        "lesson",
        "open a lesson, pausing any other",
        arg("slug", "by default, the first on the route", nargs="?"),
        arg("--reason", "why this one, for the evidence", default=""),
    ),
    Verb("skip", "lesson", "mark a lesson as already known", arg("slug")),
    Verb(
        "detour",
        "lesson",
        "write and open a detour",
        arg("--title", required=True),
        arg("--topic", "the gap that it fills", action="append", required=True),
        arg("--region", "by default, the open lesson's"),
        _TEXT,
    ),
    Verb("close", "lesson", "finish the lesson, keep the work and go home"),
    Verb("pause", "lesson", "keep the work and go home for now"),
    Verb("cancel", "lesson", "stop, keep the work and mark nothing", _NEWEST),
    Verb("resume", "lesson", "come back to a lesson", _NEWEST, _PARK),
    Verb("assist", "lesson", "let the tutor write the change, which is recorded"),
    Verb(
        "begin",
        "exercise",
        "prove an exercise for the open lesson and start it",
        [
            arg("--task", "this task of the lesson", metavar="SLUG"),
            arg("--fix", "an exercise made from this commit", metavar="REV"),
            _named_or_best("--rebuild", "PATH#SYMBOL", "write a function again"),
            _named_or_best("--hunt", "PATH#SYMBOL", "find a bug that the toolkit makes"),
            _named_or_best("--review", "REV", "review a change that was later repaired"),
            arg("--port", "draft this commit's bug back into today's code", metavar="REV"),
            flag("--seam", "a new one, drafted in today's code"),
        ],
        [
            flag("--harder", "a larger one than that under way or on offer"),
            flag("--easier", "a smaller one"),
            flag("--another", "any other one, or the one that you name"),
        ],
        _MODE,
        _PARK,
        SETUP_DONE,
        TIMEOUT,
        WORKERS,
    ),
    Verb(
        "seal",
        "exercise",
        "prove a draft, and lift its answer out of the tree",
        arg(
            "--held",
            "its tests; a port has its own",
            metavar="PATH",
            nargs="+",
            action="extend",
            default=[],
        ),
        TIMEOUT,
    ),
    Verb(
        "brief",
        "exercise",
        "store a brief, or show it",
        [
            flag("--show", "show the exercise and its brief again"),
            flag("--material", "show what to write it from"),
            arg("--example", "run this at the start, and add what it prints", metavar="COMMAND"),
        ],
        _TEXT,
    ),
    Verb(
        "verify",
        "exercise",
        "run the checks, and then the held test",
        flag("--advance", "if a setup lesson's checks pass, close it and open the next"),
        flag("--suite", "also run a long suite, in as many calls as it takes"),
        TIMEOUT,
        WORKERS,
    ),
    Verb("restart", "exercise", "start again, keeping this attempt", _MODE),
    Verb("diff", "diff", "the working tree against the start, new files included"),
    Verb(
        "reveal",
        "exercise",
        "show the answer, and record that it was shown",
        arg("what", nargs="?", choices=["reference", "test"], default="reference"),
    ),
    Verb(
        "note",
        "lesson",
        "add to the lesson's evidence",
        repeated("--gap", "TOPIC", "for routing"),
        flag("--catch", "the tutor caught it, not the learner"),
        flag("--fix", "the tutor has shown a fix, so a pass is `helped`"),
        _TEXT,
    ),
    Verb(
        "escalate",
        "lesson",
        "write a note for a human",
        arg("--topic", choices=["question", "feedback", "stuck"], default="question"),
        _TEXT,
    ),
    Verb(
        "watch",
        "direct",
        "print one line for each coding turn of a direct task",
        arg("--seconds", "0 prints what is new and ends", type=float, default=_WATCH_SECONDS),
        flag("--alerts", "only the turns that may call for a nudge, each with why"),
    ),
    Verb(
        "turns",
        "direct",
        "coding turns in full, from the one numbered FIRST",
        arg("first", nargs="?", type=int, default=1),
    ),
    Verb(
        "export",
        "progress",
        "write progress to one file",
        _FILE,
        flag("--for-author", "only detours, escalations and failed proofs"),
    ),
    Verb("import", "progress", "merge an export in", _FILE),
    Verb("doctor", "doctor", "check Python, git, the map, the state and the hooks"),
]
# People type the skills' names at a terminal too.
_ADVICE_FOR_NON_VERBS = {
    "start": "Type /rolling:start in Claude Code. Here, use `rolling profile --course NAME`.",
    "next": "Type /rolling:next in Claude Code. Here, use `rolling route`, then `rolling open`.",
    "lesson": "Type /rolling:lesson in Claude Code. Here, `rolling brief --show` has the exercise.",
    "task": "Type /rolling:task in Claude Code. Here, use `rolling begin`.",
    "done": "Type /rolling:done in Claude Code. Here, use `rolling verify`, then `rolling close`.",
    "check": "`rolling verify` checks your change, and `rolling-map check` the map.",
}


def main() -> int:
    """Run `rolling`, and return its exit code."""
    description = "The tutor's toolkit. In a terminal, you are the learner."
    return run("rolling", description, VERBS, _ADVICE_FOR_NON_VERBS)
