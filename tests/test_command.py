"""The commands, as users run them."""

import gzip
import inspect
import json

import pandas as pd
import pytest

import focalshift
from focalshift.cli.flags import with_flags_repeated
from focalshift.simulation.planted import DRIVERS


def test_the_demo_recovers_what_was_planted(command, tmp_path):
    done = command("demo", out=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "simulated" in done.stdout
    results = focalshift.open_results(tmp_path)
    called = results.drivers[results.drivers.q_value < 0.05]
    assert dict(zip(called.gene, called.role, strict=True)).items() >= {(d.gene, d.role) for d in DRIVERS}
    assert len(called) <= len(DRIVERS) + 1
    calls = results.shift[results.shift.call.isin(["gain", "loss"])]
    planted = {(d.gene, "gain" if d.role == "oncogene" else "loss") for d in DRIVERS if d.effect}
    assert set(zip(calls.gene, calls.call, strict=True)) >= planted
    assert results.drivers.set_index("gene").role_pathway["NFE2L2"] == "oncogene"
    assert (tmp_path / "report.html").exists()
    assert "TP53" in command("explain", "p53", tmp_path).stdout


def test_a_real_cohort_runs_whole(command, public_data, tmp_path):
    folder = public_data / "cohorts/GBM"
    inputs = {kind: next(folder.glob(f"{kind}.*")) for kind in ("segments", "mutations", "expression")}
    done = command("run", out=tmp_path, **inputs)
    assert done.returncode == 0, done.stderr
    results = focalshift.open_results(tmp_path)
    assert {"EGFR", "PTEN", "TP53", "CDKN2A"} <= set(results.drivers.gene.head(10))
    assert results.shift.set_index("event").call["TP53"] == "loss"
    assert results.record["inputs"]["segments"]["samples"] == 577


def damaged(fault, files, folder):
    """A command line with one fault."""
    path = folder / "input"
    if fault == "missing column":
        pd.read_csv(files["segments"], sep="\t").drop(columns="End").to_csv(path, sep="\t", index=False)
        return "drivers", {"segments": path}
    if fault in ("empty", "cut off"):
        path = path.with_suffix(".gz")
        path.write_bytes(gzip.compress(files["mutations"].read_bytes())[: 0 if fault == "empty" else 5000])
        return "drivers", {"mutations": path}
    if fault == "no samples in common":
        path.write_text(files["mutations"].read_text().replace("SIM", "OTHER"))
        return "shift", {"mutations": path, "expression": files["expression"]}
    return {
        "absent file": ("drivers", {"mutations": path}),
        "unknown gene": ("shift", {**files, "genes": "TP533"}),
        "bad setting": ("drivers", {**files, "threshold": -1}),
        "nothing to rank": ("run", {"expression": files["expression"]}),
    }[fault]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("missing column", "end"),
        ("empty", "empty"),
        ("cut off", "cut off"),
        ("no samples in common", "no samples in common"),
        ("absent file", "input"),
        ("unknown gene", "Did you mean TP53"),
        ("bad setting", "threshold"),
        ("nothing to rank", "mutations"),
    ],
)
def test_bad_input_gets_one_message_and_no_result(command, cohort_files, tmp_path, fault, cause):
    verb, flags = damaged(fault, cohort_files, tmp_path)
    done = command(verb, out=tmp_path / "out", **flags)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    (message,) = [line for line in done.stderr.splitlines() if line.startswith("Error: ")]
    assert cause in message
    assert not (tmp_path / "out").exists()


def test_analyses_of_one_cohort_share_a_folder(cohort_files, tmp_path):
    focalshift.score_shift(**cohort_files, genes="TP53", out=tmp_path)
    shift = (tmp_path / "shift.tsv").read_bytes()
    focalshift.find_drivers(mutations=cohort_files["mutations"], model="paper", out=tmp_path)
    results = focalshift.open_results(tmp_path)
    assert set(results.record["analyses"]) == {"drivers", "shift"}
    assert results.cohort_samples.has_expression.all()

    assert results.record["analyses"]["drivers"]["inputs"] == ["mutations"]
    assert results.coverage.tumours("copy_number").empty

    other = pd.DataFrame({"gene": ["TP53", "KRAS"], "sample": ["a", "b"]})
    with pytest.raises(focalshift.FocalshiftError, match="result of shift from other inputs"):
        focalshift.find_drivers(mutations=other, model="paper", out=tmp_path)
    assert (tmp_path / "shift.tsv").read_bytes() == shift


def test_a_ranking_on_fewer_inputs_does_not_replace_that_of_other_analyses(cohort_files, tmp_path):
    focalshift.find_drivers(**cohort_files, model="paper", out=tmp_path)
    focalshift.score_shift(**cohort_files, genes="TP53", out=tmp_path)
    with pytest.raises(focalshift.FocalshiftError, match="Give the same inputs"):
        focalshift.find_drivers(mutations=cohort_files["mutations"], model="paper", out=tmp_path)


def test_associations_go_with_the_ranking_that_they_rest_on(cohort_files, tmp_path):
    focalshift.find_drivers(mutations=cohort_files["mutations"], resamples=0, out=tmp_path)
    assert "TP53" in set(focalshift.associate(tmp_path).pairs[["gene_a", "gene_b"]].stack())
    assert (tmp_path / "pairs.tsv").exists()
    focalshift.find_drivers(mutations=cohort_files["mutations"], model="paper", out=tmp_path)
    assert not (tmp_path / "pairs.tsv").exists()


def test_alterations_come_from_the_lesions_at_the_users_threshold(cohort_files):
    results = focalshift.find_drivers(segments=cohort_files["segments"], threshold=0.7, resamples=0)
    lesions = results.lesions.iloc[results.alterations.row]
    assert lesions["sample"].tolist() == results.alterations["sample"].tolist()
    assert lesions.amplitude.to_numpy() == pytest.approx(results.alterations.log2.to_numpy(), abs=1e-3)
    assert results.alterations.log2.abs().min() >= 0.7


def test_the_record_says_how_a_result_was_made(command, cohort_files, tmp_path):
    prior = tmp_path / "prior.csv"
    prior.write_text("gene,prior\nTP53,2\nKRAS,1\n")
    command("drivers", mutations=cohort_files["mutations"], model="Paper", seed=7, prior=prior, out=tmp_path)
    record = json.loads((tmp_path / "run.json").read_text())
    settings = record["analyses"]["drivers"]["settings"]
    assert (settings["model"], settings["seed"], len(settings["prior"][0]["sha256"])) == ("paper", 7, 64)
    assert record["program"]["version"] == focalshift.__version__
    assert len(record["inputs"]["mutations"]["files"][0]["sha256"]) == 64


def test_a_flag_takes_all_the_files_that_a_shell_expands():
    typed = "drivers --segments a b --mutations=c d --out e"
    assert " ".join(with_flags_repeated(typed.split())) == (
        "drivers --segments a --segments b --mutations=c --mutations d --out e"
    )


def test_the_verbs_show_their_keywords_and_refuse_others():
    assert {"segments", "threshold", "genes", "out"} <= set(inspect.signature(focalshift.run).parameters)
    with pytest.raises(focalshift.FocalshiftError, match="Did you mean mutations"):
        focalshift.find_drivers(mutation="a.maf")
    with pytest.raises(focalshift.FocalshiftError, match="choose from default, paper"):
        focalshift.find_drivers(mutations="a.maf", model="papers")
