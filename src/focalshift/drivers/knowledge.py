"""What the informed ranking knows before it sees a cohort."""

from dataclasses import dataclass

import pandas as pd

from focalshift import reference
from focalshift.cohort.cohort import Cohort
from focalshift.drivers.settings import DriverSettings
from focalshift.errors import FocalshiftError
from focalshift.inputs.genome import is_human
from focalshift.inputs.known_genes import read_known_genes
from focalshift.reference import atlas


@dataclass(frozen=True)
class Knowledge:
    """genes: the established genes of the annotation, as `reference.established` gives them.
    sites: `reference.established_sites` of those genes.
    cancer_type: the atlas's type that the user named.
    left_out: the atlas's types that must not be used, since the cohort is a part of them.
    """

    genes: pd.DataFrame
    sites: pd.DataFrame
    cancer_type: str | None = None
    left_out: tuple[str, ...] = ()

    def standing(self, mechanism: str, genes: pd.Index) -> pd.Series:
        """For each gene, 2 if it is established to act by the mechanism, 1 if that is only reported, and else 0."""
        established, reported = (self.genes[name].str.contains(mechanism) for name in ("mechanisms", "reported"))
        return (2 * established + (reported & ~established)).reindex(genes, fill_value=0)


def gather_knowledge(cohort: Cohort, settings: DriverSettings) -> Knowledge:
    given = settings.known_genes
    genes = reference.established() if given is None else read_known_genes(given, cohort.genes.index)
    named, left_out = [] if settings.cancer_type is None else [settings.cancer_type], settings.leave_out
    if not is_human(cohort.genes):
        genes, left_out = genes.iloc[:0] if given is None else genes, tuple(atlas.types().index)
    genes, sites = genes[cohort.genes.index.get_indexer(genes.index) >= 0], reference.established_sites()
    left_out = tuple(sorted({*map(_type_named, left_out), *atlas.types_of(cohort.samples.index)}))
    return Knowledge(
        genes, sites[genes.index.get_indexer(sites.gene) >= 0], next(map(_type_named, named), None), left_out
    )


def _type_named(name: str) -> str:
    code, types = name.strip().upper().removeprefix("TCGA-"), atlas.types().index
    if code not in types:
        raise FocalshiftError(
            f"{name!r} is not one of TCGA's cancer types: {', '.join(types)}. For any other, name no type."
        )
    return code
