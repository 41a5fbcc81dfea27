import io
import subprocess
import sys
from itertools import combinations, product
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pdf import RendererPdf
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.text import Text

import focalshift
from focalshift import FocalshiftError, plot
from focalshift.plot.figures.tracks import categories
from focalshift.plot.labels import ABOVE, ALONG, Label, spread
from focalshift.plot.style import styled
from focalshift.report.figures import wanted
from focalshift.shift.tables import from_rows

FIGURES = [name for name in plot.__all__ if name != "panels"]
BY_GENE = [plot.lollipop, plot.lesion_pileup, plot.circle_map, plot.shift_distribution]


def draw_all(results):
    drawn = [(figure.draw.__name__, figure.drawn(results)) for figure in wanted(results)]
    return [(kind, *found) for kind, found in drawn if found]


def saved(figure, kind):
    file = io.BytesIO()
    figure.savefig(file, format=kind)
    return file.getvalue()


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def collisions(figure, monkeypatch, within=None):
    """Pairs of drawn labels that overlap, and labels that leave the figure."""
    drawn = []

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            drawn.append((text.get_text(), text.get_window_extent(renderer).padded(-0.5)))

    with monkeypatch.context() as patch:
        for kind in Text, Label:
            patch.setattr(kind, "draw", record)
        figure.savefig(io.BytesIO(), format="raw", dpi=figure.dpi)
    outside = [
        name for name, box in drawn if not all((within or figure.bbox).contains(*corner) for corner in box.get_points())
    ]
    return outside + [(a, b) for (a, first), (b, second) in combinations(drawn, 2) if first.overlaps(second)]


@pytest.fixture(scope="module")
def checked(results):
    """With the tables of cross-validation and of a sweep, in which two events end at one height."""
    methods, events = ["shift", "supervised_shift", "svm_all_genes"], ["TP53", "NFE2L2+KEAP1"]
    folds = [
        {"event": event, "method": method, "auroc": 0.8, "auroc_sd": 0.1} for event in events for method in methods
    ]
    sizes = {"n_targets": 5, "n_regulators": 5}
    sweep = [{"event": event, "k": k, "crude_m_sep": len(k), **sizes} for event in events for k in ("0", "1", "all")]
    tables = {"shift_validation": from_rows("shift_validation", folds), "shift_sweep": from_rows("shift_sweep", sweep)}
    return focalshift.Results(results.tables | tables, results.record)


def test_every_figure_is_drawn_and_no_labels_collide(checked, monkeypatch):
    figures = list(draw_all(checked))
    assert {kind for kind, _, _ in figures} == set(FIGURES)
    for kind, subject, figure in figures:
        assert isinstance(figure, Figure)
        assert not collisions(figure, monkeypatch), (kind, subject)


def test_the_collision_check_can_fail(results, monkeypatch):
    figure = plot.arm_events(results)
    figure.write(0.1, 0.08, "over the title")
    assert collisions(figure, monkeypatch)


@pytest.mark.parametrize("seed", range(20))
def test_spread_keeps_labels_in_order_apart_and_inside(seed):
    random = np.random.default_rng(seed)
    wished, sizes = random.beta(0.3, 0.3, 30), random.uniform(0.01, 0.03, 30)
    order = np.argsort(wished, kind="stable")
    placed, half = spread(wished, sizes)[order], sizes[order] / 2
    edges = np.concatenate([[0], np.column_stack([placed - half, placed + half]).ravel(), [1]])
    assert (np.diff(edges) > -1e-12).all()


@pytest.mark.parametrize("kind", ["svg", "pdf", "png"])
def test_a_label_is_where_matplotlib_would_put_it(kind, monkeypatch):
    places = []
    for renderer in RendererSVG, RendererPdf, RendererAgg:
        monkeypatch.setattr(renderer, "draw_text", lambda _, __, x, y, *more, **named: places.append((x, y)))
    with styled():
        figure = Figure()
        for ha, va, rotation in product(ALONG, ABOVE, [0, 90]):
            look = {"ha": ha, "va": va, "rotation": rotation, "rotation_mode": "anchor", "clip_on": False}
            for text in Text, Label:
                figure.add_artist(text(0.4, 0.3, "FAT1 gain", **look))
        figure.savefig(io.BytesIO(), format=kind, dpi=72)
    assert len(places) == 60
    assert np.array(places[::2]) == pytest.approx(np.array(places[1::2]), abs=2 if kind == "png" else 0.3)


def test_spread_leaves_alone_what_is_apart():
    assert spread([0.8, 0.2, 0.5, 0.5], 0.1) == pytest.approx([0.8, 0.2, 0.45, 0.55])


def test_saved_figures_have_editable_text_and_say_that_they_are_simulated(folder):
    svgs = sorted(folder.glob("figures/*.svg"))
    assert len(svgs) > 15
    for path in svgs:
        assert "Simulated cohort" in texts_of(path.read_bytes())
        pdf = path.with_suffix(".pdf").read_bytes()
        assert b"/FontFile2" in pdf
        assert b"/Type3" not in pdf
        assert b"CreationDate" not in pdf


@pytest.mark.parametrize("name", ["oncoprint", "activity_heatmap"])
def test_odd_names_stay_text(folder, odd_names, name):
    texts = texts_of((folder / f"figures/{name}.svg").read_bytes())
    assert {odd if len(odd) <= 22 else f"{odd[:21]}…" for odd in odd_names} <= set(texts)


def test_the_callers_style_neither_changes_a_figure_nor_is_changed(results, folder):
    with mpl.rc_context({"font.size": 30, "svg.fonttype": "path", "axes.grid": True}):
        before = mpl.rcParams.copy()
        figure = plot.oncoprint(results)
        assert saved(figure, "pdf") == (folder / "figures/oncoprint.pdf").read_bytes()
        assert saved(figure, "svg") == (folder / "figures/oncoprint.svg").read_bytes()
        assert dict.__eq__(mpl.rcParams, before)


def test_pyplot_is_not_imported():
    code = "import sys, focalshift.report.write; sys.exit('matplotlib.pyplot' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_oncoprint_keeps_unassayed_tumours_apart_and_out_of_the_shares(results):
    texts = texts_of(saved(plot.oncoprint(results, ["tp53"]), "svg"))
    mutations = results.cohort_mutations.query("gene == 'TP53' and effect != 'silent'")
    assert "Both assays (46) No copy number (1) Not sequenced (1)" in " ".join(texts)
    assert f"{mutations['sample'].nunique() / 47:.0%}" in texts


def test_an_uncertain_peak_says_so(results):
    leader, band = results.peaks.leader[0], results.peaks.cytoband[0]
    for targets, mark in (leader, "  "), ("", "?  "):
        peaks = results.peaks.head(1).assign(targets=targets, significant=True)
        changed = focalshift.Results(results.tables | {"peaks": peaks}, results.record)
        assert f"{leader}{mark}{band}" in texts_of(saved(plot.copy_number_peaks(changed), "svg"))
        assert ("uncertain" in plot.lesion_pileup(changed, leader).caption) == ("?" in mark)
        assert (peaks["name"][0] in texts_of(saved(plot.oncoprint(changed), "svg"))) == ("?" in mark)


def test_untestable_and_unconverged_are_counted_and_not_drawn_as_neutral(results, folder):
    untestable = results.shift[results.shift.call == "untestable"]
    texts = texts_of((folder / "figures/shift_waterfall.svg").read_bytes())
    assert f"Not drawn: {results.shift.z.isna().sum()} events whose direction could not be tested." in " ".join(texts)
    assert not set(untestable.event) & set(texts)
    with pytest.raises(FocalshiftError, match="could not: "):
        plot.shift_distribution(results, untestable.event.iloc[0])
    figure = plot.activity_heatmap(results)
    assert "did not converge in 1 tumour" in figure.caption
    assert list(np.flatnonzero(figure.axes[0].images[0].get_array().mask.all(axis=0))) == [47]


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_without_its_data_says_what_it_needs(results, name):
    tables = {key: results.tables[key] for key in ("cohort_samples", "cohort_genes")}
    draw = getattr(plot, name)
    with pytest.raises(FocalshiftError, match="This figure needs"):
        draw(focalshift.Results(tables, results.record | {"analyses": {}}), *["TP53"] * (draw in BY_GENE))


@pytest.mark.parametrize("draw", BY_GENE)
def test_a_mistyped_gene_gets_a_suggestion(results, draw):
    with pytest.raises(FocalshiftError, match=r"Did you mean .*NFE2L2"):
        draw(results, "NFE2L22")


def test_an_annotation_of_no_build_under_the_papers_model(inputs, annotation, monkeypatch):
    results = focalshift.find_drivers(segments=inputs["segments"], annotation=annotation, model="paper", threads=1)
    figures = {kind: figure for kind, _, figure in draw_all(results)}
    assert "no q-values" in figures["driver_ranking"].caption
    assert not {"qq_plot", "lollipop", "integrated_scores"} & set(figures)
    for kind, figure in figures.items():
        assert not collisions(figure, monkeypatch), kind


def test_hundreds_of_events_with_long_names(results, monkeypatch):
    event = results.shift[results.shift.call != "untestable"].head(1)
    shift = pd.concat([event] * 600, ignore_index=True).assign(m_sep=np.linspace(9, -9, 600))
    shift = shift.assign(event=[f"W{row}" * 9 for row in shift.index], call=np.where(shift.m_sep > 5, "gain", "none"))
    figure = plot.shift_waterfall(focalshift.Results(results.tables | {"shift": shift}, results.record))
    assert not collisions(figure, monkeypatch)


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_stays_inside_a_users_axes(checked, name, monkeypatch):
    figure = Figure(figsize=(6, 5))
    place = figure.add_axes((0.1, 0.1, 0.8, 0.8))
    draw = getattr(plot, name)
    subject = {plot.lesion_pileup: "CDKN2A"}.get(draw, "NFE2L2")
    drawn = draw(checked, *[subject] * (draw in BY_GENE), ax=place)
    assert drawn.caption.startswith("Simulated cohort")
    assert figure.axes == [place]
    assert not collisions(figure, monkeypatch, place.bbox.padded(2))


def test_panels_and_subfigures_compose(results, monkeypatch):
    figure, places = plot.panels("aa;bc", height=7)
    plot.oncoprint(results, most=8, groups="arm", tracks=["arm"], ax=places["a"])
    plot.lollipop(results, "TP53", ax=places["b"])
    plot.survival_curves(results, ax=places["c"])
    assert not collisions(figure, monkeypatch)
    assert {"a", "b", "c", "Mutations in TP53", "(24)"} <= set(texts_of(saved(figure, "svg")))
    left, right = Figure(figsize=(8, 3.5)).subfigures(1, 2)
    drawn = plot.lollipop(results, "TP53", ax=right)
    assert not left.axes
    assert "p53, DNA-binding domain" in texts_of(saved(drawn, "svg"))


def test_a_place_that_will_not_do_says_why(results):
    figure = Figure(figsize=(2, 1))
    with pytest.raises(FocalshiftError, match="larger axes"):
        plot.oncoprint(results, ax=figure.subplots())
    with pytest.raises(FocalshiftError, match="one matplotlib Axes"):
        plot.oncoprint(results, ax=figure.subplots(2))
    with pytest.raises(FocalshiftError, match="Did you mean arm"):
        plot.oncoprint(results, tracks="arms")
    with pytest.raises(FocalshiftError, match="Index the table by tumour"):
        plot.oncoprint(results, groups=pd.Series(["A", "B"]))


def test_tracks_cut_numbers_into_quarters_and_pool_rare_names():
    ages = categories(pd.Series([*range(40, 80), np.nan]))
    assert list(ages.cat.categories) == ["40 to 49", "50 to 59", "60 to 69", "70 to 79", "Unknown"]
    sites = categories(pd.Series([*"abcdefgh" * 2, "i", "j", "", "unknown"]))
    assert sites.value_counts().to_dict() == dict.fromkeys([*"abcdefgh", "All others", "Unknown"], 2)


def test_the_peaks_shed_their_scales_in_a_low_panel(results, monkeypatch):
    figure, places = plot.panels("a", height=2.8)
    plot.copy_number_peaks(results, ax=places["a"])
    assert not collisions(figure, monkeypatch)
