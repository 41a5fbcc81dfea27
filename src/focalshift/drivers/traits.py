"""What is known of a gene without looking at any tumour, as standardised covariates."""

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.genome.axis import on_axis
from focalshift.inputs.genes.symbols import current_symbols
from focalshift.inputs.genome import is_human

TYPICAL_CODING_LENGTH = 1300
LIMIT = 3.0
# Mutable sites a coding base, under which gnomAD could read less than half of a gene.
LEAST_SITE_DENSITY = 0.075


def gene_traits(genes: pd.DataFrame, expression: pd.DataFrame | None) -> pd.DataFrame:
    """Reference traits and lengths of an annotation's genes, and their level in the cohort if measured."""
    known, current = reference.genes("hg38").coding_length, genes.index
    # A user's annotation may have older symbols than the reference.
    if not is_human(genes):
        current = pd.Index([""] * len(genes))
    elif renamed := current_symbols(current[known.index.get_indexer(current) < 0]):
        current = pd.Index([renamed.get(gene, gene) for gene in current.tolist()])
    traits = reference.traits().reindex(current).set_axis(genes.index).astype(float)
    length = known.reindex(current).set_axis(genes.index)
    if "coding_length" in genes:
        length = genes.coding_length.fillna(length)
    traits["coding_length"] = length.fillna(TYPICAL_CODING_LENGTH).astype(float)
    traits["span"] = (genes.end - genes.start + 1).astype(float)
    traits["cohort_expression"] = np.nan if expression is None else _means(expression)
    return traits


def _means(expression: pd.DataFrame) -> pd.Series:
    """Of each gene's known values. Skipping the missing ones would copy the whole matrix."""
    means = pd.Series(expression.to_numpy().mean(axis=1), expression.index, dtype=float)
    return means.fillna(expression[means.isna()].mean(axis=1))


def hard_to_map(traits: pd.DataFrame) -> np.ndarray:
    """Genes that short reads cannot place, mostly recent duplicates: their mutations and lesions are often false."""
    return (traits.missense_sites / traits.coding_length < LEAST_SITE_DENSITY).to_numpy()


def standardised(columns: dict[str, pd.Series]) -> np.ndarray:
    """Genes by covariates, of mean 0 and variance 1, with outliers drawn in and gaps at the mean."""
    scores = np.zeros((len(columns), len(next(iter(columns.values())))))
    for row, column in zip(scores, columns.values(), strict=True):
        values = np.asarray(column, float)
        known = values[~np.isnan(values)]
        if len(known) > 1 and (spread := known.std(ddof=1)) > 1e-9:
            row[~np.isnan(values)] = ((known - known.mean()) / spread).clip(-LIMIT, LIMIT)
    return scores.T


def sum_nearby(genes: pd.DataFrame, values: np.ndarray, reach: float) -> np.ndarray:
    """For each gene, the sum over the other genes that start within `reach` bases of it."""
    place = on_axis(pd.factorize(genes.chrom)[0], genes.start)
    running = np.concatenate([[0], np.cumsum(values)])
    first, stop = np.searchsorted(place, place - reach), np.searchsorted(place, place + reach, side="right")
    return np.maximum(running[stop] - running[first] - values, 0)
