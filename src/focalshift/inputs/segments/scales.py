"""What each tumour's values are: log2 ratios, linear ratios or copies, and of which ploidy.

A column called Segment_Mean may hold any of the three, and a table that was put together from several sources
may hold them all. A neutral genome is at 0, 1 or 2, and only logs are negative.
"""

import numpy as np
import pandas as pd

from focalshift.cohort.copy_number.baseline import HIGHEST_LOG2, LEAST_BASES, MOST_COPIES, median_level
from focalshift.errors import FocalshiftError
from focalshift.inputs.reading import Reading, few, some
from focalshift.inputs.tables.distinct import categories

# Fewer segments than this show nothing of their scale.
LEAST_SEGMENTS = 20
# A list of altered segments leaves a hole around the neutral value, this many times the spacing of values beside it.
HOLE = 15
# Two sets of values are unlike if their cumulative distributions come this far apart.
UNLIKE = 0.3
ONE_MORE_COPY = np.log2(3 / 2)
# Fewer bases than this show nothing of a tumour's ploidy.
PLOIDY_BASES = 500_000_000
# Estimated copies this near to 2 are neutral, and a list of altered segments has none.
DIPLOID = 0.15
CODES_FOR_MISSING = (-99, -999, -9999)
# What fewer of the tumours show is chance.
LEAST_SHOWN, FEWEST_SHOWN = 0.2, 3
SCALE = categories(["log2", "copies", "ratio"])
NEUTRAL = {"copies": 2, "ratio": 1}


def with_scales(rows: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Believe each tumour's values over their column's name. Needs the columns `file`, `line` and `layout`."""
    coded = np.isin(rows["value"], CODES_FOR_MISSING)
    reading.repair("values such as -999 read as missing", coded.sum())
    rows = rows.assign(value=rows["value"].mask(coded))
    scale, untold = rows["scale"].copy(), (rows["scale_from"] != "program") & rows["value"].notna()
    for layout in rows["layout"][untold].unique():
        among = untold & (rows["layout"] == layout)
        group = rows if among.all() else rows[among]
        found = _scales(group)
        for other in sorted(set(found) - {group["scale"].iloc[0]}):
            reading.repair(f"tumours whose values are {other}, whatever the column's name", (found == other).sum())
            scale[among & rows["sample"].isin(found.index[found == other])] = other
    rows = rows.assign(scale=scale)
    high = (scale == "log2") & (rows["value"] > HIGHEST_LOG2)
    if high.any():
        first = rows[high].iloc[0]
        message = (
            f"{first['file']}, line {first['line']}: {first['value']:g} is too high for a log2 ratio. Correct it, or "
            "if the values are copies, name their column copy_number."
        )
        if not few(high.sum(), len(rows)):
            raise FocalshiftError(message)
        reading.repair("faulty rows or cells set aside", high.sum())
        reading.warnings.append(f"Set aside: {message}")
    return rows.assign(value=rows["value"].mask(high))


def _scales(rows: pd.DataFrame) -> pd.Series:
    """By tumour, for rows from files of one layout. One that does not show its scale has that of all the others."""
    named, value, tumour = rows["scale"].iloc[0], rows["value"], rows["sample"]
    typical, whole = median_level(rows, "value"), covered(rows) > LEAST_BASES
    negative = (value < 0).groupby(tumour).mean()
    if (absurd := whole & (typical > MOST_COPIES)).any():
        raise FocalshiftError(
            f"{rows['file'][tumour == absurd.idxmax()].iloc[0]}: the typical segment of {absurd.idxmax()!r} has the "
            f"value {typical[absurd].iloc[0]:g}, which is neither a log2 ratio nor a copy number. "
            "Check that no column is missing."
        )
    found = pd.Series(None, typical.index, dtype=object)
    if named != "log2":  # estimated copies dip below 0 now and then, but logs do so about half the time
        often = (negative > 0.2) & (value.groupby(tumour).size() >= 5) & (typical < 0.7)
        logs = (whole & (typical < 0.5)) | often | (~whole & ((value[~tumour.map(whole)] < 0).mean() > 0.2))
        return found.fillna(named).mask(logs, "log2")
    found[(negative > 0) | (whole & (typical < 0.35))] = "log2"
    # A genome at 1 is of ratios, unless most that lie there have negative values: they are then logs of copies.
    at_one = whole & (typical > 0.7) & (typical <= 1.4)
    found[at_one & (negative == 0)] = "log2" if (negative[at_one] > 0).mean() > 0.5 else "ratio"
    found[whole & (typical > 1.4)] = "copies"
    if found.eq("log2").all():
        return found
    unsigned = rows[tumour.isin(found.index[found.isna() | ((found == "ratio") & (typical == 1))])]
    found.update(_own_shapes(unsigned))
    if found.notna().all():
        return found
    rest = rows[tumour.isin(found.index[found.isna()])]
    # A log of 1 is four copies, at which gains may crowd too. So a crowd counts only where nothing is negative.
    shown = set(filter(None, [*found.dropna(), _by_shape(unsigned["value"].to_numpy(), crowds=not negative.any())]))
    if len(shown) > 1:  # a file that holds one scale vouches for its other tumours
        in_file = tumour.map(found).groupby(rows["file"].astype(object))
        vouched = in_file.first().where(in_file.nunique() == 1)
        found = found.fillna(rest["file"].astype(object).map(vouched).groupby(rest["sample"]).first())
        if found.notna().all():
            return found
    elif shown - {"log2"}:
        return found.fillna(shown.pop())
    elif rows["scale_from"].iloc[0] or _log_gains(rest, value[tumour.map(found).eq("log2")]):
        return found.fillna("log2")
    mixed = f", while other tumours have {' and '.join(sorted(shown))} values" if shown else ""
    raise FocalshiftError(
        f"{rest['file'].iloc[0]}: the scale of {some(found.index[found.isna()])} cannot be told. Part of the genome "
        f"is listed, with no negative value{mixed}. Give one scale in a file, and name its column log2, copy_ratio "
        "or copy_number."
    )


def _own_shapes(rows: pd.DataFrame) -> pd.Series:
    """The scale that each tumour's values show. A hole that few tumours have, and that others fill, is chance."""
    long = {name: own.to_numpy() for name, own in rows.groupby("sample")["value"] if len(own) >= LEAST_SEGMENTS}
    shapes = pd.Series({name: _by_shape(values, crowds=False) for name, values in long.items()}, dtype=object)
    fractional = rows["value"][rows["value"] % 1 > 0]
    for scale, neutral in NEUTRAL.items():
        rare = (shapes == scale).sum() < max(LEAST_SHOWN * len(shapes), FEWEST_SHOWN)
        if rare and fractional.between(0.97 * neutral, 1.03 * neutral).any():
            shapes = shapes[shapes != scale]
    return shapes


def _log_gains(rest: pd.DataFrame, logs: pd.Series) -> bool:
    """Whether tumours without a negative value can be lists of gains, as the logs that their column suggests.

    Beside other tumours' `logs`, they must keep to the same threshold, and be typically of one copy at most or
    resemble those tumours' gains. Otherwise they must be densest at their lowest value t, as gains above a threshold
    are, and few tumours may begin at 2^t, as ratios above that threshold would.
    """
    values = rest["value"].to_numpy()
    if len(values) < LEAST_SEGMENTS:
        return True
    if len(logs) >= LEAST_SEGMENTS and np.mean(values < 0.8 * logs.abs().min()) > LEAST_SHOWN:
        return False
    if len(gains := logs[logs > 0]) >= LEAST_SEGMENTS:
        from scipy.stats import ks_2samp  # slow to import, and seldom needed

        modest = median_level(rest.assign(sample=""), "value").iloc[0] < ONE_MORE_COPY
        if modest or ks_2samp(values, gains, method="asymp").statistic < UNLIKE:
            return True
    lowest = rest.groupby("sample")["value"].agg(["min", "size"]).query("size >= 5")["min"] / 2 ** values.min()
    if (begin_there := lowest.between(0.99, 1.15).sum()) > 1 and begin_there >= LEAST_SHOWN * len(lowest):
        return False
    density = np.histogram(values, values.min() + 0.2 * np.arange(12))[0]
    return bool(values.min() < 1 and density[0] >= 0.75 * density.max() and density[1:4].all())


def _by_shape(values: np.ndarray, *, crowds: bool) -> str | None:
    """Of values that are never negative: whole copies, or a crowd or a hole at the neutral value."""
    if len(values) < LEAST_SEGMENTS:
        return None
    if (values == values.round()).all():
        return "copies" if values.max() > 2 and np.median(values) >= 1 else None
    distinct = np.unique(values)
    for scale, neutral in NEUTRAL.items():
        at = np.searchsorted(distinct, neutral)
        steps = np.diff(distinct[max(at - 5, 0) : at + 5])
        hole = len(steps) == 9 and steps[4] > HOLE * np.delete(steps, 4).mean() and distinct[at] > 1.02 * neutral
        below, _, near, _, above = np.histogram(values / neutral, [0.75, 0.85, 0.95, 1.05, 1.15, 1.25])[0]
        # Logs of gains that were cut at a threshold crowd too, but have nothing below it.
        crowd = crowds and near > max(3 * below, 3 * above, len(values) / 4) and values.min() < 0.8 * neutral
        if (hole or (crowd and len(distinct) >= LEAST_SEGMENTS)) and neutral / 2 < np.median(values) < 2 * neutral:
            return scale
    return None


def covered(rows: pd.DataFrame) -> pd.Series:
    """The bases of each tumour that have a value."""
    return (rows["end"] - rows["start"]).where(rows["value"].notna()).groupby(rows["sample"]).sum()


def inferred_ploidy(rows: pd.DataFrame) -> pd.Series:
    """The median copies of each tumour's autosomes; 2 for one that lists only its altered segments.

    Part of a genome may be all that an assay covers. It is then mostly diploid in most tumours, which a list of
    altered segments is not, even with its copy-neutral losses of heterozygosity.
    """
    bases = covered(rows)
    diploid = covered(rows[(rows["value"] - 2).abs() < DIPLOID]).reindex(bases.index, fill_value=0)
    complete = bases > LEAST_BASES
    if (diploid / bases)[~complete & (bases > 0)].median() > 0.25:
        complete = bases > PLOIDY_BASES
    median = median_level(rows[rows["chrom"] != "X"], "value").clip(lower=1)
    return median.reindex(bases.index).where(complete).fillna(2.0)
