"""What the ranking asks of each kind of alteration: mutations, copy number and fusions."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import pandas as pd

from focalshift.drivers.knowledge import Knowledge


@dataclass(frozen=True)
class Verdict:
    """What one kind of alteration says of each annotated gene.

    log_odds: that it drives the cohort by this kind; minus infinity where it was not assayed.
    role: if it does, the log odds of an oncogene over a suppressor; NaN where that cannot be read.
    prior: its prior odds, as a multiple of the average gene's.
    log_bayes_factors: genes by (oncogene, suppressor), for another kind to build on; 0 where not assayed.
    """

    log_odds: np.ndarray
    role: np.ndarray
    prior: np.ndarray
    log_bayes_factors: np.ndarray | None = None


@dataclass(frozen=True)
class Subset:
    """A part of the cohort, in which `genes` are weighed again. Genes and tumours are positions in the cohort's.

    `tumours` is a mask. `without` names for each annotated gene one more tumour to leave out, or -1.
    """

    genes: np.ndarray
    tumours: np.ndarray
    without: np.ndarray

    def keeps(self, g: np.ndarray, s: np.ndarray) -> np.ndarray:
        return self.tumours[s] & (self.without[g] != s)


class Evidence(Protocol):
    """A kind's model, fitted to a cohort. It is blind until it is informed."""

    def informed(self, knowledge: Knowledge) -> Self:
        """The same evidence under the prior that the atlas and the established genes give."""

    def verdict(self, mutations: Verdict | None, subset: Subset | None = None) -> Verdict:
        """In a subset, what was fitted stays as it is. The other kinds may lean on the verdict of the `mutations`."""

    def contributions(self) -> pd.DataFrame:
        """Rows of gene `g`, tumour `s` and a `weight` that grows with the evidence that the tumour gives the gene."""

    def columns(self, mutations: Verdict | None) -> pd.DataFrame:
        """For each annotated gene, this kind's part of `drivers.tsv`, and three columns more.

        `listed` genes get a row. `driven` is the share of tumours that the gene drives by this kind, were that
        certain. `flags` lists cautions, each ending in a semicolon and a space.
        """

    def tables(self, mutations: Verdict | None) -> dict[str, pd.DataFrame]:
        """This kind's own tables."""

    def quantities(self) -> dict[str, float]:
        """What was learned from the cohort as a whole, for `driver_model.tsv`."""


def flag_text(raised: pd.DataFrame) -> pd.Series:
    """The `flags` of `Evidence.columns`, from a column of booleans for each."""
    flags = np.full(len(raised), "", object)
    for name in raised:
        flags[raised[name].eq(True).to_numpy(bool, na_value=False)] += f"{name}; "
    return pd.Series(flags, raised.index, dtype=object)
