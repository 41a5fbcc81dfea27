import pandas as pd
import pytest

from focalshift.errors import FocalshiftError
from focalshift.inputs.samples.covariates import default_covariates


def columns(**values):
    """Protein levels, which are never rescaled, so that each value shows which column was kept."""
    return pd.DataFrame({name.replace("_", "-"): [value] for name, value in values.items()}, index=["TP53"])


def test_barcodes_of_any_length_match(read, mutated, genome):
    cohort = read(
        segments=genome("TCGA-02-0001-01C-01D-0182-01"),
        mutations=mutated("TCGA-02-0001", "tcga-02-0002-01"),
        protein=pd.DataFrame({"TCGA.02.0001.01A": [1.0], "TCGA.02.0002.01B": 2.0}, index=["TP53"]),
    )
    assert cohort.samples.index.tolist() == cohort.protein.columns.tolist() == ["TCGA-02-0001", "TCGA-02-0002"]
    assert [pair["samples"] for pair in cohort.summary["overlap"]] == [1, 1, 2]


def test_a_patient_votes_once_with_the_primary_and_its_first_vial(read):
    levels = columns(TCGA_02_0001_02A=1, TCGA_02_0001_01B=2, TCGA_02_0001_01A=3, TCGA_02_0001_11A=4, TCGA_02_0002_06A=5)
    assert read(protein=levels).protein.iloc[0].to_dict() == {"TCGA-02-0001": 3, "TCGA-02-0002": 5}


def test_a_recurrence_is_not_joined_to_the_primary(read, mutated):
    cohort = read(mutations=mutated("TCGA-02-0001-01"), protein=columns(TCGA_02_0001_02A=1, TCGA_02_0002_01A=2))
    assert cohort.protein.columns.tolist() == ["TCGA-02-0002"]


def test_the_tumour_ending_is_dropped_only_to_match(read, mutated):
    assert read(mutations=mutated("P1_T", "P1_N")).samples.index.tolist() == ["P1_T"]
    assert read(mutations=mutated("P1_T"), protein=columns(P1=1)).samples.index.tolist() == ["P1"]
    assert read(mutations=mutated("1-a"), protein=columns(**{"X1.a": 1})).samples.index.tolist() == ["1-a"]


def test_an_n_is_a_normal_only_beside_a_t(read, mutated):
    assert read(mutations=mutated("E240T", "E240N", "PT-N", "BAN")).samples.index.tolist() == ["BAN", "E240T", "PT-N"]


def test_two_patients_that_would_merge_stop(read, mutated):
    with pytest.raises(FocalshiftError, match=r"'P-1' and 'P\.1', which would be taken for one"):
        read(mutations=mutated("P-1", "P.1"))


def test_no_overlap_is_said_but_does_not_stop(read, mutated, genome):
    cohort = read(segments=genome("A"), mutations=mutated("B"))
    assert cohort.samples.index.tolist() == ["A", "B"]
    assert "no sample in common" in cohort.summary["warnings"][0]


@pytest.mark.parametrize(
    "sheet",
    [
        {"sample": ["A", "B", "C_N"], "normal": ["no", "TRUE", "0"]},
        {"sample": ["A", "B", "C_N"], "Sample Type": ["Primary Tumor", "Blood Derived Normal", "Metastatic"]},
        {"sample": ["A", "B", "C_N"], "tissue": ["Tumour", "Normal", "tumour"]},
        {"sample": ["A", "C_N"], "normal": ["B", "no"]},
    ],
)
def test_the_sheet_says_which_are_normals(read, mutated, sheet):
    cohort = read(mutations=mutated("A", "B", "C_N"), samples=pd.DataFrame(sheet))
    assert cohort.samples.index.tolist() == ["A", "C_N"]
    assert cohort.covariates.columns.empty


def test_the_sheet_links_assays_and_picks_the_primary(read, write, mutated):
    sheet = """sample,patient,sample type,purity
dna1,P1,primary,0.5\nrna1,P1,primary,\na2,P2,metastasis,0.9\nb2,P2,primary,0.3
"""
    cohort = read(mutations=mutated("dna1", "a2", "b2"), protein=columns(rna1=1, a2=2), samples=write("s.csv", sheet))
    assert cohort.samples["purity"].to_dict() == {"P1": 0.5, "b2": 0.3}
    assert cohort.protein.columns.tolist() == ["P1"]


def test_gdcs_sheet_names_each_file_after_the_tumour_of_its_pair(read, write, mutated):
    sheet = (
        "File Name | Case ID | Sample ID | Sample Type\nx.maf | C1, C1 | N1, T1 | Blood Derived Normal, Primary Tumor\n"
    )
    cohort = read(mutations=write("uuid/x.maf", mutated("aliquot")), samples=write("sheet.tsv", sheet))
    assert cohort.mutations["sample"].tolist() == ["T1"]


def test_facts_and_covariates(read, write, mutated):
    sheet = """Patient ID;Gender;Purity;Subtype;Batch;Age;Mutations
TCGA-02-0001;M;65%;LumA;1;61,5;57\nTCGA-02-0002;Female;NA;luma;2;70;3\nTCGA-02-0009;;20;LumA
"""
    cohort = read(mutations=mutated(*(f"TCGA-02-000{n}-01A" for n in "123")), samples=write("s.csv", sheet))
    assert cohort.samples["sex"].tolist()[:2] == ["male", "female"]
    assert cohort.samples["purity"].tolist()[0] == 0.65
    assert cohort.covariates.iloc[:2].to_dict("list") == {
        **{"Age": [61.5, 70], "Mutations": [57, 3]},
        **{"batch": ["1", "2"], "subtype": ["LumA", "LumA"]},
    }
    assert cohort.covariates.loc["TCGA-02-0003"].isna().all()


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ({"sample": ["A"], "sex": "2"}, "the sex is '2'"),
        ({"sample": ["A", "B"], "purity": [0.5, 65]}, "row 2: the purity is '65'"),
        ({"sample": ["A"], "ploidy": 0}, "the ploidy is '0'"),
        ({"sample": ["A"], "sequenced": "maybe"}, "sequenced is 'maybe'"),
        ({"sample": ["A", "A"], "subtype": ["x", "y"]}, "'A' is listed twice, with another subtype"),
        ({"sample": ["Z"], "subtype": "x"}, "lists none of the tumours"),
        ({"sample": ["A"], "normal": "yes"}, "no tumour to analyse"),
        ({"who": ["A"], "subtype": "x"}, "no sample column"),
    ],
)
def test_faults(read, mutated, sheet, message):
    with pytest.raises(FocalshiftError, match=message):
        read(mutations=mutated("A"), samples=pd.DataFrame(sheet))


@pytest.mark.parametrize(
    "sheet",
    [
        {"matched_normal": ["yes", "no"] * 6},
        {"normal_id": list("ABCDEFGHIJKL")},
        {"normal": "yes", "sample_type": "Primary Tumor"},
        {"sample_type": ["Tumor with matched normal", "tumour/normal", "Normal-like"] * 4},
        {"patient": ["unknown", "-", "0", "TBD"] * 3},
        {"case": ["case", "control"] * 6},
        {"individual": ["smoker", "never"] * 6},
        {"patient": ["group1", "group2"] * 6},
        {"wgs": "no", "fusions": "no"},
    ],
)
def test_a_column_is_not_taken_for_what_it_is_not(read, mutated, sheet):
    names = list("ABCDEFGHIJKL")
    cohort = read(mutations=mutated(*names), samples=pd.DataFrame({"sample": names, **sheet}))
    assert cohort.samples.index[cohort.samples.has_mutations].tolist() == names


@pytest.mark.parametrize("patients", [["P1", "P2"], ["Lee", "Kim"]])
def test_a_patient_may_have_many_regions(read, mutated, patients):
    sheet = pd.DataFrame([(f"{each}_R{n}", each) for each in patients for n in range(6)], columns=["sample", "patient"])
    cohort = read(mutations=mutated(*sheet["sample"]), samples=sheet)
    assert cohort.samples.index.tolist() == sorted(f"{each}_R0" for each in patients)
    assert f"{patients[0]}_R1" in cohort.summary["warnings"][0]
    assert len(cohort.summary["left_out"]) == 10


def test_a_sample_taken_for_a_normal_is_named(read, mutated):
    cohort = read(mutations=mutated("A", "B", "C_N"), samples=pd.DataFrame({"sample": ["A"], "normal": "B"}))
    assert "(a normal): B, C_N." in cohort.summary["warnings"][0]


@pytest.mark.parametrize("names", [["G_297_T-G_297_N", "P1_T_vs_P1_N"], [f"S_{each}" for each in "ABCDEFGHIJKLMN"]])
def test_not_every_final_n_is_a_normal(read, mutated, names):
    assert read(mutations=mutated(*names)).samples.index.tolist() == names


def test_only_what_precedes_the_outcome_is_a_default_covariate():
    before = ["subtype", "Batch", "seq_center", "CANCER_TYPE", "tumorPurity", "AGE", "PAM50", "prep_kit"]
    after = ["OS_MONTHS", "response", "TP53_genotype", "KRAS_group", "age_at_death", "SITE_OF_RECURRENCE", "score"]
    sheet = pd.DataFrame(dict.fromkeys([*before, *after], ("a", "b")))
    sheet = sheet.assign(group=["Responder", "non-responder"], cluster=["mutant", "WT"])
    assert default_covariates(sheet) == before


def test_a_tumour_without_a_value_was_not_assayed(read, genome):
    cohort = read(segments=pd.concat([genome("A"), genome("B", float("nan"))]))
    assert cohort.coverage.tumours("copy_number").tolist() == cohort.segments["sample"].unique().tolist() == ["A"]
    assert any(": B." in warning for warning in cohort.summary["warnings"])
    by_gene = read(copy_number=pd.DataFrame({"A": [0.5, -0.3], "B": float("nan")}, ["TP53", "MYC"]))
    assert by_gene.coverage.tumours("copy_number").tolist() == by_gene.copy_number.columns.tolist() == ["A"]


def test_none_is_a_label_among_words_and_missing_elsewhere(read, write, mutated):
    text = "sample,therapy,age,sex,matched_normal\nA,None,None,None,None\nB,Chemo,50,male,N2\nC,NA,61,female,None\n"
    cohort = read(mutations=mutated("A", "B", "C"), samples=write("sheet.csv", text))
    assert cohort.covariates.astype(object).map(lambda cell: "?" if pd.isna(cell) else cell).to_dict("list") == {
        "age": ["?", 50, 61],
        "therapy": ["None", "Chemo", "?"],
    }
    assert cohort.samples["sex"].isna().tolist() == [True, False, False]


def test_dates_with_points_are_labels(read, write, mutated):
    sheet = write("sheet.csv", "sample;seen;age\nA;31.01.2024;50,5\nB;02.11.2023;61\n")
    covariates = read(mutations=mutated("A", "B"), samples=sheet).covariates
    assert covariates.to_dict("list") == {"age": [50.5, 61], "seen": ["31.01.2024", "02.11.2023"]}
