"""The cohort's coding mutations as the tests of selection count them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from focalshift.cohort.cohort import TRUNCATING
from focalshift.cohort.coverage import Coverage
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


@dataclass(frozen=True)
class Catalogue:
    """`events` are in order of `g`, `c` and `s`: numbers of gene, class and tumour. Their other columns are

    row: the position in the cohort's mutations, from which `position`, `residue` and `vaf` are taken.
    missense: whether the file says so. The class also holds the changes whose effect is not given.
    counted: a tumour counts once in a gene and class.
    locus: numbers the sites, and is -1 where the file gives none.
    misaligned: the log ratio for misaligned reads where they are likely, and else 0.
    place: in the protein, for a missense mutation. `transition` is whether the change is C>T.

    `assay` numbers each tumour's, `covered` is assays by genes, and `panels` says which assays are panels.
    `burden` is events by tumour and class. `slips` is each gene's frameshifts that were left out as repeats, and
    `further` its missense or nearby mutations beyond a tumour's first, among tumours that are not `hypermutated`.
    `effects_given` is whether the file says what mutations do.
    """

    events: pd.DataFrame
    genes: pd.DataFrame
    tumours: pd.Index
    panels: np.ndarray
    assay: np.ndarray
    covered: np.ndarray
    burden: np.ndarray
    hypermutated: np.ndarray
    slips: np.ndarray
    further: np.ndarray
    effects_given: bool

    @property
    def panel(self) -> bool:
        """Whether no tumour has an exome."""
        return bool(self.panels.all())

    @cached_property
    def on_panel(self) -> np.ndarray:
        """The genes that some panel covers."""
        return np.asarray(self.covered[self.panels].any(axis=0))

    @property
    def lacks_silent(self) -> bool:
        """Whether the silent mutations were filtered out."""
        total = self.burden.sum(axis=0)
        return bool(total[SILENT] < COUNTING.least_silent * total[MISSENSE])

    def sum_assayed(self, values: np.ndarray) -> np.ndarray:
        """For each gene, the sum of the tumours' values over those that were sequenced for it."""
        by_assay = (self.assay == np.arange(len(self.panels))[:, None]).astype(float) @ values
        return np.asarray(self.covered.T @ by_assay)

    def counts(self, keep: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Events by gene and class."""
        return by_class(self.events.g.to_numpy()[keep], self.events.c.to_numpy()[keep], len(self.genes))


def by_class(rows: np.ndarray, c: np.ndarray, n_rows: int) -> np.ndarray:
    """A table of counts, with a column for each class."""
    return np.bincount(rows * len(CLASSES) + c, minlength=n_rows * len(CLASSES)).reshape(-1, len(CLASSES))


def catalogue(mutations: pd.DataFrame, genes: pd.DataFrame, coverage: Coverage) -> Catalogue:
    """Coding mutations of annotated genes. Without an exome, `genes` is cut to those on the panels."""
    names, by_panel = coverage.by_panel("mutations", genes.index)
    assay, panels, covered = by_panel.columns.get_indexer(names), by_panel.columns != "", by_panel.to_numpy().T
    genes, covered = genes[covered.any(axis=0)], covered[:, covered.any(axis=0)]
    rows = _coding_rows(mutations, genes.index, names.index)
    rows = rows[covered[assay[rows.s], rows.g]]
    events = _with_misaligned(_with_sites(_one_row_an_event(rows), mutations))
    burden = by_class(events.s.to_numpy(), events.c.to_numpy(), len(names))
    least = np.where(panels[assay], COUNTING.unstable_frameshifts_on_panel, COUNTING.unstable_frameshifts)
    unstable = burden[:, FRAMESHIFT] >= least
    hypermutated = unstable | _heavy(burden.sum(axis=1), assay, panels)
    # Without mismatch repair a long repeat slips in many tumours, selected or not, so the site counts once.
    slipped = ((events.c == FRAMESHIFT) & unstable[events.s] & (events.locus >= 0)).to_numpy(copy=True)
    slipped[slipped] = events.locus[slipped].duplicated()
    slips, kept = np.bincount(events.g[slipped], minlength=len(genes)), np.flatnonzero(~slipped)
    events = events.take(kept[np.argsort((events.g * len(CLASSES) + events.c).to_numpy()[kept], kind="stable")])
    return Catalogue(
        events=events.drop(columns="effect_given")
        .assign(counted=~_repeats(events.g, events.c, events.s))
        .reset_index(drop=True),
        genes=genes,
        tumours=names.index,
        panels=panels,
        assay=assay,
        covered=covered,
        burden=by_class(events.s.to_numpy(), events.c.to_numpy(), len(names)),
        hypermutated=hypermutated,
        slips=slips,
        further=_further(rows[(rows.c != SILENT) & ~hypermutated[rows.s]], len(genes)),
        effects_given=bool(events.effect_given.any()),
    )


def tumours_by_gene(g: ArrayLike, s: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs of gene and tumour."""
    pairs = np.sort(on_axis(g, s))
    return np.divmod(pairs[~_repeats(pairs)], SPACING)


def _coding_rows(mutations: pd.DataFrame, genes: pd.Index, tumours: pd.Index) -> pd.DataFrame:
    """In order of gene, tumour, position and class. The established `site` is knowledge, and is not read."""
    g, s = places_in(genes, mutations.gene), places_in(tumours, mutations["sample"])
    effects = pd.Index(list(CLASS_OF_EFFECT))
    effect, position = places_in(effects, mutations.effect), mutations.position.to_numpy(float)
    c, row = np.array(list(CLASS_OF_EFFECT.values()))[effect], np.flatnonzero((g >= 0) & (s >= 0) & (effect >= 0))
    row = row[np.argsort(on_axis(g[row], s[row]), kind="stable")]
    # Few tumours have several rows in a gene, so only those are sorted further.
    again = _repeats(g[row], s[row])
    several = again | np.roll(again, -1)
    row[several] = row[several][np.lexsort([key[row[several]] for key in (c, position, s, g)])]
    columns = {
        **{"row": row, "g": g[row], "s": s[row], "c": c[row]},
        **{name: mutations[name].to_numpy(float)[row] for name in ("position", "residue", "vaf")},
        "missense": (effects == "missense")[effect[row]],
        "effect_given": effects.isin(["missense", *TRUNCATING])[effect[row]],
    }
    return pd.DataFrame(columns, copy=False)


def _heavy(total: np.ndarray, assay: np.ndarray, panels: np.ndarray) -> np.ndarray:
    usual = np.where(panels[assay], COUNTING.usual_burden_on_panel, COUNTING.usual_burden)
    median = pd.Series(total).groupby(assay).transform("median").to_numpy()
    return np.asarray(total > COUNTING.hypermutated_multiple * np.maximum(median, usual))


def _repeats(*columns: ArrayLike) -> np.ndarray:
    """Whether each row is the same as the one before it."""
    return np.asarray(np.logical_and.reduce([_gaps(column) == 0 for column in columns]))


def _gaps(values: ArrayLike) -> np.ndarray:
    return np.diff(values, prepend=np.nan)


def _further(rows: pd.DataFrame, n_genes: int) -> np.ndarray:
    """A suppressor's two hits lie far apart, and changes to adjacent bases are one mutation written in two rows."""
    gap = _gaps(rows.position)
    near = (_repeats(rows.c) & (rows.c == MISSENSE)) | (gap <= COUNTING.read_bases)
    return np.bincount(rows.g[_repeats(rows.g, rows.s) & near & ~(gap <= ADJACENT_BASES)], minlength=n_genes)


def _one_row_an_event(rows: pd.DataFrame) -> pd.DataFrame:
    """Changes a few bases apart in one tumour are one event, of the most damaging class among them."""
    event = np.cumsum(~(_repeats(rows.g, rows.s) & (_gaps(rows.position) <= COUNTING.event_bases)))
    order = np.argsort(event * len(CLASSES) + rows.c.to_numpy(), kind="stable")
    apart = _repeats(event) & (_gaps(rows.position) > ADJACENT_BASES)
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
    near = _gaps(position[order]) <= COUNTING.event_bases * indel[order]
    locus[order] = np.cumsum(~(_repeats(cell[order], allele[order]) & near)) - 1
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
    multiallelic = base[order][_repeats(base[order]) & ~_repeats(events.locus.to_numpy()[rows[order]])]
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
