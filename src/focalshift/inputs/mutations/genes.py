"""The gene of each row, from its name, its id and its position."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.genome.intervals import overlapping_pairs
from focalshift.inputs.genes.chromosomes import CHROMOSOME
from focalshift.inputs.genes.symbols import GeneNames, meanings
from focalshift.inputs.reading import Reading, some
from focalshift.inputs.tables.distinct import distinct, each_category

# Promoters and older annotations reach this far beyond a gene's span.
MARGIN = 10_000
# In their own build, more than this share of rows lie in their genes.
IN_PLACE = 0.8
LIST, JOINT = r" *(?:[;,&/]|\\x3b) *", r"[ _]+|(?<=\w\w)-(?=\D)"
# MSK-IMPACT names a gene with the protein that a row describes, as in CDKN2Ap14ARF.
ISOFORM = re.compile(r"(\w+?)p\d\d[A-Z]{3}\w*", re.I)
MONTHS = {3: ("MARCH", "MARC"), 9: ("SEPT", "SEP"), 12: ("DEC",)}
MONTH_NUMBERS = {"MAR": 3, "SEP": 9, "DEC": 12}
# A spreadsheet that shows a date as a number counts the days from this one.
DAY_ZERO = date(1899, 12, 30)


def genes_of(rows: pd.DataFrame, genes: GeneNames, reading: Reading) -> pd.Series:
    """Missing where the row has no annotated gene. `rows` have unique labels and plain chromosome names."""
    gene, by_id = genes.categorical(rows["gene"]), genes.categorical(rows["gene_id"])
    as_spelled = rows["gene"].cat.set_categories(genes.dtype.categories)
    if (differs := by_id.notna() & (by_id != gene)).any():
        own, named, numbered = rows[differs], gene[differs], by_id[differs]
        # An old symbol may since have passed to another gene, as MLL2 did from KMT2B, so its id goes first.
        lead = 2 * (_holds(numbered, own).astype(int) - _holds(named, own)) + (named != as_spelled[differs])
        reading.repair("genes recovered from their id", (lead > 0).sum())
        gene.loc[own.index[lead > 0]] = numbered[lead > 0].array
    moved = _at_position(rows[["chrom", "position"]].assign(gene=gene), gene != as_spelled, genes)
    gene.loc[moved.index] = moved.to_numpy()
    reading.repair("old names read as the gene at their position", len(moved))
    if (lost := gene.isna() & rows["gene"].notna()).any():
        found = _among_candidates(rows.loc[lost, ["gene", "chrom", "position"]], genes)
        gene.loc[found.index] = found.to_numpy()
        reading.repair("genes recovered from an unclear name", len(found))
        if len(labelled := found[rows["gene"][found.index].astype(str).str.contains(r"^[^;,&/]+[_ ]")]):
            read = {f"{name} as {symbol}" for name, symbol in zip(rows["gene"][labelled.index], labelled, strict=True)}
            reading.warnings.append(f"{reading.name} has names that are no gene's. It reads {some(read)}.")
    return gene


def _holds(gene: pd.Series, rows: pd.DataFrame, builds: Iterable[str] = reference.BUILDS) -> np.ndarray:
    """Whether each row lies in its gene, in any of the builds."""
    chrom, position = rows["chrom"].cat.codes.to_numpy(), rows["position"].to_numpy(float)
    at, names = pd.factorize(gene, use_na_sentinel=False)
    inside = np.zeros(len(rows), bool)
    for build in builds:
        loci = reference.genes(build)[["chrom", "start", "end"]].reindex(names.to_numpy(object))
        start, end = loci.start.to_numpy(float)[at], loci.end.to_numpy(float)[at]
        near = (start - MARGIN <= position) & (position <= end + MARGIN)
        inside |= near & (each_category(loci.chrom, dtype=CHROMOSOME).cat.codes.to_numpy()[at] == chrom)
    return inside


def _at_position(placed: pd.DataFrame, renamed: pd.Series, genes: GeneNames) -> pd.Series:
    """An old name may have been two genes', as MLL2 was. Off its gene's chromosome, it is the gene that is there."""
    old = placed[renamed].dropna().astype({"chrom": object, "gene": object})
    home = reference.genes("hg38").chrom.reindex(old["gene"]).to_numpy(object)
    astray = old[pd.notna(home) & (old["chrom"].to_numpy(object) != home)]
    for build in reference.BUILDS if len(astray) else ():
        others = placed.dropna()
        if _holds(others["gene"], others, [build]).mean() > IN_PLACE:
            loci, base = reference.genes(build), astray["position"].astype(np.int64)
            row, at = overlapping_pairs(astray.assign(start=base, end=base), loci)
            found = pd.Series(genes(loci.index[at]), astray.index[row], object)
            return found[~found.index.duplicated(keep=False)].dropna()
    return old["gene"][:0]


def _among_candidates(rows: pd.DataFrame, genes: GeneNames) -> pd.Series:
    """For names that are no annotated gene's: the first that holds the row, or else the first that is sure."""
    options = _candidates(distinct(rows["gene"]), genes)
    tried = rows[["chrom", "position"]].assign(name=rows["gene"].astype(object)).reset_index(names="label")
    tried = tried.merge(options, on="name")
    tried["outside"] = ~_holds(tried["gene"], tried)
    tried = tried[~tried["outside"] | tried["sure"].to_numpy(bool)]
    return tried.sort_values(["label", "outside", "order"]).drop_duplicates("label").set_index("label")["gene"]


def _undated(name: str) -> str:
    """The symbols that a spreadsheet turns into 1-Mar, Sep-02, 2021-09-02, 9/2/21 or 44441; none for other names."""
    if re.fullmatch(r"[34]\d{4}", name):
        name = str(DAY_ZERO + timedelta(int(name)))
    dates = []
    if found := re.fullmatch(r"(?=.*?([1-9]\d?))(?:\d\d?[- ])?(MAR|SEP|DEC)T?(?:[- ]\d+)?", name.upper()):
        dates = [(MONTH_NUMBERS[found[2]], int(found[1]))]
    elif found := re.fullmatch(r"\d{4}-(\d\d)-(\d\d)(?: .*)?|(\d\d?)[/.](\d\d?)[/.]\d{2,4}", name):
        first, second = map(int, filter(None, found.groups()))
        dates = [(first, second), (second, first)]
    return ",".join(f"{stem}{number}" for month, number in dates for stem in MONTHS.get(month, ()))


def _candidates(names: list[str], genes: GeneNames) -> pd.DataFrame:
    """Each `gene` that a `name` may mean, in `order`. One that is `sure` needs no position to confirm it."""
    shared = meanings(map(str.upper, names))
    # ANNOVAR names the neighbours of a place between genes, with their distances.
    meant = {name: _undated(name) or shared.get(name.upper(), name) for name in names if "(dist=" not in name}
    isoforms = {name: match[1] for name in meant if (match := ISOFORM.fullmatch(name))}
    meant |= isoforms
    parts = {name: re.split(LIST if re.search(LIST, text) else JOINT, text) for name, text in meant.items()}
    words = sorted({part for split in parts.values() for part in split if part and not part.isdigit()})
    annotated, options = dict(zip(words, genes(words), strict=True)), []
    for name, split in parts.items():
        found = list(dict.fromkeys(filter(None, map(annotated.get, split))))
        listed = re.search(LIST, name) is not None
        labelled = re.fullmatch(r"[^_ ]+[_ ][^\d_ ].*", name) is not None and annotated.get(split[0]) == split[0]
        # A read-through is named after both its genes; an antisense gene, such as EGFR-AS1, after one.
        joined = len(split) == 2 and all(annotated.get(part) or part in genes.elsewhere for part in split)
        if listed or labelled or joined or meant[name] != name:
            sure = name in isoforms or ((listed or labelled) and meant[name] == name)
            options += [
                (name, gene, order, sure) for order, gene in enumerate(found[: 1 if labelled and not listed else None])
            ]
    return pd.DataFrame(options, columns=["name", "gene", "order", "sure"], dtype=object)
