"""How many passenger mutations of each class a gene should have.

mu is the atlas's rate, corrected by a regression on the gene's traits and on its neighbours' rates in this cohort.
Each assay has its own regression, and so have its hypermutated tumours, whose mutational processes differ.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from focalshift.drivers.mutations.catalogue import Catalogue
from focalshift.drivers.mutations.events import MISSENSE, SILENT, STOP
from focalshift.drivers.mutations.parameters import BACKGROUND
from focalshift.drivers.traits import standardised, sum_nearby
from focalshift.reference.atlas import CLASSES

SUBSTITUTIONS = [SILENT, MISSENSE, STOP]


@dataclass(frozen=True)
class Background:
    """`expected` is the tumours with a passenger, by gene and class.

    `means` is mutations by `group` of tumours, gene and class, and `part` each tumour's share of its group's, by class.
    `level_variance` is that of the logarithm of the cohort's rate, which few genes leave uncertain.
    """

    expected: np.ndarray
    means: np.ndarray
    group: np.ndarray
    part: np.ndarray
    level_variance: float

    def mean(self, g: np.ndarray, s: np.ndarray, c: np.ndarray | int) -> np.ndarray:
        """The passengers that each tumour should have in a gene and class."""
        return np.asarray(self.means[self.group[s], g, c] * self.part[s, c])


def covariates(genes: pd.DataFrame, traits: pd.DataFrame) -> np.ndarray:
    """Genes by standardised traits that go with the mutation rate, or with germline variants that leak through."""
    length = traits.coding_length
    sites = traits[["silent_sites", "missense_sites", "truncating_sites"]].clip(lower=0.1).div(length, axis=0)
    levels = traits[["tissue_expression", "culture_expression", "cohort_expression"]]
    return standardised(
        {
            "length": np.log(length),
            "span": np.log(traits.span / length),
            "crowding": pd.Series(np.log1p(sum_nearby(genes, np.ones(len(genes)), 1e6)), genes.index),
            "mapping": traits.silent_tolerance.clip(0.5, 2),
            "X": genes.chrom == "X",
            **{str(name): np.log(density) for name, density in sites.items()},
            **{str(name): level for name, level in levels.items()},
            **{f"{name} at all": level.rank(pct=True).clip(upper=0.35) for name, level in levels.items()},
        }
    )


def fit_background(
    catalogue: Catalogue, rates: np.ndarray, design: np.ndarray, length: np.ndarray, passenger: np.ndarray
) -> Background:
    """`rates` is the atlas's: stable and hypermutated, by gene and class. Genes weigh as `passenger`."""
    kinds, group = np.unique(2 * catalogue.assay + catalogue.hypermutated, return_inverse=True)
    means, part = np.zeros((len(kinds), len(length), len(CLASSES))), np.zeros(catalogue.burden.shape)
    expected, of_event = np.zeros(means.shape[1:]), group[catalogue.events.s]
    for number, (assay, hypermutated) in enumerate(zip(*np.divmod(kinds, 2), strict=True)):
        on, own = catalogue.covered[assay], group == number
        usual = own.sum() * rates[hypermutated, on]
        genes = None if catalogue.panels[assay] else catalogue.genes
        counts = catalogue.counts(of_event == number)[on]
        means[number, on] = regressed(counts, usual, design[on], length[on], passenger[on], genes)
        part[own] = catalogue.burden[own] / np.maximum(catalogue.burden[own].sum(axis=0), 1)
        for c in range(len(CLASSES)):
            expected[:, c] += _tumours_hit(means[number, :, c], part[own, c])
    total = expected.sum(axis=1)
    information = passenger @ (total / (1 + total / BACKGROUND.working_size)) + BACKGROUND.level_sd**-2
    return Background(expected, means, group, part, float(1 / information))


def _tumours_hit(mean: np.ndarray, part: np.ndarray) -> np.ndarray:
    """sum_s 1 - exp(-mean * part_s), interpolated between a few means."""
    knots = np.geomspace(1e-3, mean.max() + 1, 60)
    return np.asarray(mean * np.interp(mean, knots, -np.expm1(-knots[:, None] * part).sum(axis=1) / knots))


def regressed(
    counts: np.ndarray,
    usual: np.ndarray,
    design: np.ndarray,
    length: np.ndarray,
    weight: np.ndarray,
    exome: pd.DataFrame | None,
) -> np.ndarray:
    """Genes by classes: a regression on all substitutions, again with the neighbours of an `exome`, then on each class.

    A class that the file lacks gets none, and one that it has filtered gets a level of its own.
    """
    totals = counts.sum(axis=0)
    filtered = totals / usual.sum(axis=0) < 0.15 * totals[MISSENSE] / usual[:, MISSENSE].sum()
    pooled = [c for c in SUBSTITUTIONS if totals[c] and not filtered[c]] or list(np.flatnonzero(totals))
    if not pooled:
        return np.zeros(counts.shape)
    y, exposure = counts[:, pooled].sum(axis=1), usual[:, pooled].sum(axis=1)
    x = np.asfortranarray(np.column_stack([np.ones(len(y)), np.log(exposure / length), design]))
    x[:, 1:] -= x[:, 1:].mean(axis=0)
    trait_sd = BACKGROUND.trait_sd_on_panel if exome is None else BACKGROUND.trait_sd
    sd = np.r_[BACKGROUND.level_sd, BACKGROUND.atlas_sd, np.full(design.shape[1], trait_sd)]
    mean = _regress(y, exposure, x, weight, sd)
    if exome is not None:
        seen = weight * _winsorised(y, mean)
        nearby = [
            np.log((sum_nearby(exome, seen, reach) + 10) / (sum_nearby(exome, weight * mean, reach) + 10))
            for reach in BACKGROUND.neighbourhoods
        ]
        x, sd = np.asfortranarray(np.column_stack([x, *nearby])), np.r_[sd, np.full(len(nearby), 0.6)]
        mean = _regress(y, exposure, x, weight, sd)
    found = np.zeros(counts.shape)
    for c in np.flatnonzero(totals):
        sd = np.full(x.shape[1], BACKGROUND.class_trait_sd[c] * trait_sd / BACKGROUND.trait_sd)
        sd[0] = 5.0 if filtered[c] else BACKGROUND.class_level_sd[c]
        sd[1] = BACKGROUND.atlas_sd
        shared = usual[:, c] * mean / exposure
        x[:, 1] = np.log(usual[:, c] / exposure) - np.log(usual[:, c] / exposure).mean()
        found[:, c] = _regress(counts[:, c], shared, x, weight, sd)
    return found


def _regress(y: np.ndarray, exposure: np.ndarray, x: np.ndarray, weight: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """Means of a ridge negative binomial regression with a log link, by Fisher scoring. `x` begins with ones."""
    ridge, beta = sd**-2.0, np.zeros(x.shape[1])
    beta[0] = np.log((weight @ y + 0.5) / (weight @ exposure + 0.5))
    for _ in range(30):
        mean = exposure * np.exp(x @ beta)
        damped = weight / (1 + mean / BACKGROUND.working_size)
        score = (damped * (_winsorised(y, mean) - mean)) @ x - ridge * beta
        step = np.linalg.solve((x.T * (damped * mean)) @ x + np.diag(ridge), score)
        beta += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.02:
            break
    return np.asarray(exposure * np.exp(x @ beta))


def _winsorised(y: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Counts capped far out in the tail, so that no one gene moves the fit."""
    return np.asarray(np.minimum(y, mean + 3 + 5 * np.sqrt(mean + mean**2 / BACKGROUND.working_size)))
