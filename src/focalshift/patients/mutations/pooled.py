"""What the atlas's tumours, of all types together, say of a mutation."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.columns import places_in
from focalshift.drivers.traits import TYPICAL_CODING_LENGTH
from focalshift.patients.mutations.places import GENE_SPAN, Tally
from focalshift.patients.odds import Odds
from focalshift.patients.parameters import CallParameters
from focalshift.reference import atlas

CLASSES = MISSENSE, INFRAME, TRUNCATING = ("missense", "inframe", "truncating")
# The window that stands for a domain outside any, in residues either side at most.
NO_DOMAIN = 60
# The residues that stand for a whole protein.
SAMPLED = 50


@cache
def substitutions() -> pd.DataFrame:
    """By `ref_aa` and `alt_aa`: a change's passenger `rate`, as a share of the average residue's, and the multiple of
    its residue's odds in an `oncogene` and in a `suppressor`. An empty `alt_aa` stands for all changes of `ref_aa`.
    """
    table = pd.read_csv(reference.DATA / "substitutions.tsv", sep="\t", keep_default_na=False)
    return table.set_index(["ref_aa", "alt_aa"])


@dataclass(frozen=True)
class Pooled:
    """Counts of tumours in some genes, which are numbered by their place in `genes`.

    `genes` has each one's `length` in residues, and for each of CLASSES its tumours and those `expected_`.
    """

    genes: pd.DataFrame
    sites: pd.DataFrame
    missense: Tally
    damped: Tally
    inframe: Tally
    domains: pd.DataFrame
    p: CallParameters

    @classmethod
    def of(cls, names: pd.Index, left_out: tuple[str, ...], p: CallParameters) -> Self:
        def own(table: pd.DataFrame) -> pd.DataFrame:
            g = places_in(names, table.gene)
            return table[g >= 0].astype({"gene": str}).assign(g=g[g >= 0])

        genes = own(atlas.genes(left_out)).drop(columns="type").groupby("gene").sum().reindex(names, fill_value=0)
        genes = genes.astype(float).assign(
            truncating=genes.stop + genes.frameshift,
            expected_truncating=genes.expected_stop + genes.expected_frameshift,
            length=reference.genes("hg38").coding_length.reindex(names).fillna(TYPICAL_CODING_LENGTH) / 3,
        )
        sites, stretches = own(atlas.sites(left_out)), own(atlas.stretches(left_out))
        sites = sites[sites.false <= p.false_site].astype(
            dict.fromkeys(["class", "ref", "alt", "ref_aa", "alt_aa"], str)
        )
        changes = ["gene", "g", "class", "position", "ref", "alt", "residue", "ref_aa", "alt_aa"]
        sites = sites.groupby(changes, dropna=False, as_index=False).tumours.sum()
        g, residue, count = _by_residue(sites, stretches, MISSENSE)
        domains = own(reference.domains())
        domains = domains.assign(key=domains.g * GENE_SPAN + domains.start).sort_values(["key", "end"])
        tallies = Tally(g, residue, count), Tally(g, residue, p.damping * np.log1p(count / p.damping))
        return cls(genes, sites, *tallies, Tally(*_by_residue(sites, stretches, INFRAME)), domains, p)

    def class_odds(self, suppressor: np.ndarray) -> pd.DataFrame:
        """Genes by CLASSES: the odds of a mutation anywhere in the gene."""
        odds = self._odds_of
        missense = odds(MISSENSE, np.full(len(self.genes), self.p.missense_odds))
        truncating = odds(TRUNCATING, np.where(suppressor, *self.p.truncating_odds))
        found = {MISSENSE: missense, INFRAME: odds(INFRAME, self.p.inframe_multiple * missense), TRUNCATING: truncating}
        return pd.DataFrame(found, self.genes.index)

    def _odds_of(self, name: str, prior: np.ndarray) -> np.ndarray:
        counts = self.genes[name].to_numpy(float), self.genes[f"expected_{name}"].to_numpy(float)
        return Odds.around(prior, self.p.class_spread).of_next(*counts, self.p.gene_size)

    def surroundings(self, g: np.ndarray, residue: np.ndarray) -> np.ndarray:
        """The terms of `residue_weights`. Each surrounding's log excess leaves the residue itself out, and is shrunk
        towards that of the next wider: ratio = (tumours + w) / (expected + w / wider ratio).
        """
        p, length = self.p, self.genes.length.to_numpy()[g]
        rate, own = self.genes.expected_missense.to_numpy()[g] / length, self.damped.near(g, residue)
        weight, placed = p.surrounding_weight, np.isfinite(residue)
        ratio = (self.damped.between(g, 0, GENE_SPAN / 2) - own + weight) / (
            rate * length + weight / (1 + p.missense_odds)
        )
        in_domain, start, end = self.domain_of(g, residue)
        windows = [
            (start, end),
            (residue - p.region, residue + p.region),
            (residue - p.neighbours, residue + p.neighbours),
        ]
        ratios = [ratio]
        for first, last in windows:
            width = np.where(placed, np.maximum(np.minimum(last, length) - np.maximum(first, 1), 1), p.region)
            # A base that cannot be placed lies far from every recurrent site, so its surroundings show no excess.
            count = np.where(placed, self.damped.between(g, first, last) - own, rate * width)
            ratios.append((count + weight) / (rate * width + weight / ratios[-1]))
        least = np.array(p.least_excess)[:, None]
        excess = least * (np.logaddexp(0, (np.array(ratios) - 1) / least) + 0.2)
        return np.column_stack([np.ones(len(g)), *np.log(excess), in_domain])

    def domain_of(self, g: np.ndarray, residue: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Whether each residue is in a domain, and that domain's ends; outside any, the ends of the part between."""
        at = np.searchsorted(self.domains.key, g * GENE_SPAN + residue, side="right")
        gene, start, end = (np.append(self.domains[name].to_numpy(float), np.nan) for name in ("g", "start", "end"))
        end_before, next_start = (
            np.where(gene[at - 1] == g, end[at - 1], np.nan),
            np.where(gene[at] == g, start[at], np.nan),
        )
        inside = end_before >= residue
        first = np.where(inside, start[at - 1], np.fmax(end_before + 1, residue - NO_DOMAIN))
        return inside, first, np.where(inside, end_before, np.fmin(next_start - 1, residue + NO_DOMAIN))

    def residue_odds(self, g: np.ndarray, residue: np.ndarray, suppressor: np.ndarray) -> np.ndarray:
        """Before the residue's own count is looked at.

        Chance leaves a small excess in many windows, so the mean over a protein is held to the whole gene's odds.
        """
        genes, first, which = np.unique(g, return_index=True, return_inverse=True)
        evenly = np.ceil(self.genes.length.to_numpy()[genes, None] * (np.arange(SAMPLED) + 0.5) / SAMPLED)
        across = self._foreseen(np.repeat(genes, SAMPLED), evenly.ravel(), np.repeat(suppressor[first], SAMPLED))
        whole = self._odds_of(MISSENSE, np.full(len(self.genes), self.p.missense_odds))[genes]
        held = np.minimum(whole / across.reshape(-1, SAMPLED).mean(axis=1), 1)
        return np.asarray(self._foreseen(g, residue, suppressor) * held[which])

    def _foreseen(self, g: np.ndarray, residue: np.ndarray, suppressor: np.ndarray) -> np.ndarray:
        weights = np.array(self.p.residue_weights)[suppressor.astype(int)]
        return np.asarray(np.exp((self.surroundings(g, residue) * weights).sum(axis=1)))

    def missense_counts(self, variants: pd.DataFrame) -> pd.DataFrame:
        """Tumours and expected passengers with each variant's `change`, and with the `others` of its residue.

        Where the change is not known, it stands for all of them. Each has the `ratio` of its odds to the residue's.
        """
        g, residue, table = variants.g.to_numpy(), variants.residue.to_numpy(float), substitutions()
        whole = table.reindex(pd.MultiIndex.from_arrays([variants.ref_aa, [""] * len(g)])).fillna(1.0)
        change = table.reindex(pd.MultiIndex.from_arrays([variants.ref_aa, variants.alt_aa])).fillna(1.0)
        ratio, mean = (np.where(variants.suppressor, each.suppressor, each.oncogene) for each in (change, whole))
        share, at_residue = change.rate.to_numpy() / whole.rate.to_numpy(), self.missense.near(g, residue)
        keys = ["g", "residue", "alt_aa"]
        listed = self.sites[self.sites["class"] == MISSENSE].astype({"residue": float})
        same = listed.groupby(keys).tumours.sum().reindex(pd.MultiIndex.from_frame(variants[keys])).fillna(0)
        is_listed = Tally(listed.g.to_numpy(), listed.residue.to_numpy()).near(g, residue) > 0
        same = np.where(is_listed & (variants.alt_aa != ""), same, share * at_residue)
        rate = (self.genes.expected_missense / self.genes.length).to_numpy()[g] * whole.rate.to_numpy()
        rate = rate * np.isfinite(residue)
        rest = np.maximum(1 - share, 1e-6)
        return pd.DataFrame(
            {
                "change": same,
                "expected_change": rate * share,
                "ratio_change": ratio,
                "others": np.maximum(at_residue - same, 0),
                "expected_others": rate * (1 - share),
                "ratio_others": np.where(share < 1, np.maximum(mean - share * ratio, 1e-6) / rest, mean),
                "listed": is_listed,
            },
            variants.index,
        )

    def missense_odds(self, variants: pd.DataFrame, counts: pd.DataFrame) -> np.ndarray:
        """From the surroundings, then the residue's other changes, then the change itself."""
        role = variants.suppressor.to_numpy(int)
        prior = self.residue_odds(variants.g.to_numpy(), variants.residue.to_numpy(float), role)
        return self._given_counts(prior, role, counts)

    def site_odds(self, counts: pd.DataFrame) -> np.ndarray:
        """From the residue and the change alone, as if nothing were known of the gene or the surroundings."""
        return self._given_counts(np.full(len(counts), self.p.missense_odds), np.zeros(len(counts), int), counts)

    def _given_counts(self, prior: np.ndarray, role: np.ndarray, counts: pd.DataFrame) -> np.ndarray:
        p, n = self.p, {name: counts[name].to_numpy() for name in counts}
        residue = Odds.around(prior * n["ratio_others"], np.array(p.residue_spread)[role])
        residue = residue.given(n["others"], n["expected_others"], p.residue_size)
        change = residue.of_part(n["ratio_change"] / n["ratio_others"], np.array(p.change_spread)[role])
        return change.of_next(n["change"], n["expected_change"], p.change_size)

    def inframe_odds(self, variants: pd.DataFrame, class_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The odds, and the tumours with an in-frame indel in the stretch.

        Before that count, an indel is taken to do what missense mutations around it do, or what the gene's indels do.
        """
        p, g, residue = self.p, variants.g.to_numpy(), variants.residue.to_numpy(float)
        around = p.inframe_multiple * self.residue_odds(g, residue, variants.suppressor.to_numpy())
        expected = (self.genes.expected_inframe / self.genes.length).to_numpy()[g] * (2 * p.stretch + 1)
        count, prior = (
            self.inframe.near(g, residue, p.stretch),
            Odds.around(np.sqrt(around * class_odds), p.stretch_spread),
        )
        return prior.of_next(count, expected * np.isfinite(residue), p.stretch_size), count


def _by_residue(sites: pd.DataFrame, stretches: pd.DataFrame, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Gene, residue and tumours. The atlas lists residues that recur; the rest of a stretch is shared by the others."""
    listed = sites[sites["class"] == name].astype({"residue": float}).groupby(["g", "residue"]).tumours.sum()
    totals = stretches[stretches["class"] == name].groupby(["g", "start"], as_index=False).tumours.sum()
    g = np.repeat(totals.g.to_numpy(), atlas.STRETCH)
    residue = (totals.start.to_numpy(float)[:, None] + np.arange(atlas.STRETCH)).ravel()
    own = listed.reindex(pd.MultiIndex.from_arrays([g, residue])).to_numpy(float).reshape(-1, atlas.STRETCH)
    lone = np.maximum(totals.tumours.to_numpy() - np.nansum(own, axis=1), 0) / np.maximum(np.isnan(own).sum(axis=1), 1)
    unlisted, rows = np.isnan(own).ravel(), listed.reset_index()
    shared = np.repeat(lone, atlas.STRETCH)[unlisted]
    return np.append(rows.g, g[unlisted]), np.append(rows.residue, residue[unlisted]), np.append(rows.tumours, shared)
