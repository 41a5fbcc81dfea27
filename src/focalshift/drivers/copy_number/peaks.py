"""Peaks of focal gain and loss. The most surprising gene's lesions are set aside, and the search goes on."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.cohort.copy_number.slices import INTERSTITIAL
from focalshift.columns import typed
from focalshift.drivers.copy_number.parameters import PEAKS
from focalshift.drivers.copy_number.permutation import Null, Tails, combined, log_tails
from focalshift.drivers.copy_number.scores import Chromosome, Scores, chromosomes
from focalshift.genome.intervals import spread

# A tumour carries a peak if its score there reaches this share of the mean of the tumours that have any.
FAINT = 0.25
SCORES = ["x", "x_deep"]
TABLE = {
    "kind": str,
    "n_tumours": int,
    **typed(float, "n_expected effective height one_break"),
    **typed(bool, "germline few_baits"),
}
MEMBERS = {**typed(int, "peak g"), **typed(float, "span variance anchored")}
HITS = {**typed(int, "member s"), **dict.fromkeys(SCORES, float)}


@dataclass(frozen=True)
class Peaks:
    """table: `kind`; `n_tumours` that hit the summit and `n_expected` by chance; the number that are `effective`,
        given how unequal their scores are; their lesions' typical `height`; the share of these that reach a telomere or
        centromere, with `one_break`; and whether most are `germline`, or span `few_baits`.
    members: `peak`, gene `g` and its `span`, the `variance` of its shortfall from the summit's score, and its
        `anchored` expectation.
    hits: `member`, tumour `s` and its SCORES in each test. nulls: of the members, one test after the other.
    """

    table: pd.DataFrame
    members: pd.DataFrame
    hits: pd.DataFrame
    nulls: list[Null]
    _tails: dict[float, Tails] = field(default_factory=dict)

    def scores(self, keep: np.ndarray | bool = True) -> np.ndarray:
        """Tests by members, from some of the hits."""
        member = self.hits.member.to_numpy()
        return np.array([np.bincount(member, self.hits[x].to_numpy() * keep, len(self.members)) for x in SCORES])

    def log_p(self, scores: np.ndarray, share: float = 1.0) -> np.ndarray:
        """Of each member's scores, if every tumour was kept with this chance."""
        if share not in self._tails:
            self._tails[share] = Tails.of(self.nulls, self.scores().ravel(), share)
        return combined(self._tails[share].log_p(scores.ravel()).reshape(scores.shape))


@dataclass(frozen=True)
class _Peak:
    row: dict[str, object]
    members: dict[str, np.ndarray]
    hits: dict[str, np.ndarray]
    nulls: list[Null]


def find_peaks(copy_number: CopyNumber) -> tuple[Peaks, pd.DataFrame]:
    """The peaks, and each measured gene's `p_gain` and `p_loss` before any lesion is set aside.

    All chromosomes give up a peak in each round, so that their p-values are computed together.
    """
    found: dict[Chromosome, list[_Peak]] = {chromosome: [] for chromosome in chromosomes(copy_number)}
    p_values, searched = {f"p_{kind}": np.ones(len(copy_number.genes)) for kind in copy_number.slices}, list(found)
    for number in range(PEAKS.most_per_chromosome):
        searched = [own for own in searched if len(found[own]) == number and own.left[own.i].any()]
        tests = [[chromosome.scores(test) for test in range(len(SCORES))] for chromosome in searched]
        for chromosome, own, log_p in zip(searched, tests, _log_p(tests), strict=True):
            if number == 0:
                p_values[f"p_{chromosome.kind}"][chromosome.rows] = np.exp(log_p)
            if log_p.min() <= np.log(PEAKS.weakest_p):
                summit = _summit(chromosome, own[0], log_p)
                x = _by_tumour(chromosome, own[0], summit)
                found[chromosome].append(_describe(chromosome, own, summit, x))
                _set_aside(chromosome, summit, x)
    return _together([peak for own in found.values() for peak in own]), pd.DataFrame(p_values, copy_number.genes.index)


def _log_p(tests: list[list[Scores]]) -> list[np.ndarray]:
    """Of the genes of each chromosome."""
    if not tests:
        return []
    in_turn = [scores for by_test in zip(*tests, strict=True) for scores in by_test]
    log_p = log_tails([scores.null for scores in in_turn], np.concatenate([scores.total for scores in in_turn]))
    return np.split(combined(log_p.reshape(len(SCORES), -1)), np.cumsum([len(own[0].total) for own in tests[:-1]]))


def _together(found: list[_Peak]) -> Peaks:
    def stacked(parts: list[dict[str, np.ndarray]], columns: dict[str, type]) -> pd.DataFrame:
        arrays = {name: [np.empty(0, kind), *(part[name] for part in parts)] for name, kind in columns.items()}
        return pd.DataFrame({name: np.concatenate(own) for name, own in arrays.items()}, copy=False)

    sizes = [len(peak.members["g"]) for peak in found]
    members = [peak.members | {"peak": np.full(sizes[n], n)} for n, peak in enumerate(found)]
    hits = [peak.hits | {"member": peak.hits["member"] + sum(sizes[:n])} for n, peak in enumerate(found)]
    table = pd.DataFrame([peak.row for peak in found], columns=list(TABLE)).astype(TABLE)
    nulls = [peak.nulls[test] for test in range(len(SCORES)) for peak in found]
    return Peaks(table, stacked(members, MEMBERS), stacked(hits, HITS), nulls)


def _summit(chromosome: Chromosome, scores: Scores, log_p: np.ndarray) -> int:
    """The most surprising gene may lie on a slope, where the expected score falls away faster."""
    best = int(log_p.argmin())
    near = _members(chromosome, scores, best, _by_tumour(chromosome, scores, best))
    near = near[log_p[near] < log_p[best] / 2]
    return int(near[(scores.total - chromosome.anchored[0])[near].argmax()])


def _members(chromosome: Chromosome, scores: Scores, summit: int, x: np.ndarray) -> np.ndarray:
    """The genes that share much of the summit's scores `x`, and have little else unless they are close neighbours."""
    shared = chromosome.by_gene(np.minimum(scores.x, x[chromosome.tumour]))
    gap = _gap(chromosome, summit, chromosome.gene_start, chromosome.gene_end)
    its_own = (gap <= PEAKS.same_peak) | ((gap < PEAKS.reach) & (shared > 0.5 * scores.total))
    return np.flatnonzero(its_own & (shared > PEAKS.least_shared * shared[summit]))


def _gap(chromosome: Chromosome, gene: int, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return np.maximum(start - chromosome.gene_end[gene], chromosome.gene_start[gene] - end)


def _by_tumour(chromosome: Chromosome, scores: Scores, gene: int) -> np.ndarray:
    runs = np.flatnonzero(chromosome.holding(gene))
    return np.bincount(chromosome.tumour[runs], scores.x[runs], chromosome.slices.s.max() + 1)


def _describe(chromosome: Chromosome, tests: list[Scores], summit: int, x: np.ndarray) -> _Peak:
    """`x` is each tumour's score at the summit."""
    scores, slices = tests[0], chromosome.slices
    genes = _members(chromosome, scores, summit, x)
    runs = np.flatnonzero((chromosome.first <= genes[-1]) & (chromosome.stop > genes[0]) & (scores.x > 0))
    run, member = spread(np.searchsorted(genes, chromosome.first[runs]), np.searchsorted(genes, chromosome.stop[runs]))
    runs = runs[run]
    hits = {name: test.x[runs] for name, test in zip(SCORES, tests, strict=True)}
    hits |= {"member": member, "s": chromosome.tumour[runs]}
    variance = np.square(x).sum() + np.bincount(member, hits["x"] * (hits["x"] - 2 * x[hits["s"]]))
    members = {
        "g": chromosome.g[genes],
        "span": chromosome.span[genes],
        "variance": np.maximum(variance, 0),
        "anchored": chromosome.anchored[0, genes],
    }
    i = chromosome.i[chromosome.holding(summit)[chromosome.run]]
    i = i[chromosome.left[i]]
    height, w, faint = np.bincount(slices.s[i], slices.height[i]), slices.weights[0, i], _faint(x)
    carriers_per_score = chromosome.run_chance[scores.x >= faint].sum() / (chromosome.run_chance * scores.x).sum()
    s, germline, few_baits = slices.s[i], slices.germline[i], slices.few_baits[i]
    inherited = _rests_on(germline, s, w, scores, summit)
    row = {
        "kind": chromosome.kind,
        "n_tumours": np.count_nonzero(x >= faint),
        "n_expected": scores.null.expected[summit] * carriers_per_score,
        "effective": x.sum() ** 2 / np.square(x).sum(),
        "height": np.square(height).sum() / height.sum(),
        "one_break": w[slices.anchor[i] != INTERSTITIAL].sum() / w.sum(),
        "germline": inherited,
        "few_baits": not inherited and _rests_on(few_baits | germline, s, w, scores, summit),
    }
    return _Peak(row, members, hits, [test.null.at(genes) for test in tests])


def _faint(x: np.ndarray) -> float:
    return FAINT * x.sum() / np.count_nonzero(x)


def _rests_on(doubtful: np.ndarray, s: np.ndarray, w: np.ndarray, scores: Scores, summit: int) -> bool:
    """Whether the doubtful among the summit's slices carry the peak, and the others would make none without them."""
    if w[~doubtful].sum() >= w.sum() / 2:
        return False
    rest = np.log1p(np.bincount(s, w * ~doubtful)).sum(keepdims=True)
    if rest[0] <= PEAKS.somatic_share * scores.total[summit]:
        return True
    return bool(log_tails([scores.null.at(np.array([summit]))], rest)[0] >= np.log(PEAKS.somatic_p))


def _set_aside(chromosome: Chromosome, summit: int, x: np.ndarray) -> None:
    """An amplicon comes in pieces, and a deletion just beside a gene can still silence it."""
    slices = chromosome.slices
    nearby = np.abs(slices.middle - chromosome.gene_middle[summit]) < PEAKS.same_amplicon
    in_amplicon = nearby & (x >= _faint(x))[slices.s]
    chromosome.left &= (_gap(chromosome, summit, slices.start, slices.end) > PEAKS.same_peak) & ~in_amplicon
