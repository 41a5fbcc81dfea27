import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from focalshift.cohort.copy_number.lesions import LESION_COLUMNS
from focalshift.drivers.agreement import COLUMNS as AGREEMENT_COLUMNS
from focalshift.drivers.agreement import agreement
from focalshift.drivers.copy_number.arms import ARM_COLUMNS
from focalshift.drivers.copy_number.columns import PEAK_COLUMNS
from focalshift.drivers.models import model_named
from focalshift.drivers.ranking.roles import with_shift
from focalshift.drivers.ranking.stability import STABILITY_COLUMNS
from focalshift.drivers.ranking.tables import DRIVER_COLUMNS
from focalshift.drivers.traits import gene_traits
from focalshift.errors import FocalshiftError
from focalshift.inputs.peers import PEER_COLUMNS, read_peer
from focalshift.results.record import cohort_tables


def explain(gene, tables):
    return "\n".join(model_of(tables).explain(gene, tables))


def model_of(tables):
    return model_named("default" if "peaks" in tables else "paper")


def agreed(peer, tables):
    return agreement([peer], tables["drivers"], model_of(tables).peaks(tables))


@pytest.fixture(scope="module")
def published(cohort, tables_of):
    return tables_of(cohort, model="paper") | cohort_tables(cohort)


@pytest.fixture(scope="module")
def small(cohort):
    """Twenty tumours."""
    kept = cohort.samples.index[:20]
    rows = {name: getattr(cohort, name)[lambda table: table["sample"].isin(kept)] for name in ("segments", "mutations")}
    return replace(cohort, samples=cohort.samples.loc[kept], expression=cohort.expression[kept], **rows)


def test_planted_drivers_lead_with_their_roles(tables, planted):
    drivers = tables["drivers"]
    called = drivers[drivers.q_value_blind < 0.05]
    assert dict(zip(called.gene, called.role, strict=True)) == planted.planted.set_index("gene").role.to_dict()
    assert list(drivers.gene[drivers.probability > 0.9]) == list(called.gene)
    assert drivers.q_value.is_monotonic_increasing
    assert called.stability.min() > 0.8
    assert not called.one_patient.any()
    assert drivers.stability[50:200].mean() < 0.4


def test_certain_genes_are_ordered_by_their_tumours(tables, planted):
    certain = tables["drivers"].query("probability > 0.9999").gene
    carriers = planted.carriers.sum()[certain]
    assert len(certain) > 4
    assert carriers.iloc[0] == carriers.max()
    assert np.corrcoef(carriers, np.arange(len(certain)))[0, 1] < -0.8


def test_expression_alone_is_refused(small, tables_of):
    with pytest.raises(FocalshiftError, match="Give --segments"):
        tables_of(replace(small, segments=None, mutations=None))


def test_the_papers_scores_are_the_same_under_both_models(tables, published):
    for name in ("mutcomfocal", "regions", "arms"):
        pd.testing.assert_frame_equal(tables[name], published[name])
    assert published["lesions"].dtypes.equals(tables["lesions"].dtypes)
    assert "X" not in set(published["lesions"].chrom)


def test_threads_change_nothing_and_the_seed_only_the_resampling(small, tables_of):
    one, two, other = (
        tables_of(small, threads, resamples=2, seed=seed)["drivers"] for threads, seed in ((1, 0), (2, 0), (1, 1))
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert {name for name in one if not one[name].equals(other[name])} == {"rank_low", "rank_high", "stability"}


def test_a_flat_prior_is_flat(small, tables_of):
    drivers = tables_of(small, flat_prior=True, blind=True)["drivers"]
    assert set(drivers.prior[~drivers["flags"].str.contains("hard to map")]) == {1}


def test_a_gene_that_one_patient_carries_says_so(cohort_of, genome_with, tables_of):
    seg = pd.concat([genome_with("A", ("8", 127_500_000, 128_000_000, 2.5)), genome_with("B"), genome_with("C")])
    drivers = tables_of(cohort_of(segments=seg, build="hg38"))["drivers"].set_index("gene")
    assert drivers.loc["MYC", ["one_patient", "top_patient"]].tolist() == [True, "A"]


def test_a_table_without_effects_gives_no_role(planted, cohort_of, tables_of):
    changing = planted.mutations.query("Variant_Classification != 'Silent'")
    drivers = tables_of(cohort_of(mutations=changing[["Hugo_Symbol", "Tumor_Sample_Barcode"]]), blind=True)["drivers"]
    assert drivers.gene[0] == "TP53"
    assert set(drivers.role) == {"unclear"}


@pytest.mark.parametrize("keep", ["effect == 'silent' and gene == 'TTN'", "effect == 'noncoding'"])
def test_nothing_to_rank_gives_empty_tables(small, tables_of, keep):
    tables = tables_of(replace(small, segments=None, mutations=small.mutations.query(keep)), resamples=2)
    assert list(tables["drivers"]) == list(DRIVER_COLUMNS | STABILITY_COLUMNS)
    assert all(tables[name].empty for name in ("drivers", "peaks", "lesions", "arms"))


def test_the_shift_votes_but_does_not_overrule():
    drivers = pd.DataFrame({"gene": list("ABCD"), "role": "", "role_pathway": "", "role_score": [0.0, -6, 0, 0]})
    calls = {"gene": list("ABCD"), "q_value": [0.01, 0.01, 0.5, np.nan], "call": ["gain", "gain", "none", "untestable"]}
    once = with_shift(drivers, pd.DataFrame(calls))
    assert once.role.tolist() == ["oncogene", "suppressor", "unclear", "unclear"]
    assert once.role_pathway.tolist() == ["oncogene", "oncogene", "unclear", ""]
    pd.testing.assert_frame_equal(with_shift(once, pd.DataFrame(calls)), once)


def test_the_shift_leaves_the_papers_role_alone(published):
    drivers = published["drivers"]
    shifted = model_named("paper").with_shift(
        drivers, pd.DataFrame({"gene": drivers.gene, "q_value": 0.0, "call": "gain"})
    )
    assert shifted.role.equals(drivers.role)


def test_agreement_with_a_gene_table(small, tables_of, tables):
    peer = pd.DataFrame({"gene": ["TP53", "TTN", "CDKN2A"], "qglobal_cv": [0.001, 0.01, 0.9]})
    assert "TTN" in set(tables_of(small, model="paper", compare=peer)["agreement"].gene)
    found = agreed(read_peer(peer), tables).set_index("gene")
    assert found.agreement[["TP53", "TTN", "CDKN2A"]].tolist() == ["both", "peer only", "focalshift only"]
    assert set(found.tool) == {"dNdScv"}


@pytest.mark.parametrize("model", ["tables", "published"])
def test_agreement_with_peaks_needs_the_same_direction(model, request):
    rows = [("EGFR", "7p11.2", "gain"), ("SEC61G", "7p11.2", "gain"), ("CDKN2A", "9p21.3", "gain")]
    peer = pd.DataFrame([("GISTIC2", gene, 1e-9, peak, way) for gene, peak, way in rows], columns=PEER_COLUMNS)
    found = agreed(peer, request.getfixturevalue(model))
    assert found[["gene", "agreement"]][:2].sort_values("gene").to_numpy().tolist() == [
        ["CDKN2A", "peer only"],
        ["EGFR", "both"],
    ]
    assert ((found.peak == "9p21.3") & (found.direction == "loss") & (found.agreement == "focalshift only")).any()


def test_explain_lists_the_tumours_behind_a_gene(tables, published, cohort):
    mutated = cohort.mutations.query("gene == 'PTEN' and effect != 'silent'")["sample"]
    text = explain("PTEN", tables)
    assert f"Mutated in {mutated.nunique()} tumours" in text
    assert "leads the loss at 10q23.31" in text
    assert "tier 1" in explain("PTEN", published)


def test_explain_says_why_a_gene_is_absent(tables, published, cohort):
    absent = cohort.genes[~cohort.genes.index.isin(tables["drivers"].gene)]
    text = explain(absent.index[absent.chrom == "7"][50], tables)
    assert "None of the 150 sequenced tumours" in text
    assert "nearest peak" in text
    assert "leaves out chromosome X" in explain("ATRX", published)


def test_every_column_is_documented():
    names = "columns-drivers", "mutations", "copy-number", "fusions"
    page = "".join(path.read_text() for path in Path(__file__).parents[2].glob("docs/*.md") if path.stem in names)
    tables = [DRIVER_COLUMNS, STABILITY_COLUMNS, PEAK_COLUMNS, LESION_COLUMNS, ARM_COLUMNS]
    assert set().union(*tables, AGREEMENT_COLUMNS) <= set(re.findall(r"`(\w+)`", page))


def test_glioblastoma(public_data, cohort_of, tables_of):
    folder = public_data / "cohorts/GBM"
    tables = tables_of(cohort_of(segments=folder / "segments.seg.gz", mutations=folder / "mutations.maf.gz"))
    called = set(tables["drivers"].query("q_value < 0.05").gene)
    assert {"EGFR", "MDM2", "CDKN2A", "PTEN", "IDH1", "ATRX"} <= called
    assert {"EGFR", "CDK4", "MDM2"} <= set(tables["peaks"].leader)
    assert not {"TTN", "MUC16", "CSMD1"} & called
    verdict = agreed(read_peer(public_data / "peers/GBM_gistic2_peaks.tsv"), tables).dropna(subset="peer_q_value")
    assert (verdict.agreement[:10] == "both").sum() >= 7


def test_an_annotations_old_symbols_keep_their_traits(cohort):
    genes = cohort.genes.drop(columns="coding_length")
    old = gene_traits(genes.rename({"NSD3": "WHSC1L1"}), None)
    assert old.loc["WHSC1L1"].dropna().equals(gene_traits(genes, None).loc["NSD3"].dropna())


def test_copy_number_keeps_its_q_values_beside_too_few_mutations(planted, cohort_of, tables_of):
    few = planted.mutations[planted.mutations.Hugo_Symbol.isin(["TP53", "TTN"])]
    few = few[["Hugo_Symbol", "Tumor_Sample_Barcode"]]
    q = tables_of(cohort_of(segments=planted.segments, mutations=few), blind=True)["drivers"].set_index("gene").q_value
    alone = tables_of(cohort_of(segments=planted.segments), blind=True)["drivers"].query("q_value < 0.01").gene
    assert len(alone)
    assert (q[alone] < 0.05).all()
    assert np.isnan(q["TTN"])


def test_both_answers_are_the_same_whichever_leads(small, tables_of):
    informed, blind = (tables_of(small, blind=blind)["drivers"].set_index("gene") for blind in (False, True))
    both = ["known", "rank_blind", "q_value_blind", "rank_informed", "q_value_informed"]
    pd.testing.assert_frame_equal(informed[both], blind.loc[informed.index, both])
    assert informed.q_value.equals(informed.q_value_informed)
    assert blind.q_value.equals(blind.q_value_blind)
    assert set(blind.role_known) == {""}


def test_the_known_genes_never_reach_the_blind_ranking(small, tables_of):
    own = pd.DataFrame({"gene": ["TTN", "TP53"], "role": "oncogene"})
    usual, other = (tables_of(small, blind=True, known_genes=table)["drivers"] for table in (None, own))
    columns = ["gene", "q_value", "role", "log_odds"]
    pd.testing.assert_frame_equal(usual[columns][:200], other[columns][:200])
    assert set(other.gene[other.known]) == {"TTN", "TP53"}
