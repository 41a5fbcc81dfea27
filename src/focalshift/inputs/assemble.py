"""From a user's inputs to the Cohort."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.coverage import PANEL_COLUMNS
from focalshift.errors import FocalshiftError
from focalshift.execution.memory import release_unused
from focalshift.execution.threads import side_by_side
from focalshift.inputs.fusions import read as fusions
from focalshift.inputs.genes.symbols import GeneNames
from focalshift.inputs.genome import REMEDY
from focalshift.inputs.given import Given, read_given
from focalshift.inputs.matrices import scales
from focalshift.inputs.matrices.read import joined
from focalshift.inputs.mutations import read as mutations
from focalshift.inputs.mutations.somatic import passing
from focalshift.inputs.panels.assays import assign_panels, describe_panels
from focalshift.inputs.panels.inference import PANEL_GENES
from focalshift.inputs.panels.read import read_panels
from focalshift.inputs.panels.sequenced import Definitions
from focalshift.inputs.reading import Reading, assay_column
from focalshift.inputs.samples.assayed import as_on_sheet, mark_unassayed, searched_for_fusions
from focalshift.inputs.samples.matching import RELATED, SHEET, Match, match_samples
from focalshift.inputs.samples.quality import quality_flags
from focalshift.inputs.samples.related import Relatives, find_relatives, in_every_tumour, one_a_patient
from focalshift.inputs.segments import read as segments
from focalshift.inputs.settings import Inputs
from focalshift.inputs.study import StudyFiles, listed_genes, study_files
from focalshift.inputs.summary import ASSAYS, summarise
from focalshift.inputs.tables.distinct import categories, each_category, each_distinct, each_text, row_keys

# A tumour keeps the id that the first of these inputs gives it.
NAMED_BY = ("mutations", "segments", "copy-number", "fusions", "expression", "protein", "activity", SHEET)


def read_cohort(inputs: Inputs, *, every_sample: bool = False, threads: int = 1) -> Cohort:
    """Read, match and validate the inputs. With `every_sample`, a patient may have several tumours."""
    cohort = assemble(inputs, every_sample=every_sample, threads=threads)
    release_unused()
    if cohort.summary["problems"]:
        raise FocalshiftError(cohort.summary["problems"][0])
    return cohort


def assemble(inputs: Inputs, *, every_sample: bool = False, threads: int = 1) -> Cohort:
    """As `read_cohort`, but what would stop an analysis is only listed, in the summary's `problems`."""
    sources = {kind: getattr(inputs, kind.replace("-", "_")) for kind in (*ASSAYS, "panel", "annotation")}
    sources = {kind: source for kind, source in {**sources, SHEET: inputs.samples}.items() if source is not None}
    if inputs.study is None:
        return _assemble(sources, StudyFiles(), inputs.build, every_sample, threads)
    with tempfile.TemporaryDirectory(prefix="focalshift-") as scratch:
        study = study_files(inputs.study, Path(scratch), sources.keys())
        return _assemble(study.inputs | sources, study, inputs.build, every_sample, threads)


def _assemble(
    sources: dict[str, Any], study: StudyFiles, build: str | None, every_sample: bool, threads: int
) -> Cohort:
    if not sources:
        raise FocalshiftError("There is no input. Give --segments, --mutations, --expression or --study.")
    given = read_given(sources, study, build, threads)
    genes, build = given.genes, given.build
    annotated = GeneNames(genes.index, own="annotation" in sources)
    definitions = _panel_definitions(sources.get("panel"), study, genes, annotated, given)
    match = match_samples(given.names, given.sheet, given.readings, every_sample=every_sample)
    samples = _samples(given, match, named_by=(SHEET, *NAMED_BY) if SHEET in study.inputs else NAMED_BY)
    origins = _origins(given, match)
    tables = _row_tables(given, match, samples, annotated, threads)
    relatives = [] if every_sample else _relatives(given, match, samples, tables)
    further = {name: f"{RELATED} {each.tumours[0]}" for each in relatives for name in each.tumours[1:]}
    match.leave_out(further, given.readings)
    samples = samples.drop(index=list(further))
    tables = {kind: _of_tumours(rows, samples.index) if further else rows for kind, rows in tables.items()}
    release_unused()
    tables |= _matrix_tables(given, match, samples, threads)
    covariates = match.of_sheet(given.sheet.covariates, samples.index)
    labels = match.of_sheet(given.sheet.facts[list(PANEL_COLUMNS.values())], samples.index)
    reading = given.readings.get("mutations", Reading("mutations"))
    hints = pd.concat([covariates, origins.reindex(samples.index)], axis=1)
    tables["panels"] = assign_panels(samples, tables, labels, hints, genes, definitions, reading)
    _note_doubts(given, match, samples, tables, own_genes="annotation" in sources)
    if "mutations" in tables:
        tables["mutations"] = mutations.with_plain_text(tables["mutations"])
    facts = {
        "related": [
            {"kept": each.tumours[0], "left_out": each.tumours[1:], "by": each.by, "shared": each.shared}
            for each in relatives
        ],
        "build": {"name": build, "how": given.how if build else None},
        "panels": describe_panels(samples, tables["panels"]),
    }
    summary = summarise(given.readings, samples, match, facts)
    aliases = match.aliases(samples.index)
    return Cohort(
        samples=samples, covariates=covariates, genes=genes, build=build, aliases=aliases, summary=summary, **tables
    )


def _panel_definitions(
    source: Any, study: StudyFiles, genes: pd.DataFrame, names: GeneNames, given: Given
) -> Definitions:
    reading = Reading("panel")
    definitions = Definitions(*read_panels(source, study.panels, genes, names, reading))
    given.readings.pop("panel", None)
    if reading.files:
        given.readings["panel"] = reading
    if study.by_gene and len(listed := listed_genes(study.by_gene)) < PANEL_GENES:
        definitions.reported = set(filter(None, names(listed)))
    return definitions


def _samples(given: Given, match: Match, named_by: tuple[str, ...]) -> pd.DataFrame:
    assayed = {kind: set(match.tumours.get(kind, {}).values()) for kind in ASSAYS}
    everyone = pd.Index(sorted({name for named in match.tumours.values() for name in named.values()}), name="sample")
    facts = match.of_sheet(given.sheet.facts, everyone)
    samples = pd.DataFrame(index=everyone)
    for kind in ("segments", "mutations", "fusions", "expression", "copy-number"):
        column = assay_column(kind)
        samples[column] = everyone.isin(assayed[kind])
        if kind in given.rows:
            samples[column] = as_on_sheet(samples[column], facts[column], given.readings[kind])
    if "fusions" in given.rows and not (facts["has_fusions"] == 1).any():
        samples["has_fusions"] = searched_for_fusions(samples, facts["has_fusions"] == 0, given.readings["fusions"])
    kept = samples.any(axis=1) | everyone.isin(assayed["protein"] | assayed["activity"])
    samples = samples.assign(
        sex=facts["sex"].astype(object),
        purity=facts["purity"].astype(float),
        ploidy=facts["ploidy"].astype(float),
        purity_corrected=False,
        flag="",
        **dict.fromkeys(PANEL_COLUMNS.values(), ""),
        sample_id=match.own_names(everyone, named_by),
        patient_id=facts["patient"].astype(object),
    )
    return samples[kept].copy()


def _origins(given: Given, match: Match) -> pd.DataFrame:
    """The file and the centre of each tumour's mutations, which often go with its panel."""
    if "mutations" not in given.rows:
        return pd.DataFrame()
    rows = given.rows["mutations"][["sample", "file", "center"]]
    rows = rows[~pd.Index(row_keys(rows["sample"], rows.file, rows.center)).duplicated()].astype("string").fillna("")
    return rows[["file", "center"]].astype(str).groupby(rows["sample"].map(match.tumours["mutations"])).min()


def _row_tables(given: Given, match: Match, samples: pd.DataFrame, genes: GeneNames, threads: int) -> dict[str, Any]:
    """Segments, mutations and fusions. Adds to `samples` what they tell."""
    tumours, emptied = categories(samples.index), []

    def matched(kind: str) -> pd.DataFrame:
        rows = given.rows.pop(kind)
        renamed = each_category(rows["sample"], match.tumours[kind].get, tumours)
        rows = rows.assign(sample=renamed if kind == "mutations" else each_text(renamed))
        return rows[renamed.notna()] if renamed.hasnans else rows

    def variants() -> pd.DataFrame:
        rows, without_any = passing(matched("mutations"), given.readings["mutations"])
        emptied.extend(without_any)
        return mutations.as_variants(rows, genes, given.readings["mutations"])

    tasks = {
        "segments": lambda: _segment_table(matched("segments"), samples, given.readings["segments"]),
        "mutations": variants,
    }
    tables = side_by_side({kind: task for kind, task in tasks.items() if kind in given.rows}, threads)
    _flag(samples, pd.Series("every mutation is filtered out", index=emptied))
    if "fusions" in given.rows:
        tables["fusions"] = fusions.as_fusions(matched("fusions"), genes, given.readings["fusions"])
    return tables


def _segment_table(rows: pd.DataFrame, samples: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    stated = segments.stated_facts(rows).reindex(samples.index)
    for name in ("purity", "ploidy"):
        samples[name] = samples[name].fillna(stated[name])
    samples["purity_corrected"] = stated["purity_corrected"].eq(True)
    table = segments.as_log_ratios(rows, samples["ploidy"], reading)
    measured = table.log2.notna().groupby(table["sample"]).any()
    unusable = dict.fromkeys(measured.index[~measured], "no segment has a value")
    _flag(samples, mark_unassayed(samples, unusable | reading.facts.pop("set_aside", {}), reading))
    table = _of_tumours(table, samples.index[samples.has_segments])
    _flag(samples, segments.noisy_samples(table))
    return table


def _of_tumours(rows: pd.DataFrame, tumours: pd.Index) -> pd.DataFrame:
    kept = each_distinct(rows["sample"], set(tumours).__contains__, bool)
    return rows if kept.all() else rows[kept].reset_index(drop=True)


def _relatives(given: Given, match: Match, samples: pd.DataFrame, tables: dict[str, Any]) -> list[Relatives]:
    """Of related tumours, one stays: a primary, with the most assays, and then the most mutations."""
    facts, mutated = match.of_sheet(given.sheet.facts, samples.index), tables.get("mutations")
    independent = samples.index[facts["independent"] == 1]
    relatives = find_relatives(mutated, tables.get("segments"), samples.index, independent)
    if mutated is not None and (problem := in_every_tumour(mutated, independent)):
        given.readings["mutations"].problems.append(problem)
    merit = {"primary": facts["later"] != 1, "assays": samples.filter(like="has_").sum(axis=1)}
    merit |= {} if mutated is None else {"mutations": mutated["sample"].value_counts()}
    return one_a_patient(relatives, pd.DataFrame(merit, samples.index))


def _note_doubts(given: Given, match: Match, samples: pd.DataFrame, tables: dict[str, Any], *, own_genes: bool) -> None:
    for flags in quality_flags(samples, tables):
        _flag(samples, flags)
    if "mutations" in tables:
        unmatched = match.of_sheet(given.sheet.facts[["matched"]], samples.index)["matched"] == 0
        unmatched |= samples.index.isin(given.readings["mutations"].facts.get("tumour_only", ()))
        given.readings["mutations"].facts["tumour_only"] = samples.index[unmatched & samples.has_mutations].tolist()
    for reading in given.readings.values():
        if "species" in reading.facts and not own_genes:
            reading.problems.insert(0, f"{reading.name} has gene names that are {reading.facts['species']}. {REMEDY}")


def _flag(samples: pd.DataFrame, flags: pd.Series) -> None:
    for name, flag in flags.items():
        samples.loc[name, "flag"] = "; ".join(filter(None, [samples.loc[name, "flag"], flag]))


def _matrix_tables(given: Given, match: Match, samples: pd.DataFrame, threads: int) -> dict[str, Any]:
    tables = {}
    for kind, frames in given.matrices.items():
        reading, tumours = given.readings[kind], match.tumours[kind]
        if not tumours:
            continue
        names = sorted(tumours, key=tumours.__getitem__)
        normals = sorted(match.normals.intersection(given.names[kind])) if kind == "expression" else []
        scale = scales.expression_scale(frames, reading) if kind == "expression" else None
        genes, values = joined(frames, [*names, *normals])
        columns = pd.Index([tumours[name] for name in names], name="sample")
        reading.repair("missing values kept as missing", scales.count_missing(values))
        if scale:
            scales.normalise(values, scale, len(names), reading, threads)
        elif kind == "copy-number":
            each = scales.copy_number_scales(values, reading)
            scales.to_log_ratios(values, each, samples["ploidy"][columns].to_numpy(), reading)
            by_gene = ~samples["has_segments"][columns].to_numpy()
            samples.loc[columns[by_gene], "purity_corrected"] = each[by_gene] == "copies"
            scale = ", ".join(sorted(set(each)))
        reading.facts["scale"] = scale or "as given"
        empty = [name for name, row in zip(columns, values, strict=False) if np.isnan(row).all()]
        _flag(samples, pd.Series(f"every {kind} value is missing", index=empty))
        tables[kind.replace("-", "_")] = pd.DataFrame(values[: len(names)].T, genes, columns, copy=False)
        if kind == "copy-number" and empty:
            mark_unassayed(samples, dict.fromkeys(empty, "no gene has a value"), reading)
            tables["copy_number"] = tables["copy_number"].drop(columns=empty)
        if normals:
            tables["normal_expression"] = pd.DataFrame(values[len(names) :].T, genes, normals, copy=False)
    return tables
