"""Which alterations, activities and shifts differ between each group and the rest."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from focalshift.associations.burden import Burden
from focalshift.associations.clinical import FEWEST_IN_GROUP, Clinical
from focalshift.associations.columns import GROUP_SCORES, GROUPS
from focalshift.associations.matrix import Matrix, Tables, crossed, designs
from focalshift.associations.stats.firth import firth
from focalshift.associations.stats.linear import difference, independent
from focalshift.columns import conform
from focalshift.errors import FocalshiftError
from focalshift.statistics import benjamini_hochberg

# Panels or strata that leave less than this of a group's variance are the groups under another name.
LEAST_WITHIN = 0.1
# Log burden is rounded to this, so that tumours alike make one row of the regression.
BURDEN_STEP = 0.1
Row = dict[str, Any]


class _Comparison:
    """One column's groups, and what every comparison of them is adjusted for."""

    def __init__(self, clinical: Clinical, column: str) -> None:
        n, self.column = len(clinical.groups), column
        self.code, self.labels = pd.factorize(clinical.groups[column], sort=True)
        own = {name: values for name, values in clinical.covariates.items() if name != column}
        self.adjusted = list(own)
        self.covariates = np.column_stack([np.empty((n, 0)), *own.values()])
        self.known = (self.code >= 0) & ~np.isnan(self.covariates).any(axis=1)
        self.alike = np.unique(np.nan_to_num(self.covariates), axis=0, return_inverse=True)[1].ravel()
        self.strata = {name: codes.to_numpy() for name, codes in clinical.strata.items() if name != column}
        x = np.column_stack([np.ones(n), self.covariates, self.code[:, None] == np.unique(self.code[self.known])[1:]])
        if own and not independent(x[self.known])[1 + self.covariates.shape[1] :].any():
            raise FocalshiftError(f"{column} cannot be told from {', '.join(own)}. Adjust for less.")

    def contrasts(self, measured: np.ndarray) -> Iterator[tuple[list[str], np.ndarray, np.ndarray]]:
        """Each group's label, the tumours compared, and which are in it. Two groups make one, with both labels."""
        t = np.flatnonzero(measured & self.known)
        sizes = np.bincount(self.code[t], minlength=len(self.labels))
        present = np.flatnonzero(sizes)
        for level in present[:1] if len(present) == 2 else present:
            if min(sizes[level], len(t) - sizes[level]) >= FEWEST_IN_GROUP:
                yield list(self.labels[present if len(present) == 2 else [level]]), t, self.code[t] == level

    def cells(self, t: np.ndarray, inside: np.ndarray, more: dict[str, np.ndarray]) -> tuple[np.ndarray, list[str]]:
        """The strata that these tumours are compared within, and their names."""
        cell, names = np.zeros(len(t), np.int64), list[str]()
        for name, codes in (self.strata | more).items():
            if np.ptp(codes[t]):
                finer = crossed([cell, codes[t]], len(t))
                share = np.bincount(finer, inside) / np.bincount(finer)
                if (inside - share[finer]).var() >= LEAST_WITHIN * inside.var():
                    cell, names = finer, [*names, name]
        return cell, names


def comparisons(clinical: Clinical) -> list[_Comparison]:
    """Refuses a column that the covariates determine."""
    return [_Comparison(clinical, column) for column in clinical.groups]


def group_table(matrix: Matrix, burden: Burden, clinical: Clinical, fewest: int) -> pd.DataFrame:
    """Firth's logistic regression of being altered on the group, burden, panel, strata and covariates."""
    lesions, genes = burden.other_lesions(matrix), matrix.rows.groupby("f").gene.unique()
    design_of = cache(lambda assays: designs(burden.coverage, assays))

    @cache
    def on_shared_genes(tumours: bytes) -> tuple[pd.Index, np.ndarray]:
        shared = burden.shared_genes(np.frombuffer(tumours, np.intp))
        return shared, burden.mutated_among(shared)

    def burdens(f: int, t: np.ndarray, across_panels: bool) -> Iterator[np.ndarray]:
        """Counts on different panels cannot be compared, unless they are of the same genes."""
        own = pd.Index(genes[f])
        if "mutations" in matrix.assays(f) and across_panels:
            shared, count = on_shared_genes(t.tobytes())
            yield count - burden.mutated_among(own.intersection(shared))
        elif "mutations" in matrix.assays(f):
            yield burden.mutated_genes - burden.mutated_among(own)
        if "copy_number" in matrix.assays(f) and not across_panels:
            yield lesions

    rows: list[Row] = []
    for comparison in comparisons(clinical):
        for f in matrix.testable(fewest):
            design = design_of(matrix.assays(f))
            for labels, t, inside in comparison.contrasts(matrix.assayed[f]):
                altered = matrix.altered[f, t]
                cell, within = comparison.cells(t, inside, {"panel": design})
                counts = list(burdens(f, t, "panel" not in within and np.ptp(design[t]) > 0))
                levels = [np.rint(np.log1p(count[t]) / BURDEN_STEP).astype(np.int64) for count in counts]
                x = np.column_stack([comparison.covariates[t], *((v - v.mean()) * BURDEN_STEP for v in levels)])
                alike = crossed([inside.astype(int), cell, comparison.alike[t], *levels], len(t))
                if altered.sum() < fewest or (fit := _log_odds(altered, inside, cell, x, alike)) is None:
                    continue
                shared = {"gene": matrix.names[f], "column": comparison.column, "p_value": fit[3]}
                shared |= {"kinds": ",".join(matrix.kinds[f])}
                shared |= {"adjusted_for": ", ".join(["burden"] * bool(counts) + within + comparison.adjusted)}
                for label, sign, side in zip(labels, (1, -1), (inside, ~inside), strict=False):
                    ratio = _interval("odds_ratio", np.exp(sign * np.array(fit[:3])))
                    rows.append(shared | {"group": label} | ratio | _counts(altered, side))
    return _finished(rows, GROUPS, ["column"])


def _log_odds(
    altered: np.ndarray, inside: np.ndarray, cell: np.ndarray, x: np.ndarray, alike: np.ndarray
) -> tuple[float, ...] | None:
    """A cell in which all tumours or none are altered, or in the group, says nothing and is left out."""
    size = np.bincount(cell)
    telling = (np.bincount(cell, altered) % size > 0) & (np.bincount(cell, inside) % size > 0)
    first = np.unique(alike, return_index=True)[1]
    kept = telling[cell[first]]
    first = first[kept]
    if not kept.any() or (terms := _terms(inside[first], cell[first], x[first])) is None:
        return None
    return firth(terms, np.bincount(alike, altered)[kept], np.bincount(alike)[kept].astype(float))


def _terms(inside: np.ndarray, cell: np.ndarray, x: np.ndarray) -> np.ndarray | None:
    """The group, 1, and whatever of the cells and of x is not redundant. None if they leave nothing of the group."""
    terms = np.column_stack([np.ones(len(cell)), cell[:, None] == np.unique(cell)[1:], x, inside])
    kept = independent(terms)
    return np.roll(terms[:, kept], 1, axis=1) if kept[-1] else None


def _counts(altered: np.ndarray, inside: np.ndarray) -> Row:
    row: Row = {}
    for ending, own in (("", altered[inside]), ("_rest", altered[~inside])):
        row |= {f"n_altered{ending}": own.sum(), f"n_assayed{ending}": len(own), f"frequency{ending}": own.mean()}
    return row


def score_table(tables: Tables, genes: list[str] | None, clinical: Clinical) -> pd.DataFrame:
    """Linear regression of each event's shift, and of the activity of `genes` (None for all), on the group."""
    rows: list[Row] = []
    for comparison in comparisons(clinical):
        for names, scores in _scores(tables, genes):
            values = scores.reindex(clinical.groups.index).to_numpy(float)
            for labels, t, inside in comparison.contrasts(~np.isnan(values)):
                cell, within = comparison.cells(t, inside, {})
                terms, y = _terms(inside, cell, comparison.covariates[t]), values[t]
                if terms is None or len(t) <= terms.shape[1] + 1 or not np.ptp(y):
                    continue
                *estimate, p_value = difference(terms, y)
                shared = names | {"column": comparison.column, "p_value": p_value}
                shared |= {"adjusted_for": ", ".join(within + comparison.adjusted)}
                for label, sign, side in zip(labels, (1, -1), (inside, ~inside), strict=False):
                    means = {
                        "mean": y[side].mean(),
                        "mean_rest": y[~side].mean(),
                        "n": side.sum(),
                        "n_rest": (~side).sum(),
                    }
                    rows.append(shared | {"group": label} | _interval("difference", sign * np.array(estimate)) | means)
    return _finished(rows, GROUP_SCORES, ["column", "score"])


def _scores(tables: Tables, genes: list[str] | None) -> Iterator[tuple[Row, pd.Series]]:
    if "shift_samples" in tables:
        for (gene, event), rows in tables["shift_samples"].groupby(["gene", "event"]):
            yield {"gene": gene, "event": event, "score": "shift"}, rows.set_index("sample")["shift"]
    if "activity" in tables:
        levels, samples = tables["activity"].set_index("entity"), tables["activity_samples"]
        levels = levels if genes is None else levels[levels.index.isin(genes)]
        for gene, row in levels.rename(columns=dict(zip(samples.column, samples["sample"], strict=True))).iterrows():
            yield {"gene": gene, "score": "activity"}, row


def _interval(name: str, values: np.ndarray) -> Row:
    return {name: values[0], f"{name}_low": values[1:].min(), f"{name}_high": values[1:].max()}


def _finished(rows: list[Row], columns: dict[str, type], family: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(columns)).astype({"p_value": float})
    table["q_value"] = table.groupby(family).p_value.transform(lambda p: benjamini_hochberg(p.to_numpy()))
    return conform(table.sort_values([*family, "p_value", "gene", "group"], ignore_index=True), columns)
