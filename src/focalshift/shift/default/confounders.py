"""What the default test is adjusted for: the sample sheet, mutation burden, and other alterations."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from focalshift.cohort.cohort import Cohort
from focalshift.errors import FocalshiftError, did_you_mean
from focalshift.inputs.samples.covariates import default_covariates
from focalshift.progress import log
from focalshift.shift.events.alterations import KINDS, MUTATED, Alterations, event_name
from focalshift.shift.events.event import Event
from focalshift.shift.separation import FEWEST_FREEDOM, Comparison

# A longer sheet is a clinical table, and most of its columns are outcomes, not confounders.
SHORT_SHEET = 6
CONFOUNDER = re.compile(r"type|histolog|batch|plate|cent(er|re)|cohort|study|platform|cluster|pam50|purity", re.I)
FEWEST_IN_LEVEL = 3
MOST_CODES = 10  # whole numbers with this few values are labels, such as batches
TUMOURS_PER_COLUMN = 4

FREQUENT_GENES = 200
FEWEST_CARRIERS = 5
MOST_CO_DRIVERS = 3
CO_DRIVER_P = 1e-4  # about 3% after Bonferroni's correction for some 300 candidates


def sheet_covariates(cohort: Cohort, tumours: pd.Index, named: tuple[str, ...]) -> tuple[np.ndarray, str]:
    """Rows by tumours, and the names used. Numbers are standard scores; labels, and missing, are indicators."""
    sheet = cohort.covariates.reindex(tumours).assign(purity=cohort.samples["purity"]).dropna(axis=1, how="all")
    encoded = {name: _encode(sheet[name]) for name in _chosen(sheet, named)}
    used, room = [], len(tumours) // TUMOURS_PER_COLUMN
    for name in sorted(encoded, key=lambda name: encoded[name].shape[1]):
        width = encoded[name].shape[1]
        if 0 < width <= room:
            used.append(name)
            room -= width
        elif named:
            raise FocalshiftError(
                f"The covariate {name!r} has {sheet[name].nunique()} values in {len(tumours)} tumours, "
                "and cannot be adjusted for. Leave it out, or regroup it."
            )
    if used:
        log.info("The shift is adjusted for %s.", ", ".join(sorted(used)))
    if not named and (unused := sorted(set(sheet.columns) - set(used))):
        log.info("It is not adjusted for %d other columns of the sheet, such as %s.", len(unused), unused[0])
    return np.column_stack([np.empty((len(tumours), 0)), *(encoded[name] for name in used)]).T, ",".join(sorted(used))


def _chosen(sheet: pd.DataFrame, named: tuple[str, ...]) -> list[str]:
    """Unless named, never an outcome or a genotype: adjusting for an alteration's consequence would hide it."""
    columns = sorted(sheet.columns)
    if not named:
        return [
            name for name in sorted(default_covariates(sheet)) if len(columns) <= SHORT_SHEET or CONFOUNDER.search(name)
        ]
    spelled = {name.lower(): name for name in columns}
    if [name.lower() for name in named] == ["none"]:
        return []
    for name in named:
        if name.lower() not in spelled:
            raise FocalshiftError(f"The sample sheet has no covariate {name!r}.{did_you_mean(name, columns)}")
    return sorted({spelled[name.lower()] for name in named})


def _encode(column: pd.Series) -> np.ndarray:
    known = column.dropna()
    if pd.api.types.is_float_dtype(known) and known.nunique() > (1 if (known % 1).any() else MOST_CODES):
        scores = ((column - known.mean()) / known.std()).fillna(0)
        return np.column_stack([scores, column.isna()] if column.isna().any() else [scores]).astype(float)
    codes, _ = pd.factorize(column, sort=True, use_na_sentinel=False)
    common = np.flatnonzero(np.bincount(codes) >= FEWEST_IN_LEVEL)
    indicators = codes[:, None] == common
    return indicators[:, int(indicators.any(axis=1).all()) :].astype(float)


def burden(events: Sequence[Event], alterations: Alterations) -> np.ndarray:
    """Events by tumours: the log of the share of other sequenced genes that are mutated.

    Hypermutators have passengers everywhere. A tumour that was not sequenced gets the mean, 0.
    """
    others = np.tile(alterations.burden, (len(events), 1))
    for counts, event in zip(others, events, strict=True):
        for gene in event.genes:
            counts[alterations.of(gene, MUTATED)] -= 1
    sequenced = alterations.sequenced_genes > 0
    logs = (np.log1p(others) - np.log1p(alterations.sequenced_genes)) * sequenced
    return (logs - logs.sum(axis=1, keepdims=True) / max(sequenced.sum(), 1)) * sequenced


class CoDrivers:
    """Finds other alterations that move a gene's shift, among frequent mutations and the gene's partners."""

    def __init__(self, alterations: Alterations) -> None:
        self._alterations = alterations
        self._common = {
            kind: {gene for gene, tumours in alterations.carriers[kind].items() if len(tumours) >= FEWEST_CARRIERS}
            for kind in KINDS
        }
        mutated = alterations.carriers[MUTATED]
        frequent = sorted(mutated, key=lambda gene: -len(mutated[gene]))[:FREQUENT_GENES]
        self._frequent = [(gene, MUTATED) for gene in frequent if gene in self._common[MUTATED]]
        self._masks, self._row = self._stack(self._frequent), {gene: at for at, (gene, _) in enumerate(self._frequent)}

    def adjust(
        self, comparison: Comparison, values: np.ndarray, event: Event, partners: Iterable[str]
    ) -> tuple[Comparison, list[tuple[str, str]]]:
        """Add them to the comparison one at a time, strongest first, while their p-value is under CO_DRIVER_P."""
        near = [(gene, kind) for gene in partners for kind, common in self._common.items() if gene in common]
        candidates, masks = self._frequent + near, np.concatenate([self._masks, self._stack(near)])
        foreign = np.array([gene not in event.genes for gene, _ in candidates], bool)
        found: list[tuple[str, str]] = []
        while len(found) < MOST_CO_DRIVERS and (best := _strongest(comparison, values, masks, foreign)) >= 0:
            comparison = comparison.given(masks[best][None])
            found.append(candidates[best])
        return comparison, found

    def present(self, comparisons: Comparison, values: np.ndarray, events: Sequence[Event]) -> np.ndarray:
        """For a stack of events, whether `adjust` would find any among the frequent mutations."""
        foreign = np.ones((len(events), len(self._frequent)), bool)
        for own, event in zip(foreign, events, strict=True):
            own[[self._row[gene] for gene in event.genes if gene in self._row]] = False
        return _strongest(comparisons, values, self._masks, foreign) >= 0

    def _stack(self, candidates: list[tuple[str, str]]) -> np.ndarray:
        masks = np.zeros((len(candidates), len(self._alterations.tumours)), np.float32)
        for mask, candidate in zip(masks, candidates, strict=True):
            mask[self._alterations.of(*candidate)] = 1
        return masks


def _strongest(comparison: Comparison, values: np.ndarray, masks: np.ndarray, allowed: np.ndarray) -> Any:
    """The position of the mask that moves the values most, or -1 if its p-value is not under CO_DRIVER_P."""
    if not len(masks):
        return np.full(comparison.freedom.shape, -1)
    strengths = np.abs(comparison.further_t(values, masks)) * allowed
    p_value = 2 * stdtr(comparison.freedom - 1, -strengths.max(axis=-1))
    return np.where((p_value < CO_DRIVER_P) & (comparison.freedom > FEWEST_FREEDOM), strengths.argmax(axis=-1), -1)[()]


def names_of(co_drivers: list[tuple[str, str]]) -> str:
    return ",".join(event_name(gene, kind) for gene, kind in co_drivers)
