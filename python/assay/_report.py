"""The result of a run."""

import html
import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from assay import _assay
from assay._errors import Blocked, Invalid
from assay._mirror import mirror
from assay._records import CheckReport, Delivery, Metric, RowCounts, SourceFile
from assay._rows import Rows

_FRAME_STYLE = "width: 100%; height: 36rem; border: 0; resize: vertical"


class _Kept:
    """A run's rows, which stay behind when its report is copied or goes to another process."""

    def __init__(self, judgement: _assay.Judgement | None = None) -> None:
        self._judgement = judgement

    def __reduce__(self) -> tuple[type["_Kept"], tuple[()]]:
        return (_Kept, ())

    def get(self) -> _assay.Judgement:
        if self._judgement is None:
            raise Invalid("a report that was pickled or copied has no rows")
        return self._judgement


@dataclass(frozen=True, kw_only=True, repr=False)
class TableReport:
    """The result for one monitored table. `rows` is None if it could not be read."""

    name: str
    gate: Literal["open", "blocked"]
    reasons: tuple[str, ...]
    score: float | None
    rows: RowCounts | None
    error: str | None
    checks: tuple[CheckReport, ...]
    hints: tuple[str, ...]
    metrics: tuple[Metric, ...]
    sources: tuple[SourceFile, ...]
    publish: Delivery | None
    quarantine: Delivery | None
    sampled_from: int | None
    _kept: _Kept = field(compare=False)

    def check(self, name: str) -> CheckReport:
        """The check of this name."""
        return {check.name: check for check in self.checks}[name]

    def accepted(self) -> Rows:
        """The rows that no check rejected, with their declared types, whether or not the gate is open.

        Raises `Error` if a check that could have rejected some was not evaluated.
        """
        return Rows(self._kept.get().accepted(self.name))

    def rejected(self, *, mask_sensitive: bool = True) -> Rows:
        """The rejected rows as they arrived, followed by `_assay_checks`, `_assay_file` and `_assay_row`."""
        return Rows(self._kept.get().rejected(self.name, mask_sensitive))

    def __repr__(self) -> str:
        return f"<TableReport {self.name}: {self.gate}, {self.rows or self.error}>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Report:
    """The result of one run. `exit_code` is the one that the command would give; the rest is as in its JSON."""

    format: int
    run_id: str
    started_at: datetime
    gate: Literal["open", "blocked"]
    tables: tuple[TableReport, ...]
    errors: tuple[str, ...]
    exit_code: int
    _json: str
    _kept: _Kept = field(compare=False)

    def table(self, name: str) -> TableReport:
        """The table of this name."""
        return {table.name: table for table in self.tables}[name]

    def violations(self) -> Rows:
        """One record for each row and check that it failed."""
        return Rows(self._kept.get().violations())

    def raise_if_blocked(self) -> None:
        """Raises `Blocked` if a gate is blocked, or if something could not be read, written or evaluated."""
        __tracebackhide__ = True  # pytest then points at the caller.
        if self.exit_code != 0:
            error = Blocked(f"{'; '.join(self._causes())}\n\n{self}")
            error.report = self
            raise error

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints, as plain values."""
        return dict(json.loads(self._json))

    def to_html(self) -> str:
        """A page that loads nothing and runs no script."""
        return _assay.rendered(self._json, "html")

    def to_junit(self) -> str:
        """JUnit XML, for a CI system."""
        return _assay.rendered(self._json, "junit")

    def _causes(self) -> list[str]:
        return [f"{table.name}: {reason}" for table in self.tables for reason in table.reasons] + [*self.errors]

    def __bool__(self) -> bool:
        # Were it always true, `assert assay.check(...)` would pass for any data.
        return self.exit_code == 0

    def __str__(self) -> str:
        return _assay.rendered(self._json, "text")

    def __repr__(self) -> str:
        return f"<Report: {'; '.join([self.gate, *self._causes()])}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook. Without the base, its links would load the notebook.
        page = self.to_html().replace("<head>", '<head><base href="about:srcdoc">', 1)
        return f'<iframe sandbox title="Assay report" style="{_FRAME_STYLE}" srcdoc="{html.escape(page)}"></iframe>'


def report_of(judgement: _assay.Judgement) -> Report:
    text = judgement.json()
    return mirror(Report, json.loads(text), exit_code=judgement.exit_code(), _json=text, _kept=_Kept(judgement))
