"""`annotate` and `explain`, as a user meets them."""

import gzip
from pathlib import Path

import pandas as pd
import pytest

import focalshift
from focalshift import Driver, FocalshiftError

FORMAT_1 = next((Path(__file__).parents[1] / "results/format_1").rglob("run.json")).parent
MAF = """#version 2.4
Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\tHGVSp_Short\tNote
KRAS\tMissense_Mutation\t007\tp.G12D\t=1+1
SEPT2\tMissense_Mutation\t007\tp.A20V\tNA
TP53\tSilent\t007\tp.P36=\t1e5
"""


def test_the_command_annotates_one_tumour_and_writes_its_maf_back(command, tmp_path):
    (tmp_path / "in.maf").write_text(MAF)
    done = command("annotate", mutations=tmp_path / "in.maf", out=tmp_path / "out", write_maf=tmp_path / "out.maf.gz")
    assert "007: KRAS G12D" in done.stdout, done.stderr
    lines = gzip.decompress((tmp_path / "out.maf.gz").read_bytes()).decode().splitlines()
    assert ["\t".join(line.split("\t")[:5]) for line in lines] == MAF.splitlines()
    assert [line.split("\t")[6] for line in lines[1:]] == ["focalshift_call", "driver", "passenger", ""]
    focalshift.annotate(mutations=tmp_path / "out.maf.gz", write_maf=tmp_path / "again.maf")
    assert (tmp_path / "again.maf").read_text().splitlines() == lines
    assert focalshift.write_report(tmp_path / "out").exists()


def test_a_frame_and_a_csv_are_written_back(maf, tmp_path):
    table = maf("A KRAS Missense_Mutation p.G12D", "B TTN Missense_Mutation p.A20V").assign(Note="a, b")
    table.to_csv(tmp_path / "in.csv", index=False)
    for source, mark in ((table, "\t"), (tmp_path / "in.csv", ",")):
        focalshift.annotate(mutations=source, write_maf=tmp_path / "out.txt")
        written = pd.read_csv(tmp_path / "out.txt", sep=mark)
        pd.testing.assert_frame_equal(written[list(table)], table)
        assert written.focalshift_call.tolist() == ["driver", "passenger"]
    with pytest.raises(FocalshiftError, match="is an input"):
        focalshift.annotate(mutations=tmp_path / "in.csv", write_maf=tmp_path / "in.csv")


def test_a_tumour_is_called_alone_as_among_many(simulation, ranked):
    many = focalshift.annotate(mutations=simulation.mutations, against=ranked[1]).alterations
    alone = focalshift.annotate(
        mutations=simulation.mutations.query("Tumor_Sample_Barcode == 'SIM00007'"), against=ranked[1]
    )
    own = many[many["sample"] == "SIM00007"].reset_index(drop=True)
    pd.testing.assert_frame_equal(alone.alterations.drop(columns="row"), own.drop(columns="row"))


def test_a_patients_tumours_all_stay(simulation):
    first = simulation.mutations.query("Tumor_Sample_Barcode == 'SIM00001'")
    table = pd.concat([first.assign(Tumor_Sample_Barcode=name) for name in ("primary", "liver", "lung")])
    sheet = pd.DataFrame({"sample": ["primary", "liver", "lung"], "patient": "P1"})
    results = focalshift.annotate(mutations=table, samples=sheet)
    assert sorted(results.patients["sample"]) == ["liver", "lung", "primary"]
    assert focalshift.explain("P1", results).count("assayed for mutations") == 3


def test_an_earlier_cohort_teaches_its_drivers_and_places_expression():
    planted = [
        Driver(gene="ZNF142", role="suppressor", mutated=0.3),
        Driver(gene="TP53", role="suppressor", mutated=0.4, effect=1.5),
    ]
    cohort = focalshift.simulate(tumours=100, drivers=planted, seed=1)
    old, new = cohort.expression.columns[:80], cohort.expression.columns[80:]
    earlier, later = (cohort.mutations[cohort.mutations.Tumor_Sample_Barcode.isin(names)] for names in (old, new))
    learned = focalshift.run(
        mutations=earlier, expression=cohort.expression[old], genes=["TP53"], resamples=0, threads=1
    )
    results = focalshift.annotate(mutations=later, expression=cohort.expression[new], against=learned)
    assert set(results.alterations.query("gene == 'ZNF142'").call) == {"driver"}
    assert set(focalshift.annotate(mutations=later).alterations.query("gene == 'ZNF142'").call) == {"passenger"}
    score = results.placed_shift.query("event == 'TP53'").set_index("sample").score
    carriers = cohort.carriers.TP53[new]
    assert score[carriers].median() > score[~carriers].max()
    with pytest.raises(FocalshiftError):
        focalshift.annotate(expression=cohort.expression[new].sample(frac=0.3, random_state=0), against=learned)


def test_new_tumours_have_lesions_at_the_earlier_cohorts_threshold():
    segments = focalshift.simulate(tumours=20, seed=1).segments
    earlier = focalshift.find_drivers(segments=segments, threshold=0.6, resamples=0)
    assert focalshift.annotate(segments=segments, against=earlier).lesions.equals(earlier.lesions)
    assert len(focalshift.annotate(segments=segments).lesions) > len(earlier.lesions)


def test_what_cannot_be_compared_with_or_written_over_is_refused(maf, ranked, tmp_path):
    table = maf("A KRAS Missense_Mutation p.G12D")
    with pytest.raises(FocalshiftError, match=r"release 0\.1"):
        focalshift.annotate(mutations=table, against=FORMAT_1)
    with pytest.raises(FocalshiftError, match="holds a result of drivers"):
        focalshift.annotate(mutations=table, against=ranked[1], out=ranked[1])
    focalshift.annotate(mutations=table, out=tmp_path)
    with pytest.raises(FocalshiftError, match="learned nothing"):
        focalshift.annotate(mutations=table, against=tmp_path)
    with pytest.raises(FocalshiftError, match="holds a result of annotate"):
        focalshift.find_drivers(mutations=table, out=tmp_path)


@pytest.mark.parametrize(
    "row", ["A TTN Missense_Mutation p.A20V", "A TP53 Silent p.P36=", "A KRAS Missense_Mutation p.G12D"]
)
def test_a_tumour_with_next_to_nothing(maf, ranked, row):
    for against in (None, ranked[0]):
        assert focalshift.annotate(mutations=maf(row), against=against).patients.n_drivers.item() == ("KRAS" in row)


def test_explain_takes_a_patient_or_a_variant(maf):
    rows = ["A EGFR Missense_Mutation p.L858R", "MET EGFR Missense_Mutation p.L858M", "C TTN Missense_Mutation p.A20V"]
    results = focalshift.annotate(mutations=maf(*rows))
    assert "EGFR L858R" in focalshift.explain("a", results)
    assert "No driver was found" in focalshift.explain("C", results)
    assert "MET is not altered" in focalshift.explain("MET", results)
    assert "EGFR L858M" in focalshift.explain("patient:MET", results)
    for name in ("EGFR:L858R", "ERBB1:p.Leu858Arg", "egfr:l858r"):
        assert "is in 1 tumour: driver in 1" in focalshift.explain(name, results)
    assert "is in 2 tumours" in focalshift.explain("EGFR:L858", results)
    assert "There are: EGFR L858M (1)" in focalshift.explain("EGFR:amp", results)
    with pytest.raises(FocalshiftError, match="Nor is it a patient"):
        focalshift.explain("P-17", results)


def test_explain_says_that_an_old_result_has_no_calls():
    sample = focalshift.open_results(FORMAT_1).alterations["sample"][0]
    assert "no calls" in focalshift.explain(sample, FORMAT_1)
