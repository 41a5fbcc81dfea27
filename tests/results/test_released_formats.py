"""A folder of each released format, kept as it was written, still opens whole."""

import shutil
from pathlib import Path

import pytest

import focalshift

FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return focalshift.write_report(shutil.copytree(FORMAT_1, tmp_path_factory.mktemp("format_1") / "result"))


def test_format_1_opens_explains_and_reports(report):
    results = focalshift.open_results(FORMAT_1)
    assert set(results.tables) == {path.stem for path in FORMAT_1.glob("*.tsv")} | {"alterations"}
    assert results.drivers[["gene", "role"]].to_numpy().tolist() == [["KRAS", "oncogene"], ["PTEN", "suppressor"]]
    assert results.cohort_samples["sample"].tolist() == ["007", "s2"]
    assert "rank 2" in focalshift.explain("pten", FORMAT_1)
    assert "PTEN" in report.read_text(encoding="utf-8")


def test_format_1_is_left_as_it_was_and_gains_its_alterations(report):
    results = focalshift.open_results(FORMAT_1)
    mutated = results.alterations.query("kind == 'mutation'")
    assert sorted(mutated.gene) == sorted(results.cohort_mutations.gene)
    assert results.coverage.n_assayed("mutations", ["PTEN"]).tolist() == [2]
    written, now = ({path.name: path.read_bytes() for path in each.glob("*.tsv")} for each in (FORMAT_1, report.parent))
    assert now == written
