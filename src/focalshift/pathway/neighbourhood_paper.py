"""The neighbourhood of Ng et al.: whatever lies within k proteins of the gene, with all edges among it."""

from functools import partial

import numpy as np

from focalshift.pathway.model import Pathway
from focalshift.pathway.neighbourhood import ACTIVE, MRNA, Neighbourhood, Paths, Side, Wiring, paths_within
from focalshift.pathway.translate import translate


def published_neighbourhood(
    wiring: Wiring, gene: int, k: float, measured: np.ndarray, flat: np.ndarray, *, literal: bool
) -> Neighbourhood:
    """`measured` is levels by entities, and `flat` marks the proteins that fail the variance filter.

    A protein on both sides is dropped if `literal`. Otherwise it stays on the nearer. On a tie it is dropped,
    unless it is joined directly to the gene both ways and more papers support one of them.
    """
    walk = partial(paths_within, wiring, gene, k, literal=literal)
    everything = np.ones(wiring.size, bool)
    up, down = walk(everything, upstream=True), walk(everything)
    sides = []
    for upstream, near, far in (True, up, down), (False, down, up):
        own, other = _distance(near), _distance(far)
        better = (own == 0) & (_papers(wiring, near) > _papers(wiring, far))
        feedback = np.isfinite(other) if literal else (other < own) | ((other == own) & ~better)
        among = np.isfinite(own) & ~(wiring.protein & (feedback | flat))
        among[gene] = True
        # The second walk leaves out whatever hung on a dropped protein.
        sides.append(_side(wiring, gene, walk(among, upstream=upstream), measured, upstream))
    regulators, targets = sides
    read = wiring.transcribes & np.isin(wiring.source, [gene, *targets.partners, *targets.neighbours])
    return Neighbourhood(regulators, targets, int(np.isin(targets.neighbours, wiring.target[read]).sum()))


def _distance(paths: Paths) -> np.ndarray:
    """The fewest proteins on the way to each entity, or to its mRNA."""
    return np.floor(paths.length.reshape(2, -1).min(axis=0))


def _papers(wiring: Wiring, paths: Paths) -> np.ndarray:
    """Those that support the last edge on the way to each entity; NaN where the pathway gives no count."""
    papers, reached = np.full(len(paths.length), np.nan), np.flatnonzero(paths.previous >= 0)
    papers[reached] = wiring.pathway.edges["references"].to_numpy()[paths.last_edges(reached)]
    return np.fmax(*np.where(np.floor(paths.length) == np.tile(_distance(paths), 2), papers, np.nan).reshape(2, -1))


def _side(wiring: Wiring, gene: int, paths: Paths, measured: np.ndarray, upstream: bool) -> Side:
    """The gene's own data enter the regulators run, but for a measure of its activity, which enters the other."""
    members = np.flatnonzero(np.isfinite(_distance(paths)))
    part = wiring.pathway.subset(wiring.names[members])
    cut = part.edges["source" if upstream else "target"] == wiring.names[gene]
    model = translate(Pathway(part.entities, part.edges[~cut]))
    variables = model.levels.T
    seen = measured[:, members] & (variables >= 0)
    own = int(np.searchsorted(members, gene))
    seen[:, own] &= (np.arange(len(seen)) == ACTIVE) != upstream
    levels, rows = np.nonzero(seen)
    others = members != gene
    neighbours = members[seen[MRNA] & others]
    routes = neighbours + wiring.size * paths.length.reshape(2, -1)[:, neighbours].argmin(axis=0)
    return Side(
        graph=model.graph,
        focus=int(variables[ACTIVE, own]),
        observed=variables[levels, rows],
        levels=levels,
        entities=members[rows],
        neighbours=neighbours,
        queries=variables[ACTIVE, seen[MRNA] & others],
        signs=paths.signs(routes),
        weights=None,
        paths=paths,
        routes=routes,
        partners=members[others & np.isfinite(paths.length[members])],
    )
