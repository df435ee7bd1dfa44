"""What a person does in one step, and how often."""

from walk.moves import edits, git, verbs

# Each move's weight on the open exercise's branch, away from that branch, and with no exercise.
WEIGHTS = {
    edits.answer: (12, 1, 0),
    edits.answer_wrongly: (3, 1, 0),
    edits.break_or_mend_neighbour: (2, 1, 0),
    edits.edit: (9, 4, 3),
    edits.new_file: (6, 3, 4),
    edits.local_file: (4, 2, 3),
    edits.tidy: (2, 1, 1),
    edits.build: (2, 1, 2),
    git.switch: (7, 3, 3),
    git.switch_back: (0, 8, 1),
    git.stash_or_pop: (5, 3, 3),
    git.add_all: (2, 1, 1),
    git.commit: (3, 2, 2),
    git.amend: (2, 1, 1),
    git.detached_commit: (1, 2, 1),
    git.pull: (1, 2, 1),
    git.merge: (1, 0.5, 0.5),
    git.rebase: (1, 0.5, 0.5),
    git.collect_garbage: (2, 2, 1),
    git.clean_ignored: (2, 1, 1),
    git.move_clone: (1, 0.5, 0.5),
    git.add_or_remove_worktree: (1, 0.5, 0.5),
    git.change_worktree: (1, 1, 2),
    verbs.begin: (0.3, 0.3, 20),
    verbs.ticket: (0.5, 0.5, 7),
    verbs.verify: (13, 1, 0.3),
    verbs.trace: (3, 1, 1.5),
    verbs.diff: (4, 0.5, 0),
    verbs.status: (1, 1, 1),
    verbs.pause: (3, 1, 0),
    verbs.resume: (0.3, 8, 1),
    verbs.restart: (1.5, 0.3, 0),
    verbs.close: (2, 0.5, 0.3),
    verbs.cancel: (3, 4, 0.5),
    verbs.apply_reference: (3, 0, 0),
    verbs.hooks: (2, 4, 1),
}


def settle_in(person):
    """Put a fresh clone into a random state."""
    if person.chance(0.2):
        git.add_or_remove_worktree(person)
    if person.chance(0.2):
        person.git("switch", "--detach")
    if person.chance(0.3):
        person.git("pack-refs", "--all")
    person.write({path: person.edited(path) for path in edits.BYSTANDERS if person.chance(0.6)})
    if person.chance(0.5):
        edits.build(person)


def choose(person):
    column = 0 if person.is_on_it else 1 if person.exercise else 2
    return person.random.choices(list(WEIGHTS), [row[column] for row in WEIGHTS.values()])[0]
