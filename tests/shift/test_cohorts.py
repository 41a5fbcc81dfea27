"""The default model on the embedded network: a simulated cohort, and public ones."""

import numpy as np
import pytest

import focalshift
from focalshift.inputs.assemble import read_cohort
from focalshift.inputs.settings import Inputs
from focalshift.pathway.load import load_pathway
from focalshift.pathway.model import Pathway


def shuffled_network(seed):
    """Each transcriptional edge keeps its source, sign and references, and takes another's target."""
    network = load_pathway(None)
    edges = network.edges.copy()
    moved = edges.kind == "transcription"
    edges.loc[moved, "target"] = np.random.default_rng(seed).permutation(edges.target[moved].to_numpy(object))
    return Pathway(network.entities, edges[edges.source != edges.target].drop_duplicates(["source", "target", "kind"]))


def read(folder, maf):
    files = {"segments": "segments.seg.gz", "expression": "expression.tsv.gz", "mutations": maf}
    return read_cohort(Inputs(**{kind: folder / name for kind, name in files.items()}))


@pytest.fixture(scope="module")
def lusc(public_data):
    return read(public_data / "cohorts/LUSC", "mutations_grch38.maf.gz")


@pytest.fixture(scope="module")
def lung_tables(lusc, on_network):
    return on_network(lusc, genes="NFE2L2,KEAP1,RB1,ARID1A,FAT1,RASA1,FBXW7")


def test_simulated_drivers_are_recovered(on_network):
    cohort = read_cohort(Inputs(**focalshift.simulate().inputs))
    shift = on_network(cohort, genes="TP53,NFE2L2,SMAD4,MYC:amp,KRAS")["shift"].set_index("gene")
    assert shift.call.to_dict() == {"TP53": "loss", "NFE2L2": "gain", "SMAD4": "loss", "MYC": "gain", "KRAS": "none"}


def test_glioblastoma(public_data, on_network):
    cohort = read(public_data / "cohorts/GBM", "mutations.maf.gz")
    assert on_network(cohort, genes="TP53,RB1")["shift"].call.tolist() == ["loss", "loss"]
    paper = on_network(cohort, genes="TP53,RB1", model="paper", nulls=10)["shift"].set_index("gene")
    assert (paper.n_unconverged <= 8).all()
    assert paper.m_sep["TP53"] < -4


def test_lung_calls_and_detection_in_single_tumours(lung_tables):
    calls = lung_tables["shift"].set_index("gene").call
    assert calls[["NFE2L2", "KEAP1", "RB1"]].tolist() == ["gain", "loss", "loss"]
    tumours = lung_tables["shift_samples"].query("gene == 'NFE2L2'")
    mutants, controls = (tumours[tumours.group == group] for group in ("altered", "control"))
    assert (mutants.call == "gain").mean() >= 0.6
    assert (mutants["shift"] > controls["shift"].quantile(0.9)).mean() >= 0.6


def test_a_shuffled_network_loses_the_signal(lusc, on_network):
    shift = on_network(lusc, shuffled_network(0), genes="NFE2L2,KEAP1,RB1,TP53,CUL3")["shift"]
    assert set(shift.call_pathway) == {"none"}


def test_lung_losses_that_the_network_cannot_hear(lung_tables):
    shift = lung_tables["shift"].set_index("gene").loc[["ARID1A", "FAT1", "RASA1", "FBXW7"]]
    assert shift.basis.to_dict() == {"ARID1A": "transcript", "FAT1": "transcript", "RASA1": "transcript", "FBXW7": ""}
    assert shift.acts.all()
