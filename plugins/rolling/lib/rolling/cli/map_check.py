"""`rolling-map check`: every fault in a map, for a person or for GitHub Actions."""

import os
from argparse import Namespace

from rolling.authoring.checking import check, repair
from rolling.cli.boundary import Reply
from rolling.cli.handlers import with_fetches
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.maps import resolver
from rolling.views import map_check


def do_check(args: Namespace) -> Reply:
    """Check a map. With `--fix`, first update its pointers to files that were renamed."""
    if args.folder and not args.folder.is_dir():
        raise Refusal(f"{args.folder} is not a folder.", "Name the folder that holds map.md.")
    repo = None if args.format_only else Codebase(Repo.find())
    folder = args.folder.resolve() if args.folder else resolver.require(repo or Repo.find())

    report = check(folder, repo)
    renames = report.renames if args.fix else {}
    if renames:
        repair(report)
        report = check(folder, repo)

    annotate = os.environ.get("GITHUB_ACTIONS") == "true" and not args.json
    has_errors = any(problem.error for problem in report.problems)
    text, data = map_check.checked(report, renames, repo, annotate)
    reply = Reply(text, data, ok=not has_errors)
    return with_fetches(repo, reply) if repo else reply
