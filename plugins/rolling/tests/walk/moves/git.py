"""What a person does with git."""

import re


def switch(person):
    places = [["main"], ["main"], ["side"], ["--detach"], ["--detach", "main"]]
    places += [["-c", f"idea-{person.token()[:4]}"]]
    places += [[branch] for branch in list(person.exercises)[-1:]]
    if person.chance(0.4):
        person.random.choice([stash, commit])(person)
    person.git("switch", *person.random.choice(places))


def switch_back(person):
    if person.chance(0.5):
        commit(person)
    person.git("switch", person.status["branch"] or "main")


def stash(person):
    """They keep one stash at most, since older ones live only in a reflog."""
    if not person.stashed:
        person.git("stash", *["-u"] * person.chance(0.4))
        person.stashed = not person.world.git("rev-parse", "refs/stash", check=False).returncode


def stash_or_pop(person):
    if not person.stashed:
        stash(person)
    elif not person.now.under_way:
        refusal = person.git("stash", "pop")
        conflicts = person.now.conflicts
        if conflicts:
            person.git("--literal-pathspecs", "reset", "-q", "--", *conflicts)
            person.write({path: _their_side(person.now.files.get(path)) for path in conflicts})
        person.stashed = bool(refusal) and bool(person.chance(0.5) or person.git("stash", "drop"))


def _their_side(text):
    return text and re.sub(rb"(?ms)^<{7}.*?^={7}\n|^>{7}[^\n]*\n", b"", text)


def add_all(person):
    if not person.now.under_way:
        person.git("add", "-A")


def commit(person, *options):
    if person.now.under_way:
        person.git(person.now.under_way, "--abort")
        return
    if person.chance(0.3):
        add_all(person)
    person.git("commit", "-qam", f"Work {person.token()}", *options)


def amend(person):
    commit(person, "--amend")
    person.oracle.after_an_amend(person.now)


def detached_commit(person):
    if not person.git("switch", "--detach"):
        person.write({"README": person.edited("README")})
        commit(person)


def _bring_in(person, *args):
    if person.now.under_way or person.chance(0.7):
        commit(person)
    if exercise := person.exercises.get(person.now.position):
        exercise.merged = True
    person.git(*args)
    if person.now.under_way and person.chance(0.7):
        person.git(person.now.under_way, "--abort")


def pull(person):
    """Bring in a colleague's file, at times under the name of one that is untracked here."""
    clashes = [path for path in sorted(person.now.untracked) if path.startswith("new ")]
    path = clashes[0] if clashes and person.chance(0.3) else "news.txt"
    person.log.append(f"upstream commits {path}")
    person.world.publish({path: f"{person.token()}\n"})
    _bring_in(person, "pull", person.random.choice(["--rebase", "--no-rebase"]), "origin", "main")


def merge(person):
    _bring_in(person, "merge", "main")


def rebase(person):
    _bring_in(person, "rebase", "main")


def collect_garbage(person):
    if person.now.under_way == "rebase":  # git can prune the commit that `--abort` goes back to
        person.git("rebase", "--abort")
    person.git("reflog", "expire", "--expire=now", "--all")
    person.git("gc", "-q", "--prune=now")
    for branch, exercise in person.exercises.items():
        if branch != person.now.position:  # nothing now tells where an untracked file was made
            exercise.others |= exercise.own & person.now.untracked
            exercise.own -= person.now.untracked


def clean_ignored(person):
    person.git("clean", "-fdX")


def move_clone(person):
    world, was = person.world, person.status
    with person.rearranging("move the clone"):
        inside = world.root == world.clone
        world.clone = world.clone.rename(world.folder / f"clone {person.token()[:4]}")
        world.root = world.clone if inside else world.root
        world.git("worktree", "repair", at=world.clone)
    person.oracle.require("forgotten", person.status == was, f"{was} became {person.status}")


def add_or_remove_worktree(person):
    world = person.world
    if world.linked:
        with person.rearranging("git worktree remove --force, and go to the clone"):
            world.git("worktree", "remove", "--force", world.linked, at=world.clone)
            world.linked, world.root = None, world.clone
    else:
        linked = world.folder / f"linked-{person.token()[:4]}"
        place = ["--detach"] * (world.position(world.clone) == "side")
        with person.rearranging(f"git worktree add {linked.name} side, and go there"):
            if not world.git("worktree", "add", *place, linked, "side", check=False).returncode:
                world.linked = world.root = linked


def change_worktree(person):
    world = person.world
    if world.linked:
        with person.rearranging("go to the other worktree"):
            world.root = world.linked if world.root == world.clone else world.clone
