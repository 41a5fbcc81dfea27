"""Each amplification's and deletion's probability of being a driver. One lesion is one driver."""

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.cohort.alterations import AMPLIFICATION, DELETION, KIND_OF_LESION
from focalshift.columns import places_in
from focalshift.drivers.knowledge import Knowledge
from focalshift.patients import genes
from focalshift.patients.genes import ONCOGENE, SUPPRESSOR, Ranked
from focalshift.patients.odds import Odds, probability
from focalshift.patients.parameters import CallParameters
from focalshift.patients.scores import Scores, joined

GRADES = ("shallow", "deep but broad", "deep and focal", "high and focal")
PARTICIPLE = {AMPLIFICATION: "amplified", DELETION: "deleted"}
ROLE = {AMPLIFICATION: ONCOGENE, DELETION: SUPPRESSOR}
WRONG_WAY = {AMPLIFICATION: "gain of a suppressor", DELETION: "loss of an oncogene"}


def lesion_grades(rows: pd.DataFrame, p: CallParameters) -> np.ndarray:
    """Each alteration's place in GRADES."""
    return np.select([rows.depth != "deep", rows.extent != "focal", rows.log2.abs() < p.high_log2], [0, 1, 2], 3)


def score_copy_number(
    rows: pd.DataFrame,
    kind: str,
    annotation: pd.DataFrame,
    knowledge: Knowledge | None,
    ranked: Ranked | None,
    p: CallParameters,
) -> Scores:
    """For the alterations of one kind. Only possible targets are weighed; the others are told what carried them.

    A gene is unproven if it leads a peak whose target is not sure, and is not established.
    """
    table = _genes(kind, annotation, knowledge, ranked, p)
    odds = np.tile(p.amplified_odds if kind == AMPLIFICATION else p.deleted_odds, (len(table), 1))
    if ranked is not None:
        table, odds = _in_cohort(table, odds, kind, ranked, p)
    g = places_in(annotation.index, rows.gene)
    weighed = ((table.trust >= p.least_trust) | (table.peak != "")).to_numpy()[g]
    # Rows are in order of tumour and gene, so a run of neighbours is an unbroken lesion.
    run = np.cumsum(np.diff(g, prepend=0) != 1)
    own, grade = rows.loc[weighed, ["sample", "log2", "row"]], lesion_grades(rows, p)[weighed]
    own = own.join(table.iloc[g[weighed]].reset_index(names="gene").set_axis(own.index)).assign(run=run[weighed])
    # A cohort's background already holds its tumours' burden of lesions.
    ratio = (
        1.0
        if ranked
        else _burden_ratios(rows["sample"], annotation.index.isin(reference.established().index)[g], p)[weighed]
    )
    own["probability"] = own.trust * probability(odds[g[weighed], grade] * ratio)
    own["basis"] = joined(np.array(GRADES)[grade], own.words)
    own = _one_a_lesion(own, p)
    own["unproven"] = (own.peak != "") & (own.standing != genes.ESTABLISHED)

    leaders = own[own.probability >= p.driver].sort_values("probability", kind="stable").groupby("row").gene.last()
    phrases = pd.Index(["not a known target", WRONG_WAY[kind], *("carried with " + leaders.astype(object))], dtype=str)
    leader = leaders.index.get_indexer(rows.row)
    return Scores(own, phrases, np.where(leader >= 0, leader + 2, table.wrong_way.to_numpy(int)[g]))


def _burden_ratios(samples: pd.Series, listed: np.ndarray, p: CallParameters) -> np.ndarray:
    """Lower where many `listed` genes are altered, which a panel shows as well as an array does."""
    s = pd.factorize(samples)[0]
    return np.asarray(np.maximum(np.bincount(s, listed) / p.lesion_burden, 1) ** (p.burden_power - 1))[s]


def _genes(
    kind: str, annotation: pd.DataFrame, knowledge: Knowledge | None, ranked: Ranked | None, p: CallParameters
) -> pd.DataFrame:
    """For each gene, the `trust` that it is a target. A cohort adds its `share` of a peak, and a `peak` led."""
    names = annotation.index
    standing, role = genes.standing(knowledge, kind, names), genes.roles(names, knowledge, ranked)
    fits = role.str.contains(ROLE[kind], regex=False).to_numpy(bool)
    wrong_way = ~fits & (role != "").to_numpy()
    standing = np.where(wrong_way | ((standing == genes.OTHERWISE) & ~fits), genes.UNLISTED, standing)
    band, bands = pd.factorize(annotation.cytoband, use_na_sentinel=False)
    side = pd.factorize(bands.astype("string").str.extract("([pq])")[0], use_na_sentinel=False)[0][band]
    return annotation[["chrom", "start", "end"]].assign(
        arm=pd.factorize(annotation.chrom)[0] * 3 + side,
        trust=np.array(p.amplified_trust if kind == AMPLIFICATION else p.deleted_trust)[standing],
        words=genes.described(standing, ROLE[kind]),
        wrong_way=wrong_way,
        standing=standing,
        share=0.0,
        peak="",
    )


def _in_cohort(
    table: pd.DataFrame, odds: np.ndarray, kind: str, ranked: Ranked, p: CallParameters
) -> tuple[pd.DataFrame, np.ndarray]:
    """A peak's target is trusted as far as the peak says. The gene's excess moves its odds, then each grade's."""
    name = PARTICIPLE[kind]
    drivers = ranked.drivers[["peak", "peak_kind", "peak_probability", f"expected_{name}"]].reindex(table.index)
    share = drivers.peak_probability.where(drivers.peak_kind.map(KIND_OF_LESION) == kind).fillna(0)
    table = table.assign(trust=(1 - (1 - table.trust) * (1 - share)) * ~table.wrong_way, share=share)

    seen = ranked.alterations.loc[ranked.alterations.kind == kind, ["gene", "depth", "extent", "log2"]]
    cell = places_in(table.index, seen.gene) * len(GRADES) + lesion_grades(seen, p)
    counts = pd.DataFrame(np.bincount(cell[cell >= 0], minlength=odds.size).reshape(odds.shape), table.index)
    at = np.flatnonzero((table.trust >= p.least_trust) & counts.any(axis=1))
    usual = counts[counts.any(axis=1)].groupby(table.arm).median().reindex(table.arm.iloc[at]).to_numpy(float) + 0.25
    usual, n = usual / usual.sum(axis=1, keepdims=True), counts.to_numpy(float)[at]
    others, stated = n.sum(axis=1) - ranked.own, drivers[f"expected_{name}"].to_numpy(float)[at]
    # The ranking lists the genes of every peak, so one that it leaves out has no excess.
    expected, prior = np.where(np.isnan(stated), others, stated), (usual * odds[at]).sum(axis=1)
    multiple = Odds.around(prior, p.class_spread).of_next(others, expected, p.stretch_size) / prior
    by_grade = Odds.around((odds[at] * multiple[:, None]).ravel(), p.grade_spread)
    by_grade_counts = np.maximum(n - ranked.own, 0).ravel(), (usual * expected[:, None]).ravel()
    # An arm that is rich in targets has a high background, made of their lesions. That is no case against a peak's own.
    least = odds[at] * share.to_numpy()[at, None] * np.char.endswith(GRADES, "focal")
    odds[at] = np.maximum(by_grade.of_next(*by_grade_counts, p.stretch_size).reshape(n.shape), least)

    peaks = ranked.peaks[ranked.peaks.significant & (ranked.peaks.kind.map(KIND_OF_LESION) == kind)]
    taken = drivers.peak.map(peaks.set_index("peak")["name"]).astype(object).where(share >= 0.5).iloc[at]
    totals = [
        f"in no peak {ranked.where}" if np.isnan(mean) else f"{count:.0f} {name} {ranked.where}, {mean:.1f} expected"
        for count, mean in zip(n.sum(axis=1), stated, strict=True)
    ]
    targets = [f"target of the {peak}" if isinstance(peak, str) else "" for peak in taken]
    words, led = table.words.to_numpy(object, copy=True), table.peak.to_numpy(object, copy=True)
    words[at] = joined(words[at], targets, totals)
    unsure = peaks[(peaks.targets == "") & (places_in(table.index, peaks.leader) >= 0)].drop_duplicates("leader")
    leader = table.index.get_indexer(unsure.leader)
    led[leader] = unsure["name"]
    words[leader] = [f"leads the recurrent {peak}, whose target is uncertain" for peak in led[leader]]
    return table.assign(words=words, peak=led), odds


def _one_a_lesion(rows: pd.DataFrame, p: CallParameters) -> pd.DataFrame:
    """A gene beside a likelier one in its tumour is taken to be carried with it.

    Far apart on one segment, only a gene that is no peak's target is: the cohort has told the others apart.
    """
    rows = rows.assign(strength=rows.probability.round(2), height=rows.log2.abs())
    order = rows.sort_values(["strength", "share", "standing", "height", "gene"], ascending=[False] * 4 + [True]).index
    places = rows.loc[order, ["sample", "chrom", "start", "end", "row", "run", "gene", "probability", "share"]]
    places = places.assign(rank=np.arange(len(order)), at=order)
    pairs = places.merge(places[places.probability >= 0.5], on=["sample", "chrom"], suffixes=("", "_rival"))
    gap = np.maximum(pairs.start - pairs.end_rival, pairs.start_rival - pairs.end)
    reach = np.where(pairs.run == pairs.run_rival, p.unbroken_lesion, p.same_lesion)
    together = (gap < reach) | ((pairs.row == pairs.row_rival) & (pairs.share < 0.5))
    beaten = pairs[together & (pairs.rank_rival < pairs["rank"])]
    rival = beaten.sort_values("rank_rival").groupby("at").gene_rival.first().astype(object)
    rows.loc[rival.index, "probability"] *= np.where(rows.standing[rival.index] == genes.ESTABLISHED, *p.carried)
    rows.loc[rival.index, "basis"] = "carried with " + rival
    rows.loc[rival.index, "peak"] = ""
    return rows
