"""Which figures a result gets."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from focalshift import plot
from focalshift.plot import findings
from focalshift.plot.sheet import Sheet
from focalshift.plot.style import styled
from focalshift.report.evidence import LIKELY
from focalshift.results.results import Results

OF_THE_COHORT = (
    plot.driver_ranking,
    plot.oncoprint,
    plot.copy_number_peaks,
    plot.arm_events,
    plot.pair_matrix,
    plot.pathway_frequencies,
    plot.shift_waterfall,
    plot.activity_heatmap,
    plot.copy_number_scores,
    plot.integrated_scores,
    plot.qq_plot,
    plot.mutsig_comparison,
    plot.impact_comparison,
    plot.cross_validation,
    plot.neighbourhood_sweep,
)
CANDIDATES = 20


@dataclass(frozen=True)
class Wanted:
    """A figure of the first of its `subjects` that can be drawn. An empty subject is the whole cohort."""

    draw: Callable[..., Sheet]
    subjects: Sequence[str] = ("",)

    def drawn(self, results: Results) -> tuple[str, Sheet] | None:
        for subject in self.subjects:
            with suppress(findings.NothingToDrawError):
                return subject, self.draw(results, *filter(None, [subject]))
        return None


@dataclass(frozen=True)
class Saved:
    """`subject` is the gene or event of a figure that has one. `width` is in inches."""

    name: str
    kind: str
    subject: str
    title: str
    caption: str
    width: float
    svg: bytes


def wanted(results: Results) -> list[Wanted]:
    """The page draws every gene's charts and saves them on request, so only the first gene's are files."""
    events, peaked = [], []
    mutated = [] if findings.has(results, "drivers") else findings.commonest_drivers(results)
    if findings.has(results, "shift"):
        shift = results.shift.dropna(subset="m_sep")
        called = shift[shift.get("call_pathway", shift.call).isin(["gain", "loss"])]
        events = [*called.event, *shift.event[:1]]
        mutated += list(called.gene[findings.among(called.gene, results.cohort_genes.gene)])
    if findings.has(results, "drivers"):
        genes = findings.leading(results, 5, CANDIDATES)
        mutated = peaked = list(genes.gene)
        if results.model("drivers") == "default":
            mutated = list(genes.gene[genes.mutation_probability >= LIKELY])
            peaked = list(findings.shown_peaks(results).leader)
    placed = findings.has(results, "cohort_mutations") and results.cohort_mutations.residue.notna().any()
    outcomes = ["survival"] * findings.has(results, "survival")
    columns = results.groups.column.unique() if findings.has(results, "groups") else []
    tools = results.agreement.tool.unique() if findings.has(results, "agreement") else []
    return [
        *map(Wanted, OF_THE_COHORT),
        *(Wanted(plot.forest_plot, [subject]) for subject in (*columns, *outcomes)),
        *(Wanted(plot.survival_curves) for _ in outcomes),
        *(Wanted(plot.peer_comparison, [tool]) for tool in tools),
        Wanted(plot.circle_map, events),
        Wanted(plot.lesion_pileup, peaked),
        Wanted(plot.lollipop, mutated if placed else []),
        Wanted(plot.shift_distribution, events),
    ]


def figure_tasks(results: Results, folder: Path, *, png: bool) -> list[Callable[[], Saved | None]]:
    """Each draws one figure, and writes it as PDF and SVG, and PNG if asked."""
    figures, formats = wanted(results), ["pdf", "svg", *["png"] * png]
    stems = [_stem(figure.draw.__name__, *figure.subjects[:1]).lower() for figure in figures]
    # Columns such as "ER+" and "ER-" would share a file.
    endings = [f"_{at}" * (stem in stems[:at]) for at, stem in enumerate(stems)]
    return [partial(_save, results, *each, folder, formats) for each in zip(figures, endings, strict=True)]


def _stem(*words: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "_", " ".join(words))[:60].strip("_")


@styled()
def _save(results: Results, figure: Wanted, ending: str, folder: Path, formats: list[str]) -> Saved | None:
    if not (drawn := figure.drawn(results)):
        return None
    (subject, sheet), kind = drawn, figure.draw.__name__
    name = _stem(kind, subject) + ending
    folder.mkdir(exist_ok=True)
    for suffix in formats:
        sheet.savefig(folder / f"{name}.{suffix}")
    return Saved(name, kind, subject, sheet.title, sheet.caption, sheet.width, (folder / f"{name}.svg").read_bytes())


def write_captions(figures: list[Saved], folder: Path) -> None:
    if figures:
        captions = (f"{figure.name}\n{figure.title}. {figure.caption}\n" for figure in figures)
        (folder / "captions.txt").write_text("\n".join(captions), encoding="utf-8")
