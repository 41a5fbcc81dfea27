"""GraphML for Cytoscape."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import pandas as pd
from pandas.api import types

from focalshift import reference
from focalshift.plot import findings
from focalshift.plot.wording import printable
from focalshift.results.results import Results

DRIVER_FACTS = ["rank", "q_value", "role", "probability", "score"]
ENTITIES = 150


def write_networks(results: Results, folder: Path) -> None:
    """One network for each analysis that has one to show."""
    facts = pd.DataFrame()
    if findings.has(results, "drivers"):
        facts = results.drivers.set_index("gene").filter(DRIVER_FACTS)
        genes = findings.called_genes(results).gene
        edges = _edges_within(reference.network(), genes)
        _write(results, folder / "drivers.graphml", facts.loc[genes], edges)
    if findings.has(results, "shift_neighbours"):
        _write(results, folder / "shift.graphml", *_neighbourhoods(results, facts))
    if findings.has(results, "activity_targets"):
        names = findings.varying_entities(results, ENTITIES).index
        nodes = results.activity_entities.set_index("entity").loc[names, ["type", "evidence", "mean", "deviation"]]
        _write(results, folder / "activity.graphml", nodes, _edges_within(results.activity_targets, names))


def _edges_within(edges: pd.DataFrame, names: pd.Series | pd.Index) -> pd.DataFrame:
    return edges[edges.source.isin(names) & edges.target.isin(names)]


def _neighbourhoods(results: Results, facts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The called events' leading neighbours. An edge is a whole path, whose middle is in `via`."""
    events = results.shift[results.shift.call.isin(["gain", "loss"])]
    rows = results.shift_neighbours[results.shift_neighbours.event.isin(events.event)]
    down = rows.side == "target"
    edges = rows.assign(source=rows.gene.where(down, rows.neighbour), target=rows.neighbour.where(down, rows.gene))
    calls = events.drop_duplicates("gene").set_index("gene")[["event", "call", "m_sep", "q_value"]].add_prefix("shift_")
    nodes = pd.DataFrame(index=sorted({*rows.gene, *rows.neighbour})).join(calls).join(facts.add_prefix("driver_"))
    return nodes, edges.drop(columns=["gene", "neighbour"])


def _write(results: Results, path: Path, nodes: pd.DataFrame, edges: pd.DataFrame) -> None:
    if not len(nodes):
        return
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    ids = {name: f"n{number}" for number, name in enumerate(nodes.index)}
    ends = [{"source": ids[row.source], "target": ids[row.target]} for row in edges.itertuples()]
    parts = {
        "node": (nodes.assign(name=nodes.index), [{"id": id_} for id_ in ids.values()]),
        "edge": (edges.drop(columns=["source", "target"]), ends),
    }
    for tag, (table, _) in parts.items():
        for name, dtype in table.dtypes.items():
            kind = "int" if types.is_integer_dtype(dtype) else "double" if types.is_float_dtype(dtype) else "string"
            SubElement(root, "key", {"id": f"{tag}_{name}", "for": tag, "attr.name": name, "attr.type": kind})
    graph = SubElement(root, "graph", id=path.stem + "_simulated" * results.record["simulated"], edgedefault="directed")
    for tag, (table, attributes) in parts.items():
        for values, attribute in zip(table.itertuples(index=False), attributes, strict=True):
            element = SubElement(graph, tag, attribute)
            for name, value in zip(table.columns, values, strict=True):
                if pd.notna(value) and value != "":
                    text = f"{value:.6g}" if isinstance(value, float) else printable(str(value))
                    SubElement(element, "data", key=f"{tag}_{name}").text = text
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
