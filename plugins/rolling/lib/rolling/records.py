"""Values that are stored or sent as JSON."""

from __future__ import annotations

from copy import copy
from dataclasses import Field, fields
from enum import Enum
from typing import Any, ClassVar, TypeVar

_Self = TypeVar("_Self", bound="Record")


class StrEnum(str, Enum):
    """A member is shown and stored as its value, as with `enum.StrEnum` from Python 3.11."""

    __str__ = str.__str__
    __repr__ = str.__repr__


class Record:
    """A dataclass that is stored under its fields' names, so renaming one changes the format.

    A file from an earlier release may lack any field that has a default. In a field's metadata,
    `read` turns the stored data into its value, and `key` is another name to store it under.
    """

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    @classmethod
    def load(cls: type[_Self], data: dict[str, Any]) -> _Self:
        """Build a record from stored data. Keys that it does not know are ignored."""
        values = {}
        for field in fields(cls):
            key = _stored_key(field)
            if key in data:
                read = field.metadata.get("read", copy)
                values[field.name] = read(data[key])
        return cls(**values)

    @classmethod
    def load_each(cls, data: list[Any] | dict[str, Any]) -> Any:
        """Load a list of records, or a dictionary whose values are records."""
        if isinstance(data, dict):
            return {name: cls.load(item) for name, item in data.items()}
        return [cls.load(item) for item in data]

    def dump(self) -> dict[str, Any]:
        """Return the record as data that `json.dumps` accepts."""
        return {_stored_key(field): _as_json(getattr(self, field.name)) for field in fields(self)}


def _stored_key(field: Field[Any]) -> str:
    return field.metadata.get("key") or field.name


def _as_json(value: Any) -> Any:
    if isinstance(value, Record):
        return value.dump()
    if isinstance(value, dict):
        return {name: _as_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    return value
