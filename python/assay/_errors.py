"""Why a call gave no result. Bad data is not an error: it is in the report."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from assay._mirror import mirror

if TYPE_CHECKING:
    from assay._report import Report

_INVALID_EXIT_CODE = 2


@dataclass(frozen=True, kw_only=True)
class Location:
    """A place in a project file or ruleset. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    excerpt: str


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """One mistake in a project. `code` is a stable name for its kind."""

    level: Literal["error", "warning"]
    code: str
    message: str
    help: str | None
    location: Location | None


class Error(Exception):
    """Something could not be read or written. It is also the base of the other exceptions."""

    __module__ = "assay"


class Invalid(Error, ValueError):
    """The project or an argument has mistakes, so nothing ran."""

    __module__ = "assay"
    diagnostics: tuple[Diagnostic, ...] = ()


class Blocked(Error):
    """Raised by `Report.raise_if_blocked`."""

    __module__ = "assay"
    report: "Report"


def from_native(message: str, exit_code: int, diagnostics: str) -> Error:
    if exit_code != _INVALID_EXIT_CODE:
        return Error(message)
    error = Invalid(message)
    error.diagnostics = tuple(mirror(Diagnostic, found) for found in json.loads(diagnostics))
    return error
