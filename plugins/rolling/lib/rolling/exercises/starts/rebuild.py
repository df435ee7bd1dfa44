"""The rebuild start: today's code with one function's body removed. It needs no history."""

from rolling.exercises.candidates.functions import Code, Target
from rolling.exercises.proof import NoProof, Verdict
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task
from rolling.maps.tasks import split_function
from rolling.text import as_code, nearest


class Rebuild(StartSource):
    name = "rebuild"

    def fits(self, task: Task) -> bool:
        return bool(task.rebuild)

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        code, target = find(repo, head, task.rebuild or "")
        entry = trees.entries(repo, head, [target.path])[target.path]
        stubbed_text = code.stubbed(target, trees.exact_text(repo, entry))
        stubbed_file = trees.store_text(repo, stubbed_text, entry)
        red = trees.edited(repo, head, {target.path: stubbed_file})
        # If the task names no tests, the prover chooses them.
        held: trees.Files = dict(trees.entries(repo, red, task.held))
        return Start(
            parent=head,
            red=red,
            green=repo.tree_of(head),
            held=held,
            scope=[target.path],
            cut_from_today=True,
            without_history=True,
            function=target.pointer,
        )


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
