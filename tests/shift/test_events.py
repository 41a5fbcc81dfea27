from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from focalshift import reference
from focalshift.cohort.cohort import FUSION_COLUMNS
from focalshift.errors import FocalshiftError
from focalshift.shift.default.model import DefaultModel
from focalshift.shift.events.alterations import Alterations
from focalshift.shift.events.choice import choose_events
from focalshift.shift.paper.model import PaperModel
from focalshift.shift.settings import ShiftSettings


def choose(cohort, **options):
    settings = ShiftSettings(**options)
    set_aside_by = (PaperModel if settings.paper else DefaultModel).set_aside_by
    return choose_events(cohort, Alterations(cohort, cohort.expression.columns, settings), settings, set_aside_by)


@pytest.fixture(scope="module")
def cohort(new_world):
    world = new_world(tumours=20, genes=50)
    world.mutate("TP53", [0, 1], residue=175, protein_change="p.R175H")
    world.mutate("TP53", [2], residue=175, protein_change="p.R175C")
    world.mutate("TP53", [3, 4], residue=248, protein_change="p.R248Q")
    world.mutate("TP53", [4, 5, 6], "nonsense", residue=213, protein_change="p.R213*")
    world.mutate("TP53", [7], "silent", residue=175)
    world.mutate("KEAP1", [8, 9])
    world.copy(["TP53"], [0, 10, 19], -1.5)
    world.copy(world.expression.index.intersection(reference.genes("hg38").query("chrom == '17'").index), [11], 1.5)
    world.sequenced[19] = False
    return world.cohort


@pytest.mark.parametrize(
    ("text", "name", "altered", "excluded"),
    [
        ("p53", "TP53", [0, 1, 2, 3, 4, 5, 6], [10, 11, 19]),
        ("TP53:Truncating", "TP53:truncating", [4, 5, 6], [0, 1, 2, 3, 10, 11, 19]),
        ("TP53:hotspot", "TP53:hotspot", [0, 1, 2], [3, 4, 5, 6, 10, 11, 19]),
        ("TP53:R175", "TP53:R175", [0, 1, 2], [3, 4, 5, 6, 10, 11, 19]),
        ("TP53:p.R175H", "TP53:R175H", [0, 1], [2, 3, 4, 5, 6, 10, 11, 19]),
        ("TP53:200-250", "TP53:200-250", [3, 4, 5, 6], [0, 1, 2, 10, 11, 19]),
        ("TP53:silent", "TP53:silent", [7], [0, 1, 2, 3, 4, 5, 6, 10, 11, 19]),
        ("TP53:del", "TP53:del", [0, 10, 19], [1, 2, 3, 4, 5, 6, 11]),
        ("TP53:mut+del", "TP53+TP53:del", [0, 1, 2, 3, 4, 5, 6, 10, 19], [11]),
        ("KEAP1 + TP53:amp", "KEAP1+TP53:amp", [8, 9, 11], [0, 1, 2, 3, 4, 5, 6, 10, 19]),
        ("TP53:truncating/missense", "TP53:truncating/TP53:missense", [5, 6], [4, *range(7, 20)]),
    ],
)
def test_syntax(cohort, text, name, altered, excluded):
    (event,) = choose(cohort, genes=text)
    carriers, controls = event.groups()
    assert (event.name, event.gene) == (name, name.split(":")[0].split("+")[0])
    assert np.flatnonzero(carriers).tolist() == altered
    assert np.flatnonzero(~carriers & ~controls).tolist() == excluded


def test_the_papers_controls_are_all_unmutated_tumours(cohort):
    (event,) = choose(cohort, genes="TP53", model="paper")
    assert np.flatnonzero(event.groups()[1]).tolist() == list(range(7, 19))


def test_by_default_every_gene_with_enough_tumours(cohort):
    assert [event.name for event in choose(cohort)] == ["TP53"]
    assert [event.name for event in choose(cohort, min_altered=2)] == ["KEAP1", "TP53"]
    deleted = sorted({f"{gene}:del" for gene in cohort.alterations.query("kind == 'deletion'").gene})
    assert [event.name for event in choose(replace(cohort, mutations=None), min_altered=2)] == deleted != []


def test_a_users_list_needs_no_mutations(cohort):
    listed = pd.DataFrame({"name": ["promoter"], "gene": ["TP53"], "samples": ["T012,T019"]})
    (event,) = choose(replace(cohort, mutations=None), events=listed)
    assert (event.name, event.gene, event.altered.tolist()) == ("promoter", "TP53", [12, 19])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TP5333", "not a known gene"),
        ("TP53:truncated", "Did you mean truncating"),
        ("TP53+", "not an event"),
        ("TP53/KEAP1/AHR", "not an event"),
        ("KEAP1:hotspot", "needs protein changes"),
    ],
)
def test_bad_events(cohort, text, message):
    with pytest.raises(FocalshiftError, match=message):
        choose(cohort, genes=text)


def test_missing_inputs(cohort):
    with pytest.raises(FocalshiftError, match="need mutations"):
        choose(replace(cohort, mutations=None), genes="TP53")
    apart = cohort.samples.assign(
        has_mutations=np.arange(20) < 10, has_expression=np.arange(20) >= 10, has_copy_number=False
    )
    with pytest.raises(FocalshiftError, match=r"no samples in common.*T010.*T000"):
        choose(
            replace(cohort, samples=apart, copy_number=None, expression=cohort.expression.iloc[:, 10:]), genes="TP53"
        )


@pytest.mark.parametrize("options", [{"k": -1}, {"literal_neighbourhood": True}, {"model": "paper", "covariates": "a"}])
def test_settings_that_cannot_be_honoured_are_refused(options):
    with pytest.raises(FocalshiftError):
        ShiftSettings(**options)


def test_a_range_of_residues_may_be_given_from_either_end(world):
    world.mutate("NFE2L2", slice(7), residue=29)
    world.mutate("NFE2L2", slice(7, 9), residue=80)
    assert world.shift(genes="NFE2L2:24-34,NFE2L2:34-24").n_altered.tolist() == [7, 7]


def test_the_table_of_alterations_decides_unless_ratios_are_given(new_world):
    world = new_world(tumours=20, genes=50)
    world.copy(["TP53"], [0, 1], -1.5)
    world.copy(["TP53"], [2], -2.5)
    world.copy(["TP53"], [3], -0.3)
    table = world.cohort.alterations.query("gene == 'TP53' and kind == 'deletion'")
    (event,) = choose(world.cohort, genes="TP53:del")
    assert world.samples[event.altered].tolist() == table["sample"].tolist() == ["T000", "T001", "T002"]
    (strict,), (loose,) = (choose(world.cohort, genes="TP53:del", deleted=limit) for limit in (-2, -0.2))
    assert (strict.altered.tolist(), np.flatnonzero(~np.logical_or(*strict.groups())).tolist()) == ([2], [0, 1])
    assert loose.altered.tolist() == [0, 1, 2, 3]


def test_a_tumour_whose_panel_lacks_the_gene_is_no_control(cohort):
    samples = cohort.samples.assign(mutations_panel=np.where(np.arange(20) < 15, "", "small"))
    mixed = replace(cohort, samples=samples, panels=pd.DataFrame({"panel": ["small"], "gene": ["KEAP1"]}))
    keap1, tp53 = (np.flatnonzero(event.groups()[1]) for event in choose(mixed, genes="KEAP1,TP53"))
    assert (keap1.max(), tp53.tolist()) == (18, [7, 8, 9, 12, 13, 14])


def test_a_fusion_is_an_event_and_no_control(cohort):
    fusions = pd.DataFrame({"sample": ["T012", "T013"], "gene_5": "AHR", "gene_3": "TP53", "oriented": True})
    samples = cohort.samples.assign(has_fusions=np.arange(20) >= 12)
    fused = replace(cohort, samples=samples, fusions=fusions.reindex(columns=FUSION_COLUMNS))
    mutated, fusion = choose(fused, genes="TP53,TP53:fusion")
    assert (fusion.altered.tolist(), np.flatnonzero(fusion.groups()[1]).tolist()) == ([12, 13], [14, 15, 16, 17, 18])
    assert not np.logical_or(*mutated.groups())[[12, 13]].any()


@pytest.mark.parametrize("model", ["default", "paper"])
@pytest.mark.parametrize("tumours", [1, 2, 6])
def test_expression_of_a_few_tumours_leaves_events_untestable(new_world, model, tumours):
    world = new_world(tumours=tumours, genes=50)
    world.mutate("TP53", slice(5))
    assert world.shift(genes="TP53", model=model).call.tolist() == ["untestable"]
