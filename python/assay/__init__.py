"""Data-quality checks with gates, evidence and publishing.

`check` judges a project's tables, which may be data frames, and `run` also publishes them. Both give a `Report`.
"""

from assay._assay import VERSION as __version__
from assay._errors import Blocked, Diagnostic, Error, Invalid, Location
from assay._judge import check, run
from assay._records import BadValue, CheckReport, Delivery, Metric, RowCounts, SampleRow, SourceFile, Why
from assay._report import Report, TableReport
from assay._rows import ArrowStream, Rows

__all__ = [
    "ArrowStream",
    "BadValue",
    "Blocked",
    "CheckReport",
    "Delivery",
    "Diagnostic",
    "Error",
    "Invalid",
    "Location",
    "Metric",
    "Report",
    "RowCounts",
    "Rows",
    "SampleRow",
    "SourceFile",
    "TableReport",
    "Why",
    "__version__",
    "check",
    "run",
]
