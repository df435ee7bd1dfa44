"""Judges what became of the writes that were made while a command ran."""

from walk import project
from walk.world import blob_id


def judge(oracle, command):
    oracle.forbid("committed", command.stand_ins_taken)
    for path in sorted(command.saved):
        saves = [save for save in command.saves if save.path == path]
        if command.may_park or command.after.position != command.expected.position:
            _judge_carried(oracle, command, path, saves)
        else:
            _judge_in_place(oracle, command, path, saves)
    if command.generated:
        _judge_generated(oracle, command)


def beside(files, path):
    """Return the versions that were put beside a file, by name."""
    return {name: text for name, text in files.items() if name.startswith(path + project.BESIDE)}


def _judge_in_place(oracle, command, path, saves):
    """Require the file to be their own version with every edit, unless an edit clashed."""
    after = command.after
    text, wanted = after.files.get(path), command.expected.files[path]
    typed = {save.line for save in saves}
    detail = f"{path} is {text!r}, and should be {wanted!r}"
    if not _is_same_but_for_order(text, wanted, typed):
        _forbid_shelving(oracle, typed - _lines(text, *beside(after.files, path).values()))
        if text == saves[-1].text and _could_be_theirs(saves[-1]):
            oracle.require("lost", blob_id(saves[-1].own) in after.held, detail)
            return
        clash = next((save for save in saves if save.clashes), None)
        oracle.require("undone", clash, detail)
        if clash:
            aside = _lines(*beside(after.files, path).values())
            came_back = _without(text, typed) == _without(clash.own, typed)
            oracle.require("undone", came_back and typed <= _lines(text) | aside, detail)
        return
    for save in saves:
        if save.own and save.found != save.own and not save.reloaded:
            set_aside = f"{path}, as it was when a stand-in took its place: {save.own!r}"
            oracle.require("lost", blob_id(save.own) in after.held, set_aside)


def _could_be_theirs(save):
    """Return whether an edit of a stand-in has come out at least as near to their own version."""
    if not (save.own and save.reloaded):
        return False
    lines = _lines(save.text)
    return len(lines ^ _lines(save.own)) <= len(lines ^ _lines(save.found))


def _judge_carried(oracle, command, path, saves):
    """Across a switch or a parking, a save may also go with the work that it belongs to."""
    world, files = oracle.world, command.after.files
    typed = {save.line for save in saves}
    missing = typed - _lines(files.get(path), *beside(files, path).values())
    if missing:
        refs = world.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/rolling/parked")
        for ref in refs.stdout.split():
            missing -= _lines(world.show(ref, path))
    _forbid_shelving(oracle, missing)
    oracle.forbid("undone", missing)
    theirs = _lines(command.before.files.get(path), world.show("HEAD", path), *typed)
    if not command.may_park and not any(save.reloaded for save in saves):
        oracle.forbid("leaked", _lines(files.get(path)) - theirs)


def _judge_generated(oracle, command):
    """Require that generated files stay only if made from their own source, in no proof."""
    text = command.after.files.get(project.GENERATED)
    from_theirs = [
        run.generated
        for run in command.runs
        if project.has_same_source(run.files, command.before.files)
        and command.verb in ("verify", "trace")
    ]
    if text in command.generated:
        oracle.require("regenerated", text in from_theirs, "it stayed")
        return
    oracle.require("regenerated", command.generated[-1] in oracle.world.shelved(), "it has no copy")
    # An exercise's held tests may be the same as their own, and still count as a tree of ours.
    if "own_tests" in command.reply:
        oracle.require("regenerated", not from_theirs, "it was put back")


def _forbid_shelving(oracle, lines):
    if lines:
        oracle.forbid("shelved", lines & _lines(*oracle.world.shelved()))


def _lines(*texts):
    return {line for text in texts if text for line in text.splitlines()}


def _without(text, typed):
    return [line for line in (text or b"").splitlines() if line not in typed]


def _is_same_but_for_order(text, wanted, typed):
    """Lines that were typed on different stand-ins have no one right order."""
    return _lines(text) == _lines(wanted) and _without(text, typed) == _without(wanted, typed)
