"""BED and bedGraph tracks for IGV. Their starts count from 0; the tables' count from 1.

Rows stop at the chromosome's end, since a browser may refuse a whole track for one that passes it.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb

from focalshift.plot import colours, findings
from focalshift.plot.wording import printable
from focalshift.results.results import Results

# Frequencies are read at the middle of bins this wide, which bounds a track whatever the cohort's size.
BIN = 10_000
SPAN = ["start", "end"]
# Edges, and the value between each and the next.
Steps = tuple[np.ndarray, np.ndarray]
SCORES = {"amp_comb": "gain", "del_comb": "loss"}


def write_tracks(results: Results, folder: Path) -> None:
    """Every track that has something to show."""
    if "drivers" not in results.tables:
        return
    genes = findings.called_genes(results)[["gene", "role"]].merge(results.cohort_genes, on="gene")
    unproven = results.drivers.q_value.isna().all()
    label = "Leading genes, without q-values" if unproven else "Significant genes"
    _bed(results, folder / "drivers.bed", label, genes, genes.gene, genes.role.map(colours.ROLES))
    if results.model("drivers") == "default":
        peaks = findings.shown_peaks(results)
        names = peaks.targets.where(peaks.targets != "", peaks.leader + "?")
        _bed(results, folder / "peaks.bed", "Focal peaks", peaks, names, peaks.kind.map(colours.KINDS))
    regions = results.regions[results.regions.score.isin(SCORES)]
    shades = regions.score.map(SCORES).map(colours.KINDS)
    _bed(results, folder / "regions.bed", "MutComFocal regions", regions, regions.leader, shades)
    tumours = len(results.coverage.tumours("copy_number"))
    scores = results.cohort_genes.merge(results.mutcomfocal[["gene", *SCORES]], on="gene")
    for score, kind in SCORES.items():
        lesions = results.lesions.loc[results.lesions.kind == kind, ["chrom", *SPAN]]
        steps = {chrom: _frequency(tumours, *rows.to_numpy().T) for chrom, rows in lesions.groupby("chrom")[SPAN]}
        _bed_graph(results, folder / f"{kind}_frequency.bedGraph", f"Share of tumours with {kind}", steps, kind)
        steps = {chrom: _highest(*rows.to_numpy().T) for chrom, rows in scores.groupby("chrom")[[*SPAN, score]]}
        _bed_graph(results, folder / f"{score}.bedGraph", f"MutComFocal {score}", steps, kind)


def _frequency(tumours: int, starts: np.ndarray, ends: np.ndarray) -> Steps:
    """At each bin's middle. Only the bins in which the count can change are looked at."""
    first_covered, first_beyond = ((edge + BIN // 2 - 1) // BIN for edge in (starts, ends + 1))
    edges = np.union1d(first_covered, first_beyond) * BIN
    return edges, findings.n_covering(starts, ends, edges[:-1] + BIN // 2) / tumours


def _highest(starts: np.ndarray, ends: np.ndarray, scores: np.ndarray) -> Steps:
    """Genes overlap and a bedGraph's rows may not, so each stretch takes its best gene's score."""
    edges = np.union1d(starts - 1, ends)
    values, (firsts, lasts) = np.zeros(len(edges) - 1), np.searchsorted(edges, [starts - 1, ends])
    for gene in np.argsort(scores):
        values[firsts[gene] : lasts[gene]] = scores[gene]
    return edges, values


def _bed(results: Results, path: Path, label: str, rows: pd.DataFrame, names: pd.Series, shades: pd.Series) -> None:
    ends = np.fmin(rows.end.to_numpy(), findings.chromosome_ends(results).reindex(rows.chrom).to_numpy()).astype(
        np.int64
    )
    lines = [
        f"chr{chrom}\t{start}\t{end}\t{printable(name).replace(' ', '_')}\t0\t.\t{start}\t{end}\t{_rgb(shade)}"
        for chrom, start, end, name, shade in sorted(zip(rows.chrom, rows.start - 1, ends, names, shades, strict=True))
        if start < end
    ]
    _write(results, path, label, "itemRgb=On", lines)


def _bed_graph(results: Results, path: Path, label: str, steps: dict[str, Steps], kind: str) -> None:
    lines, ends = [], findings.chromosome_ends(results)
    for chrom, (edges, values) in steps.items():
        bounds = np.fmin(edges, ends.get(chrom, np.inf)).astype(np.int64).tolist()
        rows = zip(bounds, bounds[1:], values.tolist(), strict=False)
        lines += [f"chr{chrom}\t{start}\t{end}\t{value:.4g}" for start, end, value in rows if value > 0 and start < end]
    _write(results, path, label, f"type=bedGraph color={_rgb(colours.KINDS[kind])}", lines)


def _rgb(colour: str) -> str:
    return ",".join(str(round(255 * part)) for part in to_rgb(colour))


def _write(results: Results, path: Path, label: str, attributes: str, lines: list[str]) -> None:
    if lines:
        label += " (simulated)" * results.record["simulated"]
        build = findings.build_of(results)
        header = f'track name="{label}" {attributes}' + f" db={build}" * bool(build)
        path.write_text("\n".join([header, *lines, ""]), encoding="utf-8", newline="\n")
