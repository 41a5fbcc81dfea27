"""One result, however and wherever it is computed."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pandas as pd
import pytest

from focalshift import reference

WORK = {
    "run": {"genes": "TP53,NFE2L2,SMAD4,PTEN,KRAS,MYC:amp", "by": "arm", "survival": "months,dead", "resamples": 4},
    "activity": {},
}
WRITTEN = {
    "run": "drivers peaks arms fusions alterations patients shift shift_samples pairs pathways groups survival",
    "activity": "activity",
}
LONG = {"model": "paper", "genes": "NFE2L2", "nulls": 100}


def tables(command, verb, out, **flags):
    done = command(verb, out=out, **flags)
    assert done.returncode == 0, done.stderr
    assert not (out / ".focalshift").exists()
    return {path.name: path.read_bytes() for path in out.glob("*.tsv")}


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start_and_wait_for_a_task(command, out, **flags):
    process = command("shift", out=out, wait=False, **flags)
    wait_for(lambda: process.poll() is not None or len(list(out.glob(".focalshift/tasks/*/*"))) > 1)
    assert process.poll() is None, "the run ended before it could be disturbed"
    return process


@contextmanager
def cluster(folder):
    """A real scheduler and two worker processes, on loopback."""
    pytest.importorskip("distributed")
    contact = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            line = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            line += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(contact)]
            process = stack.enter_context(subprocess.Popen(line, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        yield json.loads(contact.read_text())["address"], workers


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster")) as (address, _):
        yield address


@pytest.fixture
def all_inputs(cohort_files, tmp_path):
    """With fusions and a clinical sheet, so that a run writes every table."""
    tumours, random = pd.read_csv(cohort_files["segments"], sep="\t").iloc[:, 0].unique(), np.random.default_rng(0)
    genes = random.choice(reference.genes("hg38").index, (2, len(tumours)))
    genes[:, :8] = [["EML4"], ["ALK"]]
    added = {
        "fusions": {"sample": tumours, "fusion": [f"{five}--{three}" for five, three in genes.T]},
        "samples": {
            "sample": tumours,
            "arm": random.choice(["treated", "untreated"], len(tumours)),
            "months": random.exponential(30, len(tumours)).round(1) + 1,
            "dead": random.integers(2, size=len(tumours)),
        },
    }
    for kind, columns in added.items():
        pd.DataFrame(columns).to_csv(tmp_path / f"{kind}.tsv", sep="\t", index=False)
    return cohort_files | {kind: tmp_path / f"{kind}.tsv" for kind in added}


@pytest.mark.parametrize("verb", WORK)
def test_threads_dask_and_row_order_change_nothing(command, all_inputs, scheduler, tmp_path, verb):
    (tmp_path / "shuffled").mkdir()
    shuffled = {kind: tmp_path / "shuffled" / path.name for kind, path in all_inputs.items()}
    for kind, path in all_inputs.items():
        rows = pd.read_csv(path, sep="\t", dtype=str).sample(frac=1, random_state=0)
        rows.to_csv(shuffled[kind], sep="\t", index=False)
    one = tables(command, verb, tmp_path / "one", threads=1, **all_inputs, **WORK[verb])
    assert all(one[f"{name}.tsv"].count(b"\n") > 1 for name in WRITTEN[verb].split())
    assert tables(command, verb, tmp_path / "two", threads=2, **shuffled, **WORK[verb]) == one
    assert tables(command, verb, tmp_path / "dask", scheduler=scheduler, **all_inputs, **WORK[verb]) == one


def test_a_killed_worker_or_a_killed_run_changes_nothing(command, cohort_files, tmp_path):
    flags = cohort_files | LONG
    whole = tables(command, "shift", tmp_path / "whole", **flags)

    with cluster(tmp_path) as (address, workers):
        process = start_and_wait_for_a_task(command, tmp_path / "dask", scheduler=address, **flags)
        workers[0].kill()
        assert process.wait(300) == 0
    assert {name: (tmp_path / "dask" / name).read_bytes() for name in whole} == whole

    out = tmp_path / "killed"
    with start_and_wait_for_a_task(command, out, threads=1, **flags) as process:
        process.kill()
    assert [path.name for path in out.iterdir()] == [".focalshift"]
    assert "resuming" in command("shift", out=out, **flags).stderr
    assert {name: (out / name).read_bytes() for name in whole} == whole


@pytest.mark.parametrize("changed", ["setting", "input"])
def test_a_killed_runs_tasks_are_not_reused_after_a_change(command, cohort_files, tmp_path, changed):
    maf = tmp_path / "mutations.maf"
    maf.write_text(cohort_files["mutations"].read_text())
    flags = cohort_files | LONG | {"mutations": maf}
    with start_and_wait_for_a_task(command, tmp_path / "out", threads=1, **flags) as process:
        process.kill()
    if changed == "input":
        maf.write_text(maf.read_text().replace("NFE2L2", "KEAP1", 1))
    done = command("shift", out=tmp_path / "out", seed=int(changed == "setting"), **flags)
    assert done.returncode == 0
    assert "resuming" not in done.stderr
