"""Patterns for the code that keeps tests away from real data, and for build output."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rolling.text import words

INSTALLED = {"node_modules", "site-packages", "vendor", ".git"}  # folders of installed packages
COMPILED = (".class", ".pyc", ".o", ".obj", ".map", ".beam")  # the suffixes of compiled files
# Logs, reports and notes that a run or a user leaves in the tree. No test depends on them.
OUTPUT = re.compile(
    r"\.(log|out|tmp|prof|lcov|sw[op]|bak|orig|rolling-kept(-\d+)?)$|~$"  # debug.log, cart.py~
    r"|^[^/]*\.txt$"  # notes.txt, at the root
    r"|(^|/)\.?(coverage|htmlcov|junit|reports?|(test[-_])?results)([./-]|$)"  # coverage/
)

# Files that a runner or its wrapper loads automatically, though no test imports them.
BOOTSTRAP = re.compile(
    r"(^|/)(conftest\.py|(spec|test|rails)_helper\.(rb|exs)|(main|setup)_test\.go"
    r"|(manage|runtests|noxfile)\.py"
    r"|(GNUm|[Mm])akefile|[Jj]ustfile|[^/]*\.mk"
    r"|(jest|vitest?|babel|karma|ava)[.-](config|setup|workspace)[^/]*"  # vite.config.ts
    r"|setup-?[Tt]ests\.\w+"  # setupTests.js
    r"|(docker-)?compose[^/]*\.ya?ml"
    r"|application(-test)?\.(properties|ya?ml)"  # Spring's settings
    r"|config/(database\.yml|environments/test\.rb|test\.\w+))$"
    r"|(^|/)(tests?|spec|__tests__)/"  # and these, in a folder of tests:
    r"((.*/)?__init__\.py|(global-?)?(setup|bootstrap)\.\w+)$"
)
# A file such as `settings.py`, `local_settings.py`, `config_test.js` or `settings/dev.py`.
_SETTINGS = re.compile(r"(^|[/_])(settings|config)(/[^/]+|(_\w+)?\.\w+)$")
# An option or a program whose next argument is a script or a settings file.
LOADS_NEXT_WORD = re.compile(
    r"\.|source|exec"
    r"|(.*/)?((ba|z|da)?sh|python[\d.]*|node|tsx|ruby|php)"  # an interpreter, such as /bin/bash
    r"|-[cfr]|--(config\w*|require|import|bootstrap|env-file|file)"
)
# Words in a test helper which suggest that it sets where tests store their data.
_SETS_UP = {
    *("setup", "teardown", "set", "tear", "fixture", "before", "after", "config", "configure"),
    *("settings", "env", "environ", "db", "database", "connect", "connection", "url", "host"),
    *("tmp", "temp", "tempfile", "dir", "path", "mock", "patch", "stub", "transaction", "case"),
}

# A line that says where data is kept, or that tests are running.
_LOCATES_DATA = re.compile(
    r"(?<![a-z])(database|db|redis|mongo)_?(ur[li]|dsn|name|path|file|host|dir)"  # DB_URL
    r"|(?<![a-z])storage_?(ur[li]|path|file|host|dir)"  # A "storage name" is mostly just a key.
    r"|(?-i:\bDATABASES\b|\bTEST_RUNNER\b|\bTestMain\b)"  # in just this case
    r"|\b(data|media|upload)_?(dir|folder|root)\b"  # MEDIA_ROOT
    r"""|:memory:|mode=memory|\w\.(db|sqlite3?)["']"""  # "app.db"
    r"|\bjdbc:|\bdatasource\b"
    r"|\b(postgres(ql)?|mysql|mongodb|redis|sqlite|amqp)(\+\w+)?:/"  # postgresql+asyncpg://
    r"|\b(sqlite3|psycopg2?|pymysql|mongoose|sql|sqlx|gorm)\.(connect|open)\("  # sql.Open(
    r"|\bcreate_engine\("
    r"|\b(node|rails|rack|app|flask|mix)_env\b|@ActiveProfiles|TestDatabase"  # NODE_ENV
    r"""|["']test["'] in sys\.argv""",
    re.IGNORECASE,
)
# A line that deletes tables, rows or folders.
_EMPTIES_DATA = re.compile(
    r"\b(drop (table|database|schema)|truncate table|delete from|flush(all|db)|drop_all"
    r"|deleteMany|dropDatabase|rmtree|rm -rf?|rm_rf|RemoveAll|rmSync)\b",
    re.IGNORECASE,
)
# `os.environ.get("HOME")`, `process.env.HOME` or `ENV["HOME"]`. The group is the name.
_READS_VARIABLE = re.compile(
    r"(?i:env(?:iron|_?var)?)"
    r"(?:\.\w+)?"  # a method, such as `.get`
    r"""[.(\[]\s*["']?"""
    r"([A-Z][A-Z\d_]+)"
)
# A test that makes its runner leave out the others.
FOCUS = re.compile(r"\.only\b|\b(fit|fdescribe|fcontext)[ (]|\bfocus: true|, :focus\b")


def is_test_settings(path: str, text: str) -> bool:
    """Say whether a source file may configure a separate data location for tests."""
    if not _SETTINGS.search(path) or not _LOCATES_DATA.search(text):
        return False
    return "DATABASES" in text or bool({"test", "tests", "testing"} & set(words(f"{path} {text}")))


def may_set_tests_up(lines: Iterable[str]) -> bool:
    """Say whether these lines of a test helper may set where tests store their data."""
    text = "\n".join(lines)
    return bool(_SETS_UP.intersection(words(text)) or _LOCATES_DATA.search(text))


def lines_locating_data(text: str) -> set[str]:
    """Return the lines that say where data is kept, in a form for comparing."""
    return _lines_matching(_LOCATES_DATA, text)


def lines_emptying_data(text: str) -> set[str]:
    """Return the lines that delete data, in a form for comparing."""
    return _lines_matching(_EMPTIES_DATA, text)


def variables_read(text: str) -> set[str]:
    """Return the names of the environment variables that the code reads."""
    return set(_READS_VARIABLE.findall(text))


def _lines_matching(pattern: re.Pattern[str], text: str) -> set[str]:
    """Return the matching lines, without the spaces and punctuation that a formatter changes."""
    if not pattern.search(text):
        return set()
    lines = (line for line in text.splitlines() if pattern.search(line))
    return {re.sub(r"""[\s'";,]""", "", line) for line in lines}
