"""Which peaks are significant, and which genes take them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from focalshift import reference
from focalshift.drivers.copy_number.peaks import find_peaks
from focalshift.drivers.copy_number.priors import artefact_flags
from focalshift.drivers.evidence import flag_text

GENES = reference.genes("hg38")


@pytest.fixture(scope="module")
def with_lesions(cohort_of, genome_with):
    """A cohort of `n` tumours, the first of which have the given lists of lesions."""

    def cohort(lesions, n=40):
        neutral = genome_with("")
        genomes = [genome_with(f"T{i:03}", *own) for i, own in enumerate(lesions)]
        genomes += [neutral.assign(Sample=f"T{i:03}") for i in range(len(lesions), n)]
        return cohort_of(segments=pd.concat(genomes), build="hg38")

    return cohort


@pytest.fixture(scope="module")
def run(with_lesions, tables_of):
    return lambda lesions, n=40, **settings: tables_of(with_lesions(lesions, n), **settings)


def around(first, last, log2, n, reach=1_000_000, seed=0):
    """For each of n tumours, a lesion that holds both genes and ends anywhere within reach of them."""
    ends = np.random.default_rng(seed).integers(reach // 20, reach, (n, 2))
    return [[(GENES.chrom[first], GENES.start[first] - a, GENES.end[last] + b, log2)] for a, b in ends]


def called(tables):
    return set(tables["drivers"].query("q_value < 0.05").gene)


def test_height_counts_among_shallow_passengers(with_lesions):
    starts = np.random.default_rng(1).integers(2, 55, (40, 4)) * 1_000_000
    passengers = [[("19", at, at + 2_000_000, 0.3) for at in row] for row in starts]
    p = {}
    for log2 in (0.3, 2.0):
        own = around("CCNE1", "CCNE1", log2, 8) + [[]] * 32
        cohort = with_lesions([a + b for a, b in zip(own, passengers, strict=True)])
        p[log2] = find_peaks(cohort.profiles)[1].p_gain["CCNE1"]
    assert p[2.0] < 1e-6 < 1e-3 < p[0.3]


@pytest.mark.parametrize("everywhere", [False, True])
def test_lesions_from_a_telomere_are_tested_against_other_telomeres(run, everywhere):
    ends = np.random.default_rng(0).integers(1_350_000, 4_000_000, (15, 12))
    chromosomes = [str(n) for n in range(1, 13)] if everywhere else ["5"]
    tables = run([[(chrom, 1, end, 1.2) for chrom, end in zip(chromosomes, row, strict=False)] for row in ends])
    assert called(tables) == (set() if everywhere else {"TERT"})


def test_an_established_target_takes_a_peak_that_centres_beside_it(with_lesions, tables_of):
    lesions = around("CCND1", "PPFIA1", 2.0, 14) + around("PPFIA1", "PPFIA1", 2.0, 2, reach=200_000)
    cohort = with_lesions(lesions)
    informed, blind = tables_of(cohort), tables_of(cohort, blind=True)
    peak = informed["peaks"].iloc[0]
    assert (peak["name"], peak.targets, called(informed)) == ("11q13.3 gain", "CCND1", {"CCND1"})
    assert "established target of amplification" in peak.grounds
    assert "CCND1 is favoured over PPFIA1" in informed["drivers"].set_index("gene").peak_reason["PPFIA1"]
    assert blind["peaks"].significant[0]
    assert blind["peaks"].leader[0] != "CCND1"
    assert "established" not in "".join(blind["peaks"].grounds)


def test_it_yields_where_most_lesions_miss_it(run):
    tables = run(around("CCND1", "PPFIA1", 2.0, 3) + around("PPFIA1", "PPFIA1", 2.0, 30, reach=500_000))
    assert tables["peaks"].significant[0]
    assert "CCND1" not in called(tables)


def test_two_established_targets_share_a_peak(run):
    assert set(run(around("PDGFRA", "KIT", 2.0, 15))["peaks"].targets[0].split(",")) == {"PDGFRA", "KIT"}


def test_a_table_of_genes_and_roles_alone_chooses_the_target(run):
    lesions = around("CCND1", "PPFIA1", 2.0, 15)
    table = pd.DataFrame({"gene": ["FADD", "CTTN"], "role": ["oncogene", "suppressor"]})
    assert run(lesions, known_genes=table)["peaks"].leader[0] == "FADD"


def test_a_table_that_explains_no_other_peak_loses_its_say(with_lesions, tables_of):
    genes = ["EGFR", "MYC", "MDM2", "ERBB2", "CCNE1", "MYCN", "SOX2", "PDGFRA", "FGFR2", "IGF1R", "ZNF217", "NKX2-1"]
    peaks = [around(gene, gene, 2.0, 12, seed=n) for n, gene in enumerate(genes)]
    cohort = with_lesions([[lesion for (lesion,) in row] for row in zip(*peaks, strict=True)])
    wrong = pd.DataFrame(
        {"gene": GENES.index[GENES.chrom == "1"][::40], "role": "oncogene", "mechanisms": "amplification"}
    )
    trust = [
        tables_of(cohort, known_genes=table)["driver_model"].set_index("quantity").value["known_targets_apply"]
        for table in (wrong, None)
    ]
    assert trust[0] < 0.2 < 0.99 < trust[1]


@pytest.mark.parametrize("n", [1, 5])
def test_a_handful_of_tumours_calls_nothing(run, n):
    tables = run(around("EGFR", "EGFR", 3.0, n), n=n)
    assert not called(tables)
    assert not tables["peaks"].significant.any()


def test_a_reported_target_at_a_fragile_site_is_not_called(run):
    starts = np.random.default_rng(0).integers(8_500_000, 10_000_000, 25)
    tables = run([[("9", start, start + 300_000, -1.5)] for start in starts])
    assert tables["peaks"][["flags", "significant"]].iloc[0].tolist() == ["fragile site", False]
    assert not called(tables)


def test_a_germline_variant_is_known_by_its_ragged_ends(run):
    ends = np.random.default_rng(0).normal([46_090_000, 46_290_000], 8_000, (15, 2)).astype(int)
    somatic = around("PTEN", "PTEN", -1.5, 15)
    tables = run([[("17", start, end, 0.55), *own] for (start, end), own in zip(ends, somatic, strict=True)])
    assert tables["lesions"].groupby("chrom").germline_like.mean().to_dict() == {"10": 0, "17": 1}
    assert tables["peaks"].set_index("chrom").significant.to_dict() == {"10": True, "17": False}


def test_a_locus_that_spikes_both_ways_keeps_only_its_high_amplifications(with_lesions):
    place = ("7", 55_000_000, 55_220_000)
    lesions = with_lesions([[(*place, log2)] for log2 in [0.5, -0.5] * 6 + [3.0] * 2]).lesions
    assert lesions.amplitude.tolist() == [3, 3]


def test_chance_carriers_are_those_of_the_arm(run):
    lesions = [[("8", 46_000_000, 146_000_000, 1.2)]] * 4 + around("MYC", "MYC", 2.0, 12)
    assert run(lesions)["drivers"].set_index("gene").loc["MYC", ["n_amplified", "expected_amplified"]].tolist() == [
        16,
        4,
    ]


@pytest.mark.parametrize(("reach", "flags"), [(60_000, "short segments only"), (1_500_000, "")])
def test_an_exome_needs_lesions_wider_than_a_few_baits(with_lesions, reach, flags):
    cohort = with_lesions(around("HMGCS1", "HMGCS1", 2.0, 12, reach=reach), n=12)
    peaks, _ = find_peaks(replace(cohort.profiles, at_genes=np.ones(len(cohort.samples), bool)))
    assert flag_text(artefact_flags(peaks, cohort.genes, "hg38"))[0].removesuffix("; ") == flags
