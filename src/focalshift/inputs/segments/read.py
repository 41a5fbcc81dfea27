"""Segments of any format, as log2 ratios to each tumour's ploidy."""

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import SEGMENT_COLUMNS
from focalshift.cohort.copy_number.baseline import LEAST_BASES, log2_ratio, median_level
from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.chromosomes import chromosomes
from focalshift.inputs.reading import Reading, no_rows
from focalshift.inputs.segments.fits import PLOIDY, PURITY, fits_by_tumour, read_fit
from focalshift.inputs.segments.formats import KNOWN, Segments, read_segment_table
from focalshift.inputs.segments.overlaps import without_overlaps
from focalshift.inputs.segments.scales import SCALE, covered, inferred_ploidy, with_scales
from focalshift.inputs.segments.views import one_view_a_tumour
from focalshift.inputs.tables.files import File, read_each, with_samples_renamed

OPTIONAL = ("markers", "purity", "ploidy", "called_ploidy", "diploid", "build")
# GISTIC2 also draws its line at 2,500 segments.
NOISY_ALWAYS, NOISY_AMONG_QUIET = 2500, 1000


def read_segments(files: list[File], reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """Every file's rows under the files' own sample names, and those names."""

    def read(file: File) -> Segments | pd.DataFrame:
        table = file.open([*KNOWN, *PURITY, *PLOIDY])
        fit = None if file.alone else read_fit(table)
        return read_segment_table(table, file, reading) if fit is None else fit

    found = read_each(
        files, read, reading, lambda part: part.rows["sample"].nunique() if isinstance(part, Segments) else 0
    )
    parts = [(file, part) for file, part in found if isinstance(part, Segments)]
    named = [(file, (part.rows, part.rows["sample"].unique().tolist() or [file.sample])) for file, part in parts]
    named = with_samples_renamed(named, reading)
    listed = [(file, names) for file, (_, names) in named]
    parts = [(file, part._replace(rows=rows)) for (file, part), (_, (rows, _)) in zip(parts, named, strict=True)]
    rows = _joined(one_view_a_tumour(parts, reading), reading)
    fits = fits_by_tumour([(file, part) for file, part in found if not isinstance(part, Segments)], listed)
    reading.repair("tumours given the purity and ploidy in their caller's files", len(fits))
    for name in fits if len(fits) else ():
        rows[name] = rows[name].fillna(rows["sample"].map(fits[name]))
    rows["ploidy"] = rows["ploidy"].fillna(rows.pop("called_ploidy"))
    rows = with_scales(rows, reading).drop(columns=["file", "line", "layout", "scale_from"])
    return _on_chromosomes(rows, reading), sorted({name for _, names in listed for name in names})


def _joined(parts: list[tuple[File, Segments]], reading: Reading) -> pd.DataFrame:
    """One table, in which `layout` and `part` number the layouts and the files."""
    reading.formats.update(part.format for _, part in parts)
    parts = [(file, part) for file, part in parts if len(part.rows)]
    if not parts:
        raise no_rows(reading.name)
    sizes = [len(part.rows) for _, part in parts]
    rows = pd.concat([part.rows for _, part in parts]).rename_axis("line").reset_index()
    layouts = {layout: at for at, layout in enumerate({part.layout: None for _, part in parts})}
    rows = rows.assign(
        file=pd.Categorical([file.name for file, _ in parts]).repeat(sizes),
        scale=pd.Categorical([part.scale for _, part in parts], dtype=SCALE).repeat(sizes),
        scale_from=pd.Categorical([part.scale_from for _, part in parts]).repeat(sizes),
        layout=np.repeat([layouts[part.layout] for _, part in parts], sizes),
        part=rows["part"] * len(parts) + np.repeat(np.arange(len(parts)), sizes),
        **{name: np.nan for name in OPTIONAL if name not in rows},
    )
    return rows.astype({"start": np.int64, "end": np.int64})


def _on_chromosomes(rows: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """The rows on autosomes and X."""
    chrom = chromosomes(rows["chrom"])
    if chrom.isna().all():
        raise FocalshiftError(
            f"{reading.name} has no segment on a human chromosome; the first is on {rows['chrom'].iloc[0]!r}. "
            "Name them 1 to 22 and X, with or without chr."
        )
    reading.repair("segments on other contigs skipped", chrom.isna().sum())
    reading.repair("segments on Y skipped", (chrom == "Y").sum())
    kept = chrom.notna() & (chrom != "Y")
    return rows.assign(chrom=chrom) if kept.all() else rows.assign(chrom=chrom)[kept]


def stated_facts(rows: pd.DataFrame) -> pd.DataFrame:
    """What the files say of each sample: purity, ploidy, and whether the copies allow for purity."""
    stated = pd.DataFrame(
        {
            "purity": rows["purity"].where((rows["purity"] > 0) & (rows["purity"] <= 1)),
            "ploidy": rows["ploidy"].where(rows["ploidy"].between(0.5, 20)),
            "purity_corrected": rows["scale"] == "copies",
        }
    )
    return stated.groupby(rows["sample"]).max()


def as_log_ratios(rows: pd.DataFrame, ploidy: pd.Series, reading: Reading) -> pd.DataFrame:
    """The Cohort's segments. `ploidy` is NaN for a tumour whose ploidy is not given."""
    rows = without_overlaps(rows, reading)
    log2 = rows["value"].to_numpy(copy=True)
    reading.repair("segments without a value, kept as missing", np.isnan(log2).sum())
    copies, ratio = (rows["scale"] == "copies").to_numpy(), (rows["scale"] == "ratio").to_numpy()
    reading.repair("negative copy numbers set to 0", (log2[copies | ratio] < 0).sum())
    reading.repair("segments converted to log2 ratios", (copies | ratio).sum())
    log2[np.isneginf(log2) & ~copies & ~ratio] = log2_ratio(0, 1)
    log2[ratio] = log2_ratio(log2[ratio], 1)
    if copies.any():
        ploidy = ploidy.fillna(inferred_ploidy(rows[copies]))
        log2[copies] = log2_ratio(log2[copies], rows["sample"][copies].map(ploidy).to_numpy())
    if (shifted := rows["diploid"].notna().to_numpy() & ~copies).any():
        log2[shifted] -= _diploid_level(rows[shifted], reading)
    return rows.assign(log2=log2)[SEGMENT_COLUMNS]


def _diploid_level(rows: pd.DataFrame, reading: Reading) -> np.ndarray:
    """FACETS' dipLogR, except where most of the genome lies away from it, as a doubled one does."""
    diploid = rows.groupby("sample")["diploid"].median()
    typical = median_level(rows, "value").reindex(diploid.index)
    near = ((typical - diploid).abs() < 0.1) | (covered(rows) < LEAST_BASES)  # altered segments show no baseline
    reading.repair("samples shifted by dipLogR", near.sum())
    return rows["sample"].map(diploid.where(near, typical)).to_numpy()


def noisy_samples(segments: pd.DataFrame) -> pd.Series:
    """The flag of each tumour that is cut into far more segments than copy number can explain."""
    counts = segments["sample"].value_counts()
    noisy = (counts > NOISY_ALWAYS) | ((counts > NOISY_AMONG_QUIET) & (counts > 5 * counts.median()))
    return counts[noisy].map("noisy: {:,} segments".format)
