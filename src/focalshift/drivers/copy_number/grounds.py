"""In a sentence, which gene a peak favours and why.

Members are rows of `CopyNumberModel`'s description, and peaks are the rows of their leaders.
"""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from focalshift.drivers.copy_number.priors import ESTABLISHED, KINDS, MECHANISMS, REPORTED

# A factor of a gene's weight is worth naming from this size.
TELLING = 1.5
# A gene outside every peak is owed a reason below this p-value.
STRIKING = 1e-3
STANDING = {
    0: "a known cancer gene of the fitting role",
    REPORTED: "a reported target of {}",
    ESTABLISHED: "an established target of {}",
}
MERITS = (
    "the lesions centre nearer to it",
    *(f"it is {text.format(mechanism)}" for mechanism in MECHANISMS for text in STANDING.values()),
    "its mutations point to it too",
    "its expression follows the lesions",
    "its constraint, expression and surroundings suit a target",
)
FACTORS = ["fit", "known", "support", "dosage", "traits"]


def of_peaks(peaks: pd.DataFrame) -> list[str]:
    """Each names its `summit`, the gene that has the `best_fit`."""
    average = np.array([[np.inf, 1, 1, 1, 1]]).T
    merits = _merits(peaks, np.arange(len(peaks)), average)
    names = ["gene", "summit", "genes", "targets", "flags", "enough", "significant", "fit", "best_fit", "probability"]
    rows = zip(*(peaks[name].tolist() for name in names), strict=True)
    return [
        _of_peak(SimpleNamespace(**dict(zip(names, row, strict=True))), own)
        for row, own in zip(rows, merits, strict=True)
    ]


def of_members(members: pd.DataFrame, peaks: pd.DataFrame) -> list[str]:
    """A leader, a target and a member of a doubtful peak get the peak's `grounds`."""
    peak = members.peak.to_numpy() - 1
    merits = _merits(peaks, peak, members[FACTORS].to_numpy(float).T)
    of_peak = peaks[["gene", "name", "targets", "flags", "enough", "grounds"]].to_numpy(object).tolist()

    def reason(gene: str, number: int, reasons: list[str]) -> str:
        leader, name, targets, flags, enough, grounds = of_peak[number]
        if gene == leader or flags or not enough or gene in targets.split(","):
            return grounds
        if not reasons:
            return f"The cohort can hardly tell {gene} from {leader}, which leads the {name}."
        return f"In the {name}, {leader} is favoured over {gene}: {_joined(reasons)}."

    return list(map(reason, members.gene.tolist(), peak.tolist(), merits))


def of_outsiders(genes: pd.DataFrame, peaks: pd.DataFrame) -> np.ndarray:
    """For genes in no peak that have a small p-value all the same, the nearest peak of that kind."""
    reasons = np.full(len(genes), "", object)
    rows = np.flatnonzero(genes.peak.isna() & (np.minimum(genes.p_gain, genes.p_loss) < STRIKING))
    if len(peaks):
        outside = genes[["p_gain", "p_loss", "k", "start"]].take(rows)
        kind = np.where(outside.p_gain <= outside.p_loss, *KINDS)
        alike = (kind[:, None] == peaks.kind.to_numpy(str)) & (outside.k.to_numpy()[:, None] == peaks.k.to_numpy())
        distance = np.where(alike, np.abs(outside.start.to_numpy()[:, None] - peaks.start.to_numpy()), np.inf)
        texts = [
            f"Its lesions reach it from stronger peaks. The nearest is the {name}, led by {leader}."
            for name, leader in zip(peaks["name"], peaks.leader, strict=True)
        ]
        reasons[rows] = np.where(alike.any(axis=1), np.array(texts, object)[distance.argmin(axis=1)], "")
    return reasons


def _of_peak(peak: SimpleNamespace, merits: list[str]) -> str:
    if not peak.enough:
        return f"{peak.gene} fits best, but so few tumours cannot show that a lesion recurs."
    if peak.flags and not peak.targets:
        return f"The lesions centre on {peak.summit}, but are likelier to be passengers: {peak.flags}."
    place = "it lies at the summit of the lesions"
    if peak.fit * TELLING <= peak.best_fit:
        place = f"it is in most of the lesions (which centre on {peak.summit})"
    reasons, probability = _joined([place, *merits]), peak.probability
    if not peak.significant:
        return f"Chance could give this many lesions somewhere in the genome. {peak.gene} leads: {reasons}."
    if not peak.targets:
        n = peak.genes.count(",") + 1
        among = f" among {n} candidates" if n > 1 else ", and may be no gene"
        return f"The target is uncertain{among}. {peak.gene} leads (probability {probability:.2f}): {reasons}."
    others = peak.targets.split(",")[1:]
    are = "are altered with it, and may be targets" if len(others) > 1 else "is altered with it, and may be a target"
    second = f" {_joined(others)} {are} too." if others else ""
    return f"{peak.gene} is favoured (probability {_short_of_one(probability)}): {reasons}.{second}"


def _merits(peaks: pd.DataFrame, peak: np.ndarray, rivals: np.ndarray) -> list[list[str]]:
    """The MERITS that raise the weight of each `peak`'s leader above a rival's. `rivals` has their FACTORS in rows."""
    least = np.array([[0, 1e-9, 1e-9, 1e-9, 1e-9]]).T
    nearer, known, *others, traits = TELLING * np.maximum(rivals, least) < peaks[FACTORS].to_numpy(float)[peak].T
    known = known & (peaks.known > peaks.traits).to_numpy()[peak]
    standing = ((peaks.kind == KINDS[1]) * len(STANDING) + peaks.standing).to_numpy(int)[peak]
    by_standing = (known & (standing == n) for n in range(len(KINDS) * len(STANDING)))
    holds = np.array([nearer, *by_standing, *others, traits & ~known])
    # Few combinations occur, and each is put into words once.
    _, first, combination = np.unique(2 ** np.arange(len(MERITS)) @ holds, return_index=True, return_inverse=True)
    texts = [[MERITS[n] for n in np.flatnonzero(holds[:, column])] for column in first]
    return [texts[n] for n in combination.tolist()]


def _short_of_one(probability: float) -> str:
    return f"{probability:.2f}" if probability < 0.995 else "over 0.99"


def _joined(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])}, and {parts[-1]}"
