"""p- and q-values on simulated cohorts, whose drivers are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from focalshift import reference
from focalshift.simulation.cohort import simulate
from focalshift.simulation.planted import Driver

GENES = reference.genes("hg38").query("chrom != 'X' and chrom != 'Y'")
CHOSEN = np.random.default_rng(5).choice(GENES.index, 100, replace=False)
MUTATED, COPY_ALTERED = set(CHOSEN[:60]), set(CHOSEN[60:])
PANEL = MUTATED | set(GENES.index[GENES.coding_length > 2000][::16])
TUMOURS = 200


@pytest.fixture(scope="module")
def many_drivers():
    random = np.random.default_rng(6)
    drivers = [
        Driver(
            gene=gene,
            role=("oncogene", "suppressor")[n % 2],
            mutated=random.uniform(0.01, 0.07) * (gene in MUTATED),
            copy_altered=random.uniform(0.05, 0.25) * (gene in COPY_ALTERED),
        )
        for n, gene in enumerate(CHOSEN)
    ]
    return simulate(tumours=TUMOURS, drivers=drivers, seed=7)


@pytest.fixture(scope="module")
def mutations_alone(many_drivers, cohort_of):
    return cohort_of(mutations=many_drivers.mutations)


@pytest.fixture(scope="module")
def passengers(cohort_of):
    simulation = simulate(tumours=TUMOURS, drivers=(), seed=8)
    return cohort_of(segments=simulation.segments, mutations=simulation.mutations)


def resequenced(cohort, on_panels="", **changes):
    """With other mutations. Each panel that the tumours are on holds the genes that they have mutated."""
    cohort = replace(cohort, **changes)
    samples = cohort.samples.assign(mutations_panel=on_panels)
    panels = cohort.mutations[["gene"]].assign(panel=cohort.mutations["sample"].map(samples.mutations_panel))
    return replace(cohort, samples=samples, panels=panels[panels.panel != ""].drop_duplicates())


def assert_calibrated(drivers, truth, least_found):
    for level in (0.05, 0.2):
        true = drivers.gene[drivers.q_value < level].isin(truth)
        assert true.sum() >= least_found
        assert (~true).sum() <= level * len(true) + 2 * np.sqrt(level * len(true))


@pytest.mark.parametrize(
    ("keep", "least_found"),
    [
        ("effect == effect", 40),
        ("effect != 'silent'", 36),
        ("gene in @PANEL", 20),
        ("gene in @PANEL and effect != 'silent'", 15),
    ],
    ids=["exome", "no silent", "panel", "panel, no silent"],
)
def test_false_discoveries_from_mutations(mutations_alone, tables_of, keep, least_found):
    kept = mutations_alone.mutations.query(keep)
    tables = tables_of(resequenced(mutations_alone, "panel" * ("PANEL" in keep), mutations=kept))
    assert_calibrated(tables["drivers"], MUTATED, least_found)
    assert tables["driver_model"].set_index("quantity").value["panel"] == ("PANEL" in keep)


def test_false_discoveries_from_copy_number(many_drivers, cohort_of, tables_of):
    tables = tables_of(cohort_of(segments=many_drivers.segments))
    assert_calibrated(tables["drivers"], COPY_ALTERED, 8)
    peaks = tables["peaks"].query("adjusted_p < 0.05 and leader_probability > 0.2")
    assert np.mean([bool(COPY_ALTERED & set(genes.split(","))) for genes in peaks.genes]) >= 0.85


def test_passengers_give_no_driver_and_valid_p_values(passengers, tables_of):
    drivers = tables_of(passengers)["drivers"]
    assert drivers.q_value.min() > 0.05
    ordinary = drivers[drivers.end - drivers.start < 500_000]
    for test in ("p_missense", "p_truncating", "p_hotspot", "p_gain", "p_loss"):
        # Only genes with a mutation or in a peak are listed. Mutation tests give the others 1.
        genes = len(ordinary) if test in ("p_gain", "p_loss") else len(passengers.genes)
        assert (ordinary[test] < 0.01).sum() <= 0.012 * genes, test
    assert (drivers.p_missense < 0.01).sum() >= 0.002 * len(passengers.genes)


def test_passenger_panel_without_silent_mutations(passengers, tables_of):
    kept = passengers.mutations.query("gene in @PANEL and effect != 'silent'")
    assert tables_of(resequenced(passengers, "panel", segments=None, mutations=kept))["drivers"].q_value.min() > 0.05


def test_processes_that_mimic_selection(passengers, tables_of):
    """Unstable microsatellites, local hypermutation, and one tumour's cluster of mutations."""
    random, samples = np.random.default_rng(9), passengers.samples.index
    *slippery, hypermutated, clustered = random.choice(GENES.index[GENES.coding_length > 900], 302, replace=False)
    rows = [
        (sample, gene, "frameshift", 100)
        for gene, rate in zip(slippery, random.beta(0.6, 3, 300), strict=True)
        for sample in samples[:40][random.random(40) < rate]
    ]
    effects = random.choice(["silent", "missense", "nonsense"], 60, p=[0.28, 0.67, 0.05])
    rows += [(samples[100 + n], hypermutated, effect, random.integers(300)) for n, effect in enumerate(effects)]
    rows += [(samples[50], clustered, "missense", residue) for residue in range(10, 130, 10)]
    drivers = tables_of(with_rows(passengers, rows))["drivers"].set_index("gene")
    assert drivers.q_value.min() > 0.05
    assert "local hypermutation" in drivers.loc[hypermutated, "flags"]
    assert "microsatellite" in drivers.loc[drivers.n_mutated.reindex(slippery).idxmax(), "flags"]


def test_indels_alone_have_a_background(passengers, tables_of):
    indels = passengers.mutations.query("effect == 'frameshift'")
    drivers = tables_of(resequenced(passengers, segments=None, mutations=indels))["drivers"]
    assert drivers.expected_truncating.min() > 0
    assert drivers.q_value.min() > 0.05


def test_bare_counts_in_a_few_genes_get_no_q_values(mutations_alone, tables_of, caplog):
    kept = mutations_alone.mutations[mutations_alone.mutations.gene.isin(CHOSEN[:5])]
    kept = kept.assign(effect="other", position=np.nan, residue=np.nan)
    drivers = tables_of(resequenced(mutations_alone, "panel", mutations=kept))["drivers"]
    assert len(drivers) == 5
    assert drivers.q_value.isna().all()
    assert "No q-values" in caplog.text


def test_a_small_panel_tells_its_drivers_from_its_passengers(mutations_alone, tables_of):
    mutations, long = mutations_alone.mutations, list(GENES.coding_length.drop(CHOSEN).nlargest(60).index[-6:])
    common = list(mutations.gene[mutations.gene.isin(MUTATED)].value_counts().index[:6])
    kept = mutations[mutations.gene.isin(common + long) & (mutations.effect != "silent")]
    called = tables_of(resequenced(mutations_alone, "panel", mutations=kept))["drivers"].query("q_value < 0.05").gene
    assert len(called) >= 4
    assert called.isin(common).all()


def test_genes_that_nothing_lists_are_found_as_well_by_default(mutations_alone, tables_of):
    drivers = tables_of(mutations_alone)["drivers"].set_index("gene")
    novel = drivers[drivers.index.isin(MUTATED) & ~drivers.known & (drivers.q_value_blind < 0.01)]
    assert len(novel) >= 25
    assert novel.q_value.max() < 0.05


@pytest.mark.parametrize("keep", ["effect == effect", "effect != 'silent'"], ids=["silent", "no silent"])
def test_a_panel_among_exomes(mutations_alone, tables_of, keep):
    on_panel = mutations_alone.samples.index[20:]
    kept = mutations_alone.mutations.query(keep)
    kept = kept[kept.gene.isin(PANEL) | ~kept["sample"].isin(on_panel)]
    mixed = resequenced(mutations_alone, np.where(np.arange(TUMOURS) < 20, "", "panel"), mutations=kept)
    assert_calibrated(tables_of(mixed)["drivers"], MUTATED, 15)


def test_genes_on_both_of_two_panels_are_no_drivers(passengers, tables_of):
    samples, mutations = passengers.samples.index, passengers.mutations
    panel = pd.Series(np.where(np.arange(len(samples)) < 40, "large", "small"), samples, name="panel")
    large = GENES.index[GENES.coding_length > 2000][::4]
    kept = mutations.gene.isin(large[::8]) | (mutations.gene.isin(large) & mutations["sample"].isin(samples[:40]))
    mixed = resequenced(passengers, panel, segments=None, mutations=mutations[kept])
    drivers = tables_of(mixed)["drivers"].set_index("gene")
    assert drivers.q_value.min() > 0.05
    shared = drivers[drivers.index.isin(large[::8])]
    assert shared.n_missense.sum() == pytest.approx(shared.expected_missense.sum(), rel=0.2)


def with_rows(cohort, rows, keep="effect == effect"):
    """Mutations alone, with more of sample, gene, effect and residue."""
    added = pd.DataFrame(rows, columns=["sample", "gene", "effect", "residue"]).eval("position = 3 * residue")
    return resequenced(
        cohort, segments=None, mutations=pd.concat([cohort.mutations, added], ignore_index=True).query(keep)
    )


def test_sites_no_more_recurrent_than_silent_ones_are_not_called(passengers, tables_of):
    random, samples = np.random.default_rng(10), passengers.samples.index
    *hot, driver = random.choice(GENES.index[GENES.coding_length > 900], 301, replace=False)
    effects = random.choice(["silent", "missense", "nonsense"], 300, p=[0.3, 0.63, 0.07])
    sites = [*zip(hot, effects, (3 + 3 * random.pareto(3, 300)).astype(int), strict=True), (driver, "missense", 120)]
    rows = [(sample, gene, effect, 77) for gene, effect, n in sites for sample in random.permutation(samples)[:n]]
    assert tables_of(with_rows(passengers, rows))["drivers"].query("q_value < 0.05").gene.tolist() == [driver]


def test_local_hypermutation_shows_without_silent_mutations(passengers, tables_of):
    """It shows in tumours with several mutations of the gene. Non-coding rows count for nothing."""
    repeated, beside, driver = GENES.index[GENES.coding_length.between(900, 1000)][:3]
    rows = []
    for n, sample in enumerate(passengers.samples.index[:14]):
        rows += [(sample, gene, "missense", 10 + 11 * n) for gene in (repeated, beside, driver)]
        rows += [(sample, repeated, "missense", 170 + 9 * n), (sample, beside, "noncoding", np.nan)]
    coding = [row for row in rows if row[2] != "noncoding"]
    drivers, without = (
        tables_of(with_rows(passengers, some, "effect != 'silent'"))["drivers"].set_index("gene")
        for some in (rows, coding)
    )
    assert drivers.index[drivers["flags"].str.contains("local hypermutation")].tolist() == [repeated]
    assert drivers.probability[repeated] < min(0.05, drivers.probability[driver] / 20)
    assert drivers.probability[beside] == without.probability[beside]


def test_a_batch_of_miscalls_makes_no_driver(passengers, tables_of):
    """Twenty sites recur in one batch of tumours. A true hotspot as common has other changes beside it."""
    random, samples = np.random.default_rng(11), passengers.samples.index
    *miscalled, driver = random.choice(GENES.index[GENES.coding_length > 900], 21, replace=False)
    rows = [(sample, gene, "missense", 77) for gene in miscalled for sample in samples[:25][random.random(25) < 0.4]]
    rows += [(sample, driver, "missense", 77) for sample in samples[50:60]]
    rows += [(sample, driver, "missense", 78 + n % 4) for n, sample in enumerate(samples[60:68])]
    drivers = tables_of(with_rows(passengers, rows))["drivers"].set_index("gene")
    assert drivers.index[drivers.q_value < 0.05].tolist() == [driver]
    assert drivers["flags"][miscalled].str.contains("doubtful site").mean() >= 0.9


def test_misaligned_reads_make_no_driver(passengers, tables_of):
    """Each gene has changes within 13 bases in the same five tumours. In two, a tumour has two of them at once."""
    misaligned, multiallelic, plain = genes = GENES.index[GENES.coding_length.between(500, 560)][10:13]
    samples = passengers.mutations["sample"].value_counts().index[-5:]
    rows = [
        (sample, gene, "missense", at)
        for gene in genes
        for sample, at in zip(samples, [60, 61, 64, 64, 64], strict=True)
    ]
    rows += [(samples[3], gene, "missense", 63) for gene in (misaligned, multiallelic)]
    cohort = with_rows(passengers, rows)
    mutations = cohort.mutations.astype({"alt": object})
    mutations.loc[mutations.gene.isin(genes), "alt"] = "G"
    mutations.loc[(mutations.gene == multiallelic) & (mutations["sample"] == samples[4]), "alt"] = "A"
    drivers = tables_of(replace(cohort, mutations=mutations))["drivers"].set_index("gene")
    assert drivers.index[drivers["flags"].str.contains("doubtful site")].intersection(genes).tolist() == [misaligned]
    assert drivers.probability[misaligned] < drivers.probability[[multiallelic, plain]].min() / 5
