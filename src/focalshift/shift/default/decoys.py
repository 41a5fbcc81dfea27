"""Other regulators' sets of targets: the measure of how far an event moves any set at all."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from focalshift.execution.seeds import stream
from focalshift.pathway.evidence.expression import standardised
from focalshift.pathway.neighbourhood import MRNA, Wiring
from focalshift.pathway.neighbourhood_trees import Trees
from focalshift.shift.runs.observations import Observations

FEWEST_TARGETS = 10
WANTED = 200
LARGEST_OVERLAP = 0.1


@dataclass(frozen=True)
class Decoys:
    """`levels` is decoys by tumours; `weights` is measured genes by decoys, with columns of length 1."""

    levels: np.ndarray
    weights: csr_array

    def unrelated(self, genes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Mask of the decoys whose weights have a small cosine with these, and so do not share their signal."""
        return np.abs(weights @ self.weights[genes]) <= LARGEST_OVERLAP * np.linalg.norm(weights)


def make_decoys(wiring: Wiring, data: Observations, seed: int) -> Decoys:
    """The targets run of each transcription factor, made up with single genes where there are few."""
    regulons = Trees(wiring, data.measured(wiring.names)).regulons()
    regulons = regulons[np.flatnonzero(np.diff(regulons.indptr) >= FEWEST_TARGETS)]
    columns = data.genes.get_indexer(wiring.names)[regulons.indices]
    regulons = csr_array((regulons.data, columns, regulons.indptr), shape=(regulons.shape[0], len(data.genes)))
    single = stream(seed, "decoys").permutation(np.flatnonzero(data.rows[MRNA] >= 0))
    single = single[: max(WANTED - regulons.shape[0], 0)]
    alone = csr_array((np.ones(len(single)), single, np.arange(len(single) + 1)), shape=(len(single), len(data.genes)))
    sets = csr_array(vstack([regulons, alone]), dtype=np.float32)
    lengths = np.sqrt((sets * sets).sum(axis=1))
    return Decoys(standardised(sets @ data.scores(np.arange(len(data.genes)))), csr_array((sets / lengths[:, None]).T))


def inflation_of(null: np.ndarray) -> float:
    """The root mean square of decoys' t, and at least 1, so that no test is weaker than one that permutes tumours."""
    return max(float(np.sqrt(np.sum(null**2) / max(len(null), 1))), 1.0)
