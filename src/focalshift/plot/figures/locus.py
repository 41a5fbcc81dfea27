"""One gene up close: the lesions around it, and the mutations along its protein."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from focalshift.errors import FocalshiftError
from focalshift.plot import colours, findings
from focalshift.plot.colours import GREY, INK, KINDS, MUTED, PALE
from focalshift.plot.drawing import bare, boxes, inches
from focalshift.plot.labels import ELBOW, call_out, room_for
from focalshift.plot.sheet import KEY_LINE, MARGIN, Place, Sheet, key_rows, new_sheet, size_of
from focalshift.plot.style import SMALL, styled, text_width
from focalshift.plot.wording import count, probability, short
from focalshift.results.results import Results

WIDTH, LEFT, RIGHT = 5.4, 0.6, 0.2
MEGABASE = 1_000_000
MOST_ROWS = 150
DEEPEST = 2.0
NAMED_RESIDUES = 10
# Half the height of a domain, in inches.
PROTEIN = 0.06
# In a place lower than this, names give way to the mutations.
ROOMY = 3.2


@styled()
def lesion_pileup(
    results: Results, gene: str, kind: Literal["gain", "loss"] | None = None, *, ax: Place = None
) -> Sheet:
    """The tumours with a focal gain or loss of a gene, over the genes of its locus. By default, its peak's kind."""
    lesions, locus = findings.need(results, "lesions"), findings.locus_of(results, gene)
    if kind not in (*KINDS, None):
        raise FocalshiftError(f"kind is {kind!r}; choose from gain, loss.")
    name, focal = short(locus.name), lesions[lesions.focal]
    hits = findings.overlapping(focal, locus.chrom, locus.start, locus.end)
    peak = _peak_of(results, locus.name, kind)
    chosen: str = kind or (peak.kind if peak is not None else max(KINDS, key=lambda one: (hits.kind == one).sum()))
    hits, focal = hits[hits.kind == chosen], focal[focal.kind == chosen]
    if hits.empty:
        raise findings.NothingToDrawError(f"a focal {kind or 'gain or loss'} of {name}, and no tumour has one")
    margin = np.clip(1.5 * (hits.end - hits.start).median(), MEGABASE, 5 * MEGABASE)
    start, end = max(locus.start - margin, 0), locus.end + margin
    tumours = hits.amplitude.abs().groupby(hits["sample"]).max().sort_values(ascending=False, kind="stable").index
    shown = tumours[findings.evenly(len(tumours), MOST_ROWS)]
    genes = findings.overlapping(results.cohort_genes, locus.chrom, start, end)
    note, candidates = _peak_note(peak)
    caption = f"Top: tumours with a focal {chosen} at each place. Middle: gains and losses in the "
    caption += f"{count(len(tumours), 'tumour')} with a focal {chosen} of {name}, one a row, strongest first"
    caption += f"{f' ({len(shown)} of them, evenly spaced)' * (len(shown) < len(tumours))}. Bottom: genes."
    height = float(np.clip(0.055 * len(shown), 0.6, 1.9))
    below = 1.3 + height + 0.48 + ELBOW + text_width([short(gene) for gene in genes.gene], SMALL)
    sheet = new_sheet(
        results, WIDTH, below + 0.05, f"Focal {chosen} at {name} {_band(locus)}".strip(), caption, ax, note
    )
    width, stretch = sheet.width - LEFT - RIGHT, 1 + sheet.spare / (height + 0.6)
    top, height = 0.7 + 0.6 * stretch, height * stretch
    limits = {"xlim": (start / MEGABASE, end / MEGABASE)}

    axes = sheet.panel(LEFT, 0.62, width, 0.6 * stretch, ylabel=f"Tumours with\nfocal {chosen}", **limits)
    _profile(axes, findings.overlapping(focal, locus.chrom, start, end), KINDS[chosen])
    build = findings.build_of(results)
    label = f"Chromosome {locus.chrom}, Mb" + f" ({build})" * bool(build)
    rows = sheet.panel(
        LEFT,
        top,
        width,
        height,
        ylabel=f"{len(shown)} of " * (len(shown) < len(tumours)) + count(len(tumours), "tumour"),
        **limits,
    )
    _tumour_rows(rows, findings.overlapping(lesions, locus.chrom, start, end), shown)
    for edge in locus.start, locus.end:
        for panel in axes, rows:
            panel.axvline(edge / MEGABASE, color=INK, linewidth=0.4, dashes=(3, 2))
    sheet.write(LEFT + width, top + height + 0.19, label, ha="right", size=SMALL)
    _gene_track(sheet.panel(LEFT, top + height + 0.33, width, 0.13, **limits), genes, locus, candidates)
    ticks = {-DEEPEST: f"≤\N{MINUS SIGN}{DEEPEST:g}", 0: "0", DEEPEST: f"≥{DEEPEST:g}"}
    sheet.colour_bar(LEFT + width - 0.9, 0.36, colours.diverging(DEEPEST), "log2 ratio", ticks)
    return sheet


def _band(locus: pd.Series) -> str:
    return f"({locus.cytoband})" if locus.cytoband else ""


def _peak_of(results: Results, gene: str, kind: str | None) -> pd.Series | None:
    if "drivers" not in results.tables or results.model("drivers") == "paper":
        return None
    peaks = results.peaks
    peaks = peaks[peaks.peak.isin(results.drivers.peak[results.drivers.gene == gene])]
    return next((peak for _, peak in peaks.iterrows() if kind in (peak.kind, None)), None)


def _peak_note(peak: pd.Series | None) -> tuple[str, list[str]]:
    if peak is None:
        return "", []
    likeliest = f"The peak's target is uncertain; the likeliest is {short(peak.leader)}"
    called = f"The peak's called target: {peak.targets.replace(',', ' and ')}."
    return (
        called if peak.targets else f"{likeliest} (probability {probability(peak.leader_probability)}).",
        peak.genes.split(","),
    )


def _profile(axes: Axes, lesions: pd.DataFrame, colour: str) -> None:
    positions = np.linspace(*axes.get_xlim(), 900)
    carriers = findings.n_covering(lesions.start, lesions.end, positions * MEGABASE)
    axes.fill_between(positions, carriers, color=colour, linewidth=0)
    axes.set_ylim(0, max(1.05 * carriers.max(), 1))
    axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    bare(axes, "left")


def _tumour_rows(axes: Axes, lesions: pd.DataFrame, tumours: pd.Index) -> None:
    lesions = lesions[lesions["sample"].isin(tumours)]
    scale = colours.diverging(DEEPEST)
    levels, row = lesions.amplitude.clip(-DEEPEST, DEEPEST).round(1).to_numpy(), tumours.get_indexer(lesions["sample"])
    start, end = lesions[["start", "end"]].to_numpy().T / MEGABASE
    for level in np.unique(levels):
        own = levels == level
        boxes(axes, start[own], end[own], row[own], row[own] + 1, scale.to_rgba(level))
    axes.set_ylim(len(tumours), 0)
    axes.ticklabel_format(axis="x", useOffset=False)
    bare(axes, "bottom")


def _gene_track(axes: Axes, genes: pd.DataFrame, locus: pd.Series, candidates: list[str]) -> None:
    """Where not all names fit, the gene's own comes first, then the peak's candidates, then the nearest."""
    genes = genes.assign(other=genes.gene != locus.name, outside=~genes.gene.isin(candidates))
    genes = genes.assign(distance=(genes.start - locus.start).abs()).sort_values(["other", "outside", "distance"])
    low, high = axes.get_xlim()
    left, right = (genes.start / MEGABASE).clip(lower=low), (genes.end / MEGABASE).clip(upper=high)
    bottom = np.where(genes.strand == "-", 0, 0.55)
    for chosen, colour in (genes.other, GREY), (~genes.other, INK):
        boxes(axes, left[chosen], right[chosen], bottom[chosen], bottom[chosen] + 0.45, colour, lw=0.3, ec=colour)
    axes.set_ylim(0, 1)
    bare(axes)
    labels = [
        {"text": short(row.gene), "style": "italic"}
        | ({"color": MUTED if row.outside else INK} if row.other else {"weight": "bold"})
        for row in genes.head(room_for(axes, "bottom") * 2 // 3).itertuples()
    ]
    call_out(axes, (left + right) / 2, bottom, labels, "bottom")


@styled()
def lollipop(results: Results, gene: str, *, ax: Place = None) -> Sheet:
    """The gene's mutations along its protein and its domains: truncating ones below it, the others above."""
    findings.need(results, "alterations")
    locus = findings.locus_of(results, gene)
    name, altered = short(locus.name), findings.alterations_of(results, [locus.name])
    placed = mutations = altered[altered.assay == "mutations"]
    if len(mutations):
        placed = findings.with_variants(results, mutations, ["residue"]).dropna(subset="residue")
    if placed.empty:
        raise findings.NothingToDrawError(f"mutations of {name} with a protein change, such as p.R175H")
    # A variant at a splice site may be written as if it were silent.
    splicing = placed.change.str.extract(r"(\D*\d+)")[0].fillna("") + " splice"
    placed = placed.assign(kind=placed.state, change=placed.change.where(placed.effect != "splice", splicing))
    sites = placed.groupby(["residue", "kind"]).agg(tumours=("sample", "nunique"), label=("change", _site_name))
    sites = sites.reset_index().astype({"residue": int}).sort_values("tumours", ascending=False, kind="stable")
    sites["y"] = np.where(sites.kind == "truncating", -1, 1) * sites.tumours
    recurrent = sites if len(sites) <= NAMED_RESIDUES else sites[sites.tumours > 1].head(NAMED_RESIDUES)
    named = {"top": recurrent[recurrent.y > 0], "bottom": recurrent[recurrent.y < 0]}
    sequenced = results.coverage.n_assayed("mutations", [locus.name]).item()
    length = max(locus.coding_length // 3 - 1, sites.residue.max())
    note = f"Mutated in {mutations['sample'].nunique():,} of {count(sequenced, 'tumour')} sequenced for it."
    if unplaced := len(mutations) - len(placed):
        note += f" Not drawn: {count(unplaced, 'mutation')} without a residue."
    caption = f"Protein-changing mutations of {name} by residue, with truncating ones below the protein."
    domains = findings.domains_of([locus.name])
    domains = domains[domains.start < length]
    width, height = (WIDTH, np.inf) if ax is None else size_of(ax)
    longest = 60 if height > ROOMY else int(10 * width) - 8
    key = {short(name, longest): colour for name, colour in _domain_colours(domains).items()}
    lines = KEY_LINE * key_rows(key, width - 2 * MARGIN) * bool(key)
    named = named if height > ROOMY else {"top": named["top"], "bottom": named["bottom"][named["bottom"].tumours > 5]}
    above, below = (text_width(list(rows.label), SMALL) + ELBOW if len(rows) else 0 for rows in named.values())
    sheet = new_sheet(results, WIDTH, above + below + lines + 2.4, f"Mutations in {name}", caption, ax, note)
    limits = (-0.01 * length, 1.01 * length)
    axes = sheet.within(
        LEFT, 0.52 + above, RIGHT, below + lines + 0.45, xlim=limits, xlabel="Residue", ylabel="Tumours"
    )
    heads = _sticks(axes, sites, length, domains)
    if key:
        sheet.key(2 * MARGIN, sheet.height - lines - 0.03, key)
    axes.spines["bottom"].set_position(("outward", 72 * below + 2))
    side: Any
    for side, rows in named.items():
        call_out(axes, rows.residue, heads[rows.index], [{"text": label} for label in rows.label], side)
    drawn = {kind.capitalize(): colour for kind, colour in colours.MUTATIONS.items() if (sites.kind == kind).any()}
    sheet.key(LEFT, 0.32, drawn)
    return sheet


def _site_name(changes: pd.Series) -> str:
    """R175H where all agree, and otherwise R175."""
    names = sorted({change.removeprefix("p.") for change in changes})
    site = re.match(r"\D*\d+", names[0])
    return short(site[0] if site and len(names) > 1 else names[0], 14)


def _domain_colours(domains: pd.DataFrame) -> dict[str, str]:
    """The longest kinds of domain, in the order in which they come."""
    longest = (domains.end - domains.start).groupby(domains.domain).sum().nlargest(len(colours.DOMAINS)).index
    return dict(zip(domains.domain[domains.domain.isin(longest)].unique(), colours.DOMAINS, strict=False))


def _sticks(axes: Axes, sites: pd.DataFrame, length: int, domains: pd.DataFrame) -> pd.Series:
    """Counts start at the protein's edges. Returns where each site's head is."""
    low, high = min(sites.y.min(), 0), max(sites.y.max(), 1)
    half = (high - low) * PROTEIN / max(inches(axes)[1] - 4 * PROTEIN, PROTEIN)
    heads = sites.y + np.sign(sites.y) * half
    axes.set_ylim(low - 2 * half, high + 2 * half)
    axes.vlines(sites.residue, 0, heads, GREY, linewidth=0.5, zorder=1)
    boxes(axes, 1, length, -0.6 * half, 0.6 * half, PALE, zorder=2, ec=GREY, lw=0.4)
    for colour, rows in domains.groupby(domains.domain.map(_domain_colours(domains)).fillna(GREY)):
        boxes(axes, rows.start, rows.end.clip(upper=length), -half, half, colour, zorder=2.5, ec=MUTED, lw=0.3)
    for kind, colour in colours.MUTATIONS.items():
        own = sites.kind == kind
        axes.plot(sites.residue[own], heads[own], "o", color=colour, markersize=3.8, mec="white", mew=0.3, zorder=3)
    ticks = np.array(MaxNLocator(max(int(4 * inches(axes)[1]), 2), integer=True).tick_values(low, high))
    ticks = ticks[(low <= ticks) & (ticks <= high)]
    axes.set_yticks(ticks + np.sign(ticks) * half, [f"{abs(tick):,.0f}" for tick in ticks])
    return heads
