"""What a person asks of the toolkit."""

import re
import shlex

from walk import project
from walk.invariants import OWN_BRANCHES
from walk.moves import edits, meddling
from walk.moves.edits import answer, edit
from walk.moves.git import commit, stash
from walk.project import FEE, FEE_TEST, LEVY, TAX, TAX_TEST

KILLS, MEDDLING, PARKING = 0.3, 0.4, 0.35


def _verb(person, *args):
    if args[0] in ("begin", "seal", "verify", "trace") and person.chance(MEDDLING):
        return person.rolling(*args, meddler=_meddler(person, meddling.KINDS))
    return person.rolling(*args, kill=person.chance(KILLS))


def _meddler(person, kinds):
    kind = person.random.choice(kinds)
    person.counts[kind.__name__] += 1
    return kind(person)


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
    sources = [["--task", "rate"], ["--task", "levy"], ["--fix", person.world.fix], ["--seam"]]
    source = person.random.choice(sources)
    _verb(person, "begin", *source, *park, "--mode", person.random.choice(["write", "direct"]))


def seal(person):
    """Write what the drafter would, then seal it."""
    value = person.token()
    fee = project.with_setting(person.now.files, "fee", value)
    person.write({FEE: fee, FEE_TEST: f"charged fee {value}\n".encode()})
    if person.chance(0.5):  # a draft that breaks another test is refused
        edits.mend_neighbours(person)
    _verb(person, "seal", "--held", FEE_TEST)


def verify(person):
    if person.is_on_it and not person.exercise.key and person.chance(0.9):
        seal(person)
    else:
        _verb(person, "verify", *["--suite"] * person.chance(0.2))


def trace(person):
    forms = [["--all"], ["--function", f"{LEVY}#levy"], ["--test", TAX_TEST], ["--about", "levy"]]
    _verb(person, "trace", *person.random.choice(forms))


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
    """Do real work, which may have a test of its own and may break another, and have it checked."""
    if not person.ticket:
        title = f"The rate {person.token()[:6]}"
        _verb(person, "ticket", "--title", title, "--path", TAX, "It is wrong.")
    if not person.ticket:
        return
    value = person.token()
    person.write({FEE: project.with_setting(person.now.files, "fee", value)})
    if person.chance(0.7):
        person.write({"tests/mine_test.sh": f"charged fee {value}\n".encode()})
    if person.chance(0.7):
        edits.mend_neighbours(person)
    if person.chance(0.4):
        person.random.choice([edits.break_or_mend_neighbour, edits.skip_neighbour])(person)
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
    """Run a reply's last git command, after any abort, or else move away the files it names."""
    commands = re.findall(r"`git ([^`]+)`", message)
    if not commands:
        return _move_away(person, message)
    first = [line for line in commands[-2:-1] if line.endswith("--abort")]
    return all(_run_advised(person, line) for line in (*first, commands[-1]))


def _run_advised(person, line):
    command = shlex.split(line)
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
    tests = [path for path in now.files if project.is_test(path)]
    start = {path: exercise.start.files.get(path) for path in [*tests, *exercise.start.index]}
    wanted = {**start, **exercise.reference}
    wanted.pop(project.MAP_DRAFT, None)
    person.write({path: text for path, text in wanted.items() if now.files.get(path) != text})
    meddler = _meddler(person, meddling.HARMLESS) if person.chance(MEDDLING) else None
    reply = person.rolling("verify", meddler=meddler, by_reference=True)
    person.counts["references"] += 1
    person.oracle.require("unpassable", reply.get("passed"), reply.get("message"))
    answer(person)


def hooks(person):
    """Have a tutor and another session do what would be denied or logged on the exercise."""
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
    if person.ticket:  # only the tutor's edit is guarded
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
