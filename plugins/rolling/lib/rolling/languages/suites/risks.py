"""Detects commands and tests that are unsafe to run without asking."""

from __future__ import annotations

import posixpath
import re

from rolling import languages
from rolling.languages.project import ON_SERVICES, Project
from rolling.languages.services import guess_never_run
from rolling.shell.expansion import expand
from rolling.shell.globs import covers

# A command that may delete data, or overwrite a developer's settings.
DESTROYS = re.compile(
    r"\bdown\b.*\s(-v|--volumes)\b"  # docker compose down -v
    r"|\b(volume|system) (rm|prune)\b"
    r"|\bgit (clean|reset --hard)\b"
    # One of these words, as in `db:reset`, but not in a flag or in `reset.css`.
    r"|(?<![a-z])(?<!--)"
    r"(reset|drop(db)?|truncate|flush(all|db)?|wipe|purge|destroy|nuke|rollback|downgrade)"
    r"(?![a-z]|\.s?css)"
    r"|\bdb[ :_-]push\b"  # prisma db push
    r"|\bmigrate[ :](dev|fresh|down)\b"
    r"|\bdelete from\b"
    r"|\brm (-\w+ )?.*(\bdata\b|\.db\b|\.sqlite|uploads|\.env\b)"  # rm -f app.db
    r"|\b(cp|mv) .* \.env *$",  # cp .env.example .env
    re.I,
)
# A command that may install or download something.
# Wrappers such as `./mvnw` and `uv run` are not here: every run is offline, so they fetch nothing.
INSTALLS = re.compile(
    r"\b(pip[\d.]*|npm|pnpm|yarn|bun|bundle|composer|poetry|pdm|pipenv|pipx|uv|gem|go|cargo|conda"
    r"|apt(-get)?|apk|brew|playwright|mvnw?)"
    r"( -\S+)* (install|i|ci|add|sync|update|get)(?![\w:-])"  # apt-get -y install
    r"|\bpip-sync\b|\bmod download\b|\bdeps\.get\b|-m venv\b|\bsetup\.py (install|develop)\b"
    r"|\b(dlx|uvx|curl|wget|sudo)\s"
    r"|\byarn( --[\w-]+)*$"  # yarn installs when it is given only flags
)
_NEEDS_SERVICE = re.compile(
    r"(^|[\s/])(docker(-compose)?|podman(-compose)?|kubectl|ssh|vagrant|sail|ddev|lando|psql|pg_ctl"
    r"|createdb|mysql|mongod|redis-server|wait-for-it(\.sh)?)\s"
    r"|\b(postgres(ql)?|mysql2?|mariadb|rediss?|mongodb|amqp)(\+\w+)?://"  # a server's address
    r"|=(postgres(ql)?|mysql|mariadb)\b"  # DB=postgres
)
# A one-off script that is given the project's secrets usually writes to a real service.
_SCRIPT_WITH_SECRETS = re.compile(r"\b(dotenv|env-file)\b.*\bscripts/")
_IMPORTS_A_SERVICE = re.compile(
    r"(?im)^.*\b(import|from|require|use|using)\b.*"
    r"\b(testcontainers|dockertest|playwright|puppeteer|selenium|chromedp|splinter)\b"
    r"|^\s*(\w+ )?\"[\w./-]*/(testcontainers-go|dockertest|chromedp)\b"  # in Go's block of imports
    r"|spring\.docker\.compose\.skip\.in-tests=false"
)
# Imports are looked for in this many characters of a file, and of each line.
_HEAD_LENGTH = 8000
_HEAD_LINE_LENGTH = 300
_NAME = re.compile(r"\w[\w:-]*")  # `test:e2e`, but no path or flag
_COMMENT_OR_MESSAGE = re.compile(
    r"\s*(#"
    r"|(cd \S+ && )?@?(echo|printf) "
    r"(?!.*(\||&&|;)))"  # with no other command after it
)


def objection(project: Project, shell: str) -> str:
    """Return why a guessed test command is unsafe to run, or "" if it is safe."""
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
    if _SCRIPT_WITH_SECRETS.search(step):
        return True
    return any(DESTROYS.search(line) for line in _without_messages(lines))


def names_a_service(project: Project, shell: str) -> bool:
    """Say whether it calls a script or a program with a name such as `e2e`. Paths do not count."""
    for step in project.scripts.steps(shell):
        if step.words[0] in ("echo", "printf"):
            continue
        for previous, word in zip(("", *step.call_chain), step.call_chain):
            is_name = _NAME.fullmatch(word) and not previous.startswith("-")
            if is_name and ON_SERVICES.search(word):
                return True
    return False


def never_run(project: Project) -> list[str]:
    """Return patterns for the tests whose names or imports suggest a service or a browser."""
    # A browser suite often has its own file naming, which the usual test command does not match.
    named = [path for path in project.files if "test" in posixpath.basename(path)]
    named_code = [path for path in named if languages.is_code(path)]
    patterns = guess_never_run({*project.tests, *named_code}, project.files)
    for path in project.tests:
        if not covers(patterns, path) and _wants_a_service(project, path):
            patterns.append(path)
    return sorted(patterns)


def _wants_a_service(project: Project, path: str) -> bool:
    text = project.text(path)
    head = "\n".join(line[:_HEAD_LINE_LENGTH] for line in text[:_HEAD_LENGTH].split("\n"))
    return bool(_IMPORTS_A_SERVICE.search(head) or re.search(languages.of(path).browser, text))


def _lines(project: Project, shell: str) -> list[str]:
    """Return the command, and every line that it is known to run or to be given."""
    expansion = expand(project.root, shell)
    lines = [shell, *expansion.settings, *expansion.steps, *expansion.unfollowed_text.split("\n")]
    for step in project.scripts.steps(shell):
        # A script's name may reveal a risk that its steps do not.
        callers = step.call_chain[: -len(step.words)]
        lines.append(" ".join(callers))
    return _without_messages(lines)


def _without_messages(lines: list[str]) -> list[str]:
    """Leave out comments and messages, which run nothing."""
    return [line for line in lines if not _COMMENT_OR_MESSAGE.match(line)]
