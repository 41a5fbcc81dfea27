import numpy as np
import pandas as pd
import pytest

from focalshift import reference
from focalshift.errors import FocalshiftError

GENES = reference.genes("hg38")
CANCER = GENES.index.intersection(reference.established().index).sort_values()
LISTED = ["EGFR", "KMT2D", "TP53"]


def sequenced(names, genes, burden, seed=0):
    """Passengers in these genes, in proportion to their length."""
    random, length = np.random.default_rng(seed), GENES.coding_length[genes].clip(upper=6000).to_numpy(float)
    samples = np.repeat(names, random.poisson(burden, len(names)) + 1)
    return pd.DataFrame({"sample": samples, "gene": random.choice(genes, len(samples), p=length / length.sum())})


def named(pattern, count):
    return [pattern.format(n) for n in range(count)]


def bed(build, names=None):
    genes = reference.genes(build).loc[LISTED]
    middle = (genes.start + genes.end) // 2
    rows = pd.DataFrame({"chrom": "chr" + genes.chrom.astype(str), "start": middle, "end": middle + 120})
    return (rows if names is None else rows.assign(name=names)).to_csv(sep="\t", header=False, index=False)


@pytest.mark.parametrize(
    "content",
    [
        "TP53\nEGFR\nMLL2\n",
        "tp53, EGFR, KMT2D\n",
        "TP53 | 12\nEGFR | 28\nKMT2D | 54\n",
        "Gene | Notes\nTP53 | all exons\nEGFR\nKMT2D | MET too\n",
        "stable_id: mine\ndescription: Three genes\ngene_list: TP53 | EGFR | KMT2D\n",
        "SEQ_ASSAY_ID | Hugo_Symbol | includeInPanel\n"
        + "".join(f"a | {g} | True\n" for g in LISTED)
        + "a | RB1 | False\n",
        "gene,panel\nTP53,MINE\nEGFR,mine\nKMT2D,mine\n",
        bed("hg38", ["EGFR_exon2", "MLL2:1", "NM_000546_TP53"]),
        bed("hg19"),
        "track name=baits\n" + bed("hg38", ["t1", "t2", "t3"]),
    ],
    ids=range(10),
)
def test_a_panel_in_any_form(read, write, mutated, content):
    cohort = read(mutations=mutated("A", "B"), panel=write("panel.txt", content))
    assert cohort.panels.gene.tolist() == LISTED
    assert cohort.coverage.n_assayed("mutations", ["EGFR", "RB1"]).tolist() == [2, 0]


@pytest.mark.parametrize("panel", [LISTED, "EGFR,KMT2D,TP53", pd.DataFrame({"gene": LISTED})])
def test_a_panel_without_a_file(read, mutated, panel):
    assert read(mutations=mutated("A"), panel=panel).panels.gene.tolist() == LISTED


def test_faults(read, write, mutated):
    with pytest.raises(FocalshiftError, match="IMPACT468 is neither a file nor a panel"):
        read(mutations=mutated("A"), panel="IMPACT468")
    with pytest.raises(FocalshiftError, match="names no annotated gene"):
        read(mutations=mutated("A"), panel=write("panel.txt", "apples\npears\n"))


def test_the_sheet_says_which_tumour_had_which_panel(read, write, mutated):
    files = [write("small.txt", "TP53\nRB1\n"), write("large.txt", "TP53\nRB1\nEGFR\n")]
    sheet = pd.DataFrame({"sample": list("ABC"), "panel": ["Small", "large", "WES"]})
    coverage = read(mutations=mutated(*"ABC"), panel=files, samples=sheet).coverage
    assert coverage.n_assayed("mutations", ["RB1", "EGFR", "MYC"]).tolist() == [3, 2, 1]


def test_a_mutation_off_its_panel_is_kept_and_named(read):
    rows = pd.DataFrame({"sample": ["A", "B", "B"], "gene": ["TP53", "TP53", "RB1"]})
    cohort = read(mutations=rows, panel=LISTED)
    assert cohort.coverage.n_assayed("mutations", ["RB1"]).tolist() == [2]
    assert "does not list RB1" in cohort.summary["warnings"][0]


def test_an_exome_is_taken_off_the_panel_that_it_contradicts(read):
    rows = pd.concat([sequenced(named("P{}", 20), CANCER[:100], 5), sequenced(["exome"], GENES.index, 100)])
    cohort = read(mutations=rows, panel=CANCER[:100].tolist())
    assert cohort.samples.mutations_panel.value_counts().to_dict() == {"panel": 20, "": 1}
    assert "Most mutations of exome" in cohort.summary["warnings"][0]


@pytest.mark.parametrize(("markers", "assayed"), [(300, 0), (np.nan, 0), (40_000, 1)])
def test_segments_are_on_the_panel_unless_they_are_an_arrays(read, mutated, genome, markers, assayed):
    cohort = read(mutations=mutated("A"), segments=genome().assign(markers=markers), panel=LISTED)
    assert cohort.coverage.n_assayed("copy_number", ["EGFR", "MYC"]).tolist() == [1, assayed]


def test_a_table_by_gene_covers_the_genes_with_values(read):
    table = pd.DataFrame(0.1, ["TP53", "MYC"], list("ABCDEF"))
    table.loc["MYC", ["A", "B", "C"]] = np.nan
    assert read(copy_number=table).coverage.n_assayed("copy_number", ["TP53", "MYC", "RB1"]).tolist() == [6, 3, 0]


def fused(*samples):
    return pd.DataFrame({"sample": samples, "fusion": "EML4--ALK"})


def test_one_table_of_fusions_stands_for_the_tumours_it_was_drawn_from(read, mutated):
    def searched(**inputs):
        return "".join(read(mutations=mutated(*"ABCD"), **inputs).coverage.tumours("fusions"))

    assert searched(fusions=fused("A")) == "ABCD"
    assert searched(fusions=fused("A", "E")) == "ABCDE"
    assert searched(fusions=fused("A", "X", "Y")) == "ABCD"
    assert searched(fusions=fused("A"), expression=pd.DataFrame(5.5, ["TP53"], ["A", "B"])) == "AB"
    assert searched(fusions=fused("A"), samples=pd.DataFrame({"sample": ["C"], "has_fusions": "yes"})) == "AC"
    assert searched(fusions=[fused("A"), fused("B")]) == "AB"


def test_a_mafs_fusion_rows_are_fusions(read):
    maf = pd.DataFrame({"Hugo_Symbol": ["RUNX1", "TP53"], "Tumor_Sample_Barcode": ["A", "B"]})
    cohort = read(mutations=maf.assign(Variant_Classification=["Fusion", "Missense_Mutation"]))
    assert cohort.alterations[["gene", "kind"]].to_numpy().tolist() == [["RUNX1", "fusion"], ["TP53", "mutation"]]
    assert cohort.coverage.n_assayed("fusions", ["RUNX1"]).tolist() == [2]


@pytest.mark.parametrize(("tumours", "burden"), [(4, 10), (12, 8), (200, 2), (10, 150)])
def test_small_and_quiet_exomes_are_no_panel(read, tumours, burden):
    names = named("T{}", tumours)
    rows = pd.concat([sequenced(names, GENES.index, burden), sequenced(names, CANCER[:6], 1)])
    assert read(mutations=rows).panels.empty


@pytest.mark.parametrize(("tumours", "burden"), [(8, 4), (400, 15)])
def test_one_panel_stays_one(read, tumours, burden):
    rows = sequenced([f"{'ABC'[n % 3]}-{n}" for n in range(tumours)], CANCER[:400], burden)
    cohort = read(mutations=rows)
    assert set(cohort.samples.mutations_panel) == {"inferred 1"}
    assert set(cohort.panels.gene) == set(rows.gene)


def assert_found(cohort, groups, most_wrong=0):
    panel = cohort.samples.mutations_panel
    assert panel.nunique() == len({panel[names].mode()[0] for names in groups}) == len(groups)
    assert sum((panel[names] != panel[names].mode()[0]).sum() for names in groups) <= most_wrong


@pytest.mark.parametrize(("pattern", "most_wrong"), [("P{{:03}}-IM{}", 0), ("P{}{{:03}}", 12)])
def test_versions_of_a_panel_are_told_by_the_names(read, pattern, most_wrong):
    groups = [named(pattern.format(version), 200) for version in (3, 5, 6)]
    parts = zip(groups, (300, 370, 440), strict=True)
    cohort = read(mutations=pd.concat([sequenced(names, CANCER[:size], 14, size) for names, size in parts]))
    assert_found(cohort, groups, most_wrong)
    counts = cohort.coverage.n_assayed("mutations", CANCER[:440]).to_numpy()
    assert [np.median(part) for part in np.split(counts, [300, 370])] == pytest.approx([600, 400, 200], abs=most_wrong)


def test_versions_of_a_panel_are_told_by_their_files(read):
    names = np.random.default_rng(1).permutation(named("T{:03}", 400))
    files = [sequenced(names[:200], CANCER[:340], 10), sequenced(names[200:], CANCER[:440], 12, 1)]
    assert_found(read(mutations=files), [names[:200], names[200:]])


@pytest.mark.parametrize(("genes", "burden"), [(CANCER[100:400], 15), (GENES.index, 80)])
def test_unlike_assays_are_told_by_the_mutations(read, genes, burden):
    names = np.random.default_rng(1).permutation(named("T{:03}", 160))
    rows = pd.concat([sequenced(names[:80], CANCER[:200], 12), sequenced(names[80:], genes, burden, 1)])
    assert_found(read(mutations=rows), [names[:80], names[80:]], most_wrong=2)


def test_a_gene_that_one_panel_missed_by_chance_is_on_both(read):
    rows = sequenced(named("T{:02}", 60), CANCER[:300], 6)
    cohort = read(mutations=rows, samples=pd.DataFrame({"sample": named("T{:02}", 60), "panel": ["v1", "v2"] * 30}))
    assert cohort.coverage.n_assayed("mutations", rows.gene.unique()).eq(60).all()
