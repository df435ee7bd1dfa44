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

_MOST_TESTS = 12  # test files, in a wide attempt


@dataclass
class Rebuild(StartSource):
    name = "rebuild"
    wide: bool  # more test files are tried, after the likely ones

    def fits(self, task: Task) -> bool:
        if self.wide and task.held:
            return False  # the author chose the tests, so there are no others to try
        return bool(task.rebuild)

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        code, target = find(repo, head, task.rebuild or "")
        tests = self._choose_tests(code, target, task)
        entry = trees.entries(repo, head, [target.path])[target.path]
        stubbed_text = code.stubbed(target, trees.exact_text(repo, entry))
        stubbed_file = trees.store_text(repo, stubbed_text, entry)
        red = trees.edited(repo, head, {target.path: stubbed_file})
        held: trees.Files = dict(trees.entries(repo, red, tests))
        return Start(
            parent=head,
            red=red,
            green=repo.tree_of(head),
            held=held,
            test_removals=[{}],  # the tests are shown, so nothing is taken out
            scope=[target.path],
            cut_from_today=True,
            without_history=True,
            function=target.pointer,
        )

    def _choose_tests(self, code: Code, target: Target, task: Task) -> list[str]:
        reach = code.reach(target)
        if task.held:
            tests = task.held
        elif self.wide:
            tests = reach.tests[:_MOST_TESTS]
        else:
            tests = reach.likely

        subject = f"`{target.function.name}`, its callers or its file"
        if not tests:
            raise NoProof(Verdict.DOES_NOT_APPLY, f"No test names {subject}.")
        if self.wide and tests == reach.likely:
            raise NoProof(Verdict.DOES_NOT_APPLY, f"No other test names {subject}.")
        return tests


def find(repo: Codebase, head: str, pointer: str) -> tuple[Code, Target]:
    """Return the function that PATH#NAME points to, or raise `NoProof` saying why there is none."""
    path, symbol = split_function(pointer)
    code = Code(repo, head, [path])
    found = code.named(path, symbol)
    if len(found) == 1:
        return code, found[0]
    if not symbol:
        reason = f"`{pointer}` is not a function. Give it as PATH#NAME."
    elif not trees.entries(repo, head, [path]):
        reason = f"No committed file is called `{path}`. Give its path from the repository's root."
    elif not code.paths:
        reason = f"{path} is not source code in a language whose functions can be rebuilt."
    elif found:
        symbols = [target.function.symbol for target in found]
        reason = f"`{symbol}` may be any of {as_code(symbols)}."
    else:
        symbols = [target.function.symbol for target in code.targets(path)]
        reason = f"{path} has no function `{symbol}` with a body.{nearest(symbol, symbols)}"
    raise NoProof(Verdict.DOES_NOT_APPLY, reason)
