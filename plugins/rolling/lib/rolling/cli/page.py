"""Gathers what the progress page shows, and writes it."""

from pathlib import Path

from rolling.recording.reach import Reach
from rolling.system import files
from rolling.tutor.diagrams import Diagrams
from rolling.tutor.notebook import reading
from rolling.tutor.progress import Progress, add_sizes
from rolling.tutor.workspace import Workspace
from rolling.views import page


def write_page(workspace: Workspace, status: Progress, file: Path) -> None:
    """Write the learner's route, the lessons' flows and the notebook to one file."""
    repo = workspace.repo
    map_ = workspace.catalog.map
    add_sizes(repo, workspace.catalog, workspace.learner, status)
    diagrams = Diagrams(Reach(repo, map_.never_run), workspace.stack)
    flows = diagrams.of_lessons([*map_.lessons.values(), *workspace.catalog.detours.values()])
    notebook = reading.read(repo, workspace.learner)
    kept_flows = [diagrams.of_note(entry.note) for entry in notebook.entries]
    files.write(file, page.render(status, flows, notebook, kept_flows))
