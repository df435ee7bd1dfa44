"""What a command or a test may do that makes it unfit to run without being asked."""

from __future__ import annotations

import posixpath
import re

from rolling import languages
from rolling.languages.project import ON_SERVICES, Project
from rolling.languages.services import guess_never_run
from rolling.shell.expansion import expand
from rolling.shell.globs import covers

DESTROYS = re.compile(
    r"\bdown\b.*\s(-v|--volumes)\b|\b(volume|system) (rm|prune)\b|\bgit (clean|reset --hard)\b"
    r"|(?<![a-z])(?<!--)(reset|drop(db)?|truncate|flush(all|db)?|wipe|purge|destroy|nuke|rollback"
    r"|downgrade)(?![a-z]|\.s?css)|\bdb[ :_-]push\b|\bmigrate[ :](dev|fresh|down)\b|\bdelete from\b"
    r"|\brm (-\w+ )?.*(\bdata\b|\.db\b|\.sqlite|uploads|\.env\b)|\b(cp|mv) .* \.env *$",
    re.I,
)
# Wrappers such as `./mvnw` and `uv run` are not here: every run is offline, so they fetch nothing.
INSTALLS = re.compile(
    r"\b(pip[\d.]*|npm|pnpm|yarn|bun|bundle|composer|poetry|pdm|pipenv|pipx|uv|gem|go|cargo|conda"
    r"|apt(-get)?|apk|brew|playwright|mvnw?)( -\S+)* (install|i|ci|add|sync|update|get)(?![\w:-])"
    r"|\bpip-sync\b|\bmod download\b|\bdeps\.get\b|-m venv\b|\bsetup\.py (install|develop)\b"
    r"|\b(dlx|uvx|curl|wget|sudo)\s|\byarn( --[\w-]+)*$"
)
_NEEDS_SERVICE = re.compile(
    r"(^|[\s/])(docker(-compose)?|podman(-compose)?|kubectl|ssh|vagrant|sail|ddev|lando|psql|pg_ctl"
    r"|createdb|mysql|mongod|redis-server|wait-for-it(\.sh)?)\s"
    r"|\b(postgres(ql)?|mysql2?|mariadb|rediss?|mongodb|amqp)(\+\w+)?://"
    r"|=(postgres(ql)?|mysql|mariadb)\b"
)
# A one-off script that is given the project's secrets usually writes to a real service.
_LIVE = re.compile(r"\b(dotenv|env-file)\b.*\bscripts/")
_IMPORTS_A_SERVICE = re.compile(
    r"(?im)^.*\b(import|from|require|use|using)\b.*"
    r"\b(testcontainers|dockertest|playwright|puppeteer|selenium|chromedp|splinter)\b"
    r"|^\s*(\w+ )?\"[\w./-]*/(testcontainers-go|dockertest|chromedp)\b"
    r"|spring\.docker\.compose\.skip\.in-tests=false"
)


def objection(project: Project, shell: str) -> str:
    """Return why a test command must not be run on a guess, or nothing if it may be."""
    if may_destroy(project, shell):
        return "it may destroy data"
    lines = _lines(project, shell)
    if any(INSTALLS.search(line) for line in lines):
        return "it may install or download something"
    if any(_NEEDS_SERVICE.search(line) for line in lines) or names_a_service(project, shell):
        return "it may need a real service"
    return ""


def may_destroy(project: Project, shell: str) -> bool:
    """Say whether a command, or anything that it calls, could cost someone their data."""
    return any(step_destroys(project, line) for line in _lines(project, shell))


def step_destroys(project: Project, step: str) -> bool:
    """Judge one step by its words, and by those of a shell script that it runs."""
    if step.startswith(("echo ", "printf ")):
        return False
    lines = [step]
    for word in step.split():
        if word.endswith(".sh"):
            lines += project.text(posixpath.normpath(word)).split("\n")
    return bool(_LIVE.search(step)) or any(DESTROYS.search(line) for line in _without_talk(lines))


def names_a_service(project: Project, shell: str) -> bool:
    """Say whether it calls a script or a program with a name such as `e2e`. Paths do not count."""
    for step in project.scripts.steps(shell):
        if step.words[0] in ("echo", "printf"):
            continue
        for before, word in zip(("", *step.through), step.through):
            is_name = re.fullmatch(r"\w[\w:-]*", word) and not before.startswith("-")
            if is_name and ON_SERVICES.search(word):
                return True
    return False


def never_run(project: Project) -> list[str]:
    """Return patterns for the tests whose names or imports suggest a service or a browser."""
    # A browser suite often has file names of its own, which the usual command does not look for.
    named = [path for path in project.files if "test" in posixpath.basename(path)]
    patterns = guess_never_run([*project.tests, *filter(languages.is_code, named)])
    for path in project.tests:
        if not covers(patterns, path) and _wants_a_service(project, path):
            patterns.append(path)
    return sorted(patterns)


def _wants_a_service(project: Project, path: str) -> bool:
    text = project.text(path)
    head = "\n".join(line[:300] for line in text[:8000].split("\n"))
    return bool(_IMPORTS_A_SERVICE.search(head) or re.search(languages.of(path).browser, text))


def _lines(project: Project, shell: str) -> list[str]:
    """Return the command, and every line that it is known to run or to be given."""
    expansion = expand(project.root, shell)
    lines = [shell, *expansion.settings, *expansion.steps, *expansion.unfollowed_text.split("\n")]
    for step in project.scripts.steps(shell):
        callers = step.through[: -len(step.words)]  # a script's name may say more than its steps
        lines.append(" ".join(callers))
    return _without_talk(lines)


def _without_talk(lines: list[str]) -> list[str]:
    """Leave out comments and messages, which run nothing."""
    talk = r"\s*(#|(cd \S+ && )?@?(echo|printf) (?!.*(\||&&|;)))"
    return [line for line in lines if not re.match(talk, line)]
