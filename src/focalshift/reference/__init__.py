"""Embedded genes, symbols, cytobands and network. Sources and licences are in `data/README.md`.

Tables are cached: callers must not change them.
"""

from functools import cache
from pathlib import Path

import pandas as pd
from pyarrow.parquet import ParquetFile

DATA = Path(__file__).parent / "data"
BUILDS = ("hg19", "hg38")
AUTOSOMES = tuple(str(number) for number in range(1, 23))
CHROMOSOMES = (*AUTOSOMES, "X", "Y")


def table(name: str, categories: list[str] | None = None) -> pd.DataFrame:
    """An embedded Parquet file, read anew. The columns named in `categories` are categorical."""
    # pandas would import Arrow's datasets and start its threads, which takes longer than the reading.
    with ParquetFile(DATA / f"{name}.parquet", read_dictionary=categories) as file:
        return file.read(use_threads=False).to_pandas(use_threads=False, split_blocks=True)


@cache
def genes(build: str) -> pd.DataFrame:
    """Protein-coding genes in genome order, indexed by symbol.

    Columns: chrom, start, end (1-based, inclusive), strand, cytoband, and coding_length in bases.
    """
    return table(f"genes_{build}").set_index("gene")


@cache
def traits() -> pd.DataFrame:
    """What healthy people show of each gene, indexed by symbol. `data/README.md` defines the columns."""
    return table("traits").set_index("gene")


@cache
def established() -> pd.DataFrame:
    """Established cancer genes, indexed by symbol. `data/README.md` defines the columns, which are all text."""
    return pd.read_csv(DATA / "established.tsv", sep="\t", index_col="gene", dtype=str, keep_default_na=False)


@cache
def established_sites() -> pd.DataFrame:
    """Places in those genes where a mutation acts otherwise than its effect suggests."""
    return pd.read_csv(DATA / "established_sites.tsv", sep="\t", dtype=str, keep_default_na=False)


@cache
def domains() -> pd.DataFrame:
    """Pfam domains of the canonical proteins. Columns: gene, domain, start, end (residues, inclusive)."""
    return table("domains")


@cache
def cytobands(build: str) -> pd.DataFrame:
    """Columns: chrom, start, end (1-based, inclusive), band, stain."""
    return table(f"cytobands_{build}")


@cache
def symbols() -> pd.DataFrame:
    """Every name that points to one current symbol, coding or not.

    Columns: name (upper case, unique), gene, and kind: symbol, previous, alias, entrez, ensembl or uniprot.
    A name that is ambiguous within its best kind has the kind `ambiguous`, and its candidates in `gene`.
    """
    return table("symbols")


@cache
def network() -> pd.DataFrame:
    """Signed edges between symbols, complexes and families.

    Columns: source, target, kind (transcription, activity, component, member), sign (1 or -1), and
    references, the number of supporting papers. Whatever has components is a complex; members, a family.
    """
    return table("network")
