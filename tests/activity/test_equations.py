"""Both models against the manual's equations, summed over every state of a small pathway."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from focalshift.pathway.evidence.learned import evidence_frame
from focalshift.pathway.neighbourhood import Wiring
from focalshift.pathway.reliability import for_network

LINES = ("K a- A", "A t+ B", "A t- C", "A t+ D", "A c+ pair", "E c+ pair")
GENES = "ABCDEK"
STATES = np.array([-1, 0, 1])


def conditional(parents, noise, combine):
    """P(child | parents), for parents given as (sign, reliability)."""
    table = np.zeros((3,) * (len(parents) + 1))
    for states in itertools.product(STATES, repeat=len(parents)):
        for taking_part in itertools.product([0, 1], repeat=len(parents)):
            chance = np.prod([r if part else 1 - r for part, (_, r) in zip(taking_part, parents, strict=True)])
            offers = [s * sign for s, part, (sign, _) in zip(states, taking_part, parents, strict=True) if part]
            for expected, share in combine(offers):
                table[tuple(np.add(states, 1))] += chance * share * np.where(expected == STATES, 1 - noise, noise / 2)
    return table


def vote(tie):
    return lambda offers: tie if any(offers) and not sum(offers) else [(np.sign(sum(offers)), 1)]


def least(offers):
    return [(min(offers, default=0), 1)]


def posterior(factors, evidence, name):
    number = {}
    terms = [
        item
        for names, table in [*factors, *(([variable], likelihood) for variable, likelihood in evidence)]
        for item in (table, [number.setdefault(variable, len(number)) for variable in names])
    ]
    joint = np.einsum(*terms, [number[name]], optimize="greedy")
    return joint / joint.sum()


def standard(rows):
    return stats.zscore(rows, axis=1)


def test_the_default_model(run, make_pathway, noise):
    x = 8 + noise(GENES, 12) * np.array([[0.3], [1], [2], [0.5], [1], [3]], np.float32)
    x.loc["D"] -= 6
    measured = noise("A", 12, seed=1)
    got = run({"expression": x, "activity": measured}, make_pathway(*LINES, references=20))

    linear = (2.0**x).mean(axis=1)
    p, r = linear / (linear + 0.01 * linear.quantile(0.75)), 20.2 / 30
    z = pd.DataFrame(standard(standard(x).clip(-3.5, 3.5)), x.index, x.columns)
    signs = pd.Series({"B": 1, "C": -1, "D": 1})
    signed = z.loc[signs.index].mul(signs, axis=0)
    coherence = pd.Series({gene: signed.loc[gene].corr(signed.drop(gene).sum()) for gene in signs.index})
    responds, other = (stats.norm.pdf(coherence, mean, np.sqrt(0.12**2 + 1 / 12)) for mean in (0.3, 0))
    reliability = pd.Series(r**2 * p["A"] * 2 * responds / (responds + other), signs.index)
    np.testing.assert_allclose(got["targets"].coherence, coherence, atol=1e-5)
    np.testing.assert_allclose(got["targets"].reliability, reliability, atol=1e-5)

    split = vote([(-1, 0.5), (1, 0.5)])
    factors = [([f"{g} protein", g], conditional([(1, 1)], 0.3, split)) for g in "BCDEK"]
    factors += [(["A", f"{g} mRNA"], conditional([(signs[g], reliability[g])], 0.05, split)) for g in "BCD"]
    factors += [(["A protein", "K", "A"], conditional([(1, 1), (-1, r * p["K"] * p["A"])], 0.3, split))]
    factors += [(["A", "E", "pair"], conditional([(1, 1), (1, 1)], 0.3, least))]
    abundance = x.sub(x.mean(axis=1), axis=0).mul(p / np.sqrt(x.var(axis=1, ddof=0) + 1), axis=0)
    for tumour in x.columns[:4]:
        evidence = [(f"{g} mRNA", stats.norm.pdf(z.loc[g, tumour], 0.5 * STATES)) for g in "BCD"]
        evidence += [(f"{g} protein", stats.norm.pdf(abundance.loc[g, tumour], 0.5 * STATES)) for g in GENES]
        evidence += [("A", stats.norm.pdf(stats.zscore(measured.loc["A"], ddof=1)[x.columns == tumour], STATES))]
        for entity, level in got["activity"][tumour].items():
            down, _, up = posterior(factors, evidence, entity) / posterior(factors, [], entity)
            assert level == pytest.approx(np.log(up / down), abs=1e-4)


@pytest.mark.parametrize("control", ["tumours", "normals"])
def test_the_papers_model(run, make_pathway, noise, control):
    x, normals = noise([*GENES, "OUTSIDE"], 11), noise([*GENES, "OUTSIDE"], 3, seed=1)
    table = np.array([[0.7, 0.2, 0.1], [0.25, 0.6, 0.15], [0.05, 0.15, 0.8]])
    settings = {"model": "paper", "control": control, "evidence_tables": evidence_frame({"mRNA": table})}
    got = run({"expression": x, "normal_expression": normals}, make_pathway(*LINES), **settings)["activity"]

    centred = x.sub((x if control == "tumours" else normals).median(axis=1), axis=0)
    ratios = (stats.rankdata(centred).reshape(x.shape) - 1) / (x.size - 1)
    seen = pd.DataFrame(np.digitize(ratios, [1 / 3, 2 / 3]), x.index, x.columns)
    parents = {f"{g} mRNA": [(f"{g} genome", 1)] for g in GENES}
    parents |= {f"{g} protein": [(f"{g} mRNA", 1)] for g in GENES} | {g: [(f"{g} protein", 1)] for g in GENES}
    for child, parent, sign in ("A", "K", -1), ("B mRNA", "A", 1), ("C mRNA", "A", -1), ("D mRNA", "A", 1):
        parents[child].append((parent, sign))
    factors = [
        ([*(name for name, _ in above), child], conditional([(s, 1) for _, s in above], 0.001, vote([(-1, 1)])))
        for child, above in parents.items()
    ]
    factors += [(["A", "E", "pair"], conditional([(1, 1), (1, 1)], 0.001, least))]
    for tumour, entity in itertools.product(x.columns[:4], got.index):
        evidence = [(f"{g} mRNA", table[:, seen.loc[g, tumour]]) for g in GENES]
        after, before = posterior(factors, evidence, entity), posterior(factors, [], entity)
        gain = np.log10(after / (1 - after) * (1 - before) / before)
        assert got.loc[entity, tumour] == pytest.approx(STATES[gain.argmax()] * gain.max(), abs=1e-4)


def test_shared_targets_and_crowded_activities_count_for_less(make_pathway):
    crowd = [f"K{number} a+ A" for number in range(10)]
    pathway = make_pathway("A t+ OWN", "A t+ BOTH", "B t+ BOTH", "OFF t+ LONE", "K0 a+ B", *crowd, references=10)
    found = for_network(Wiring(pathway), pd.Series({"OFF": 0.1}))
    by_edge, r = dict(zip(pathway.edges.source + " " + pathway.edges.target, found, strict=True)), 0.51
    expected = {"A OWN": r**2, "A BOTH": r**2 / 2**0.5, "OFF LONE": r**2 / 10, "K0 B": r, "K0 A": 2 / 10}
    assert {edge: by_edge[edge] for edge in expected} == pytest.approx(expected)
