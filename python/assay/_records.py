"""The parts of a report, with the names and meanings that they have in its JSON."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class RowCounts:
    """What became of a table's rows. `staged` is the sum of the others."""

    staged: int
    filtered: int
    accepted: int
    rejected: int


@dataclass(frozen=True, kw_only=True)
class SourceFile:
    """One file of a table's source."""

    path: str
    bytes: int
    modified: datetime | None
    rows: int


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A figure that is kept in the history without being judged."""

    name: str
    value: float | None


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """The rows that a run gave one destination."""

    to: str
    status: Literal["written", "unchanged", "held", "pending"]
    rows: int
    already_published: int


@dataclass(frozen=True, kw_only=True)
class BadValue:
    """A value, or group, that failing rows share."""

    values: tuple[str | None, ...]
    detail: str | None
    rows: int


@dataclass(frozen=True, kw_only=True)
class SampleRow:
    """One failing row. `row` is its place in its file, from 1."""

    file: str
    row: int
    key: dict[str, str | None]
    values: dict[str, str | None]
    detail: str | None


@dataclass(frozen=True, kw_only=True)
class Why:
    """What a check's failing rows have in common."""

    columns: tuple[str, ...]
    distinct: int
    distinct_is_exact: bool
    commonest: tuple[BadValue, ...]
    samples: tuple[SampleRow, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckReport:
    """The result of one check. Rates and scores run from 0 to 1; `threshold` and `max_unknown` are percentages."""

    name: str
    rule: str
    rule_version: str
    description: str | None
    owner: str | None
    labels: dict[str, str]
    layer: Literal["structure", "references", "values"]
    level: Literal["row", "dataset"]
    severity: Literal["low", "medium", "high", "critical"]
    gate: Literal["block", "reject", "warn"]
    status: Literal["pass", "fail", "error"]
    evaluated: int
    failed: int
    unknown: int
    pass_rate: float | None
    unknown_rate: float | None
    score: float | None
    threshold: float | None
    max_failed: int | None
    max_unknown: float | None
    whole_table_failed: bool
    observed: float | str | None
    missing: int | None
    message: str
    missing_column: str | None
    caused_by: str | None
    why: Why | None
    certainty: Literal["settled", "estimate", "unsettled"] | None

    def __repr__(self) -> str:
        return f"<CheckReport {self.name}: {self.status}, {self.message}>"
