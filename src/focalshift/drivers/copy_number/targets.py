"""Which gene, if any, each peak targets.

A peak has one cause: chance, an artefact, something that is no one gene, or one of its genes.
Each cause weighs its prior odds times its likelihood, in units of an average gene at the summit.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from focalshift.drivers.copy_number.parameters import KNOWLEDGE, PEAKS, TARGETS, ByKind
from focalshift.drivers.copy_number.peaks import Peaks
from focalshift.drivers.copy_number.permutation import log_bayes_factor
from focalshift.drivers.copy_number.priors import KINDS


@dataclass(frozen=True)
class Candidates:
    """What the lesions say. For each member: its `peak`, gene `g`, place in KINDS, `fit` (its likelihood over the
    summit's) and `log_p`. For each peak: the odds that it is `untargeted`, and whether it has `enough` tumours.
    """

    peak: np.ndarray
    g: np.ndarray
    kind: np.ndarray
    fit: np.ndarray
    log_p: np.ndarray
    untargeted: np.ndarray
    enough: np.ndarray

    @classmethod
    def of(cls, peaks: Peaks, n_tumours: int, keep: np.ndarray | bool = True, share: float = 1.0) -> Self:
        """From some of the hits, if every tumour was kept with the chance `share`."""
        table, members, score = peaks.table, peaks.members, peaks.scores(keep)
        peak, log_p, loss = members.peak.to_numpy(), peaks.log_p(score, share), (table.kind == "loss").to_numpy(bool)
        # Lesions from a telomere favour the genes next to it by chance alone.
        excess = np.maximum(score[0] - share * members.anchored.to_numpy(), 1e-9)
        best = _by_peak(np.maximum, excess, peak)[peak]
        off_centre = _of_kind(TARGETS.off_centre, loss) + TARGETS.one_break * table.one_break.to_numpy()
        z = (best - excess) / np.sqrt(share * members.variance.to_numpy() + (off_centre[peak] * best) ** 2)
        strength = np.maximum(log_bayes_factor(_by_peak(np.minimum, log_p, peak)), 1)
        span = _by_peak(np.maximum, members.span.to_numpy() * (excess == best), peak)
        untargeted = _of_kind(TARGETS.untargeted, loss) * (2 / table.height.to_numpy())
        untargeted *= (10 / strength) ** TARGETS.strength_power
        untargeted *= 1 + loss * (span / TARGETS.breakable_span) ** 2
        return cls(
            peak=peak,
            g=members.g.to_numpy(),
            kind=np.where(loss, KINDS.index("loss"), KINDS.index("gain"))[peak],
            fit=(excess / best) ** TARGETS.share_power * np.exp(-z),
            log_p=log_p,
            untargeted=untargeted * (1 + TARGETS.few / table.effective.to_numpy() ** 2),
            enough=(table.n_tumours.to_numpy() >= PEAKS.fewest_carriers) & (n_tumours >= PEAKS.fewest_tumours),
        )

    @property
    def peak_log_p(self) -> np.ndarray:
        return _by_peak(np.minimum, self.log_p, self.peak)

    @property
    def peak_kind(self) -> np.ndarray:
        return _by_peak(np.minimum, self.kind, self.peak)

    def total(self, of_member: np.ndarray) -> np.ndarray:
        return np.bincount(self.peak, of_member)

    def peak_chance(self, odds: float) -> np.ndarray:
        """For each peak, the weight of chance, if an average gene has these odds of being a target."""
        return np.where(self.enough, np.exp(-log_bayes_factor(self.peak_log_p)), TARGETS.too_few) / odds

    def chance(self, odds: float, weights: np.ndarray) -> np.ndarray:
        """The same for each member. One on the slope of a peak needs an excess of its own.

        Whatever else raises its weight, no gene has better than even odds before its lesions are counted.
        """
        own = self.fit * np.exp(-log_bayes_factor(self.log_p)) / odds
        return np.maximum(self.peak_chance(odds)[self.peak], own) * np.maximum(1, odds * weights / (self.fit + 1e-300))

    def no_gene(self, artefact_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each peak, the weights of an artefact at one of its members, and of a target that is no one gene."""
        artefact = _by_peak(np.maximum, self.fit * artefact_odds, self.peak)
        return artefact, self.untargeted * self.total(self.fit)

    def unexplained(self, established: np.ndarray) -> np.ndarray:
        """How much of each other member's fit no `established` one matches.

        A gene is often reported as a target only because it is altered along with the real one.
        """
        best = _by_peak(np.maximum, self.fit * established, self.peak)[self.peak]
        return np.where(
            established, 1, np.maximum(1 - best / np.maximum(self.fit, 1e-300), KNOWLEDGE.beside_established)
        )

    def log_odds(
        self, weight: np.ndarray, untargeted: np.ndarray, unselected: np.ndarray, also: np.ndarray
    ) -> np.ndarray:
        """That each member is a target: the first cause of its peak, or with chance `also` a second one.

        `untargeted` weighs selection of no one gene, and `unselected` chance and artefacts. All are by member.
        """
        rivals = np.maximum(self.total(weight)[self.peak] - weight, 0) + untargeted
        return np.log(np.maximum(weight + also * rivals, 1e-300)) - np.log((1 - also) * rivals + unselected + 1e-300)


def _of_kind(setting: ByKind, loss: np.ndarray) -> np.ndarray:
    return np.where(loss, setting.loss, setting.gain)


def _by_peak(reduction: np.ufunc, of_member: np.ndarray, peak: np.ndarray) -> np.ndarray:
    return reduction.reduceat(of_member, np.searchsorted(peak, np.arange(peak[-1] + 1 if len(peak) else 0)))
