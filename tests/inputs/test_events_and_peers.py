import pandas as pd
import pytest

from focalshift.errors import FocalshiftError
from focalshift.inputs.events import read_events
from focalshift.inputs.peers import read_peer


@pytest.fixture(scope="module")
def cohort(read, mutated):
    return read(mutations=mutated("TCGA-02-0001", "TCGA-02-0002", "TCGA-02-0003"))


@pytest.mark.parametrize(
    "text",
    [
        "hit | mll2 | TCGA-02-0002-01A,TCGA.02.0001,TCGA-02-0003-11A",
        "hit,MLL2,TCGA-02-0002,TCGA-02-0001,TCGA-02-0009",
        "Event,Gene,Sample\nhit,KMT2D,TCGA-02-0001\nhit,KMT2D,TCGA-02-0002\nhit,KMT2D,other",
    ],
)
def test_events(write, cohort, caplog, text):
    events = read_events(write("events.txt", text), cohort)
    assert events.to_numpy().tolist() == [["hit", "KMT2D", "TCGA-02-0001"], ["hit", "KMT2D", "TCGA-02-0002"]]
    assert "not among the cohort's tumours" in caplog.text


def test_events_may_use_any_name_on_the_sheet(read, write, mutated):
    cohort = read(mutations=mutated("dna"), samples=pd.DataFrame({"sample": ["dna", "rna"], "patient": "P"}))
    assert read_events(write("events.txt", "hit | TP53 | rna"), cohort)["sample"].tolist() == ["dna"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hit | TP533 | TCGA-02-0001", "line 1: .* Did you mean TP53"),
        ("hit | TP53 | A,B", "names no tumour of the cohort"),
        ("hit | TP53 | TCGA-02-0001\nhit | RB1 | TCGA-02-0001", "line 2: the event 'hit' is already"),
    ],
)
def test_faulty_events(write, cohort, text, message):
    with pytest.raises(FocalshiftError, match=message):
        read_events(write("events.txt", text), cohort)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rank | gene | npat | p | q\n1 | MLL2 | 9 | 0 | <3.0e-12", [["MutSig", "KMT2D", 3e-12, "", ""]]),
        ('"gene_name" "qmis_cv" "qglobal_cv"\n"7" "TP53" 0.5 0.01', [["dNdScv", "TP53", 0.01, "", ""]]),
        (
            "Unique_Name | Cytoband | Wide_Peak_Limits | qvalues | genes\n"
            "Deletion Peak 1 | 9p | chr9:1-9 | 0 | MTAP,[CDKN2A]",
            [["GISTIC2", gene, 0, "9p", "loss"] for gene in ("CDKN2A", "MTAP")],
        ),
        (
            "cytoband | 8q | 7p | \nq value | 0.1 | 0.2 | \ngenes in wide peak | MYC | [EGFR] | \n | PVT1",
            [
                ["GISTIC2", gene, q, peak, "gain"]
                for gene, q, peak in [("MYC", 0.1, "8q"), ("PVT1", 0.1, "8q"), ("EGFR", 0.2, "7p")]
            ],
        ),
    ],
)
def test_peers(write, text, expected):
    assert read_peer(write("amp_genes.conf_99.txt", text + "\n")).to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [("gene | score\nTP53 | 1", "not a known result"), ("gene | q\nTP53 | 7", "'7' is not a q-value")],
)
def test_faulty_peers(write, text, message):
    with pytest.raises(FocalshiftError, match=message):
        read_peer(write("peer.txt", text))


def test_a_peer_without_results_is_named(write, caplog):
    assert read_peer(write("peer.txt", "gene | q\n")).empty
    assert "nothing to compare" in caplog.text
