"""The blind mutation model's statistics from the TCGA exomes, by cancer type. `docs/atlas.md` describes them.

Each function takes the types that are `left_out`. Tables are cached: callers must not change them.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from focalshift import reference
from focalshift.columns import places_in

# Classes have their own background rates: indels do not follow substitutions. A stop is nonsense or splice.
CLASSES = ("silent", "missense", "inframe", "stop", "frameshift")
STRATA = ("stable", "hypermutated")
COUNTS = [f"{stratum}_{name}" for stratum in STRATA for name in CLASSES]
STRETCH = 5
# A gene has evidence in a type if its probability there is at least this.
LEAST_EVIDENCE = 0.1
# The weight in mutations of a gene's baseline against its own substitutions, and of those against each class's count.
GENE_WEIGHT, CLASS_WEIGHTS = 10.0, (40.0, 40.0, 2.0, 20.0, 4.0)
# Weak selection would pass for a high rate of a class, so this multiple of the gene's rate is the most.
LARGEST_CLASS_MULTIPLES = (2.0, 1.5, 6.0, 1.4, 2.0)
FALSE_SITES_WEIGHT, LARGEST_MISCALLED = 0.2, 30.0


@cache
def _table(name: str) -> pd.DataFrame:
    """The names in the long table of counts are categories."""
    return reference.table(f"atlas_{name}", ["type", "gene"] if name == "counts" else None)


def _without(name: str, left_out: tuple[str, ...]) -> pd.DataFrame:
    table = _table(name)
    return table[~table.type.isin(left_out)].reset_index(drop=True) if left_out else table


@cache
def types() -> pd.DataFrame:
    """Indexed by TCGA's code: `tumours`, how many are `hypermutated`, and the codes of its tissue `source_sites`."""
    return _table("types").set_index("type")


def types_of(samples: Iterable[str]) -> tuple[str, ...]:
    """The types to which any of these names belongs, if they are TCGA's barcodes."""
    codes = {name[5:7].upper() for name in samples if name[:4].upper() == "TCGA" and not name[4:5].isalnum()}
    return tuple(str(name) for name, own in types().source_sites.items() if codes & set(own.split(",")))


@lru_cache(maxsize=2)
def genes(left_out: tuple[str, ...] = ()) -> pd.DataFrame:
    """A row for each `type` and `gene`, for the genes that are established or have evidence in some type.

    `probability` is that its mutations are selected, and `role` the log odds of an oncogene if so. `mutated` is the
    tumours with a protein-changing mutation, and `driven` their share beyond the background. Each of CLASSES has its
    tumours, without those at false sites, and beside it `expected_` and its name.
    """
    return _without("genes", left_out)


@lru_cache(maxsize=2)
def sites(left_out: tuple[str, ...] = ()) -> pd.DataFrame:
    """A row for each `type` and change, at the residues and bases that recur in the atlas.

    Columns: gene, class, position (hg19; missing in COAD), ref and alt (empty unless single bases), residue, ref_aa,
    alt_aa (empty unless missense), tumours, and `false`: the chance that it recurs in the type without selection.
    """
    return _without("sites", left_out)


def stretches(left_out: tuple[str, ...] = ()) -> pd.DataFrame:
    """By `gene`, `type` and `class` (missense or in frame), the `tumours` in each STRETCH residues from `start`."""
    return _without("stretches", left_out)


@lru_cache(maxsize=2)
def mutated(left_out: tuple[str, ...] = ()) -> pd.DataFrame:
    """Every gene by type: the share of tumours with a protein-changing mutation."""
    table = _without("counts", left_out).astype({"gene": str, "type": str})
    counts = table.pivot(index="gene", columns="type", values="mutated").fillna(0)
    return counts / types().tumours[counts.columns]


@dataclass(frozen=True)
class Passengers:
    """All that a blind model may know.

    `stable` and `hypermutated` are genes by CLASSES: the passengers in an average tumour of that kind. `artefacts` are
    the `gene` and `position` of sites that recur without selection. `miscalled` is how much more than the average gene
    each is prone to such sites.
    """

    stable: pd.DataFrame
    hypermutated: pd.DataFrame
    artefacts: pd.DataFrame
    miscalled: pd.Series

    def rates(self, coding_length: pd.Series) -> np.ndarray:
        """STRATA by these genes by CLASSES. A gene that the atlas lacks has the average rate for its length."""
        bases = reference.genes("hg38").coding_length.reindex(self.stable.index).sum()
        found = []
        for table in (self.stable, self.hypermutated):
            own = table.reindex(coding_length.index).to_numpy()
            found.append(np.where(np.isnan(own), np.outer(coding_length, table.sum() / bases), own))
        return np.array(found)


@lru_cache(maxsize=2)
def passengers(left_out: tuple[str, ...] = ()) -> Passengers:
    return pooled_passengers(_table, left_out)


def pooled_passengers(tables: Callable[[str], pd.DataFrame], left_out: tuple[str, ...]) -> Passengers:
    """The baseline, a regression on traits, times each gene's and class's own counts over it, shrunk towards 1.

    A gene that may drive any type is measured by its silent mutations alone.
    """
    baseline, counts = tables("baseline").set_index("gene"), tables("counts")
    evidence, recurrent = (table[~table.type.isin(left_out)] for table in (tables("genes"), tables("sites")))
    shape = len(baseline), len(STRATA), len(CLASSES)
    usual = baseline[COUNTS].to_numpy(float).reshape(shape)
    # Bin 0 takes the rows that are not used.
    bins = (places_in(baseline.index, counts.gene) + 1) * (places_in(pd.Index(left_out), counts.type) < 0)
    seen = np.column_stack([np.bincount(bins, counts[name], len(baseline) + 1)[1:] for name in COUNTS])
    passenger = (1 - evidence.probability).groupby(evidence.gene).prod().reindex(baseline.index, fill_value=1)
    weight = np.where(np.arange(len(CLASSES)) == 0, 1.0, passenger.to_numpy()[:, None, None])
    observed = weight * seen.reshape(shape)
    expected = weight * usual * observed.sum(axis=0) / (weight * usual).sum(axis=0)
    substitutions = [CLASSES.index(name) for name in ("silent", "missense", "stop")]
    own, foreseen = (table[:, :, substitutions].sum(axis=(1, 2)) + GENE_WEIGHT for table in (observed, expected))
    multiple, prior = (own / foreseen)[:, None, None], np.array(CLASS_WEIGHTS)
    of_class = np.minimum((observed + prior) / (expected * multiple + prior), LARGEST_CLASS_MULTIPLES)
    stable, hypermutated = (
        pd.DataFrame(rates, baseline.index, CLASSES) for rates in (usual * multiple * of_class).swapaxes(0, 1)
    )
    artefacts = _artefacts(recurrent, evidence)
    share = stable.to_numpy().sum(axis=1) / stable.to_numpy().sum()
    false = artefacts.gene.value_counts().reindex(baseline.index, fill_value=0)
    miscalled = (false + FALSE_SITES_WEIGHT) / (share * len(artefacts) + FALSE_SITES_WEIGHT)
    return Passengers(stable, hypermutated, artefacts, miscalled.clip(0.5, LARGEST_MISCALLED))


def _artefacts(recurrent: pd.DataFrame, evidence: pd.DataFrame) -> pd.DataFrame:
    """Sites that were judged false in some type, unless the residue is mutated in a type that the gene drives."""
    false = recurrent.loc[(recurrent.false > 0.8) & recurrent.position.notna(), ["gene", "position", "residue"]]
    selected = recurrent.loc[(recurrent.false < 0.5) & recurrent.residue.notna(), ["gene", "type", "residue"]]
    selected = selected[places_in(pd.Index(false.gene.unique()), selected.gene) >= 0]
    selected = selected.merge(evidence.loc[evidence.probability > 0.5, ["gene", "type"]])
    false = false.merge(selected, how="left")
    return false.loc[false.type.isna(), ["gene", "position"]].drop_duplicates(ignore_index=True)


def match_bases(variants: pd.DataFrame, table: pd.DataFrame) -> np.ndarray:
    """For each variant's `gene` and `position`, in hg19 or hg38, the first row of the table at that base; or -1.

    A gene moves as a whole between the builds, so a position in hg38 is shifted as its start or its end was.
    """
    code, distinct = pd.factorize(variants.gene)
    names = pd.Index(distinct).astype(str)
    key = pd.Index(places_in(names, table.gene) * 2.0**32 + table.position.to_numpy(float))
    first = np.flatnonzero((key >= 0) & ~key.duplicated())
    key, position, found = key[first], variants.position.to_numpy(float), np.full(len(variants), -1)
    spans = [
        reference.genes(build)[["start", "end"]].reindex(names).to_numpy(float)[code] for build in reference.BUILDS
    ]
    old, new = (((span[:, 0] <= position) & (position <= span[:, 1])).sum() for span in spans)
    for shift in (spans[0] - spans[1]).T if new > old else [0.0]:
        found = np.where(found < 0, key.get_indexer(code * 2.0**32 + position + shift), found)
    return np.asarray(np.append(first, -1)[found])


def match_residues(variants: pd.DataFrame, table: pd.DataFrame) -> np.ndarray:
    """Each variant's residue as rows of `sites` number it, or NaN.

    Its base decides, since transcripts differ. Failing that, its own `residue` must have the same reference amino acid.
    """
    residue = np.append(table.residue.to_numpy(float), np.nan)[match_bases(variants, table)]
    rows = np.flatnonzero(np.isnan(residue) & variants.residue.notna())
    own = variants[["gene", "residue"]].iloc[rows].astype({"gene": str})
    own = own.assign(ref_aa=amino_acids(variants.protein_change.iloc[rows]).ref_aa, row=rows)
    agreeing = own.merge(table[["gene", "residue", "ref_aa"]])
    residue[agreeing.row] = agreeing.residue
    return np.asarray(residue)


def amino_acids(changes: pd.Series) -> pd.DataFrame:
    """`ref_aa` and, for a missense change, `alt_aa`, from the likes of `p.R175H`; empty where not given."""
    text = pa.array(changes.astype(pd.StringDtype("pyarrow")))
    found = pc.extract_regex(text, r"^p\.(?P<ref_aa>[A-Z*])\d+(?:(?P<alt_aa>[A-Z])$)?")
    parts = {name: pc.struct_field(found, name).fill_null("") for name in ("ref_aa", "alt_aa")}
    return pa.table(parts).to_pandas().set_axis(changes.index)
