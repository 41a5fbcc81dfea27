"""Along the whole genome: peaks, arms, and the paper's scores."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from focalshift.columns import places_in
from focalshift.drivers.settings import SIGNIFICANT
from focalshift.errors import FocalshiftError
from focalshift.plot import findings
from focalshift.plot.colours import BAND, GAIN, GREEN, INK, KINDS, LOSS, MUTED, PALE_KINDS
from focalshift.plot.drawing import bare, boxes, inches, unsigned_ticks
from focalshift.plot.labels import ELBOW, call_out, write
from focalshift.plot.sheet import KEY_LINE, WIDE, Place, Sheet, new_sheet, size_of
from focalshift.plot.style import SMALL, styled, text_width
from focalshift.plot.wording import count, short
from focalshift.results.results import Results

LEFT, RIGHT = 0.68, 0.12
BINS = 1600
LABELLED = 25
# In a place lower than this many inches, peaks are named without their bands.
ROOMY = 4.5
# A panel lower than this has no room for a scale.
LOWEST_SCALE = 0.35
BOLD = {"weight": "bold"}
SIGNS = {"gain": 1, "loss": -1}
SCORES = {"focal": "focality", "recurr": "recurrence", "comb": "combined"}
UNTESTED = "The paper's scores rank genes and test nothing; large and fragile genes can lead by their size."


class Genome:
    """Chromosomes end to end, from 0 to 1."""

    def __init__(self, sizes: pd.Series) -> None:
        self.total = sizes.sum()
        self.ends = sizes.cumsum() / self.total
        self.starts = self.ends - sizes / self.total

    def place(self, chrom: pd.Series, position: pd.Series) -> np.ndarray:
        """NaN on a chromosome that is not drawn."""
        return np.append(self.starts, np.nan)[places_in(self.starts.index, chrom)] + position.to_numpy() / self.total

    def middles(self, rows: pd.DataFrame) -> np.ndarray:
        return self.place(rows.chrom, rows.start / 2 + rows.end / 2)

    def panel(self, sheet: Sheet, top: float, height: float, label: str) -> Axes:
        axes = sheet.panel(LEFT, top, sheet.width - LEFT - RIGHT, height, xlim=(0, 1), ylabel=label)
        bare(axes, "left")
        boxes(axes, self.starts[1::2], self.ends[1::2], 0, 1, BAND, transform=axes.get_xaxis_transform(), zorder=0)
        axes.axhline(0, color=INK, linewidth=0.4, clip_on=False)
        axes.yaxis.set_label_coords(-0.37 / inches(axes)[0], 0.5)
        return axes

    def name_chromosomes(self, axes: Axes) -> None:
        """Under the panel, leaving out a name that would touch the one before."""
        free, y = -1.0, -0.035 / inches(axes)[1]
        for chrom, middle in ((self.starts + self.ends) / 2).items():
            half = (text_width([chrom], SMALL) / 2 + 0.02) / inches(axes)[0]
            if middle - half > free:
                write(axes, middle, y, chrom, transform=axes.transAxes, ha="center", va="top", size=SMALL, color=MUTED)
                free = middle + half


@styled()
def copy_number_peaks(results: Results, *, ax: Place = None) -> Sheet:
    """How often each place is gained and lost, between the focal peaks of gain above and of loss below."""
    lesions, genome = findings.need(results, "lesions"), Genome(findings.chromosome_sizes(results))
    tumours = len(results.coverage.tumours("copy_number"))
    tested, peaks = "drivers" in results.tables and results.model("drivers") == "default", findings.shown_peaks(results)
    sides = {kind: peaks[peaks.kind == kind] for kind in KINDS}
    low = ax is not None and size_of(ax)[1] < ROOMY
    labels = {
        kind: [_peak_label(peak, low) for peak in rows.head(LABELLED).itertuples()] for kind, rows in sides.items()
    }
    margins = {kind: text_width([label["text"] for label in labels[kind]], SMALL) + ELBOW for kind in KINDS}
    margins = {kind: margins[kind] + 0.12 if labels[kind] else 0 for kind in KINDS}
    heights = {kind: 0.88 * bool(labels[kind]) for kind in KINDS}
    note = "? The peak's target is uncertain, and this is its likeliest gene." * bool((peaks.targets == "").any())
    caption = f"The share of {count(tumours, 'tumour')} with a gain (up) or a loss (down), broad or focal."
    if len(peaks):
        caption += " Stems are the focal peaks that are significant or have a called target; the strongest of each "
        caption += "kind are named, and their height is the log Bayes factor (BF), on a square-root scale."
    elif tested:
        caption += " No focal peak is significant."
    panels = sum(heights.values()) + 1.15
    height = panels + sum(margins.values()) + 0.55
    sheet = new_sheet(results, WIDE, height, "Gains and losses along the genome", caption, ax, note)
    stretch = 1 + sheet.spare / panels
    middle = 0.35 + margins["gain"] + stretch * heights["gain"]
    axes = genome.panel(sheet, middle, 1.15 * stretch, "Tumours" if low else "Tumours with\nloss or gain")
    positions = (np.arange(BINS) + 0.5) / BINS
    for kind, sign in SIGNS.items():
        rows = lesions[lesions.kind == kind]
        carriers = findings.n_covering(
            genome.place(rows.chrom, rows.start), genome.place(rows.chrom, rows.end), positions
        )
        axes.fill_between(positions, sign * 100 * carriers / tumours, color=KINDS[kind], alpha=0.75, linewidth=0)
    axes.locator_params("y", nbins=max(int(5 * stretch), 2))
    if inches(axes)[1] < 2 * LOWEST_SCALE:
        reach = min(np.ceil(np.abs(axes.get_ylim()).max() / 10) * 10, 100)
        axes.set_yticks([-reach, 0, reach])
    unsigned_ticks(axes, "%")
    genome.name_chromosomes(axes)
    for kind, top in ("gain", 0.23 + margins["gain"]), ("loss", middle + 1.15 * stretch + 0.25):
        if labels[kind]:
            axes = genome.panel(sheet, top, 0.88 * stretch, "log BF" if low else f"Peaks of {kind}\n(log Bayes factor)")
            _stems(axes, genome.middles(sides[kind]), sides[kind].log_bayes_factor, labels[kind], kind)
            if inches(axes)[1] < LOWEST_SCALE:
                bare(axes)
                axes.set_ylabel("")
    return sheet


def _peak_label(peak: Any, brief: bool) -> dict[str, Any]:
    band = "" if brief else peak.cytoband
    if peak.targets:
        return {"text": f"{short(peak.targets.replace(',', ', '))}  {band}".strip(), "weight": "bold"}
    return {"text": f"{short(peak.leader)}?  {band}".strip(), "color": MUTED}


def _stems(axes: Axes, x: np.ndarray, heights: pd.Series, labels: list[dict[str, Any]], kind: str) -> None:
    """On a square-root scale, so that one towering peak does not flatten the rest."""
    y, reach = np.sqrt(heights.clip(lower=0).to_numpy()), np.sqrt(max(heights.max(), 10)) * 1.08
    axes.vlines(x, 0, y, KINDS[kind], linewidth=0.9)
    axes.plot(x, y, "o", color=KINDS[kind], markersize=2, clip_on=False)
    ticks = [0]
    for tick in (10**power * step for power in range(7) for step in (1, 3)):
        if np.sqrt(ticks[-1]) + reach * 0.15 / inches(axes)[1] < np.sqrt(tick) < reach:
            ticks.append(tick)
    axes.set_yticks(np.sqrt(ticks), [f"{tick:,}" for tick in ticks])
    axes.set_ylim(*(0, reach)[:: SIGNS[kind]])
    call_out(axes, x, y, labels, "top" if kind == "gain" else "bottom")


@styled()
def copy_number_scores(
    results: Results, score: Literal["focal", "recurr", "comb"] = "focal", *, ax: Place = None
) -> Sheet:
    """MutComFocal's focality, recurrence or combined score of gains and of deletions (its Figure 2)."""
    if score not in SCORES:
        raise FocalshiftError(f"score is {score!r}; choose from {', '.join(SCORES)}.")
    tracks = {f"amp_{score}": ("Gains", GAIN), f"del_{score}": ("Deletions", LOSS)}
    return _score_tracks(results, tracks, f"MutComFocal {SCORES[score]} scores", "gains or losses on the autosomes", ax)


@styled()
def integrated_scores(results: Results, *, ax: Place = None) -> Sheet:
    """MutComFocal's mutation score, alone and integrated with gains and with deletions (its Figure 3)."""
    tracks = {"mut": ("Mutations", GREEN), "amp_mut": ("With gains", GAIN), "del_mut": ("With deletions", LOSS)}
    return _score_tracks(
        results, tracks, "MutComFocal mutation scores", "protein-changing mutations on the autosomes", ax
    )


def _score_tracks(results: Results, tracks: dict[str, tuple[str, str]], title: str, needs: str, ax: Place) -> Sheet:
    scores = findings.need(results, "mutcomfocal")
    tracks = {name: look for name, look in tracks.items() if scores[name].any()}
    if not tracks:
        raise findings.NothingToDrawError(needs)
    genome = Genome(findings.chromosome_sizes(results).drop("X", errors="ignore"))
    genes = pd.Index(scores.gene)
    x = genome.middles(results.cohort_genes)[pd.Index(results.cohort_genes.gene).get_indexer(genes)]
    leaders = {name: results.regions[results.regions.score == name].head(LABELLED) for name in tracks}
    labels = {
        name: [f"{short(row.leader)}  {row.cytoband * (ax is None)}".strip() for row in rows.itertuples()]
        for name, rows in leaders.items()
    }
    margins = {name: text_width(labels[name], SMALL) + ELBOW for name in tracks}
    caption = "Each gene's score, which sums to 100% over the autosomes, with the leader of each top region"
    height = sum(margins.values()) + 1.2 * len(tracks) + 0.28
    sheet = new_sheet(results, WIDE, height, title, f"{caption}; the best three are bold.", ax, UNTESTED)
    top, height = 0.3, 0.95 + sheet.spare / len(tracks)
    for name, (label, colour) in tracks.items():
        axes = genome.panel(sheet, top + margins[name], height, f"{label}\n(score, %)")
        values = 100 * scores[name].to_numpy()
        seen = np.flatnonzero((values > values.max() / 500) & ~np.isnan(x))
        seen = seen[np.argsort(-values[seen], kind="stable")]
        tallest = seen[np.unique((x[seen] * BINS).astype(int), return_index=True)[1]]
        boxes(axes, x[tallest] - 0.55 / BINS, x[tallest] + 0.55 / BINS, 0, values[tallest], colour)
        named = genes.get_indexer(leaders[name].leader)
        axes.plot(x[named], values[named], "o", color=colour, markersize=2, clip_on=False)
        axes.set_ylim(0, 1.06 * values.max())
        axes.locator_params("y", nbins=max(int(4.5 * height), 1))
        looks = [{"text": text} | (BOLD if at < 3 else {}) for at, text in enumerate(labels[name])]
        call_out(axes, x[named], values[named], looks, "top")
        genome.name_chromosomes(axes)
        top += margins[name] + height + 0.25
    return sheet


@styled()
def arm_events(results: Results, *, ax: Place = None) -> Sheet:
    """How often each chromosome arm is gained and lost."""
    arms, tumours = findings.need(results, "arms"), len(results.coverage.tumours("copy_number"))
    names = pd.Index(arms.arm.unique())
    caption = f"The share of {count(tumours, 'tumour')} in which over half of an arm's genes are gained (up) or lost "
    caption += "(down). Strong colours mark arms that are altered more often than the tumours' other arms."
    sheet = new_sheet(results, WIDE, 2.4, "Chromosome arms", caption, ax)
    axes = sheet.within(
        LEFT,
        0.52 + KEY_LINE * (sheet.width < 4.6),
        RIGHT,
        0.38,
        xlim=(-0.7, len(names) - 0.3),
        ylabel="Tumours with loss or gain",
    )
    key = {}
    for kind, sign in SIGNS.items():
        for passes, palette in (True, KINDS), (False, PALE_KINDS):
            rows = arms[(arms.kind == kind) & ((arms.q_value < SIGNIFICANT) == passes)]
            x = names.get_indexer(rows.arm)
            boxes(axes, x - 0.4, x + 0.4, 0, sign * 100 * rows.frequency, palette[kind])
            key[f"{kind.capitalize()}, q {'<' if passes else '≥'} {SIGNIFICANT}"] = palette[kind]
    reach = 105 * max(arms.frequency.max(), 0.05)
    axes.set_ylim(-reach, reach)
    axes.axhline(0, color=INK, linewidth=0.4)
    bare(axes, "left")
    unsigned_ticks(axes, "%")
    named = np.argsort(-arms.groupby("arm").frequency.max()[names].to_numpy(), kind="stable")
    call_out(axes, named, np.zeros(len(names)), [{"text": name} for name in names[named]], "bottom")
    sheet.key(LEFT, 0.32, key)
    return sheet
