"""What a file is for, judged by its path alone."""

from __future__ import annotations

import re
from functools import cache

_MIGRATION = r"(^|/)(migrations?|db/migrate|alembic/versions)/"
# The first pattern that matches decides.
_KINDS = [
    ("config", r"^\.(rolling|claude|github|circleci|ci|vscode|idea|devcontainer|husky)/"),
    (
        "support",
        r"(^|/)(testdata|__snapshots__|__mocks__|__fixtures__)/"
        r"|(^|/)conftest\.py$|\.snap(shot)?$|(^|/)(tests?|specs?|__tests__)/(.*/)?fixtures?/",
    ),
    (
        "test",
        r"(^|/)(test_[^/]*|[^/]*_tests?|tests)\.py$|_test\.go$|(^|/)tests/[^/]+\.rs$"
        r"|(^|/)(tests|[^/]*_tests?)\.rs$|(^|/)tests/[^/]+/main\.rs$"
        r"|[._-](test|spec)\.[cm]?[jt]sx?$|(^|/)test(-[^/]*)?\.[cm]?js$"
        r"|(^|/)(__tests__/(.*/)?|(?<!src/)test/)(?!_|\.|help|util|setup|common)"
        r"[^/]+(?<!\.d)(?<!\.config)\.[cm]?[jt]sx?$"
        r"|_(test|spec)\.(rb|exs|dart|c|cc|cpp|sh|lua)$|\.bats$"
        r"|[a-z0-9](Tests?|Spec)\.(java|kt|scala|cs|php|swift)$",
    ),
    ("support", r"(^|/)(tests?|__tests__|e2e|test[-_]?(utils|helpers))/|^spec/"),
    (
        "dependencies",
        r"(^|/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|bun\.lockb"
        r"|pyproject\.toml|setup\.(py|cfg)|Pipfile|(requirements|constraints)[^/]*\.(txt|in)"
        r"|requirements/[^/]*\.(txt|in)|go\.(mod|sum|work)|Cargo\.toml|Gemfile|composer\.json"
        r"|pom\.xml|build\.gradle(\.kts)?|mix\.exs|[^/]*\.(lock|gemspec|csproj))$",
    ),
    ("schema", _MIGRATION + r"|\.prisma$|(^|/)(schema\.(sql|rb)|structure\.sql)$"),
    (
        "doc",
        r"\.(md|mdx|rst|adoc)$|^(docs?|changelog\.d|\.changeset)/|(^|/)newsfragments/"
        r"|(^|/)(?i:readme|changelog|changes|history|news|authors|licen[cs]e|notice)(\.txt)?$",
    ),
    (
        "config",
        r"(^|/)(\.[^/]*|tox\.ini|pytest\.ini|mypy\.ini|ruff\.toml|biome\.jsonc?|turbo\.json"
        r"|renovate\.json5?|tsconfig[^/]*\.json|(eslint|prettier|jest|vitest)\.config\.[^/]*)$",
    ),
]
_PATTERNS = [(name, re.compile(pattern)) for name, pattern in _KINDS]


@cache
def kind(path: str) -> str:
    """One of test, support, doc, dependencies, schema, config and source.

    A test is a file that a runner runs. Support is what only tests use.
    """
    return next((name for name, pattern in _PATTERNS if pattern.search(path)), "source")


def is_migration(path: str) -> bool:
    return bool(re.search(_MIGRATION, path))
