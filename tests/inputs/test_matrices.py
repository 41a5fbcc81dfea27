import threading

import numpy as np
import pandas as pd
import pytest

from focalshift import check, reference
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.errors import FocalshiftError
from focalshift.inputs.assemble import read_cohort
from focalshift.inputs.settings import Inputs
from focalshift.inputs.tables import limits, table


@pytest.fixture(scope="module")
def counts():
    random = np.random.default_rng(0)
    genes = reference.genes("hg38").index[:600]
    means = np.exp2(random.normal(7, 3, (600, 1)) + random.normal(0, 0.5, (600, 8)))
    return pd.DataFrame(random.poisson(means), index=genes, columns=[f"S{n}" for n in range(8)])


def test_scales_are_told_apart_and_agree(read, counts):
    expected = read(expression=counts)
    assert expected.summary["expression"]["scale"] == "counts"
    per_million = counts / counts.sum() * 1e6
    for values, scale in [
        (counts * np.arange(1, 9), "counts"),
        (per_million, "linear"),
        (np.log2(1 + counts), "log"),
        (np.log2(0.25 + per_million), "log"),
    ]:
        cohort = read(expression=values)
        assert cohort.summary["expression"]["scale"] == scale
        np.testing.assert_allclose(cohort.expression, expected.expression, atol=0.05)


def test_z_scores_are_left_alone(read, counts):
    logs = np.log2(1 + counts[counts.min(axis=1) > 5])
    scores = logs.sub(logs.mean(axis=1), axis=0).div(logs.std(axis=1), axis=0)
    cohort = read(expression=scores)
    assert cohort.summary["expression"]["scale"] == "centred"
    np.testing.assert_allclose(cohort.expression, scores.sort_index(), atol=1e-6)


def test_array_logs_lose_only_their_offsets(read, counts):
    logs = np.log2(counts[["S0"] * 3] + 20.5).set_axis(list("ABC"), axis=1)
    np.testing.assert_allclose(read(expression=logs + np.array([-1, 0, 1])).expression, logs.sort_index(), atol=1e-5)


def test_normals_are_kept_apart_on_the_same_scale(read, counts):
    cohort = read(expression=counts.assign(S0_N=3 * counts["S0"]))
    assert "S0_N" not in cohort.samples.index
    np.testing.assert_allclose(cohort.normal_expression["S0_N"], cohort.expression["S0"], atol=1e-4)


def test_blocks_of_na_are_missing_and_nothing_is_dropped(read, counts):
    holed = counts.astype(float)
    holed.iloc[:300, :2] = holed.iloc[400] = holed["S7"] = np.nan
    cohort = read(expression=holed)
    np.testing.assert_array_equal(cohort.expression.isna(), holed.sort_index().isna())
    assert cohort.samples.loc["S7", "flag"] == "every expression value is missing"
    assert (cohort.expression - read(expression=counts).expression).abs().max().max() < 0.25


def test_rows_are_mapped_or_dropped(read, write):
    rows = ["MLL2 | 9", "KMT2D | 2", "ENSG00000141510.13 | 3", "5925 | 4", "1-Mar | 5", "__no_feature | 6"]
    rows += ["ENSG00000182378.14 | 1", "ENSG00000182378.14_PAR_Y | 7", "MALAT1 | 8"]
    cohort = read(protein=write("p.tsv", "gene | A\n" + "\n".join(rows) + "\n"))
    assert cohort.protein["A"].to_dict() == {"KMT2D": 2, "PLCXD1": 1, "RB1": 4, "TP53": 3}
    assert "1-Mar" in cohort.summary["warnings"][0]


@pytest.mark.parametrize(
    "text",
    [
        " | 1 | 2\nTP53 | 1 | 2\nRB1 | 3 | 4",
        "1 | 2\nTP53 | 1 | 2\nRB1 | 3 | 4",
        "probe set | 1 | 2\n7157 | 1 | 2\n5925 | 3 | 4",
        " | symbol | note | 1 | 2\n1 | TP53 | guardian | 1 | 2\n2 | RB1 | pocket | 3 | 4",
        "Hugo_Symbol | Entrez_Gene_Id | 1 | 2\n1-Mar | 7157 | 1 | 2\n | 5925 | 3 | 4",
        " | TP53 | RB1\n1 | 1 | 3\n2 | 2 | 4",
        "sex | sample | TP53 | RB1\nx | 1 | 1 | 3\ny | 2 | 2 | 4",
        "gene | sample | value\nTP53 | 1 | 1\nTP53 | 2 | 2\nRB1 | 1 | 3\nRB1 | 2 | 4",
        "#1.2\n2 | 2\nName | Description | 1 | 2\nx_at | TP53 | 1 | 2\nRB1 | na | 3 | 4",
        "#1.3\n2 | 2 | 1 | 1\nid | size | 1 | 2\nsex | na | f | m\nTP53 | 99 | 1 | 2\nRB1 | 99 | 3 | 4",
    ],
)
def test_layouts(read, write, text):
    protein = read(protein=write("matrix.txt", text + "\n")).protein
    assert protein.to_dict() == {"1": {"RB1": 3, "TP53": 1}, "2": {"RB1": 4, "TP53": 2}}


def test_firehoses_second_header_is_no_gene(read, write):
    text = "Hybridization REF | A | B\ngene_id | normalized_count | normalized_count\nTP53|7157 | 1 | 2\n"
    assert read(protein=write("matrix.txt", text)).protein.to_dict() == {"A": {"TP53": 1}, "B": {"TP53": 2}}


def test_transcripts_are_summed_with_a_table_of_their_genes(read, write, tmp_path):
    quant = (
        "Name | Length | EffectiveLength | TPM | NumReads\nENST01.2 | 9 | 8 | 1 | 100\nENST02.1 | 9 | 8 | 1 | 27.5\n"
    )
    write("A/quant.sf", quant)
    with pytest.raises(FocalshiftError, match=r"has transcripts.*tx2gene"):
        read(expression=tmp_path)
    write("tx2gene.tsv", "ENST01 | ENSG00000141510\nENST02 | ENSG00000141510\n")
    assert read(expression=tmp_path).expression.loc["TP53", "A"] == pytest.approx(np.log2(128.5))


def test_a_short_file_among_many_is_named(read, write, counts, tmp_path):
    for name, rows in (("S0", 600), ("S1", 600), ("S2", 300)):
        write(f"{name}.counts", counts[name][:rows].to_csv(sep="\t", header=False))
    assert "S2.counts" in read(expression=tmp_path).summary["warnings"][0]


def test_anndata(read, counts, tmp_path):
    anndata = pytest.importorskip("anndata")
    sparse = pytest.importorskip("scipy.sparse")
    names = [pd.DataFrame(index=labels.astype(object)) for labels in (counts.columns, counts.index)]
    data = anndata.AnnData(sparse.csr_matrix(counts.T.to_numpy()), *names)
    data.write_h5ad(tmp_path / "a.h5ad")
    for source in (data, tmp_path / "a.h5ad"):
        pd.testing.assert_frame_equal(read(expression=source).expression, read(expression=counts).expression)


@pytest.mark.parametrize(
    ("values", "extra", "scale", "expected"),
    [
        ([0, 2, -1], {}, "GISTIC calls", [0, 1.5, -0.5]),
        ([2, 8, 1], {}, "copies", [0, 2, -1]),
        ([1.0, 2.0, 0.5], {}, "ratios", [0, 1, -1]),
        ([0.1, 2.0, -1.0], {}, "log2 ratios", [0.1, 2, -1]),
        ([0.0, 6.0, -1.5], {"Cytoband": "1p"}, "copies minus 2", [0, 2, -2]),
    ],
)
def test_copy_number_by_gene(read, values, extra, scale, expected):
    cohort = read(copy_number=pd.DataFrame({"Gene Symbol": ["ACTB", "MYC", "PTEN"], **extra, "A": values}))
    assert cohort.summary["copy-number"]["scale"] == scale
    np.testing.assert_allclose(gene_copy_number(cohort, ["ACTB", "MYC", "PTEN"])["A"], expected, atol=1e-6)


@pytest.mark.parametrize(("neutral", "male_x", "gained"), [(4, 2, 8), (0.25, -0.75, 1.25)])
def test_copy_number_by_gene_is_relative_to_each_tumour(read, neutral, male_x, gained):
    genes = reference.genes("hg38")
    values = pd.DataFrame({"A": np.where(genes["chrom"] == "X", male_x, neutral)}, index=genes.index)
    values.loc["MYC"] = gained
    assert gene_copy_number(read(copy_number=values), ["TP53", "AR", "MYC"])["A"].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene | A | A\nTP53 | 1 | 2", "A more than once"),
        ("gene | A | B\nTP53 | 1 | 2\nRB1 | 3 | #DIV/0!", "line 3, column B: '#DIV/0!' is not a number"),
        ("gene | A |  | C\nTP53 | 1 | 2 | 3", "column 3 has values but no name"),
        ("gene | A | B\nTP53 | 1 | 2\nRB1 | 3", "line 3 has 2 cells"),
        ("S1x | S2x | S3x\n7157 | 1 | 2\n0 | 3 | 4", "no gene column"),
        ("gene | A | B\n1007_s_at | 1 | 2", "names no annotated gene"),
        ("gene | Tumor_Sample_Barcode | t_depth\nTP53 | A | 90", "a sample in each row"),
        ("gene | A | B\nTP53 | NA | NA", "all are missing"),
        ("#1.2\n5 | 1\nName | Description | A\nTP53 | na | 1", "should have 5 genes"),
    ],
)
def test_faults(read, write, text, message):
    with pytest.raises(FocalshiftError, match=message):
        read(expression=write("matrix.txt", text + "\n"))


def test_expression_is_not_taken_for_copy_number(read, counts):
    with pytest.raises(FocalshiftError, match="not copy number"):
        read(copy_number=np.log2(1 + counts))


def test_files_on_two_scales_are_refused(read, counts):
    with pytest.raises(FocalshiftError, match="mixes counts and log"):
        read(expression=[counts.iloc[:, :4], np.log2(1 + counts.iloc[:, 4:])])


@pytest.mark.parametrize("limit", ["samples", "values"])
def test_limits(read, counts, monkeypatch, limit):
    monkeypatch.setitem(limits.LIMITS, limit, 5)
    with pytest.raises(FocalshiftError, match=f"more than 5 {limit}"):
        read(expression=counts)


@pytest.mark.parametrize(
    ("convert", "kinds"),
    [
        (lambda counts: np.log2(1 + counts), "counts and log"),
        (lambda counts: counts / counts.sum() * 1e6, "counts and scaled"),
        (lambda counts: (counts - counts.median()) / counts.std(), "counts and log"),
    ],
)
def test_a_matrix_of_two_scales_is_refused_and_one_odd_sample_is_set_aside(read, counts, convert, kinds):
    other = convert(counts)
    with pytest.raises(FocalshiftError, match=f"mixes {kinds} values.*S0, S1, S2"):
        read(expression=counts.iloc[:, :4].join(other.iloc[:, 4:]))
    cohort = read(expression=counts.assign(S7=other["S7"]))
    pd.testing.assert_frame_equal(cohort.expression.dropna(axis=1), read(expression=counts.iloc[:, :7]).expression)
    assert "Set aside S7" in cohort.summary["warnings"][0]


def test_logs_to_two_bases_or_beside_z_scores_are_a_problem():
    random = np.random.default_rng(0)
    logs = np.abs(random.normal(7, 3, (1200, 1)) + random.normal(0, 0.5, (1200, 8)))
    first, genes = np.arange(8) < 4, reference.genes("hg38").index[:1200]
    for other, problem in (logs, ""), (logs * np.log(2), "narrow log"), (random.normal(size=logs.shape), "centred"):
        problems = check(expression=pd.DataFrame(np.where(first, logs, other), genes, list("ABCDEFGH")))["problems"]
        assert [f"mixes {problem}" in each for each in problems] == [True] * bool(problem)


def test_a_failed_or_doubled_sample_is_set_aside(read, counts):
    expected = read(expression=counts.iloc[:, :7]).expression
    for matrix in counts.assign(S7=0), pd.concat([counts, counts["S7"] + 1, counts["S0"]], axis=1):
        cohort = read(expression=matrix)
        pd.testing.assert_frame_equal(cohort.expression.dropna(axis=1), expected)
        assert "S7" in cohort.summary["warnings"][0]


def test_a_bad_cell_is_missing_and_named(read, counts):
    broken = counts.astype(object)
    broken.iloc[5, 2] = "#DIV/0!"
    cohort = read(expression=broken)
    assert cohort.expression.isna().sum().to_dict() == dict.fromkeys(counts, 0) | {"S2": 1}
    assert "row 6, column S2: '#DIV/0!'" in cohort.summary["warnings"][0]


def test_each_tumour_has_its_own_scale_of_copy_number(read):
    ratios = pd.Series(0.0, reference.genes("hg38").index[:300])
    ratios.iloc[:3] = 1.5, -0.5, -0.5
    columns = {"log": ratios, "ratio": 2**ratios, "copies": 4 * 2**ratios, "calls": ratios.replace({1.5: 2, -0.5: -1})}
    cohort = read(copy_number=pd.DataFrame(columns))
    for name in columns:
        np.testing.assert_allclose(cohort.copy_number[name], ratios.sort_index(), atol=1e-6)
    assert cohort.samples.index[cohort.samples["purity_corrected"]].tolist() == ["copies"]


@pytest.mark.parametrize(
    "text",
    [
        "tx | gene_id | P1\nENST01.1 | ENSG00000141510.3 | 4\nENST02.1 | ENSG00000141510.3 | 3",
        "GeneId | GeneName | GeneLength | SplicedFragments | AdjTPM | RawTPM\nENSG00000141510 | TP53 | 9 | 80 | 7 | 2",
        "gene | effective_size | depth | TPM\nTP53 | 900 | 80 | 7",
        "gene | P1_TPM | P1_count\nTP53 | 0.5 | 7",
    ],
)
def test_a_samples_statistics_are_not_samples(read, write, text):
    assert read(protein=write("P1.tsv", text + "\n")).protein.to_dict() == {"P1": {"TP53": 7}}


def test_a_pipelines_merged_matrices_add_no_sample(read, write, counts, tmp_path):
    counts = counts.rename_axis("gene_name").rename(columns={"S0": "0-a"})
    for name, column in counts.items():
        quant = pd.DataFrame({"Name": counts.index, "EffectiveLength": 9, "TPM": 1.5, "NumReads": column})
        write(f"{name}/quant.genes.sf", quant)
        write(f"stringtie/{name}.gene.abundance.txt", quant[["Name", "TPM"]].assign(Coverage=2))
    merged = counts.rename(columns={"0-a": "X0.a"})
    for view, values in ("gene_counts", merged), ("gene_tpm", merged / 7), ("gene_lengths", merged * 0 + 900):
        write(f"salmon.merged.{view}.tsv", values.reset_index())
    write("salmon.merged.gene_fpkm.tsv", (merged / 9).reset_index())
    cohort = read(expression=tmp_path)
    pd.testing.assert_frame_equal(cohort.expression, read(expression=merged).expression)
    assert cohort.summary["warnings"] == []


def test_two_batches_that_share_names_are_no_views_of_each_other(read, write, counts, tmp_path):
    write("batch1_counts.tsv", counts.reset_index())
    write("batch2_counts.tsv", (counts + 1).reset_index())
    with pytest.raises(FocalshiftError, match="more than once"):
        read(expression=tmp_path)


def test_threads_read_the_same_matrix_and_end(write, counts, monkeypatch):
    monkeypatch.setattr(table, "BLOCK", 2000)
    rows = counts.astype(object).reset_index()
    rows.iloc[300, 2], rows.iloc[500, :2] = "many", ["no gene", "words"]
    inputs, before = Inputs(expression=write("counts.tsv", rows)), threading.active_count()
    one, two = (read_cohort(inputs, threads=threads) for threads in (1, 2))
    assert threading.active_count() == before
    pd.testing.assert_frame_equal(one.expression, two.expression, check_exact=True)
    assert one.summary == two.summary
    assert (len(two.expression), two.expression.isna().sum().sum()) == (599, 1)
    assert "line 302, column S1" in two.summary["warnings"][0]


def test_a_matrix_saved_without_its_names_is_refused(read, write, counts):
    with pytest.raises(FocalshiftError, match="has no gene column"):
        read(expression=write("counts.tsv", counts.add_prefix("tumour_") + 1))
    with pytest.raises(FocalshiftError, match="has no sample column"):
        read(expression=write("by_sample.tsv", counts.T))


@pytest.mark.parametrize(("heading", "cell"), [("Jose\u0301", "Jos\xe9"), ("P\u20131", "P\u20131")])
def test_a_name_in_a_heading_matches_itself_in_a_cell(read, counts, mutated, heading, cell):
    cohort = read(expression=counts.rename(columns={"S0": heading}), mutations=mutated(cell, "S1"))
    assert (len(cohort.samples), cohort.samples.has_mutations.sum()) == (8, 2)
