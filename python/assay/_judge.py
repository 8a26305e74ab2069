"""The two ways to judge a project."""

import json
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

from assay import _assay
from assay._errors import Invalid
from assay._plain import plain
from assay._report import Report, report_of
from assay._rows import ArrowStream

Project = str | os.PathLike[str] | Mapping[str, Any]


def check(
    project: Project = ".",
    *,
    tables: Mapping[str, ArrowStream] | None = None,
    select: str | Sequence[str] | None = None,
    checks: str | Sequence[str] | None = None,
    sample: int | None = None,
    now: datetime | None = None,
    history: bool | None = None,
    store: str | None = None,
    keep_rows: bool = True,
) -> Report:
    """Judges a project's tables. Nothing is published, and bad data raises nothing: see `Report.raise_if_blocked`.

    Args:
        project: A project file, its folder, or what it would hold. A dict's paths start at the working folder.
        tables: Rows by table name. They take the place of the table's `source`, and are not copied.
        select: Only these tables. Others still serve as references.
        checks: Only the checks of these names.
        sample: Judge only this many rows of each table, and record nothing.
        now: The run's time. Without a zone it is UTC.
        history: Whether earlier runs are read and this one is recorded. By default they are for a project file, and
            for a dict only with `store`.
        store: Where the history and the registry are. By default `ASSAY_STORE`, else `.assay` beside the project.
        keep_rows: Whether the report can hand back rows. Without, only the columns that checks name are read.

    Raises:
        Invalid: The project or an argument has mistakes.
    """
    request = {"publish": False, "checks": _names("checks", checks), "sample": sample, "keep_rows": keep_rows}
    return _judge(project, tables, select, now, history, store, request)


def run(
    project: Project = ".",
    *,
    tables: Mapping[str, ArrowStream] | None = None,
    select: str | Sequence[str] | None = None,
    now: datetime | None = None,
    history: bool | None = None,
    store: str | None = None,
    keep_rows: bool = True,
) -> Report:
    """Like `check`; it also writes each table's `quarantine`, and its `publish` if every gate is open."""
    request = {"publish": True, "checks": [], "sample": None, "keep_rows": keep_rows}
    return _judge(project, tables, select, now, history, store, request)


def _judge(
    project: Project,
    tables: Mapping[str, ArrowStream] | None,
    select: str | Sequence[str] | None,
    now: datetime | None,
    history: bool | None,
    store: str | None,
    request: Mapping[str, object],
) -> Report:
    if isinstance(project, Mapping):
        path, written = None, plain({"version": 1, **project})
    elif isinstance(project, str | os.PathLike):
        path, written = os.fspath(project), None
    else:
        raise TypeError(f"`project` is a path or a dict, not a {type(project).__name__}; rows go in `tables=`")
    request = {
        **request,
        "project": written,
        "select": _names("select", select),
        "now": _utc(now),
        "history": (path is not None or store is not None) if history is None else history,
        "store": store or os.environ.get("ASSAY_STORE") or None,
    }
    judgement = _assay.judge(path, _streams(tables), json.dumps(request))
    for warning in judgement.warnings:
        warnings.warn(warning, stacklevel=3)
    return report_of(judgement)


def _streams(tables: Mapping[str, ArrowStream] | None) -> list[tuple[str, object]]:
    if tables is not None and not isinstance(tables, Mapping):
        raise TypeError(f'`tables` maps names to rows, as in {{"orders": frame}}; it is not a {type(tables).__name__}')
    for name, table in (tables or {}).items():
        if not hasattr(table, "__arrow_c_stream__"):
            advice = "call its collect() first" if hasattr(table, "collect") else "give a data frame or an Arrow table"
            raise TypeError(f"table `{name}` is a {type(table).__name__}, which has no Arrow stream; {advice}")
    return [(name, _without_null_type(table)) for name, table in (tables or {}).items()]


def _without_null_type(table: object) -> object:
    # Polars exports a column that has no type with a buffer too many, which Arrow refuses.
    polars = sys.modules.get("polars")
    return table.cast({polars.Null: polars.String}) if polars and isinstance(table, polars.DataFrame) else table


def _names(argument: str, names: str | Sequence[str] | None) -> list[str]:
    if names is not None and len(names) == 0:
        raise Invalid(f"`{argument}` names nothing; leave it out to mean all")
    return [names] if isinstance(names, str) else list(names or ())


def _utc(now: datetime | None) -> str | None:
    if now is None:
        return None
    if not isinstance(now, datetime):
        raise TypeError(f"`now` is a datetime, not a {type(now).__name__}")
    return (now.astimezone(timezone.utc) if now.tzinfo else now.replace(tzinfo=timezone.utc)).isoformat()
