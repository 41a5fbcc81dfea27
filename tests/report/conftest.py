import shutil
from urllib.parse import quote

import pandas as pd
import pytest

import focalshift
from focalshift import reference
from focalshift.report import write
from focalshift.report.write import write_report

ODD_NAMES = ["<script>alert(1)</script>", "=1+1", "$a_b$"]
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
SAMPLE = {"segments": "Sample", "mutations": "Tumor_Sample_Barcode"}


@pytest.fixture(scope="session")
def odd_names():
    return ODD_NAMES


@pytest.fixture(scope="session")
def inputs():
    """48 tumours. The first three with a planted TP53 have odd names; SIM00047 and SIM00048 each lack an assay."""
    simulation = focalshift.simulate(tumours=48, seed=1)
    names = dict(zip(simulation.carriers.index[simulation.carriers.TP53], ODD_NAMES, strict=False))
    tables = {"expression": simulation.expression.rename(columns=names)}
    for (kind, column), dropped in zip(SAMPLE.items(), ["SIM00047", "SIM00048"], strict=True):
        table = simulation.inputs[kind]
        tables[kind] = table[table[column] != dropped].assign(**{column: lambda rows, c=column: rows[c].replace(names)})
    mutations = tables["mutations"]
    tables["mutations"] = mutations.assign(SIFT=[0.01 * (row * 37 % 100) for row in range(len(mutations))])
    return tables


@pytest.fixture(scope="session")
def results(inputs, tmp_path_factory):
    """Every analysis, marked as simulated, with a comparison to MutSig and one tumour that did not converge."""
    peer = tmp_path_factory.mktemp("peer") / "sig_genes.txt"
    peer.write_text("gene\tp\tq\nTP53\t1e-12\t1e-9\nTTN\t1e-5\t0.01\nKRAS\t0.1\t0.9\n")
    ranked = focalshift.run(**inputs, compare=peer, resamples=2, threads=1)
    names = ranked.cohort_samples["sample"]
    sheet = pd.DataFrame({"sample": names, "arm": ["A", "B"] * 24, "months": range(1, 49), "died": [1, 1, 0] * 16})
    ranked = focalshift.associate(
        ranked, samples=sheet, by=["arm"], survival=["months", "died"], min_tumours=3, beside="LUSC"
    )
    activity = focalshift.infer_activity(**inputs, threads=1)
    activity.activity["SIM00040"] = float("nan")
    activity.activity_samples.loc[activity.activity_samples["sample"] == "SIM00040", "status"] = "not converged"
    analyses = ranked.record["analyses"] | activity.record["analyses"]
    return focalshift.Results(
        activity.tables | ranked.tables, ranked.record | {"analyses": analyses, "simulated": True}
    )


@pytest.fixture(scope="session")
def folder(results, tmp_path_factory):
    path = tmp_path_factory.mktemp("report")
    write_report(results, path, threads=1)
    return path


@pytest.fixture(scope="session")
def annotation():
    """Few genes, of no stated build, which makes a result quick to draw."""
    genes = reference.genes("hg38").reset_index()
    return genes.loc[genes.chrom.isin(["9", "17"]), ["gene", "chrom", "start", "end"]]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=chromium, args=QUIET)
        yield launched
        launched.close()


class Reader:
    """Playwright's page, with what a reader of the report does."""

    def __init__(self, page):
        self.page, self.file, self.troubles = page, "", []

    def __getattr__(self, name):
        return getattr(self.page, name)

    def go(self, view, name=None):
        """Change the address, and wait until the page has followed it."""
        self.evaluate(
            """address => location.hash === address || new Promise(done => {
                addEventListener("hashchange", done, {once: true});
                location.hash = address;
            })""",
            f"#{view}/{quote(name, safe='')}" if name else f"#{view}",
        )
        self.wait_for_selector("body[data-ready]")
        return self.locator("main > section:visible")

    def cells(self, field, table="#view"):
        return self.locator(f"{table} .tabulator-cell[tabulator-field={field}]")

    def saved(self, button):
        with self.expect_download() as download:
            self.locator(f"button[aria-label='{button}']:visible").first.click()
        return download.value.path()

    def table(self, name):
        return pd.read_csv(self.saved(f"Download the table of {name}"), sep="\t", keep_default_na=False)


@pytest.fixture
def written(monkeypatch, tmp_path):
    """Writes a page without the figures and exports, which have their own tests."""
    monkeypatch.setattr(write, "figure_tasks", lambda *_, **__: [])
    monkeypatch.setattr(write, "write_exports", lambda *_: [])

    def page_of(results):
        write_report(results, tmp_path, threads=1)
        return tmp_path

    return page_of


@pytest.fixture(scope="module")
def tab(browser):
    """One for a module, since a new one takes longer than most tests. `troubles` gathers what must not happen."""
    tab = Reader(browser.new_page())
    tab.on("console", lambda message: tab.troubles.append(message.text))
    tab.on("pageerror", lambda error: tab.troubles.append(error.stack))
    tab.on("dialog", lambda dialog: (tab.troubles.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda sent: sent.url.startswith(("data:", "blob:", tab.file)) or tab.troubles.append(sent.url))
    return tab


@pytest.fixture
def page(visit, folder):
    return visit(folder)


@pytest.fixture
def visit(tab):
    """Opens a folder's report at its summary. The test fails on any console message, error, dialog or request."""

    def open_report(folder):
        tab.file = (folder / "report.html").as_uri()
        tab.set_viewport_size({"width": 1280, "height": 900})
        if tab.url.startswith(tab.file):
            tab.go("summary")
        else:
            tab.goto(tab.file)
            tab.wait_for_selector("body[data-ready]")
        return tab

    tab.troubles.clear()
    yield open_report
    assert not tab.troubles
