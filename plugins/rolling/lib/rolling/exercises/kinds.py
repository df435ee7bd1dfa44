"""The names by which `rolling.languages` is still imported."""

from collections.abc import Callable

from rolling import languages

kind: Callable[[str], str] = languages.kind
is_migration = languages.is_migration
