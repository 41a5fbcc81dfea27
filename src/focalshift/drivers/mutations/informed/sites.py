"""Mutations at the atlas's hotspots and at the established sites, which a driver favours far more than a passenger."""

import numpy as np
import pandas as pd

from focalshift.columns import places_in
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.mutations.catalogue import Catalogue
from focalshift.drivers.mutations.events import FRAMESHIFT, MISSENSE, SILENT, STOP
from focalshift.drivers.mutations.fit import BlindFit
from focalshift.drivers.mutations.hotspots import protein_lengths
from focalshift.drivers.mutations.parameters import KNOWLEDGE
from focalshift.drivers.mutations.selection import Observations
from focalshift.genome.axis import SPACING, on_axis
from focalshift.reference import atlas

ROLES = ["oncogene", "suppressor"]
RATIOS = [*ROLES, "slight_excess"]


def with_known_sites(
    fit: BlindFit, mutations: pd.DataFrame, known: np.ndarray, knowledge: Knowledge
) -> tuple[Observations, pd.DataFrame]:
    """The counted events, and the recurrent sites that remain in doubt. Only those of the `known` genes change."""
    catalogue, names = fit.catalogue, fit.catalogue.genes.index
    inside = np.isin(catalogue.events.g, known)
    own = catalogue.events[inside].assign(**dict(zip(RATIOS, fit.ratios[inside].T, strict=True)))
    variants = own.assign(gene=names[own.g], protein_change=mutations.protein_change.iloc[own.row].array)
    ratio, vouched = _hotspot_ratios(
        variants, names[known], protein_lengths(fit.selection.coding_length[known]), knowledge
    )
    established = _at_established_sites(catalogue, mutations, own, knowledge)
    doubted = fit.sites.drop(own.locus[vouched | own.row.isin(established.row)].unique(), errors="ignore")
    # What a known hotspot explains is not counted again as a new one, and is never taken for a false site.
    own = own.assign(place=own.place.mask(ratio > 1), locus=own.locus.mask(vouched, -1))
    own[ROLES] = own[ROLES].mul(ratio, axis=0)
    own = pd.concat([own[~own.row.isin(established.row)], established], ignore_index=True)
    own = own.sort_values("oncogene", ascending=False, kind="stable").drop_duplicates(["g", "c", "s"])
    others = fit.test.seen[~np.isin(fit.test.seen.g, known)]
    return others.joined(Observations.of(own, own[RATIOS].to_numpy(float))), doubted


def _hotspot_ratios(
    events: pd.DataFrame, genes: pd.Index, residues: np.ndarray, knowledge: Knowledge
) -> tuple[np.ndarray, np.ndarray]:
    """Each event's likelihood ratio by its place, and whether the atlas has seen that site selected.

    A residue with a share f of the gene's driver missense mutations has the ratio f L / u, in a protein of L residues
    where its own passenger rate is u times the mean. The share that lies at no hotspot is added everywhere.
    """
    sites, evidence = (
        table.assign(k=places_in(genes, table.gene)).loc[lambda rows: rows.k >= 0]
        for table in (atlas.sites(knowledge.left_out), atlas.genes(knowledge.left_out))
    )
    sites = sites[sites.false < 0.5]
    k, residue = places_in(genes, events.gene), atlas.match_residues(events, sites)
    sites = sites.assign(c=places_in(pd.Index(atlas.CLASSES), sites["class"])).dropna(subset="residue")
    at_hotspot, elsewhere = _known_hotspots(sites[sites.c == MISSENSE], evidence, residues)
    found = at_hotspot.reindex(k * SPACING + residue, fill_value=0).to_numpy()
    ratio = np.minimum(found, KNOWLEDGE.largest_hotspot_ratio) + elsewhere[k]
    placed = (events.missense & (events.locus >= 0)).to_numpy()

    selected = sites[["k", "type", "c", "residue", "tumours"]].merge(
        evidence.loc[evidence.probability > 0.9, ["k", "type"]]
    )
    tumours = selected.tumours.groupby(
        (selected.k * len(atlas.CLASSES) + selected.c) * SPACING + selected.residue
    ).sum()
    seen = tumours.reindex((k * len(atlas.CLASSES) + events.c) * SPACING + residue).to_numpy(float) > 1
    return np.where(placed, ratio, 1.0), (seen & (events.c != SILENT).to_numpy()) | (placed & (ratio > 2))


def _known_hotspots(sites: pd.DataFrame, evidence: pd.DataFrame, residues: np.ndarray) -> tuple[pd.Series, np.ndarray]:
    """f L / u for each gene `k` and residue, on one axis; and for each gene, the share that lies at no hotspot."""
    hotspots, which = np.unique(on_axis(sites.k, sites.residue), return_inverse=True)
    k, tumours = hotspots // SPACING, np.bincount(which, sites.tumours)
    transitions = np.bincount(which, sites.tumours * (sites.ref + sites.alt).isin(["CT", "GA"]))
    totals = evidence.groupby("k")[["missense", "expected_missense"]].sum().reindex(range(len(residues)))
    missense, expected = totals.to_numpy(float).T
    rate = 1 + (KNOWLEDGE.transition_multiple - 1) * transitions / tumours
    passengers = KNOWLEDGE.residue_multiple * rate * (expected / residues)[k]
    # A gene without a background in the atlas has no hotspot.
    excess = np.fmax(tumours - passengers - 2 * np.sqrt(passengers) - KNOWLEDGE.hotspot_tumours, 0)
    at_hotspots = np.bincount(k, excess, len(residues))
    drivers = np.fmax(missense - expected, at_hotspots) + 5
    elsewhere = np.maximum(1 - at_hotspots / drivers, KNOWLEDGE.least_ratio_elsewhere)
    return pd.Series(excess * (residues / drivers)[k] / rate, hotspots.astype(float)), elsewhere


def _at_established_sites(
    catalogue: Catalogue, mutations: pd.DataFrame, events: pd.DataFrame, knowledge: Knowledge
) -> pd.DataFrame:
    """Such mutations as events of the class in which their role is usually seen: missense, or stop for a suppressor.

    Whatever their effect, they are among the gene's few mutations that can act so, and have a fixed ratio.
    """
    rows = mutations.reindex(columns=["gene", "sample", "site", "effect"]).assign(row=np.arange(len(mutations)))
    rows = rows.dropna(subset="site").astype({"gene": str, "site": str})
    rows = rows.merge(knowledge.sites[["gene", "site", "role"]].drop_duplicates(["gene", "site"]))
    g, s = catalogue.genes.index.get_indexer(rows.gene), catalogue.tumours.get_indexer(rows["sample"])
    activating = (rows.role == "oncogene").to_numpy()
    # A hypermutated tumour's frameshifts are too many for their place to say much.
    slipped = catalogue.hypermutated[s] & rows.row.isin(events.row[events.c == FRAMESHIFT]).to_numpy()
    dropped = (rows.effect == "frameshift").to_numpy() & ~rows.row.isin(events.row).to_numpy()
    ratio = KNOWLEDGE.established_site_ratio
    columns = {
        **{"g": g, "s": s, "c": np.where(activating, MISSENSE, STOP), "row": rows.row.to_numpy()},
        **{"locus": -1, "place": np.nan, "transition": False},
        **{"oncogene": np.where(activating, ratio, 1.0), "suppressor": 1.0, "slight_excess": 1.0},
    }
    return pd.DataFrame(columns)[(g >= 0) & (s >= 0) & catalogue.covered[catalogue.assay[s], g] & ~slipped & ~dropped]
