"""The panel on which each tumour's mutations were sought, and its genes: as stated, or else as inferred."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from focalshift.columns import places_in
from focalshift.inputs.panels.inference import is_panel, is_surely_panel, on_hidden_panel
from focalshift.inputs.panels.read import Panels
from focalshift.inputs.reading import Reading, some
from focalshift.inputs.tables.cells import key

WHOLE = ("wes", "wxs", "wgs", "exome", "genome")
# Tumours that nothing labels are on a defined panel if no more of their mutated genes are off it.
STRAYS = 0.03
# One tumour contradicts its panel if most of its mutated genes, and this many, are off it.
FEWEST_OFF_PANEL = 5
USUAL_CODING_LENGTH = 1300
MOST_COMPARED = 4


@dataclass
class Definitions:
    """What the inputs say of panels. `default` is the panel of a tumour that has no label.

    `reported` are the genes of a panel study's copy-number table: on some panel, whether or not they are mutated.
    """

    genes: Panels = field(default_factory=dict)
    default: str | None = None
    reported: set[str] = field(default_factory=set)
    inferred: set[str] = field(default_factory=set)

    def named(self, label: str) -> str:
        """The panel's name as it is defined, or no name for an exome or a genome."""
        spelled = {key(name): name for name in self.genes}
        whole = key(label).removeprefix("whole").startswith(WHOLE) or key(label).endswith(WHOLE)
        return spelled.get(key(label), "" if whole else label)


def sequenced_on(
    mutations: pd.DataFrame,
    labels: pd.Series,
    names: pd.Series,
    columns: pd.DataFrame,
    genes: pd.DataFrame,
    panels: Definitions,
    reading: Reading,
) -> pd.Series:
    """The panel of each sequenced tumour. Its genes are added to `panels`.

    `labels` are the panels that the sheet gives, `names` the tumours' names in the files, and `columns` whatever else
    is known of them.
    """
    coding = mutations.effect != "noncoding"
    called = mutations[["sample", "gene"]].assign(coding=coding)[coding | mutations.site.notna()]
    called = called.assign(s=places_in(labels.index, called["sample"]), g=places_in(genes.index, called.gene))
    pairs = called[called.coding].drop_duplicates(["s", "g"])
    label = _uncontradicted(_stated(labels, panels), pairs, panels, reading)
    mutated = csr_array((np.ones(len(pairs), int), (pairs.s, pairs.g)), (len(labels), len(genes)))
    undefined = ~label.isin(panels.genes).to_numpy()
    all_on_panels = is_panel(pairs.gene[label.ne("").to_numpy()[pairs.s]])
    found = label.fillna("").to_numpy(object, copy=True)
    groups: dict[str, np.ndarray] = {}
    for name in sorted(label[undefined].unique(), key=str):
        tumours = np.flatnonzero(label.isna() if pd.isna(name) else label == name)
        found[tumours] = ""
        tumours = _on_panels(tumours, pairs, name, all_on_panels, genes)
        if pd.notna(name) and name:
            groups |= {name: tumours} if len(tumours) else {}
        elif len(tumours):
            from focalshift.inputs.panels.versions import hints, versions  # slow to import, and exomes do without

            for group in versions(mutated, tumours, hints(names, columns).to_numpy()):
                if fitting := _fitting(pairs.gene[pairs.s.isin(group)], panels.genes):
                    found[group] = fitting
                else:
                    groups[f"inferred {len(groups) + 1}"] = group
    for name, tumours in groups.items():
        found[tumours] = name
    if groups:
        _infer_genes(groups, mutated, genes.index, panels)
    _admit_strays(called.assign(panel=pd.Categorical(found)[called.s.to_numpy()]), panels, reading)
    return pd.Series(found, labels.index, dtype=str)


def _stated(labels: pd.Series, panels: Definitions) -> pd.Series:
    """Missing where nothing names a panel."""
    label = labels.astype(object).map({name: panels.named(name) for name in labels.dropna().unique()}).astype(object)
    if panels.default is None:
        return label
    named = set(label.dropna()) - {""}
    # The sheet's only panel is the one given, whatever its file is called.
    same = label.isin(named) if len(named) == 1 and not named & panels.genes.keys() else False
    return label.mask(label.isna() | same, panels.default)


def _uncontradicted(label: pd.Series, pairs: pd.DataFrame, panels: Definitions, reading: Reading) -> pd.Series:
    """Without the label of tumours whose mutations are mostly off their panel."""
    label = label.copy()
    for name in sorted(panels.genes.keys() & set(label.dropna())):
        own = pairs[(label == name).to_numpy()[pairs.s]]
        off = (~own.gene.isin(panels.genes[name])).groupby(label.index[own.s]).agg(["sum", "mean"])
        wrong = off.index[(off["mean"] > 0.5) & (off["sum"] >= FEWEST_OFF_PANEL)]
        if 2 * len(wrong) > len(off):
            wrong = label.index[label == name]
        if len(wrong):
            label[wrong] = None
            reading.repair("tumours taken off a panel that their mutations contradict", len(wrong))
            reading.warnings.append(
                f"Most mutations of {some(wrong, 10)} are in genes that are not on their panel, {name}. They are kept, "
                "and what was sequenced is inferred from them. To analyse the panel's genes alone, remove the others."
            )
    return label


def _on_panels(
    tumours: np.ndarray, pairs: pd.DataFrame, label: str | None, all_on_panels: bool, genes: pd.DataFrame
) -> np.ndarray:
    """Those of one label that are not exomes. Exomes of which only chosen genes are reported count as a panel."""
    own = pairs[pairs.s.isin(tumours)]
    if label == "":
        return tumours if is_surely_panel(own.gene) else tumours[:0]
    length = genes.reindex(columns=["coding_length"]).coding_length.fillna(USUAL_CODING_LENGTH)
    if len(own) and len(hidden := on_hidden_panel(own, length.to_numpy(float))):
        return hidden
    return tumours if all_on_panels or is_panel(own.gene) else tumours[:0]


def _fitting(mutated: pd.Series, defined: Panels) -> str | None:
    """The defined panel that leaves out the fewest of the mutations, if that is hardly any."""
    fits = [(len(mutated) - mutated.isin(genes).sum(), len(genes), name) for name, genes in defined.items()]
    return min(fits)[2] if fits and min(fits)[0] <= STRAYS * len(mutated) else None


def _infer_genes(groups: dict[str, np.ndarray], mutated: csr_array, genes: pd.Index, panels: Definitions) -> None:
    """A panel has the genes mutated on it, and those of the other panels that it could well have missed by chance."""
    from focalshift.inputs.panels.versions import missing_genes

    counts = {name: mutated[tumours].sum(axis=0) for name, tumours in groups.items()}
    total = sum(counts.values(), np.zeros(len(genes), int))
    seen = (total > 0) | genes.isin(panels.reported)
    largest = sorted(counts, key=lambda name: -counts[name].sum())[:MOST_COMPARED]
    for name, own in counts.items():
        off = np.zeros(len(genes), bool)
        if len(groups) > 1 and seen.any():
            off[seen] = missing_genes(own[seen], (total - own)[seen]).off
        # Pooled with smaller panels, the genes of the largest would seem rarely mutated, and easily missed.
        for other in (counts[each] for each in largest if each != name and len(groups) > 2 and seen.any()):
            off[seen] |= missing_genes(own[seen], other[seen]).off & (other[seen] > 0)
        panels.genes[name] = set(genes[seen & ~off].tolist())
        panels.inferred.add(name)


def _admit_strays(called: pd.DataFrame, panels: Definitions, reading: Reading) -> None:
    """A gene with a mutation was sequenced, whatever the panel's list says."""
    for name, own in called[called.panel != ""].groupby("panel", observed=True):
        strays = own.gene[~own.gene.isin(panels.genes[name])]
        panels.genes[name] = panels.genes[name] | set(strays)
        if len(strays) and name not in panels.inferred:
            reading.repair("mutated genes added to a panel that does not list them", strays.nunique())
            reading.warnings.append(
                f"The panel {name} does not list {some(strays, 10)}, in which its tumours have mutations. "
                "They are kept, and those genes are counted as sequenced in all of its tumours."
            )
