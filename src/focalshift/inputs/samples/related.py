"""Tumours of one patient, told by the private mutations or breakpoints that they share."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy.sparse import csr_array, triu

from focalshift.cohort.copy_number.parameters import THRESHOLD
from focalshift.inputs.reading import some
from focalshift.inputs.tables.cells import strings
from focalshift.inputs.tables.distinct import row_keys

# A variant in more tumours than a patient gives samples is a hotspot, a polymorphism or an artefact.
MOST_SAMPLES = 30
# Of the smaller tumour's rare variants. Hypermutated tumours share many by chance, but only a few in a hundred.
LEAST_SHARE = 0.2
FEWEST_LOCI = {"mutations": 3, "breakpoints": 5}
# Fewer loci will do once this share of the tumours have shown a relative.
FEWEST_IF_EXPECTED, SAMPLED_TWICE = 2, 0.2
# The chance that two tumours' mutations of one gene are the same variant, where that is no known hotspot.
SAME_SITE = 0.02
# Log odds that are asked for beyond the log of the number of pairs.
MARGIN = 4.0
# Of the shared variants, those that no unrelated tumour has. Mutations may be hotspots; breakpoints have none.
LEAST_PRIVATE = {"mutations": 0.3, "breakpoints": 0.7}
# Of the shared variants, at least the second share are in the first share of the circle of likely relatives.
IN_TRUNK, LEAST_TRUNK = 0.7, 0.6
# No cohort of patients has this many variants in nearly every tumour.
MOST_UNIVERSAL = 20
# Tumours with this many mutations each, and under a tenth in common, are unrelated whatever their breakpoints.
TELLING_BURDEN = 5
# Names tell the patient if this many patients' tumours are named alike, and this share of such namesakes are related.
FEWEST_PATIENTS, LEAST_CONFIRMED = 3, 0.25
# Shorter segments are often noise, which a batch shares.
SHORTEST_SEGMENT = 1_000_000
# Fewer other tumours cannot show that breakpoints are private, and not those of a batch or its reference.
FEWEST_OTHERS = 3
# Two tumours, what they share, and how many.
Link = tuple[str, str, str, int]


@dataclass(frozen=True)
class Relatives:
    """The tumours of one patient, and the most `mutations` or `breakpoints` that two of them share.

    Those that only their `names` join share 0.
    """

    tumours: list[str]
    by: str
    shared: int


def find_relatives(
    mutations: pd.DataFrame | None, segments: pd.DataFrame | None, tumours: pd.Index, independent: pd.Index
) -> list[Relatives]:
    """`independent` tumours are known to be unrelated to any other."""
    links = []
    variants = None if mutations is None else _variants(mutations)
    if variants is not None:
        links += _links(variants, "mutations")
    if segments is not None:
        links += [link for link in _links(_breakpoints(segments), "breakpoints") if not _refuted(link, variants)]
    if not links:
        return []
    links += _named_alike(links, tumours)
    pairs = pd.DataFrame(links, columns=["a", "b", "by", "shared"])
    pairs = pairs[~pairs.a.isin(independent) & ~pairs.b.isin(independent)]
    ends, names = pd.factorize(pairs[["a", "b"]].to_numpy().ravel(), sort=True)
    patient = _components(ends[::2], ends[1::2], len(names))
    best = pairs.assign(patient=patient[ends[::2]]).sort_values(["shared", "by"]).groupby("patient").last()
    return [Relatives(names[patient == at].tolist(), row.by, int(row.shared)) for at, row in best.iterrows()]


def _components(first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` nodes, the lowest that these edges connect it with. SciPy's is slow to import."""
    lowest = np.arange(size)
    while (apart := lowest[first] != lowest[second]).any():
        ends = lowest[first[apart]], lowest[second[apart]]
        np.minimum.at(lowest, np.maximum(*ends), np.minimum(*ends))
        while (lowest[lowest] != lowest).any():
            lowest = lowest[lowest]
    return lowest


def in_every_tumour(mutations: pd.DataFrame, independent: pd.Index) -> str | None:
    """Why a cohort cannot be analysed, if most of it is one patient's. A batch's artefacts would look the same."""
    placed = mutations.position.notna() & ~mutations["sample"].isin(independent)
    rows = mutations.loc[placed, ["sample", "gene", "position"]]
    tumours, (base, _) = rows["sample"].nunique(), pd.factorize(row_keys(rows.gene, rows.position))
    common = np.bincount(base)[base] > max(tumours / 2, 1)
    if not common.any():
        return None
    sets = rows["sample"][common].astype(object).groupby(base[common]).agg(lambda names: tuple(sorted(names)))
    least = max(MOST_UNIVERSAL, LEAST_SHARE * len(rows) / tumours)
    if (universal := (sets.map(len) >= 0.9 * tumours).sum()) >= least:
        return (
            f"{universal:,} variants are in nearly all of the {tumours:,} tumours, so they are one patient's, or the "
            "calls hold germline variants or artefacts. Give several patients' somatic calls, or use annotate for one "
            "patient."
        )
    trunk, shared = Counter(sets).most_common(1)[0]
    if shared < least:
        return None
    return (
        f"{shared:,} variants are in the same {len(trunk):,} of the {tumours:,} tumours ({some(trunk)}). If those are "
        "one patient's, keep one; or give their `patient` in --samples, and begin their names with it. If not, remove "
        "their shared artefacts."
    )


def one_a_patient(relatives: list[Relatives], merit: pd.DataFrame) -> list[Relatives]:
    """With the tumour to keep first: the highest in the columns of `merit`, and then the first by name."""
    order = merit.sort_index().sort_values(list(merit), ascending=False, kind="stable").index
    return [replace(each, tumours=sorted(each.tumours, key=order.get_loc)) for each in relatives]


def _named_alike(links: list[Link], tumours: pd.Index) -> list[Link]:
    """Where related tumours are named as P1-A and P1-B, so are those too quiet to show it."""
    for dropped in (1, 2):
        stem = pd.Series([re.sub(rf"([-_. ][^-_. ]*){{{dropped}}}$", "", name) for name in tumours], tumours, object)
        sizes = stem.value_counts()
        alike = [stem[a] for a, b, *_ in links if stem[a] == stem[b]]
        namesakes = (sizes * (sizes - 1) // 2).sum()
        if len(set(alike)) >= FEWEST_PATIENTS and len(alike) >= LEAST_CONFIRMED * max(namesakes, len(links)):
            first = stem.index.to_series().groupby(stem).transform("first")
            return [(a, b, "names", 0) for b, a in first.items() if a != b]
    return []


def _variants(mutations: pd.DataFrame) -> pd.DataFrame:
    """A number for each variant: by its protein change where that joins files of two builds, or else by its base."""
    placed, changes = mutations.position.notna().to_numpy(), strings(mutations.protein_change)
    named = np.asarray(pc.match_substring_regex(changes, r"\d").fill_null(False))
    by_base, bases = pd.factorize(row_keys(mutations.gene, mutations.position, mutations.alt))
    by_protein, proteins = pd.factorize(row_keys(mutations.gene, pd.factorize(mutations.protein_change)[0]))
    by_protein, both = by_protein + len(bases), placed & named & (np.bincount(by_protein) > 1)[by_protein]
    same = _components(by_base[both], by_protein[both], len(bases) + len(proteins))
    variant = same[np.where(placed, by_base, by_protein)]
    return pd.DataFrame({"sample": mutations["sample"], "locus": mutations.gene, "variant": variant})[placed | named]


def _breakpoints(segments: pd.DataFrame) -> pd.DataFrame:
    """Steps in copy number. A chromosome is one locus, as the two ends of an inherited variant are one event."""
    step, long = np.diff(segments.log2), (segments.end - segments.start >= SHORTEST_SEGMENT).to_numpy()
    at = np.flatnonzero((np.abs(step) > THRESHOLD) & long[:-1] & long[1:])
    before, rows = (segments[["sample", "chrom", "start"]].iloc[each].reset_index(drop=True) for each in (at, at + 1))
    rows = rows.assign(locus=rows.chrom, variant=row_keys(rows.chrom, rows.start, step[at] > 0))
    return rows[(rows["sample"] == before["sample"]) & (rows.chrom == before.chrom)]


def _refuted(link: Link, variants: pd.DataFrame | None) -> bool:
    if variants is None:
        return False
    first, second = (set(variants.variant[variants["sample"] == name]) for name in link[:2])
    fewer = min(len(first), len(second))
    return fewer >= TELLING_BURDEN and 10 * len(first & second) < fewer


def _links(rows: pd.DataFrame, by: str) -> list[Link]:
    """The pairs of tumours that share more rare variants than unrelated ones could."""
    if rows.empty:
        return []
    s, names = pd.factorize(rows["sample"], sort=True)
    codes = s, pd.factorize(rows.variant)[0], pd.factorize(rows.locus)[0]
    least = np.log(len(names) ** 2 / 2) + MARGIN
    found = _related_pairs(_Sharing(*codes, by, FEWEST_LOCI[by]), least)
    joined = {each for a, b, _ in found for each in (a, b)}
    if len(joined) >= max(2 * FEWEST_PATIENTS, SAMPLED_TWICE * len(names)):
        # In a study of several samples a patient, a relative is to be expected, and less evidence shows it.
        quieter = _related_pairs(_Sharing(*codes, by, FEWEST_IF_EXPECTED), least - np.log(len(joined) / 2))
        found += [(a, b, shared) for a, b, shared in quieter if not {a, b} <= joined]
    return [(names[a], names[b], by, int(shared)) for a, b, shared in found]


def _related_pairs(sharing: "_Sharing", least: float) -> list[tuple[int, int, int]]:
    """Two tumours whose log likelihood ratio is over `least`, and the number of variants that they share."""
    pairs = triu(sharing.likely, format="coo")
    beyond_chance = [
        (a, b, shared)
        for a, b, shared in zip(pairs.row, pairs.col, pairs.data, strict=True)
        if sharing.log_ratio(a, b) > least
    ]
    # One pair with a trunk vouches for the further relatives of its two tumours.
    rooted = {each for a, b, _ in beyond_chance if sharing.has_trunk(a, b) for each in (a, b)}
    return [(a, b, shared) for a, b, shared in beyond_chance if a in rooted or b in rooted]


class _Sharing:
    """The rare variants of each tumour, and the pairs of tumours that are `likely` enough to be tested."""

    def __init__(self, tumour: np.ndarray, variant: np.ndarray, locus: np.ndarray, by: str, fewest: int) -> None:
        carried = (csr_array((np.ones(len(tumour)), (tumour, variant))) > 0).astype(np.int32)
        rare = np.flatnonzero(carried.sum(axis=0) <= MOST_SAMPLES)
        self.by, self.fewest, self.carried = by, fewest, carried[:, rare]
        self.carriers, self.sizes = self.carried.sum(axis=0), self.carried.sum(axis=1)
        self.locus = locus[np.unique(variant, return_index=True)[1]][rare]
        self.at_locus = (csr_array((np.ones(len(tumour)), (locus, tumour))) > 0).sum(axis=1)
        self.shared = self.carried @ self.carried.T
        pairs = self.shared.tocoo()
        least = np.maximum(fewest, LEAST_SHARE * np.minimum(self.sizes[pairs.row], self.sizes[pairs.col]))
        kept = (pairs.data >= least) & (pairs.row != pairs.col)
        self.likely = csr_array((pairs.data[kept], (pairs.row[kept], pairs.col[kept])), pairs.shape)
        # One of each likely pair is left out, or relatives would pass for a cohort in which everything recurs.
        counted = np.ones(len(self.sizes), np.int32)
        counted[pairs.col[kept & (pairs.row < pairs.col)]] = 0
        seen = np.bincount(counted @ self.carried, minlength=3)
        self.recurs = max(2 * seen[2] / max(seen[1], 1), SAME_SITE)

    def log_ratio(self, a: int, b: int) -> float:
        """The log likelihood ratio that two tumours are related.

        If they are, each rare variant of the smaller is in the other with a probability t. If not, it is there with
        its frequency p outside their circle of likely relatives. Each locus with a shared variant adds log(t / p), and
        each without adds log(1 - t). p has a floor: the Good-Turing chance that a variant seen once is seen again,
        which germline leaks and artefacts raise.
        """
        n, circle = len(self.sizes), self._circle(a, b)
        if len(circle) > min(MOST_SAMPLES, n / 2) or self._is_mixture(a, b):
            return -np.inf
        if self.by == "breakpoints" and n - len(circle) < FEWEST_OTHERS:
            return -np.inf
        common, inside = self._common(a, b, circle)
        outside, locus = self.carriers[common] - inside, self.locus[common]
        floor = np.maximum(self.recurs, SAME_SITE * (self.at_locus[locus] - inside) * (self.by == "mutations"))
        p = pd.Series((outside + floor) / (n - len(circle) + 1)).groupby(locus).min().to_numpy()
        if len(p) < self.fewest or np.mean(outside == 0) < LEAST_PRIVATE[self.by]:
            return -np.inf
        t = len(common) / (min(self.sizes[a], self.sizes[b]) + 1)
        return float(np.log(t / p).sum() + len(p) * (1 - t) / t * np.log1p(-t))

    def has_trunk(self, a: int, b: int) -> bool:
        """Tumours without a normal, or of one bad batch, also share many variants, but other ones in each pair."""
        circle = self._circle(a, b)
        return bool(np.mean(self._common(a, b, circle)[1] >= IN_TRUNK * len(circle)) >= LEAST_TRUNK)

    def _circle(self, a: int, b: int) -> np.ndarray:
        return np.union1d(np.intersect1d(_row(self.likely, a), _row(self.likely, b)), [a, b])

    def _common(self, a: int, b: int, circle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The variants of both tumours, and the carriers of each in the circle."""
        common = np.intersect1d(_row(self.carried, a), _row(self.carried, b), assume_unique=True)
        return common, np.sum(
            [np.isin(common, _row(self.carried, each), assume_unique=True) for each in circle], axis=0
        )

    def _is_mixture(self, a: int, b: int) -> bool:
        """A contaminated sample shares variants with several tumours that share none with each other."""
        for hub, other in ((a, b), (b, a)):
            partners = np.setdiff1d(_row(self.likely, hub), [other])
            if len(partners) > 1 and np.isin(partners, _row(self.shared, other)).mean() < 0.5:
                return True
        return False


def _row(matrix: csr_array, at: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[at] : matrix.indptr[at + 1]]
