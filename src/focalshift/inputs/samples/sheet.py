"""The sample sheet."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from focalshift.cohort.coverage import PANEL_COLUMNS
from focalshift.errors import FocalshiftError
from focalshift.inputs.reading import Reading, few, no_rows
from focalshift.inputs.samples.names import normals_among
from focalshift.inputs.samples.patients import credible_patients
from focalshift.inputs.tables import cells
from focalshift.inputs.tables.cells import key
from focalshift.inputs.tables.distinct import each_distinct
from focalshift.inputs.tables.files import File
from focalshift.inputs.tables.table import PATIENT, SAMPLE, Table, all_names

ASSAY_COLUMNS = {
    "has_segments": ("has_segments", "segments", "has_copy_number", "copy_number", "cna", "cnv"),
    "has_mutations": ("has_mutations", "sequenced", "mutations", "wes", "wxs", "wgs", "exome"),
    "has_fusions": ("has_fusions",),
    "has_expression": ("has_expression", "expression", "rna", "rna_seq"),
}
COLUMNS = {
    "sample": (*SAMPLE, "tumor_id", "tumour_id", "barcode", "id", *PATIENT, "", "tumor", "tumour"),
    "patient": PATIENT,
    "sex": ("sex", "gender"),
    "purity": ("purity", "tumor_purity", "tumour_purity", "cellularity"),
    "ploidy": ("ploidy", "tumor_ploidy", "tumour_ploidy"),
    "normal": ("is_normal", "normal"),
    "independent": ("independent",),
    "type": ("sample_type", "tissue_type", "tumor_normal", "tumour_normal"),
    "descriptor": ("tumor_descriptor",),
    "file": ("file", "file_name", "path", "file_path"),
    "assays": ("assays", "assay"),
    **{column: (column,) for column in PANEL_COLUMNS.values()},
}
LABELS = {
    "subtype": ("subtype", "molecular_subtype"),
    "batch": ("batch",),
    "panel": ("panel", "gene_panel", "seq_assay_id"),
}
# A tumour's own normal: its name, or whether there was one.
MATCHED = (
    *("matched_normal", "has_matched_normal", "paired_normal", "has_normal", "somatic_status"),
    *("normal_sample", "normal_id", "normal_sample_id", "normal_name", "matched_norm_sample_barcode"),
)
# A pipeline's sheet has a row for each of a sample's files.
OF_A_RUN = ("lane", "fastq_1", "fastq1", "bam", "cram", "vcf")
FACTS = ["patient", "sex", "purity", "ploidy", "normal", "matched", "later", "independent"]
FACTS += [*ASSAY_COLUMNS, *PANEL_COLUMNS.values()]
# A study's other columns are as its authors wrote them, and are kept without being acted on.
OF_A_STUDY = ("sample", "patient", "sex", "type")
YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "x"), 1.0),
    **dict.fromkeys(("no", "n", "false", "f", "0"), 0.0),
}
TISSUES = {"normal": 1.0, "tumor": 0.0, "tumour": 0.0}
NORMAL_TISSUE = re.compile("(?<!ab)normal|(non|peri|para)(tumou?r|cancer)|adjacent|healthy|germline|^n$")
# A tumour that came with a normal, or of the subtype that resembles one.
BESIDE_NORMAL = re.compile(
    "normal.?like|(tumou?r|primary|metasta[a-z]+)(with|and|vs|plus)?(out|no)?(matched|paired)?normal"
)
PAIRING = {"matched": 1.0, "paired": 1.0, **dict.fromkeys(("unmatched", "unpaired", "tumoronly", "tumouronly"), 0.0)}
LATER = re.compile("(?<!non)(recur|metast|relap)")
SEXES = {
    **dict.fromkeys(("male", "m", "xy", "man"), "male"),
    **dict.fromkeys(("female", "f", "xx", "woman"), "female"),
    **dict.fromkeys(("unknown", "u", "notreported", "unspecified", "other", ""), None),
}


@dataclass(frozen=True)
class Sheet:
    """`facts` (FACTS) and `covariates` are indexed by sample. A yes or no is 1, 0 or NaN.

    `matched` marks a tumour that had a normal, and `later` a recurrence or a metastasis.
    `files` gives the sample of each file name.
    """

    facts: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=FACTS, dtype=float))
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)
    files: dict[str, str] = field(default_factory=dict)

    def with_facts(self, more: pd.DataFrame) -> "Sheet":
        """With what is known from elsewhere, where the sheet itself is silent."""
        index = self.facts.index.union(more.index)
        facts, more = self.facts.reindex(index), more.reindex(index)
        filled = {name: facts[name].astype(object).where(facts[name].notna(), more[name]) for name in more}
        return replace(self, facts=facts.assign(**filled))


def read_sheet(file: File, reading: Reading, *, of_study: bool = False) -> Sheet:
    known = {name: names for name, names in COLUMNS.items() if name in OF_A_STUDY or not of_study} | LABELS
    table = file.open(all_names(known)).tolerant()
    for name in ("purity", "ploidy"):  # classes such as low or aneuploid describe the tumour, but give no number
        words = table.preview(at) if (at := table.find(known.get(name, ()))) is not None else []
        if words and not any(re.search(r"\d", word) for word in words):
            table = table.renamed([f"{each} class" if n == at else each for n, each in enumerate(table.columns)])
    taken = {table.find(names) for names in known.values()}
    others = {
        name: (name,)
        for at, name in enumerate(table.columns)
        if at not in taken and key(name) and name not in COLUMNS | LABELS
    }
    answers_in = set(map(key, (*MATCHED, *all_names(ASSAY_COLUMNS))))
    free = [name for name in others if key(name) not in answers_in]
    rows = table.read(known | others, required=["sample"], labels=free, ragged=True).dropna(how="all")
    if rows.empty:
        raise no_rows(table.name)
    table.require(rows["sample"])
    reading.rows += len(rows)
    rows = rows.dropna(subset="sample")
    reading.formats.add("sample sheet")
    if {"file", "type"} <= set(rows):
        rows = _tumours_of_pairs(rows)
    given = rows.reindex(columns=list(COLUMNS)).astype(object)
    if "type" not in rows and not of_study and (kinds := [name for name in others if _tells_normals(rows[name])]):
        given["type"] = rows.pop(kinds[0])
    of_runs = table.find(OF_A_RUN) is not None
    if of_runs and "type" not in rows and {"patient", "status"} <= set(rows) and rows["status"].isin(["0", "1"]).all():
        given["type"] = rows.pop("status").map({"0": "normal", "1": "tumor"})  # nf-core/sarek
    facts, normals = _facts(given, table)
    facts["matched"] = np.nan
    for name in (name for name in others if key(name) in map(key, MATCHED) and name in rows):
        answer = each_distinct(rows[name], lambda word: _answer(word, PAIRING), float)
        facts["matched"] = facts["matched"].fillna(answer)
        if answer.isna().all() and not of_study:
            normals |= _named_normals(rows.pop(name), rows["sample"], facts["normal"])
    for assay, names in ASSAY_COLUMNS.items():
        asked = [name for name in others if key(name) in map(key, names) and not of_study]
        answers = [rows.pop(name) for name in asked if _is_answer(rows[name], table)]
        facts[assay] = _had(answers, given["assays"], names)
    covariates = pd.DataFrame(
        {name: _covariate(rows[name], table) for name in sorted(LABELS | others) if name in rows}, index=rows.index
    ).dropna(axis=1, how="all")
    for column in PANEL_COLUMNS.values():
        facts[column] = given[column]
    if "panel" in covariates:
        facts["mutations_panel"] = given["mutations_panel"].where(given["mutations_panel"].notna(), covariates["panel"])
    if "file" in rows or of_runs:  # one row a file: what differs between a sample's rows describes the file
        covariates = covariates.loc[:, covariates.groupby(rows["sample"]).nunique().max() <= 1]
    facts, covariates = (_by_sample(frame, rows["sample"], table) for frame in (facts, covariates))
    table.report_faults(len(rows), reading)
    facts = facts.reindex(facts.index.union(sorted(normals)))
    facts.loc[sorted(normals), "normal"] = 1.0
    facts["patient"] = credible_patients(facts, reading)
    listed = given.dropna(subset="file")
    paths = listed["file"].map(lambda path: path.replace("\\", "/").lstrip("./"))
    shared = listed.groupby(paths)["sample"].transform("nunique") > 1
    return Sheet(facts, covariates, dict(zip(paths[~shared], listed["sample"][~shared], strict=True)))


def _tumours_of_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """For a file made from a tumour and its normal, or from pooled portions, GDC's sheet lists all in each cell."""
    rows = rows.astype(object)
    for line, tissues in rows["type"].dropna().items():
        normal, samples = [_is_normal(tissue) for tissue in tissues.split(", ")], rows["sample"][line].split(", ")
        if len(samples) == len(normal) > 1 and None not in normal:
            first = min(range(len(samples)), key=lambda at: (normal[at], samples[at]))
            for name, cell in rows.loc[line].dropna().items():
                if len(listed := cell.split(", ")) == len(samples):
                    rows.loc[line, name] = listed[first]
    return rows


def _facts(given: pd.DataFrame, table: Table) -> tuple[pd.DataFrame, set[str]]:
    """The facts of each row, and the matched normals that rows name."""
    facts = pd.DataFrame({"patient": given["patient"]})
    unknown = each_distinct(given["sex"], lambda word: key(word) not in SEXES, bool)
    table.refuse(unknown, "the sex is {}. Write male, female or NA.", given["sex"])
    facts["sex"] = each_distinct(given["sex"], lambda word: SEXES.get(key(word)))
    facts["purity"] = _purity(given["purity"], table)
    facts["ploidy"] = _numbers(given["ploidy"], table)
    impossible = (facts["ploidy"] < 0.5) | (facts["ploidy"] > 20)
    table.refuse(impossible, "the ploidy is {}. Give mean copies, such as 2.1, or NA.", given["ploidy"])
    facts["ploidy"] = facts["ploidy"].mask(impossible)
    marked = each_distinct(given["normal"], lambda word: _answer(word, TISSUES), float)
    typed = each_distinct(given["type"], _is_normal, float)
    unexplained = (marked == 1) & typed.isna() & ~given["sample"].isin(normals_among(given["sample"]))
    if not table.has("is_normal") and unexplained.sum() > (marked == 0).sum() > 0:
        raise FocalshiftError(
            f"{table.name} says yes under normal for most samples, which may mean that they had one or that they are "
            "one. Name the column matched_normal or is_normal."
        )
    # Beside a type that says tumour, a yes means that it had a normal.
    facts["normal"] = marked.mask((marked == 1) & (typed == 0)).fillna(typed)
    stage = given["descriptor"].where(given["descriptor"].notna(), given["type"])
    facts["later"] = each_distinct(stage, lambda word: LATER.search(key(word)) is not None, float)
    facts["independent"] = each_distinct(given["independent"], _answer, float)
    return facts, _named_normals(given["normal"].where(marked.isna()), given["sample"], facts["normal"])


def _named_normals(named: pd.Series, samples: pd.Series, normal: pd.Series) -> set[str]:
    """A tumour stays one if it is its own normal, has a normal itself, or is said to be a tumour."""
    return set(named[named != samples].dropna()) - set(samples[(named.notna() & (named != samples)) | (normal == 0)])


def _answer(word: str, more: dict[str, float] | None = None) -> float | None:
    return ((more or {}) | YES_NO).get(key(word.removesuffix(".0")))


def _is_normal(tissue: str) -> float | None:
    if NORMAL_TISSUE.search(key(tissue)):
        return float(not BESIDE_NORMAL.search(key(tissue)))
    return 0.0 if re.search("tumou?r|primary|metast|recur|^t$", key(tissue)) else None


def _tells_normals(column: pd.Series) -> bool:
    words = set(map(key, column.dropna().unique())) - {"none"}
    return len(words) > 1 and "normal" in words and words <= TISSUES.keys()


def _is_answer(column: pd.Series, table: Table) -> bool:
    """A column called `mutations` or `expression` may hold a count or a class instead of a yes or a no."""
    other = column.notna() & each_distinct(column, _answer, float).isna()
    if _asks_outright(column):
        table.refuse(other, f"{column.name} is {{}}. Write yes or no.", column)
    return not other.any()


def _had(answers: list[pd.Series], lists: pd.Series, names: tuple[str, ...]) -> pd.Series:
    listed = each_distinct(lists, lambda text: any(key(name) in key(text) for name in names) or None, float)
    given = [(each_distinct(column, _answer, float), _asks_outright(column)) for column in answers]
    # A no under `wgs` or `cnv` may mean an exome, or that nothing was found.
    return pd.concat([listed, *(answer.where((answer == 1) | outright) for answer, outright in given)], axis=1).max(
        axis=1
    )


def _asks_outright(column: pd.Series) -> bool:
    return key(column.name).startswith(("has", "sequenced"))


def _numbers(column: pd.Series, table: Table) -> pd.Series:
    array = pa.array(column, pa.string(), from_pandas=True)
    values = cells.numbers(
        array,
        lambda n: f"{table.place(column.index[n])}, column {column.name}",
        fault=lambda n, why: table.fault(column.index[n], why),
    )
    return pd.Series(values, index=column.index)


def _purity(column: pd.Series, table: Table) -> pd.Series:
    purity = _numbers(each_distinct(column, lambda text: text.rstrip("% ")).rename("purity"), table)
    if (purity > 1).any() and few((purity.between(0, 1, "neither")).sum(), purity.count()):
        purity = purity.mask(purity.between(0, 1, "neither"), -1) / 100
    table.refuse((purity < 0) | (purity > 1), "the purity is {}. Give every purity from 0 to 1, or NA.", column)
    return purity.where((purity > 0) & (purity <= 1))


def _covariate(column: pd.Series, table: Table) -> pd.Series:
    """Numbers, or labels under one spelling whatever their letter case."""
    distinct = column.dropna().unique().tolist()
    if column.name not in LABELS and all(cells.is_number(value) and "%" not in value for value in distinct):
        trial = table.tolerant()
        _numbers(column, trial)
        if few(len(trial.faults or ()), column.count()):  # or else they are dates or codes, such as 31.01.2024
            return _numbers(column, table).replace([np.inf, -np.inf], np.nan)
    spelling: dict[str, str] = {}
    for label in column.value_counts().sort_index().sort_values(ascending=False, kind="stable").index:
        spelling.setdefault(label.casefold(), label)
    return each_distinct(column, lambda label: spelling[label.casefold()]).infer_objects()


def _by_sample(frame: pd.DataFrame, samples: pd.Series, table: Table) -> pd.DataFrame:
    merged = frame.groupby(samples).first()
    for name in frame:
        differs = frame[name].notna() & (frame[name] != samples.map(merged[name]))
        table.refuse(differs, f"{{}} is listed twice, with another {name}. Keep one row.", samples)
        merged[name] = merged[name].mask(merged.index.isin(samples[differs]))
    return merged
