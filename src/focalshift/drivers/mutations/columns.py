"""The mutations' part of `drivers.tsv`: counts beside their background, and the tests of each kind of excess."""

import numpy as np
import pandas as pd
from scipy.special import gammainc

from focalshift.columns import typed
from focalshift.drivers.mutations import hotspots
from focalshift.drivers.mutations.catalogue import tumours_by_gene
from focalshift.drivers.mutations.events import FRAMESHIFT, INFRAME, MISSENSE, SILENT, STOP
from focalshift.drivers.mutations.fit import BlindFit
from focalshift.genome.axis import on_axis

MUTATION_COLUMNS = {
    **typed(float, "p_missense p_truncating p_hotspot"),
    **typed(int, "n_missense n_truncating n_silent"),
    **typed(float, "expected_missense expected_truncating expected_silent"),
    **typed(int, "hotspot n_hotspot n_second_hit"),
}
GROUPS = {"silent": [SILENT], "missense": [MISSENSE, INFRAME], "truncating": [STOP, FRAMESHIFT]}
# Silent mutations significantly above this multiple of the background are flagged as local hypermutation.
HYPERMUTATION, HYPERMUTATION_P = 3, 1e-3


def mutation_columns(fit: BlindFit) -> pd.DataFrame:
    """For each sequenced gene, what holds under any prior."""
    catalogue, events, null = fit.catalogue, fit.catalogue.events, fit.selection.null
    counts, table = catalogue.counts(events.counted.to_numpy()), pd.DataFrame(index=catalogue.genes.index)
    for name, classes in GROUPS.items():
        table[f"n_{name}"] = counts[:, classes].sum(axis=1)
        table[f"expected_{name}"] = null.expected[:, classes].sum(axis=1)
        if name != "silent":
            table[f"p_{name}"] = null.upper_tail(counts, classes)
    seen = fit.test.seen
    places = hotspots.Places.of(seen.g, seen.place, seen.transition)
    residues = hotspots.protein_lengths(fit.selection.coding_length)
    table["p_hotspot"] = hotspots.hotspot_p_values(places, residues, fit.selection.unevenness)
    if fit.lost is not None:
        hit = (events.c != SILENT) & (fit.lost == 1)
        table["n_second_hit"] = np.bincount(tumours_by_gene(events.g[hit], events.s[hit])[0], minlength=len(table))
    return table.assign(**_hotspots(events).reindex(range(len(table))).set_axis(table.index))


def _hotspots(events: pd.DataFrame) -> pd.DataFrame:
    """By gene number, the residue that most tumours share."""
    missense = events.loc[events.missense & events.residue.notna(), ["g", "s", "residue"]]
    missense = missense[pd.Index(on_axis(missense.g, missense.residue)).duplicated(keep=False)].drop_duplicates()
    shared = missense.groupby(["g", "residue"]).size().rename("n_hotspot").reset_index()
    shared = shared[shared.n_hotspot > 1].sort_values("n_hotspot", ascending=False, kind="stable").drop_duplicates("g")
    return shared.set_index("g").rename(columns={"residue": "hotspot"})


def cautions(fit: BlindFit, table: pd.DataFrame, doubted: pd.DataFrame) -> pd.DataFrame:
    """A column of booleans for each flag. `doubted` are the recurrent sites that no knowledge vouches for."""
    silent = table.n_silent.to_numpy()
    raised = gammainc(np.maximum(silent, 1), HYPERMUTATION * table.expected_silent.to_numpy()) < HYPERMUTATION_P
    false = doubted.g[(doubted.c != SILENT) & (doubted.recurrence > 2) & (doubted.false > 0.5)]
    flags = {
        "local hypermutation": ((silent > 2) & raised) | (fit.selection.null.clustered > 0.5),
        "microsatellite": fit.catalogue.slipped > 1,
        "doubtful site": np.isin(np.arange(len(table)), false),
    }
    return pd.DataFrame(flags, table.index)
