"""What must hold after each action, and the name of each way to break it."""

INVARIANTS = {
    "Nothing of theirs is lost": {
        "lost": "a version that they wrote is in no tree, index or ref",
        "shelved": "a version that they wrote is only in the toolkit's kept folder",
        "destroyed": "their git command destroyed a file that it spares with no exercise",
        "orphaned": "a commit of theirs is on no ref, and the reply does not name it",
        "taken": "a file that is not the exercise's was changed, moved or committed",
        "disowned": "work on the exercise is missing from its diff or its branch",
        "exposed": "an untracked secret was committed, changed or moved",
    },
    "A write during a command stays where it is": {
        "undone": "a file is not their own version with what they saved",
        "regenerated": "a generated file was wrongly put back, or wrongly left",
        "committed": "git took a stand-in for their work",
    },
    "Parked work comes back exactly": {
        "altered": "a file, its run bit or its staged version is not as it was parked",
        "withheld": "they are home, the work is still parked, and the reply does not say where",
    },
    "A result is about one unchanged tree": {
        "changed": "tested code or HEAD changed during a run, and no refusal names it",
        "voided": "a refusal, for a write that cannot change the result",
        "leaked": "a swapped file stayed in the tree",
    },
    "An exercise passes when it is solved": {
        "elsewhere": "a pass, with HEAD off the exercise's branch",
        "wrong": "a pass, though the tree does not hold the answer",
        "unearned": "a pass, for an answer that came in from history",
        "broken": "a pass, though a test fails that did not at the start",
        "unpassable": "the reference does not pass",
    },
    "A ticket passes when it is sound": {
        "regressed": "a pass, though a test newly fails or is newly skipped",
        "untested": "a pass, though part of the suite never ran on their code",
        "rejected": "no pass, though nothing newly fails",
    },
    "The answer stays out of their tree": {
        "shown": "the reference was in the tree after the proof",
        "built": "the build folder holds the reference",
        "stale": "after verify, the build folder is not built from their code",
    },
    "Off the branch, nothing is denied or logged": {
        "denied": "a hook denied something",
        "logged": "a hook wrote down what was typed",
    },
    "Cancel gets them home": {
        "stranded": "neither cancel nor its advice led home",
        "forgotten": "the open lessons did not survive a move of the clone",
    },
    "A command happens wholly or not at all": {
        "crashed": "the toolkit hit a fault of its own",
        "locked": "a lock file of git's was left",
        "astray": "HEAD is neither on the open exercise nor at home",
        "marked": "HEAD did not move, yet the tree or the index is not as it was",
        "halfway": "HEAD moved, and the tree does not match it",
    },
}
CHECKS = {name: text for checks in INVARIANTS.values() for name, text in checks.items()}


class Fault(AssertionError):
    def __init__(self, check, detail):
        super().__init__(f"{check}: {CHECKS[check]}: {detail}")
        self.check = check
