"""A project that is written as Python values, in the form of JSON."""

import math
import numbers
import os
from collections.abc import Mapping, Set
from datetime import date
from decimal import Decimal

from assay._errors import Invalid

_MAX_DEPTH = 100


def plain(value: object, path: tuple[str, ...] = ("project",)) -> object:
    if len(path) > _MAX_DEPTH:
        raise Invalid(f"the project is nested more than {_MAX_DEPTH} levels deep")
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item, (*path, str(key))) for key, item in value.items()}
    if isinstance(value, list | tuple | range | Set):
        # A set's order differs from run to run, and would change the rule's version with it.
        items = sorted(value, key=repr) if isinstance(value, Set) else value
        return [plain(item, (*path, str(place))) for place, item in enumerate(items)]
    if isinstance(value, numbers.Integral | float | Decimal) and (isinstance(value, int) or math.isfinite(value)):
        # The form in which a number keeps every digit.
        return {"number": format(value, "f") if isinstance(value, Decimal) else str(value)}
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    what = str(value) if isinstance(value, float | Decimal) else f"a {type(value).__name__}"
    advice = "; give a table's rows in `tables=`" if hasattr(value, "__arrow_c_stream__") else ""
    raise Invalid(f"{'.'.join(path)} is {what}, which a project can't hold{advice}")
