import copy
import re
import shutil
from pathlib import Path

import pytest
from matplotlib.text import Text

import focalshift
from focalshift.plot import circle_map
from focalshift.report import alterations, data, write
from focalshift.report.methods.text import methods

expect = pytest.importorskip("playwright.sync_api").expect
LEAK = re.compile(r"\b(?:nan|NaN|undefined|null(?!,)|false(?! positive| discovery| findings)|object Object)\b")


def test_it_opens_on_the_answer(page, results):
    passing = results.drivers[results.drivers.q_value < 0.05]
    expect(page.locator("h1:visible")).to_contain_text(f"{len(passing)} genes are likely drivers")
    expect(page.locator("#leading th")).to_have_text(list(passing.gene))
    expect(page.locator("#leading .dot")).to_have_text(list(passing.role))
    expect(page.locator(".simulated")).to_be_visible()
    picture = page.locator("#summary img").first
    picture.scroll_into_view_if_needed()
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def test_the_policy_forbids_requests(page):
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    rules = {rule.split()[0]: rule.split()[1:] for rule in policy.split(";")}
    assert rules["default-src"] == ["'none'"]
    assert rules["img-src"] == ["data:"]
    assert all(source.startswith("'sha256-") for source in rules["script-src"])


def test_genes_are_searched_sorted_and_filtered(page, results):
    drivers = results.drivers
    page.click("nav >> text=Genes")
    expect(page.cells("gene")).to_have_text(list(drivers.gene[:25]))
    page.fill("#view input[type=search]", "nfe2l2, cdkn2a")
    expect(page.cells("gene")).to_have_text(list(drivers.gene[drivers.gene.isin(["NFE2L2", "CDKN2A"])]))
    page.fill("#view input[type=search]", "")
    page.click(".tabulator-col[tabulator-field=n_mutated]")
    expect(page.cells("n_mutated")).to_have_text([f"{n:.0f}" for n in drivers.n_mutated.nlargest(25)])
    page.click(".tabulator-col[tabulator-field=rank]")
    page.select_option("[aria-label='Any role']", "oncogene")
    page.check("#view input[type=checkbox]")
    wanted = drivers.gene[(drivers.role == "oncogene") & (drivers.q_value < 0.05)]
    assert 0 < len(wanted) < 25
    expect(page.cells("gene")).to_have_text(list(wanted))


def test_a_gene_leads_to_its_patients_and_back(page, results):
    page.click("#leading >> text=TP53")
    view, mutations = page.locator("#view"), results.cohort_mutations
    mutated = mutations[(mutations.gene == "TP53") & (mutations.effect != "silent")]["sample"].nunique()
    expect(view).to_contain_text(f"Mutated in {mutated} of 47 tumours assayed for it")
    expect(view.locator("[aria-label='Mutations along the protein'] circle").first).to_be_visible()
    name = page.cells("sample").first.inner_text()
    page.cells("sample").first.locator("a").click()
    expect(view.locator("h1")).to_have_text(name)
    expect(view.locator("[aria-label='Gains and losses along the genome']")).to_be_visible()
    page.go_back()
    expect(view.locator("h1")).to_contain_text("TP53")


def test_the_box_finds_genes_and_says_what_it_cannot(page):
    for typed, heading in ("cdkn2a", "CDKN2A"), ("constructor", "No gene or patient is named constructor"):
        page.fill("#find", typed)
        page.press("#find", "Enter")
        expect(page.locator("#view h1")).to_contain_text(heading)


def test_odd_names_stay_text(page, odd_names):
    page.go("patients")
    for name in odd_names:
        page.fill("#view input[type=search]", name)
        expect(page.cells("sample")).to_have_text([name])
        page.cells("sample").locator("a").click()
        expect(page.locator("#view h1")).to_have_text(name)
        page.go_back()
        expect(page.locator("#view h1")).to_have_text("Patients")
    assert page.locator("main script").count() == 0


def test_nothing_unknown_is_shown_as_normal(page, results):
    expect(page.go("patient", "SIM00048")).to_contain_text("Its mutations are unknown")
    expect(page.go("patient", "SIM00047")).to_contain_text("Its gains and losses are unknown")
    expect(page.go("patient", "SIM00040")).to_contain_text("It has no levels: not converged")
    untestable = results.shift[results.shift.call == "untestable"].iloc[0]
    expect(page.go("gene", untestable.gene)).to_contain_text("This says nothing about its effect")


def tour(page, results):
    """Every section, a ranked gene, an unranked one and a patient, without a missing value showing through."""
    views = [(link.get_attribute("href")[1:], None) for link in page.locator("nav a").all()]
    views += [("peak", name) for name in results.tables.get("peaks", {"name": []})["name"][:1]]
    views += [("gene", "TP53"), ("gene", "CDKN2A"), ("gene", results.cohort_genes.gene.iloc[0])]
    texts = {}
    for view in [*views, ("patient", results.cohort_samples["sample"].iloc[0])]:
        texts[view[1] or view[0]] = text = page.go(*view).inner_text()
        assert text.strip()
        assert not LEAK.findall(text), view
    return texts


def test_every_view_of_a_whole_result(page, results):
    texts = tour(page, results)
    assert "48 simulated tumours" in texts["methods"]
    assert "extends PARADIGM-SHIFT (Ng et al. 2012" in texts["methods"]


@pytest.mark.parametrize("kind", ["segments", "mutations"])
def test_one_input_alone(visit, written, inputs, annotation, kind):
    results = focalshift.find_drivers(**{kind: inputs[kind]}, annotation=annotation, resamples=0, threads=1)
    texts = tour(visit(written(results)), results)
    assert ("Mutations\n" in texts["TP53"]) == ("Missense" in texts["methods"]) == (kind == "mutations")
    assert ("peaks" in texts) == ("log2 ratio" in texts["methods"]) == (kind == "segments")
    assert "Ng et al." not in texts["methods"]


def test_the_papers_model_claims_no_significance(visit, written, inputs, annotation):
    given = {kind: inputs[kind] for kind in ("segments", "mutations")}
    results = focalshift.find_drivers(**given, annotation=annotation, model="paper", threshold=0.3, threads=1)
    folder = written(results)
    texts = tour(visit(folder), results)
    assert "without a test of significance" in texts["summary"]
    assert not any("q <" in text or "significant" in text for text in texts.values())
    assert "at least 0.3" in texts["methods"]


def only(results, analysis, change=lambda table: table):
    entry = results.record["analyses"][analysis]
    tables = {name: change(results.tables[name]) for name in entry["tables"]}
    tables |= {name: table for name, table in results.tables.items() if name.startswith(("cohort_", "alterations"))}
    if analysis != "drivers":
        tables["alterations"] = results.alterations.loc[:, :"row"]
    return focalshift.Results(tables, results.record | {"analyses": {analysis: entry}})


@pytest.mark.parametrize(("analysis", "headline"), [("shift", "testable alteration"), ("activity", "in 47 tumours")])
def test_one_analysis_alone(visit, written, results, analysis, headline):
    alone = only(results, analysis)
    texts = tour(visit(written(alone)), alone)
    assert headline in texts["summary"]
    assert "genes" not in texts


@pytest.mark.parametrize(("analysis", "headline"), [("drivers", "No gene could be"), ("shift", "No alteration could")])
def test_empty_tables(visit, results, tmp_path, analysis, headline):
    empty = only(results, analysis, lambda table: table.head(0))
    write.write_report(empty, tmp_path, threads=1)
    assert headline in tour(visit(tmp_path), empty)["summary"]


def test_no_significant_gene(visit, written, results):
    weak = only(results, "drivers", lambda table: table.assign(q_value=0.5) if "role" in table else table)
    page = visit(written(weak))
    expect(page.locator("h1:visible")).to_have_text("No gene is a significant driver at q < 0.05")
    expect(page.locator("#leading >> text=not significant")).to_have_count(page.locator("#leading tr").count())


def test_a_page_that_is_cut_to_size_says_so(visit, written, results, monkeypatch):
    for limit in "MOST_LESIONS", "MOST_SHIFTS", "MOST_LEVELS":
        monkeypatch.setattr(data, limit, 100)
    for limit in "MOST_MUTATIONS", "MOST_STRETCHES":
        monkeypatch.setattr(alterations, limit, 100)
    page = visit(written(results))
    tour(page, results)
    assert (
        "only in alterations.tsv" in page.go("gene", results.drivers.query("n_mutated > 0").gene.iloc[-1]).inner_text()
    )
    assert "only in lesions.tsv" in page.go("patient", "SIM00040").inner_text()


def test_unconverged_shifts_and_covariates_are_stated(visit, written, results):
    event = results.shift.dropna(subset="m_sep").iloc[0]
    rows = results.shift_samples.query("event == @event.event and altered")
    tables = {
        "shift": results.shift.assign(n_unconverged=1, covariates="batch,purity"),
        "shift_samples": results.shift_samples.assign(converged=lambda every: every.index != rows.index[0]),
    }
    changed = focalshift.Results(results.tables | tables, results.record)
    page = visit(written(changed))
    expect(page.go("patient", rows["sample"].iloc[0])).to_contain_text("not converged")
    expect(page.go("gene", event.gene).locator("circle[fill='#fff']")).to_have_count(1)
    expect(page.go("methods")).to_contain_text("adjusted for batch, purity, mutation burden and any co-drivers")
    assert any(
        "6  Not converged, in grey" in text.get_text() for text in circle_map(changed, event.event).findobj(Text)
    )


def test_a_result_of_format_1_reports(visit, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "results/format_1", tmp_path / "earlier")
    focalshift.write_report(folder)
    results = focalshift.open_results(folder)
    texts = tour(visit(folder), results)
    assert results.drivers.gene[0] in texts["summary"]
    assert "focalshift 0.1" in texts["methods"]


def test_the_methods_tell_this_run_and_no_other(results):
    text = " ".join(methods(results)["paragraphs"])
    assert "apart for each panel" not in text
    assert "Fusions" not in text
    assert "Cox model" in text
    cited = " ".join(methods(results)["references"])
    assert all(name in cited for name in ("Karczewski", "GTEx", "Bailey", "Sanchez-Vega", "Ng et al."))
    record = copy.deepcopy(results.record)
    record["inputs"]["mutations"]["build"] = "hg19"
    record["inputs"]["expression"]["treatment"] = "size factors, then log2(1 + x)"
    record["inputs"]["left_out"] = [{"input": "expression", "sample": name, "reason": "a normal"} for name in "AB"]
    record["inputs"]["repairs"] = [{"input": "mutations", "repair": "rows that are not somatic dropped", "count": 7}]
    record["analyses"]["drivers"]["settings"]["blind"] = True
    samples = results.cohort_samples.assign(mutations_panel=["small", ""] * 24)
    other = methods(focalshift.Results(results.tables | {"cohort_samples": samples}, record))
    told = ["called on hg19", "size factors", "set aside 2 samples", "not somatic dropped, 7", "apart for each panel"]
    assert all(words in " ".join(other["paragraphs"]) for words in [*told, "No list of cancer genes"])
