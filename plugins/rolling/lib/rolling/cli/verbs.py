"""Declares verbs (subcommands), and dispatches a command line to its handler."""

from __future__ import annotations

import gc
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from io import StringIO
from typing import Any, NoReturn

from rolling.cli.boundary import Reply, attempt, deliver, open_streams, progress
from rolling.system import process
from rolling.text import nearest

Argument = tuple[str, dict[str, Any]]
_USAGE_ERROR = 2  # This is argparse's exit code too.


def arg(name: str, help: str | None = None, **options: Any) -> Argument:
    """Declare an argument, with the options of `ArgumentParser.add_argument`."""
    return name, {"help": help, **options}


def flag(name: str, help: str) -> Argument:
    """Declare an option that takes no value."""
    return arg(name, help, action="store_true")


def repeated(name: str, metavar: str, help: str) -> Argument:
    """Declare an option that can be given several times."""
    return arg(name, help, metavar=metavar, action="append", default=[])


class Verb:
    """A verb is a subcommand. Each takes `--json`, and arguments in a list exclude one another.

    Its handler is `do_NAME` in a module of this package. The module is named and not imported,
    since importing them all would take longer than most verbs do.
    """

    def __init__(self, name: str, module: str, summary: str, *takes: Argument | list[Argument]):
        self.name = name
        self.module = module
        self.summary = summary
        self.takes = takes

    def parser(self, program: str) -> ArgumentParser:
        """Build the parser of this verb's arguments."""
        title = f"{program} {self.name}"
        parser = ArgumentParser(title, description=self.summary, allow_abbrev=False)
        parser.add_argument("--json", help="print data instead of text", action="store_true")
        for entry in self.takes:
            if isinstance(entry, list):
                group = parser.add_mutually_exclusive_group()
                for name, options in entry:
                    group.add_argument(name, **options)
            else:
                name, options = entry
                parser.add_argument(name, **options)
        return parser

    def handler(self) -> Callable[[Namespace], Reply]:
        """Import this verb's module, and return its handler."""
        gc.disable()  # Imports create no garbage, and collection slows them down.
        module = import_module(f"rolling.cli.{self.module}")
        gc.freeze()
        gc.enable()
        handler: Callable[[Namespace], Reply] = getattr(module, f"do_{self.name}")
        return handler


def run(program: str, description: str, verbs: Sequence[Verb], advice: Mapping[str, str]) -> int:
    """Run the verb on the command line, and return the exit code.

    `advice` has the answer to each word that people mistake for a verb.
    """
    process.settle_in()
    open_streams()
    # argparse prints help and usage by itself, and then exits.
    output = StringIO()
    try:
        with redirect_stdout(output), redirect_stderr(output):
            verb, args = _parse(program, description, verbs, advice)
    except SystemExit as stop:
        usage = output.getvalue().rstrip("\n")
        if not stop.code:
            return deliver(Reply(usage))
        progress(usage)
        return _USAGE_ERROR
    reply = attempt(lambda: verb.handler()(args))
    return deliver(reply, as_json=args.json)


def _parse(
    program: str, description: str, verbs: Sequence[Verb], advice: Mapping[str, str]
) -> tuple[Verb, Namespace]:
    """Return the verb on the command line, and its arguments."""
    words = sys.argv[1:] or [""]
    if words[0] == "help":
        words = [*words[1:], "--help"]
    name, *arguments = words
    verbs_by_name = {verb.name: verb for verb in verbs}
    if name not in verbs_by_name:
        _exit_without_verb(program, description, verbs, advice, name)
    verb = verbs_by_name[name]
    args = verb.parser(program).parse_args(arguments, Namespace(began=time.monotonic()))
    return verb, args


def _exit_without_verb(
    program: str, description: str, verbs: Sequence[Verb], advice: Mapping[str, str], word: str
) -> NoReturn:
    """Print the list of verbs, or say that the word is not one of them, and exit."""
    overview = ArgumentParser(program, description=description)
    subparsers = overview.add_subparsers(metavar="COMMAND")
    for verb in verbs:
        subparsers.add_parser(verb.name, help=verb.summary)
    if word in ("", "-h", "--help"):
        overview.print_help()
        overview.exit(0 if word else _USAGE_ERROR)

    message = f"`{program}` has no command `{word}`."
    if word in advice:
        message += f"\n{advice[word]}\n"
    else:
        suggestion = nearest(word, [verb.name for verb in verbs])
        message += f"{suggestion}\n`{program} --help` lists the commands.\n"
    overview.exit(_USAGE_ERROR, message)


SETUP_DONE = flag("--setup-done", "the destructive setup has been run by hand")
TIMEOUT = arg(
    "--timeout",
    "the limit for one run (ROLLING_TIMEOUT, the map's, or 90); a personal map keeps a raised one",
    metavar="SECONDS",
)
WORKERS = arg(
    "--workers",
    "the processes for a large run of tests; a personal map keeps the number",
    metavar="N",
)
