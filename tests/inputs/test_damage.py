"""Whatever a damaged file holds, the outcome is a sound Cohort or our own error."""

import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from focalshift import reference
from focalshift.cohort.cohort import EFFECTS
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.errors import FocalshiftError
from focalshift.inputs.events import read_events
from focalshift.inputs.peers import read_peer

FILES = {
    "segments": [
        "ID | chrom | start | end | num.mark | seg.mean\nA | 1 | 1 | 900 | 5 | 0.5\nA | 1 | 901 | 2000 | 7 | -1\n"
        "B | X | 5 | 80 | 2 | 0.1\n",
        "A | 1 | 1 | 900 | 5 | 0.5\nB | 2 | 1 | 900 | 5 | 0.5\n",
        "chrom,start,end,tcn.em,cnlr.median,dipLogR,purity,ploidy\n1,1,90,2,0.1,0.1,0.5,2\n2,1,90,4,0.9,0.1,0.5,2\n",
        "chrom,start,end,cnlr.median,dipLogR\n1,1,90,0.1,0.1\n2,1,90,0.9,0.1\n",
    ],
    "mutations": [
        "Hugo_Symbol | Tumor_Sample_Barcode | Variant_Classification | Chromosome | Start_Position | HGVSp"
        " | t_alt_count | t_depth | FILTER\nTP53 | A | Missense_Mutation | 17 | 5 | p.Arg175His | 3 | 9 | PASS\n"
        "RB1 | B | Silent | 13 | 6 | p.L1= | 0 | 0 | wga\n",
        '##INFO=<ID=CSQ,Description="Format: Allele|Consequence|SYMBOL|Protein_position|Amino_acids">\n'
        "#CHROM | POS | ID | REF | ALT | QUAL | FILTER | INFO | FORMAT | N | T\n"
        "17 | 5 | . | C | T,G | . | PASS | CSQ=T|missense_variant|TP53|175|R/H | GT:AD | 0/0:9,0,0 | 0/1:6,2,0\n",
        "Chr | Start | Ref | Alt | Func.refGene | Gene.refGene | ExonicFunc.refGene\n"
        "17 | 5 | C | T | exonic | TP53 | stopgain\n",
    ],
    "expression": [
        "gene | A | B\nTP53 | 100 | 250\nRB1 | 0 | 70\nMYC | 900 | 80\n",
        "sample,TP53,RB1\nA,1.5,2.5\nB,0.5,7\n",
        "ENSG00000141510.3 | 100\nENSG00000139687.1 | 50\n__no_feature | 9\n",
        "#1.2\n2 | 1\nName | Description | A\nTP53 | na | 1.5\nRB1 | na | 2\n",
        "gene,sample,value\nTP53,A,1\nRB1,A,2\nTP53,B,3\n",
    ],
    "copy_number": ["Gene Symbol | Locus ID | Cytoband | A | B\nTP53 | 7157 | 17p | -1 | 0\nMYC | 4609 | 8q | 2 | 1\n"],
    "samples": [
        "sample,patient,sex,purity,ploidy,normal,sequenced,age,file\nA,P,m,0.5,2,no,yes,61,a\nB,Q,f,1,4,C,y,7,b\n"
    ],
    "annotation": ["gene | chrom | start | end | coding_length\nTP53 | 17 | 5 | 90 | 30\nmine | X | 1 | 20 | 9\n"],
    "events": ["one | TP53 | A,B\ntwo | RB1 | B\n", "name,gene,samples\none,TP53,A\n"],
    "peer": [
        "gene_name,qglobal_cv\nTP53,0.01\nRB1,1\n",
        "Cytoband | Wide_Peak_Limits | qvalues | genes | type\n8q | chr8:1-9 | 1e-5 | MYC,PVT1 | Amp\n",
        "cytoband | 8q | 7p\nq value | 0.1 | 0.2\ngenes in wide peak | MYC | EGFR\n | PVT1 | \n",
    ],
}
JUNK = st.sampled_from(
    [
        "",
        "NA",
        "\n",
        "\t",
        ",",
        ";",
        '"',
        "#",
        " ",
        "-1",
        "0",
        "1e400",
        "1e30",
        "-inf",
        "1,5",
        "\0",
        "é",
        "²",
        "|",
        "Y",
        "TP53",
    ]
)


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        how, junk = draw(st.sampled_from(["cell", "column", "splice", "cut", "line"])), draw(JUNK)
        at, mark = draw(st.integers(0, len(text))), "\t" if "\t" in text else ","
        rows = [line.split(mark) for line in text.splitlines()] or [[""]]
        if how in ("cell", "column"):
            column = draw(st.integers(0, len(rows[-1]) - 1))
            for row in rows[1:] if how == "column" else [rows[at % len(rows)]]:
                row[column : column + 1] = [junk]
        elif how == "line":
            rows[at % len(rows) : at % len(rows) + 1] *= draw(st.sampled_from([0, 2]))
        if how == "splice":
            text = text[:at] + junk + text[at + draw(st.integers(0, 8)) :]
        else:
            text = text[:at] if how == "cut" else "".join(mark.join(row) + "\n" for row in rows)
    return text.encode()


def assert_sound(cohort):
    json.dumps(cohort.summary, allow_nan=False)
    assert cohort.samples.index.is_unique
    assert len(cohort.samples)
    if cohort.segments is not None:
        assert (cohort.segments["end"] >= cohort.segments["start"]).all()
        assert not np.isinf(cohort.segments["log2"]).any()
    if cohort.mutations is not None:
        assert cohort.mutations["effect"].isin(EFFECTS).all()
        assert cohort.mutations["gene"].isin(cohort.genes.index).all()
        assert cohort.mutations["sample"].isin(cohort.samples.index).all()
    for matrix in (cohort.expression, gene_copy_number(cohort, ["TP53", "MYC"])):
        assert matrix is None or not np.isinf(matrix.to_numpy()).any()


@pytest.fixture(scope="module")
def pair(read, mutated):
    """With two genes, among which a damaged name's likeness is soon found."""
    return read(mutations=mutated("A", "B"), annotation=reference.genes("hg38").loc[["TP53", "RB1"]])


@pytest.mark.parametrize("kind", FILES)
@settings(derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_damage_gives_a_result_or_our_error(read, write, mutated, pair, kind, data):
    text = data.draw(st.sampled_from(FILES[kind])).replace(" | ", "\t")
    path = write("file.txt", data.draw(damaged(text)))
    try:
        if kind == "peer":
            assert read_peer(path)["q_value"].between(0, 1.001).all()
        elif kind == "events":
            assert set(read_events(path, pair)["sample"]) <= {"A", "B"}
        else:
            others = {"mutations": mutated("A", "B")} if kind in ("samples", "annotation") else {}
            assert_sound(read(**{kind: path}, **others, build="hg38"))
    except FocalshiftError:
        pass
