"""Clearing from Maven's `target/` folders what was built from files that no longer exist.

Maven keeps such output, and then tests with it, so one tree's code would leak into another's run.
"""

from collections.abc import Iterator
from pathlib import Path

from rolling.git import versions
from rolling.git.repo import Repo
from rolling.languages.launch import Launch

_MODULE_LEVELS = 4  # how many levels of folders are searched for modules, the top one included


def delete_stale_files(launch: Launch) -> None:
    """Delete each built file whose source no longer exists, if it can be built again.

    A class is deleted only if its source is in Maven's list or in git's history, and a resource
    only if git has its exact bytes. Anything else under `target/` may be the only copy.
    """
    root = launch.root.resolve()
    unlisted: dict[Path, str] = {}  # built files that Maven's list lacks, with their sources' paths
    for module in _modules(root / launch.folder):
        compiled = _last_compiled(module)
        for built, source in _orphans(module):
            if source not in compiled:
                unlisted[built] = source.relative_to(root).as_posix()
            elif built.suffix == ".class":
                built.unlink()
    if unlisted:
        _delete_if_in_history(Repo.find(root), unlisted)


def _delete_if_in_history(repo: Repo, source_paths: dict[Path, str]) -> None:
    history = versions.of(repo, set(source_paths.values()))
    for built, path in source_paths.items():
        blobs = history.get(path)
        if not blobs:
            continue
        if path.endswith(".java") or versions.blob_of(repo, built) in blobs:
            built.unlink()


def _modules(folder: Path) -> Iterator[Path]:
    for depth in range(_MODULE_LEVELS):
        for pom in folder.glob("*/" * depth + "pom.xml"):
            yield pom.parent


def _last_compiled(module: Path) -> set[Path]:
    """Return the sources that Maven last compiled, by its own list."""
    lists = module.glob("target/maven-status/maven-compiler-plugin/*/*/inputFiles.lst")
    text = "\n".join(file.read_text("utf-8", "replace") for file in lists)
    return {Path(line) for line in text.splitlines()}


def _orphans(module: Path) -> Iterator[tuple[Path, Path]]:
    """Yield each built file whose source is not in its usual place, with that place."""
    for output_name, source_folder in (("classes", "src/main"), ("test-classes", "src/test")):
        output_folder = module / "target" / output_name
        for built in list(output_folder.rglob("*")):  # the caller deletes files as we go
            source = module / source_folder / _usual_source(built.relative_to(output_folder))
            if built.is_file() and not source.exists():
                yield built, source


def _usual_source(built: Path) -> Path:
    """Return `java/shop/Cart.java` for `shop/Cart$Line.class`. Any other file is a resource."""
    if built.suffix != ".class":
        return "resources" / built
    outer_class, _, _ = built.stem.partition("$")
    return "java" / built.parent / f"{outer_class}.java"
