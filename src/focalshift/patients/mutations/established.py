"""Protein changes that the literature has established, many of them rare in the atlas's untreated adult tumours."""

import re
from functools import cache

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.reference import atlas


@cache
def _table() -> pd.DataFrame:
    return pd.read_csv(reference.DATA / "established_changes.tsv", sep="\t", dtype=str, keep_default_na=False)


def established_bases() -> pd.DataFrame:
    """The bases of some of the changes, laid out as the atlas's sites, for files that give no protein change."""
    table = _table()
    found = table.hg19.str.extractall(
        r"(?P<ref_aa>[A-Z])(?P<residue>\d+)(?P<alt_aa>[A-Z]):(?P<position>\d+)(?P<ref>[ACGT])>(?P<alt>[ACGT])"
    ).droplevel(1)
    return found.astype({"residue": float, "position": float}).assign(
        gene=table.gene, tumours=0, **{"class": "missense"}
    )


def established_changes(variants: pd.DataFrame) -> pd.Series:
    """`driver` or `resistance` for each located variant that the table lists, and else nothing.

    In the table G12CD stands for G12C and G12D, and 550-592 for any in-frame indel that starts in those residues.
    """
    kinds = {
        f"{row.gene} {residue}{alt}": row.kind
        for row in _table().itertuples()
        for residue, alts in re.findall(r"([A-Z]\d+)([A-Z]+)", row.missense)
        for alt in alts
    }
    gene, missense = variants.gene.astype(object), atlas.amino_acids(variants.protein_change).alt_aa != ""
    found = (gene + " " + variants.told).map(kinds).astype(object)
    # The file's own numbering may be the table's where the atlas's is not.
    found = found.where(
        found.notna() | ~missense, (gene + " " + variants.protein_change.astype("string").str[2:]).map(kinds)
    )
    found = found.where(found.notna() & (variants.effect == "missense"), "")
    indels = variants[variants.effect == "inframe"]
    for row in _table().query("inframe != ''").itertuples():
        own = indels.residue[indels.gene == row.gene]
        within = [own.between(*map(int, stretch.split("-"))) for stretch in row.inframe.split(",")]
        found[own.index[np.any(within, axis=0)]] = row.kind
    return found
