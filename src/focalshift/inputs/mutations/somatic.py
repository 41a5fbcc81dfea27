"""Which rows are somatic calls."""

import re

import numpy as np
import pandas as pd

from focalshift.inputs.reading import Reading, some
from focalshift.inputs.tables.cells import key
from focalshift.inputs.tables.distinct import distinct, each_distinct, row_keys

FILTER_COLUMNS = [
    "filter",
    "status",
    "validation",
    "normal_vaf",
    "normal_depth",
    "in_genotype",
    "population",
    "in_any_population",
]
NOT_REJECTIONS = {
    *("pass", "", "keep", "site"),
    # MC3's flags that describe the sample or its library, and MuSE's tiers of calls.
    *("wga", "nativewgamix", "nonpreferredpair", "gapfiller", "badseq", "contest", "wgapair"),
    *("tier1", "tier2", "tier3", "tier4"),
}
# These reject anything that a survey has seen a few times, and so the hotspots of ageing blood.
BY_FREQUENCY = ("commonvariant", "commoninexac", "commoningnomad")
NOT_SOMATIC = re.compile(
    r"germline|inherited|^(wildtype|wt|(strong|likely)?loh|ref(erence)?|afdiff|absent|un(called|covered)|no(t)?call(ed)?"
    r"|notdetected|notsomatic|reject(ed)?|fail(ed)?|arte?i?fact|redacted|falsepositive|posttranscriptional.*)$"
)
REFUTED = ("invalid", "wildtype", "redacted", "germline")
# A normal with this share of its reads has inherited the variant; tumour cells in it give less.
INHERITED = 0.25
# Or it has a lesser share that is nearly the tumour's. Each takes so many reads of the variant.
TRACE, NEARLY, LEAST_READS = 0.1, 0.7, (3, 5)
# A normal read this deeply would have shown an inherited variant.
DEEP_ENOUGH = 8
# Frequencies among healthy people. Between the two, a variant may be a hotspot that their ageing blood acquired.
POLYMORPHIC, COMMON = 0.001, 0.005
# How much commoner a variant may be in one population, and the least share of reads that inheritance gives.
ANCESTRY, LEAST_INHERITED = 10, 0.3
# A tumour that loses so many rows to the surveys, and such a share, was not called against a normal.
UNMATCHED = (3, 0.05)


def passing(rows: pd.DataFrame, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """The somatic calls that no filter rejected, without FILTER_COLUMNS, and the samples that had only others."""
    faults = {
        "rows rejected by FILTER": _rejected(rows),
        "rows that are not somatic": each_distinct(
            rows["status"], lambda word: bool(NOT_SOMATIC.search(key(word))), bool
        ),
        "rows that failed validation": each_distinct(rows["validation"], lambda word: key(word) in REFUTED, bool),
        "rows without a read of the variant": rows["vaf"] == 0,
        "variants that the normal has too": _in_normal(rows),
    }
    dropped = np.zeros(len(rows), bool)
    for fault, holds in faults.items():
        reading.repair(f"{fault} dropped", (holds & ~dropped).sum())
        dropped |= holds.to_numpy(bool)
    inherited = _polymorphic(rows, ~dropped)
    reading.repair("variants that are common in healthy people dropped", inherited.sum())
    reading.facts["tumour_only"] = _unmatched(rows["sample"][~dropped], inherited[~dropped])
    dropped |= inherited
    kept = rows.drop(columns=FILTER_COLUMNS)
    kept = kept[~dropped] if dropped.any() else kept
    emptied = sorted(set(distinct(rows["sample"])) - set(distinct(kept["sample"])))
    if emptied:
        flags = rows["filter"][rows["sample"].isin(emptied)].dropna().unique()
        reasons = some(flag for listed in flags for flag in _rejections(listed)) or "not somatic"
        message = f"{reading.name}: every mutation of {some(emptied)} is filtered out ({reasons})."
        if kept.empty:
            reading.problems.append(f"{message} To keep the calls, remove that column.")
        else:
            reading.warnings.append(message)
    return kept, emptied


def _rejections(flags: str) -> list[str]:
    return [flag for flag in re.split(r"[,;|]", flags) if key(flag) not in NOT_REJECTIONS]


def _rejected(rows: pd.DataFrame) -> pd.Series:
    """Where the frequency itself is given, it decides in place of a flag for being common."""
    flagged = each_distinct(rows["filter"], lambda flags: bool(_rejections(flags)), bool)
    only_common = each_distinct(rows["filter"], lambda flags: {*map(key, _rejections(flags))} <= {*BY_FREQUENCY}, bool)
    return flagged & ~(only_common & (rows["population"] < COMMON))


def _in_normal(rows: pd.DataFrame) -> pd.Series:
    """By its reads; or by its genotype, where they are not given."""
    share = rows["normal_vaf"]
    reads = (share * rows["normal_depth"]).round().fillna(np.inf)
    inherited = (share >= INHERITED) & (reads >= LEAST_READS[0])
    alike = (share >= TRACE) & (share >= NEARLY * rows["vaf"]) & (reads >= LEAST_READS[1])
    return inherited | alike | (rows["in_genotype"].eq(True) & ~(share < INHERITED))


def _polymorphic(rows: pd.DataFrame, among: np.ndarray) -> np.ndarray:
    """Variants that healthy people have, where no normal was read to show that this patient does not.

    One that is not COMMON stays if it has too few reads to be inherited, or if far more tumours have it than
    inheritance would explain in any population.
    """
    frequency = np.fmax(rows["population"].to_numpy(float), rows["in_any_population"].to_numpy(float) / ANCESTRY)
    shown_absent = (rows["normal_depth"] >= DEEP_ENOUGH) | (rows["normal_vaf"].notna() & rows["normal_depth"].isna())
    suspect = among & (frequency >= POLYMORPHIC) & ~shown_absent.to_numpy()
    if len(doubtful := np.flatnonzero(suspect & (frequency < COMMON))):
        from scipy.special import pdtrc  # slow to import, and seldom needed

        own = rows.iloc[doubtful]
        variant = row_keys(*(own[name] for name in ("gene", "position", "alt", "protein_change")))
        carriers = own["sample"].groupby(variant).transform("nunique").to_numpy()
        chance = pdtrc(carriers - 1, 2 * ANCESTRY * frequency[doubtful] * rows["sample"].nunique())
        suspect[doubtful] = ~(own["vaf"] < LEAST_INHERITED).to_numpy() & (chance > 0.01)
    return suspect


def _unmatched(samples: pd.Series, inherited: np.ndarray) -> list[str]:
    if not inherited.any():
        return []
    lost = pd.Series(inherited).groupby(samples.to_numpy()).agg(["sum", "mean"])
    return sorted(lost.index[(lost["sum"] >= UNMATCHED[0]) & (lost["mean"] >= UNMATCHED[1])])
