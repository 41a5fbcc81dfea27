from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.cohort.copy_number.counts import copy_number_counts
from focalshift.drivers.copy_number.columns import with_calls
from focalshift.drivers.copy_number.peaks import find_peaks
from focalshift.drivers.copy_number.scores import chromosomes

ON_MYC = ("8", 127_500_000, 128_000_000)
ARM_8Q = ("8", 46_000_000, 146_000_000)
WHOLE_X = ("X", 1, 160_000_000)


@pytest.fixture(scope="module")
def lesions_of(cohort_of):
    return lambda *genomes, **inputs: cohort_of(segments=pd.concat(genomes), build="hg38", **inputs).lesions


@pytest.fixture(scope="module")
def found(segments_alone, tables_of):
    return tables_of(segments_alone)


def test_segments_alone_find_the_planted_peaks(found, planted):
    altered = planted.planted.query("copy_altered > 0").set_index("gene")
    peaks = found["peaks"].head(len(altered))
    assert all(any(gene in genes.split(",") for genes in peaks.genes) for gene in altered.index)
    drivers = found["drivers"].set_index("gene")
    assert drivers.role[altered.index].tolist() == altered.role.tolist()
    assert drivers.loc[drivers["flags"].str.contains("fragile site"), "q_value"].min() > 0.05


def test_cutting_segments_in_two_changes_nothing(segments_alone, tables_of, found):
    segments = segments_alone.segments
    cut = segments.start + ((segments.end - segments.start) * np.random.default_rng(0).random(len(segments))).astype(
        int
    )
    halves = pd.concat([segments.assign(end=cut), segments.assign(start=cut + 1)]).query("start <= end")
    again = tables_of(
        replace(segments_alone, segments=halves.sort_index(kind="stable", ignore_index=True).assign(markers=np.nan))
    )
    for name in ("drivers", "peaks", "lesions", "arms"):
        pd.testing.assert_frame_equal(again[name], found[name])


def test_a_noisy_tumour_does_not_swamp_the_others(segments_alone, tables_of, found):
    random, segments = np.random.default_rng(0), segments_alone.segments
    noisy = segments["sample"].iloc[0]
    pieces = [
        pd.DataFrame({"sample": noisy, "chrom": chrom, "start": np.arange(1, end, 150_000)})
        for chrom, end in segments.groupby("chrom").end.max().items()
    ]
    noise = pd.concat(pieces).eval("end = start + 149_999")
    noise["log2"] = random.normal(0, 1, len(noise))
    segments = pd.concat([noise, segments[segments["sample"] != noisy]], ignore_index=True)
    drivers, clean = tables_of(replace(segments_alone, segments=segments))["drivers"], found["drivers"]
    assert set(drivers.gene[drivers.probability > 0.7]) == set(clean.gene[clean.probability > 0.7])


def test_values_by_gene_give_the_same_peaks(segments_alone, tables_of, found):
    samples = segments_alone.samples.assign(has_segments=False, has_copy_number=True)
    by_gene = replace(segments_alone, segments=None, copy_number=gene_copy_number(segments_alone), samples=samples)
    tables = tables_of(by_gene)
    assert set(found["peaks"].cytoband[:4]) <= set(tables["peaks"].cytoband[:8])
    assert tables["mutcomfocal"].amp_comb.any()


@pytest.fixture(scope="module")
def half_by_gene(cohort_of, genome_with):
    genomes = [genome_with(name, (*ON_MYC, 2.0), ("3", 1, 90_000_000, -0.6)) for name in "ABCD"]
    table = gene_copy_number(cohort_of(segments=pd.concat(genomes), build="hg38")).dropna()
    return cohort_of(segments=pd.concat(genomes[1::2]), copy_number=table, build="hg38")


@pytest.mark.parametrize("model", ["default", "paper"])
def test_tumours_without_segments_take_their_lesions_from_the_table(half_by_gene, tables_of, model):
    cohort, lesions = half_by_gene, tables_of(half_by_gene, model=model)["lesions"]
    assert lesions["sample"][lesions.amplitude == 2].tolist() == list("ABCD")
    assert lesions.start[lesions.amplitude == 2].tolist()[1::2] == [ON_MYC[1]] * 2
    assert copy_number_counts(cohort.profiles).loc["MYC", ["n_focal_gain", "gain_frequency"]].tolist() == [4, 1]


def test_a_focal_gain_on_a_gained_arm_is_told_from_it(lesions_of, genome_with):
    lesions = lesions_of(genome_with("A", (*ARM_8Q, 0.5), (*ON_MYC, 1.5)))
    assert lesions[["amplitude", "focal"]].to_numpy().tolist() == [[0.5, False], [2.0, True], [0.5, False]]


def test_a_doubled_genome_is_not_all_gain(lesions_of, genome_with):
    lesions = lesions_of(genome_with("A", ("3", 1, 90_000_000, -1.5), (*ON_MYC, 1.5), level=0.75))
    assert lesions[["chrom", "amplitude"]].to_numpy().tolist() == [["3", -1.5], ["8", 1.5]]


def test_one_x_is_neutral_in_a_man_and_lost_in_a_woman(lesions_of, genome_with):
    deleted = ("X", 44_800_000, 45_200_000, -2.0)
    men = [genome_with("M1", (*WHOLE_X, -1.0), deleted), genome_with("M2", (*WHOLE_X, -1.0))]
    women = [genome_with("F1", (*WHOLE_X, -1.0)), genome_with("F2"), genome_with("F3")]
    sheet = pd.DataFrame({"sample": ["M1", "M2", "F1", "F2", "F3"], "sex": ["male"] * 2 + ["female"] * 3})
    lesions = lesions_of(*men, *women, samples=sheet)
    assert lesions[["sample", "amplitude", "focal"]].to_numpy().tolist() == [["F1", -1, False], ["M1", -2, True]]


def test_purity_is_corrected_where_it_is_given(lesions_of, genome_with):
    one_copy_in_half_the_cells = (*ON_MYC, np.log2(0.75))
    sheet = pd.DataFrame({"sample": ["A", "B"], "purity": [0.5, np.nan]})
    lesions = lesions_of(*(genome_with(name, one_copy_in_half_the_cells) for name in "AB"), samples=sheet)
    assert lesions.amplitude.tolist() == pytest.approx([-1, np.log2(0.75)], abs=1e-4)


def test_listing_only_altered_segments_changes_nothing(lesions_of, genome_with):
    genome = genome_with("A", (*ON_MYC, 1.5), ("8", 100_000_000, 101_000_000, -1.0), ("3", 1, 90_000_000, -0.6))
    pd.testing.assert_frame_equal(lesions_of(genome.query("Segment_Mean != 0")), lesions_of(genome))


def test_genes_that_no_marker_reaches_are_not_counted_as_neutral(cohort_of, genome_with):
    genome = genome_with("A", ("1", 1, 30_000_000, -1.0)).query("Chromosome != 'X'")
    genome.loc[(genome.Chromosome == "1") & (genome.Start == 1), "Start"] = 3_200_000
    cohort = cohort_of(segments=genome, build="hg38")
    lost = copy_number_counts(cohort.profiles).n_loss
    assert cohort.n_altered.deletion[["TNFRSF14", "MYC", "AR"]].fillna(-1).tolist() == [-1, 0, -1]
    assert lost.reindex(["TNFRSF14", "TP73", "MYC", "AR"], fill_value=-1).tolist() == [-1, 1, 0, -1]
    altered_only = cohort_of(segments=genome.query("Segment_Mean != 0"), build="hg38")
    assert copy_number_counts(altered_only.profiles).n_loss[["TP73", "AR"]].tolist() == [1, 0]


def test_no_gene_has_a_negative_chance_of_a_lesion(cohort_of, genome_with):
    """The first altered segment is taken for the first marker, and there are genes before it."""
    altered_only = genome_with("A", ("1", 3_200_000, 5_000_000, -1.0)).query("Segment_Mean != 0")
    (chromosome,) = chromosomes(cohort_of(segments=altered_only, build="hg38").profiles)
    assert chromosome.chance.min() > 0


def test_a_flagged_peak_is_significant_only_with_a_called_target():
    flags = ["fragile site", "fragile site", ""]
    peaks = pd.DataFrame({"targets": list("ABC"), "flags": flags, "adjusted_p": 1e-9, "significant": True})
    assert with_calls(peaks, {"A"}).significant.tolist() == [True, False, True]


def test_counts_are_of_tumours_that_overlap(segments_alone, found):
    counts, lesions = copy_number_counts(segments_alone.profiles), found["lesions"]
    genes = segments_alone.genes.query("chrom != 'Y'")
    for gene in genes.loc[(genes.end - genes.start).nlargest(15).index.union(genes.index[::900])].itertuples():
        lost = lesions[(lesions.chrom == gene.chrom) & (lesions.end >= gene.start) & (lesions.start <= gene.end)]
        lost = lost[lost.kind == "loss"]
        assert counts.n_loss[gene.Index] == lost["sample"].nunique()
        assert counts.n_focal_loss[gene.Index] == lost["sample"][lost.focal].nunique()


def test_arms_are_reported_apart_from_genes(cohort_of, genome_with, tables_of):
    seg = pd.concat(genome_with(f"T{n}", (*ARM_8Q, 0.5 * (n < 8))) for n in range(10))
    tables = tables_of(cohort_of(segments=seg, build="hg38"))
    called = tables["arms"].query("q_value < 0.05")
    assert called[["arm", "kind", "n_tumours"]].to_numpy().tolist() == [["8q", "gain", 8]]
    assert tables["drivers"].empty


def test_one_short_segment_in_many_tumours_is_flagged(cohort_of, genome_with, tables_of):
    seg = pd.concat(genome_with(f"T{n}", ("10", 87_850_000, 87_990_000, -1.0)) for n in range(6))
    assert set(tables_of(cohort_of(segments=seg, build="hg38"))["drivers"]["flags"]) == {"germline-like segment"}


def test_expression_chooses_within_a_peak(cohort_of, genome_with, tables_of):
    """CDK4 and its neighbours are always gained together; the one that responds should lead."""
    random, names = np.random.default_rng(0), [f"T{n:02}" for n in range(40)]
    reach = random.integers(10_000, 40_000, (40, 2))
    lesions = [("12", 57_735_000 - a, 57_760_000 + b, 2.0 * (n < 15)) for n, (a, b) in enumerate(reach)]
    seg = pd.concat(map(genome_with, names, lesions))
    base = cohort_of(segments=seg, build="hg38")
    for responsive in ("CDK4", "TSPAN31"):
        expression = pd.DataFrame(random.normal(8, 1, (len(base.genes), 40)), base.genes.index, names)
        expression.loc[responsive, names[:15]] += 3
        assert tables_of(replace(base, expression=expression), blind=True)["peaks"].leader[0] == responsive


def test_a_gene_inside_a_fragile_one_shares_its_flag(cohort_of, genome_with, tables_of):
    """FLRT3 lies in an intron of MACROD2."""
    reach = np.random.default_rng(0).integers(20_000, 200_000, (20, 2))
    lesions = [("20", 14_320_000 - a, 14_340_000 + b, -1.0) for a, b in reach]
    seg = pd.concat(genome_with(f"T{n}", lesion) for n, lesion in enumerate(lesions))
    drivers = tables_of(cohort_of(segments=seg, build="hg38"))["drivers"].set_index("gene")
    assert "fragile site" in drivers.loc["FLRT3", "flags"]
    assert drivers.q_value.min() > 0.05


def test_genes_always_lost_together_have_equal_evidence(cohort_of, genome_with):
    reach = np.random.default_rng(0).integers(5_000, 50_000, (30, 2))
    lesions = [("9", 21_960_000 - a, 22_010_000 + b, -2.0) for a, b in reach]
    cohort = cohort_of(segments=pd.concat(genome_with(f"T{n}", at) for n, at in enumerate(lesions)), build="hg38")
    peaks, _ = find_peaks(cohort.profiles)
    evidence = pd.Series(peaks.scores()[0], cohort.genes.index[peaks.members.g])
    assert evidence["CDKN2A"] == pytest.approx(evidence["CDKN2B"])


def test_one_gene_leads_one_peak_of_a_kind(tables):
    assert not tables["peaks"].duplicated(["kind", "leader"]).any()
    assert tables["peaks"].peak.tolist() == list(range(1, len(tables["peaks"]) + 1))
