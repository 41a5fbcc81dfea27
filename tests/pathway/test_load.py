import gzip
import json

import numpy as np
import pandas as pd
import pytest

from focalshift import reference
from focalshift.errors import FocalshiftError
from focalshift.pathway.load import load_pathway

PARADIGM = (
    "protein\tTP53\nprotein\tMDM2\nabstract\tcell death\nTP53\tMDM2\t-t>\nMDM2\tTP53\t-ap|\nTP53\tcell death\t-a>\n"
)
LOOP = [("MDM2", "TP53", "activity", -1), ("TP53", "MDM2", "transcription", 1)]


@pytest.fixture
def load(tmp_path):
    def from_texts(*texts):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.txt").write_text(text, encoding="utf-8", newline="")
        return load_pathway([tmp_path / f"{number}.txt" for number in range(len(texts))])

    return from_texts


def edges(pathway, columns=4):
    return list(pathway.edges.iloc[:, :columns].itertuples(index=False, name=None))


@pytest.mark.parametrize(
    "text",
    [
        PARADIGM,
        "My pathway\n\n" + PARADIGM.replace("\n", "\r\n"),
        PARADIGM.replace("\t", ",").replace("TP53\nprotein,MDM2\n", "TP53,\nProtein,MDM2,\n,,\n"),
        "".join(reversed(PARADIGM.splitlines(keepends=True))),
    ],
)
def test_paradigm_format_however_it_was_saved(load, text):
    pathway = load(text)
    assert pathway.entities.to_dict() == {"MDM2": "protein", "TP53": "protein", "cell death": "abstract"}
    assert edges(pathway) == [*LOOP, ("TP53", "cell death", "activity", 1)]


@pytest.mark.parametrize(
    "text",
    [
        "TP53\tup-regulates-expression\tMDM2\nMDM2\tinhibits\tTP53\nLONE\n",
        "TP53 -t> MDM2\nMDM2 -1 TP53\nMDM2 pp EGFR\n",
        "Source,Interaction,Target\nTP53,-t>,MDM2\nMDM2,-1,TP53\n",
        "source\ttarget\tkind\tsign\nTP53\tMDM2\ttranscription\t1\nMDM2\tTP53\tactivity\t-1\n",
        "source\ttarget\tsource_genesymbol\ttarget_genesymbol\tis_stimulation\tis_inhibition\tconsensus_inhibition\t"
        "sources\nP04637\tQ00987\tTP53\tMDM2\t1\t0\t0\tCollecTRI\nQ00987\tP04637\tMDM2\tTP53\tTrue\tTrue\tTrue\tSIGNOR\n",
    ],
)
def test_other_formats_give_the_same_edges(load, text):
    assert edges(load(text)) == LOOP


def test_weights_are_target_genes_and_papers_are_counted():
    frame = pd.DataFrame(
        {"source": "TP53", "target": ["BAX", "BCL2"], "weight": [0.7, -1], "PMID": ["10022862;10329733", None]}
    )
    assert edges(load_pathway(frame), 5) == [
        ("TP53", "BAX", "transcription", 1, 2),
        ("TP53", "BCL2", "transcription", -1, 0),
    ]


def test_a_paper_counts_although_its_id_was_saved_as_a_decimal(load):
    """As pandas writes a column of ids that has gaps."""
    found = load("source\ttarget\tweight\tPMID\nTP53\tBAX\t1\t10022862.0\nTP53\tBCL2\t-1\t\n")
    assert found.edges["references"].tolist() == [1, 0]


def test_a_stated_sign_outranks_a_weight(load):
    assert edges(load("tf,target,sign,weight\nTP53,BCL2,Repression,0.9\n")) == [("TP53", "BCL2", "transcription", -1)]


def test_signor(load):
    rows = [
        "ENTITYA TYPEA ENTITYB TYPEB EFFECT MECHANISM PMID",
        "MDM2 protein TP53 protein down-regulates_quantity_by_destabilization ubiquitination 10000001",
        "MDM2 protein TP53 protein down-regulates_activity binding 10000002",
        "MDM2 protein TP53 protein down-regulates binding 10000002",
        "TP53 protein MDM2 protein up-regulates transcriptional_regulation 10000003",
        "TP53 protein Apoptosis phenotype unknown binding 10000004",
        "MTOR protein mTORC1 complex form_complex binding Other",
    ]
    pathway = load("\n".join(rows).replace(" ", "\t").replace("_", " ") + "\n")
    assert edges(pathway, 5) == [(*LOOP[0], 2), ("MTOR", "mTORC1", "component", 1, 0), (*LOOP[1], 1)]
    assert pathway.entities["Apoptosis"] == "abstract"
    assert pathway.summary["repairs"]["unsigned_edges_dropped"] == 1


def test_omnipath_complexes_get_their_components(load):
    header = "source\ttarget\tsource_genesymbol\ttarget_genesymbol\tis_stimulation\tis_inhibition\ttype\n"
    pathway = load(header + "COMPLEX:P01100_P05412\tP03956\tFOS_JUN\tMMP1\t1\t0\ttranscriptional\n")
    assert pathway.entities["FOS_JUN"] == "complex"
    assert [edge[:3] for edge in edges(pathway)] == [
        ("FOS", "FOS_JUN", "component"),
        ("FOS_JUN", "MMP1", "transcription"),
        ("JUN", "FOS_JUN", "component"),
    ]


def test_merging_follows_the_stated_rule_in_any_order(load):
    counted = "source,target,sign,references\nEGFR,KRAS,1,5\nKRAS,BRAF,-1,1\nAKT1,MTOR,1,3\n"
    other = "EGFR\tKRAS\t-a|\nKRAS\tBRAF\t-a>\nAKT1\tFRAP1\t-a>\nKRAS\tKRAS\t-a>\nMYC\tMYC\t-t|\n"
    parts = "MTOR\tTORC\tcomponent>\nMTOR\tTORC\t-a|\n"
    pathway = load(counted, other, parts)
    assert edges(pathway) == [
        ("AKT1", "MTOR", "activity", 1),
        ("EGFR", "KRAS", "activity", 1),
        ("MTOR", "TORC", "component", 1),
        ("MYC", "MYC", "transcription", -1),
    ]
    assert pathway.edges.references.tolist()[:2] == [3, 5]
    assert pathway.edges.equals(load(parts, other, counted).edges)
    repairs = json.loads(json.dumps(pathway.summary))["repairs"]
    once = "edges_overruled_by_a_part repeated_edges_merged self_edges_dropped sign_conflicts_decided symbols_updated"
    assert [repairs[name] for name in [*once.split(), "sign_conflicts_dropped"]] == [1] * 6


def test_short_acronyms_are_not_taken_for_old_symbols(load, caplog):
    pathway = load("".join(f"{name}\t1\tEGFR\n" for name in ("ERK", "APS", "KSR", "PCAF")))
    assert set(pathway.edges.source) == {"ERK", "APS", "KSR1", "KAT2B"}
    assert "APS (KLK3?), ERK (EPHB2?)" in caplog.text


def test_proteins_take_the_names_of_an_older_annotation():
    frame = pd.DataFrame({"source": ["IL8", "MTOR"], "target": ["MTOR", "KMT2D"], "sign": 1})
    pathway = load_pathway(frame, genes=["IL8", "FRAP1", "MLL2", "KMT2D"])
    assert [edge[:2] for edge in edges(pathway)] == [("FRAP1", "KMT2D"), ("IL8", "FRAP1")]
    assert pathway.proteins.tolist() == ["FRAP1", "IL8", "KMT2D"]
    assert "FRAP1" in load_pathway(None, ["FRAP1"]).proteins
    assert load_pathway(None, reference.genes("hg19").index) is load_pathway()


def test_only_formal_names_are_mapped(load):
    names = {"IL8": "CXCL8", "Rac1": "RAC1", "P04637": "TP53", "UniProt:P16109 SELP": "SELP", "C13orf15": "RGCC"}
    informal = ["CaM", "E1A", "cAMP", "DNA damage", "HIV-1 Tat"]
    pathway = load("".join(f"{name}\t1\tEGFR\n" for name in [*names, *informal]))
    assert set(pathway.edges.source) == {*names.values(), *informal}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PARADIGM + "TP53\tMDM2\t-z>\n", "0.txt, line 7: the relation '-z>'"),
        (PARADIGM + "TP53\t\t-a>\n", "0.txt, line 7"),
        ("A\t1\tB\nA\tlikes\tC\n", "line 2: 'likes'"),
        ("A\t1\tB\nA\t5%\tC\n", "line 2: '5%'"),
        ("A\t1\tB\nA\t1\n", "line 2: an edge needs"),
        ("A\tB\t1\nA\tC\t-1\n", "needs a header"),
        ("A\tpp\tB\n", "no edge with a sign"),
        ("A\t1\tB\nA\t-1\tB\n", "No edge .* is left"),
        ("source,target\nA,B\n", "no sign column"),
        ("source,target,weight\n", "no edge with a sign"),
        ("source,target,weight\nA,B,1\nA,,1\n", "line 3: the target is missing"),
        ("source,target,weight\nA,B,1\nA,C,big\n", "line 3"),
        ("source,target,sign,kind\nA,B,1,magic\n", "line 2: the kind 'magic'"),
        ("source,target,sign,references\nA,B,1,-3\n", "line 2: .* number of papers"),
        ("", "empty"),
    ],
)
def test_malformed_pathways_are_named(load, text, message):
    with pytest.raises(FocalshiftError, match=message):
        load(text)


def test_the_embedded_network_loads_as_any_table():
    embedded = load_pathway()
    again = load_pathway(reference.network())
    assert again.summary["repairs"] == embedded.summary["repairs"]
    assert again.edges.equals(embedded.edges)
    assert again.entities.to_dict() == embedded.entities.to_dict()


def test_a_subset_keeps_the_edges_among_its_names(load):
    assert edges(load(PARADIGM).subset({"TP53", "MDM2"})) == LOOP


def test_the_superpathway_does_not_depend_on_the_order_of_its_lines(public_data, load):
    path = public_data / "pathways/superpathway_global_v1.tab.gz"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines(keepends=True)
    shuffled, pathway = load("".join(np.random.default_rng(0).permutation(lines))), load_pathway(path)
    assert len(pathway.edges) > 17_000
    assert shuffled.edges.equals(pathway.edges)
    assert shuffled.entities.equals(pathway.entities)
