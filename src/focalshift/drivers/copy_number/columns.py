"""The `peaks` table, and copy number's part of `drivers.tsv`."""

from collections import Counter
from collections.abc import Collection
from itertools import compress, pairwise

import numpy as np
import pandas as pd

from focalshift.columns import conform, typed
from focalshift.drivers.copy_number import grounds
from focalshift.drivers.copy_number.parameters import TARGETS
from focalshift.drivers.copy_number.permutation import log_bayes_factor
from focalshift.drivers.copy_number.priors import FLAGS
from focalshift.drivers.evidence import flag_text
from focalshift.drivers.settings import SIGNIFICANT

COPY_NUMBER_COLUMNS = {
    **typed(float, "p_gain p_loss gain_frequency loss_frequency"),
    **typed(int, "n_gain n_loss n_focal_gain n_focal_loss"),
    **typed(float, "expected_amplified expected_deleted"),
    "peak": int,
    **typed(str, "peak_kind peak_leader"),
    "peak_probability": float,
    "peak_reason": str,
}
PEAK_COLUMNS = {
    "peak": int,
    **typed(str, "name kind chrom cytoband"),
    **typed(int, "start end n_tumours"),
    **typed(float, "n_expected log_bayes_factor adjusted_p"),
    "significant": bool,
    **typed(str, "targets leader"),
    "leader_probability": float,
    **typed(str, "genes flags grounds"),
}


def peak_table(members: pd.DataFrame) -> pd.DataFrame:
    """From a row for each member of a peak."""
    return conform(_peaks(_numbered(members)), PEAK_COLUMNS)


def gene_columns(members: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    """For the `measured` genes. One that is a member of several peaks is described by the likeliest."""
    members = _numbered(members)
    peaks = _peaks(members)
    order = np.argsort(-members.probability.to_numpy(), kind="stable")
    own = members.take(order[np.unique(members.g.to_numpy()[order], return_index=True)[1]])
    raised = own[list(FLAGS)].to_numpy(bool, copy=True)
    # The shape of the segments is no caution where the peak has a target all the same.
    raised[:, 2:] &= (peaks.targets == "").to_numpy(bool)[own.peak - 1, None]
    columns = {
        "peak": own.peak,
        "peak_kind": own.kind,
        "peak_leader": own.leader,
        "peak_probability": own.probability,
        "flags": flag_text(pd.DataFrame(raised, own.index, list(FLAGS))),
    }
    in_peaks = pd.DataFrame(columns).set_axis(own.g).reindex(measured.g).set_axis(measured.index)
    table = pd.concat([measured, in_peaks], axis=1)
    reasons = grounds.of_outsiders(table, peaks)
    reasons[np.searchsorted(measured.g, own.g)] = grounds.of_members(own, peaks)
    focal = np.where(table.peak_kind == "gain", table.n_focal_gain, table.n_focal_loss)
    table = table.assign(peak_reason=reasons, listed=table.peak.notna(), driven=focal / table.n_profiled)
    return table[[*COPY_NUMBER_COLUMNS, "listed", "driven", "flags"]]


def with_calls(peaks: pd.DataFrame, called: Collection[str]) -> pd.DataFrame:
    """The peaks with only the `called` genes as targets. Whether a gene is called depends on the whole ranking."""
    targets = [",".join(gene for gene in own.split(",") if gene in called) for own in peaks.targets]
    peaks = peaks.assign(targets=pd.Series(targets, peaks.index, dtype=str))
    by_itself = (peaks.adjusted_p < SIGNIFICANT) & (peaks["flags"] == "")
    return peaks.assign(significant=peaks.significant & (by_itself | (peaks.targets != "")))


def _numbered(members: pd.DataFrame) -> pd.DataFrame:
    """Peaks numbered from the strongest, each with its likeliest gene first. Those of one kind and leader are one."""
    peak, g, probability, log_p = (members[name].to_numpy() for name in ("peak", "g", "probability", "log_p"))
    order = np.lexsort((-probability, peak, log_p))
    leader = order[_first_of_own(peak[order])]
    number = pd.factorize(2 * g[leader] + (members.kind == "loss").to_numpy(bool)[leader])[0]
    strongest = order[np.unique(number, return_index=True)[1]]
    rows = np.lexsort((-probability[order], number))
    rows = rows[np.sort(np.unique(number[rows] * 2**32 + g[order[rows]], return_index=True)[1])]
    number, of_peak = number[rows], ["n_tumours", "n_expected", "log_p", "enough", "artefact"]
    shared = {name: members[name].to_numpy()[strongest[number]] for name in of_peak}
    return members.take(order[rows]).assign(peak=number + 1, leader=members.gene.array[strongest[number]], **shared)


def _first_of_own(peak: np.ndarray) -> np.ndarray:
    """For each row, the first row of its peak."""
    return np.maximum.accumulate(np.arange(len(peak)) * (peak != np.roll(peak, 1)))


def _peaks(members: pd.DataFrame) -> pd.DataFrame:
    """`adjusted_p` is Benjamini and Hochberg's, with a test for each gene and kind and one discovery for each peak."""
    peak, probability, fit = members.peak.to_numpy() - 1, members.probability.to_numpy(), members.fit.to_numpy()
    first, genes = np.flatnonzero(np.diff(peak, prepend=-1)), members.gene.to_numpy(object)
    share = probability / np.bincount(peak, probability)[peak]
    before = np.cumsum(share) - share
    credible = before - before[first][peak] < TARGETS.credible

    def listed(chosen: np.ndarray) -> list[str]:
        names, edges = genes[chosen].tolist(), np.searchsorted(peak[chosen], np.arange(len(first) + 1))
        return [",".join(names[low:high]) for low, high in pairwise(edges)]

    peaks, summit = members.take(first).reset_index(drop=True), np.lexsort((-fit, peak))[first]
    scaled = np.exp(peaks.log_p) * peaks.n_tests / peaks.log_p.rank(method="max")
    raised = np.maximum.reduceat(members[list(FLAGS)].to_numpy(bool) * fit[:, None], first)
    raised = (raised > raised.max(axis=1, keepdims=True) / 2) & peaks.artefact.to_numpy(bool)[:, None]
    targets, adjusted_p = listed(probability >= TARGETS.called), scaled[::-1].cummin().clip(upper=1)[::-1]
    peaks = peaks.assign(
        name=_names(peaks),
        start=np.minimum.reduceat(np.where(credible, members.start, np.inf), first),
        end=np.maximum.reduceat(members.end.to_numpy() * credible, first),
        log_bayes_factor=log_bayes_factor(peaks.log_p.to_numpy(float)),
        adjusted_p=adjusted_p,
        significant=((adjusted_p < SIGNIFICANT) & peaks.enough & ~peaks.artefact) | np.array(targets, bool),
        targets=targets,
        leader_probability=peaks.probability,
        genes=listed(credible),
        flags=["; ".join(compress(FLAGS, own)) for own in raised.tolist()],
        summit=genes[summit],
        best_fit=fit[summit],
    )
    return peaks.assign(grounds=grounds.of_peaks(peaks))


def _names(peaks: pd.DataFrame) -> list[str]:
    """By band and kind, with a number where those repeat."""
    names, seen = [], Counter[str]()
    for band, chrom, kind in peaks[["cytoband", "chrom", "kind"]].to_numpy(object, na_value="").tolist():
        seen[name := f"{band or chrom} {kind}"] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
