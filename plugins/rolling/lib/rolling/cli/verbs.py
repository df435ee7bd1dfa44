"""How a verb is declared, and how a command line comes to its handler."""

from __future__ import annotations

import gc
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from io import StringIO
from typing import Any

from rolling.cli.boundary import Reply, attempt, deliver, open_streams, progress
from rolling.system import process
from rolling.text import nearest

Argument = tuple[str, dict[str, Any]]


def arg(name: str, help: str | None = None, **options: Any) -> Argument:
    return name, {"help": help, **options}


def flag(name: str, help: str) -> Argument:
    return arg(name, help, action="store_true")


def repeated(name: str, metavar: str, help: str) -> Argument:
    return arg(name, help, metavar=metavar, action="append", default=[])


class Verb:
    """Each takes `--json`. Arguments in a list exclude one another.

    Its handler is `do_NAME` in a module of this package. That is named and not imported, since
    importing them all would take longer than most verbs do.
    """

    def __init__(self, name: str, module: str, summary: str, *takes: Argument | list[Argument]):
        self.name, self.module, self.summary, self.takes = name, module, summary, takes

    def parser(self, program: str) -> ArgumentParser:
        title = f"{program} {self.name}"
        parser = ArgumentParser(title, description=self.summary, allow_abbrev=False)
        for each in (flag("--json", "print data instead of text"), *self.takes):
            group = parser.add_mutually_exclusive_group() if isinstance(each, list) else parser
            for name, options in each if isinstance(each, list) else [each]:
                group.add_argument(name, **options)
        return parser

    def handler(self) -> Any:
        gc.disable()  # imports make no garbage, and looking for it slows them
        module = import_module(f"rolling.cli.{self.module}")
        gc.freeze()
        gc.enable()
        return getattr(module, f"do_{self.name}")


def run(program: str, about: str, verbs: Sequence[Verb], instead: Mapping[str, str]) -> int:
    """`instead` has the advice for words that people take for verbs."""
    process.settle_in()
    open_streams()
    # argparse prints help and usage by itself, and then exits.
    usage = StringIO()
    try:
        with redirect_stdout(usage), redirect_stderr(usage):
            verb, args = _parse(program, about, verbs, instead)
    except SystemExit as stop:
        if not stop.code:
            return deliver(Reply(usage.getvalue().rstrip("\n")))
        progress(usage.getvalue().rstrip("\n"))
        return 2
    return deliver(attempt(lambda: verb.handler()(args)), as_json=args.json)


def _parse(
    program: str, about: str, verbs: Sequence[Verb], instead: Mapping[str, str]
) -> tuple[Verb, Namespace]:
    words, known = sys.argv[1:], {verb.name: verb for verb in verbs}
    name, *rest = [*words[1:], "--help"] if words[:1] == ["help"] else words or [""]
    if name not in known:
        overview = ArgumentParser(program, description=about)
        listed = overview.add_subparsers(metavar="COMMAND")
        for verb in verbs:
            listed.add_parser(verb.name, help=verb.summary)
        if name in ("", "-h", "--help"):
            overview.print_help()
            overview.exit(0 if name else 2)
        advice = instead.get(name, f"`{program} --help` lists the commands.")
        guess = "" if name in instead else nearest(name, known)
        overview.exit(2, f"`{program}` has no command `{name}`.{guess}\n{advice}\n")
    args = known[name].parser(program).parse_args(rest, Namespace(began=time.monotonic()))
    return known[name], args


SETUP_DONE = flag("--setup-done", "the destructive setup has been run by hand")
TIMEOUT = arg("--timeout", "the limit for one run (ROLLING_TIMEOUT, or 90)", metavar="SECONDS")
