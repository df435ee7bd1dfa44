"""What changes the clone while the toolkit runs its tests."""

import shlex
from contextlib import contextmanager

from walk import project
from walk.invariants import FORMATTED
from walk.project import FEE, LOCK, REFUND, TAX, TAX_TEST


@contextmanager
def _at_some_run(person, shell):
    """Have one run, or every run, end with this shell. The list gets True if it says `done`."""
    runs, mark = person.world.folder / "runs", person.world.folder / "done"
    runs.write_text("0\n")
    person.world.during(
        'done_() { : >"$HOME/done"; }\nread -r run <"$HOME/runs"\n'
        f'echo $((run + 1)) >"$HOME/runs"\n{shell}\n'
    )
    person.log.append(f"during the runs: {shell}")
    happened = []
    yield happened
    person.world.during("")
    if mark.exists():
        mark.unlink()
        happened.append(True)


def _once(person, shell):
    run = person.random.choice([0, 0, 1, 2])
    return _at_some_run(person, f"[ $run = {run} ] && {shell} && done_")


@contextmanager
def editor_saves(person, meddling):
    path = person.random.choice([TAX, TAX_TEST, REFUND, "README"])
    text = person.edited(path)
    if path == TAX and person.chance(0.5):
        text = project.with_setting({TAX: text}, "tax", f"22 {person.token()}")
    (person.world.folder / "buffer").write_bytes(text)
    with _once(person, f'cat "$HOME/buffer" >{path}') as happened:
        yield
    meddling.saved = {path: text} if happened else {}


@contextmanager
def formatter_runs(person, meddling):
    line = shlex.quote(FORMATTED.decode().strip())
    each = f"[ -f $f ] && ! grep -qx {line} $f && echo {line} >>$f && done_"
    with _at_some_run(person, f"for f in {TAX} {TAX_TEST} {FEE}; do {each}; done") as happened:
        yield
    meddling.formatted = bool(happened)


@contextmanager
def command_writes(person, meddling):
    with _at_some_run(person, f"echo resolved {person.token()} >{LOCK} && done_") as happened:
        yield
    meddling.relocked = bool(happened)


@contextmanager
def they_switch(person, meddling):
    place = ["-c", f"idea-{person.token()[:4]}"]
    if not person.now.detached and person.now.position != "main" and person.chance(0.6):
        place = ["main"]
    with _once(person, f"git switch -q {shlex.join(place)}") as happened:
        yield
    meddling.switched = place[-1] if happened else None


KINDS = [editor_saves, formatter_runs, command_writes, they_switch]
