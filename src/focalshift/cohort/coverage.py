"""What was assayed: for each tumour, gene and assay, whether it was looked at."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

Assay = Literal["mutations", "copy_number", "fusions"]
ASSAY_OF_KIND: dict[str, Assay] = {
    "mutation": "mutations",
    "amplification": "copy_number",
    "deletion": "copy_number",
    "fusion": "fusions",
}
PANEL_COLUMNS = {assay: f"{assay}_panel" for assay in ASSAY_OF_KIND.values()}


def no_panels() -> pd.DataFrame:
    return pd.DataFrame({"panel": [], "gene": [], "source": []}, dtype=str)


@dataclass(frozen=True)
class Coverage:
    """`samples` is a cohort's, in which PANEL_COLUMNS name each tumour's panels; an empty name is the whole genome.

    `panels` has a row for each `panel` and `gene` on it. Its `source` is stated, or inferred from the genes seen.
    """

    samples: pd.DataFrame
    panels: pd.DataFrame

    def tumours(self, assay: Assay) -> pd.Index:
        """Those that had the assay, whether or not it found anything."""
        had = self.samples[f"has_{assay}"]
        return self.samples.index[had | self.samples.has_segments if assay == "copy_number" else had]

    def by_panel(self, assay: Assay, genes: Iterable[str]) -> tuple[pd.Series, pd.DataFrame]:
        """The panel of each of the assay's tumours, and genes by panels, whether each is covered."""
        panel, index = self.samples.loc[self.tumours(assay), PANEL_COLUMNS[assay]], pd.Index(genes, name="gene")
        listed = {name: pd.Index(self.panels.gene[self.panels.panel == name].unique()) for name in panel.unique()}
        covered = {
            name: listed[name].get_indexer(index) >= 0 if name else np.ones(len(index), bool) for name in sorted(listed)
        }
        return panel, pd.DataFrame(covered, index, dtype=bool)

    def assayed(self, assay: Assay, genes: Iterable[str]) -> pd.DataFrame:
        """Genes by all of the cohort's tumours."""
        panel, covered = self.by_panel(assay, genes)
        return covered[panel].set_axis(panel.index, axis=1).reindex(columns=self.samples.index, fill_value=False)

    def n_assayed(self, assay: Assay, genes: Iterable[str]) -> pd.Series:
        """The denominator of each gene's frequency."""
        panel, covered = self.by_panel(assay, genes)
        return pd.Series(
            covered.to_numpy(bool) @ panel.value_counts().reindex(covered.columns).to_numpy(int), covered.index
        )
