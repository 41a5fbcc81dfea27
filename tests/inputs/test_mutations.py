import numpy as np
import pandas as pd
import pytest

from focalshift.errors import FocalshiftError
from focalshift.inputs.mutations.effects import effect_of, effect_of_change, short_changes

VEP = """##fileformat=VCFv4.2
##INFO=<ID=CSQ,Number=.,Type=String,Description="From VEP. Format: Allele|Consequence|SYMBOL|Feature|\
Protein_position|Amino_acids|CANONICAL|SIFT">
"""
FIXED = "#CHROM | POS | ID | REF | ALT | QUAL | FILTER | INFO | FORMAT"


def maf(*rows, extra=()):
    columns = ["Tumor_Sample_Barcode", "Hugo_Symbol", "Variant_Classification", "Start_Position", *extra]
    return pd.DataFrame(rows, columns=columns).assign(Chromosome="17", Reference_Allele="C", Tumor_Seq_Allele2="T")


@pytest.mark.parametrize(
    ("effect", "terms"),
    {
        "missense": ["Missense_Mutation", "missense_variant&splice_region_variant", "exonic;nonsynonymous SNV"],
        "nonsense": ["Nonsense_Mutation", "stop_gained,NMD_transcript_variant", "stopgain"],
        "frameshift": ["Frame_Shift_Del", "frameshift insertion", "stop_gained&frameshift_variant"],
        "inframe": ["In_Frame_Ins", "nonframeshift deletion", "disruptive_inframe_deletion"],
        "splice": ["Splice_Site", "splice_donor_variant&intron_variant", "splicing"],
        "other": ["Nonstop_Mutation", "Translation_Start_Site", "start_lost", "stoploss"],
        "silent": ["Silent", "synonymous SNV", "splice_region_variant&synonymous_variant", "stop_retained_variant"],
        "noncoding": ["3'UTR", "Splice_Region", "RNA", "ncRNA_splicing", "5_prime_UTR_premature_start_codon_gain"],
        None: ["banana"],
    }.items(),
)
def test_vocabularies(effect, terms):
    assert [effect_of(term) for term in terms] == [effect] * len(terms)


def test_protein_changes():
    given = ["R175H", "ENSP01.4:p.Arg213Ter", "p.(Gly12=)", "TP53:NM_1:exon5:c.1del:p.P72fs,TP53:NM_2:p.P1fs", "p.L9L"]
    short = short_changes(pd.Series(given)).tolist()
    assert short == ["p.R175H", "p.R213*", "p.G12=", "p.P72fs", "p.L9L"]
    assert list(map(effect_of_change, short)) == ["missense", "nonsense", "silent", "frameshift", "silent"]


def test_one_row_a_variant_and_silent_rows_stay_silent(read):
    rows = maf(("A", "TP53", "Intron", 5), ("A", "TP53", "Missense_Mutation", 5), ("A", "TP53", "Silent", 6))
    found = read(mutations=pd.concat([rows, rows])).mutations
    assert found[["position", "effect"]].to_numpy().tolist() == [[5, "missense"], [6, "silent"]]


def test_rows_without_a_position_are_never_merged(read, mutated):
    assert read(mutations=mutated("A", "A")).mutations["effect"].tolist() == ["other", "other"]


def test_rejected_calls_go_and_flags_on_the_sample_stay(read, repairs):
    flags = ["PASS", "wga", "native_wga_mix", None, "oxog,wga", "t_lod;germline"]
    rows = [("A", "TP53", "Silent", n, flag) for n, flag in enumerate(flags, 1)]
    cohort = read(mutations=maf(*rows, ("B", "TP53", "Silent", 1, "oxog"), extra=["FILTER"]))
    assert cohort.mutations["position"].tolist() == [1, 2, 3, 4]
    assert repairs(cohort)["rows rejected by FILTER dropped"] == 3
    assert cohort.samples.loc["B", ["has_mutations", "flag"]].tolist() == [True, "every mutation is filtered out"]
    assert "every mutation of B is filtered out (oxog)" in cohort.summary["warnings"][0]
    with pytest.raises(FocalshiftError, match="filtered out"):
        read(mutations=maf(("B", "TP53", "Silent", 1, "oxog"), extra=["FILTER"]))


def test_germline_calls_go(read):
    rows = maf(("A", "TP53", "Silent", 1, "Germline"), ("A", "TP53", "Silent", 2, "Somatic"), extra=["Mutation_Status"])
    assert read(mutations=rows).mutations["position"].tolist() == [2]


def test_fractions_scores_and_alleles(read):
    extra = ["t_ref_count", "t_alt_count", "SIFT", "PolyPhen", "HGVSp", "Tumor_Seq_Allele1"]
    row = ("A", "TP53", "Missense_Mutation", 5, "1,500", 500, "deleterious(0.01)", "benign", "p.Arg175His", "G")
    found = read(mutations=maf(row, extra=extra).assign(Tumor_Seq_Allele2="C")).mutations.iloc[0]
    assert found[["vaf", "sift", "residue", "protein_change", "alt"]].tolist() == [0.25, 0.01, 175, "p.R175H", "G"]
    assert np.isnan(found["polyphen"])


def test_dates_are_recovered_from_an_id_or_named(read):
    rows = maf(("A", "2-Sep", "Silent", 1, 4735), ("A", "1-Mar", "Silent", 2, 0), extra=["Entrez_Gene_Id"])
    cohort = read(mutations=rows)
    assert cohort.mutations["gene"].tolist() == ["SEPTIN2"]
    assert "dates where genes should be (1-Mar)" in cohort.summary["warnings"][0]
    assert cohort.summary["mutations"]["gene_match_rate"] == 0.5


def test_the_sequenced_are_those_listed_not_those_mutated(read, write, genome):
    path = write("a.maf", "#sequenced_samples: A B\nHugo_Symbol | Tumor_Sample_Barcode\nTP53 | A\n")
    sheet = pd.DataFrame({"sample": ["C", "D"], "sequenced": ["yes", "no"]})
    cohort = read(mutations=path, samples=sheet, segments=pd.concat([genome("D"), genome("E")]))
    assert cohort.samples["has_mutations"].to_dict() == {"A": True, "B": True, "C": True, "D": False, "E": False}
    with pytest.raises(FocalshiftError, match="sheet lists as without mutations"):
        read(mutations=path, samples=pd.DataFrame({"sample": ["A"], "sequenced": False}))


def test_a_vcf_gives_each_allele_its_canonical_effect(read, write):
    notes = "T|stop_gained|TP53|t2|9|R/*||,T|missense_variant|TP53|t1|175|R/H|YES|deleterious(0)"
    records = [
        f"chr17 | 100 | . | C | T | . | PASS | CSQ={notes} | GT:AD | 0/0:9,0 | 0/1:6,2",
        "chr17 | 200 | . | CA | C,CAA | . | . | CSQ=-|frameshift_variant|TP53,AA|intron_variant|TP53 | GT | 0/0 | 0/1",
        f"chr17 | 300 | . | C | T | . | weak_evidence | CSQ={notes} | GT | 0/1 | 0/1",
    ]
    cohort = read(mutations=write("a.vcf.gz", f"{VEP}{FIXED} | blood | biopsy\n" + "\n".join(records) + "\n"))
    assert cohort.samples.index.tolist() == ["biopsy"]
    found = cohort.mutations[["position", "ref", "alt", "effect"]].to_numpy().tolist()
    assert found == [[100, "C", "T", "missense"], [201, "A", "-", "frameshift"]]
    assert cohort.mutations.loc[0, ["protein_change", "vaf", "sift"]].tolist() == ["p.R175H", 0.25, 0]


def test_a_vcf_of_many_tumours(read, write):
    record = "17 | 100 | . | C | T | . | PASS | CSQ=T|missense_variant|TP53 | GT:AD | 0/1:5,5 | ./. | 0/1:9,0\n"
    cohort = read(mutations=write("all.vcf", f"{VEP}{FIXED} | A | B | C\n{record}"))
    assert (cohort.mutations["sample"].tolist(), len(cohort.samples)) == (["A"], 3)


def test_vcfs_that_all_say_tumor_are_named_by_file_even_when_empty(read, write, tmp_path):
    record = "17 | {} | . | C | T | . | PASS | CSQ=T|missense_variant|TP53 | DP | 30 | 40\n"
    for name, records in (("P1.snvs", record.format(1)), ("P1.indels", record.format(2)), ("P2.snvs", "")):
        write(f"{name}.vep.vcf", f"{VEP}{FIXED} | NORMAL | TUMOR\n{records}")
    cohort = read(mutations=tmp_path)
    assert cohort.mutations["sample"].tolist() == ["P1", "P1"]
    assert cohort.samples["has_mutations"].to_dict() == {"P1": True, "P2": True}


@pytest.mark.parametrize("header", ["##fileformat=VCFv4.2\n", VEP])
def test_an_unannotated_vcf_is_refused_with_the_remedy(read, write, header):
    with pytest.raises(FocalshiftError, match=r"Annotate it first.*vep"):
        read(mutations=write("a.vcf", f"{header}{FIXED} | A\n17 | 100 | . | C | T | . | PASS | DP=9 | GT | 0/1\n"))


def test_annovar_passes_on_the_vcfs_filter(read, write):
    header = "Chr | Start | End | Ref | Alt | Func.refGene | Gene.refGene | ExonicFunc.refGene | Otherinfo\n"
    row = "17 | {0} | {0} | C | T | splicing | TP53;WRAP53 | . | 0.5 | . | 30 | 17 | {0} | . | C | T | . | {1} | DP=3\n"
    path = write("P1.hg19_multianno.txt", header + row.format(5, "PASS") + row.format(6, "germline"))
    found = read(mutations=path).mutations[["sample", "gene", "effect", "position"]]
    assert found.to_numpy().tolist() == [["P1", "TP53", "splice", 5]]


def test_veps_own_table_has_one_row_a_transcript(read, write, tmp_path):
    row = "v1 | 17:100 | T | ENSG00000141510 | {} | missense_variant\n"
    for name in "AB":
        header = "## VEP\n#Uploaded_variation | Location | Allele | Gene | Feature | Consequence\n"
        write(f"{name}.vep.txt", header + row.format("t1") + row.format("t2"))
    assert read(mutations=tmp_path).mutations["sample"].tolist() == ["A", "B"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (maf(("A", "TP53", "Silent", 1)).drop(columns="Tumor_Sample_Barcode"), "no sample column"),
        (maf(("A", "TP53", "Silent", 1)).drop(columns="Hugo_Symbol"), "no gene column"),
        (maf(("A", "TP53", "banana", 1)), "row 1: 'banana' is not a known effect"),
        (maf(("A", "CG33336", "Silent", 1)), "names no annotated gene"),
        (maf(), "header but no rows"),
    ],
)
def test_faults(read, rows, message):
    with pytest.raises(FocalshiftError, match=message):
        read(mutations=rows)


def test_a_gene_named_with_its_isoform_is_kept_and_the_plain_row_speaks(read, write):
    text = """gene | sample | chrom | position | effect | protein_change
CDKN2A | A | 9 | 21971111 | Missense_Mutation | p.H83Y
CDKN2Ap14ARF | A | 9 | 21971111 | Nonsense_Mutation | p.A97*
CDKN2Ap16INK4A | B | 9 | 21974700 | Nonsense_Mutation | p.Y44*
"""
    found = read(mutations=write("calls.tsv", text)).mutations[["sample", "gene", "protein_change"]]
    assert found.to_numpy().tolist() == [["A", "CDKN2A", "p.H83Y"], ["B", "CDKN2A", "p.Y44*"]]


def test_an_empty_gene_column_is_no_cohort_without_mutations(read, write):
    with pytest.raises(FocalshiftError, match="no gene in any row"):
        read(mutations=write("a.tsv", "sample | gene | protein_change\nA |  | R175H\nB |  | G12D\n"))


def test_a_tab_in_a_quoted_note_loses_no_row(read, write):
    text = 'sample | note | gene\nA | "seen\ttwice" | TP53\nB | 5" end | KRAS\n'
    assert read(mutations=write("a.tsv", text)).mutations.gene.tolist() == ["TP53", "KRAS"]


def test_samples_that_differ_only_in_punctuation_keep_their_own_calls(read, write):
    rows = [
        f"{FIXED} | P1_1 | P11",
        "17 | 7675088 | . | C | T | . | PASS | CSQ=T|missense_variant|TP53||||| | GT | 0/1 | 0/0",
        "12 | 25245350 | . | C | T | . | PASS | CSQ=T|missense_variant|KRAS||||| | GT | 0/0 | 0/1",
    ]
    found = read(mutations=write("joint.vcf", VEP + "\n".join(rows) + "\n")).mutations
    assert dict(zip(found["sample"], found.gene, strict=True)) == {"P1_1": "TP53", "P11": "KRAS"}
