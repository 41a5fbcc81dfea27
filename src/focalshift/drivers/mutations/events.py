"""From rows of a mutation file to events, each with its class, its place in the protein and its locus."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from focalshift.cohort.cohort import TRUNCATING
from focalshift.columns import places_in
from focalshift.drivers.mutations.parameters import ARTEFACTS, COUNTING
from focalshift.genome.axis import SPACING, on_axis
from focalshift.reference.atlas import CLASSES

SILENT, MISSENSE, INFRAME, STOP, FRAMESHIFT = range(len(CLASSES))
INDELS = [INFRAME, FRAMESHIFT]
# Changes this near may be one mutation of adjacent bases, written in two rows.
ADJACENT_BASES = 2
CLASS_OF_EFFECT = {
    "silent": SILENT,
    "missense": MISSENSE,
    "other": MISSENSE,
    "inframe": INFRAME,
    "nonsense": STOP,
    "splice": STOP,
    "frameshift": FRAMESHIFT,
}


def coding_rows(mutations: pd.DataFrame, genes: pd.Index, tumours: pd.Index) -> pd.DataFrame:
    """In order of gene, tumour, position and class. The established `site` is knowledge, and is not read."""
    g, s = places_in(genes, mutations.gene), places_in(tumours, mutations["sample"])
    effects = pd.Index(list(CLASS_OF_EFFECT))
    effect, position = places_in(effects, mutations.effect), mutations.position.to_numpy(float)
    c, row = np.array(list(CLASS_OF_EFFECT.values()))[effect], np.flatnonzero((g >= 0) & (s >= 0) & (effect >= 0))
    row = row[np.argsort(on_axis(g[row], s[row]), kind="stable")]
    # Few tumours have several rows in a gene, so only those are sorted further.
    again = repeats(g[row], s[row])
    several = again | np.roll(again, -1)
    row[several] = row[several][np.lexsort([key[row[several]] for key in (c, position, s, g)])]
    columns = {
        **{"row": row, "g": g[row], "s": s[row], "c": c[row]},
        **{name: mutations[name].to_numpy(float)[row] for name in ("position", "residue", "vaf")},
        "missense": (effects == "missense")[effect[row]],
        "effect_given": effects.isin(["missense", *TRUNCATING])[effect[row]],
    }
    return pd.DataFrame(columns, copy=False)


def as_events(rows: pd.DataFrame, mutations: pd.DataFrame) -> pd.DataFrame:
    """The `coding_rows` of these mutations with the columns that `Catalogue` describes."""
    return _with_misaligned(_with_sites(_one_row_an_event(rows), mutations))


def _one_row_an_event(rows: pd.DataFrame) -> pd.DataFrame:
    """Changes a few bases apart in one tumour are one event, of the most damaging class among them."""
    event = np.cumsum(~(repeats(rows.g, rows.s) & (gaps(rows.position) <= COUNTING.event_bases)))
    order = np.argsort(event * len(CLASSES) + rows.c.to_numpy(), kind="stable")
    apart = repeats(event) & (gaps(rows.position) > ADJACENT_BASES)
    scattered = (np.bincount(event, apart) > 0) & (np.bincount(event, np.isin(rows.c, INDELS)) == 0)
    return rows.take(order[np.diff(event, append=-1) != 0]).assign(scattered=scattered[1:])


def _with_sites(events: pd.DataFrame, mutations: pd.DataFrame) -> pd.DataFrame:
    """One base is one residue, whichever transcript numbered it."""
    row, missense, residue = events.row.to_numpy(), events.missense.to_numpy(), commonest_residue(events)
    place = residue if 2 * np.isfinite(residue[missense]).sum() >= missense.sum() else events.position // 3
    allele, unplaced = pd.factorize(mutations.alt, sort=True)[0][row], events.position.isna().to_numpy()
    allele[unplaced] = pd.factorize(mutations.protein_change.iloc[row[unplaced]], sort=True)[0]
    ref, alt = (places_in(pd.Index(list("CGTA")), mutations[name])[row] for name in ("ref", "alt"))
    return events.assign(
        residue=residue,
        place=np.where(missense, place, np.nan),
        transition=((ref == 0) & (alt == 2)) | ((ref == 1) & (alt == 3)),
        locus=_loci(
            events.g.to_numpy(), events.c.to_numpy(), np.where(unplaced, -3 * residue, events.position), allele
        ),
    )


def _loci(g: np.ndarray, c: np.ndarray, position: np.ndarray, allele: np.ndarray) -> np.ndarray:
    """One change of a base, or indels near it, are one site."""
    indel, known = np.isin(c, INDELS), np.flatnonzero(~np.isnan(position))
    allele, cell, locus = np.where(indel, 0, allele), g * len(CLASSES) + c, np.full(len(g), -1)
    order = known[np.argsort(allele[known])]
    order = order[np.argsort(on_axis(cell[order], position[order]), kind="stable")]
    near = gaps(position[order]) <= COUNTING.event_bases * indel[order]
    locus[order] = np.cumsum(~(repeats(cell[order], allele[order]) & near)) - 1
    return locus


def _with_misaligned(events: pd.DataFrame) -> pd.DataFrame:
    """Reads that are misaligned, at a repeat or from a paralogue, show different changes within a few bases.

    Some tumours then have several at once. With k such `scattered` events among the h that lie near one, the ratio
    for misalignment is (a / b)^k ((1 - a) / (1 - b))^(h - k), for their chances a with it and b without.
    Where that is high and h is at least three, the stretch is one locus in each class. Two alleles at one base rule
    it out, since misplaced reads always bring the same one.
    """
    rows = np.flatnonzero(events.position.notna() & ~np.isin(events.c, INDELS))
    base, reach = on_axis(events.g.iloc[rows], events.position.iloc[rows]), ARTEFACTS.misaligned_bases
    centres = np.sort(base[events.scattered.to_numpy()[rows]])
    order = np.lexsort((events.locus.to_numpy()[rows], base))
    multiallelic = base[order][repeats(base[order]) & ~repeats(events.locus.to_numpy()[rows[order]])]
    k, h, against = (
        np.searchsorted(among, centres + reach, "right") - np.searchsorted(among, centres - reach)
        for among in (centres, base[order], multiallelic)
    )
    a, b = ARTEFACTS.scattered_if_misaligned, ARTEFACTS.scattered_otherwise
    log_ratio = k * np.log(a / b) + (h - k) * np.log((1 - a) / (1 - b))
    likely = (h > 2) & (against == 0) & (log_ratio > np.log(ARTEFACTS.least_misaligned_ratio))
    stretch = np.searchsorted(centres[likely], base + reach, "right") - 1
    inside = np.append(centres[likely], -np.inf)[stretch] >= base - reach
    rows, stretch = rows[inside], stretch[inside]
    locus, misaligned = events.locus.to_numpy(copy=True), np.zeros(len(events))
    locus[rows] = len(events) + stretch * len(CLASSES) + events.c.to_numpy()[rows]
    misaligned[rows] = log_ratio[likely][stretch]
    return events.drop(columns="scattered").assign(locus=locus, misaligned=misaligned)


def commonest_residue(events: pd.DataFrame) -> np.ndarray:
    """For each event, the residue that most events at its base give; the lowest, among equals."""
    residue, base = events.residue.to_numpy(float, copy=True), events.g * float(SPACING) + events.position
    shared = (base.notna() & base.duplicated(keep=False)).to_numpy()
    votes = (
        pd.DataFrame({"base": base.to_numpy()[shared], "residue": residue[shared]}).groupby(["base", "residue"]).size()
    )
    chosen = votes.sort_values(ascending=False, kind="stable").index.to_frame(index=False).drop_duplicates("base")
    residue[shared] = chosen.set_index("base").residue.reindex(base[shared])
    return residue


def repeats(*columns: ArrayLike) -> np.ndarray:
    """Whether each row is the same as the one before it."""
    return np.asarray(np.logical_and.reduce([gaps(column) == 0 for column in columns]))


def gaps(values: ArrayLike) -> np.ndarray:
    """From the value before; NaN for the first."""
    return np.diff(values, prepend=np.nan)
