"""One pathway from the embedded network, or from a user's files."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import pandas as pd

from focalshift import reference
from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.symbols import GeneNames
from focalshift.inputs.reading import some
from focalshift.options import Sources, listed
from focalshift.pathway.formats.merge import KINDS, WHOLES, Draft, Edge
from focalshift.pathway.model import Pathway
from focalshift.progress import log

# How the SuperPathway names a whole protein from Reactome.
ACCESSION = re.compile(r"UniProt:(\w+) [^\s_]+")


def load_pathway(sources: Sources | None = None, genes: Iterable[str] = ()) -> Pathway:
    """The sources merged; without any, the embedded network.

    Proteins take their current symbols, except where `genes`, a cohort's annotation, knows them by other names.
    """
    pathway = _merged(sources) if listed(sources) else _embedded()
    genes = set(genes.tolist() if isinstance(genes, pd.Index) else genes)
    others = genes.difference(pathway.entities.index.tolist())
    for build in reference.BUILDS:
        if others:
            others.difference_update(reference.genes(build).index.tolist())
    own = GeneNames(others).respelled() if others else {}
    names = {symbol: own[symbol] for symbol in pathway.proteins.tolist() if symbol in own and symbol not in genes}
    if not names:
        return pathway
    edges = pathway.edges.replace({"source": names, "target": names})
    return replace(pathway, entities=pathway.entities.rename(names), edges=edges)


def _merged(sources: Sources | None) -> Pathway:
    from focalshift.pathway.formats.read import read_draft

    merged, read = Draft(), []
    for source in listed(sources):
        name, form, draft = read_draft(source)
        signed = [edge for edge in draft.edges if edge.sign]
        if not signed:
            raise FocalshiftError(f"{name} holds no edge with a sign. Give a pathway that says which edges inhibit.")
        merged.declared += draft.declared
        merged.edges += signed
        merged.repairs += draft.repairs + Counter(unsigned_edges_dropped=len(draft.edges) - len(signed))
        read.append({"name": name, "format": form, "edges_read": len(draft.edges)})
    merged = _with_current_symbols(merged)
    types, edges = merged.resolve()
    if not edges:
        raise FocalshiftError(f"No edge of {read[0]['name']} is left: each is a loop or is given with both signs.")
    pathway = _summarised(types, pd.DataFrame(edges), read, merged.repairs)
    counts = {**pathway.summary["edges"], **pathway.summary["repairs"]}
    described = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in counts.items())
    log.info("Pathway: entities %d, %s", len(pathway.entities), described)
    return pathway


@cache
def _embedded() -> Pathway:
    """Most edges are the only one between two proteins, and need not go through the rule for merging."""
    network = reference.network()
    alone = ~network.duplicated(["source", "target"], keep=False) & (network["source"] != network["target"])
    alone &= ~network["kind"].isin(WHOLES)
    draft = Draft(edges=list(map(Edge, *(network[name][~alone].tolist() for name in Edge._fields))))
    types, edges = draft.resolve()
    types = dict.fromkeys(pd.concat([network["source"], network["target"]]).unique().tolist(), "protein") | types
    read = [{"name": "embedded", "format": "table", "edges_read": len(network)}]
    return _summarised(types, pd.concat([network[alone], pd.DataFrame(edges)]), read, draft.repairs, embedded=True)


def _current_symbols(names: list[str]) -> dict[str, str]:
    """The symbol of each name that is a symbol, a previous symbol or an id.

    Pathways are full of informal names, so aliases are not trusted (they make DHTKD1 of the viral E1A). For the
    same reason a previous symbol must be in capitals (CaM is not KRIT1), and cAMP is not CAMP. One of up to three
    letters is as likely an acronym (ERK is not EPHB2), unless the symbol only grew longer (KSR is KSR1).
    """
    wanted = {name: (found[1] if (found := ACCESSION.fullmatch(name)) else name) for name in names}
    table = reference.symbols()
    table = table[pd.Index(list({text.upper() for text in wanted.values()}), str).get_indexer(table["name"]) >= 0]
    known = {name: (gene, kind) for name, gene, kind in table[["name", "gene", "kind"]].to_numpy().tolist()}
    symbols, doubtful = {}, []
    for name, text in wanted.items():
        gene, kind = known.get(text.upper(), (name, "unknown"))
        formal = text.replace("orf", "ORF") == text.upper()
        respelled = kind == "symbol" and (text[0].isupper() or text.islower())
        if formal and kind == "previous" and len(text) <= 3 and text.isalpha() and not gene.startswith(text):
            doubtful.append(f"{name} ({gene}?)")
        elif respelled or (formal and kind not in ("alias", "ambiguous", "unknown")):
            symbols[name] = gene
    if doubtful:
        log.warning("These proteins get no data until the pathway gives their symbols: %s.", some(doubtful, 12))
    return symbols


def _with_current_symbols(draft: Draft) -> Draft:
    proteins = [name for name, kind in draft.types().items() if kind == "protein"]
    symbols = _current_symbols(proteins)
    draft.repairs["symbols_updated"] = sum(name != symbol for name, symbol in symbols.items())
    draft.repairs["proteins_without_a_symbol"] = len(proteins) - len(symbols)
    declared = [(symbols.get(name, name), kind) for name, kind in draft.declared]
    edges = [Edge(symbols.get(e.source, e.source), symbols.get(e.target, e.target), *e[2:]) for e in draft.edges]
    return Draft(declared, edges, draft.repairs)


def _summarised(
    types: dict[str, str], edges: pd.DataFrame, read: list[dict], repairs: Counter[str], *, embedded: bool = False
) -> Pathway:
    kinds = edges["kind"].value_counts()
    summary = {
        "sources": read,
        "entities": dict(sorted(Counter(types.values()).items())),
        "edges": {kind: int(kinds[kind]) for kind in KINDS if kind in kinds},
        "repairs": dict(sorted((+repairs).items())),
    }
    return Pathway(pd.Series(types, name="type").rename_axis("entity"), edges, summary, embedded)
