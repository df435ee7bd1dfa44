"""Values that are stored or sent as JSON. Each field gives its key, and so can be renamed."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import MISSING, dataclass, field, fields
from enum import Enum
from typing import Any, TypeVar

_Self = TypeVar("_Self", bound="Record")


class Word(str, Enum):
    """A kind, which is shown and stored as the word that people use for it."""

    __str__ = str.__str__
    __repr__ = str.__repr__


def key(name: str, default: Any = MISSING, read: Callable[[Any], Any] = copy) -> Any:
    """`read` makes the field's value of its data. Older files may lack a key with a default."""
    factory: Any = MISSING if default is MISSING else lambda: copy(default)
    return field(default_factory=factory, metadata={"key": name, "read": read})


@dataclass
class Record:
    @classmethod
    def load(cls: type[_Self], data: dict[str, Any]) -> _Self:
        given = {each.name: each.metadata for each in fields(cls) if each.metadata["key"] in data}
        return cls(**{name: of["read"](data[of["key"]]) for name, of in given.items()})

    @classmethod
    def load_each(cls, data: list[Any] | dict[str, Any]) -> Any:
        if isinstance(data, dict):
            return {name: cls.load(each) for name, each in data.items()}
        return [cls.load(each) for each in data]

    def dump(self) -> dict[str, Any]:
        return {each.metadata["key"]: _plain(getattr(self, each.name)) for each in fields(self)}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value.dump() if isinstance(value, Record) else value
