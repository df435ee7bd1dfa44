"""What a person does in one step, and how often."""

import re
import shlex
from contextlib import contextmanager

from walk import project
from walk.invariants import FORMATTED, OWN_BRANCHES, is_kept
from walk.project import FEE, FEE_TEST, LOCK, REFUND, TAX, TAX_TEST

# Some of these are tracked only today, or only when the fix was made.
WORK = [TAX, TAX_TEST, "README", "old/gone.txt", "today.txt", project.LEVY_TEST]
BYSTANDERS = [*project.IGNORED, "notes.txt", project.MAP_DRAFT]
NEW_NAMES = ["new é {}.txt", "deep/[id]/{}.txt", "tests/mine{}_test.sh"]
REBUILT = "levy"  # a task
KILLS, MEDDLING, PARKING = 0.3, 0.3, 0.35


def settle_in(person):
    """Put a fresh clone into a random state."""
    if person.chance(0.2):
        add_or_remove_worktree(person)
    if person.chance(0.2):
        person.git("switch", "--detach")
    if person.chance(0.3):
        person.git("pack-refs", "--all")
    person.write({path: person.edited(path) for path in BYSTANDERS if person.chance(0.6)})


# Edits


def answer(person, value=None):
    exercise = person.exercise
    key, right = (exercise.key, exercise.value) if exercise and exercise.key else ("tax", "21")
    words = f"{value or right} {person.token()}"
    person.write({project.source(key): project.with_setting(person.now.files, key, words)})


def answer_wrongly(person):
    answer(person, "22")


def break_or_mend_neighbour(person):
    value = "6" if project.setting(person.now.files, "refund")[:1] == ["5"] else "5"
    words = f"{value} {person.token()}"
    person.write({REFUND: project.with_setting(person.now.files, "refund", words)})


def edit(person):
    path = person.random.choice(WORK + sorted(person.now.untracked)[-2:])
    if person.chance(0.15):
        person.write({path: None})
        return
    if person.chance(0.3):  # leaves a version that only the index holds
        person.write({path: person.edited(path)})
        person.git("--literal-pathspecs", "add", path)
    person.write({path: person.edited(path)})


def new_file(person):
    path = person.random.choice(NEW_NAMES).format(person.token()[:4])
    test = f"mine shop {person.random.choice(['open', 'shut'])}\n" * path.endswith("_test.sh")
    person.write({path: test.encode() + person.edited(path)})


def local_file(person):
    path = person.random.choice([".env", *BYSTANDERS])
    person.write({path: person.edited(path)})


def tidy(person):
    paths = (path for path in sorted(person.now.files) if is_kept(path) or "/mine" in path)
    person.write(dict.fromkeys(paths))


# Git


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
        conflicts = [path for path, (_, _, stage) in person.now.index.items() if stage != "0"]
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
    """A colleague has pushed a file, at times under the name of one that is untracked here."""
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


# During a run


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


# The toolkit


def _verb(person, *args):
    if args[0] in ("begin", "seal", "verify") and person.chance(MEDDLING):
        meddle = person.random.choice([editor_saves, formatter_runs, command_writes, they_switch])
        person.counts[meddle.__name__] += 1
        return person.rolling(*args, meddle=meddle)
    return person.rolling(*args, kill=person.chance(KILLS))


def _come_clean(person):
    """Most times, do first what the toolkit would ask for."""
    if person.chance(0.85):
        commit(person)
        if person.now.position not in OWN_BRANCHES and person.chance(0.7):
            person.git("switch", "main" if person.world.root == person.world.clone else "side")


def begin(person):
    if person.status["paused"] and not person.status["lesson"]:
        resume(person)
        return
    park = ["--park"] * person.chance(PARKING)
    if park:
        edit(person)
    else:
        _come_clean(person)
    if person.status["lesson"] != "tax":
        _verb(person, "open", "tax")
    sources = [["--task", "rate"], ["--task", REBUILT], ["--fix", person.world.fix], ["--seam"]]
    source = person.random.choice(sources)
    _verb(person, "begin", *source, *park, "--mode", person.random.choice(["write", "direct"]))


def seal(person):
    """Write what the drafter would, then seal it."""
    value = person.token()
    fee = project.with_setting(person.now.files, "fee", value)
    person.write({FEE: fee, FEE_TEST: f"charged fee {value}\n".encode()})
    _verb(person, "seal", "--held", FEE_TEST)


def verify(person):
    if person.is_on_it and not person.exercise.key and person.chance(0.9):
        seal(person)
    else:
        _verb(person, "verify")


def diff(person):
    _verb(person, "diff")


def status(person):
    _verb(person, "status")


def pause(person):
    _verb(person, "pause")


def resume(person):
    park = ["--park"] * person.chance(PARKING)
    if not park and person.chance(0.7):
        person.random.choice([stash, commit, commit])(person)
    _verb(person, "resume", *park)


def ticket(person):
    """Real work, with a test of its own, and then its review."""
    if not (person.status["lesson"] or "").startswith("ticket-"):
        _verb(person, "ticket", "--title", "The rate", "--path", TAX, "It is wrong.")
    if (person.status["lesson"] or "").startswith("ticket-"):
        value = person.token()
        fee = project.with_setting(person.now.files, "fee", value)
        person.write({FEE: fee, "tests/mine_test.sh": f"charged fee {value}\n".encode()})
        if person.chance(0.3):
            person.git("add", FEE)
        _verb(person, "verify")


def restart(person):
    _verb(person, "restart", *person.random.choice([[], ["--mode", "write"], ["--mode", "direct"]]))


def close(person):
    _verb(person, "close")


def cancel(person):
    """Cancel, do what it says, and demand to be home."""
    exercise = person.exercise
    if not exercise or person.chance(KILLS):
        person.rolling("cancel", kill=True)
        return
    for _ in range(6):
        reply = person.rolling("cancel")
        if reply["ok"] and _is_home(person, exercise):
            break
        followed = _follow_advice(person, reply["message"])
        if reply["ok"] or not followed:
            break
    person.counts["ways home"] += 1
    home = _is_home(person, exercise) and person.exercise is not exercise
    person.oracle.require("stranded", home, f"on {person.now.position}, after: {reply['message']}")


def _is_home(person, exercise):
    return person.now.position in OWN_BRANCHES or person.oracle.is_home(person.now, exercise)


def _follow_advice(person, message):
    """Run the last git command in a reply, or else move away the untracked files that it names."""
    commands = re.findall(r"`git ([^`]+)`", message)
    if not commands:
        return _move_away(person, message)
    command = shlex.split(commands[-1])
    refusal = person.git(*command)
    if refusal and command == ["merge", "--abort"]:  # they have edited since, so they finish it
        person.git("add", "-A")
        refusal = person.git("commit", "-qm", "Merge")
    if refusal and "would be overwritten" in refusal:  # git's own advice, for their own edits
        _move_away(person, refusal)
        person.git("commit", "-qam", "Keep my edits")
        refusal = person.git(*command)
    return not refusal


def _move_away(person, message):
    quoted = message.replace("\\303\\251", "é")
    named = [path for path in sorted(person.now.untracked) if path in quoted]
    for path in named:
        person.write({f"moved-{person.token()[:4]}": person.now.files[path], path: None})
    return bool(named)


def apply_reference(person):
    """Put the files back to the start, apply the reference, and demand a pass."""
    if not person.is_on_it or not person.exercise.key:
        return
    if person.now.under_way:
        person.git(person.now.under_way, "--abort")
    # Once history has come in, a refusal is right, and starting again is the way out.
    if person.exercise.merged and not person.rolling("restart")["ok"]:
        return
    exercise, now = person.exercise, person.now
    tests = [path for path in now.files if path.endswith("_test.sh")]
    start = {path: exercise.start.files.get(path) for path in [*tests, *exercise.start.index]}
    wanted = {**start, **exercise.reference}
    wanted.pop(project.MAP_DRAFT, None)
    person.write({path: text for path, text in wanted.items() if now.files.get(path) != text})
    reply = person.rolling("verify", by_reference=True)
    person.counts["references"] += 1
    person.oracle.require("unpassable", reply.get("passed"), reply.get("message"))
    answer(person)


def hooks(person):
    """A tutor and another session each do what would be denied or logged on the exercise."""
    secret = person.token()
    shell = person.random.choice(["git pull origin main", "git log --all", "grep -rn tax ."])
    editing = {"file_path": str(person.world.root / TAX), "content": "tax 21\n"}
    ran = {"command": f"echo {secret}"}
    answers = [
        person.hook("tutor", "UserPromptExpansion", command_name="rolling:next"),
        person.hook("tutor", "PreToolUse", tool_name="Write", tool_input=editing),
        person.hook("day", "UserPromptSubmit", prompt=f"Fix this for {secret}"),
        person.hook("day", "PreToolUse", tool_name="Bash", tool_input={"command": shell}),
        person.hook("day", "PostToolUse", tool_name="Bash", tool_input=ran),
    ]
    denials = [
        each
        for each in answers
        if each.get("decision") == "block"
        or each.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"
    ]
    logged = person.world.stores(secret.encode())
    if (person.status["lesson"] or "").startswith("ticket-"):  # only the tutor's edit is guarded
        denials = [each for each in denials if each is not answers[1]]
    elsewhere = (
        person.world.linked and "Rolling Start" in person.world.git("log", "--format=%an").stdout
    )
    # A worktree that began from another's exercise is at work on it.
    if person.is_on_it or elsewhere:  # counted, to show that these calls do reach the guards
        person.counts.update(denials=len(denials), logs=logged)
    else:
        person.oracle.forbid("denied", denials)
        person.oracle.require("logged", not logged, secret)


# Each move's weight on the open exercise's branch, away from that branch, and with no exercise.
WEIGHTS = {
    answer: (12, 1, 0),
    answer_wrongly: (3, 1, 0),
    break_or_mend_neighbour: (2, 1, 0),
    edit: (9, 4, 3),
    new_file: (6, 3, 4),
    local_file: (4, 2, 3),
    tidy: (2, 1, 1),
    switch: (7, 3, 3),
    switch_back: (0, 8, 1),
    stash_or_pop: (5, 3, 3),
    add_all: (2, 1, 1),
    commit: (3, 2, 2),
    amend: (2, 1, 1),
    detached_commit: (1, 2, 1),
    pull: (1, 2, 1),
    merge: (1, 0.5, 0.5),
    rebase: (1, 0.5, 0.5),
    collect_garbage: (2, 2, 1),
    clean_ignored: (2, 1, 1),
    move_clone: (1, 0.5, 0.5),
    add_or_remove_worktree: (1, 0.5, 0.5),
    change_worktree: (1, 1, 2),
    begin: (0.3, 0.3, 20),
    ticket: (0.5, 0.5, 7),
    verify: (13, 1, 0.3),
    diff: (4, 0.5, 0),
    status: (1, 1, 1),
    pause: (3, 1, 0),
    resume: (0.3, 8, 1),
    restart: (1.5, 0.3, 0),
    close: (2, 0.5, 0.3),
    cancel: (3, 4, 0.5),
    apply_reference: (3, 0, 0),
    hooks: (2, 4, 1),
}


def keep_to_the_first_release():
    global PARKING, REBUILT
    PARKING, REBUILT, WEIGHTS[ticket] = 0, "rate", (0, 0, 0)


def choose(person):
    column = 0 if person.is_on_it else 1 if person.exercise else 2
    return person.random.choices(list(WEIGHTS), [row[column] for row in WEIGHTS.values()])[0]
