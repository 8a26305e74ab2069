"""Rows in and out, as Arrow."""

import importlib
from typing import Any, Protocol

from assay import _assay


class ArrowStream(Protocol):
    """A table of Polars, pandas, PyArrow, DuckDB or any other library that exports an Arrow stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class Rows:
    """Rows in memory, which any library that takes an Arrow stream can read, any number of times."""

    def __init__(self, batches: _assay.Batches) -> None:
        self._batches = batches

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object:
        return self._batches.stream()

    def __len__(self) -> int:
        return self._batches.count()

    def __repr__(self) -> str:
        return f"<Rows: {len(self):,} of {', '.join(self._batches.columns())}>"

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`."""
        return importlib.import_module("pyarrow").table(self)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`, by way of PyArrow."""
        return self.to_arrow().to_pandas()

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        return importlib.import_module("polars").DataFrame(self)
