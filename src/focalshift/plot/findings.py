"""What the figures, the page and the exports all read from a result: picking and counting, nothing more."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from focalshift import reference
from focalshift.cohort.alterations import FUSION, KIND_OF_LESION, MUTATION
from focalshift.cohort.cohort import TRUNCATING
from focalshift.cohort.coverage import ASSAY_OF_KIND, Assay
from focalshift.drivers.called import called
from focalshift.drivers.settings import SIGNIFICANT
from focalshift.errors import FocalshiftError, did_you_mean
from focalshift.inputs.genes.symbols import resolve_genes
from focalshift.plot.colours import ONCOPRINT
from focalshift.results.results import Results

MUTATION_CLASSES = dict.fromkeys(TRUNCATING, "truncating") | {"missense": "missense"}
VERDICTS = {"gain": "gain of function", "loss": "loss of function", "acts": "acts, direction unknown"}
VERDICTS |= {"none": "no call", "untestable": "untestable"}
OPPOSITE = {"oncogene": "loss", "suppressor": "gain"}
SOURCES = {
    "drivers": "a ranking of drivers with at least one gene: run find_drivers",
    "lesions": "gains and losses: run find_drivers with segments or copy_number",
    "arms": "gains and losses of arms: run find_drivers with segments or copy_number",
    "mutcomfocal": "the paper's scores: run find_drivers",
    "alterations": "alterations: run find_drivers",
    "agreement": "another tool's result: run find_drivers with compare",
    "shift": "tested events: run score_shift",
    "shift_impact": "SIFT, PolyPhen, MutationAssessor or Condel scores in the mutations given to score_shift",
    "shift_validation": "cross-validation: run score_shift with cross_validate",
    "shift_sweep": "a sweep over k: run score_shift with sweep",
    "activity": "inferred activity: run infer_activity",
}


class NothingToDrawError(FocalshiftError):
    """The result lacks what a figure shows."""

    def __init__(self, needs: str) -> None:
        super().__init__(f"This figure needs {needs}.")


def has(results: Results, name: str) -> bool:
    return name in results.tables and not results.tables[name].empty


def need(results: Results, name: str) -> pd.DataFrame:
    if not has(results, name):
        raise NothingToDrawError(SOURCES[name])
    return results.tables[name]


def settings_of(results: Results, analysis: str) -> dict[str, Any]:
    return results.record["analyses"].get(analysis, {}).get("settings", {})


def build_of(results: Results) -> str | None:
    return results.record["inputs"]["build"]["name"]


def significant(results: Results) -> pd.DataFrame:
    return results.drivers[results.drivers.q_value < SIGNIFICANT]


def leading(results: Results, fewest: int, most: int) -> pd.DataFrame:
    """The significant genes, with the next in rank where they are too few. Without q-values, the first `most`."""
    drivers = need(results, "drivers")
    return drivers.head(most if drivers.q_value.isna().all() else min(max(len(significant(results)), fewest), most))


def called_genes(results: Results) -> pd.DataFrame:
    """The significant genes, or the first few of a ranking that has no q-values."""
    return called(results.drivers)


def is_blind(results: Results) -> bool:
    """Whether the ranking follows the cohort alone, as every one of format 1 does."""
    return settings_of(results, "drivers").get("blind", True)


def has_calls(results: Results) -> bool:
    """Whether each alteration is called a driver or not."""
    return "call" in results.tables.get("alterations", ())


def standing(results: Results, genes: pd.DataFrame) -> pd.Series:
    """For rows of the ranking: informed if the cohort alone would miss the call, and else established or new."""
    if "known" not in genes:
        return pd.Series(None, genes.index, object)
    informed = (genes.q_value < SIGNIFICANT) & ~(genes.q_value_blind < SIGNIFICANT)
    return pd.Series(np.select([informed, ~genes.known], ["informed", "new"], "established"), genes.index)


def commonest_drivers(results: Results) -> list[str]:
    """Genes by the tumours in which they have an alteration that is called a driver."""
    tumours = Counter(gene for _, gene in driven_genes(results))
    return sorted(tumours, key=lambda gene: (-tumours[gene], gene))


def driven_genes(results: Results) -> list[tuple[str, str]]:
    """Each tumour and gene with an alteration that is called a driver."""
    if not has_calls(results):
        return []
    return altered_genes(results.alterations[["sample", "gene"]][results.alterations.call == "driver"])


def altered_genes(rows: pd.DataFrame) -> list[tuple[str, str]]:
    """Each tumour and gene of these alterations, once."""
    return list(dict.fromkeys(zip(rows["sample"].tolist(), rows.gene.tolist(), strict=True)))


def shown_peaks(results: Results) -> pd.DataFrame:
    """The significant peaks, and those with a called target. Only the default ranking has any."""
    if "drivers" not in results.tables or results.model("drivers") == "paper":
        return pd.DataFrame(columns=["name", "kind", "leader", "targets"], dtype=str)
    return results.peaks[results.peaks.significant | (results.peaks.targets != "")]


def uncertain_peaks(results: Results) -> pd.DataFrame:
    """Significant peaks whose target is uncertain. Each is a finding under its `name`."""
    peaks = shown_peaks(results)
    return peaks[peaks.targets == ""]


def sample_sheet(results: Results) -> pd.DataFrame:
    """By tumour, what the sample sheet or the study says of it."""
    samples = results.cohort_samples.set_index("sample")
    samples = samples.loc[:, ~samples.columns.str.fullmatch(r"has_\w+|purity_corrected|flag")]
    if "group_samples" in results.tables:
        groups = results.group_samples.set_index("sample")
        samples = samples.drop(columns=groups.columns, errors="ignore").join(groups)
    return samples


def assays(results: Results) -> dict[Assay, pd.Index]:
    """The tumours of each assay that was done."""
    return {assay: tumours for assay in ASSAY_OF_KIND.values() if len(tumours := results.coverage.tumours(assay))}


def chromosome_sizes(results: Results) -> pd.Series:
    """Of the chromosomes whose copy number is read, in order."""
    paper = "drivers" in results.tables and results.model("drivers") == "paper"
    return chromosome_ends(results).reindex([*reference.AUTOSOMES, *["X"] * (not paper)]).dropna().astype(np.int64)


def chromosome_ends(results: Results) -> pd.Series:
    """Of those that have genes. Without a build, each ends with its last gene."""
    ends = results.cohort_genes.groupby("chrom").end.max()
    if build := build_of(results):
        ends.update(reference.cytobands(build).groupby("chrom").end.max().astype(ends.dtype))
    return ends


def locus_of(results: Results, gene: str) -> pd.Series:
    """The gene's row of the annotation, named by its current symbol."""
    genes = results.cohort_genes.set_index("gene")
    return genes.loc[gene if gene in genes.index else resolve_genes([gene], genes.index)[0]]


def among(names: pd.Series | pd.Index, wanted: Any) -> np.ndarray:
    """As `isin`, which on Arrow's strings is slow for thousands of names."""
    return np.asarray(pc.is_in(pa.array(names, pa.large_string()), pa.array(wanted, pa.large_string())))


def domains_of(genes: Any) -> pd.DataFrame:
    domains = reference.domains()
    return domains[among(domains.gene, genes)]


def events(results: Results) -> pd.DataFrame:
    """shift.tsv with a `verdict` from VERDICTS, whether the call is `contrary` to the gene's role, and the genes that
    `moved`: the gene itself and its leading targets where they carry the call, and else those of its footprint.
    """
    shift = results.shift
    undirected = shift.get("acts", False) & ~shift.call.isin(OPPOSITE.values())
    roles = results.drivers.set_index("gene").role if "drivers" in results.tables else {}
    contrary = [call == OPPOSITE.get(roles.get(gene, "")) for gene, call in zip(shift.gene, shift.call, strict=True)]
    moved = [_moved(event) for event in shift.itertuples()] if "basis" in shift else shift.leading_targets
    return shift.assign(verdict=shift.call.mask(undirected, "acts"), contrary=np.array(contrary, bool), moved=moved)


def _moved(event: Any) -> str:
    own = f"{event.gene}{'+' if event.call == 'gain' else '-'}" if "transcript" in event.basis else ""
    return ",".join(filter(None, [own, event.leading_targets if "targets" in event.basis else event.footprint_genes]))


def lookalikes(results: Results) -> pd.DataFrame:
    """The controls that look altered, most alike first. The paper's model and format 1 have only their calls."""
    if has(results, "shift_lookalikes"):
        return results.shift_lookalikes
    rows = results.shift_samples[results.shift_samples.group == "control"].merge(results.shift[["event", "call"]])
    rows = rows[rows.call.isin(OPPOSITE.values())].sort_values("p_value", kind="stable")
    return rows[["event", "sample", "p_value"]].assign(score=rows["shift"].abs(), explained_by=rows.other_alterations)


def tested_events(results: Results) -> pd.DataFrame:
    shift = need(results, "shift")
    if (shift.call == "untestable").all():
        raise NothingToDrawError("an event that could be tested; shift.tsv gives the reason for each")
    return shift[shift.call != "untestable"]


def event_of(results: Results, name: str) -> pd.Series:
    """The event of this name, or else the gene's strongest."""
    shift = need(results, "shift")
    found = pd.concat([shift[shift.event == name], shift[shift.gene == name]])
    if found.empty:
        raise FocalshiftError(f"{name} is not among the events of shift.tsv.{did_you_mean(name, shift.event)}")
    if (event := found.iloc[0]).call == "untestable":
        raise NothingToDrawError(f"an event that could be tested. {event.event} could not: {event.reason}")
    return event


def with_states(rows: pd.DataFrame) -> pd.DataFrame:
    """Alterations, with the `assay` that found each and the `state` by which it is coloured."""
    state = (rows.extent + " " + rows.kind).mask(rows.kind == FUSION, FUSION)
    state = state.mask(rows.kind == MUTATION, _mapped(rows.effect, MUTATION_CLASSES, "other"))
    return rows.assign(assay=_mapped(rows.kind, ASSAY_OF_KIND, ""), state=state)


def _mapped(values: pd.Series, names: Mapping[str, str], otherwise: str) -> Any:
    codes, distinct = pd.factorize(values)
    return pd.Series([names.get(value, otherwise) for value in distinct], dtype=str).array.take(codes)


def alterations_of(results: Results, names: Any) -> pd.DataFrame:
    """These genes' alterations with their states, and what each is `shown_as` in an oncoprint.

    An uncertain peak's name stands for its leader's amplifications, or deletions.
    """
    every, peaks = results.alterations, uncertain_peaks(results)
    rows = with_states(every[every.gene.isin(names)])
    calls = rows.call.replace("unknown", "undecided") if has_calls(results) else rows.state
    rows = rows.assign(shown_as=calls.mask(calls == "driver", rows.state))
    if len(peaks := peaks[peaks["name"].isin(names)]):
        led = peaks[["name"]].assign(gene=peaks.leader, kind=peaks.kind.map(KIND_OF_LESION))
        led = led.merge(with_states(every[every.gene.isin(led.gene)]))
        rows = pd.concat([rows, led.assign(gene=led["name"], shown_as=led.state)[rows.columns]], ignore_index=True)
    return rows


def strongest(altered: pd.DataFrame) -> pd.DataFrame:
    """One of these for a gene, tumour and assay: a driver first, and then the most damaging class."""
    order = np.argsort(pd.Index(list(ONCOPRINT)).get_indexer(altered.shown_as), kind="stable")
    return altered.iloc[order].drop_duplicates(["gene", "sample", "assay"])


def _genes_of(results: Results, assay: Assay, names: Any) -> tuple[list[str], np.ndarray]:
    """The gene behind each name, and whether the assay bears on it: only copy number does on a peak."""
    peaks = uncertain_peaks(results)
    leaders = dict(zip(peaks["name"], peaks.leader, strict=True))
    bears = [assay == "copy_number" or name not in leaders for name in names]
    return [leaders.get(name, name) for name in names], np.array(bears, bool)


def assayed(results: Results, assay: Assay, names: Any, tumours: pd.Index) -> np.ndarray:
    """Genes and uncertain peaks by tumours, whether each was looked at."""
    genes, bears = _genes_of(results, assay, names)
    looked = results.coverage.assayed(assay, genes)
    return looked.to_numpy(bool)[:, looked.columns.get_indexer(tumours)] & bears[:, None]


def n_assayed(results: Results, assay: Assay, names: Any) -> pd.Series:
    genes, bears = _genes_of(results, assay, names)
    return pd.Series(results.coverage.n_assayed(assay, genes).to_numpy() * bears, names)


def with_variants(results: Results, mutations: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Rows of the alterations, with these columns of the mutations that they came from."""
    variants = results.cohort_mutations[columns].reset_index(drop=True)
    return mutations.join(variants.reindex(mutations.row).set_axis(mutations.index))


def overlapping(rows: pd.DataFrame, chrom: str, start: float, end: float) -> pd.DataFrame:
    near = rows[(rows.end.to_numpy() >= start) & (rows.start.to_numpy() <= end)]
    return near[near.chrom == chrom]


def n_covering(starts: Any, ends: Any, positions: Any) -> np.ndarray:
    """How many of the inclusive intervals cover each position."""
    return np.searchsorted(np.sort(starts), positions, "right") - np.searchsorted(np.sort(ends), positions, "left")


def evenly(total: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced positions among `total`."""
    return np.linspace(0, total - 1, min(total, most)).round().astype(int)


def varying_entities(results: Results, most: int) -> pd.DataFrame:
    """Entities by tumours: those whose level varies most, with the ones that their targets speak for first."""
    entities = results.activity_entities
    entities = entities[entities.deviation > 0].assign(indirect=lambda rows: rows.evidence != "targets")
    chosen = entities.sort_values(["indirect", "deviation", "entity"], ascending=[True, False, True]).entity.head(most)
    return levels_of(results, chosen)


def levels_of(results: Results, entities: Any) -> pd.DataFrame:
    """These rows of the activity, under the tumours' own names."""
    activity, samples = results.activity, results.activity_samples
    samples = samples[samples.column != ""]
    rows = activity.iloc[pd.Index(activity.iloc[:, 0]).get_indexer(entities)]
    return pd.DataFrame(rows[list(samples.column)].to_numpy(float), list(entities), list(samples["sample"]))
