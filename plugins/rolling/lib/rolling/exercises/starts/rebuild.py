"""Today's code, less the body of one function. It needs no history."""

from dataclasses import dataclass

from rolling.exercises.candidates.functions import Code, Target
from rolling.exercises.proof import NoProof, Verdict
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task
from rolling.maps.tasks import split_function
from rolling.text import as_code, nearest

_MOST_TESTS = 12


@dataclass
class Rebuild(StartSource):
    name = "rebuild"
    wide: bool  # more test files are tried, after the likely ones

    def fits(self, task: Task) -> bool:
        return bool(task.rebuild) and not (self.wide and task.held)

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        code, target = find(repo, head, task.rebuild or "")
        reach = code.reach(target)
        tests = task.held or (reach.tests[:_MOST_TESTS] if self.wide else reach.likely)
        if not tests or (self.wide and tests == reach.likely):
            others = "other " * bool(tests)
            reason = f"No {others}test names `{target.function.name}`, its callers or its file."
            raise NoProof(Verdict.DOES_NOT_APPLY, reason)
        entry = trees.entries(repo, head, [target.path])[target.path]
        stub = trees.store_text(repo, code.stubbed(target, trees.exact_text(repo, entry)), entry)
        red = trees.edited(repo, head, {target.path: stub})
        held: trees.Files = dict(trees.entries(repo, red, tests))
        start = Start(head, red, repo.tree_of(head), held, [{}], scope=[target.path])
        start.cut_from_today = start.without_history = True
        start.function = target.pointer
        return start


def find(repo: Codebase, head: str, pointer: str) -> tuple[Code, Target]:
    path, symbol = split_function(pointer)
    code = Code(repo, head, [path])
    found, symbols = code.named(path, symbol), [one.function.symbol for one in code.targets(path)]
    if len(found) == 1:
        return code, found[0]
    if not symbol:
        reason = f"`{pointer}` is not a function. Give it as PATH#NAME."
    elif not trees.entries(repo, head, [path]):
        reason = f"No committed file is called `{path}`. Give its path from the repository's root."
    elif not code.paths:
        reason = f"{path} is not source code in a language whose functions can be rebuilt."
    elif found:
        reason = f"`{symbol}` may be any of {as_code(one.function.symbol for one in found)}."
    else:
        reason = f"{path} has no function `{symbol}` with a body.{nearest(symbol, symbols)}"
    raise NoProof(Verdict.DOES_NOT_APPLY, reason)
