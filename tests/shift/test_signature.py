"""Single tumours, variants and look-alikes."""

import numpy as np
import pytest

from focalshift.execution.seeds import stream
from focalshift.shift.calls import quartile_tail
from focalshift.shift.default.acting.signature import FOLDS, Learner, Training
from focalshift.shift.separation import Comparison, auroc, stratified_folds


def held_out_scores(scores, altered):
    learner = Learner(scores, np.ones(len(scores)), np.zeros(len(scores), bool))
    return learner.learn([Training(Comparison(altered, ~altered), np.empty((0, len(altered))), 0, "A")])[0].scores


def test_no_tumour_has_a_say_in_the_fit_that_scores_it():
    scores, altered = np.random.default_rng(0).normal(size=(300, 80)), np.arange(80) < 20
    scores[:10, altered] += 1
    comparison = Comparison(altered, ~altered)
    fold = stratified_folds(comparison, FOLDS, stream(0, "signature", "A"))
    before = held_out_scores(scores, altered)
    scores[:, 0] += 3
    changed = ~np.isclose(held_out_scores(scores, altered), before, atol=1e-4)
    assert np.flatnonzero(changed & (fold == fold[0])).tolist() == [0]
    assert changed[fold != fold[0]].mean() > 0.9


def test_noise_is_not_learned():
    altered, areas = np.arange(60) < 15, []
    for scores in np.random.default_rng(0).normal(size=(20, 1000, 60)):
        held_out = held_out_scores(scores, altered)
        areas.append(auroc(held_out[altered], held_out[~altered]))
    assert np.mean(areas) == pytest.approx(0.5, abs=0.05)


def test_a_faint_signature_calls_no_more_controls_than_stated():
    altered, called = np.arange(300) < 10, []
    for scores in np.random.default_rng(0).normal(size=(20, 1000, 300)):
        held_out = held_out_scores(scores, altered)
        called.append(np.mean(quartile_tail(held_out, ~altered)[~altered] <= 0.1))
    assert 0.05 < min(called) < max(called) < 0.16


def test_genes_that_the_network_lacks_sharpen_the_calls(world):
    world.mutate("NFE2L2", slice(30))
    world.activate("NFE2L2", slice(30), 0.25)
    world.move(world.others[:20], slice(30), 1.2)
    row = world.shift().iloc[0]
    assert row.auroc < 0.85 < 0.95 < row.tumour_auroc


def test_each_hotspot_is_compared_with_the_other_mutations(new_world):
    world = new_world(tumours=150)
    world.mutate("TP53", slice(15), "nonsense")
    for first, residue in (15, 175), (23, 72):
        world.mutate("TP53", slice(first, first + 8), residue=residue, protein_change=f"p.R{residue}H")
    world.activate("TP53", slice(23), -1)
    world.move(["TP53"], slice(15), -3)
    variants = world.tables()["shift_variants"].set_index("variant")
    assert variants.acts_like[["R175", "R72"]].tolist() == ["truncating", "neither"]
    assert variants.like_truncating["R175"] == pytest.approx(1, abs=0.35)


def test_lookalikes_are_listed_with_what_could_explain_them(planted):
    planted.mutate("KEAP1", slice(20, 32))
    planted.activate("NFE2L2", slice(20, 32), 1.2)
    tables = planted.tables(genes="NFE2L2")
    lookalikes = tables["shift_lookalikes"].set_index("sample")
    assert len(lookalikes) == tables["shift"].n_lookalikes[0]
    assert set(lookalikes.index[lookalikes.explained_by == "KEAP1"]) == set(planted.samples[20:32])
    assert lookalikes.partner_alterations.equals(lookalikes.explained_by)
