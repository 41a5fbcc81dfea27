"""Tables, with the record of how they were made."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from focalshift.cohort.coverage import Coverage, no_panels

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Results:
    """`tables` are keyed by file stem, and are attributes too: `results.drivers` is `drivers.tsv`.

    `record` is `run.json`: format_version, program, reference, simulated, `inputs` (the Cohort's summary),
    and `analyses`, which gives the settings and the table names of each of drivers, shift and activity.
    """

    tables: dict[str, pd.DataFrame]
    record: dict[str, Any]

    @cached_property
    def coverage(self) -> Coverage:
        """Which genes were looked at in which tumours."""
        return Coverage(self.cohort_samples.set_index("sample"), self.tables.get("cohort_panels", no_panels()))

    def model(self, analysis: str) -> str:
        """Which model the analysis ran: default or paper."""
        return self.record["analyses"][analysis]["settings"]["model"]

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(f"This result has no table {name!r}; it has {', '.join(tables)}.")
        return tables[name]

    def __dir__(self) -> list[str]:
        return ["coverage", "model", "record", "tables", *self.tables]

    def __repr__(self) -> str:
        sizes = (f"{name}: {len(table):,} rows" for name, table in self.tables.items())
        return f"<Results with {'; '.join(sizes)}>"
