"""The cohort's table of alterations and what was assayed, for the tumours with expression."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from focalshift.cohort.alterations import AMPLIFICATION, DELETION, FUSION, MUTATION
from focalshift.cohort.cohort import MUTATION_COLUMNS, Cohort
from focalshift.cohort.coverage import ASSAY_OF_KIND
from focalshift.shift.settings import ShiftSettings

MUTATED, AMPLIFIED, DELETED, FUSED = KINDS = "mut", "amp", "del", "fusion"
IN_TABLE = {MUTATED: MUTATION, AMPLIFIED: AMPLIFICATION, DELETED: DELETION, FUSED: FUSION}
NOBODY = np.empty(0, int)


class Alterations:
    """Tumours are positions in `tumours`, those with expression.

    mutations: all their variants, with that position in `tumour`; `alters` marks those in the table of alterations.
    carriers: for each of KINDS, the tumours of each gene that has any. They are the table's, unless the user set
        a log2 ratio for amplification or deletion.
    burden: each tumour's number of mutated genes, of `sequenced_genes`.
    """

    def __init__(self, cohort: Cohort, tumours: pd.Index, copy_number: pd.DataFrame, settings: ShiftSettings) -> None:
        self.tumours, self._genes = tumours, cohort.genes.index
        table = cohort.alterations.assign(tumour=tumours.get_indexer(cohort.alterations["sample"]))
        parts = {kind: table[(table["kind"] == name) & (table["tumour"] >= 0)] for kind, name in IN_TABLE.items()}
        self._tabled = {
            kind: _by_gene(part["gene"].to_numpy(), part["tumour"].to_numpy()) for kind, part in parts.items()
        }
        self.carriers = dict(self._tabled)
        for kind, limit in (AMPLIFIED, settings.amplified), (DELETED, settings.deleted):
            if limit is not None:
                genes, found = np.nonzero(np.sign(limit) * copy_number.to_numpy() >= abs(limit))
                columns = tumours.get_indexer(copy_number.columns)
                self.carriers[kind] = _by_gene(copy_number.index.to_numpy()[genes], columns[found])
        given = pd.DataFrame(columns=MUTATION_COLUMNS) if cohort.mutations is None else cohort.mutations
        alters = np.isin(np.arange(len(given)), parts[MUTATED]["row"])
        self.mutations = given.assign(tumour=tumours.get_indexer(given["sample"]), alters=alters).query("tumour >= 0")
        self._panels = {}
        for kind, name in IN_TABLE.items():
            panel, covered = cohort.coverage.by_panel(ASSAY_OF_KIND[name], self._genes)
            # A tumour that did not have the assay gets -1, the last column, which covers nothing.
            padded = np.column_stack([covered.to_numpy(bool), np.zeros(len(covered), bool)])
            self._panels[kind] = padded, covered.columns.get_indexer(panel.reindex(tumours))
        self.burden = np.bincount(np.concatenate([NOBODY, *self.carriers[MUTATED].values()]), minlength=len(tumours))
        self.sequenced_genes = self._panels[MUTATED][0].sum(axis=0)[self._panels[MUTATED][1]]

    def assayed(self, gene: str, kind: str) -> np.ndarray:
        """Mask of the tumours in which this was looked for."""
        covered, panel = self._panels[kind]
        return covered[self._genes.get_loc(gene), panel]

    def in_any_way(self, genes: Iterable[str], kinds: Iterable[str]) -> np.ndarray:
        """The tumours with such an alteration by the table or by the user's ratios."""
        accounts = [account[kind] for kind in kinds for account in (self._tabled, self.carriers)]
        return union(account.get(gene, NOBODY) for gene in genes for account in accounts)

    def of(self, gene: str, kind: str) -> np.ndarray:
        return self.carriers[kind].get(gene, NOBODY)

    def mask(self, tumours: np.ndarray | pd.Series) -> np.ndarray:
        mask = np.zeros(len(self.tumours), bool)
        mask[np.asarray(tumours, int)] = True
        return mask


def union(sets: Iterable[np.ndarray]) -> np.ndarray:
    return np.unique(np.concatenate([NOBODY, *sets]))


def event_name(gene: str, kind: str) -> str:
    return gene if kind == MUTATED else f"{gene}:{kind}"


def _by_gene(genes: np.ndarray, tumours: np.ndarray) -> dict[str, np.ndarray]:
    codes, names = pd.factorize(genes, sort=True)
    width = tumours.max(initial=0) + 1
    codes, tumours = np.divmod(np.unique(codes * width + tumours), width)
    return dict(zip(names, np.split(tumours, np.flatnonzero(np.diff(codes)) + 1), strict=False))
