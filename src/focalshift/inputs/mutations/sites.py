"""Which mutations lie at an established site, such as a promoter or the edge of an exon whose skipping activates."""

import re
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.inputs.tables.distinct import categories, each_distinct

PROMOTER, SKIPPING = "promoter", "exon skipping"
# A change in an intron spoils splicing only this near to the exon.
SPLICING_REACH = 30


def with_sites(rows: pd.DataFrame) -> pd.DataFrame:
    """With each row's `site`, or NaN. A site also gives a row the gene or the effect that its file left open.

    A site's two builds lie too far apart, or too near, to be confused.
    """
    sites = reference.established_sites()
    sites = sites[rows["gene"].cat.categories.get_indexer(sites.gene) >= 0]
    nameless = rows["gene"].isna() & rows["chrom"].isin(sites.chrom[sites.site == PROMOTER].tolist())
    near = np.flatnonzero(rows["gene"].isin(sites.gene.tolist()) | nameless)
    own = _Mutations.of(rows.iloc[near])
    gene, effect, named = own.gene.copy(), own.effect.copy(), np.full(len(near), "", object)
    for site in sites.itertuples():
        found = _at_site(own, site)
        gene[found], named[found] = site.gene, site.site
        effect[found & (own.undescribed | (site.site == PROMOTER))] = site.effects.split(",")[0]
    found = named != ""
    columns = {name: rows[name].copy() for name in ("gene", "effect")}
    columns["site"] = pd.Series(np.nan, rows.index, categories(sorted(set(sites.site))))
    for column, values in zip(columns.values(), (gene, effect, named), strict=True):
        column.iloc[near[found]] = values[found]
    if (promoter := columns["site"] == PROMOTER).any():
        columns |= {name: rows[name].mask(promoter) for name in ("protein_change", "residue")}
    return rows.assign(**columns)


class _Mutations(NamedTuple):
    """From the base `first` to `last`. Missing text is empty, and `words` are all that the file says of each."""

    gene: np.ndarray
    effect: np.ndarray
    undescribed: np.ndarray
    chrom: np.ndarray
    first: np.ndarray
    last: np.ndarray
    residue: np.ndarray
    words: pd.Series

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        names = ("gene", "effect", "chrom", "name", "terms", "words")
        gene, effect, chrom, *said = (rows[name].astype(object).to_numpy(na_value="") for name in names)
        words = pd.Series(list(map(" ".join, zip(*said, strict=True))), rows.index, object)
        first = rows.position.to_numpy(float)
        last = first + each_distinct(rows.ref, len, float).fillna(1).to_numpy() - 1
        residue = rows.residue.fillna(each_distinct(words, _spliced_residue, float)).to_numpy(float)
        return cls(gene, effect, np.isin(effect, ["", "other"]), chrom, first, last, residue, words)


def _at_site(own: _Mutations, site: Any) -> np.ndarray:
    at_base = np.any([_reaches(own.first, own.last, getattr(site, build)) for build in reference.BUILDS], axis=0)
    at_residue, fits = _reaches(own.residue, own.residue, site.residues), np.isin(own.effect, site.effects.split(","))
    found, unplaced = (at_base & (fits | own.undescribed)) | (at_residue & fits), np.isnan(own.first)
    in_gene = own.gene == site.gene
    if site.site == PROMOTER:
        in_gene |= (own.gene == "") & at_base & (own.chrom == site.chrom)
    if site.site == PROMOTER and (in_gene & unplaced).any():
        found |= unplaced & _says_promoter(own, site)
    if site.site == SKIPPING and (in_gene & unplaced).any():
        # Without a position, the exon's first and last residues stand for its edges.
        edge = len(set(site.residues.split("-"))) == 1 and at_residue & (own.effect != "nonsense")
        said = own.words.str.contains(r"skip|ex(?:on)? ?\d+ ?(?:splic|del)", case=False).to_numpy(bool)
        found |= unplaced & (edge | (said & (own.undescribed | np.isin(own.effect, ["splice", "inframe"]))))
    return found & in_gene


def _reaches(first: np.ndarray, last: np.ndarray, interval: str) -> np.ndarray:
    start, end = map(float, interval.split("-")) if interval else (np.nan, np.nan)
    return (first <= end) & (last >= start)


def _spliced_residue(words: str) -> float:
    """The residue beside a change such as c.3028+1G>T or c.2888-20_2888-3del."""
    near = [int(base) for base, away in re.findall(r"[._](\d+)[-+](\d+)", words) if int(away) <= SPLICING_REACH]
    return (near[0] + 2) // 3 if near else np.nan


def _says_promoter(own: _Mutations, site: Any) -> np.ndarray:
    """In words, as c.-124C>T, or as C228T, which names a base by the last three digits of its place in hg19."""
    start, end = (int(place) % 1000 for place in site.hg19.split("-"))
    digits = own.words.str.extract(r"(?:^|[ _])[ACGT]{1,2}(\d{3})(?:_\d{3})?[ACGT]{1,2}\b")[0].astype(float)
    said = own.words.str.contains(
        r"promoter|upstream|(?:5|five).{0,7}flank|(?:^| |c\.)-\d{2,3}(?:_-\d+)? ?[ACGT]", case=False
    )
    return np.asarray(digits.between(start, end) | (said & (own.undescribed | (own.effect == "noncoding"))), bool)
