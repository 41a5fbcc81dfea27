"""What a ranked cohort adds to the atlas's odds of a mutation.

If the gene drives the cohort, its excess sets the level of the odds and the atlas only their shape, which the cohort's
own recurrent places then bend. If not, the atlas's odds stand, lowered by how few drivers the cohort shows.
"""

import numpy as np
import pandas as pd

from focalshift.patients.genes import Ranked
from focalshift.patients.mutations.places import Tally
from focalshift.patients.mutations.pooled import INFRAME, MISSENSE, TRUNCATING
from focalshift.patients.mutations.tumours import mean_burden_ratio
from focalshift.patients.odds import Odds, probability
from focalshift.patients.parameters import CallParameters
from focalshift.patients.scores import counted, joined

ROUNDS = 12
GROUPS = (MISSENSE, TRUNCATING)


def in_cohort(
    variants: pd.DataFrame, evidence: pd.DataFrame, genes: pd.Index, ranked: Ranked, p: CallParameters
) -> tuple[pd.Series, np.ndarray]:
    """The probability of each of the `variants`, and the words for it. `evidence` is the cohort's mutations."""
    assert ranked.mutations is not None
    drivers = ranked.drivers.reindex(genes)
    # A gene's missense and in-frame mutations are one group, and its truncating ones another.
    n, expected = (drivers[[f"{what}_{name}" for name in GROUPS]].to_numpy(float).ravel() for what in ("n", "expected"))
    tested, expected = np.isfinite(expected), np.nan_to_num(expected).clip(min=1e-4)
    # In units of passengers in the atlas's tumours, for which the odds are stated.
    expected *= mean_burden_ratio(ranked.mutations, p)
    usual = np.repeat(np.maximum(p.usual_share * drivers.n_assayed.fillna(0).to_numpy(float), 1), len(GROUPS))
    variants, evidence = (_grouped(rows, expected, usual, p) for rows in (variants, evidence))
    evidence = evidence[~evidence.established].sort_values("shape", ascending=False, kind="stable")
    evidence = evidence.drop_duplicates(["group", "class", "sample"])
    own = variants.index.isin(evidence.index) & ranked.own

    def levels(shape: str, prior: str) -> np.ndarray:
        total, each = _drivers_seen(evidence, shape, prior, p)
        others = total.reindex(variants.group).fillna(0).to_numpy() - own * each.reindex(variants.index).fillna(0)
        return _level(variants, others.to_numpy(), prior, p)

    selected, at_place = _bent(variants, levels("shape", "usual") * variants["shape"].to_numpy(), evidence, own, p)
    lowered = np.minimum(levels("known_shape", "known") * variants.known_shape, variants.odds)
    fixed = variants.established | ~tested[variants.group]
    drives = drivers.mutation_probability.fillna(0).to_numpy(float)[variants.g] * ~fixed
    otherwise = variants.trust * probability(np.where(fixed, variants.odds, lowered) * variants.ratio)
    chance = drives * probability(selected * variants.ratio.to_numpy()) + (1 - drives) * otherwise

    plain = drivers[[f"expected_{name}" for name in GROUPS]].to_numpy(float).ravel()
    totals = [
        f"{count:.0f} {GROUPS[at % len(GROUPS)]} {ranked.where}, {max(mean, 0.01):.{1 if mean >= 0.1 else 2}f} expected"
        for at, (count, mean) in enumerate(zip(n, plain, strict=True))
    ]
    there = counted(f"this place in {{}} tumours {ranked.where}", at_place + own, least=2)
    return chance, joined(there, np.where(fixed | (at_place > 1), "", np.array(totals, object)[variants.group]))


def _grouped(rows: pd.DataFrame, expected: np.ndarray, usual: np.ndarray, p: CallParameters) -> pd.DataFrame:
    """With each row's `group` and `site`, its group's `expected` passengers, and two accounts of its drivers.

    By the atlas they are `known` in number, and a row has `known_shape` times the group's mean odds. If the gene
    drives the cohort they are `usual`, and in part where the atlas would not put them: that is `shape`.
    """
    group = len(GROUPS) * rows.g + (rows["class"] == TRUNCATING)
    mean, flat = rows.class_odds, 1 - rows.trust * (1 - p.unforeseen)
    stretch = np.where(rows["class"] == INFRAME, -1 - rows.place // (2 * p.stretch), rows.place)
    return rows.assign(
        group=group,
        site=pd.Series(stretch, rows.index).groupby([group, stretch]).ngroup().fillna(-1 - rows.index.to_series()),
        expected=expected[group],
        known=expected[group] * mean,
        known_shape=rows.odds / mean,
        usual=np.maximum(expected[group] * mean * rows.trust, usual[group]),
        shape=flat + (1 - flat) * rows.odds / mean,
    )


def _level(rows: pd.DataFrame, others: np.ndarray, prior: str, p: CallParameters) -> np.ndarray:
    """A group's mean odds, from a gamma prior on its drivers: (w + other drivers seen) / (1 + w / prior) / expected."""
    return np.asarray((p.level_weight + others) / (1 + p.level_weight / rows[prior]) / rows.expected)


def _drivers_seen(evidence: pd.DataFrame, shape: str, prior: str, p: CallParameters) -> tuple[pd.Series, pd.Series]:
    """The drivers of each group, and each row's part of them: the level and the probabilities are found in turn.

    A site gives no more than `most_from_site`, or a hotspot would make drivers of all the gene's other mutations.
    """
    site, (group, groups) = pd.factorize(evidence.site)[0], pd.factorize(evidence.group)
    each, odds = np.ones(len(evidence)), (evidence[shape] * evidence.ratio).to_numpy()
    for _ in range(ROUNDS):
        chance = probability(odds * _level(evidence, np.bincount(group, each)[group] - each, prior, p))
        each = chance * np.minimum(1, p.most_from_site / (np.bincount(site, chance)[site] + 1e-12))
    return pd.Series(np.bincount(group, each), groups), pd.Series(each, evidence.index)


def _bent(
    variants: pd.DataFrame, odds: np.ndarray, evidence: pd.DataFrame, own: np.ndarray, p: CallParameters
) -> tuple[np.ndarray, np.ndarray]:
    """The odds given the other tumours around and at each place, and the number at it. Truncations are left alone."""
    odds, at_place = odds.copy(), np.zeros(len(odds))
    for name, reach, share in ((MISSENSE, 0, 1.0), (INFRAME, p.stretch, p.inframe_share)):
        at = np.flatnonzero((variants["class"] == name) & variants.place.notna())
        rows, seen = variants.iloc[at], evidence[evidence["class"] == name]
        g, place, tally = rows.g.to_numpy(), rows.place.to_numpy(), Tally(seen.g.to_numpy(), seen.place.to_numpy())
        rate = share * (rows.expected / rows.length * rows.mutability).to_numpy()
        there = tally.near(g, place, reach)
        at_place[at] = there - own[at]
        if name == MISSENSE:
            around = np.minimum(tally.near(g, place, p.neighbours) - there, 2 * p.neighbours)
            # The neighbours' odds are not known here, so only a count above the background says anything.
            prior = Odds.around(odds[at], p.cohort_spreads[0])
            beside = prior.of_next(around, 2 * p.neighbours * rate / rows.mutability.to_numpy(), p.stretch_size)
            odds[at] = np.where(around > 0, np.maximum(beside, odds[at]), odds[at])
        odds[at] = Odds.around(odds[at], p.cohort_spreads[1]).of_next(
            at_place[at], rate * (2 * reach + 1), p.residue_size
        )
    return odds, at_place
