"""From a result's tables to those of pairs, groups, survival and pathways."""

import numpy as np
import pandas as pd

from focalshift.associations.burden import Burden
from focalshift.associations.clinical import Clinical, read_clinical
from focalshift.associations.columns import PATHWAY_PREFIX
from focalshift.associations.groups import comparisons, group_table, score_table
from focalshift.associations.matrix import COLUMNS, Matrix, Tables, build_matrix, driver_alterations, peak_alterations
from focalshift.associations.pairs import pair_table
from focalshift.associations.pathways import pathway_table, read_gene_sets
from focalshift.associations.settings import AssociationSettings
from focalshift.associations.survival import survival_table
from focalshift.associations.tcga import atlas_table, tcga_type
from focalshift.cohort.coverage import Coverage
from focalshift.drivers.called import called
from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.symbols import resolve_genes
from focalshift.inputs.reading import some
from focalshift.options import Sources
from focalshift.progress import log

AS_PATHWAYS = {"gene": "pathway", "gene_a": "pathway_a", "gene_b": "pathway_b"}


def check(samples: pd.DataFrame, genes: pd.Index, settings: AssociationSettings) -> None:
    """Refuse at once what `analyse` would refuse only after the ranking. `samples` includes the sheet's columns."""
    level = log.level
    log.setLevel("ERROR")  # `analyse` gives the warnings
    try:
        comparisons(read_clinical(samples, settings))
        _named(settings, genes)
        if settings.gene_sets is not None:
            read_gene_sets(settings.gene_sets, genes)
        if settings.beside:
            tcga_type(settings.beside)
    finally:
        log.setLevel(level)


def analyse(
    tables: Tables, coverage: Coverage, settings: AssociationSettings, sheets: Sources | None = None
) -> dict[str, pd.DataFrame]:
    """`coverage.samples` holds the run's clinical columns, and `sheets` add to them or replace them."""
    clinical = read_clinical(coverage.samples, settings, sheets)
    annotated = pd.Index(tables["cohort_genes"].gene)
    named = _named(settings, annotated)
    scored = bool(settings.by) and ("shift_samples" in tables or "activity" in tables)
    if "drivers" not in tables:
        if scored and not settings.survival:
            return {"group_scores": score_table(tables, named or None, clinical)}
        raise FocalshiftError("This result has no drivers to test. Run drivers or run into its folder first.")

    drivers = driver_alterations(tables, named)
    counted = drivers if settings.alterations == "drivers" else tables["alterations"][COLUMNS]
    rows = counted[counted.gene.isin(named or [*called(tables["drivers"]).gene, *drivers.gene.unique()])]
    rows = rows.assign(name=rows.gene)
    genes = build_matrix(rows if named else pd.concat([rows, peak_alterations(tables)], ignore_index=True), coverage)
    if untested := set(named) - set(genes.names[genes.testable(settings.min_tumours)]):
        hint = " --alterations all counts passengers too." * (settings.alterations == "drivers")
        log.warning("Too few tumours are altered to test %s.%s", some(untested, 10), hint)
    sets = read_gene_sets(settings.gene_sets, annotated)
    members = counted[counted.gene.isin(sets.gene)].merge(sets.rename(columns={"pathway": "name"}), on="gene")
    pathways, burden = build_matrix(members, coverage), Burden(tables, coverage)

    made = _tests(genes, burden, clinical, settings.min_tumours)
    made["pathways"] = pathway_table(sets, pathways, coverage)
    for name, table in _tests(pathways, burden, clinical, settings.min_tumours).items():
        made[f"pathway_{name}"] = table.rename(columns=AS_PATHWAYS)
    if settings.beside:
        listed = [*named, *genes.names]
        made["atlas_frequencies"] = atlas_table(tables["alterations"], coverage, listed, tcga_type(settings.beside))
    if settings.by:
        made["group_samples"] = clinical.groups.rename_axis("sample").reset_index()
    if scored:
        made["group_scores"] = score_table(tables, named or list(genes.names), clinical)
    if clinical.outcome is not None:
        status = [
            _status(genes, made["survival"].gene),
            _status(pathways, made["pathway_survival"].pathway).add_prefix(PATHWAY_PREFIX),
        ]
        table = pd.concat([clinical.outcome.rename_axis("sample").reset_index(), *status], axis=1)
        made["survival_samples"] = table[table.time.notna()].reset_index(drop=True)
    return made


def _named(settings: AssociationSettings, genes: pd.Index) -> list[str]:
    return resolve_genes(settings.test_genes, genes) if settings.test_genes else []


def _tests(matrix: Matrix, burden: Burden, clinical: Clinical, fewest: int) -> dict[str, pd.DataFrame]:
    made = {"pairs": pair_table(matrix, burden, clinical.pair_strata, fewest)}
    if len(clinical.groups.columns):
        made["groups"] = group_table(matrix, burden, clinical, fewest)
    if clinical.outcome is not None:
        made["survival"] = survival_table(matrix, burden, clinical, clinical.outcome, fewest)
    return made


def _status(matrix: Matrix, names: pd.Series) -> pd.DataFrame:
    """Tumours by names: 1 if altered, 0 if not, and missing if not assayed."""
    f = matrix.names.get_indexer(names)
    return pd.DataFrame(np.where(matrix.assayed[f], matrix.altered[f], np.nan).T.astype(np.float32), columns=[*names])
