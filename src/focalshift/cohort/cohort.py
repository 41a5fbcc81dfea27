"""The validated cohort that every analysis reads."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from focalshift.cohort.copy_number.parameters import THRESHOLD
from focalshift.cohort.coverage import Coverage, no_panels

if TYPE_CHECKING:
    from focalshift.cohort.copy_number.prepared import CopyNumber

SEGMENT_COLUMNS = ["sample", "chrom", "start", "end", "log2", "markers"]
IMPACT_SCORES = ["sift", "polyphen", "mutation_assessor", "condel", "alphamissense", "revel", "cadd"]
MUTATION_COLUMNS = [
    *["sample", "gene", "effect", "chrom", "position", "ref", "alt", "residue", "protein_change", "vaf"],
    *IMPACT_SCORES,
]
FUSION_COLUMNS = ["sample", "gene_5", "gene_3", "oriented", "frame", "reciprocal", "break_5", "break_3", "reads"]
TRUNCATING = ("nonsense", "frameshift", "splice")
# "other" changes the protein in a way that is rare (a lost start or stop) or that the file does not give.
PROTEIN_CHANGING = ("missense", "inframe", *TRUNCATING, "other")
EFFECTS = (*PROTEIN_CHANGING, "silent", "noncoding")


@dataclass(frozen=True, kw_only=True)
class Cohort:
    """One tumour a patient, under one name in every table. No row order depends on the order in the files.

    samples: indexed by sample, sorted. `has_segments`, `has_mutations` (was sequenced, even if nothing was
        found), `has_expression` and `has_copy_number` are booleans. `sex` (male, female), `purity` and
        `ploidy` are NaN where not given; `purity_corrected` is true where the file's copies already allow for
        purity. `has_fusions` and `coverage.PANEL_COLUMNS` complete what was assayed.
        `sample_id` and `patient_id` are its names in the files.
        `flag` is empty, or says what is wrong with the sample.
    covariates: the sheet's other columns (subtype, batch), with the same index.
    genes: the annotation, as `reference.genes` gives it.
    build: of `genes` and `segments`; None with a user's own annotation of unstated build.
    segments: SEGMENT_COLUMNS, sorted and without overlaps, otherwise as called: not merged, centred or
        filtered. Coordinates are 1-based and inclusive, `log2` is relative to the sample's ploidy, and
        `markers` is NaN where not given. A gap is neutral; a NaN `log2` is missing.
    mutations: MUTATION_COLUMNS, one row a variant, `effect` from EFFECTS. Positions may be of another build
        than `build`. What the file does not give is NaN. `site` names an established site, such as a promoter.
    fusions: FUSION_COLUMNS, one row for each pair of genes in a tumour. A partner that is no gene is missing, and
        both are the same gene in a rearrangement within it. `oriented` is false where the file does not say which
        is 5'. `frame` is in-frame, frameshift, or missing. A partner may lie outside the annotation, as IGH does.
        `reciprocal` is true where the other order was called too. `break_5` and `break_3` are the breakpoints, in
        bases from the 5' end of each gene, or NaN. `reads` support the call, and are 0 where not given.
    panels: a row for each `panel` and `gene` on it.
    expression: genes by tumours, float32, log2, normalised between samples but not centred; NaN is missing.
    normal_expression: the same for the normals, on the same scale.
    copy_number: genes by tumours, float32 log2 ratios, where the user gave them by gene.
    protein, activity: direct measurements, genes by tumours.
    aliases: the tumour's name for the `names.patient_key` of each name that an input gave it.
    threshold: the smallest |log2 ratio| that is a lesion.
    summary: what was read, matched and repaired, fit for JSON.
    """

    samples: pd.DataFrame
    covariates: pd.DataFrame
    genes: pd.DataFrame
    build: str | None
    segments: pd.DataFrame | None = None
    mutations: pd.DataFrame | None = None
    fusions: pd.DataFrame | None = None
    panels: pd.DataFrame = field(default_factory=no_panels)
    expression: pd.DataFrame | None = None
    normal_expression: pd.DataFrame | None = None
    copy_number: pd.DataFrame | None = None
    protein: pd.DataFrame | None = None
    activity: pd.DataFrame | None = None
    aliases: dict[str, str] = field(default_factory=dict)
    threshold: float = THRESHOLD
    summary: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.samples, self.panels)

    @cached_property
    def profiles(self) -> "CopyNumber | None":
        """The cleaned copy number. It is imported late, as it needs this module."""
        if self.segments is None and self.copy_number is None:
            return None
        from focalshift.cohort.copy_number.prepared import prepare_copy_number

        return prepare_copy_number(self)

    @cached_property
    def lesions(self) -> pd.DataFrame:
        """The altered steps of the profiles."""
        from focalshift.cohort.copy_number.lesions import default_lesions

        return default_lesions(self.profiles)

    @cached_property
    def alterations(self) -> pd.DataFrame:
        """The one table of what is altered in each tumour."""
        from focalshift.cohort.alterations import alteration_table

        return alteration_table(
            mutations=self.mutations,
            lesions=None if self.profiles is None else self.lesions,
            fusions=self.fusions,
            genes=self.genes,
            coverage=self.coverage,
            measured=None if self.profiles is None else self.profiles.genes.index,
        )

    @cached_property
    def n_altered(self) -> pd.DataFrame:
        """Genes by kinds of alteration, the tumours that have one. NaN where no copy number was measured."""
        from focalshift.cohort.alterations import KIND_OF_LESION, count_tumours

        counts = count_tumours(self.alterations, self.genes.index)
        measured = [] if self.profiles is None else self.profiles.genes.g
        return counts.assign(**{kind: counts[kind].take(measured) for kind in KIND_OF_LESION.values()})
