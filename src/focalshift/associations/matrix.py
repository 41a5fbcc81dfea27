"""Which tumours are altered in each gene, peak or pathway, among those in which it was looked for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations

import numpy as np
import pandas as pd

from focalshift.cohort.alterations import AMPLIFICATION, DELETION, FUSION, KIND_OF_LESION, KINDS, MUTATION
from focalshift.cohort.cohort import TRUNCATING
from focalshift.cohort.coverage import ASSAY_OF_KIND, PANEL_COLUMNS, Assay, Coverage
from focalshift.drivers.called import called

Tables = Mapping[str, pd.DataFrame]
ASSAYS: tuple[Assay, ...] = tuple(dict.fromkeys(ASSAY_OF_KIND.values()))
# Those of the alterations that any test reads.
COLUMNS = ["sample", "gene", "kind", "effect", "site", "row"]
COMMONEST_PANELS = 6
# A tumour that is altered and counted as not is worse than one left out: half as many again are worth missing 8%.
COMPLETENESS = 5


@dataclass(frozen=True)
class Matrix:
    """`altered` and `assayed` are `names` by the cohort's tumours. Only an assayed tumour is altered.

    `rows` are the alterations that count, each with the position of its name, `f`, and of its tumour, `t`.
    `kinds` lists the kinds of alteration that count for each name.
    """

    names: pd.Index
    altered: np.ndarray
    assayed: np.ndarray
    rows: pd.DataFrame
    kinds: list[tuple[str, ...]]

    @cached_property
    def mutated(self) -> np.ndarray:
        """1 where a mutation is among the alterations, and else 0."""
        mutated, rows = np.zeros(self.altered.shape, np.uint8), self.rows[self.rows.kind == MUTATION]
        mutated[rows.f, rows.t] = 1
        return mutated

    def assays(self, f: int) -> tuple[Assay, ...]:
        return tuple(dict.fromkeys(ASSAY_OF_KIND[kind] for kind in self.kinds[f]))

    def testable(self, fewest: int) -> np.ndarray:
        """The positions of the names with enough altered tumours, and some that are not."""
        altered = self.altered.sum(axis=1)
        return np.flatnonzero((altered >= fewest) & (altered < self.assayed.sum(axis=1)))


def driver_alterations(tables: Tables, also: Iterable[str] = ()) -> pd.DataFrame:
    """Those called drivers or, where none were judged, those that fit the role of a called gene or one of `also`."""
    alterations, drivers = tables["alterations"][COLUMNS], tables["drivers"]
    if "call" in tables["alterations"]:
        return alterations[tables["alterations"].call == "driver"]
    rows = alterations[alterations.gene.isin([*called(drivers).gene, *also])]
    role = rows.gene.map(drivers.set_index("gene").role)
    breaks = (rows.kind == DELETION) | (rows.effect.isin(TRUNCATING) & (rows.site == ""))
    return rows[~((role == "oncogene") & breaks) & ~((role == "suppressor") & (rows.kind == AMPLIFICATION))]


def peak_alterations(tables: Tables) -> pd.DataFrame:
    """For each significant peak without a target, its leader's amplifications or deletions under the peak's `name`."""
    alterations, peaks = tables["alterations"][COLUMNS], tables.get("peaks")
    if peaks is None or "significant" not in peaks:
        return alterations.head(0).assign(name="")
    peaks = peaks[peaks.significant & (peaks.targets == "")]
    leaders = pd.DataFrame({"name": peaks["name"], "gene": peaks.leader, "kind": peaks.kind.map(KIND_OF_LESION)})
    return alterations[alterations.gene.isin(leaders.gene)].merge(leaders.astype(str), on=["gene", "kind"])


def build_matrix(rows: pd.DataFrame, coverage: Coverage) -> Matrix:
    """From alterations that each have a `name`. All tumours compared under a name had the same genes and assays."""
    f, names = pd.factorize(rows["name"], sort=True)
    g, genes = pd.factorize(rows.gene)
    kind = pd.Index(KINDS).get_indexer(rows.kind)
    assay = np.array([ASSAYS.index(ASSAY_OF_KIND[name]) for name in KINDS])[kind]
    t, unit = coverage.samples.index.get_indexer(rows["sample"]), assay * len(genes) + g
    looked = np.concatenate([coverage.assayed(name, genes).to_numpy(bool) for name in ASSAYS])
    design = designs(coverage, ASSAYS)
    by_design = looked[:, np.unique(design, return_index=True)[1]]
    altered, assayed = np.zeros((2, len(names), len(design)), bool)
    counts, kinds = np.zeros(len(rows), bool), []
    for at, own in sorted(pd.Series(f).groupby(f).indices.items()):
        units, u = np.unique(unit[own], return_inverse=True)
        chosen, assayed[at] = _common_ground(by_design[units], design, u, t[own])
        kept = own[chosen[u] & assayed[at, t[own]]]
        counts[kept], altered[at, t[kept]] = True, True
        kinds.append(tuple(KINDS[k] for k in np.unique(kind[kept])))
    return Matrix(pd.Index(names), altered, assayed, rows.assign(f=f, t=t)[counts], kinds)


def designs(coverage: Coverage, assays: Iterable[Assay]) -> np.ndarray:
    """A number for each tumour, shared by those that had the same of these assays on the same panels."""
    samples = coverage.samples
    panels = (samples[PANEL_COLUMNS[assay]].reindex(coverage.tumours(assay)).reindex(samples.index) for assay in assays)
    return crossed([pd.factorize(panel, sort=True)[0] for panel in panels], len(samples))


def crossed(codes: Iterable[np.ndarray], n: int) -> np.ndarray:
    """A number from 0 for each combination of these codes, which start at -1 or above."""
    joint = np.zeros(n, np.int64)
    for code in codes:
        joint = np.unique(joint * (code.max(initial=0) + 2) + code + 1, return_inverse=True)[1]
    return joint


def _common_ground(looked: np.ndarray, design: np.ndarray, u: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, ...]:
    """The units (a gene's assay) to count, and the tumours that had them all.

    `looked` is units by designs, and alteration i is of unit u[i] in tumour t[i]. More units find more alterations
    in fewer tumours; the choice has the greatest assayed * found^COMPLETENESS, where `found` is the share of altered
    tumours that its units would reveal.
    """
    # What each altered tumour adds to a frequency: one over the tumours in which its alteration was looked for.
    weight = np.zeros(len(design))
    np.maximum.at(weight, t, 1 / np.maximum(looked @ np.bincount(design), 1)[u])
    patterns = list(looked.T[np.argsort(-np.bincount(design), kind="stable")])
    patterns = list({pattern.tobytes(): pattern for pattern in patterns if pattern.any()}.values())
    shared = [a & b for a, b in combinations(patterns[:COMMONEST_PANELS], 2)]
    best, choice = 0.0, (np.zeros(len(looked), bool), np.zeros(len(design), bool))
    for units in {c.tobytes(): c for c in (*patterns, *accumulate(patterns, np.logical_and), *shared)}.values():
        tumours = looked[units].all(axis=0)[design]
        seen = np.zeros(len(design), bool)
        seen[t[units[u]]] = True
        frequency = seen[tumours].sum() / tumours.sum()
        worth = frequency and tumours.sum() * (frequency / (frequency + weight[~seen].sum())) ** COMPLETENESS
        if worth > best:
            best, choice = worth, (units, tumours)
    return choice


def linked(matrix: Matrix, chromosomes: pd.Series) -> np.ndarray:
    """Names by names: whether one rearrangement could alter both, as on one chromosome or in one fusion."""
    rows = matrix.rows[matrix.rows.kind != MUTATION]
    fusions = rows[rows.kind == FUSION]
    return sharing(matrix, rows.f, rows.gene.map(chromosomes)) | sharing(matrix, fusions.f, fusions.row)


def sharing(matrix: Matrix, f: pd.Series, things: pd.Series) -> np.ndarray:
    """Names by names: whether the two have any of these things in common."""
    held = pd.DataFrame({"f": f, "thing": things}).drop_duplicates()
    both, shared = held.merge(held, on="thing"), np.zeros((len(matrix.names),) * 2, bool)
    shared[both.f_x.to_numpy(int), both.f_y.to_numpy(int)] = True
    return shared
