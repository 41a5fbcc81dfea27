"""Each alteration's call in the oncoprint, the page and cBioPortal's files, for a cohort and for new tumours."""

import pandas as pd
import pytest
from matplotlib.colors import to_hex

import focalshift
from focalshift import plot
from focalshift.export.cbioportal import write_annotations
from focalshift.plot import colours
from focalshift.report.write import write_report

expect = pytest.importorskip("playwright.sync_api").expect
BARCODE = "TCGA-ZZ-0001-01A-11D-A000-09"


@pytest.fixture(scope="module")
def annotated():
    """One lung tumour under a long barcode, with a fusion."""
    rows = [("EGFR", "p.L858R", "7", 55259515), ("TTN", "p.A100T", "2", 179665407)]
    mutations = pd.DataFrame(rows, columns=["Hugo_Symbol", "HGVSp_Short", "Chromosome", "Start_Position"]).assign(
        Tumor_Sample_Barcode=BARCODE, Variant_Classification="Missense_Mutation", NCBI_Build="GRCh37"
    )
    fusions = pd.DataFrame({"sample": [BARCODE], "gene_5": "EML4", "gene_3": "ALK"})
    return focalshift.annotate(mutations=mutations, fusions=fusions)


def test_the_oncoprint_tells_drivers_from_passengers(annotated):
    cells = plot.oncoprint(annotated, ["EGFR", "TTN", "ALK"], burden=False).axes[0]
    patches = [patch for patch in cells.patches if patch.get_gid()]
    rows = {round(patch.get_path().vertices[:4, 1].mean()): to_hex(patch.get_facecolor()) for patch in patches}
    assert rows == {0: colours.STATES["missense"], 1: colours.GREY, 2: colours.STATES["fusion"]}


def test_the_exports_use_the_ids_of_the_files(annotated, tmp_path):
    write_annotations(annotated, tmp_path)
    mutations, fusions = (
        pd.read_csv(tmp_path / f"cbioportal_{name}.txt", sep="\t") for name in ("mutations", "fusions")
    )
    assert mutations[["Tumor_Sample_Barcode", "Start_Position", "cbp_driver"]].to_numpy().tolist() == [
        [BARCODE, 55259515, "Putative_Driver"]
    ]
    assert fusions.iloc[:, :4].to_numpy().tolist() == [[BARCODE, "EML4", "ALK", "Putative_Driver"]]


def test_one_annotated_tumour_has_a_report(annotated, visit, tmp_path):
    write_report(annotated, tmp_path, threads=1)
    page = visit(tmp_path)
    expect(page.locator("h1:visible")).to_have_text("This tumour has drivers in ALK and EGFR")
    expect(page.locator("nav a")).to_have_text(["Summary", "Patients", "Figures", "Inputs", "Methods"])
    page.click("#alterations th a >> nth=0")
    expect(page.locator("#view table")).to_contain_text("EML4::ALK")
    assert page.table("alterations").set_index("Gene").Call["TTN"] == "passenger"
    expect(page.go("gene", "EGFR").locator(".verdict")).to_contain_text("called a driver in 1 tumour")
    expect(page.go("methods")).to_contain_text("Nothing was fitted to these tumours")


def test_the_tumours_without_a_driver_are_listed(visit, written, results):
    rows, first = results.alterations, "SIM00040"
    rows = rows.assign(call=rows.call.mask((rows["sample"] == first) & (rows.call == "driver"), "unknown"))
    without = {*results.patients["sample"][results.patients.n_drivers == 0], first}
    page = visit(written(focalshift.Results(results.tables | {"alterations": rows}, results.record)))
    page.click("text=in which no driver was found")
    page.wait_for_selector("#table-patients .tabulator-cell")
    assert {name.lstrip("'") for name in page.table("patients").Patient} == without
    expect(page.go("patient", first)).to_contain_text("No alteration was called a driver")
