"""Other regulators' sets of targets: the measure of how far an event moves any set at all."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from focalshift.execution.seeds import stream
from focalshift.pathway.evidence.expression import standardised
from focalshift.pathway.neighbourhood import MRNA, Wiring
from focalshift.pathway.reliability import for_paths
from focalshift.shift.runs.observations import Observations
from focalshift.shift.separation import ratio

SMALLEST_REGULON = 10
FEWEST_SETS = 200
LARGEST_OVERLAP = 0.1


@dataclass(frozen=True)
class Decoys:
    """`levels` is decoys by tumours; `weights` is decoys by measured genes, with rows of length 1."""

    levels: np.ndarray
    weights: csr_array

    def unrelated(self, genes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Mask of the decoys whose weights have a small cosine with these, and so do not share their signal."""
        own = np.bincount(genes, weights, self.weights.shape[1])
        return np.abs(self.weights @ own) <= LARGEST_OVERLAP * np.linalg.norm(weights)


def make_decoys(wiring: Wiring, data: Observations, seed: int) -> Decoys:
    """The targets run of each transcription factor, made up with single genes where there are few."""
    edges = wiring.transcribes & data.measured(wiring.names)[MRNA, wiring.target] & (wiring.source != wiring.target)
    ends = wiring.source[edges], data.genes.get_indexer(wiring.names)[wiring.target[edges]]
    regulons = csr_array(((for_paths(wiring) * wiring.sign)[edges], ends), shape=(wiring.size, len(data.genes)))
    regulons = regulons[np.flatnonzero(np.diff(regulons.indptr) >= SMALLEST_REGULON)]
    single = stream(seed, "decoys").permutation(np.flatnonzero(data.rows[MRNA] >= 0))
    single = single[: max(FEWEST_SETS - regulons.shape[0], 0)]
    alone = csr_array((np.ones(len(single)), single, np.arange(len(single) + 1)), shape=(len(single), len(data.genes)))
    sets = csr_array(vstack([regulons, alone]), dtype=np.float32)
    lengths, scores = np.sqrt((sets * sets).sum(axis=1)), data.values[MRNA]
    on_scores = csr_array((sets.data, data.rows[MRNA, sets.indices], sets.indptr), shape=(sets.shape[0], len(scores)))
    return Decoys(standardised(on_scores @ scores), csr_array(sets / lengths[:, None], dtype=float))


def root_mean_square(values: np.ndarray, counted: np.ndarray) -> Any:
    """Along the last axis, of the values in the mask; 0 if it has none."""
    return np.sqrt(ratio(np.sum(values**2 * counted, axis=-1), counted.sum(axis=-1)))


def inflation_of(t: np.ndarray, unrelated: np.ndarray) -> Any:
    """The root mean square of the t of unrelated decoys or genes. It is at least 1, which permuting tumours gives."""
    return np.maximum(root_mean_square(t, unrelated), 1)
