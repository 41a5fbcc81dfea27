"""How much else is altered in each tumour. What is being tested never counts towards its own burden."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from focalshift.associations.matrix import Matrix, Tables
from focalshift.cohort.alterations import KIND_OF_LESION, MUTATION
from focalshift.cohort.coverage import Coverage
from focalshift.columns import places_in


@dataclass(frozen=True)
class Burden:
    tables: Tables
    coverage: Coverage

    @cached_property
    def _mutated(self) -> tuple[pd.Index, np.ndarray, np.ndarray]:
        """The mutated genes, drivers and passengers alike; and the places of each gene and tumour that go together."""
        rows, tumours = self.tables["alterations"], self.coverage.samples.index
        rows = rows[["gene", "sample"]][rows.kind == MUTATION]
        g, genes = pd.factorize(rows.gene)
        pairs = np.sort(pd.unique(g * len(tumours) + places_in(tumours, rows["sample"])))
        return pd.Index(genes), pairs // len(tumours), pairs % len(tumours)

    @cached_property
    def mutated_genes(self) -> np.ndarray:
        return self._by_tumour(self._mutated[2])

    def mutated_among(self, wanted: pd.Series | pd.Index) -> np.ndarray:
        genes, g, t = self._mutated
        at = np.unique(genes.get_indexer(wanted))
        own = [t[start:end] for start, end in np.searchsorted(g, np.column_stack([at, at + 1]))]
        return self._by_tumour(np.concatenate([t[:0], *own]))

    def shared_genes(self, tumours: np.ndarray) -> pd.Index:
        """The mutated genes that were sequenced in all of these tumours."""
        panel, covered = self.coverage.by_panel("mutations", self._mutated[0])
        used = panel.reindex(self.coverage.samples.index[tumours]).unique()
        return covered.index[covered[list(used)].all(axis=1)]

    def with_tested(self, matrix: Matrix) -> np.ndarray:
        """Mutated genes, where each mutated name of the matrix counts as exactly one, so that it can be taken off."""
        own = matrix.rows[matrix.rows.kind == MUTATION].drop_duplicates(["gene", "t"]).t
        return self.mutated_genes - self._by_tumour(own) + matrix.mutated.sum(axis=0)

    def other_indels(self, matrix: Matrix) -> np.ndarray:
        """Frameshifts, without those that alter a name of the matrix. Many of them mark microsatellite instability."""
        own = matrix.rows[matrix.rows.effect == "frameshift"].drop_duplicates("row").t
        return self._frameshifts - self._by_tumour(own)

    def other_lesions(self, matrix: Matrix) -> np.ndarray:
        """Gains and losses, without those that alter a name of the matrix."""
        own = matrix.rows[matrix.rows.kind.isin(KIND_OF_LESION.values())].drop_duplicates("row").t
        # The paper's model, or another threshold, lists other lesions than those behind the alterations.
        return np.maximum(self._lesions - self._by_tumour(own), 0)

    @cached_property
    def _frameshifts(self) -> np.ndarray:
        rows = self.tables["alterations"]
        return self._by_tumour(places_in(self.coverage.samples.index, rows["sample"][rows.effect == "frameshift"]))

    @cached_property
    def _lesions(self) -> np.ndarray:
        lesions = self.tables.get("lesions")
        return self._by_tumour([] if lesions is None else places_in(self.coverage.samples.index, lesions["sample"]))

    def _by_tumour(self, places: ArrayLike) -> np.ndarray:
        return np.bincount(np.asarray(places, int), minlength=len(self.coverage.samples))
