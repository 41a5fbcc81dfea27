"""How much more a driver than a passenger would look like each mutation. Among passengers each ratio averages 1."""

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.columns import places_in
from focalshift.drivers.mutations.catalogue import Catalogue
from focalshift.drivers.mutations.events import INDELS
from focalshift.drivers.mutations.parameters import SELECTION
from focalshift.drivers.mutations.passengers.background import Background
from focalshift.genome.axis import on_axis
from focalshift.genome.intervals import GeneLayout
from focalshift.statistics import average_ranks


def driver_weights(catalogue: Catalogue, burden: np.ndarray) -> np.ndarray:
    """For each entry of `burden`, the tumour's chance of a given driver, with a mean of 1 in each assay."""
    weight = burden**SELECTION.burden_power
    for assay in range(len(catalogue.panels)):
        own = catalogue.assay == assay
        weight[own] /= np.maximum(weight[own].mean(axis=0), 1e-9)
    return np.asarray(weight)


def burden_ratios(catalogue: Catalogue, background: Background) -> np.ndarray:
    """The tumour's share of drivers over its share of the gene's passengers: high in quiet tumours."""
    g, s, c = (catalogue.events[name].to_numpy() for name in ("g", "s", "c"))
    weight = driver_weights(catalogue, catalogue.burden)
    passengers = -np.expm1(-background.mean(g, s, c)) / background.expected[g, c]
    return np.asarray(weight[s, c] / catalogue.sum_assayed(weight)[g, c] / passengers)


def allele_quantiles(catalogue: Catalogue) -> np.ndarray:
    """Of each event's allele fraction: within the tumour, for purity, then in the chromosome and among its like."""
    events = catalogue.events
    quantile, known = events.vaf.to_numpy(copy=True), events.vaf.notna().to_numpy()
    chromosome = pd.factorize(catalogue.genes.chrom)[0][events.g]
    for group in (events.s.to_numpy()[known], (2 * chromosome + np.isin(events.c, INDELS))[known]):
        sizes = np.bincount(group)
        ranks = average_ranks(2 * group + quantile[known].clip(0, 1)) - (np.cumsum(sizes) - sizes)[group]
        quantile[known] = (ranks - 0.5) / sizes[group]
    return quantile


def clonality_ratios(quantiles: np.ndarray) -> np.ndarray:
    """1 + clonality (2u - 1), for the allele fraction's quantile u: drivers tend to come early."""
    return np.asarray(1 + SELECTION.clonality * np.nan_to_num(2 * quantiles - 1))


def on_lost_copy(catalogue: Catalogue, copy_number: CopyNumber | None) -> np.ndarray | None:
    """For each event, 1 if the tumour has lost the middle of the gene, 0 if not, NaN if that is unknown."""
    if copy_number is None or copy_number.steps.empty:
        return None
    events, middles, n = catalogue.events, _middles(catalogue.genes), len(copy_number.extent)
    s = copy_number.tumours.get_indexer(catalogue.tumours)[events.s]
    k = places_in(copy_number.extent.index, middles.chrom)[events.g]
    losses = copy_number.steps[copy_number.steps.log2 < -copy_number.threshold]
    start, end = (on_axis(losses.s * n + losses.k, losses[side]) for side in ("start", "end"))
    middle = on_axis(s * n + k, middles.start.to_numpy()[events.g])
    lost = np.append(-1, end)[np.searchsorted(start, middle, "right")] >= middle
    return np.where((s >= 0) & (k >= 0), lost, np.nan)


def second_hit_ratios(catalogue: Catalogue, copy_number: CopyNumber | None, lost: np.ndarray | None) -> np.ndarray:
    """A suppressor's mutations fall on a `lost` copy with higher odds than its passengers, whose chance is p."""
    if copy_number is None or lost is None:
        return np.ones(len(catalogue.events))
    # Given the ratio of burden, tumours weigh as they do for drivers.
    weight = pd.Series(driver_weights(catalogue, catalogue.burden.sum(axis=1)), catalogue.tumours)
    weights, losses = weight.reindex(copy_number.tumours, fill_value=0).to_numpy(), copy_number.altered("loss")
    p = GeneLayout(_middles(catalogue.genes)).overlapping(losses).sum_covering(weights[losses.s])
    odds, p = SELECTION.second_hit_odds, p[catalogue.events.g] / max(weights.sum(), 1e-9)
    return np.asarray(np.nan_to_num(odds**lost / (1 + p * (odds - 1)), nan=1))


def domain_ratios(catalogue: Catalogue, residues: np.ndarray) -> np.ndarray:
    """A driver's missense mutations fall in a Pfam domain with higher odds than passengers, whose chance is p."""
    events, domains = catalogue.events, reference.domains()
    g = places_in(catalogue.genes.index, domains.gene)
    order = np.flatnonzero(g >= 0)[np.argsort(on_axis(g, domains.start)[g >= 0])]
    start, end = (on_axis(g, domains[side])[order] for side in ("start", "end"))
    # Domains overlap, so each counts from where those before it end.
    reached = np.maximum.accumulate(np.append(-1, end))
    covered = np.bincount(g[order], reached[1:] - np.maximum(start - 1, reached[:-1]), len(residues))
    place = on_axis(events.g, events.residue.fillna(0).astype(np.int64))
    inside = reached[np.searchsorted(start, place, side="right")] >= place
    odds, p = SELECTION.domain_odds, np.minimum(covered / residues, 1)[events.g]
    return np.where(events.missense & events.residue.notna(), odds**inside / (1 + p * (odds - 1)), 1.0)


def feature_ratios(
    catalogue: Catalogue, quantiles: np.ndarray, residues: np.ndarray, second_hits: np.ndarray
) -> np.ndarray:
    """Events by role and the null's slight excess: the ratios of allele fraction, domain and lost copy.

    They are drawn towards 1 in a gene with many events. Otherwise a slight bias that those share, summed over a large
    cohort, would outweigh any count.
    """
    changing = catalogue.counts(catalogue.events.counted.to_numpy())[:, 1:]
    either = clonality_ratios(quantiles) * domain_ratios(catalogue, residues)
    ratios = np.column_stack([either, either * second_hits, either])
    weight = SELECTION.independent_events / np.maximum(changing.sum(axis=1), SELECTION.independent_events)
    return np.asarray(1 + weight[catalogue.events.g, None] * (ratios - 1))


def _middles(genes: pd.DataFrame) -> pd.DataFrame:
    middle = (genes.start.astype(np.int64) + genes.end) // 2
    return genes.assign(start=middle, end=middle)
