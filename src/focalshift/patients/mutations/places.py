"""Where in its protein a mutation lies, and how many others lie near it."""

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.reference import atlas

# No intron is shorter, so two coding bases this near are in one exon.
SAME_EXON = 70
# A mutation that has only a base is placed by that, beyond the residues of any protein.
BY_BASE = 1e6
GENE_SPAN = 2.0**32
AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")


class Tally:
    """Counts at the places of numbered genes."""

    def __init__(self, g: np.ndarray, place: np.ndarray, count: np.ndarray | float = 1.0) -> None:
        key = g * GENE_SPAN + place
        order = np.argsort(key, kind="stable")[: np.isfinite(key).sum()]
        self._key = key[order]
        self._running = np.append(0, np.cumsum(np.broadcast_to(count, key.shape)[order]))

    def between(self, g: np.ndarray, first: np.ndarray | float, last: np.ndarray | float) -> np.ndarray:
        """Both ends are included. 0 where they are missing."""
        low, high = (np.searchsorted(self._key, g * GENE_SPAN + end) for end in (first - 0.25, last + 0.25))
        return np.asarray(self._running[high] - self._running[low])

    def near(self, g: np.ndarray, place: np.ndarray, reach: int = 0) -> np.ndarray:
        return self.between(g, place - reach, place + reach)


def located(variants: pd.DataFrame, sites: pd.DataFrame, build: str | None = None) -> pd.DataFrame:
    """With `residue` as the atlas's `sites` number it, `place`, `ref_aa`, `alt_aa`, and the missense change so `told`.

    Transcripts number residues differently and some files give none, so the nearest listed base in the same exon
    decides. A variant without such a base keeps its own number, unless the atlas has another amino acid there.
    """
    variants = variants.assign(**atlas.amino_acids(variants.protein_change), position=_in_hg19(variants, sites, build))
    # A change to an unknown amino acid, or to the same one, says only which residue it is.
    variants["alt_aa"] = variants.alt_aa.where(
        variants.alt_aa.isin(AMINO_ACIDS) & (variants.alt_aa != variants.ref_aa), ""
    )
    listed = sites[sites["class"].isin(["missense", "stop"]) & (sites.ref != "") & (sites.ref_aa != "")]
    listed = listed.dropna(subset="residue").astype({"residue": float, "position": float})
    anchors = listed.dropna(subset="position").sort_values(["position", "tumours"], kind="stable")
    anchors = anchors.drop_duplicates(["gene", "position"], keep="last")
    placed = variants.loc[variants.position.notna(), ["gene", "position"]].sort_values("position", kind="stable")
    anchors = anchors[["gene", "position", "residue"]].assign(base=anchors.position).astype({"gene": placed.gene.dtype})
    nearest = pd.merge_asof(placed, anchors, on="position", by="gene", direction="nearest", tolerance=SAME_EXON)
    nearest = nearest.set_axis(placed.index).reindex(variants.index)
    strand = reference.genes("hg19").strand.reindex(variants.gene).isin(["-", -1]).to_numpy() * -2 + 1
    anchored = nearest.residue + (strand * (variants.position - nearest.base) / 3).round()

    amino_acid = listed.sort_values("tumours", kind="stable").groupby(["gene", "residue"]).ref_aa.last()

    def at(residue: pd.Series) -> pd.Series:
        found = amino_acid.reindex(pd.MultiIndex.from_arrays([variants.gene, residue]))
        return found.astype(object).fillna("").set_axis(variants.index)

    def fits(residue: pd.Series) -> pd.Series:
        there = at(residue)
        return (there == "") | (variants.ref_aa == "") | (there == variants.ref_aa)

    # A codon's frame is not known, so counting from another base can be out by one.
    for step in (-1, 1):
        beside = ~fits(anchored) & (at(anchored + step) == variants.ref_aa)
        anchored = anchored.mask(beside, anchored + step)
    substitution = variants.effect == "missense"
    own = ~((variants.residue - anchored).abs() > 1) & variants.residue.notna()
    own |= (variants.ref_aa != "") & (at(variants.residue) == variants.ref_aa) & (at(anchored) != variants.ref_aa)
    residue = variants.residue.where(own, anchored)
    residue = residue.where(fits(residue) | ~substitution)
    change = listed[listed.alt_aa != ""].drop_duplicates(["gene", "position", "alt"])
    as_text = dict.fromkeys(["gene", "ref", "alt"], object)
    change = (
        variants[["position", *as_text]]
        .astype(as_text)
        .merge(change.dropna(subset="position").astype(as_text), how="left")
    )
    untold = substitution & (variants.ref_aa == "")
    variants = variants.assign(
        residue=residue,
        place=residue.fillna(BY_BASE + variants.position // 3),
        ref_aa=variants.ref_aa.mask(untold, at(residue)),
        alt_aa=variants.alt_aa.mask(untold, change.alt_aa.astype(object).fillna("").to_numpy()).where(substitution, ""),
    )
    told = variants.ref_aa + residue.map("{:.0f}".format).astype(str) + variants.alt_aa
    return variants.assign(told=told.where((variants.alt_aa != "") & residue.notna(), "").astype(object))


def _in_hg19(variants: pd.DataFrame, sites: pd.DataFrame, stated: str | None) -> pd.Series:
    """A gene moves as a whole between the builds. Where its two places overlap, the build is the one that puts more
    variants in their genes and on listed bases, and else the one that the file states.
    """
    position = variants.position.astype(float)
    old, new = (
        reference.genes(build)[["start", "end"]].reindex(variants.gene).astype(float) for build in reference.BUILDS
    )
    in_old, in_new = (position.between(span.start.to_numpy(), span.end.to_numpy()) for span in (old, new))
    lifted, bases = position + (old.start - new.start).fillna(0).to_numpy(), sites.position.dropna()
    votes = in_new.sum() + lifted.isin(bases).sum() - in_old.sum() - position.isin(bases).sum() + (stated == "hg38") / 2
    return position.mask(in_new & (~in_old | (votes > 0)), lifted)
