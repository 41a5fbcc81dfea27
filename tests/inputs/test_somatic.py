"""Rows that are no somatic mutation, files that were joined, and the gene and site of each row."""

import pandas as pd
import pytest

from focalshift.errors import FocalshiftError
from focalshift.inputs.mutations.read import match_rows

FIXED = "#CHROM | POS | ID | REF | ALT | QUAL | FILTER | INFO | FORMAT"
VEP = (
    '##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|Consequence|SYMBOL|gnomADe_AF|am_pathogenicity">\n'
)


def maf(*changes):
    """A missense row in TP53 for each dict of other values, at positions 1, 2, ..."""
    usual = {"Hugo_Symbol": "TP53", "Variant_Classification": "Missense_Mutation", "Tumor_Sample_Barcode": "A"}
    usual |= {"Chromosome": "17", "Reference_Allele": "C", "Tumor_Seq_Allele2": "T"}
    return pd.DataFrame([usual | {"Start_Position": at} | change for at, change in enumerate(changes, 1)])


def vcf(*records, samples="TUMOR", header=VEP):
    rows = (f"17 | {at} | . | C | T | . | {record}\n" for at, record in enumerate(records, 1))
    return f"##fileformat=VCFv4.2\n{header}{FIXED} | {samples}\n{''.join(rows)}"


def reads(alt, ref, normal_alt, normal_ref):
    return {"t_alt_count": alt, "t_ref_count": ref, "n_alt_count": normal_alt, "n_ref_count": normal_ref}


@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        (reads(40, 40, 0, 60), reads(40, 40, 28, 31)),
        (reads(40, 40, 7, 53), reads(12, 68, 9, 51)),
        (reads(40, 40, 1, 1), reads(75, 5, 9, 11)),
        (reads(0, 0, 0, 0), reads(0, 80, 0, 50)),
        (reads(-1, -1, -1, -1), {"t_alt_count": 0, "t_ref_count": 9}),
        ({"vaf": "12%", "normal_vaf": "0.6%"}, {"vaf": "45%", "normal_vaf": "51%"}),
        ({"VAF": 0.2}, {"VAF": 0}),
        ({"Match_Norm_Seq_Allele1": "C", "Match_Norm_Seq_Allele2": "C"}, {"Match_Norm_Seq_Allele2": "T"}),
        ({"Mutation_Status": "Unknown"}, {"Mutation_Status": "LIKELY_GERMLINE"}),
        ({"Mutation_Status": "Somatic"}, {"Mutation_Status": "UNCALLED"}),
        ({"judgement": "KEEP"}, {"judgement": "REJECT"}),
        ({"AS_FilterStatus": "SITE"}, {"AS_FilterStatus": "weak_evidence"}),
        ({"FILTER": "Tier4"}, {"FILTER": "Tier5"}),
        ({"gnomAD_AF": 0.0004}, {"gnomAD_AF": 0.02}),
        ({"gnomAD_AF": 0.02} | reads(40, 40, 0, 60), {"gnomAD_AF": 0.02}),
        ({"gnomAD_AF": 0.002, "vaf": 0.08}, {"gnomAD_AF": 0.002, "vaf": 0.5}),
        ({"MAX_AF": 0.002}, {"MAX_AF": 0.2}),
        ({"AF": 0.0001, "AF_popmax": 0.0002}, {"AF": 0.03, "AF_popmax": 0.04}),
        ({"ExAC_AF": 0.0007, "FILTER": "common_variant"}, {"FILTER": "common_variant"}),
    ],
)
def test_only_somatic_calls_stay(read, kept, dropped):
    assert read(mutations=maf(kept, dropped)).mutations["position"].tolist() == [1]


def test_placeholders_drop_nothing(read):
    for rows in (
        maf({"VAF": 0}, {"VAF": 0}),
        maf({"AF": 0.4}, {"AF": 0.5}),
        maf(*(reads(count, 50, count, 60) for count in (30, 41, 52, 63))),
        maf(*[{"Match_Norm_Seq_Allele1": "C", "Match_Norm_Seq_Allele2": "T"}] * 2),
    ):
        assert len(read(mutations=rows).mutations) == len(rows)


def test_a_hotspot_of_ageing_blood_outlives_its_frequency(read):
    hotspot = {"Hugo_Symbol": "JAK2", "Start_Position": 9, "gnomAD_AF": 0.0012, "vaf": 0.5}
    inherited = [{"Start_Position": at, "gnomAD_AF": 0.03, "vaf": 0.5} for at in (1, 2, 3)]
    rows = [row | {"Tumor_Sample_Barcode": f"P{n}"} for n in range(6) for row in (hotspot, *inherited)]
    cohort = read(mutations=maf(*rows))
    assert cohort.mutations["gene"].tolist() == ["JAK2"] * 6
    assert cohort.summary["mutations"]["tumour_only"] == [f"P{n}" for n in range(6)]


def test_a_tumour_only_vcf(read, write):
    record = "PASS | {};CSQ=T|missense_variant|TP53|{}|0.9 | GT:AD | 0/1:20,20"
    text = vcf(record.format("POPAF=7.3", ""), record.format("POPAF=1.2", ""), record.format("DP=40", "0.1"))
    assert read(mutations=write("a.vcf", text)).mutations[["position", "alphamissense"]].to_numpy().tolist() == [
        [1, 0.9]
    ]


@pytest.mark.parametrize(
    ("layout", "somatic", "inherited"),
    [
        ("GT", "0/0 | 0/1", "0/1 | 0/1"),
        ("GT:AD", "./.:30,0 | ./.:20,9", "./.:15,14 | ./.:15,15"),
        ("CU:TU", "30,30:0,0 | 20,20:9,9", "15,15:14,14 | 15,15:15,15"),
        ("GT:SS", "0/0:. | 0/1:2", "0/0:. | 0/1:1"),
    ],
)
def test_the_normal_of_a_vcf(read, write, layout, somatic, inherited):
    records = (f"PASS | CSQ=T|missense_variant|TP53 | {layout} | {calls}" for calls in (somatic, inherited))
    cohort = read(mutations=write("a.vcf", vcf(*records, samples="P1_N | P1")))
    assert cohort.mutations[["sample", "position"]].to_numpy().tolist() == [["P1", 1]]


def test_funcotator_and_pave(read, write):
    names = ("hugoSymbol", "variantClassification", "tumorSeqAllele2", "proteinChange")
    fields = "|".join(f"Gencode_43_{name}" for name in names)
    header = f'##INFO=<ID=FUNCOTATION,Description="From the tool.  Funcotation fields are: {fields}|gnomAD_exome_AF">\n'
    notes = "[TP53|MISSENSE|T|p.R175H|]", "[TP53|FIVE_PRIME_UTR|T||]#[TP53|NONSENSE|T|p.R9*|]", "[TP53|SILENT|T||0.3]"
    text = vcf(*(f"PASS | FUNCOTATION={note} | GT | 0/1" for note in notes), header=header)
    assert read(mutations=write("a.vcf", text)).mutations["protein_change"].tolist() == ["p.R175H", "p.R9*"]
    header = '##INFO=<ID=IMPACT,Description="Variant Impact [Gene, CanonicalEffect, HgvsProteinImpact]">\n'
    text = vcf("PASS | IMPACT=TP53,missense_variant,p.Arg175His | GT | 0/1", header=header)
    assert read(mutations=write("b.vcf", text)).mutations["protein_change"].tolist() == ["p.R175H"]
    unnamed = write("P7.funcotated.maf", maf({"Tumor_Sample_Barcode": "__UNKNOWN__"}))
    assert read(mutations=unnamed).samples.index.tolist() == ["P7"]


def joined(*parts):
    return "".join(part.to_csv(sep="\t", index=False, lineterminator="\n") for part in parts)


def test_joined_files(read, write):
    def part(name, at, **cells):
        return maf({"Tumor_Sample_Barcode": name, "Start_Position": at} | cells)

    def tumours(*parts):
        return read(mutations=write("all.maf", joined(*parts))).mutations["sample"].nunique()

    assert tumours(*(part("Tumor", at) for at in (1, 2, 3))) == 3
    assert tumours(part("TUMOR", 1), part("TUMOR", 2, Tumor_Seq_Allele2="-"), part("TUMOR", 3)) == 2
    assert tumours(part("P1", 1), part("P1", 2), part("P2", 3)) == 2
    assert tumours(part("Tumor", 1), part("Tumor", 2).rename(columns=str.lower)) == 2
    with pytest.raises(FocalshiftError, match="5 joined files under the name 'S1'"):
        tumours(*(part("S1", at) for at in range(1, 6)))
    with pytest.raises(FocalshiftError, match="other columns"):
        tumours(part("A", 1), part("B", 2).iloc[:, [0, 2, 1, 3, 4, 5, 6]])
    record = "PASS | CSQ=T|missense_variant|TP53 | GT | 0/1"
    with pytest.raises(FocalshiftError, match="several VCFs"):
        read(mutations=write("all.vcf", vcf(record, samples="A") + vcf(record, samples="B")))


IN_MEF2B = {"Chromosome": "19", "Start_Position": 19260045}
IN_KMT2D = {"Chromosome": "12", "Start_Position": 49420000}


@pytest.mark.parametrize(
    ("row", "gene"),
    [
        ({"Hugo_Symbol": "BORCS8-MEF2B;MEF2B"}, "MEF2B"),
        ({"Hugo_Symbol": "TP53,MEF2B"} | IN_MEF2B, "MEF2B"),
        ({"Hugo_Symbol": "BORCS8-MEF2B"} | IN_MEF2B, "MEF2B"),
        ({"Hugo_Symbol": "FLT3_ITD"}, "FLT3"),
        ({"Hugo_Symbol": "MLL2"} | IN_KMT2D, "KMT2D"),
        ({"Hugo_Symbol": "MLL2", "Entrez_Gene_Id": 9757} | IN_KMT2D, "KMT2D"),
        ({"Hugo_Symbol": "MLL3", "Entrez_Gene_Id": 60, "Chromosome": "7", "Start_Position": 151900000}, "KMT2C"),
        ({"Hugo_Symbol": "KMT2B", "Entrez_Gene_Id": 8085} | IN_KMT2D, "KMT2D"),
        ({"Hugo_Symbol": "KRAS", "Entrez_Gene_Id": 60}, "KRAS"),
        ({"Hugo_Symbol": "2-Sep", "Chromosome": "2", "Start_Position": 242280000}, "SEPTIN2"),
        ({"Hugo_Symbol": "EGFR-AS1", "Chromosome": "7", "Start_Position": 55249071}, None),
    ],
)
def test_the_gene_of_a_row(read, row, gene):
    assert set(read(mutations=maf({}, row)).mutations["gene"]) - {"TP53"} == {gene} - {None}


def test_annovars_main_transcript_and_gene(read):
    changes = "EZH2:NM_001203249:exon15:c.A1769T:p.Y590F,EZH2:NM_004456:exon16:c.A1937T:p.Y646F"
    row = {"Chr": "7", "Start": 5, "Func.refGene": "exonic", "Gene.refGene": "CUL1;EZH2", "AAChange.refGene": changes}
    row |= {"ExonicFunc.refGene": "nonsynonymous SNV", "sample": "A", "CADD_phred": 32, "REVEL_score": 0.9}
    found = read(mutations=pd.DataFrame([row])).mutations[["gene", "protein_change", "cadd", "revel"]]
    assert found.to_numpy().tolist() == [["EZH2", "p.Y646F", 32, 0.9]]


def test_veps_extra_column(read, write):
    row = ". | 17:100 | T | ENSG00000141510 | {} | missense_variant | {} | R/H | SYMBOL=TP53{}\n"
    header = "#Uploaded_variation | Location | Allele | Gene | Feature | Consequence | Protein_position | Amino_acids"
    text = f"{header} | Extra\n" + row.format("t1", 43, "") + row.format("t2", 175, ";CANONICAL=YES;SIFT=low(0.1)")
    found = read(mutations=write("A.vep", text)).mutations[["sample", "protein_change", "sift"]]
    assert found.to_numpy().tolist() == [["A", "p.R175H", 0.1]]


def test_one_base_has_one_residue(read):
    changes = zip("ABC", ("p.V640E", "p.V600E", "p.V600K"), strict=True)
    rows = maf(*({"Tumor_Sample_Barcode": name, "Start_Position": 7, "HGVSp": change} for name, change in changes))
    assert read(mutations=rows).mutations["protein_change"].tolist() == ["p.V600E", "p.V600E", "p.V600K"]


def test_a_variant_given_in_two_builds_counts_once(read):
    rows = maf({"NCBI_Build": "GRCh37", "HGVSp": "p.R175H"}, {"NCBI_Build": "GRCh38", "HGVSp": "p.R175H"})
    assert len(read(mutations=rows).mutations) == 1


def test_an_open_effect_is_inferred_or_dropped_and_never_non_coding(read):
    rows = maf(
        {"Variant_Classification": "Targeted_Region", "HGVSp": "p.E746_A750delinsQ"},
        {"Variant_Classification": "Unknown", "Consequence": "stop_gained"},
        {"Variant_Classification": "coding_sequence_variant", "Tumor_Seq_Allele2": "-"},
        {"Variant_Classification": "COULD_NOT_DETERMINE"},
    )
    assert read(mutations=rows).mutations["effect"].tolist() == ["inframe", "nonsense", "frameshift"]
    unclassified = maf({"HGVSp": "p.R175H"}, {}, {}).drop(columns="Variant_Classification")
    cohort = read(mutations=unclassified)
    assert cohort.mutations["effect"].tolist() == ["missense"]
    assert any("neither an effect nor a protein change" in warning for warning in cohort.summary["warnings"])


@pytest.mark.parametrize("fault", [{"Tumor_Sample_Barcode": None}, {"Start_Position": "about 5"}])
def test_one_bad_row_is_set_aside(read, fault):
    cohort = read(mutations=maf(*[{}] * 200, fault))
    assert cohort.mutations["position"].count() == 200
    assert any("row 201" in warning for warning in cohort.summary["warnings"])


@pytest.mark.parametrize(
    ("row", "site"),
    [
        ({"gene": "TERT", "effect": "5'Flank", "chrom": "5", "pos": 1295228}, "promoter"),
        ({"gene": "TERT", "chrom": "chr5", "pos": 1295113}, "promoter"),
        ({"gene": "Unknown", "effect": "IGR", "chrom": "5", "pos": 1295250}, "promoter"),
        ({"gene": "TERT", "effect": "upstream_gene_variant"}, "promoter"),
        ({"gene": "TERT", "protein_change": "C228T"}, "promoter"),
        ({"gene": "TERT", "protein_change": "Promoter"}, "promoter"),
        ({"gene": "TERT", "HGVSc": "c.-124C>T"}, "promoter"),
        ({"gene": "TERT promoter"}, "promoter"),
        ({"gene": "TERT", "effect": "5'Flank", "chrom": "5", "pos": 1298000}, None),
        ({"gene": "TERT", "protein_change": "A279T"}, None),
        ({"gene": "TERT", "effect": "Intron"}, None),
        ({"gene": "MET", "effect": "Missense_Mutation", "chrom": "7", "pos": 116412043}, "exon skipping"),
        ({"gene": "MET", "effect": "Intron", "chrom": "7", "pos": 116411860, "ref": "A" * 25}, "exon skipping"),
        ({"gene": "MET", "protein_change": "X1010_splice"}, "exon skipping"),
        ({"gene": "MET", "protein_change": "D1010H"}, "exon skipping"),
        ({"gene": "MET", "effect": "Splice_Site", "HGVSc": "c.3028+1G>T"}, "exon skipping"),
        ({"gene": "MET", "effect": "Intron", "HGVSc": "c.2888-35_2888-16del"}, "exon skipping"),
        ({"gene": "MET", "protein_change": "exon 14 skipping"}, "exon skipping"),
        ({"gene": "MET", "effect": "Splice_Site", "HGVSc": "c.1200+1G>T"}, None),
        ({"gene": "MET", "protein_change": "M1250T"}, None),
    ],
)
def test_established_sites(read, row, site):
    found = read(mutations=pd.DataFrame([row | {"sample": "A"}])).mutations.iloc[0]
    assert (found.site if pd.notna(found.site) else None) == site
    assert site != "promoter" or (found.gene, found.effect) == ("TERT", "noncoding")


def test_a_files_rows_are_matched_to_the_cohorts_mutations(read, write):
    unplaced = {"Start_Position": None, "Hugo_Symbol": "KRAS", "HGVSp": "p.G12D"}
    other = {"Tumor_Sample_Barcode": "B", "Start_Position": 1}
    path = write("a.maf", maf(other, {"FILTER": "oxog"}, {"Chromosome": "chr17"}, unplaced, other))
    cohort = read(mutations=path)
    matched = match_rows(path, cohort)
    found = cohort.mutations.iloc[matched["row"]]
    assert matched["line"].tolist() == [2, 4, 5, 6]
    assert (found["sample"] + found["gene"]).tolist() == ["BTP53", "ATP53", "AKRAS", "BTP53"]


def test_real_files(read, public_data):
    def found(name):
        return read(mutations=public_data / "formats" / "more" / name).mutations

    assert found("rebuilt/sage.vcf")["sample"].tolist() == ["COLO829v003T"] * 9
    assert len(found("rebuilt/muse.vcf")) == 405
    assert len(found("snpeff_pedigree.vcf")) == 3
    assert "p.T790M" in set(found("purple_pave.somatic.vcf.gz")["protein_change"])
    assert set(found("annovar_transcripts.hg19_multianno.txt").query("gene == 'EZH2'")["residue"]) == {646}
    assert len(found("apl.maf.gz").query("gene == 'FLT3' and effect == 'inframe'")) == 45
    assert found("multiregion.maf.gz")["vaf"].min() > 0


def test_odd_cells_do_not_change_the_shares_of_other_rows(read):
    given = ["#DIV/0!", "45", "0.5%", *["0.3"] * 9]
    rows = pd.DataFrame({"sample": [f"T{n:02}" for n in range(12)], "gene": "TP53", "vaf": given, "gnomAD_AF": "0.01%"})
    assert read(mutations=rows).mutations.vaf.fillna(-1).tolist() == [-1, 0.45, 0.005, *[0.3] * 9]
