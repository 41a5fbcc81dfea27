"""The settings of the driver ranking."""

from dataclasses import dataclass

from focalshift.cohort.copy_number.parameters import THRESHOLD
from focalshift.errors import FocalshiftError
from focalshift.options import Settings, Source, Sources, option

SIGNIFICANT = 0.05


@dataclass(frozen=True, kw_only=True)
class DriverSettings(Settings):
    threshold: float | None = option(None, "Smallest |log2 ratio| that is a lesion; 0.2 unless given.", low=0)
    blind: bool = option(False, "Rank from the cohort alone, without the atlas's drivers or the established genes.")
    known_genes: Source | None = option(None, "Your own table of established genes, in place of the embedded one.")
    cancer_type: str | None = option(None, "The cohort's TCGA type, such as LUAD. Weighed from the data if not given.")
    leave_out: tuple[str, ...] = option((), "TCGA types to leave out of the atlas. A TCGA cohort's own always is.")
    flat_prior: bool = option(False, "Do not learn how much a gene's constraint and expression say about it.")
    resamples: int = option(20, "Random halves of the patients in which ranks are found again; 0 for none.", low=0)
    compare: Sources | None = option(None, "GISTIC2 peaks, or MutSig or dNdScv tables, to report the agreement with.")
    iterations: int | str = option(1, "Passes of the paper's scores, each the next one's prior; or auto.")
    kl_tolerance: float = option(1e-4, "With auto, stop when a pass adds less KL divergence, in bits.", low=1e-12)
    prior: Source | None = option(None, "First prior of the paper's scores: a table of gene and prior.")
    recurrent_only: bool = option(False, "In the paper's scores, keep only genes mutated in two tumours or more.")
    lesions: Sources | None = option(None, "Your own kinds of lesion for the paper's scores: sample, kind, genes.")
    regions: int = option(25, "How many regions to report for each of the paper's scores.", low=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        passes = str(self.iterations).lower()
        if passes != "auto" and not (passes.isdecimal() and int(passes) > 0):
            raise FocalshiftError(f"iterations is {self.iterations!r}; give a positive whole number, or auto.")
        object.__setattr__(self, "iterations", passes if passes == "auto" else int(passes))

    @property
    def lesion_threshold(self) -> float:
        return THRESHOLD if self.threshold is None else self.threshold
