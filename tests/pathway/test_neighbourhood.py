import numpy as np
import pandas as pd
import pytest

from focalshift.inference.evidence import graded_likelihood
from focalshift.inference.graph import TIE_NEUTRAL, VOTE, FactorGraph
from focalshift.inference.propagation import DOUBLE, propagate
from focalshift.inference.schedule import make_plan
from focalshift.pathway.model import Pathway
from focalshift.pathway.neighbourhood import ACTIVE, GENOME, MRNA, Wiring
from focalshift.pathway.neighbourhood_paper import published_neighbourhood
from focalshift.pathway.neighbourhood_trees import WEAKEST_PATH, WEAKEST_SHARE, Trees
from focalshift.pathway.reliability import for_paths
from focalshift.pathway.translate import NOISE

KINDS = {"a": "activity", "t": "transcription", "c": "component"}


def wire(text, complexes=()):
    """Edges such as `A a+ B`, with commas between."""
    rows = [edge.split() for edge in text.split(",")]
    edges = pd.DataFrame(
        [(source, target, KINDS[how[0]], int(how[1] + "1"), 10) for source, how, target in rows],
        columns=["source", "target", "kind", "sign", "references"],
    )
    names = sorted({*edges.source, *edges.target})
    return Wiring(Pathway(pd.Series(["complex" if name in complexes else "protein" for name in names], names), edges))


def random_wiring(seed, size=12, count=26):
    random = np.random.default_rng(seed)
    names = np.array([f"E{number:02}" for number in range(size)])
    ends = random.integers(size, size=(2, count))
    edges = pd.DataFrame(
        {
            "source": names[ends[0]],
            "target": names[ends[1]],
            "kind": random.choice(["activity", "transcription"], count),
            "sign": random.choice([-1, 1], count),
            "references": random.uniform(1, 60, count),
        }
    )
    edges = edges[edges.source != edges.target].drop_duplicates(["source", "target", "kind"])
    types = np.where((random.random(size) < 0.2) & (names != "E00"), "complex", "protein")
    return Wiring(Pathway(pd.Series(types, names), edges))


def measured(wiring, levels=(GENOME, MRNA)):
    return np.isin(np.arange(4), levels)[:, None] & wiring.protein


def published(wiring, gene, k, flat=(), literal=False, levels=(GENOME, MRNA)):
    gene = wiring.names.get_loc(gene)
    return published_neighbourhood(wiring, gene, k, measured(wiring, levels), wiring.names.isin(flat), literal=literal)


def sides(wiring, *arguments, **options):
    found = published(wiring, *arguments, **options)
    return ["".join(wiring.names[side.neighbours]) for side in (found.regulators, found.targets)]


def walks(wiring, node, *, upstream=False, literal=False, seen=()):
    """Every path without a repeated entity, as a list of edges. It may end at the mRNA of one that it passed."""
    tail, head = (wiring.target, wiring.source) if upstream else (wiring.source, wiring.target)
    for edge in np.flatnonzero(tail == node):
        ends = wiring.transcribes[edge] and not (upstream or literal)
        if ends or head[edge] not in seen:
            yield [edge]
        if not ends and head[edge] not in seen:
            for rest in walks(wiring, head[edge], upstream=upstream, literal=literal, seen=(*seen, node)):
                yield [edge, *rest]


def test_k_counts_proteins_and_not_complexes():
    wiring = wire("A a+ B, B a+ F, F c+ X, X a+ C, C a- D, D t+ E", complexes="X")
    assert [sides(wiring, "F", k) for k in (0, 1, 2)] == [["B", "C"], ["AB", "CD"], ["AB", "CDE"]]


def test_a_path_ends_at_its_first_transcriptional_edge_unless_literal():
    wiring = wire("F t+ A, A t+ B")
    assert sides(wiring, "F", 1) == ["", "A"]
    assert sides(wiring, "F", 1, literal=True) == ["", "AB"]


def test_feedback_keeps_the_nearer_side_and_drops_a_tie():
    wiring = wire("F t+ M, M a- F, F t+ N, N a+ R, R a+ F")
    assert sides(wiring, "F", 1) == ["R", "N"]
    assert sides(wiring, "F", 1, literal=True) == ["", ""]


def test_what_hangs_on_a_flat_protein_goes_with_it():
    wiring = wire("F a+ A, A t+ B, F t+ C")
    assert sides(wiring, "F", 1, flat=["A"]) == ["", "C"]


def test_own_data_enter_the_regulators_run_and_measured_activity_the_other():
    wiring = wire("R a+ F, F t+ T")
    found, gene = published(wiring, "F", 1, levels=(GENOME, MRNA, ACTIVE)), wiring.names.get_loc("F")
    assert found.regulators.levels[found.regulators.entities == gene].tolist() == [GENOME, MRNA]
    assert found.targets.levels[found.targets.entities == gene].tolist() == [ACTIVE]


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("k", [0, 1, 2])
def test_literal_neighbourhood_matches_an_enumeration_of_paths(seed, k):
    wiring = random_wiring(seed, count=16)

    def reached(upstream, dropped=()):
        head = wiring.source if upstream else wiring.target
        paths = (head[path] for path in walks(wiring, 0, upstream=upstream, literal=True))
        kept = (path for path in paths if wiring.protein[path[:-1]].sum() <= k and not set(path) & set(dropped))
        return {path[-1] for path in kept if wiring.protein[path[-1]]}

    both = reached(True) & reached(False)
    found = published(wiring, "E00", k, literal=True)
    assert set(found.regulators.neighbours) == reached(True, both)
    assert set(found.targets.neighbours) == reached(False, both)


@pytest.mark.parametrize("seed", range(20))
def test_each_target_hangs_on_its_most_reliable_path(seed):
    wiring, best = random_wiring(seed), {}
    signed = for_paths(wiring) * wiring.sign
    for path in walks(wiring, 0):
        if wiring.transcribes[path[-1]] and (target := wiring.target[path[-1]]):
            best[target] = max(best.get(target, 0), signed[path].prod(), key=abs)
    top = max(map(abs, best.values()), default=0)
    best = {target: weight for target, weight in best.items() if abs(weight) >= WEAKEST_SHARE * top}
    found = Trees(wiring, measured(wiring, [MRNA])).neighbourhood(0, np.inf, np.arange(wiring.size) == 0).targets
    assert dict(zip(found.neighbours, found.weights, strict=True)) == pytest.approx(best if top >= WEAKEST_PATH else {})


@pytest.mark.parametrize("seed", [0, 3])
def test_weights_are_the_first_order_form_of_the_targets_run(seed):
    wiring, strength = random_wiring(seed, count=45), 0.01
    side = Trees(wiring, measured(wiring, [MRNA])).neighbourhood(0, np.inf, np.arange(wiring.size) == 0).targets
    z = np.random.default_rng(seed).normal(size=(len(side.neighbours), 30))
    graph = FactorGraph(np.full(side.graph.size, VOTE), np.full(side.graph.size, NOISE), *side.graph[1:], TIE_NEUTRAL)
    plan = make_plan(graph, side.observed, np.array([side.focus]))
    odds = propagate(plan, graded_likelihood(z, strength, "float64"), precision=DOUBLE).log_odds()[0]
    assert len(z) > 2
    assert odds == pytest.approx(2 * strength * side.weights @ z, abs=0.03 * odds.std())


def test_trees_obey_k_and_keep_targets_and_withheld_genes_out_of_the_regulators():
    wiring = wire("R a+ F, W a+ F, M a- F, F t+ M, F t+ W, F a- A, A t+ B, A a+ C, C t- D")
    trees, gene = Trees(wiring, measured(wiring, [MRNA])), wiring.names.get_loc("F")
    found = [trees.neighbourhood(gene, k, wiring.names.isin(["F", "W"])) for k in (0, 1, np.inf)]
    assert ["".join(wiring.names[each.targets.neighbours]) for each in found] == ["M", "BM", "BDM"]
    assert found[-1].targets.signs.tolist() == [-1, 1, 1]
    assert wiring.names[found[-1].targets.between(1)].tolist() == ["A", "C"]
    assert wiring.names[found[-1].regulators.neighbours].tolist() == ["R"]
