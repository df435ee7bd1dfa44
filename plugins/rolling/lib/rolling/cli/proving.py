"""`rolling-map prove`."""

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import function_from_root, in_workspace
from rolling.cli.limits import prover_for
from rolling.exercises import branch
from rolling.exercises.prover import task_of, task_to_rebuild
from rolling.tutor import proving
from rolling.tutor.workspace import Workspace
from rolling.views import proofs as view


@in_workspace
def do_prove(workspace: Workspace, args: Namespace) -> Reply:
    branch.require_home(workspace.journal)
    prover, (shard, shards) = prover_for(workspace, args), args.shard
    every = [task_of(workspace.repo, "", revision) for revision in args.fix]
    every += [task_to_rebuild("", function_from_root(workspace.repo, one)) for one in args.rebuild]
    every += [proving.task_called(workspace.map, slug) for slug in args.task]
    asked = bool(every)
    lessons = [] if asked else list(map(workspace.lesson, args.lesson or workspace.map.lessons))
    every += [task for lesson in lessons for task in proving.tasks_of(prover, lesson)]
    tasks = every[shard - 1 :: shards]
    proofs = proving.prove(prover, tasks)
    unfinished, failed = len(proofs) < len(tasks), [t for t, proof in proofs if not proof.usable]
    bare = {} if unfinished else proving.without_exercise(lessons, every, failed)
    text = view.report(proofs, len(tasks), bare, prover.checker.operations_run)
    results = [view.data(*each) for each in proofs]
    data = {"results": results, "unfinished": unfinished, "no_exercise": list(bare)}
    # A lesson's `fixes` are only candidates. A task that was written or asked for must hold.
    return Reply(text, data, not unfinished and not any(task.file or asked for task in failed))
