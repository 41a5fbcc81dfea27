import hashlib
import json

import pandas as pd
import pytest

from focalshift import reference
from focalshift.errors import FocalshiftError
from focalshift.inputs.check import check, describe
from focalshift.inputs.settings import Inputs
from focalshift.inputs.tables.files import checksum


def test_what_an_analysis_would_refuse_is_reported(write, genome):
    path = write("old.seg", pd.concat([genome("A", build="hg18"), genome("A_N", build="hg18")]))
    summary = check(Inputs(segments=path))
    assert summary["segments"] == {
        **{"format": "SEG", "rows_read": 46, "samples": 1, "samples_read": 2, "normals": 1},
        "files": [{"name": str(path), "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}],
    }
    assert summary["repairs"] == [{"input": "segments", "repair": "normals set aside", "count": 1}]
    assert describe(summary).splitlines()[:2] == ["Segments: SEG; 46 rows; 1 tumour", "          1  normals set aside"]
    assert "Cannot be analysed: The segments are in hg18" in describe(summary)


def test_one_tumour_and_no_input(mutated):
    assert "too few" in check(Inputs(mutations=mutated("A")))["problems"][0]
    with pytest.raises(FocalshiftError, match="no input"):
        check(Inputs())


def test_threads_change_neither_the_summary_nor_which_error_is_raised(write, genome, mutated):
    expression = pd.DataFrame({"A": [5.5, 7.0], "B": [6.5, 3.0]}, ["TP53", "MYC"])
    inputs = Inputs(segments=pd.concat([genome("A"), genome("B")]), mutations=mutated("A", "B"), expression=expression)
    assert json.dumps(check(inputs, threads=3)) == json.dumps(check(inputs))
    with pytest.raises(FocalshiftError, match=r"first\.seg is empty"):
        check(Inputs(segments=write("first.seg", ""), expression=write("second.tsv", "")), threads=3)


def test_a_frames_checksum_follows_its_labels_and_values(mutated):
    frame = mutated("A", "B")
    changed = [mutated("A", "C"), frame.set_axis(["x", "y"]), frame.rename(columns=str.upper)]
    assert checksum(frame) == checksum(frame.copy())
    assert len({checksum(each) for each in (frame, *changed)}) == 4


def test_trouble_is_shown(mutated, genome):
    genes = reference.genes("hg38").index
    rows = [(gene, f"T{n}") for n in range(12) for gene in genes[n : 6000 if n else 1 : 100]]
    sheet = pd.DataFrame({"sample": ["T1", "T2"], "matched_normal": ["no", "yes"]})
    segments = pd.concat([genome(name) for name in ("T1", "U2", "U3")])
    summary = check(Inputs(mutations=pd.DataFrame(rows, columns=["gene", "sample"]), segments=segments, samples=sheet))
    assert [each["sample"] for each in summary["flagged"]] == ["T0"]
    assert summary["unmatched"]["segments"] == ["U2", "U3"]
    said = describe(summary)
    for words in ("T0 (looks failed", "without a matched normal: T1", "only 1 of their 3 and 12 tumours in common"):
        assert words in said


def test_real_files_are_read_whole(public_data):
    for name, kind, rows in pd.read_csv(public_data / "formats/index.tsv", sep="\t").to_numpy():
        summary = check(Inputs(**{kind.replace("-", "_"): public_data / "formats" / name}))
        assert (name, summary[kind]["rows_read"]) == (name, rows)
