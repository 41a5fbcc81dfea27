"""One naming of chromosomes, and the build that their lengths point to."""

import re
from functools import cache

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.inputs.settings import BUILD_NAMES
from focalshift.inputs.tables.cells import DECIMAL
from focalshift.inputs.tables.distinct import categories, each_distinct, each_text

# Not embedded, but told apart so that it is never taken for hg19.
HG18_LENGTHS = (
    *(247249719, 242951149, 199501827, 191273063, 180857866, 170899992, 158821424, 146274826),
    *(140273252, 135374737, 134452384, 132349534, 114142980, 106368585, 100338915, 88827254),
    *(78774742, 76117153, 63811651, 62435964, 46944323, 49691432, 154913754, 57772954),
)
_NAMES = {**{name: name for name in reference.CHROMOSOMES}, "23": "X", "24": "Y"}
CHROMOSOME = categories(sorted(reference.CHROMOSOMES))
_PREFIX = re.compile(r"^CHR(OM)?[_ ]?")


def chromosomes(names: pd.Series) -> pd.Series:
    """1 to 22, X and Y; missing for any other contig."""
    return each_text(names, chromosome)


def chromosome(name: str) -> str | None:
    bare = _PREFIX.sub("", name.upper())
    return _NAMES.get(f"{float(bare):g}" if re.fullmatch(DECIMAL, bare) else bare)


def genome_order(names: pd.Series) -> pd.Series:
    return each_distinct(names, reference.CHROMOSOMES.index, float)


def build_named(text: object) -> str | None:
    """The embedded build in a label such as `GRCh37.p13`, or in a file's name."""
    found = re.search(r"hg19|hg38|grch3[78]|^(b?37|38)(?=\.0$|$)", str(text).lower())
    return found and BUILD_NAMES[found[0]]


@cache
def lengths(build: str) -> pd.Series:
    if build == "hg18":
        return pd.Series(HG18_LENGTHS, index=reference.CHROMOSOMES)
    bands = reference.cytobands(build)
    return bands.groupby(bands["chrom"].astype(str))["end"].max()


def _overruns(ends: pd.Series, build: str) -> list[str]:
    """Chromosomes with a segment past their end, other than a last bin that was rounded up."""
    past = ends.to_numpy() - lengths(build).reindex(ends.index).to_numpy()
    rounded = past < np.gcd(ends.to_numpy(), 1_000_000)
    return sorted(ends.index[(past > 1) & ~rounded], key=reference.CHROMOSOMES.index)


def _builds_of_genes(segments: pd.DataFrame) -> set[str]:
    """The builds in which short segments lie on the gene that they are labelled with, as CNVkit labels them."""
    short = segments[segments["end"] - segments["start"] < 100_000]
    found = set()
    for build in reference.BUILDS:
        genes = reference.genes(build)
        rows = short[short["gene"].isin(genes.index)]
        on_gene = (rows["start"] <= rows["gene"].map(genes["end"])) & (rows["end"] >= rows["gene"].map(genes["start"]))
        if rows["gene"].nunique() >= 5 and on_gene.mean() > 0.8:
            found.add(build)
    return found


def infer_build(segments: pd.DataFrame, given: str | None, stated: set[str]) -> tuple[str | None, str]:
    """The build and how it was told; or None and why it was not.

    Chromosomes differ in length between builds, so the last segments of a genome fit only one. What files
    state about themselves decides only among builds that fit.
    """
    ends = segments.groupby("chrom")["end"].max().astype(int)
    past = {build: _overruns(ends, build) for build in (*reference.BUILDS, "hg18")}
    fewest, second = sorted(map(len, past.values()))[:2]
    allowed = 1 if fewest == 1 and second > 2 else 0  # one stray row does not hide a clear answer
    fitting = [build for build, overruns in past.items() if len(overruns) <= allowed]
    if given in fitting:
        return given, "given"
    if len(fitting) > 1 and "gene" in segments:
        stated = _builds_of_genes(segments) or stated
    if len(fitting) > 1 and len(stated) == 1 and stated <= set(fitting):
        fitting = list(stated)
    if not given and len(fitting) == 1 and fitting != ["hg18"]:
        return fitting[0], "inferred from the segments"
    if given and not fitting and len(past[given]) == fewest <= 2:
        return given, "given"
    lift = "Lift them over to hg38, or give that build's genes with --annotation."
    if fitting == ["hg18"]:
        return None, f"The segments are in hg18, which is not embedded. {lift}"
    if not given and fitting:
        return None, f"The segments fit {' and '.join(fitting)} alike, so their build cannot be told. Give --build."
    build = given or min(reference.BUILDS, key=lambda each: len(past[each]))
    chrom = past[build][0]
    evidence = f"on chromosome {chrom} they reach {ends[chrom]:,}, past its end at {lengths(build)[chrom]:,} in {build}"
    if fitting:
        return None, f"--build is {given}, but the segments fit {' or '.join(fitting)}: {evidence}. Correct --build."
    return (
        None,
        f"The segments fit neither hg19 nor hg38: {evidence}. They may mix builds or be in an older one. {lift}",
    )
