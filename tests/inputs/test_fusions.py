import pandas as pd
import pytest

from focalshift import reference
from focalshift.errors import FocalshiftError


def pairs(cohort):
    """`::` joins partners of known order, and `/` others."""
    rows = cohort.fusions.astype({"gene_5": "string", "gene_3": "string"}).fillna({"gene_5": "?", "gene_3": "?"})
    return sorted(f"{row.gene_5}{'::' if row.oriented else '/'}{row.gene_3}" for row in rows.itertuples())


@pytest.mark.parametrize(
    ("gene", "name", "pair"),
    [
        (None, "EML4::ALK", "EML4::ALK"),
        (None, "EML4--ALK", "EML4::ALK"),
        (None, "eml4 - alk", "EML4/ALK"),
        (None, "NKX2-1-HLA-A", "NKX2-1/HLA-A"),
        (None, "IGH@::BCL2", "IGH::BCL2"),
        (None, "MLL-AF4", "KMT2A/AFF1"),
        ("RET", "RET-KIF5B fusion", "RET/KIF5B"),
        ("RET", "KIF5B-RET Fusion - Archer", "KIF5B/RET"),
        ("TACC3", "Protein fusion: in frame (FGFR3-TACC3)", "FGFR3::TACC3"),
        ("PTEN", "Inversion involving PTEN and ALB", "PTEN/ALB"),
        ("MLL3", "MLL3-intragenic", "KMT2C/KMT2C"),
        ("CBL", "CBL Deletion of 2 exons: in frame", "CBL/CBL"),
        ("ALK", "ALK-intergenic", "ALK/?"),
    ],
)
def test_names(read, gene, name, pair):
    assert pairs(read(fusions=pd.DataFrame({"sample": ["A"], "gene": gene, "fusion": name}))) == [pair]


def test_cbioportal_lists_a_fusion_under_each_gene_and_a_comment_gives_the_order(read, write):
    comment = "KIF5B exons 1-15 with RET exons 12-20"
    text = "Hugo_Symbol | Tumor_Sample_Barcode | Fusion | Frame | Comments\n"
    text += f"RET | A | RET-KIF5B fusion | in frame | {comment}\nKIF5B | A | KIF5B-RET fusion | unknown | NA\n"
    cohort = read(fusions=write("data_fusions.txt", text))
    assert (pairs(cohort), cohort.fusions.frame.tolist()) == (["KIF5B::RET"], ["in-frame"])


def test_cbioportals_structural_variants(read, write):
    text = """Sample_Id | SV_Status | Site1_Hugo_Symbol | Site2_Hugo_Symbol | Event_Info
A | SOMATIC | ALK | EML4 | Protein Fusion: in frame  {EML4:ALK}
A | SOMATIC | TP53 | TP53 | Deletion of 1 exon: out of frame
A | SOMATIC | RB1 | NA | -
A | SOMATIC | ROS1 | CD74 | Antisense Fusion
A | GERMLINE | BRCA1 | BRCA1 | Deletion of 2 exons
"""
    assert pairs(read(fusions=write("data_sv.txt", text))) == ["EML4::ALK", "RB1/?", "ROS1/CD74", "TP53/TP53"]


def test_arribas_doubtful_calls_go_and_an_empty_file_is_a_tumour(read, write, tmp_path, repairs):
    header = "#gene1 | gene2 | type | split_reads1 | confidence | reading_frame | closest_genomic_breakpoint1\n"
    rows = """RARA | PML | translocation | 90 | high | out-of-frame | .
PML | RARA | translocation | 20 | high | in-frame | .
GOPC | ROS1 | deletion/read-through | 50 | high | in-frame | .
SLC45A3 | ELK4 | deletion/read-through | 50 | medium | in-frame | .
ALB | TTN | translocation | 1 | low | . | .
ALB | INS | translocation | 1 | low | . | 4:100(50)
ACTB(300),FSCN1(900) | PTEN | inversion/3'-3' | 9 | high | . | .
"""
    write("P1.arriba.fusions.tsv", header + rows)
    write("P2.arriba.fusions.tsv", header)
    cohort = read(fusions=tmp_path)
    assert pairs(cohort) == ["ALB::INS", "GOPC::ROS1", "PML::RARA", "PTEN/?"]
    assert cohort.fusions.query("reciprocal").gene_3.tolist() == ["RARA"]
    assert cohort.samples.has_fusions.to_dict() == {"P1": True, "P2": True}
    assert repairs(cohort)["calls of low confidence dropped"] == 1


def test_star_fusion_and_linx(read, write):
    text = """#FusionName | LeftGene | RightGene | FFPM | annots
BCR--ABL1 | BCR^ENSG00000186716.20 | ABL1^ENSG00000097007.18 | 3.1 | ["Mitelman"]
STIL--TAL1 | STIL^x | TAL1^y | 3.1 | ["Mitelman","NEIGHBORS[18000]"]
CTSD--IFITM10 | CTSD^x | IFITM10^y | 3.1 | ["GTEx_recurrent_StarF2019"]
ALB--TTN | ALB^x | TTN^y | 0.01 | []
"""
    assert pairs(read(fusions=write("P1.tsv", text))) == ["BCR::ABL1", "STIL::TAL1"]
    text = """name | reported | phased | chainTerminated | geneStart | geneEnd
TMPRSS2_ERG | true | SKIPPED_EXONS | true | TMPRSS2 | ERG
PTEN_PTEN | false | OUT_OF_FRAME | false | PTEN | PTEN
ALB_TTN | false | INFRAME | true | ALB | TTN
"""
    assert pairs(read(fusions=write("P1.linx.fusion.tsv", text))) == ["PTEN/PTEN", "TMPRSS2::ERG"]


def test_a_mafs_fusion_rows_are_fusions_and_no_mutations(read):
    rows = [("EML4", "Fusion", "EML4-ALK fusion"), ("ALK", "Fusion", "EML4-ALK fusion"), ("TP53", "Silent", "p.L9L")]
    maf = pd.DataFrame(rows, columns=["Hugo_Symbol", "Variant_Classification", "HGVSp_Short"]).assign(sample="A")
    cohort = read(mutations=maf)
    assert (pairs(cohort), cohort.mutations.gene.tolist()) == (["EML4/ALK"], ["TP53"])
    assert pairs(read(fusions=maf)) == ["EML4/ALK"]


@pytest.mark.parametrize("build", reference.BUILDS)
def test_breakpoints_count_from_the_genes_start_in_either_build(read, build):
    genes = reference.genes(build)
    places = {"breakpoint1": f"chr2:{genes.start['EML4'] + 500}", "breakpoint2": f"2:{genes.end['ALK'] - 700}:-"}
    fusions = read(fusions=pd.DataFrame([{"sample": "A", "gene_5": "EML4", "gene_3": "ALK"} | places])).fusions
    assert fusions[["break_5", "break_3"]].to_numpy().tolist() == [[500, 700]]


def test_the_order_of_rows_does_not_matter(read):
    rows = pd.DataFrame({"sample": "A", "fusion": ["ALK-EML4", "EML4-ALK", "PML::RARA", "RARA::PML", "ALK"]})
    pd.testing.assert_frame_equal(read(fusions=rows).fusions, read(fusions=rows[::-1]).fusions)


def test_other_tables_are_refused(read, write):
    with pytest.raises(FocalshiftError, match="several files joined"):
        read(fusions=write("all.tsv", "#FusionName | LeftGene | RightGene\nBCR--ABL1 | BCR | ABL1\n" * 2))
    with pytest.raises(FocalshiftError, match="no fusion column"):
        read(fusions=pd.DataFrame({"sample": ["A"], "purity": [0.5]}))
    with pytest.raises(FocalshiftError, match="no sample column"):
        read(fusions=pd.DataFrame({"fusion": ["EML4::ALK"]}))


def test_real_files(read, public_data):
    folder = public_data / "formats" / "more"
    assert pairs(read(fusions=folder / "star_fusion.tsv")) == ["KIAA1549::BRAF"]
    assert "KIAA1549::BRAF" in pairs(read(fusions=folder / "arriba.tsv"))
    assert "PTEN/PTEN" in pairs(read(fusions=folder / "linx.fusion.tsv"))


@pytest.mark.parametrize("place", ["42522656.0", "42,522,656", "42.522.656", "chr2:42 522 656:+"])
def test_a_breakpoint_may_have_thousands_marks(read, place):
    rows = pd.DataFrame({"sample": ["A"], "gene_5": "EML4", "gene_3": "ALK", "breakpoint1": place})
    assert read(fusions=rows).fusions.break_5.tolist() == [42522656 - reference.genes("hg19").start["EML4"]]
