"""The record of how one input was read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from focalshift.errors import FocalshiftError


class OtherTable(FocalshiftError):
    """A sound table, but not of the kind wanted. In a folder, such a file is passed over."""


def no_rows(name: str) -> FocalshiftError:
    return FocalshiftError(f"{name} has a header but no rows.")


def assay_column(kind: str) -> str:
    """The column of the cohort's samples that says who had this input's assay."""
    return f"has_{kind.replace('-', '_')}"


@dataclass
class Reading:
    """`problems` are reasons to refuse an analysis of an input that could be read.

    `left_out` gives the reason for each of its samples that is not analysed.
    """

    kind: str
    formats: set[str] = field(default_factory=set)
    rows: int = 0
    files: list[dict[str, str]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    repairs: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.files[0]["name"] if len(self.files) == 1 else f"The {self.kind} input"

    def repair(self, what: str, count: Any = 1) -> None:
        if count:
            self.repairs[what] += int(count)

    def describe(self) -> dict[str, Any]:
        files = sorted(self.files, key=lambda file: file["name"])
        return {"format": ", ".join(sorted(self.formats)), "rows_read": self.rows, **self.facts, "files": files}


def some(names: Iterable[object], limit: int = 3) -> str:
    """The first few names, for a message."""
    ordered = sorted({str(name)[:200] for name in names})
    more = f" and {len(ordered) - limit:,} more" if len(ordered) > limit else ""
    return ", ".join(ordered[:limit]) + more


def few(bad: int, total: int) -> bool:
    """Whether so many rows, files or tumours are exceptions, which can be set aside: a tenth, or one among four."""
    return bad <= max(total // 10, min(total // 4, 1))
