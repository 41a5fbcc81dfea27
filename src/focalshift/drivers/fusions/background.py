"""How often a gene is broken by chance: more if it is long or expressed, in a fusion-rich tumour, or in an amplicon."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.columns import places_in
from focalshift.drivers.fusions.breaks import DISTANT, of_partner
from focalshift.drivers.fusions.parameters import FusionParameters
from focalshift.drivers.traits import standardised, sum_nearby
from focalshift.genome.axis import on_axis

SIDES = (5, 3)
NEWTON_STEPS = 12
ABUNDANT = 0.95
# The share of passenger fusions whose partner is a neighbour.
LOCAL = 0.35


@dataclass(frozen=True)
class BreakBackground:
    """expected: genes by SIDES, the breaks that chance gives the whole cohort.
    rate: breaks by SIDES, the chance of such a break in that very tumour.
    typical: for each break, its chance on either side in the average tumour.
    repeats: for each break, the further tumours in which chance would join the same two genes.
    crowded: for each break, whether it lies in an amplicon or among others of its tumour.
    """

    expected: np.ndarray
    rate: np.ndarray
    typical: np.ndarray
    repeats: np.ndarray
    crowded: np.ndarray

    @classmethod
    def fit(cls, cohort: Cohort, breaks: pd.DataFrame, traits: pd.DataFrame, p: FusionParameters) -> Self:
        """`breaks` has `tested`, which is false for a partner that is off the tumour's panel."""
        genes, seen = cohort.genes, breaks[breaks.tested]
        panel, covered = cohort.coverage.by_panel("fusions", genes.index)
        on_panel = np.full(len(cohort.samples), -1)
        on_panel[cohort.samples.index.get_indexer(panel.index)] = covered.columns.get_indexer(panel)
        tumours = np.bincount(on_panel[on_panel >= 0], minlength=covered.shape[1])
        assayed = covered.to_numpy(float) @ tumours
        # A pair counts once, so that a driver teaches the background nothing.
        distinct = seen.drop_duplicates("pair")
        weight = _weights(traits, p, distinct, assayed)
        per_tumour = weight * (len(distinct) + p.unseen_breaks) / max(assayed @ weight.sum(axis=1), 1e-300)
        usual = np.maximum(per_tumour.sum(axis=1) @ covered.to_numpy(float), 1e-9)[on_panel[breaks.s]]
        others = np.bincount(seen.s, minlength=len(on_panel))[breaks.s] - _own(breaks)
        burden = (others + p.burden_weight) / (usual + p.burden_weight)
        per_tumour *= _regional(genes, distinct, per_tumour.sum(axis=1) * assayed, p)[:, None]
        expected = per_tumour * assayed[:, None]
        return cls._of(cohort, breaks, weight, expected, per_tumour[breaks.g], burden, p)

    @classmethod
    def usual(cls, cohort: Cohort, breaks: pd.DataFrame, traits: pd.DataFrame, p: FusionParameters) -> Self:
        """For tumours that are judged one at a time: nothing is learned from the others."""
        weight = _weights(traits, p)
        others = breaks.groupby("s").s.transform("size").to_numpy() - _own(breaks)
        burden = (others + p.burden_weight) / (p.usual_breaks + p.burden_weight)
        return cls._of(cohort, breaks, weight, p.usual_breaks * weight, p.usual_breaks * weight[breaks.g], burden, p)

    @classmethod
    def _of(
        cls,
        cohort: Cohort,
        breaks: pd.DataFrame,
        weight: np.ndarray,
        expected: np.ndarray,
        typical: np.ndarray,
        burden: np.ndarray,
        p: FusionParameters,
    ) -> Self:
        """Each of a tumour's other breaks nearby, and an amplification, brings `clustered` more to the region."""
        g, h, total = breaks.g.to_numpy(), breaks.h.to_numpy(), weight.sum(axis=1)
        region = sum_nearby(cohort.genes, total, p.reach) + total
        crowd = _others_nearby(cohort.genes, breaks, p.reach) + _amplified(cohort, breaks)
        rate = (1 - p.clustered) * typical * burden[:, None] + weight[g] * (p.clustered * crowd / region[g])[:, None]
        neighbours = sum_nearby(cohort.genes, total, p.neighbour_gap)[g] + total[h]
        partner = np.where(breaks.distance == DISTANT, 1 - LOCAL, LOCAL / neighbours) * total[h]
        repeats = expected.sum(axis=1)[g] * np.where(h < 0, total.mean(), partner)
        return cls(expected, rate, typical.sum(axis=1), repeats, crowd > 0)


def side_counts(g: np.ndarray, sides: np.ndarray, n_genes: int) -> np.ndarray:
    """Genes by SIDES. A break of unknown side is half on each."""
    shares = (np.select([sides == side, sides == 0], [1, 0.5]) for side in SIDES)
    return np.column_stack([np.bincount(g, share, n_genes) for share in shares])


def _own(breaks: pd.DataFrame) -> np.ndarray:
    """The tested breaks of each break's own fusion."""
    return breaks.groupby("row").tested.transform("sum").to_numpy()


def _weights(
    traits: pd.DataFrame, p: FusionParameters, seen: pd.DataFrame | None = None, assayed: np.ndarray | None = None
) -> np.ndarray:
    """Genes by SIDES, summing to 1: a ridge Poisson regression of the breaks `seen` on length and expression."""
    length = np.log(traits.span)
    columns = {
        "length": length,
        "tissues": traits.tissue_expression.rank(pct=True),
        "cohort": traits.cohort_expression.rank(pct=True),
        "curve": (length - length.median()).clip(lower=0) ** 2,
        "abundant": _excess(traits.tissue_expression),
        "abundant here": _excess(traits.cohort_expression),
    }
    x, weights = standardised(columns), []
    for at in range(len(SIDES)):
        start = slopes = np.array([p.length_slope[at], p.expression_slope[at], 0, 0, *[p.abundance_slope] * 2])
        if seen is not None and assayed is not None:
            counts = side_counts(seen.g.to_numpy(), seen.side.to_numpy(), len(x))[:, at]
            for _ in range(NEWTON_STEPS):
                share = assayed * np.exp(x @ slopes)
                share /= share.sum()
                centred = x - share @ x
                information = counts.sum() * (centred.T * share) @ centred + np.eye(len(start)) / p.slope_sd**2
                step = np.linalg.solve(information, counts @ centred - (slopes - start) / p.slope_sd**2)
                slopes = slopes + step.clip(-0.5, 0.5)
        weights.append(np.exp(x @ slopes) / (2 * np.exp(x @ slopes).sum()))
    return np.column_stack(weights)


def _excess(expression: pd.Series) -> pd.Series:
    return (expression.rank(pct=True) - ABUNDANT).clip(lower=0)


def _regional(genes: pd.DataFrame, seen: pd.DataFrame, expected: np.ndarray, p: FusionParameters) -> np.ndarray:
    """Observed over expected breaks in the genes around each, other than those of its own fusions."""
    place = _places(genes)
    beside = seen[(seen.h >= 0) & (np.abs(place[seen.g] - place[seen.h]) <= p.reach)]
    around = sum_nearby(genes, np.bincount(seen.g, minlength=len(genes)), p.reach)
    around = around - np.bincount(beside.h, minlength=len(genes))
    return (around.clip(min=0) + p.region_weight) / (sum_nearby(genes, expected, p.reach) + p.region_weight)


def _places(genes: pd.DataFrame) -> np.ndarray:
    return on_axis(pd.factorize(genes.chrom)[0], genes.start)


def _others_nearby(genes: pd.DataFrame, breaks: pd.DataFrame, reach: float) -> np.ndarray:
    """The same tumour's breaks in other genes within reach of each, apart from its own partner's."""
    place = _places(genes)
    own = place[breaks.g].astype(float)
    at = own + breaks.s.to_numpy() * (place.max() + 2 * reach)
    ordered = np.sort(at)
    nearby = np.searchsorted(ordered, at + reach, side="right") - np.searchsorted(ordered, at - reach)
    itself = breaks.groupby(["s", "g"]).s.transform("size").to_numpy()
    return nearby - itself - (np.abs(of_partner(breaks, own, np.inf) - own) <= reach)


def _amplified(cohort: Cohort, breaks: pd.DataFrame) -> np.ndarray:
    rows = cohort.alterations
    rows = rows.loc[(rows.kind == "amplification") & (rows.depth == "deep"), ["sample", "gene"]]
    amplified = on_axis(places_in(cohort.samples.index, rows["sample"]), places_in(cohort.genes.index, rows.gene))
    return np.isin(on_axis(breaks.s, breaks.g), amplified)
