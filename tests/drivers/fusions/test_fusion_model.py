from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import focalshift
from focalshift import reference
from focalshift.drivers.evidence import Subset
from focalshift.drivers.fusions import likelihood
from focalshift.drivers.fusions.breaks import working_domains
from focalshift.drivers.fusions.model import FusionModel
from focalshift.drivers.fusions.parameters import PARAMETERS
from focalshift.drivers.fusions.prior import fusion_atlas
from focalshift.drivers.fusions.single import score_fusions
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.traits import gene_traits
from focalshift.inputs.assemble import read_cohort
from focalshift.inputs.settings import Inputs

GENES = reference.genes("hg38")
KNOWLEDGE = Knowledge(reference.established(), reference.established_sites())
TUMOURS = [f"T{n:03d}" for n in range(150)]


def table(*planted, seed=0):
    """Passengers in proportion to length and to each tumour's burden; and each list of names in tumours of its own."""
    random = np.random.default_rng(seed)
    weight = (GENES.end - GENES.start).to_numpy(float) ** 0.6
    tumours = np.repeat(TUMOURS, 1 + random.negative_binomial(1, 0.25, len(TUMOURS)))
    five, three = random.choice(GENES.index, (2, len(tumours)), p=weight / weight.sum())
    rows = [(tumour, f"{a}::{b}") for tumour, a, b in zip(tumours, five, three, strict=True)]
    rows += zip(TUMOURS, [name for names in planted for name in names], strict=False)
    return pd.DataFrame(rows, columns=["sample", "fusion"])


def fit(rows, **inputs):
    cohort = read_cohort(Inputs(fusions=rows, **inputs))
    return FusionModel.fit(cohort, gene_traits(cohort.genes, None))


def chances(model):
    return pd.Series(expit(model.verdict(None).log_odds), model.genes)


def called(model):
    return set(model.genes[chances(model) > 0.5])


@pytest.fixture(scope="module")
def model():
    lent = ["ALB::ETV2"] * 30 + ["ALB::ETV3"] * 6 + [f"{gene}::ALB" for gene in ("INS", "HBB", "TTN", "DMD")]
    return fit(table(["INS::TYRO3"] * 7, ["EPHA1::ACTB"] * 9 + ["EPHA1::HBB"] * 2, lent))


def test_the_partner_with_a_kinase_or_a_new_promoter_is_the_oncogene_on_either_side(model):
    assert called(model) == {"TYRO3", "EPHA1", "ETV2", "ETV3"}
    assert called(model.informed(KNOWLEDGE)) == called(model)
    assert (model.verdict(None).role[chances(model) > 0.5] > 0).all()
    assert model.columns(None).loc["ALB", "flags"] == "fusion partner; "
    pairs = model.tables(None)["fusions"].set_index("fusion")
    assert pairs.loc["EPHA1::ACTB", ["driver", "role", "n_tumours"]].tolist() == ["EPHA1", "oncogene", 9]


def test_a_subset_is_weighed_as_the_whole_is(model):
    n, g = len(model.genes), model.genes.get_indexer(["TYRO3"])
    whole = Subset(np.arange(n), np.ones(len(TUMOURS), bool), np.full(n, -1))
    np.testing.assert_allclose(model.verdict(None, whole).log_odds, model.verdict(None).log_odds)
    assert model.verdict(None, replace(whole, tumours=np.arange(len(TUMOURS)) > 6)).log_odds[g] < -5


@pytest.mark.parametrize("seed", range(3))
def test_passengers_make_no_driver(seed):
    assert not called(fit(table(seed=seed)))


def test_an_amplicon_and_a_read_through_make_no_driver():
    near = GENES.index[GENES.index.get_loc("CDK12") - 8 :][:20]
    random = np.random.default_rng(0)
    rows = [(tumour, "::".join(random.choice(near, 2, replace=False))) for tumour in TUMOURS[:25] for _ in range(5)]
    amplicon = pd.DataFrame(rows, columns=["sample", "fusion"])
    assert not called(fit(pd.concat([table(["CTSD::IFITM10"] * 60), amplicon])))


def test_a_fusion_that_loses_the_kinase_is_no_evidence():
    def chance(depth):
        rows = table(["INS::TYRO3"] * 7)
        place = np.where(rows.fusion == "INS::TYRO3", GENES.start["TYRO3"] + depth, np.nan)
        return chances(fit(rows.assign(breakpoint2=place)))["TYRO3"]

    domain = working_domains().loc["TYRO3"]
    assert chance(domain["first"] - 100) > 0.9 > 0.01 > chance(domain["last"])


def test_knowledge_lifts_a_known_pair_and_a_broken_suppressor_but_needs_evidence():
    blind = fit(table(["EML4::ALK"], ["PTEN-intragenic"] * 4 + ["PTEN::TTN", "ALB::PTEN", "PTEN::DMD"]))
    informed = blind.informed(KNOWLEDGE)
    assert (called(blind), called(informed)) == (set(), {"ALK", "PTEN"})
    assert informed.verdict(None).role[informed.genes.get_loc("PTEN")] < 0
    assert chances(informed)["ROS1"] < 1e-6
    without = blind.informed(replace(KNOWLEDGE, left_out=tuple(fusion_atlas().cancer_type.unique())))
    assert not without.prior.pairs
    assert chances(without)["ALK"] < chances(informed)["ALK"]


@pytest.mark.parametrize(("reads", "expected"), [([2, 3, 2], set()), ([2, 3, 40], {"TYRO3"}), ([None] * 3, {"TYRO3"})])
def test_a_pair_that_always_has_very_few_reads_does_not_count_as_recurring(reads, expected):
    rows = table(["INS::TYRO3"] * 3)
    assert called(fit(rows.assign(reads=[30] * (len(rows) - 3) + reads))) == expected


def test_a_panel_sees_its_genes_and_their_recurrent_partners():
    names = ["RET-KIF5B fusion", "CCDC6-RET fusion", "PAX8::PPARG"] * 6 + ["NCOA4-RET fusion"]
    rows = pd.DataFrame({"sample": TUMOURS[:19], "fusion": names})
    genes = pd.DataFrame({"gene": ["RET", "PAX8", *GENES.index[::60]]})
    mutations = pd.DataFrame({"sample": TUMOURS, "gene": "RET"})
    model = fit(rows, panel=genes, mutations=mutations)
    assert called(model) == {"RET", "PPARG"}
    assert np.isneginf(model.verdict(None).log_odds[model.genes.get_loc("NCOA4")])


def test_the_bayes_factor_against_a_sum_over_which_pairs_drive():
    p, expected, scale = replace(PARAMETERS, fragile=0, miscalled=(0, 1, 1)), 0.4, 0.3
    ratios = np.array([30.0, 2.0])
    t, weight = np.exp(likelihood.LOG_RATES), stats.norm.pdf(likelihood.LOG_RATES, scale=p.spread[0])
    null = weight @ (t**2 * np.exp(-t * expected))
    ways = np.zeros(3)
    for v, prior in zip(np.array(p.driver_pairs) * scale, p.driver_pair_weights, strict=True):
        first, second = v * ratios
        for at, term in enumerate((first * t, t * second, first * second)):
            ways[at] += prior * np.exp(-v) * (weight @ (term * np.exp(-t * expected))) / null
    factor, share = likelihood.log_bayes_factors(
        np.zeros(2, int), np.log(ratios), np.array([2]), np.array([expected]), np.array([scale]), p
    )
    np.testing.assert_allclose(np.exp(factor), ways.sum())
    np.testing.assert_allclose(share, (ways[:2] + ways[2]) / ways.sum())


def test_one_tumours_fusions_are_scored_alone():
    def scores(rows):
        cohort = read_cohort(Inputs(fusions=rows))
        found = score_fusions(cohort, KNOWLEDGE)
        return found[cohort.fusions["sample"].to_numpy()[found.row] == "A"].set_index("gene").probability

    own = pd.DataFrame({"sample": "A", "fusion": ["EML4::ALK", "TTN::DMD", "ALB::TYRO3"]})
    alone = scores(own)
    assert alone["ALK"] > 0.95
    assert alone.drop("ALK").max() < 0.2
    pd.testing.assert_series_equal(alone, scores(pd.concat([own, table()])))


def test_the_ranking_and_its_table_of_pairs():
    results = focalshift.find_drivers(fusions=table(["KIF5B::RET"] * 6), resamples=2)
    assert results.drivers.query("q_value < 0.05")[["gene", "role"]].to_numpy().tolist() == [["RET", "oncogene"]]
    assert results.fusions.fusion[0] == "KIF5B::RET"


@pytest.mark.parametrize("names", [[], ["TP53-intragenic"], ["ALB"]])
def test_hardly_any_fusions(names):
    cohort = read_cohort(Inputs(fusions=pd.DataFrame({"sample": "A", "fusion": ["TTN::DMD", *names]})))
    cohort = replace(cohort, fusions=cohort.fusions[cohort.fusions.gene_5 != "TTN"].reset_index(drop=True))
    model = FusionModel.fit(cohort, gene_traits(cohort.genes, None)).informed(KNOWLEDGE)
    assert not called(model)
    assert model.tables(None)["fusions"].empty
    assert model.columns(None).listed.sum() == len(score_fusions(cohort, KNOWLEDGE)) == len(names)


def test_rearrangements_within_a_known_kinase_do_not_make_it_a_suppressor():
    model = fit(table(["EGFR-intragenic"] * 20)).informed(KNOWLEDGE)
    assert called(model) == {"EGFR"}
    assert model.verdict(None).role[model.genes.get_loc("EGFR")] > 0


def test_the_reciprocal_product_of_a_known_pair_is_no_sure_passenger():
    braf = GENES.loc["BRAF"]
    rows = pd.DataFrame({"sample": ["A", "B"], "fusion": ["BRAF::SND1", "BRAF::TTN"], "breakpoint1": braf.end - 5000})
    scored = score_fusions(read_cohort(Inputs(fusions=rows)), KNOWLEDGE).query("gene == 'BRAF'")
    known, other = scored.probability
    assert other < 0.1 < 0.5 < known
    assert "reciprocal" in scored.basis.iloc[0]
