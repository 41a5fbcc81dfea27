"""The distribution of a passenger gene's counts.

    n_gc ~ NegativeBinomial(mean = mu_gc * lambda_g, size = theta_c)

lambda is the gene's own departure from the background. The classes share it, so silent mutations measure it for the
others. Its prior has a wide tail, and is flat for a gene whose mutations come several to a tumour.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, expit, gammaln, logit

from focalshift.drivers.mutations.catalogue import Catalogue, tumours_by_gene
from focalshift.drivers.mutations.events import FRAMESHIFT, INFRAME, MISSENSE, SILENT, STOP
from focalshift.drivers.mutations.parameters import BACKGROUND
from focalshift.drivers.mutations.passengers.background import Background
from focalshift.reference.atlas import CLASSES
from focalshift.statistics import log1p_in_place

STEP = 0.2
LOG_LAMBDA = STEP * np.arange(-11, 22)
FLAT = (LOG_LAMBDA > 0) / (LOG_LAMBDA > 0).sum()
GRID_REACH = 20
SUMMED_TERMS = 20
# A product of five likelihoods, each no lower than this, does not underflow.
LOWEST_LOG_LIKELIHOOD = -135.0


@dataclass(frozen=True)
class Null:
    """`expected` is mu. `prior` is over LOG_LAMBDA, and yields to FLAT by a gene's chance of being `clustered`."""

    expected: np.ndarray
    prior: np.ndarray
    size: np.ndarray
    clustered: np.ndarray

    def priors(self, genes: np.ndarray) -> np.ndarray:
        return np.asarray(self.prior + self.clustered[genes, None] * (FLAT - self.prior))

    def upper_tail(self, counts: np.ndarray, tested: list[int]) -> np.ndarray:
        """P(at least this many events in the `tested` classes), given the gene's silent ones."""
        observed, p_value = counts[:, tested].sum(axis=1), np.ones(len(counts))
        rows = np.flatnonzero(observed)
        expected = self.expected[rows]
        silent = relative_likelihood(counts[rows, SILENT], expected[:, SILENT], self.size[SILENT], LOG_LAMBDA)
        posterior = self.priors(rows) * silent
        posterior /= posterior.sum(axis=1, keepdims=True)
        mean = expected[:, tested].sum(axis=1, keepdims=True)
        size = mean**2 / (expected[:, tested] ** 2 / self.size[tested]).sum(axis=1, keepdims=True)
        mean = mean * np.exp(LOG_LAMBDA)
        p_value[rows] = _mixture_tail(observed[rows], size, mean / (mean + size), posterior)
        return p_value


def _mixture_tail(n: np.ndarray, size: np.ndarray, p: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """P(N >= n) in each row's mixture of negative binomials.

    One less the first few terms is far quicker than the incomplete beta function, and as exact unless it is tiny.
    """
    tail, rows, term = np.ones(len(n)), np.arange(len(n)), weights * np.exp(size * log1p_in_place(-p))
    for k in range(SUMMED_TERMS):
        tail[rows] -= term.sum(axis=1)
        rows, term = rows[n[rows] > k + 1], term[n[rows] > k + 1]
        term *= p[rows] * ((size[rows] + k) / (k + 1))
    rest = (n > SUMMED_TERMS) | (tail < 1e-4)
    tail[rest] = (weights[rest] * betainc(n[rest, None], size[rest], p[rest])).sum(axis=1)
    return tail


def fit_null(
    catalogue: Catalogue,
    counts: np.ndarray,
    background: Background,
    passenger: np.ndarray,
    clustering: np.ndarray,
    miscalled: np.ndarray,
) -> Null:
    """By gene, `clustering` is the `clustering_log_ratio`, and `miscalled` its relative rate of false calls."""
    expected = background.expected
    # The grid of lambda is finite, so a gene whose silent mutations lie beyond it has its mean raised to reach them.
    expected = expected * np.maximum(1, (counts[:, SILENT] - 1) / (GRID_REACH * expected[:, SILENT] + 1e-9))[:, None]
    # Without silent mutations the wide tail cannot be told from the drivers, so it is given its largest share.
    shares = BACKGROUND.wide_shares[-1:] if catalogue.lacks_silent else BACKGROUND.wide_shares
    least = np.array(BACKGROUND.least_sizes_on_panel) * catalogue.panel
    clustered = _clustered(clustering, miscalled)
    weight = passenger * (1 - clustered)
    return Null(expected, *_dispersion(counts, expected, weight, shares, least, background.level_variance), clustered)


def clustering_log_ratio(catalogue: Catalogue, background: Background) -> np.ndarray:
    """For local hypermutation or mismapped reads, against a driver, from the tumours that have several mutations."""
    events, n = catalogue.events, len(catalogue.genes)
    changing = (events.c != SILENT).to_numpy() & ~catalogue.hypermutated[events.s]
    g, s = tumours_by_gene(events.g.to_numpy()[changing], events.s.to_numpy()[changing])
    carriers, by_chance = np.bincount(g, minlength=n), np.bincount(g, background.mean(g, s, MISSENSE) / 2, n) + 1e-9
    usual, raised = (by_chance + k * carriers for k in (BACKGROUND.extra_in_driver, BACKGROUND.extra_if_clustered))
    size, extra = BACKGROUND.extra_size, catalogue.extra
    return np.asarray(extra * np.log(raised / usual) - (extra + size) * np.log((raised + size) / (usual + size)))


def _clustered(log_ratio: np.ndarray, miscalled: np.ndarray) -> np.ndarray:
    """Each gene's chance, with the share of such genes learned from the cohort."""
    share = BACKGROUND.clustered_share
    for _ in range(5):
        chance = expit(logit(np.minimum(share * miscalled, 0.5)) + log_ratio)
        share = (chance.sum() + 100 * BACKGROUND.clustered_share) / (miscalled.sum() + 100)
    return np.asarray(chance)


def _log_likelihood(n: np.ndarray, expected: np.ndarray, size: float, log_multiple: np.ndarray) -> np.ndarray:
    """log NB(n | mu m, theta) = n log m - (n + theta) log(1 + mu m / theta), and terms without the multiple m."""
    log = log1p_in_place(expected / size * np.exp(log_multiple))
    log *= -(n + size)
    log += n * log_multiple
    return np.asarray(log)


def relative_likelihood(n: np.ndarray, expected: np.ndarray, size: float, log_multiples: np.ndarray) -> np.ndarray:
    """Genes by multiples of their mean: the likelihood over its largest."""
    log = _log_likelihood(n.astype(float), expected, size, log_multiples[:, None])
    log -= log.max(axis=0)
    return np.exp(np.maximum(log, LOWEST_LOG_LIKELIHOOD, out=log).T, order="C")


def _lambda_prior(spread: float, wide_share: float) -> np.ndarray:
    core = np.exp(-0.5 * (LOG_LAMBDA / spread + spread / 2) ** 2)
    wide = np.exp(-0.5 * (LOG_LAMBDA / BACKGROUND.wide_spread) ** 2)
    parts = np.array([core, wide * (LOG_LAMBDA > 0), wide * (LOG_LAMBDA < 0)])
    shares = np.array([1 - wide_share - BACKGROUND.poorly_covered, wide_share, BACKGROUND.poorly_covered])
    return np.asarray(shares @ (parts / parts.sum(axis=1, keepdims=True)))


def _dispersion(
    counts: np.ndarray,
    expected: np.ndarray,
    weight: np.ndarray,
    wide_shares: tuple[float, ...],
    least_sizes: np.ndarray,
    level_variance: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The prior of lambda and each class's size, by coordinate ascent on the marginal likelihood.

    The prior is then widened by the uncertainty of the cohort's own rate.
    """
    candidates = [(spread, share) for spread in BACKGROUND.spreads for share in wide_shares]
    priors = np.array([_lambda_prior(*candidate) for candidate in candidates])
    # Where the data say little, these penalties keep the choice near what exomes usually show.
    cost = np.log(np.array(candidates)[:, 0] / BACKGROUND.usual_spread) ** 2 / 0.3
    usual = np.array(BACKGROUND.usual_sizes)
    size, (n, mean) = usual.copy(), (np.ascontiguousarray(table.T, np.float32) for table in (counts, expected))

    def of_class(c: int, size: float) -> np.ndarray:
        """Lambda by genes. Single precision is enough to choose among candidates."""
        return _log_likelihood(n[c], mean[c], float(size), LOG_LAMBDA[:, None].astype(np.float32))

    logs = [of_class(c, size[c]) for c in range(len(CLASSES))]
    joint = np.sum(logs, axis=0)
    for c in (INFRAME, FRAMESHIFT, STOP, MISSENSE):
        if not counts[:, c].any():
            continue
        prior, rest, best = priors[np.argmax(_log_marginal(joint, priors, weight) - cost)], joint - logs[c], -np.inf
        genes_with = np.bincount(counts[:, c], weight)
        values = np.arange(len(genes_with))
        for candidate in (value for value in BACKGROUND.sizes if least_sizes[c] <= value <= 4 * usual[c]):
            tried = rest + (logs[c] if candidate == usual[c] else of_class(c, candidate))
            constant = genes_with @ (gammaln(values + candidate) - gammaln(candidate) - values * np.log(candidate))
            fit = _log_marginal(tried, prior, weight) + constant - np.log(candidate / usual[c]) ** 2 / 2
            if fit < best:
                break
            best, size[c], joint = fit, candidate, tried
    spread, share = candidates[np.argmax(_log_marginal(joint, priors, weight) - cost)]
    return _lambda_prior(np.sqrt(spread**2 + level_variance), share), size


def _log_marginal(log_likelihood: np.ndarray, priors: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """For each prior of lambda, the weighted sum over genes of the log of their mean likelihood."""
    top = log_likelihood.max(axis=0)
    relative = log_likelihood - top
    # Subnormal numbers are slow.
    np.exp(np.maximum(relative, -40, out=relative), out=relative)
    return np.asarray(np.log(np.maximum(priors, 1e-20).astype(np.float32) @ relative) @ weight + top @ weight)
