"""The atlas's tables, from the summaries of the cancer types."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.drivers.mutations.events import commonest_residue
from focalshift.drivers.mutations.passengers.background import covariates, regressed
from focalshift.drivers.traits import gene_traits
from focalshift.reference import atlas
from scripts.atlas.summaries import Summary

# The tumours that a residue needs in the whole atlas: in a gene that is established or has evidence, and in another.
RECURRENT, RECURRENT_ELSEWHERE = 2, 4
# An ordinary tumour's passengers by class, from which the first pass starts.
USUAL_BURDEN = (18.0, 48.0, 0.7, 5.0, 3.0)
CHANGE = ["gene", "class", "position", "ref", "alt", "residue", "ref_aa", "alt_aa"]


def by_length() -> atlas.Passengers:
    """Rates that follow coding length and, in part, gnomAD's mutable sites, which reflect the germline's signature."""
    traits = gene_traits(reference.genes("hg38"), None)
    rates = pd.DataFrame(dict.fromkeys(atlas.CLASSES, traits.coding_length))
    for name, sites in {"silent": "silent_sites", "missense": "missense_sites", "stop": "truncating_sites"}.items():
        density = np.log(traits[sites].clip(lower=0.1) / traits.coding_length)
        rates[name] *= np.exp(0.7 * (density - density.mean()).clip(-0.5, 0.7).fillna(0))
    rates = rates / rates.sum() * USUAL_BURDEN
    nothing = pd.DataFrame({"gene": pd.Series(dtype=str), "position": pd.Series(dtype=float)})
    return atlas.Passengers(rates, 20 * rates, nothing, pd.Series(dtype=float))


def tables(summaries: Mapping[str, Summary], barcodes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`barcodes` has the `sample` and `cancer_type` of every TCGA patient."""
    types = barcodes["sample"].str[5:7].groupby(barcodes.cancer_type).agg(lambda codes: ",".join(sorted(set(codes))))
    types = types.rename("source_sites").rename_axis("type").reset_index()
    for column in ("tumours", "hypermutated"):
        types[column] = [getattr(summaries.get(name), column, 0) for name in types.type]
    genes = pd.concat(
        {name: summary.genes for name, summary in summaries.items()}, names=["type", "gene"]
    ).reset_index()
    notable = genes.gene[genes.probability >= atlas.LEAST_EVIDENCE].tolist() + reference.established().index.tolist()
    events = pd.concat([summary.events.assign(type=name) for name, summary in summaries.items()], ignore_index=True)
    events = _one_numbering(events)
    evidence = genes[genes.gene.isin(notable)].drop(columns=atlas.COUNTS).round(3)
    return {
        "types": types,
        "baseline": _baseline(genes, types),
        "counts": genes.loc[genes[atlas.COUNTS].any(axis=1), ["type", "gene", "mutated", *atlas.COUNTS]],
        "genes": evidence,
        "sites": _sites(events, events.gene.isin(notable)),
        "stretches": _stretches(events[events.gene.isin(notable)]),
    }


def _baseline(genes: pd.DataFrame, types: pd.DataFrame) -> pd.DataFrame:
    """The pooled counts of each stratum, regressed on the genes' traits and neighbours, for one tumour."""
    annotation, start = reference.genes("hg38"), by_length()
    traits = gene_traits(annotation, None)
    counts = genes.groupby("gene")[atlas.COUNTS].sum().reindex(annotation.index, fill_value=0).to_numpy()
    passenger = (1 - genes.probability).groupby(genes.gene).prod().reindex(annotation.index).fillna(1).to_numpy()
    design, length = covariates(annotation, traits), traits.coding_length.to_numpy()
    tumours = types.tumours.sum() - types.hypermutated.sum(), types.hypermutated.sum()
    rates = [
        regressed(part, n * usual.to_numpy(), design, length, passenger, annotation) / n
        for part, usual, n in zip(np.hsplit(counts, 2), (start.stable, start.hypermutated), tumours, strict=True)
    ]
    # Steps of 2% are finer than the rates are known, and compress well.
    rounded = np.exp(np.round(np.log(np.hstack(rates)) / 0.02) * 0.02)
    return pd.DataFrame(rounded, annotation.index, atlas.COUNTS).reset_index()


def _one_numbering(events: pd.DataFrame) -> pd.DataFrame:
    """The pipelines annotate on different transcripts, so each base takes its commonest residue."""
    return events.assign(residue=commonest_residue(events.assign(g=pd.factorize(events.gene)[0])))


def _sites(events: pd.DataFrame, notable: pd.Series) -> pd.DataFrame:
    place = events.residue.fillna(-events.position)
    shared = events.groupby(["gene", "class", place]).gene.transform("size")
    least = np.where(notable & (events["class"] != "silent"), RECURRENT, RECURRENT_ELSEWHERE)
    kept = events[(shared >= least) & ((events["class"] != "silent") | (events.false > 0))]
    grouped = kept.groupby(["type", *CHANGE], dropna=False, as_index=False)
    return grouped.agg(tumours=("false", "size"), false=("false", "max")).round(2).sort_values([*CHANGE, "type"])


def _stretches(events: pd.DataFrame) -> pd.DataFrame:
    kept = events[((events.alt_aa != "") | (events["class"] == "inframe")) & (events.false < 0.5)].dropna(
        subset="residue"
    )
    start = ((kept.residue - 1) // atlas.STRETCH * atlas.STRETCH + 1).astype(int)
    return kept.assign(start=start).groupby(["gene", "class", "start", "type"]).size().rename("tumours").reset_index()


def compact(table: pd.DataFrame) -> pd.DataFrame:
    """In the smallest types that hold it. Positions need double precision."""
    floats = dict.fromkeys(table.select_dtypes(float).columns.difference(["position", "residue"]), np.float32)
    return table.astype(floats | dict.fromkeys(table.select_dtypes(int).columns, np.int32))
