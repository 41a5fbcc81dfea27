"""Mutations of any format, as one row a variant."""

import re

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import IMPACT_SCORES, MUTATION_COLUMNS, Cohort
from focalshift.inputs.genes.chromosomes import CHROMOSOME, build_named, chromosome
from focalshift.inputs.genes.rows import record_match
from focalshift.inputs.genes.symbols import GeneNames
from focalshift.inputs.mutations.effects import EFFECT, transcript_order
from focalshift.inputs.mutations.formats import read_mutation_file
from focalshift.inputs.mutations.genes import ISOFORM, genes_of
from focalshift.inputs.mutations.sites import with_sites
from focalshift.inputs.mutations.somatic import FILTER_COLUMNS, passing
from focalshift.inputs.mutations.values import MOST_UNKNOWN
from focalshift.inputs.reading import Reading, no_rows
from focalshift.inputs.samples.names import patient_key
from focalshift.inputs.tables.cells import key
from focalshift.inputs.tables.distinct import (
    categories,
    distinct,
    each_category,
    each_distinct,
    each_text,
    repeated,
    row_keys,
    row_order,
)
from focalshift.inputs.tables.files import File, list_files, read_each, with_samples_renamed
from focalshift.options import Sources

NUMBERS = ["position", "residue", "vaf", *IMPACT_SCORES]
READ = [
    *MUTATION_COLUMNS,
    *["gene_id", "transcript", "canonical", "terms", "words", "fusion", "center", "patient", "build", "file", "line"],
    *FILTER_COLUMNS,
]
# Text with few distinct values is categorical until the Cohort is made.
CATEGORICAL = [
    *["sample", "gene", "chrom", "ref", "alt", "gene_id", "transcript", "canonical", "terms", "fusion", "center"],
    *["patient", "build", "filter", "status", "validation"],
]
VARIANT = ["sample", "chrom", "position", "ref", "alt"]


def read_mutations(files: list[File], reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """Every file's rows under the files' own sample names, and the names of all that were sequenced."""
    parts = with_samples_renamed(read_each(files, lambda file: read_mutation_file(file, reading), reading), reading)
    numbers = {file.name: number for number, file in enumerate(files)}
    frames = [
        rows.assign(file=numbers[file.name], line=rows.index).filter(READ).dropna(axis=1, how="all")
        for file, (rows, _) in parts
        if len(rows)
    ]
    if not frames:
        raise no_rows(reading.name)
    rows = pd.concat(frames, ignore_index=True)
    text, numeric = pd.Series(np.nan, rows.index, categories([])), pd.Series(np.nan, rows.index)
    columns = {name: each_category(rows[name]) if name in rows else text for name in CATEGORICAL}
    columns["effect"] = each_category(rows.get("effect", text), dtype=EFFECT)
    rows = pd.DataFrame({name: columns.get(name, rows.get(name, numeric)) for name in READ}, copy=False)
    reading.facts["build"] = ", ".join(sorted({build_named(name) or name for name in distinct(rows["build"])})) or None
    return rows, sorted({name for _, (_, names) in parts for name in names})


def as_variants(rows: pd.DataFrame, genes: GeneNames, reading: Reading) -> pd.DataFrame:
    """The Cohort's mutations, but for their text, which is still categorical: see `with_plain_text`."""
    if (fused := rows["effect"] == "fusion").any():
        reading.repair("Fusion rows read as fusions", fused.sum())
        rows = rows[~fused]
    rows = _located(rows, genes, reading)
    if len(rows) and rows["name"].isna().all() and rows["gene"].isna().all() and (rows["effect"] != "noncoding").any():
        reading.problems.append(f"{reading.name} has no gene in any row. Fill its column in, or annotate the file.")
    coding = (rows["effect"] != "noncoding").to_numpy()
    record_match(rows["name"][coding], rows["gene"][coding], genes, reading)
    reading.repair("rows outside the annotated genes dropped", rows["gene"].isna().sum())
    unknown = rows["gene"].notna() & rows["effect"].isna()
    if unknown.any():  # another transcript's row may give the effect
        described = rows["effect"].notna().groupby(row_keys(*(rows[name] for name in VARIANT[:3]))).transform("any")
        unknown &= ~(described & rows["chrom"].notna() & rows["position"].notna())
    reading.repair("rows without an effect dropped", unknown.sum())
    if unknown.mean() > MOST_UNKNOWN:
        reading.warnings.append(
            f"{reading.name}: {unknown.sum():,} rows have neither an effect nor a protein change, and are left out. "
            "Any splice sites among them are lost; annotate the file to keep them."
        )
    usable = np.flatnonzero(
        rows["gene"].notna() & rows["effect"].notna() & ~_in_another_build(rows) & ~_in_another_file(rows)
    )
    variants = rows[[*MUTATION_COLUMNS, "site"]].iloc[_one_row_a_variant(rows, usable)]
    reading.repair("further rows of a variant merged", (rows["gene"].notna() & ~unknown).sum() - len(variants))
    reading.facts.update(variants=len(variants), silent=int((variants["effect"] == "silent").sum()))
    variants = variants.astype(dict.fromkeys(NUMBERS, float)).reset_index(drop=True)
    return _numbered_alike(variants, reading)


def with_plain_text(variants: pd.DataFrame) -> pd.DataFrame:
    text = {name: each_text(variants[name]) for name in ("sample", "gene", "effect", "chrom", "ref", "alt")}
    return variants.assign(**text).infer_objects().astype({"site": object})


def match_rows(sources: Sources, cohort: Cohort) -> pd.DataFrame:
    """For the files that gave the cohort its mutations, the `row` of `cohort.mutations` that each of theirs became.

    `file` is the file's name, and `line` counts from 1: a file's lines, or a DataFrame's rows. A line that was
    dropped is absent; one of a VCF is listed for each of its tumours and alleles.
    """
    assert cohort.mutations is not None
    files, reading = list_files(sources, "mutations"), Reading("mutations")
    rows, _ = passing(read_mutations(files, reading)[0], reading)
    rows = _located(rows[rows["effect"] != "fusion"], GeneNames(cohort.genes.index), reading).dropna(subset="gene")
    own = {name: name for name in cohort.samples.index}
    rows["sample"] = each_text(rows["sample"], lambda name: own.get(name) or cohort.aliases.get(patient_key(name)))

    def identities(table: pd.DataFrame) -> pd.DataFrame:
        """Its place tells a variant apart, or else its gene and what it does."""
        described = table[["gene", "effect", "protein_change"]].astype("string").where(table["position"].isna(), axis=0)
        return table[VARIANT].astype({"position": float}).astype("string").join(described).fillna("")

    known = identities(cohort.mutations).assign(row=np.arange(len(cohort.mutations)))
    keys = list(known.columns[:-1])
    found = identities(rows).join(rows[["file", "line"]]).merge(known.drop_duplicates(keys), on=keys)
    found["file"] = [files[number].name for number in found["file"]]
    return found[["file", "line", "row"]].drop_duplicates().sort_values(["file", "line", "row"], ignore_index=True)


def _located(rows: pd.DataFrame, genes: GeneNames, reading: Reading) -> pd.DataFrame:
    """With plain places and alleles, the annotated `gene` beside the file's `name` for it, and the `site`."""
    rows = rows.assign(
        chrom=each_category(rows["chrom"], chromosome, CHROMOSOME),
        position=rows["position"].where(rows["position"] > 0),
        ref=each_category(rows["ref"], str.upper),
        alt=each_category(rows["alt"], str.upper),
    )
    return with_sites(rows.assign(name=rows["gene"], gene=genes_of(rows, genes, reading)))


def _in_another_build(rows: pd.DataFrame) -> np.ndarray:
    """Rows that repeat one of the same tumour, at its position in a later build."""
    build = each_category(rows["build"], build_named)
    if len(build.cat.categories) < 2:
        return np.zeros(len(rows), bool)
    same = row_keys(*(rows[name] for name in ("sample", "gene", "ref", "alt", "effect", "protein_change")))
    earlier, later = (build == name for name in build.cat.categories)
    return (earlier & later.groupby(same).transform("any")).to_numpy()


def _in_another_file(rows: pd.DataFrame) -> np.ndarray:
    """Rows without a position whose protein change an earlier file gives the same tumour."""
    change = ["sample", "gene", "protein_change"]
    own = rows.loc[rows["position"].isna(), [*change, "file"]].dropna()
    first = own["file"].groupby(row_keys(*(own[name] for name in change))).transform("min")
    return rows.index.isin(own.index[own["file"] > first])


def _numbered_alike(variants: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """One base has one residue: of the numbers that transcripts give it, the commonest, and then the lowest."""
    base, residue = row_keys(variants["gene"], variants["position"]), variants["residue"].to_numpy()
    placed = variants["effect"].isin(["missense", "nonsense", "silent"]) & variants["position"].notna()
    at = np.flatnonzero(placed & ~np.isnan(residue))
    at = at[repeated(base[at])]
    _, vote, votes = np.unique(row_keys(base[at], residue[at]), return_inverse=True, return_counts=True)
    at = at[row_order(-votes[vote], residue[at])]
    agreed = pd.Series(residue[at], variants.index[at]).groupby(base[at]).transform("first")
    other = agreed[agreed != residue[at]]
    reading.repair("residues renumbered as in other tumours", len(other))
    if len(changes := variants["protein_change"][other.index].dropna()):
        variants.loc[changes.index, "protein_change"] = [
            re.sub(r"\d+", f"{other[at]:.0f}", change, count=1) for at, change in changes.items()
        ]
    variants.loc[other.index, "residue"] = other
    return variants


def _one_row_a_variant(rows: pd.DataFrame, usable: np.ndarray) -> np.ndarray:
    """Positions of the rows to keep, in an order that does not depend on the file's."""
    rivals = repeated(row_keys(*(rows[name] for name in VARIANT[:3]))[usable])
    kept = np.append(usable[~rivals], usable[rivals][_best_rows(rows.iloc[usable[rivals]])])
    return kept[row_order(*(rows[name].iloc[kept] for name in ("sample", "gene", "chrom", "position")))]


def _best_rows(rows: pd.DataFrame) -> np.ndarray:
    """Of each variant's rows, one: in each gene the canonical transcript's, or else the worst hit; then the worst."""
    ties = ["transcript", "protein_change", *NUMBERS[1:]]
    accessions = categories(sorted(distinct(rows["transcript"]), key=transcript_order))
    columns = {name: rows[name] for name in ("gene", "effect", *VARIANT, *ties)}
    columns["transcript"] = each_category(rows["transcript"], dtype=accessions)
    columns["minor"] = ~each_distinct(rows["canonical"], lambda mark: key(mark) in ("yes", "1", "true"), bool)
    columns["isoform"] = each_distinct(rows["name"], lambda name: bool(ISOFORM.fullmatch(name)), bool)
    ranks, unplaced = {name: row_keys(column) for name, column in columns.items()}, rows["position"].isna().to_numpy()

    def ordered(at: np.ndarray, names: list[str]) -> np.ndarray:
        return at[row_order(*(ranks[name][at] for name in names))]

    def firsts(at: np.ndarray, same: list[str], best: list[str]) -> np.ndarray:
        at = ordered(at, [*same, *best, *ties])
        starts = np.diff(row_keys(*(ranks[name][at] for name in same)), prepend=-1) != 0
        return at[starts | unplaced[at]]

    in_genes = firsts(np.arange(len(rows)), [*VARIANT, "gene"], ["isoform", "minor", "effect"])
    return ordered(firsts(in_genes, VARIANT, ["effect", "gene"]), ["ref", "alt", "effect", *ties[1:]])
