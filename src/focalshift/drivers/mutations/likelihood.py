"""The likelihood of selection on a gene's mutations.

Selection multiplies a class's mean by omega, so that a share x = 1 - 1/omega of its events are drivers:

    L_c(lambda, omega) = NB(n_c | mu_c lambda omega, theta_c) * prod_i (1 - x + x rho_i)

rho_i is event i's likelihood ratio. The product over classes is averaged over lambda, for each pattern of classes and
each frequency of the driver. lambda and omega share one logarithmic grid, so NB is tabulated once for their product.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from focalshift.drivers.mutations import hotspots
from focalshift.drivers.mutations.events import FRAMESHIFT, INFRAME, MISSENSE, SILENT, STOP
from focalshift.drivers.mutations.parameters import SELECTION
from focalshift.drivers.mutations.passengers.null import LOG_LAMBDA, STEP, relative_likelihood
from focalshift.statistics import log1p_in_place

LOG_OMEGA = STEP * np.arange(46)
DRIVER_SHARE = 1 - np.exp(-LOG_OMEGA)
LOG_MULTIPLES = LOG_LAMBDA[0] + STEP * np.arange(len(LOG_LAMBDA) + len(LOG_OMEGA))
FREQUENCIES = np.geomspace(0.002, 0.6, 15)
# Columns of the likelihood ratios. The null's slight excess has its own, which knowledge never raises.
ONCOGENE, SUPPRESSOR, SLIGHT_EXCESS = range(3)
PATTERNS = np.array(SELECTION.patterns)
PATTERN_ROLE, PATTERN_PRIOR, PATTERN_SHARES = PATTERNS[:, 0].astype(np.int64), PATTERNS[:, 1], PATTERNS[:, 2:]
# The column of the ratios under each hypothesis: every pattern at every frequency, then each slight excess.
HYPOTHESES = np.r_[np.repeat(PATTERN_ROLE, len(FREQUENCIES)), np.full(len(SELECTION.slight_excess), SLIGHT_EXCESS)]
ALTERNATIVES = len(PATTERNS) * len(FREQUENCIES)
# Concentrations by `hotspots.SHARES` by omegas: linear interpolation at the hotspot's share of all the events.
AT_HOTSPOT_SHARE = np.maximum(
    1
    - np.abs(np.outer(SELECTION.concentrations, DRIVER_SHARE)[:, None] - hotspots.SHARES[:, None]) / hotspots.SHARES[1],
    0,
)
# The largest products are taken for this many genes at a time, to stay in the processor's cache.
GENES_IN_CACHE = 16


def block_log_factors(
    counts: np.ndarray,
    expected: np.ndarray,
    size: np.ndarray,
    priors: np.ndarray,
    drivers: np.ndarray,
    events: tuple[np.ndarray, np.ndarray, np.ndarray],
    hotspot: np.ndarray,
) -> np.ndarray:
    """Genes by ALTERNATIVES: the log Bayes factors against the null.

    `priors` are of lambda, and `drivers` is the mean number of driver mutations by class, gene and alternative.
    `events` is the gene, class and rho of each one that is not silent. `hotspot` is the `hotspot_log_ratio`.
    """
    steps, several = _omega_steps(drivers, expected), np.flatnonzero(counts[:, MISSENSE] > 1)
    log = _count_terms(counts, expected, size, priors, steps) + _event_terms(*events, steps)
    null = np.logaddexp.reduce(log[:, ALTERNATIVES:] + np.log(SELECTION.slight_excess), axis=1, keepdims=True)
    log[several, :ALTERNATIVES] += _place_terms(hotspot[several], steps[MISSENSE, several])
    return np.asarray(log[:, :ALTERNATIVES] - null)


def _omega_steps(drivers: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Classes by genes by HYPOTHESES: omega = 1 + drivers / mu, as the nearest step of its grid."""
    omega = 1 + drivers / np.where(expected > 0, expected, np.inf).T[:, :, None]
    steps = np.zeros((*omega.shape[:2], len(HYPOTHESES)), np.intp)
    steps[:, :, :ALTERNATIVES] = np.minimum(np.log(omega) / STEP + 0.5, len(LOG_OMEGA) - 1)
    steps[MISSENSE, :, ALTERNATIVES:] = np.arange(len(SELECTION.slight_excess))
    return steps


def _count_terms(
    counts: np.ndarray, expected: np.ndarray, size: np.ndarray, priors: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """Genes by HYPOTHESES: log sum_lambda prior prod_c NB(n_c | mu_c lambda omega_c), up to a constant."""
    silent = relative_likelihood(counts[:, SILENT], expected[:, SILENT], size[SILENT], LOG_LAMBDA)
    rows = {
        c: _rows_over_lambda(relative_likelihood(counts[:, c], expected[:, c], size[c], LOG_MULTIPLES))
        for c in (MISSENSE, INFRAME, STOP, FRAMESHIFT)
    }
    first = steps + len(LOG_MULTIPLES) * np.arange(len(counts))[:, None]
    weights, total = (priors * silent)[:, :, None], np.empty(steps.shape[1:])
    for start in range(0, len(counts), GENES_IN_CACHE):
        block = slice(start, start + GENES_IN_CACHE)
        product, *others = (rows[c][first[c, block].ravel()].view(float) for c in rows)
        for other in others:
            product *= other
        total[block] = (product.reshape(-1, len(HYPOTHESES), len(LOG_LAMBDA)) @ weights[block])[:, :, 0]
    return np.log(total)


def _rows_over_lambda(table: np.ndarray) -> np.ndarray:
    """From each entry of the table, the next len(LOG_LAMBDA) as one item, which NumPy copies faster than a row."""
    return sliding_window_view(table.ravel(), len(LOG_LAMBDA)).view(f"V{len(LOG_LAMBDA) * table.itemsize}")[:, 0]


def _event_terms(g: np.ndarray, c: np.ndarray, ratios: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Genes by HYPOTHESES: the sum over classes of log prod_i (1 - x + x rho_i).

    In each class there is a chance that the driver is unlike others in these features, and the product is 1.
    """
    opens = np.diff(g * len(steps) + c, prepend=-1) != 0
    factors = DRIVER_SHARE.take(steps[c, g])
    factors *= (ratios - 1).take(HYPOTHESES, axis=1)
    products = _summing(np.cumsum(opens) - 1, opens.sum()) @ log1p_in_place(factors)
    return np.asarray(_summing(g[opens], steps.shape[1]) @ _log_mixture(1 - SELECTION.unlike_other_drivers, products))


def _place_terms(log_ratios: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Genes by alternatives: the log ratio of the places, where a hotspot takes some of the drivers, or there is none.

    `log_ratios` is by gene and `hotspots.SHARES`, and `steps` is the missense class's.
    """
    by_concentration = log_ratios @ AT_HOTSPOT_SHARE
    top = by_concentration.max(axis=0)
    with_hotspot = top + np.log(np.exp(by_concentration - top).mean(axis=0))
    chance = np.array(SELECTION.has_hotspot)[HYPOTHESES[:ALTERNATIVES]]
    return _log_mixture(chance, np.take_along_axis(with_hotspot, steps[:, :ALTERNATIVES], axis=1))


def _log_mixture(chance: np.ndarray | float, log_ratio: np.ndarray) -> np.ndarray:
    """log(1 - chance + chance * ratio). Several times as fast as `logaddexp`."""
    bounded = np.minimum(log_ratio, 100)
    return np.asarray(np.log(1 - chance + chance * np.exp(bounded)) + (log_ratio - bounded))


def _summing(groups: np.ndarray, n: int) -> csr_array:
    """The matrix that sums rows by their sorted `groups`."""
    return csr_array(
        (np.ones(len(groups)), np.arange(len(groups)), np.searchsorted(groups, np.arange(n + 1))), (n, len(groups))
    )
