import pandas as pd
import pytest

from focalshift import reference
from focalshift.errors import FocalshiftError
from focalshift.inputs.known_genes import read_known_genes

GENES = reference.genes("hg38").index


def known(source):
    return {gene: tuple(row) for gene, row in read_known_genes(source, GENES).iloc[:, :3].iterrows()}


@pytest.mark.parametrize(
    "text",
    [
        "Hugo Symbol | Entrez Gene ID | Is Oncogene | Is Tumor Suppressor Gene\n"
        "ACTB | 60 | Yes | No\nALB | 213 | No | Yes\nINS | 3630 | Yes | Yes\nTTN | 7273 | No | No\n",
        "Hugo Symbol | Gene Type\nACTB | ONCOGENE\nALB | TSG\nINS | ONCOGENE_AND_TSG\nTTN | INSUFFICIENT_EVIDENCE\n",
        "Gene,Role\nactb,OG\nALB,Tumour suppressor gene\nINS,both\nTTN,\n",
        "gene | role\nACTB | Act\nALB | LoF\nINS | oncogene\nINS | ts\nTTN | unknown\n",
        "ACTB | oncogene\nALB | suppressor\nINS | oncogene/TSG\nTTN | \n",
    ],
)
def test_roles_however_spelled_imply_their_mechanisms(write, text):
    assert known(write("genes.txt", text)) == {
        "ACTB": ("oncogene", "mutation,amplification,fusion", ""),
        "ALB": ("suppressor", "mutation,deletion", ""),
        "INS": ("oncogene,suppressor", "mutation,amplification,deletion,fusion", ""),
        "TTN": ("", "mutation", ""),
    }


@pytest.mark.parametrize(
    "header",
    [
        "Gene Symbol,Name,Tier,Somatic,Germline,Role in Cancer,Mutation Types",
        "GENE_SYMBOL,NAME,TIER,SOMATIC,GERMLINE,ROLE_IN_CANCER,MUTATION_TYPES",
    ],
)
def test_the_layout_of_the_census(write, header):
    rows = [
        'ACTB,"actin, beta",1,yes,,"oncogene, fusion","A, T"',
        'ALB,albumin,1,y,y,TSG,"D, Mis. N; F"',
        "INS,insulin,2,yes,,oncogene,Mis",
        "TTN,titin,1,yes,,fusion,T",
        'HBB,globin,1,,yes,TSG,"N, S"',
    ]
    assert known(write("census.csv", "\n".join([header, *rows, ""]))) == {
        "ACTB": ("oncogene", "amplification,fusion", ""),
        "ALB": ("suppressor", "mutation,deletion", ""),
        "HBB": ("suppressor", "", "mutation"),
        "INS": ("oncogene", "", "mutation"),
        "TTN": ("", "", ""),
    }


def test_a_bare_list_keeps_its_first_gene(write):
    assert list(known(write("genes.txt", "TP53\nMLL3\nnonsense\n"))) == ["KMT2C", "TP53"]


def test_the_embedded_table_reads_as_itself():
    established = reference.established()
    established = established[established.index.isin(GENES)].sort_index()
    read = read_known_genes(established.reset_index(), GENES)
    for name in ("role", "mechanisms", "reported"):
        assert read[name].str.split(",").map(set).equals(established[name].str.split(",").map(set))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"role": "banana"}, "'banana' is no role"),
        ({"mechanisms": "magic"}, "no mechanism"),
        ({"gene": "x"}, "no gene"),
    ],
)
def test_faults(row, message):
    with pytest.raises(FocalshiftError, match=message):
        known(pd.DataFrame([{"gene": "TP53"} | row]))


def test_a_misspelt_gene_is_named(write, caplog):
    path = write("known.tsv", "gene | role\nTP53 | suppressor\nKARSS | oncogene\nMALAT1 | oncogene\n")
    assert list(known(path)) == ["TP53"]
    assert "left out: KARSS." in caplog.text
