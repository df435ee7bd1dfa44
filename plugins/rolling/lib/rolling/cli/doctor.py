"""`rolling doctor`."""

from argparse import Namespace
from collections.abc import Iterator

from rolling.cli.boundary import Reply
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.maps.model import Map
from rolling.system import files
from rolling.tutor import doctor
from rolling.tutor.doctor import Finding
from rolling.tutor.workspace import Workspace


def do_doctor(_: Namespace) -> Reply:
    findings = list(_examine())
    marks = {True: "ok", False: "FAULT", None: "unknown"}
    text = "\n".join(f"{marks[f.ok]:8}{f.name}: {f.detail}" for f in findings)
    healthy = all(finding.ok is not False for finding in findings)
    return Reply(text, {"checks": [finding.dump() for finding in findings]}, healthy)


def _examine() -> Iterator[Finding]:
    yield from doctor.examine_tools()
    found = doctor.probe("clone", _clone)
    yield found
    if not found.ok:
        return
    try:
        workspace = Workspace(Repo.find())
    except Refusal as refusal:
        yield Finding("state", False, str(refusal))
        return
    yield doctor.probe("map", lambda: _map(workspace.catalog.map))
    yield doctor.probe("state", lambda: _state(workspace))
    yield doctor.hooks(workspace.state)


def _clone() -> str:
    repo = Repo.find()
    return f"{repo.root}, at {repo.head()[:10]}"


def _map(map_: Map) -> str:
    summary = f"{map_.name}, {len(map_.lessons)} lessons, in {map_.folder}"
    return "\n".join([summary, *map_.notices, *map(str, map_.problems)])


def _state(workspace: Workspace) -> str:
    with workspace.locked():
        done = len(workspace.learner.profile.satisfied)
        summary = f"{done} lessons done, {len(workspace.stack.lessons)} open or paused"
        files.write(workspace.state.folder / "probe", "")
        files.remove(workspace.state.folder / "probe")
        if workspace.state.worktree.exists():
            workspace.stack.save()  # which also rewrites what hooks read, should that be damaged
    return "\n".join([f"{summary}, in {workspace.state.folder}", *workspace.journal.notices])
