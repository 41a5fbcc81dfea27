"""Every alteration and count is the same in the ranking, the shift, the oncoprint, the page and the exports."""

import numpy as np
import pandas as pd
import pytest

import focalshift
from focalshift import plot
from focalshift.cohort.coverage import ASSAY_OF_KIND
from focalshift.export.write import write_exports
from focalshift.plot import colours
from focalshift.plot.wording import percent

expect = pytest.importorskip("playwright.sync_api").expect
COUNTS = {"mutation": "n_mutated", "amplification": "n_amplified", "deletion": "n_deleted", "fusion": "n_fused"}
EVENTS = {"": "mutation", "amp": "amplification", "del": "deletion", "fusion": "fusion"}
OFF_PANEL, ON_PANEL = "NFE2L2", 20


def mixed(inputs, folder):
    """The last tumours have a panel that lacks NFE2L2, under ids that are longer than their names."""
    mutations = inputs["mutations"]
    names = sorted(name for name in mutations.Tumor_Sample_Barcode.unique() if name.startswith("SIM"))[-ON_PANEL:]
    genes = sorted({"TP53", "CDKN2A", "KRAS", "MYC", *mutations.Hugo_Symbol[:300]} - {OFF_PANEL})
    (folder / "small.txt").write_text("\n".join(genes))
    everyone = sorted({*mutations.Tumor_Sample_Barcode, *inputs["segments"].Sample})
    sheet = pd.DataFrame({"sample": everyone, "panel": np.where(np.isin(everyone, names), "small", "WES")})
    mutations = mutations[~mutations.Tumor_Sample_Barcode.isin(names) | mutations.Hugo_Symbol.isin(genes)]
    return inputs | {"mutations": mutations, "samples": sheet, "panel": folder / "small.txt"}


@pytest.fixture(scope="module", params=["mixed panels", "lung_msk_2017", "LUSC"])
def cohort(request, inputs, tmp_path_factory):
    if request.param == "mixed panels":
        given = mixed(inputs, tmp_path_factory.mktemp("panel"))
    elif request.param == "LUSC":
        folder = request.getfixturevalue("public_data") / "cohorts/LUSC"
        names = {"segments": "segments.seg.gz", "mutations": "mutations.maf.gz", "expression": "expression.tsv.gz"}
        given = {kind: folder / name for kind, name in names.items()} | {"genes": ["PTEN", "PTEN:del", "PIK3CA:amp"]}
    else:
        given = {"study": request.getfixturevalue("public_data") / "studies/lung_msk_2017.tar.gz"}
    results = focalshift.run(**given, resamples=0, threads=1)
    if request.param == "mixed panels":
        assert results.drivers.set_index("gene").n_assayed[OFF_PANEL] == 47 - ON_PANEL
    return results


def carriers(results, gene, kinds):
    rows = results.alterations
    return set(rows["sample"][(rows.gene == gene) & rows.kind.isin(kinds)])


def leading(results):
    """The first genes, the least assayed of the significant ones, and the most fused."""
    genes = results.drivers[results.drivers.q_value < 0.05].set_index("gene")
    return genes.loc[
        list(dict.fromkeys([*genes.index[:2], *genes.n_assayed.nsmallest(1).index, *genes.n_fused.nlargest(1).index]))
    ]


def test_the_ranking_and_the_shift(cohort):
    drivers = cohort.drivers.set_index("gene")
    for kind, column in COUNTS.items():
        counted = cohort.alterations[cohort.alterations.kind == kind].groupby("gene")["sample"].nunique()
        assert drivers[column].fillna(0).astype(int).equals(counted.reindex(drivers.index, fill_value=0))
    sequenced, fused = (cohort.coverage.n_assayed(assay, drivers.index) for assay in ("mutations", "fusions"))
    assert (drivers.n_assayed == sequenced.where(sequenced > 0, fused)).all()
    compared = cohort.tables.get("shift_samples", pd.DataFrame(columns=["gene", "event"]))
    assert len(compared) or not cohort.cohort_samples.has_expression.any()
    expressed = set(cohort.cohort_samples["sample"][cohort.cohort_samples.has_expression])
    for (gene, event), rows in compared.groupby(["gene", "event"]):
        kind, controls = EVENTS[event.partition(":")[2]], list(rows["sample"][rows.group == "control"])
        assert set(rows["sample"][rows.altered]) == carriers(cohort, gene, [kind]) & expressed, event
        assert carriers(cohort, gene, [kind]).isdisjoint(controls), event
        assert cohort.coverage.assayed(ASSAY_OF_KIND[kind], [gene])[controls].all(axis=None), event


def test_the_oncoprint(cohort):
    """One group a kind of tumour shows, from the drawing alone, which tumours are drawn as altered."""
    everyone = cohort.coverage.samples.index
    for gene, row in leading(cohort).iterrows():
        for assay in "mutations", "copy_number", "fusions":
            found = carriers(cohort, gene, [kind for kind, own in ASSAY_OF_KIND.items() if own == assay])
            if not found:
                continue
            altered = pd.Series(np.where(everyone.isin(found), "a", "b"), everyone, name="altered")
            figure = plot.oncoprint(cohort, [gene], tracks=altered, burden=False)
            cells, *_, track = figure.axes
            patches = [patch for patch in cells.patches if (patch.get_gid() or "").startswith(assay)]
            points = np.column_stack([np.linspace(0, 1, 20_011)[1:-1], np.zeros(20_009)])
            drawn = np.any([patch.get_path().contains_points(points) for patch in patches], axis=0)
            assert (drawn == track.patches[0].get_path().contains_points(points)).all(), (gene, assay)
        assert cells.texts[1].get_text() == percent(row.n_mutated / row.n_assayed)
        faces = [patch.get_facecolor() for patch in cells.patches if not patch.get_gid()]
        if row.n_assayed < len(cohort.coverage.tumours("mutations")):
            assert len(set(faces)) > 1, f"{gene} is drawn as {colours.PALE} where it was not assayed"


def same(shown, rows, column, field):
    """A downloaded table has a line for each of these alterations."""
    assert sorted(name.lstrip("'") for name in shown[column]) == sorted(rows[field])
    for name, text in zip(shown[column], shown.Alteration, strict=True):
        assert any(change in text for change in rows.change[rows[field] == name.lstrip("'")])
    if "call" in rows:
        assert shown.Call.value_counts().to_dict() == rows.call.replace("unknown", "undecided").value_counts().to_dict()


def test_the_page(cohort, visit, written):
    folder, rows = written(cohort), cohort.alterations
    page = visit(folder)
    for gene, row in leading(cohort).iterrows():
        summary = page.go("summary").locator("#leading tr", has=page.get_by_role("link", name=gene, exact=True))
        expect(summary.locator("[data-kind=mutation]")).to_have_attribute(
            "title", f"{row.n_mutated:.0f} of {row.n_assayed:.0f}"
        )
        view = page.go("gene", gene)
        expect(view).to_contain_text(f"Mutated in {row.n_mutated:.0f} of {row.n_assayed:.0f} tumours assayed")
        expect(view).to_contain_text(f"Amplified in {row.n_amplified:.0f} and deleted in {row.n_deleted:.0f} of")
        same(page.table("tumours"), rows[rows.gene == gene], "Patient", "sample")
        sample = rows["sample"][rows.gene == gene].iloc[-1]
        page.go("patient", sample)
        same(page.table("alterations"), rows[rows["sample"] == sample], "Gene", "gene")
    off = ~cohort.coverage.assayed("mutations", [gene := leading(cohort).n_assayed.idxmin()]).loc[gene]
    for sample in cohort.coverage.tumours("mutations").intersection(off.index[off])[:1]:
        expect(page.go("patient", sample).locator(".lede", has_text="off its panel")).to_contain_text(gene)


def test_the_exports(cohort, tmp_path):
    write_exports(cohort, folder := tmp_path / "exports")
    rows, ids = cohort.alterations, cohort.cohort_samples.set_index("sample").sample_id
    sheet = pd.read_excel(folder / "results.xlsx", "alterations")
    named = ["sample", "gene", "change"]
    assert sheet[named].to_numpy().tolist() == rows[rows.call == "driver"][named].to_numpy().tolist()
    labels = {"Putative_Driver": "driver", "Putative_Passenger": "passenger", "Unknown": "unknown"}
    for assay, column in ("mutations", "Tumor_Sample_Barcode"), ("copy_number", "SAMPLE_ID"):
        file = pd.read_csv(folder / f"cbioportal_{assay}.txt", sep="\t", keep_default_na=False)
        own = rows[
            (rows.kind.map(ASSAY_OF_KIND) == assay) & rows.gene.isin([*file.Hugo_Symbol, *leading(cohort).index])
        ]
        if assay == "copy_number":
            own = own.sort_values("driver_probability", kind="stable", ascending=False).drop_duplicates(
                ["sample", "gene"]
            )
        written = zip(file[column], file.Hugo_Symbol, file.cbp_driver.map(labels), strict=True)
        assert sorted(written) == sorted(zip(own["sample"].map(ids), own.gene, own.call, strict=True))
        assert file.cbp_driver_annotation.str.len().between(1, 80).all()
        assert ((file.cbp_driver_tiers != "") == (file.cbp_driver == "Putative_Driver")).all()
