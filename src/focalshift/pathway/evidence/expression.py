"""Standard scores of expression for the default model, less what does not come from a gene's regulators."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse.linalg import LinearOperator, eigsh

from focalshift.execution.seeds import stream
from focalshift.execution.threads import in_order
from focalshift.pathway.evidence.blocks import over_genes, row_blocks, rows_of
from focalshift.pathway.evidence.moments import centre, row_products

LEAST_DEVIATION = 0.1
LARGEST_SCORE = 3.5
DOSAGE_RANGE = (-1.5, 2.0)  # expression stops following copy number beyond these log2 ratios
COMPONENTS = 10
TUMOURS_PER_COMPONENT = 8
FEWEST_GENES = 500  # with fewer, one pathway can make up a whole component
SHRINKAGE = 0.5
PARTS = 4  # a product with the scores is summed over so many sets of genes, on any number of threads
COPIES_AT_ONCE = 2**26  # all the copy number of a large cohort would take as much memory again as its scores
TINY = 1e-4  # a deviation under this is rounding
DOSAGE_FIT = ["mean", "deviation", "mean_copies", "slope", "spread", "centre", "scale"]
CopyNumberOf = Callable[[pd.Index], pd.DataFrame]  # genes by tumours, with any that it has of the genes asked for


@dataclass(frozen=True)
class Adjustment:
    """What turns log2 expression into scores. It is learned from a cohort, and applies to any tumour.

    genes: a row for each gene that is expressed and varies. Its `mean` and `deviation` give a standard score, which
        loses `slope` times the gene's log2 copy ratio less `mean_copies`, is divided by `spread` and clipped, and
        is standardised again by `centre` and `scale`. Then come its loading on each principal component,
        `component_1` and on, its weight in the common response, `cited`, and its loading on that, `common`.
    next_singular: the singular value of the first component that is not shrunk.
    """

    genes: pd.DataFrame
    next_singular: float

    def scores(self, expression: pd.DataFrame, copy_number: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        """Genes by tumours, NaN where missing, and the tumours' principal components as columns."""
        scores = _without_dosage(self.genes, expression, copy_number)
        components = self._shrink(scores)
        _subtract(scores, self.genes[["common"]].to_numpy(), self.genes[["cited"]].to_numpy().T @ scores)
        return _framed(scores, self.genes.index, expression), components

    def _shrink(self, scores: np.ndarray, threads: int = 1) -> np.ndarray:
        """In place, each component keeps the share (s_next / s)^SHRINKAGE, for singular values s."""
        loadings = self.genes.filter(like="component_").to_numpy(np.float32)
        singular = np.linalg.norm(loadings, axis=0)[:, None]
        components = loadings.T @ scores / singular**2
        _subtract(scores, loadings, components * (1 - (self.next_singular / singular) ** SHRINKAGE), threads)
        return components.T


def learn_adjustment(
    expression: pd.DataFrame, copy_number: CopyNumberOf, citations: pd.Series, threads: int = 1
) -> tuple[Adjustment, pd.DataFrame, np.ndarray]:
    """The adjustment, with what its `scores` gives for these tumours.

    Each gene loses its dosage effect. The principal components are then shrunk, not removed, since a true effect may
    be one of them. Last goes the common response: the mean score of all target genes, weighted by `citations`,
    which any set of mostly positive edges would otherwise follow.
    """
    genes, scores = _fit_dosage(expression, copy_number, threads)
    varying = genes.index
    loadings, next_singular = _principal_components(scores, threads)
    genes = genes.assign(**{f"component_{number}": loading for number, loading in enumerate(loadings.T, 1)})
    components = Adjustment(genes, next_singular)._shrink(scores, threads)
    cited = citations.reindex(varying, fill_value=0).to_numpy(np.float32)
    cited = cited / np.linalg.norm(cited @ scores) if np.count_nonzero(cited) >= FEWEST_GENES else 0 * cited
    genes = genes.assign(cited=cited, common=scores @ (response := cited @ scores))
    _subtract(scores, genes[["common"]].to_numpy(), response[None], threads)
    return Adjustment(genes, next_singular), _framed(scores, varying, expression), components


def _deviation(centred: np.ndarray) -> np.ndarray:
    return np.sqrt(row_products(centred, centred) / centred.shape[1])


def standardised(values: np.ndarray) -> np.ndarray:
    """Rows with mean 0 and deviation 1; 0 where a value is missing or its row is constant."""
    scores = np.array(values, np.result_type(values, np.float32), order="C")
    varies = np.fmax.reduce(scores, axis=1) > np.fmin.reduce(scores, axis=1)
    centre(scores)
    deviation = _deviation(scores)
    scores /= np.where(varies & (deviation > 0), deviation, np.inf)[:, None]
    return scores


def _paired(
    genes: pd.Index, expression: pd.DataFrame, copy_number: pd.DataFrame
) -> Callable[[slice], tuple[np.ndarray, np.ndarray]]:
    """For a block of these genes, copies of their expression and of their copy number in the same tumours."""
    given, copies = expression.to_numpy(), copy_number.to_numpy()
    rows, copy_rows = expression.index.get_indexer(genes), copy_number.index.get_indexer(genes)
    columns, aligned = (
        copy_number.columns.get_indexer(expression.columns),
        copy_number.columns.equals(expression.columns),
    )

    def read(block: slice) -> tuple[np.ndarray, np.ndarray]:
        dosage = rows_of(copies, copy_rows[block])
        if not aligned:
            dosage = np.hstack([dosage, np.full((len(dosage), 1), np.nan, np.float32)]).take(columns, axis=1)
        return rows_of(given, rows[block]), dosage.clip(*DOSAGE_RANGE, out=dosage)

    return read


def _fit_dosage(expression: pd.DataFrame, copy_number: CopyNumberOf, threads: int) -> tuple[pd.DataFrame, np.ndarray]:
    """DOSAGE_FIT and the scores of the genes that vary."""
    scores, fits, kept, filled = np.empty(expression.shape, np.float32), [], [], 0

    def regressed(genes: pd.Index) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        read = _paired(genes, expression, copy_number(genes))
        yield from over_genes(lambda block: _regressed(*read(block)), (len(genes), expression.shape[1]), threads)

    parts = row_blocks(len(expression), expression.shape[1], COPIES_AT_ONCE // max(expression.shape[1], 1))
    for varies, fit, values in chain.from_iterable(regressed(expression.index[part]) for part in parts):
        start, filled = filled, filled + len(values)
        scores[start:filled] = values
        fits.append(fit)
        kept.append(varies)
    return pd.DataFrame(np.concatenate(fits), expression.index[np.concatenate(kept)], DOSAGE_FIT), scores[:filled]


def _regressed(values: np.ndarray, copies: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which genes deviate, and are measured and above their floor in half the tumours; their DOSAGE_FIT and scores.

    The slope is that of a gene's regression on its own copy number, or 0 if that is negative.
    """
    above_floor = (values > np.fmin.reduce(values, axis=1, keepdims=True)).sum(axis=1, dtype=np.int32)
    mean, mean_copies = centre(values)[1], centre(copies)[1]
    deviation, copy_deviation = _deviation(values), _deviation(copies)
    varies = (2 * above_floor >= values.shape[1]) & (deviation > LEAST_DEVIATION)
    values /= deviation.clip(min=TINY)[:, None]
    covariance = row_products(values, copies).clip(min=0) / values.shape[1]
    slope = covariance / np.where(copy_deviation > TINY, copy_deviation**2, np.inf)
    values -= np.multiply(copies, slope[:, None], out=copies)
    spread = _deviation(values).clip(min=TINY)
    values = _clipped(values, spread)
    middle, scale = centre(values)[1], _deviation(values).clip(min=TINY)
    values /= scale[:, None]
    fit = np.column_stack([mean, deviation, mean_copies, slope, spread, middle, scale])
    return varies, fit[varies], values[varies]


def _clipped(residuals: np.ndarray, spread: np.ndarray) -> np.ndarray:
    residuals /= spread.reshape(-1, 1)
    return residuals.clip(-LARGEST_SCORE, LARGEST_SCORE, out=residuals)


def _without_dosage(genes: pd.DataFrame, expression: pd.DataFrame, copy_number: pd.DataFrame) -> np.ndarray:
    fit, scores = genes[DOSAGE_FIT].to_numpy(np.float32), np.empty((len(genes), expression.shape[1]), np.float32)
    read = _paired(genes.index, expression, copy_number)
    for block in row_blocks(*scores.shape):
        values, copies = read(block)
        mean, deviation, mean_copies, slope, spread, middle, scale = fit[block].T[:, :, None]
        residuals = np.nan_to_num((values - mean) / deviation) - slope * np.nan_to_num(copies - mean_copies)
        scores[block] = (_clipped(residuals, spread) - middle) / scale
    return scores


def _principal_components(scores: np.ndarray, threads: int) -> tuple[np.ndarray, float]:
    """The genes' loadings, as columns whose lengths are the singular values, and the next singular value."""
    count = min(COMPONENTS, scores.shape[1] // TUMOURS_PER_COMPONENT)
    if len(scores) < FEWEST_GENES or not count:
        return np.empty((len(scores), 0), np.float32), 0.0
    tumours, parts = scores.shape[1], np.array_split(scores, PARTS)

    def covariance(vector: np.ndarray) -> np.ndarray:
        """scores' scores vector. Each block is used twice while it is in the cache."""

        def of_part(part: np.ndarray) -> np.ndarray:
            return np.sum([part[block] @ vector @ part[block] for block in row_blocks(*part.shape)], axis=0)

        return np.sum(list(in_order(of_part, parts, threads)), axis=0)

    start = stream(0, "axes").standard_normal(int(tumours)).astype(np.float32)
    operator = LinearOperator((tumours, tumours), covariance, dtype=np.float32)
    loadings = scores @ eigsh(operator, count + 1, v0=start, tol=1e-4)[1]
    singular = np.linalg.norm(loadings.astype(float), axis=0)
    order = np.argsort(-singular)
    loadings = loadings[:, order[:-1]]
    # A component's sign would otherwise hang on rounding.
    return loadings * np.copysign(1, loadings.sum(axis=0)), float(singular[order[-1]])


def _subtract(scores: np.ndarray, loadings: np.ndarray, components: np.ndarray, threads: int = 1) -> None:
    def from_block(block: slice) -> None:
        scores[block] -= np.dot(loadings[block], components)

    list(over_genes(from_block, scores.shape, threads))


def _framed(scores: np.ndarray, genes: pd.Index, expression: pd.DataFrame) -> pd.DataFrame:
    given, rows = expression.to_numpy(), expression.index.get_indexer(genes)
    incomplete = np.flatnonzero((rows < 0) | np.isnan(given.sum(axis=1))[rows])
    for block in row_blocks(len(incomplete), given.shape[1]):
        at = incomplete[block]
        scores[at] = np.where(np.isnan(rows_of(given, rows[at])), np.nan, scores[at])
    return pd.DataFrame(scores, genes, expression.columns, copy=False)
