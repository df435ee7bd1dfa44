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
    if args.folder and not args.folder.is_dir():
        raise Refusal(f"{args.folder} is not a folder.", "Name the folder that holds map.md.")
    repo = None if args.format_only else Codebase(Repo.find())
    folder = args.folder.resolve() if args.folder else resolver.require(repo or Repo.find())
    report = check(folder, repo)
    fixed = report.renames if args.fix else {}
    if fixed:
        repair(report)
        report = check(folder, repo)
    annotate = os.environ.get("GITHUB_ACTIONS") == "true" and not args.json
    ok = not any(problem.error for problem in report.problems)
    reply = Reply(*map_check.checked(report, fixed, repo, annotate), ok)
    return with_fetches(repo, reply) if repo else reply
