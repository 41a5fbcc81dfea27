"""The ordinary jobs of a reader who has only the page."""

from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image

import focalshift
from focalshift.plot import findings
from focalshift.report import data, summary

expect = pytest.importorskip("playwright.sync_api").expect
SEARCH = "#view input[type=search]"


def changed(results, **tables):
    return focalshift.Results(results.tables | tables, results.record)


def test_filtered_rows_are_downloaded_and_copied(page, results):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    assert list(page.table("drivers").Gene[:3]) == list(results.drivers.gene[:3])
    page.go("genes")
    page.select_option("[aria-label='Any role']", "oncogene")
    oncogenes, saved = results.drivers[results.drivers.role == "oncogene"], page.table("genes")
    assert len(oncogenes) > 25
    assert list(saved.Gene) == list(oncogenes.gene)
    assert list(saved.q) == pytest.approx(list(oncogenes.q_value), rel=1e-3)
    page.click("[aria-label='Copy the table of genes']")
    assert len(page.evaluate("navigator.clipboard.readText()").splitlines()) == len(oncogenes) + 1
    page.go("patients")
    assert "'=1+1" in set(page.table("patients").Patient)


def test_every_table_and_chart_can_be_taken_away(page):
    for view in ("summary",), ("inputs",), ("associations",), ("gene", "NFE2L2"), ("patient", "SIM00040"):
        section = page.go(*view)
        assert section.locator("table, .tabulator").count() == section.get_by_text("Download", exact=True).count() > 0
        assert section.locator("svg, img").count() == section.get_by_text("Save as PNG").count()
    page.go("gene", "TP53")
    source = page.saved("Save as SVG: Mutations along the protein").read_text()
    assert "p53, DNA-binding domain" in ElementTree.fromstring(source).itertext()
    assert "var(" not in source
    page.go("figures")
    with Image.open(page.saved("Save as PNG: oncoprint")) as image:
        assert image.width > 2000
        assert len(image.getcolors(10**6)) > 10


def test_a_pasted_list_matches_whole_names_and_says_what_it_missed(page, results):
    page.go("genes")
    absent = results.cohort_genes.gene[~results.cohort_genes.gene.isin(results.drivers.gene)].iloc[0]
    page.fill(SEARCH, f"p53, nfe2l2, NRF2, MYC, nosuchgene, {absent}")
    wanted = results.drivers.gene[results.drivers.gene.isin(["TP53", "NFE2L2", "GABPA", "MYC"])]
    expect(page.cells("gene")).to_have_text(list(wanted))
    remarks = f"p53 is TP53, NRF2 is GABPA or NFE2L2. Not in this table: {absent}. Not found: nosuchgene."
    expect(page.locator(".remarks")).to_have_text(remarks)
    page.fill(SEARCH, "")
    page.locator(SEARCH).evaluate(
        """box => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text", "TP53\\r\\nMYC\\r\\n");
            box.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
        }"""
    )
    expect(page.cells("gene")).to_have_count(2)


def test_a_whole_name_comes_first_and_a_list_may_be_quoted(page, results):
    genes = results.drivers.gene
    late = next(gene for gene in genes[::-1] if genes.str.contains(gene, regex=False).sum() > 2)
    page.go("genes")
    page.fill(SEARCH, late)
    expect(page.cells("gene").first).to_have_text(late)
    assert page.cells("gene").count() > 2
    page.fill(SEARCH, '"TP53", "c-myc", \'CDKN-2A\'')
    expect(page.cells("gene")).to_have_text(list(genes[genes.isin(["TP53", "MYC", "CDKN2A"])]))


def test_only_a_called_gene_has_a_standing(page, results):
    called = results.drivers[results.drivers.q_value < 0.05]
    page.go("genes?genes.standing=new")
    assert set(page.table("genes").Gene) == set(called.gene[~called.known & (called.q_value_blind < 0.05)])


def test_old_symbols_and_longer_barcodes_are_found(page):
    for typed, heading in ("MLL2", "KMT2D"), ("sim00040-01A-11D", "SIM00040"), ("NRF2", "NRF2 may mean"):
        page.fill("#find", typed)
        page.press("#find", "Enter")
        expect(page.locator("#view h1")).to_contain_text(heading)
    page.go("patients")
    page.fill(SEARCH, "SIM00040-01A")
    expect(page.cells("sample")).to_have_text(["SIM00040"])
    expect(page.locator(".remarks")).to_have_text("SIM00040-01A has the same patient as SIM00040.")


def test_the_address_keeps_the_search_the_order_and_the_place(page, results):
    page.go("genes")
    page.click("[aria-label='Show Page 2']")
    page.fill(SEARCH, "A")
    expect(page.locator(".tabulator-page.active")).to_have_text("1")
    page.select_option("[aria-label='Any role']", "unclear")
    page.click(".tabulator-col[tabulator-field=gene]")
    page.click("[aria-label='Show Page 2']")
    expect(page.locator(".tabulator-page.active")).to_have_text("2")
    shown = page.cells("gene").all_inner_texts()
    page.cells("gene").last.locator("a").scroll_into_view_if_needed()
    height = page.evaluate("scrollY")
    page.cells("gene").last.locator("a").click()
    expect(page.locator("#view h1")).to_contain_text(shown[-1])
    for step in page.go_back, page.reload:
        step()
        expect(page.cells("gene")).to_have_text(shown)
        expect(page.locator(SEARCH)).to_have_value("A")
        page.wait_for_selector("body[data-ready]")
        assert page.evaluate("scrollY") == height > 0


def test_a_broken_address_is_no_blank_page(page):
    expect(page.go("gene/%E0%A4%A")).to_contain_text("No gene or patient is named")
    for view in "regions", "gene/":
        expect(page.go(view)).to_contain_text("This report has no such page")
    page.go("genes?genes.page=9999&genes.sort=nothing&genes.role=__proto__")
    expect(page.cells("gene").first).to_be_visible()


def test_a_gene_opens_with_its_verdict_and_its_peak_finds_it(visit, written, results):
    peak = results.peaks[results.peaks.targets != ""].iloc[0]
    drivers = results.drivers.set_index("gene")
    rival = drivers[(drivers.peak == peak.peak) & (drivers.q_value > 0.05)][f"p_{peak.kind}"].idxmin()
    first, second, third = drivers.index[:3]
    drivers.loc[[first, second, third], ["known", "q_value_blind"]] = [[True, 0.001], [True, 0.4], [False, 0.001]]
    page = visit(written(changed(results, drivers=drivers.reset_index())))
    expect(page.locator("#leading .words .tag").nth(1)).to_have_text("with knowledge")
    for gene, words in {
        first: "established cancer gene, and the cohort alone calls it too",
        second: "this one alone would not make it (q = 0.4)",
        third: "so this finding is new",
        rival: f"far commoner than chance. {drivers.peak_reason[rival]}",
    }.items():
        expect(page.go("gene", gene).locator(".verdict")).to_contain_text(words)
    page.go("peaks")
    page.fill(SEARCH, rival)
    expect(page.cells("name")).to_contain_text([peak["name"]])


def test_lookalikes_and_levels_are_ranked_tables(page, results):
    rows = results.shift_lookalikes.query("event == 'NFE2L2'")
    page.go("gene", "NFE2L2")
    assert len(rows)
    assert [name.lstrip("'") for name in page.table("lookalikes-NFE2L2").Patient] == list(rows["sample"])
    levels = results.activity.set_index(results.activity.columns[0]).loc["NFE2L2"].dropna()
    assert list(page.table("levels").iloc[:, 1]) == pytest.approx(sorted(levels, reverse=True), abs=0.011)


def test_what_is_cut_or_was_never_tested_is_said(visit, written, results, monkeypatch):
    monkeypatch.setattr(summary, "MOST_PEAKS", 1)
    drivers = results.drivers.assign(q_value=lambda rows: (rows["rank"] > 58) * 0.5)
    peaks = results.peaks.head(3).assign(targets="", significant=True)
    page = visit(written(changed(results, drivers=drivers, peaks=peaks)))
    expect(page.locator("#uncertain-peaks th")).to_have_text([peaks["name"][0]])
    page.click("text=3 significant peaks whose target is uncertain")
    expect(page.cells("name")).to_have_count(3)
    page.go_back()
    page.click("text=And 8 more significant genes")
    expect(page.cells("gene")).to_have_text(list(drivers.gene[50:58]))
    untested = drivers.gene[:58][~drivers.gene[:58].isin(results.shift.gene)]
    expect(page.go("function")).to_contain_text(f"Never tested, though significant: {', '.join(untested)}.")
    carriers = results.alterations[results.alterations.gene == peaks.leader[0]].query("kind != 'mutation'")
    assert (
        page.go("peak", peaks["name"][0]).locator("#table-tumours output").inner_text().startswith(f"{len(carriers)} ")
    )


def test_inputs_add_up_and_a_lack_of_expression_is_said_first(visit, written, results):
    samples = results.cohort_samples.assign(has_expression=False)
    tables = {name: table for name, table in results.tables.items() if not name.startswith(("shift", "activity"))}
    inputs = results.record["inputs"] | {"flagged": [{"sample": "SIM00047", "flag": "noisy"}]}
    page = visit(written(focalshift.Results(tables | {"cohort_samples": samples}, results.record | {"inputs": inputs})))
    expect(page.locator("#summary .notice").first).to_contain_text("no expression was given")
    expect(page.locator("#summary .notice").first).to_be_in_viewport()
    expect(page.go("function")).to_contain_text("no expression was given")
    page.go("inputs")
    assert list(page.table("tumours").Tumours) == [46, 1, 1, 48]
    assert list(page.table("flagged").Kept) == ["yes, with mutations"]


def test_the_keyboard_sorts_and_the_focus_stays_in_sight(page, results):
    page.go("genes")
    page.locator(".tabulator-col[tabulator-field=n_mutated] button").press("Enter")
    expect(page.cells("n_mutated").first).to_have_text(f"{results.drivers.n_mutated.max():.0f}")
    page.set_viewport_size({"width": 768, "height": 500})
    page.cells("gene").last.locator("a").focus()
    for _ in range(24):
        page.keyboard.press("Shift+Tab")
        top = "document.activeElement.getBoundingClientRect().top - document.querySelector('header').offsetHeight"
        assert page.evaluate(top) >= 0


def test_cautions_are_whole_on_a_tablet_and_terms_are_explained(visit, written, results):
    page = visit(written(changed(results, drivers=results.drivers.assign(flags="local hypermutation; hard to map"))))
    page.set_viewport_size({"width": 768, "height": 900})
    for view in "summary", "genes":
        rights = (
            page.go(view).locator(".caution").evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
        )
        assert max(rights) <= 768 - 20
        assert page.evaluate("document.documentElement.scrollWidth") <= 768
    expect(page.locator(".sideways")).to_be_visible()
    for view in ("summary",), ("function",), ("gene", "NFE2L2"):
        assert {"m_sep", "Shift"} <= set(page.go(*view).locator(".terms b").all_inner_texts())


def test_broad_changes_and_those_against_a_role_are_marked(visit, written, results):
    rows = results.alterations.copy()
    own = (rows.gene == "CDKN2A") & (rows.kind == "deletion")
    rows.loc[own, ["kind", "extent", "call"]] = "amplification", "broad", "passenger"
    drivers = results.drivers.assign(n_amplified=lambda genes: genes.n_amplified + own.sum() * (genes.gene == "CDKN2A"))
    page = visit(written(changed(results, alterations=rows, drivers=drivers)))
    cell = page.locator("#leading tr", has_text="CDKN2A").locator("[data-kind=amplification]")
    expect(cell).to_contain_text("‡")
    expect(cell).to_contain_text("broad")
    page.go("genes?genes.search=CDKN2A,")
    broad = rows.query("gene == 'CDKN2A' and kind == 'amplification' and extent == 'broad'")
    expect(page.cells("n_amplified")).to_contain_text(f"‡{len(broad)} broad")
    page.go("gene", "CDKN2A")
    amplified = [text for text in page.table("tumours").Alteration if "broad amplification" in text]
    assert len(amplified) >= own.sum()
    assert all("against its role" in text for text in amplified)


def test_the_genes_that_move_are_those_that_carry_the_call(results):
    lines = {"basis": ["transcript", "targets,transcript", "targets", ""], "call": ["loss", "loss", "gain", "none"]}
    shift = results.shift.head(4).assign(**lines, gene="A", leading_targets="B+", footprint_genes=["", *["C-"] * 3])
    assert list(findings.events(changed(results, shift=shift)).moved) == ["A-", "A-,B+", "B+", "C-"]


def test_every_association_has_its_table(page, results):
    page.go("associations")
    for box in page.locator("#view input[type=checkbox]").all():
        box.uncheck()
    for name in "pairs", "groups", "survival", "atlas_frequencies", "pathways":
        assert len(page.table(name)) == len(results.tables[name]) > 0, name


def test_the_strongest_differences_are_shown_whichever_their_column(visit, written, results, monkeypatch):
    monkeypatch.setattr(data, "MOST_ASSOCIATIONS", 2)
    first, last = results.groups.assign(p_value=1e-3, q_value=0.01), results.groups.head(2).assign(column="stage")
    groups = pd.concat([first, last.assign(p_value=1e-9, q_value=1e-8)], ignore_index=True)
    page = visit(written(changed(results, groups=groups)))
    expect(page.locator(".findings li", has_text=" where ").first).to_contain_text("where stage is")
    expect(page.go("associations")).to_contain_text(f"the strongest 2 of {len(groups)} rows; all are in groups.tsv")
    assert list(page.table("groups").Column) == ["stage", "stage"]
