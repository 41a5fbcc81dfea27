"""How far the default models trust an edge, from its papers and its rivals.

The shift follows single paths, `for_paths`: every step is squared and shared, so that long or crowded paths fade.
Activity uses all edges at once, `for_network`: signalling must carry, so only an entity's total of votes is capped.
"""

import numpy as np
import pandas as pd

from focalshift.pathway.formats.merge import WHOLES
from focalshift.pathway.model import Pathway
from focalshift.pathway.neighbourhood import Wiring

# An edge without a count comes from a curated pathway, and is trusted like one with this many papers.
UNCOUNTED_REFERENCES = 5
MOST_VOTERS = 2.0  # the most parents of one kind that are expected to vote on an activity
PART = 0.5  # the reliability of the edge from a subunit or member to its complex or family


def _parts(pathway: Pathway) -> np.ndarray:
    return pathway.edges["kind"].isin(WHOLES).to_numpy()


def reliability_from_references(pathway: Pathway) -> np.ndarray:
    """(n + 0.2) / (n + 10) for an edge with n supporting papers; 1 for components and members."""
    papers = pathway.edges["references"].fillna(UNCOUNTED_REFERENCES).to_numpy()
    return np.where(_parts(pathway), 1, (papers + 0.2) / (papers + 10))


def among_rivals(weight: np.ndarray, total: np.ndarray) -> np.ndarray:
    """w sqrt(w / W), where W sums w over the edges into the same node: one that many regulate says little of each."""
    return weight * np.sqrt(weight / total)


def for_paths(wiring: Wiring) -> np.ndarray:
    """The chance that each edge holds in a tumour: the square of what its papers give, `among_rivals`."""
    parts = _parts(wiring.pathway)
    own = np.where(parts, PART, reliability_from_references(wiring.pathway) ** 2)
    return np.where(parts, PART, among_rivals(own, np.bincount(wiring.ends, own)[wiring.ends]))


def for_network(wiring: Wiring, present: pd.Series) -> np.ndarray:
    """Each edge's reliability, from r, which its references give, and the presence p of its ends.

    Into an mRNA it is r^2 p_source, `among_rivals`. Into an activity it is r p_source p_target, and r for
    a component or member; the edges of each kind are then scaled to a sum of at most MOST_VOTERS.
    """
    cited, transcribed = reliability_from_references(wiring.pathway), wiring.transcribes
    presence = present.reindex(wiring.names).fillna(1).to_numpy(float)
    source, target = presence[wiring.source], presence[wiring.target]
    weight = np.where(_parts(wiring.pathway), cited, cited * source * np.where(transcribed, cited, target))
    rivals = wiring.target + wiring.size * pd.factorize(wiring.pathway.edges["kind"])[0]
    total = np.bincount(rivals, weight)[rivals]
    return np.where(transcribed, among_rivals(weight, total), weight * np.minimum(1, MOST_VOTERS / total))


def citations(wiring: Wiring) -> pd.Series:
    """How much each gene counts as anybody's target: the sum of the reliabilities of its regulators' edges."""
    edges = wiring.transcribes
    return pd.Series(np.bincount(wiring.target[edges], for_paths(wiring)[edges], wiring.size), wiring.names)
