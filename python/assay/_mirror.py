"""JSON documents as dataclasses."""

import dataclasses
import functools
import re
import typing
from datetime import datetime
from types import UnionType
from typing import Any, TypeVar

Record = TypeVar("Record")


def mirror(kind: type[Record], document: dict[str, Any], **hidden: object) -> Record:
    """Fields that the document leaves out are None or empty. `hidden` fills private fields, at any depth."""
    fields = _fields(typing.cast(Any, kind)).items()
    return kind(
        **{name: hidden[name] if name in hidden else _value(of, document.get(name), hidden) for name, of in fields}
    )


@functools.cache
def _fields(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _value(kind: Any, value: Any, hidden: dict[str, object]) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is tuple:
        return tuple(_value(arguments[0], item, hidden) for item in value or ())
    if value is None:
        return None
    if origin is UnionType:
        return _value(arguments[0], value, hidden)
    if kind is datetime:
        return _time(value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return mirror(kind, value, **hidden)
    return value


def _time(text: str) -> datetime:
    # Python 3.10 takes neither `Z` nor nanoseconds.
    return datetime.fromisoformat(re.sub(r"(\.\d{6})\d+", r"\1", text).replace("Z", "+00:00"))
