"""The cohort's table of alterations and what was assayed, for the tumours with expression."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd

from focalshift.cohort.alterations import AMPLIFICATION, DELETION, FUSION, MUTATION
from focalshift.cohort.cohort import MUTATION_COLUMNS, Cohort
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.cohort.coverage import ASSAY_OF_KIND
from focalshift.columns import places_in
from focalshift.shift.settings import ShiftSettings

MUTATED, AMPLIFIED, DELETED, FUSED = KINDS = "mut", "amp", "del", "fusion"
IN_TABLE = {MUTATED: MUTATION, AMPLIFIED: AMPLIFICATION, DELETED: DELETION, FUSED: FUSION}
VARIANT_COLUMNS = ["gene", "effect", "residue", "protein_change"]
NOBODY = np.empty(0, int)


class Alterations:
    """Tumours are positions in `tumours`, those with expression.

    carriers: for each of KINDS, the tumours of each gene that has any. They are the table's, unless the user set
        a log2 ratio for amplification or deletion.
    burden: each tumour's number of mutated genes, of `sequenced_genes`.
    """

    def __init__(self, cohort: Cohort, tumours: pd.Index, settings: ShiftSettings) -> None:
        self.tumours, self._gene_row = tumours, {gene: row for row, gene in enumerate(cohort.genes.index.tolist())}
        table = cohort.alterations[["gene", "kind", "row"]]
        table = table.assign(tumour=places_in(tumours, cohort.alterations["sample"]))
        parts = {kind: table[(table["kind"] == name) & (table["tumour"] >= 0)] for kind, name in IN_TABLE.items()}
        self._tabled = {kind: _by_gene(part["gene"], part["tumour"].to_numpy()) for kind, part in parts.items()}
        self.carriers = dict(self._tabled)
        if settings.amplified is not None or settings.deleted is not None:
            copy_number = gene_copy_number(cohort)
            ratios, columns = copy_number.to_numpy(), tumours.get_indexer(copy_number.columns)
            for kind, limit in (AMPLIFIED, settings.amplified), (DELETED, settings.deleted):
                if limit is not None:
                    genes, found = np.nonzero((ratios >= limit if limit > 0 else ratios <= limit) & (columns >= 0))
                    self.carriers[kind] = _by_gene(copy_number.index[genes], columns[found])
        given = pd.DataFrame(columns=MUTATION_COLUMNS) if cohort.mutations is None else cohort.mutations
        alters = np.isin(np.arange(len(given)), parts[MUTATED]["row"])
        mutations = given[VARIANT_COLUMNS].assign(tumour=places_in(tumours, given["sample"]), alters=alters)
        self._mutations = mutations[mutations["tumour"] >= 0]
        self._mutated_genes = places_in(cohort.genes.index, self._mutations["gene"])
        self._panels = {}
        for kind, name in IN_TABLE.items():
            panel, covered = cohort.coverage.by_panel(ASSAY_OF_KIND[name], cohort.genes.index)
            # A tumour that did not have the assay gets -1, the last column, which covers nothing.
            padded = np.column_stack([covered.to_numpy(bool), np.zeros(len(covered), bool)])
            self._panels[kind] = padded, covered.columns.get_indexer(panel.reindex(tumours))
        self.burden = np.bincount(np.concatenate([NOBODY, *self.carriers[MUTATED].values()]), minlength=len(tumours))
        self.sequenced_genes = self._panels[MUTATED][0].sum(axis=0)[self._panels[MUTATED][1]]

    def assayed(self, gene: str, kind: str) -> np.ndarray:
        """Mask of the tumours in which this was looked for."""
        covered, panel = self._panels[kind]
        return covered[self._gene_row[gene]][panel]

    def in_any_way(self, genes: Iterable[str], kinds: Iterable[str]) -> np.ndarray:
        """Mask of the tumours with such an alteration by the table or by the user's ratios."""
        accounts = [account[kind] for kind in kinds for account in (self._tabled, self.carriers)]
        return self.mask(
            np.concatenate([NOBODY, *(account.get(gene, NOBODY) for gene in genes for account in accounts)])
        )

    def variants(self, gene: str) -> pd.DataFrame:
        """All of a gene's, with their `tumour`; `alters` marks those in the table of alterations."""
        return self._mutations.iloc[np.flatnonzero(self._mutated_genes == self._gene_row[gene])]

    def of(self, gene: str, kind: str) -> np.ndarray:
        return self.carriers[kind].get(gene, NOBODY)

    def listed(self, candidates: Iterable[tuple[str, str]], tumours: np.ndarray) -> np.ndarray:
        """For each of these tumours, the names of the genes and kinds that it has, with commas between."""
        names = np.full(len(tumours), "", object)
        for candidate in candidates:
            if len(carriers := self.of(*candidate)):
                has, name = self.mask(carriers)[tumours], event_name(*candidate)
                names[has] = [f"{known},{name}" if known else name for known in names[has]]
        return names

    def mask(self, tumours: np.ndarray | pd.Series) -> np.ndarray:
        mask = np.zeros(len(self.tumours), bool)
        mask[np.asarray(tumours, int)] = True
        return mask


def event_name(gene: str, kind: str) -> str:
    return gene if kind == MUTATED else f"{gene}:{kind}"


def _by_gene(genes: pd.Series | pd.Index, tumours: np.ndarray) -> dict[str, np.ndarray]:
    codes, names = pd.factorize(genes, sort=True)
    width = tumours.max(initial=0) + 1
    pairs = np.sort(codes * width + tumours)
    codes, tumours = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width)
    bounds = pairwise(np.searchsorted(codes, np.arange(len(names) + 1)).tolist())
    return {name: tumours[start:end] for name, (start, end) in zip(names.tolist(), bounds, strict=True)}
