import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact, hypergeom, nchypergeom_fisher
from statsmodels.stats.contingency_tables import StratifiedTable

from focalshift.associations.pairs import weighted_q_values
from focalshift.associations.stats.overlap import OUTPUT, overlap_tests
from focalshift.statistics import benjamini_hochberg


def pair(tables, a, b):
    rows = tables["pairs"].query("gene_a == @a and gene_b == @b")
    return rows.iloc[0] if len(rows) else None


def test_the_exact_test_agrees_with_convolved_hypergeometrics_and_mantel_haenszel(random):
    altered = random.random((4, 150)) < np.array([[0.1], [0.4], [0.9], [0.6]])
    altered[1] |= altered[0]
    stratum, odds = random.integers(0, 4, (3, 150)), np.array([1.0, 1.1, 1.5, 2.0])
    pairs = np.argwhere(np.triu(np.ones((4, 4)), 1))
    mutated = (altered & (random.random((4, 150)) < 0.7)).astype(np.uint8)
    found = pd.DataFrame(overlap_tests(pairs, altered, mutated, np.ones((4, 4), bool), stratum, odds), columns=OUTPUT)
    for (a, b), own_mutations, row in zip(altered[pairs], mutated[pairs].sum(axis=1), found.itertuples(), strict=True):
        own, apart, together, tables = stratum[own_mutations, np.arange(150)], [1.0], [1.0], []
        for s in range(4):
            x, y = a[own == s], b[own == s]
            k = np.arange(len(x) + 1)
            apart = np.convolve(apart, hypergeom.pmf(k, len(x), x.sum(), y.sum()))
            together = np.convolve(together, nchypergeom_fisher.pmf(k, len(x), x.sum(), y.sum(), odds[s]))
            tables.append([[(x & y).sum(), (x & ~y).sum()], [(~x & y).sum(), (~x & ~y).sum()]])
        both = (a & b).sum()
        assert row.p_exclusive == pytest.approx(apart[:both].sum() + apart[both] / 2)
        assert row.p_together == pytest.approx(together[both + 1 :].sum() + together[both] / 2, rel=1e-5)
        assert row.expected_both == pytest.approx(apart @ np.arange(len(apart)))
        if row.discordant:
            assert row.concordant / row.discordant == pytest.approx(StratifiedTable(tables).oddsratio_pooled)


@pytest.mark.parametrize("mean", [0.01, 0.15])
def test_passengers_that_share_only_a_burden_make_no_pairs(made, random, mean):
    """With few mutations a tumour, as on a panel, and with many."""
    rate = mean * random.lognormal(0, 1, 900) * random.uniform(0.3, 1.7, (200, 1))
    rate[:20] *= 0.1 / mean
    altered = random.random(rate.shape) < -np.expm1(-rate)
    cohort = made(900).passengers(altered)
    pairs = cohort.analyse(test_genes=list(cohort.parts[0].gene.unique()[:20]), alterations="all")["pairs"]
    assert len(pairs) == 190
    assert (pairs.p_value < 0.05).mean() < 0.08
    assert pairs.q_value.min() > 0.05
    crude = [fisher_exact(pd.crosstab(altered[0], altered[g])).pvalue for g in range(1, 20)]
    assert np.median(crude) < 0.05


def test_drivers_that_ignore_the_burden_are_not_made_exclusive_by_it(made, random):
    cohort = made(600).passengers(random.random((300, 600)) < 0.05 * random.lognormal(0, 1.2, 600))
    kras = random.random(600) < 0.3
    cohort.add("KRAS", kras).add("TP53", random.random(600) < 0.4).add("EGFR", ~kras & (random.random(600) < 0.2))
    tables = cohort.add("STK11", random.random(600) < np.where(kras, 0.4, 0.1)).analyse()
    assert pair(tables, "KRAS", "TP53").p_value > 0.05
    assert pair(tables, "EGFR", "KRAS").relation == "exclusive"
    assert pair(tables, "KRAS", "STK11").relation == "together"
    assert max(pair(tables, "EGFR", "KRAS").q_value, pair(tables, "KRAS", "STK11").q_value) < 1e-6


def test_pairs_are_tested_within_subtypes(made, random):
    basal = np.arange(400) < 200
    cohort = made(400, subtype=np.where(basal, "basal", "luminal"))
    cohort.add("TP53", random.random(400) < np.where(basal, 0.8, 0.1))
    cohort.add("GATA3", random.random(400) < np.where(basal, 0.05, 0.5))
    assert pair(cohort.analyse(), "GATA3", "TP53").p_value > 0.05
    assert pair(cohort.analyse(strata="none"), "GATA3", "TP53").p_value < 1e-6


def test_a_gene_off_the_panel_is_not_wild_type(made, random):
    small = np.arange(300) < 150
    cohort = made(300, mutations_panel=np.where(small, "small", ""))
    cohort.more["cohort_panels"] = pd.DataFrame({"panel": "small", "gene": ["TP53"]})
    cohort.add("KRAS", ~small & (random.random(300) < 0.5)).add("APC", ~small & (random.random(300) < 0.5))
    row = pair(cohort.analyse(), "APC", "KRAS")
    assert row.n_assayed == 150
    assert row.p_value > 0.05


def test_one_amplicon_or_fusion_is_no_finding_but_mutations_on_one_arm_are(made):
    cohort, t = made(200, has_segments=True, has_fusions=True), np.arange(200)
    cohort.add("MDM2", t < 30, "amplification").add("CDK4", t < 30, "amplification").add(
        "EGFR", t < 30, "amplification"
    )
    cohort.add("BCR", t >= 180, "fusion", row=np.arange(20)).add("ABL1", t >= 180, "fusion", row=np.arange(20))
    for gene in ("STK11", "KEAP1"):
        cohort.add(gene, t // 20 == 3).add(gene, t // 20 == 5, "deletion")
    tables = cohort.analyse()
    assert pair(tables, "CDK4", "MDM2") is None
    assert pair(tables, "ABL1", "BCR") is None
    assert pair(tables, "EGFR", "MDM2").q_value < 0.05
    assert pair(tables, "KEAP1", "STK11")[["n_both", "counted", "relation"]].tolist() == [20, "mutations", "together"]


def test_weights_keep_the_false_discovery_rate(random):
    p = random.random(50)
    assert weighted_q_values(p, np.full(50, 3.0)) == pytest.approx(benjamini_hochberg(p))
    found = [weighted_q_values(random.random(50), random.lognormal(0, 2, 50)).min() < 0.1 for _ in range(1500)]
    assert 0.08 < np.mean(found) < 0.12


def test_copy_number_burden_alone_makes_no_pair(made, random):
    lesions = random.poisson(20 * random.lognormal(0, 1.2, 500))
    cohort = made(500, has_segments=True)
    for gene in ("MYC", "CCNE1"):
        cohort.add(gene, random.random(500) < -np.expm1(-lesions / 100), "amplification")
    assert pair(cohort.analyse(), "CCNE1", "MYC").p_value < 1e-4
    cohort.more["lesions"] = pd.DataFrame(
        {"sample": [*cohort.names.repeat(lesions), *cohort.results.alterations["sample"]]}
    )
    assert pair(cohort.analyse(), "CCNE1", "MYC").p_value > 0.05


def test_passengers_of_microsatellite_instability_are_no_pair(made, random):
    unstable, cohort = np.arange(300) < 100, made(300)
    altered = random.random((300, 300)) < 0.2
    cohort.passengers(altered)
    cohort.parts[0]["effect"] = np.where(unstable[np.nonzero(altered)[1]], "frameshift", "missense")
    for gene in ("RPL22", "ACVR2A"):
        cohort.add(gene, random.random(300) < np.where(unstable, 0.6, 0.02), effect="frameshift")
    assert pair(cohort.analyse(), "ACVR2A", "RPL22").p_value > 0.05
