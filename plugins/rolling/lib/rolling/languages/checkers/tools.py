"""The list of the tools that only read, each with the flags under which that is so."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rolling.languages.project import Project

_FIXING_FLAG = re.compile(r"--(fix|write|apply|auto-?correct)(-[\w-]+)?|-[wAa]")
# Variables that change what a checker sees or prints, and never what it writes or starts.
HARMLESS_SETTING = re.compile(
    r"(CI|NO_COLOR|FORCE_COLOR|NODE_ENV|RAILS_ENV|GOOS|GOARCH|CGO_ENABLED|GO111MODULE|MYPYPATH"
    r"|PYTHONPATH|DJANGO_SETTINGS_MODULE|ESLINT_USE_FLAT_CONFIG)=[\w./:-]*"
    r"|NODE_OPTIONS=--max[-_]old[-_]space[-_]size=\d+"
)
# Checks that are never run for the learner, each with the reason.
_BY_HAND = {
    r"(manage\.py|django-admin) (check|(make)?migrat\w+ .*--check)\b.*|alembic check"
    r"|flask db check|prisma migrate (diff|status)\b.*": "it may open the database",
    r"(pre-commit|prek) run\b.*": "pre-commit installs its hooks, and they may rewrite files",
    r"gofmt( \S+)* -[dl]\b.*": "it may succeed whatever it finds",
    r"(pyright|basedpyright|sherif|knip|vermin|brakeman|govulncheck|zizmor|actionlint|hadolint"
    r"|phpstan|psalm|phpcs|bandit|markdownlint(-cli2)?|svelte-check|next lint|prisma validate"
    r"|(npm|pnpm|yarn|cargo|bundle) audit|pip-audit|uv lock --check|go mod verify"
    r")( .*)?": "it is not known to only read",
}


@dataclass(frozen=True)
class Checker:
    """A tool that only reads, so long as it is given no other flags than these."""

    name: str  # the program, and its verb if it has one
    flags: str  # patterns with spaces between them, which end in `=` if the flag takes a value
    needs: str = ""  # without one of these flags it writes, and is no check
    settings: str = ""  # a pattern for the names of its settings files
    writing_setting: str = ""  # a pattern for a line in those that makes it write
    cache: str = ""  # a pattern for the paths of the files in which it keeps its results

    def is_checking(self, arguments: list[str]) -> bool:
        """Say whether these arguments ask for a check, and not for a build or a fix."""
        if any(_FIXING_FLAG.fullmatch(word) and not self._allows(word) for word in arguments):
            return False
        return not self.needs or any(flag in arguments for flag in self.needs.split())

    def objection(self, project: Project, arguments: list[str]) -> str:
        """Return why this call is not known to only read, or nothing if it is."""
        unknown = self._unknown_argument(arguments)
        if unknown:
            return f"`{self.name}` is not known to only read with `{unknown}`"
        if not self.is_checking(arguments):
            return f"`{self.name}` may write without `{self.needs.split()[0]}`"
        tracked_caches = project.matching(self.cache) if self.cache else []
        if tracked_caches:
            return f"`{self.name}` may rewrite {tracked_caches[0]}, which git tracks"
        return self.setting_that_writes(project, arguments)

    def setting_that_writes(self, project: Project, arguments: list[str]) -> str:
        """Say which of the project's settings may make this call write, if any does."""
        for path in self._settings_files(project, arguments):
            for setting in re.finditer(self.writing_setting, project.text(path), re.M | re.I):
                is_overridden = "--no-fix" in arguments and re.match(r"fix *=", setting[0])
                if not is_overridden:
                    return f"`{setting[0].strip()}` in {path} may make `{self.name}` write"
        return ""

    def _settings_files(self, project: Project, arguments: list[str]) -> list[str]:
        if not self.settings:
            return []
        names = [self.settings]
        for previous, word in zip(["", *arguments], arguments):
            if previous.startswith("--config") or word.startswith("--config"):
                names.append(re.escape(re.split("[=/]", word)[-1]))
        return project.matching(f"(.*/)?({'|'.join(names)})")

    def _unknown_argument(self, arguments: list[str]) -> str:
        for word in arguments:
            # `@file` has more flags, and `false` switches off the flag before it.
            if word.startswith("@") or word == "false":
                return word
            flag, equals, _ = word.partition("=")
            is_known = self._allows(f"{flag}=") or (not equals and self._allows(flag))
            if word.startswith("-") and not is_known:
                return word
        return ""

    def _allows(self, flag: str) -> bool:
        return any(fnmatchcase(flag, pattern) for pattern in self.flags.split())


_PYTHON_SETTINGS = r"pyproject\.toml|setup\.cfg|tox\.ini"
_TYPESCRIPT_FLAGS = "--noEmit --pretty --project= -p= --skipLibCheck --strict --noUnused*"
_BIOME_FLAGS = (
    "--error-on-warnings --diagnostic-level= --max-diagnostics= --colors= --reporter= --verbose "
    "--no-errors-on-unmatched --files-ignore-unknown="
)
_CARGO_FLAGS = (
    "--all --workspace --all-targets --all-features --no-default-features --features= --tests "
    "--examples --benches --lib --bins --locked --frozen --offline --package= -p= --quiet -q"
)
_CHECKERS = (
    Checker(
        "mypy",
        "--strict* --show-* --hide-* --warn-* --no-warn-* --disallow-* --allow-* --pretty "
        "--check-untyped-defs --ignore-missing-imports --no-implicit-* --no-incremental "
        "--no-error-summary --explicit-package-bases --namespace-packages --scripts-are-modules "
        "--python-version= --platform= --follow-imports= --exclude= --config-file= --package= -p= "
        "--module= -m= --enable-error-code= --disable-error-code=",
        settings=rf"\.?mypy\.ini|{_PYTHON_SETTINGS}",
        writing_setting=r"\binstall_types *[=:] *(true|1|yes|on)"
        r"|^ *(junit_xml|\w*(html|xml|txt|exprs|line[a-z]+)_report) *[=:]",
    ),
    Checker(
        "ruff check",
        "--no-fix --diff --quiet -q --no-cache --preview --show-fixes --statistics --force-exclude "
        "--exit-non-zero-on-fix --output-format= --select= --extend-select= --ignore= --exclude= "
        "--extend-exclude= --target-version= --line-length=",
        settings=r"\.?ruff\.toml|pyproject\.toml",
        # Settings that extend a file of another name may have the line there.
        writing_setting=r"""(?<![\w-])fix(-only)?["']? *= *true"""
        r"""|^ *extend *= *["'](?![./]*(pyproject|\.?ruff)\.toml).*""",
    ),
    Checker(
        "ruff format",
        "--check --diff --quiet -q --no-cache --preview --force-exclude --exclude= --line-length= "
        "--target-version= --output-format=",
        needs="--check --diff",
    ),
    Checker(
        "black",
        "--check --diff --quiet -q --verbose -v --color --line-length= -l= --target-version= -t= "
        "--exclude= --extend-exclude= --skip-string-normalization -S",
        needs="--check",
    ),
    Checker(
        "isort",
        "--check --check-only -c --diff --quiet -q --profile= --skip= --filter-files",
        needs="--check --check-only -c",
    ),
    Checker(
        "flake8",
        "--count --statistics --show-source --select= --ignore= --extend-ignore= --exclude= "
        "--max-line-length= --max-complexity= --config=",
        settings=rf"\.flake8|{_PYTHON_SETTINGS}",
        writing_setting=r"^output[-_]file *[=:]",
    ),
    Checker(
        "pylint",
        "--errors-only -E --disable= -d= --enable= --fail-under= --jobs= -j= --recursive=",
        settings=rf"\.?pylintrc(\.toml)?|{_PYTHON_SETTINGS}",
        writing_setting=r"^output *[=:]|^output-format *=.*:",
    ),
    Checker("tsc", _TYPESCRIPT_FLAGS, needs="--noEmit", cache=r".*\.tsbuildinfo"),
    Checker("vue-tsc", _TYPESCRIPT_FLAGS, needs="--noEmit", cache=r".*\.tsbuildinfo"),
    Checker(
        "eslint",
        "--ext= --max-warnings= --quiet --cache --color --no-color --config= -c= --ignore-path= "
        "--ignore-pattern= --format= -f= --report-unused-disable-directives --no-warn-ignored "
        "--no-error-on-unmatched-pattern",
        cache=r"(.*/)?\.eslintcache",
    ),
    Checker(
        "prettier",
        "--check -c --list-different -l --ignore-path= --config= --ignore-unknown -u --log-level= "
        "--cache",
        needs="--check -c --list-different -l",
    ),
    *(Checker(f"biome {verb}", _BIOME_FLAGS) for verb in ("check", "ci", "lint", "format")),
    Checker("oxlint", "--deny-warnings --max-warnings= --quiet --deny= -D= --config= -c="),
    Checker("jshint", "--config= --exclude= --verbose"),
    Checker(
        "stylelint",
        "--max-warnings= --quiet --ignore-path= --allow-empty-input",
        settings=r"\.stylelintrc.*|stylelint\.config\..*|package\.json",
        writing_setting=r"""(?<![\w:-])["']?fix["']?: *(true|["'](lax|strict))""",
    ),
    Checker("go vet", "-tags= -v -all"),
    Checker("staticcheck", "-tags= -checks="),
    Checker(
        "golangci-lint run",
        "--timeout= --verbose -v --build-tags= --enable= -E= --disable= -D=",
        settings=r"\.golangci\.\w+",
        writing_setting=r"""\bfix["']? *[:=] *true""",
    ),
    Checker("cargo fmt", "--all --check --", needs="--check"),
    Checker("cargo check", _CARGO_FLAGS),
    Checker("cargo clippy", f"{_CARGO_FLAGS} --no-deps -- -D* -W* -A* --deny= --warn= --allow="),
    Checker(
        "rubocop",
        "--parallel -P --format= -f= --config= -c= --only= --except= --fail-level= --lint -l "
        "--display-cop-names -D --force-exclusion --color --no-color",
        settings=r"\.rubocop",  # This file holds more flags.
        writing_setting=r"(?<!\S)-\S+",
    ),
    Checker("shellcheck", "--external-sources -x --severity= -S= --exclude= -e= --shell= -s="),
    Checker("yamllint", "--strict -s --config-file= -c= --format= -f="),
)


def checker_in(words: list[str]) -> tuple[Checker, list[str]] | None:
    """Return the checker that these words begin with, and its arguments."""
    for checker in _CHECKERS:
        name = checker.name.split()
        if words[: len(name)] == name:
            return checker, words[len(name) :]
    return None


def why_by_hand(words: list[str]) -> str:
    """Return why a known check that is not on the list is never run, or nothing for other words."""
    for pattern, reason in _BY_HAND.items():
        if re.fullmatch(pattern, " ".join(words)):
            return reason
    return ""
