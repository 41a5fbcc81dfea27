"""Which genome the inputs are of, and the genes that go with it."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.inputs.genes.chromosomes import build_named, chromosome, infer_build
from focalshift.inputs.genes.symbols import current_symbols
from focalshift.inputs.reading import Reading
from focalshift.inputs.tables.distinct import distinct, each_distinct

OTHER_SPECIES = {
    "mouse": r"grcm\d|\bmm\d|ncbim\d|mouse|mus.musculus",
    "rat": r"\brn\d|rnor|mratbn|grcr\d",
    "dog": r"canfam|cfam",
    "zebrafish": r"grcz\d|danrer",
    "another species": r"sscrofa|susscr|felcat|felis|galgal|grcg\d|bostau|ars.ucd|mmul|rhemac|equcab|bdgp|\bdm\d|wbcel",
}
# Fewer genes of known name say nothing of the genome.
FEWEST_GENES = 30
# Of a build's own annotation, nearly every gene has its middle inside the embedded gene. Of another's, a fifth do.
IN_PLACE = 0.7
REMEDY = (
    "The embedded genes and knowledge are human. Give that genome's genes with --annotation, or map the data to "
    "human orthologues and positions first."
)


def embedded_build(
    segments: pd.DataFrame | None, given: str | None, readings: Mapping[str, Reading]
) -> tuple[str | None, str]:
    """The build and how it was told. Only segments need one: everything else joins genes by name."""
    if segments is not None:
        build, how = infer_build(segments, given, _stated(segments))
        if build is None:
            readings["segments"].problems.append(how)
        return build, how
    if given:
        return given, "given"
    if "mutations" in readings and readings["mutations"].facts["build"] in reference.BUILDS:
        return readings["mutations"].facts["build"], "stated with the mutations"
    return "hg38", "by default; genes are joined by name"


def _stated(segments: pd.DataFrame) -> set[str]:
    return set(filter(None, map(build_named, distinct(segments["build"]))))


def refuse_other_species(rows: Mapping[str, pd.DataFrame], readings: Mapping[str, Reading]) -> None:
    """By the genome that a file names, or by mutations that are not on their genes' chromosomes."""
    for kind, own in rows.items():
        for label in distinct(own["build"]) if "build" in own else ():
            named = [species for species, pattern in OTHER_SPECIES.items() if re.search(pattern, str(label), re.I)]
            if named:
                message = f"{readings[kind].name} is of the genome {label} ({named[0]}). {REMEDY}"
                readings[kind].problems.insert(0, message)
                return
    if "mutations" in rows:
        placed = rows["mutations"][["gene", "chrom"]].dropna().drop_duplicates()
        if not _on_human_chromosomes(placed.gene, each_distinct(placed.chrom, chromosome)):
            readings["mutations"].problems.append(
                f"{readings['mutations'].name} has most genes on other chromosomes than a human's, as a mouse would. "
                + REMEDY
            )


def _namesakes(names: pd.Series | pd.Index, build: str) -> pd.DataFrame:
    """The embedded gene of each name."""
    genes = reference.genes(build)
    spelled = names.to_numpy(object, copy=True)
    others = np.flatnonzero(genes.index.get_indexer(spelled) < 0)
    renamed = current_symbols(set(spelled[others]))
    spelled[others] = [renamed.get(name, name) for name in spelled[others]]
    return genes.reindex(spelled)


def _on_human_chromosomes(names: pd.Series | pd.Index, chrom: pd.Series) -> bool:
    own = chrom.to_numpy(object, na_value="")
    as_spelled = reference.genes("hg38").chrom.reindex(names.to_numpy(object)).to_numpy(object)
    if 2 * (as_spelled == own).sum() > len(own):  # whatever the other names mean
        return True
    human = _namesakes(names, "hg38").chrom.to_numpy(object)
    known = pd.notna(human) & (own != "")
    return bool(known.sum() < FEWEST_GENES or (human[known] == own[known]).mean() > 0.5)


def is_human(genes: pd.DataFrame) -> bool:
    """Whether what is known of human genes applies to an annotation's genes of the same names."""
    embedded = (reference.genes(build) for build in reference.BUILDS)
    return any(genes is each for each in embedded) or _on_human_chromosomes(genes.index, genes.chrom)


def own_build(
    genes: pd.DataFrame, segments: pd.DataFrame | None, given: str | None, reading: Reading
) -> tuple[str | None, str]:
    """The build of a user's annotation, which must be that of the segments and of --build."""
    middle, in_place = ((genes.start + genes.end) / 2).to_numpy(), {}
    for build in reference.BUILDS:
        embedded = _namesakes(genes.index, build).astype({"start": float, "end": float})
        inside = (embedded.start <= middle) & (middle <= embedded.end)
        if embedded.start.count() < FEWEST_GENES:
            return given, "given with the annotation"
        in_place[build] = inside.sum() / embedded.start.count()
    best = max(in_place, key=in_place.__getitem__)
    found = best if in_place[best] >= IN_PLACE and is_human(genes) else None
    genome = found or ("another human build" if is_human(genes) else "another species")
    if given and given != found:
        reading.problems.append(
            f"--build is {given}, but the genes of {reading.name} lie as in {genome}. Correct --build, or leave it out."
        )
    elif segments is not None:
        fitting = infer_build(segments, None, _stated(segments))[0]
        if (infer_build(segments, found, set())[0] is None) if found else fitting:
            reading.problems.append(
                f"The genes of {reading.name} lie as in {genome}, but the segments are of "
                f"{fitting or 'another build'}. Give an annotation of the segments' build."
            )
    return found, "inferred from the annotation"


def without_human_bands(genes: pd.DataFrame) -> pd.DataFrame:
    """Another species' gene does not lie in the band of its human namesake."""
    lent = genes.cytoband.to_numpy(object) == _namesakes(genes.index, "hg38").cytoband.to_numpy(object)
    return genes if is_human(genes) else genes.assign(cytoband=genes.cytoband.mask(lent, ""))
