"""The default model: graded evidence on PARADIGM's graph, with edges that may fail."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from focalshift.activity import scores
from focalshift.activity.measurements import LEVEL_OF, Measurements
from focalshift.activity.model import ActivityFit, ActivityModel, Layer, without_evidence
from focalshift.activity.reliability import weighed_edges
from focalshift.inference.beliefs import Beliefs
from focalshift.inference.evidence import Graded
from focalshift.inference.graph import TIE_SPLIT
from focalshift.pathway.evidence.expression import learn_adjustment
from focalshift.pathway.evidence.platform import stored
from focalshift.pathway.evidence.ranks import z_scores
from focalshift.pathway.load import load_pathway
from focalshift.pathway.model import Pathway
from focalshift.pathway.neighbourhood import Wiring
from focalshift.pathway.reliability import citations, for_network
from focalshift.pathway.translate import translate

# The chance that a variable defies its parents. Activity often does, since the pathway knows of no mutation.
MRNA_NOISE = 0.05
NOISE = 0.3
# How many deviations a measurement moves when its variable is up.
STRENGTH = 0.5
DIRECT_STRENGTH = 1.0
STORED = "activity_model"  # how the names of the learned tables begin


def fit_default(data: Measurements, pathway: Pathway, testing: bool, threads: int) -> ActivityFit:
    """Edges are weighed by the literature, and those into measured targets by this cohort too."""
    wiring, present = Wiring(pathway), scores.presence(data, threads)
    expected, scales = for_network(wiring, present), scores.abundance_scales(data, present)
    responses, departures, learned = _responses(data, threads)
    if not testing:  # only the shuffles need the genes outside the pathway
        inside = pathway.proteins.get_indexer(responses.index) >= 0
        responses, departures = responses[inside], departures[inside]
    edges = weighed_edges(wiring, expected, responses)
    if data.controls:
        responses = responses.add(departures, axis=0)
    in_pathway = scales[pathway.proteins.get_indexer(scales["gene"]) >= 0].reset_index(drop=True)
    if learned:
        learned[f"{STORED}_abundance"] = in_pathway
        learned[f"{STORED}_edges"] = edges.drop(columns=["references", "coherence"]).astype({"reliability": np.float32})
    direct = [
        _layer(LEVEL_OF[kind], z_scores(data.values[kind]), DIRECT_STRENGTH)
        for kind in ("protein", "activity")
        if kind in data.values
    ]

    def layers(of: pd.DataFrame) -> list[Layer]:
        return graded_layers(responses, scores.abundance(of, data.values, data.tumours)) + direct

    model = graded_model(pathway, edges["reliability"].to_numpy(), present.index, layers(in_pathway))
    # Targets chosen for their coherence would beat shuffled genes even if they were random ones.
    tested = (
        graded_model(pathway, expected, present.index, list(map(_equally_scaled, layers(scales)))) if testing else None
    )
    targets = edges[wiring.transcribes & (responses.index.get_indexer(wiring.names) >= 0)[wiring.target]]
    table = targets.drop(columns="kind").astype({"coherence": np.float32, "reliability": np.float32})
    return ActivityFit(model, {"activity_targets": table.reset_index(drop=True), **learned}, tested)


def _responses(data: Measurements, threads: int) -> tuple[pd.DataFrame, np.ndarray, dict[str, pd.DataFrame]]:
    """The scores of expression, each gene's departure from the normals, and the tables that store both."""
    if "expression" not in data.values:
        return pd.DataFrame(columns=data.tumours, dtype=np.float32), np.empty(0, np.float32), {}
    # The common response is that of the embedded targets: in a small pathway it would be the signal itself.
    cited, expression = citations(Wiring(load_pathway())), data.values["expression"]
    copy_number = data.values.get("copy_number", pd.DataFrame())
    adjustment, responses, _ = learn_adjustment(expression, lambda _: copy_number, cited, threads)
    departures = scores.departures(data, responses.index, cited) if data.controls else np.zeros(len(responses), "f4")
    if learned := stored(STORED, adjustment, expression):
        learned[f"{STORED}_genes"]["departure"] = departures
    return responses, departures, learned


def graded_layers(responses: pd.DataFrame, abundance: pd.DataFrame) -> list[Layer]:
    return [_layer("mRNA", responses, STRENGTH), _layer("protein", abundance, STRENGTH)]


def _layer(level: str, z: pd.DataFrame, strength: float) -> Layer:
    return Layer(level, z.index, z.to_numpy(np.float32), partial(Graded, strength=strength))


def _equally_scaled(layer: Layer) -> Layer:
    """Every tumour's scores at the cohort's mean square, so that one null distribution fits them all."""
    squares = pd.DataFrame(layer.values**2, copy=False).mean()
    factor = np.sqrt(squares.mean() / squares.where(squares > 0)).fillna(1)
    return replace(layer, values=layer.values * factor.to_numpy(np.float32))


def graded_model(pathway: Pathway, reliability: np.ndarray, expressed: pd.Index, layers: list[Layer]) -> ActivityModel:
    """Where a gene's mRNA is measured, its regulators can add nothing on its protein, so that link is cut.

    The measurement then enters twice: above the cut as a response, and below it as an abundance.
    The link from the genome is always cut, since responses are already free of dosage.
    """
    network = translate(pathway, reliability=reliability, noise=NOISE, tie=TIE_SPLIT)
    noise = network.graph.noise.copy()
    noise[network.variables(pathway.proteins, "mRNA")] = MRNA_NOISE
    genomes, transcripts = network.variables(pathway.proteins, "genome"), network.variables(expressed, "mRNA")
    cut = np.isin(network.graph.parent, np.concatenate([genomes, transcripts]))
    graph = replace(network.graph, noise=noise, reliability=np.where(cut, 0, network.graph.reliability))
    queried = network.variables(pathway.entities.index)
    read = partial(_level, baseline=without_evidence(graph, queried).log_odds())
    return ActivityModel(replace(network, graph=graph), layers, queried, read)


def _level(beliefs: Beliefs, baseline: np.ndarray) -> np.ndarray:
    """ln P(up) / P(down), less the same without evidence, which is not 0 below a complex or a family."""
    return beliefs.log_odds() - baseline
