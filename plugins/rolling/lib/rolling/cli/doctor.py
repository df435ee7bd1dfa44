"""`rolling doctor`, which checks all that the tutor depends on."""

from argparse import Namespace
from collections.abc import Iterator

from rolling.cli.boundary import Reply
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.maps.model import Map
from rolling.system import files
from rolling.text import counted
from rolling.tutor import doctor
from rolling.tutor.doctor import Finding
from rolling.tutor.workspace import Workspace

_LABELS = {True: "ok", False: "FAULT", None: "unknown"}


def do_doctor(_: Namespace) -> Reply:
    """Check the tools, the clone, the map, the state and the hooks."""
    findings = list(_examine())
    lines = [f"{_LABELS[finding.ok]:8}{finding.name}: {finding.detail}" for finding in findings]
    data = {"checks": [finding.dump() for finding in findings]}
    healthy = all(finding.ok is not False for finding in findings)
    return Reply("\n".join(lines), data, ok=healthy)


def _examine() -> Iterator[Finding]:
    """Yield a finding for each check, and stop at a fault that the later checks depend on."""
    yield from doctor.examine_tools()
    clone = doctor.probe("clone", _describe_clone)
    yield clone
    if not clone.ok:
        return
    try:
        workspace = Workspace(Repo.find())
    except Refusal as refusal:
        yield Finding("state", False, str(refusal))
        return
    yield doctor.probe("map", lambda: _describe_map(workspace.catalog.map))
    yield doctor.probe("state", lambda: _check_state(workspace))
    yield doctor.hooks(workspace.state)


def _describe_clone() -> str:
    repo = Repo.find()
    return f"{repo.root}, at {repo.head()[:10]}"


def _describe_map(map_: Map) -> str:
    summary = f"{map_.name}, {len(map_.lessons)} lessons, in {map_.folder}"
    return "\n".join([summary, *map_.notices, *map(str, map_.problems)])


def _check_state(workspace: Workspace) -> str:
    """Read the learner's state, test that its folder can be written to, and describe it."""
    with workspace.locked():
        done = len(workspace.learner.profile.satisfied)
        summary = f"{counted(done, 'lesson')} done, {len(workspace.stack.lessons)} open or paused"
        probe_file = workspace.state.folder / "probe"
        files.write(probe_file, "")
        files.remove(probe_file)
        if workspace.state.worktree.exists():
            # Saving also rewrites the file that hooks read, which repairs it if it is damaged.
            workspace.stack.save()
    return "\n".join([f"{summary}, in {workspace.state.folder}", *workspace.journal.notices])
