"""A file's text as effects, short protein changes and numbers."""

import re

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import PROTEIN_CHANGING
from focalshift.inputs.mutations.columns import COUNTS, FREQUENCIES, SCORES
from focalshift.inputs.mutations.effects import EFFECT, UNDECIDED, effect_of, effect_of_change, short_changes
from focalshift.inputs.reading import Reading, few, some
from focalshift.inputs.tables.cells import counts, first_number, is_percent, key, shares
from focalshift.inputs.tables.distinct import each_category, each_distinct
from focalshift.inputs.tables.table import Table

VARIANT_TYPES = "snv snp mnv dnp tnp onp indel ins del insertion deletion substitution".split()  # noqa: SIM905
MOST_UNKNOWN = 0.05
# Splice sites have no protein change. Where more rows than this lack one, the file has non-coding rows too.
MOST_UNNAMED = 0.25
# Of an exome's coding mutations a quarter are silent. A file with this share of others was filtered for them.
CODING_ONLY = 0.9
# A normal whose alleles are the variant's in more rows than this was filled in from the tumour's.
COPIED = 0.9


def interpreted(rows: pd.DataFrame, table: Table, reading: Reading) -> pd.DataFrame:
    """`words` keeps what the file says of a row whose protein change is no plain one, for sites and fusions."""
    lines, rows = rows.index, rows.reset_index(drop=True)
    rows = rows.assign(
        **{name: each_category(rows[name]) for name in ("sample", "terms") if name in rows},
        **{name: first_number(rows[name]) for name in SCORES if name in rows},
        **{name: shares(rows[name]) for name in FREQUENCIES if name in rows},
        **{name: counts(rows[name]) for name in COUNTS if name in rows},
    )
    if {"ref", "alt", "other_alt"} <= set(rows):  # a MAF may hold the variant in either tumour allele
        rows["alt"] = rows["alt"].mask(rows["alt"].isna() | (rows["alt"] == rows["ref"]), rows["other_alt"])
    if {"normal_depth", "normal_ref_reads"} <= set(rows) and "normal_alt_reads" not in rows:
        known = _in_any_row(rows["normal_ref_reads"] > 0, rows)
        rows["normal_alt_reads"] = (rows["normal_depth"] - rows["normal_ref_reads"]).where(known)
    if {"alt_reads", "normal_alt_reads"} <= set(rows):
        rows["normal_alt_reads"] = rows["normal_alt_reads"].mask(_copied_counts(rows))
    rows = _with_changes(_with_reads(_with_reads(rows, ""), "normal_"))
    rows["in_genotype"] = _in_genotype(rows)
    if (absent := _without_variant(rows)).any():
        rows["vaf"] = rows.reindex(columns=["vaf"])["vaf"].fillna(absent.map({True: 0.0}))
    rows["population"] = rows.filter(["in_exomes", "in_genomes", "in_exac", "in_info"]).max(axis=1)
    if "in_1000_genomes" in rows:  # a far smaller survey
        rows["population"] = rows["population"].fillna(rows["in_1000_genomes"])
    rows["effect"] = _effects(rows.set_axis(lines), table, reading)
    if (fused := rows["effect"] == "fusion").any():
        names = rows.reindex(columns=["fusion", "words"]).astype(object)[fused]
        rows["fusion"] = names["fusion"].where(names["fusion"].notna(), names["words"])
    return rows.set_axis(lines)


def _in_any_row(holds: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """Whether it holds in any row of the same tumour."""
    return holds.groupby(rows["sample"], observed=True).transform("any")


def _copied_counts(rows: pd.DataFrame) -> pd.Series:
    """Rows of tumours whose normal has the tumour's very count at every variant, which no germline would give."""
    copied = ~_in_any_row(rows["alt_reads"] != rows["normal_alt_reads"], rows)
    return copied & (rows["alt_reads"][copied].nunique() > 3)


def _with_reads(rows: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """The variant's share of the reads, and their number. Negative counts, and a depth of 0, mean unknown."""
    vaf, depth = f"{prefix}vaf", f"{prefix}depth"
    if vaf in rows:
        stated = pd.Series(first_number(rows[vaf]), rows.index)
        # A stray percentage does not make the others so. A normal's shares are nearly all below 1% anyway.
        high, signed = stated > 1, is_percent(rows[vaf])
        percent = high | signed | ((high & ~signed).any() and (bool(prefix) or not few(high.sum(), stated.count())))
        # A tumour's column of zeros is a placeholder.
        filled = _in_any_row(stated > 0, rows) | bool(prefix)
        rows[vaf] = stated.where((stated >= 0) & filled) / np.where(percent, 100, 1)
    if f"{prefix}alt_reads" in rows:
        reads = rows.reindex(columns=[f"{prefix}alt_reads", f"{prefix}ref_reads", depth, vaf])
        alt, ref, total, stated = (column.where(column >= 0) for _, column in reads.items())
        rows[depth] = (alt + ref).fillna(total).replace(0, np.nan)
        rows[vaf] = (alt / rows[depth]).fillna(stated)
    return rows


def _with_changes(rows: pd.DataFrame) -> pd.DataFrame:
    given = rows.reindex(columns=["protein_change", "coding_change", "terms", "residue", "amino_acids"])
    if "protein_change" in rows:
        rows["protein_change"] = short_changes(rows["protein_change"])
    if "amino_acids" in rows and "residue" in rows:  # VEP without --hgvs
        lacking = rows.reindex(columns=["protein_change"])["protein_change"].isna() & given["amino_acids"].notna()
        acids = given["amino_acids"][lacking].astype(str).str.extract(r"^([A-Z*])(?:/([A-Z*]))?$").astype(object)
        place = given["residue"][lacking].astype(str).str.extract(r"^(\d+)")[0].astype(object)
        made = ("p." + acids[0] + place + acids[1].where(acids[1].notna(), "=")).reindex(rows.index)
        rows["protein_change"] = (
            rows["protein_change"].astype(object).mask(lacking, made) if "protein_change" in rows else made
        )
    rows["residue"] = np.nan
    # Some number a splice site by its distance from the exon, as -2.
    for cells, pattern in ((given["residue"], r"-?\d+"), (rows.get("protein_change"), r"\d+")):
        if cells is not None and cells.notna().any():
            found = first_number(cells, pattern)
            rows["residue"] = np.where(found > 0, found, rows["residue"])
    unplaced = rows.reindex(columns=["position"])["position"].isna()
    unplain = unplaced | rows.reindex(columns=["protein_change"])["protein_change"].isna()
    unplain |= each_category(given["terms"], effect_of, EFFECT) == "fusion"
    text = given.loc[unplain & (unplaced | given["protein_change"].notna()), ["protein_change", "coding_change"]]
    text = text.astype(object).fillna("").astype(str)
    words = (text["protein_change"] + " " + text["coding_change"]).str.strip()
    rows["words"] = words[words != ""]
    return rows


def _in_genotype(rows: pd.DataFrame) -> pd.Series:
    """Whether a MAF gives the variant as an allele of the normal. Two dashes may only mean that it gives none."""
    if "normal_genotype" in rows:
        return _matching(rows["normal_genotype"], r"\d[/|][1-9]|[1-9][/|]\d")
    if not {"normal_allele_1", "normal_allele_2", "ref", "alt"} <= set(rows):
        return rows.get("in_genotype", pd.Series(False, rows.index))
    first, second, ref, alt = (
        rows[name].astype(object) for name in ("normal_allele_1", "normal_allele_2", "ref", "alt")
    )
    has = ((first == alt) | (second == alt)) & (alt != ref) & ~((first == "-") & (second == "-"))
    return has & (has.mean() <= COPIED)


def _without_variant(rows: pd.DataFrame) -> pd.Series:
    """Rows whose tumour has the reference's genotype. Where all of a tumour's rows do, it is a placeholder."""
    absent = pd.Series(False, rows.index)
    if "genotype" in rows:
        absent = _matching(rows["genotype"], "0[/|]0")
    elif {"ref", "alt", "other_alt"} <= set(rows):
        absent = (rows["alt"] == rows["ref"]) & _matching(rows["ref"], "[ACGT]")
    return absent & _in_any_row(~absent, rows) if absent.any() else absent


def _matching(cells: pd.Series, pattern: str) -> pd.Series:
    return each_distinct(cells, lambda cell: re.fullmatch(pattern, cell) is not None, bool)


def _effects(rows: pd.DataFrame, table: Table, reading: Reading) -> pd.Series:
    """From the terms, or else the protein change. Missing where neither tells: such a row is never non-coding."""
    given = rows.reindex(columns=["terms", "consequence", "protein_change", "location"]).reset_index(drop=True)
    # Under these names a column may tell substitutions from indels instead.
    typed = each_distinct(given["terms"], lambda term: key(term) in VARIANT_TYPES, bool)
    if typed[given["terms"].notna()].all():
        given["terms"] = given["consequence"]
    if given["terms"].isna().all():
        effects = each_category(given["protein_change"], effect_of_change, EFFECT)
        coding = effects.isna().all() or effects.isna().mean() <= MOST_UNNAMED or "position" not in rows
        effects = effects.where(effects.notna(), each_category(given["location"], effect_of, EFFECT))
        return effects.fillna("other") if coding else effects
    effects = each_category(given["terms"], effect_of, EFFECT)
    if not effects.hasnans:
        return effects
    unknown = effects.isna() & given["terms"].notna()
    unknown &= ~each_distinct(given["terms"], lambda term: UNDECIDED.search(key(term)) is not None, bool)
    for column, read in (("consequence", effect_of), ("protein_change", effect_of_change), ("location", effect_of)):
        lacking = effects.isna().to_numpy()
        effects[lacking] = each_category(given[column][lacking], read, EFFECT).array
    if (unknown & effects.isna()).sum() > MOST_UNKNOWN * len(rows):
        advice = "Use MAF's classes, such as Missense_Mutation, or the Sequence Ontology's terms."
        wrong = (unknown & effects.isna()).set_axis(rows.index)
        table.refuse(wrong, f"{{}} is not a known effect. {advice}", given["terms"])
    elif unknown.any():
        reading.warnings.append(f"{table.name} has effects that are not known: {some(given['terms'][unknown])}.")
    if {"ref", "alt"} <= set(rows) and (lacking := effects.isna().to_numpy()).any():
        effects[lacking] = _by_length(rows.reset_index(drop=True)[lacking], given["terms"][lacking]).array
    # In a list of the mutations that change a protein, a few rows that the annotator passed over do so too.
    blank = effects.isna() & given["terms"].isna()
    if blank.mean() <= MOST_UNNAMED and effects.dropna().isin(PROTEIN_CHANGING).mean() >= CODING_ONLY:
        reading.repair("rows without an effect taken to change the protein, as the file's others do", blank.sum())
        effects[blank] = "other"
    return effects


def _by_length(rows: pd.DataFrame, terms: pd.Series) -> pd.Series:
    """An indel that is known to lie in a coding sequence keeps the frame or shifts it."""
    ref, alt = (each_distinct(rows[name], lambda bases: len(bases.strip("-")), float) for name in ("ref", "alt"))
    coding = each_distinct(terms, lambda term: key(term).startswith(("exonic", "codingsequence")), bool)
    effects = pd.Series(np.where((alt - ref) % 3 == 0, "inframe", "frameshift"), rows.index, dtype=EFFECT)
    return effects.where(coding & ((alt - ref).abs() > 0))
