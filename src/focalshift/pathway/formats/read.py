"""Pathway files and tables of every format, each read into a draft."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.inputs.tables.cells import key
from focalshift.inputs.tables.layout import split
from focalshift.inputs.tables.table import Table, all_names, open_table
from focalshift.options import Source
from focalshift.pathway.formats.lines import numbered_lines
from focalshift.pathway.formats.merge import KINDS, WHOLES, Draft, Edge
from focalshift.pathway.formats.paradigm import RELATIONS, read_paradigm

COLUMNS = {
    "source": ("source_genesymbol", "source", "tf", "regulator", "from", "entitya"),
    "target": ("target_genesymbol", "target", "to", "entityb"),
    "relation": ("sign", "interaction", "relation", "effect", "mode_of_regulation"),
    "weight": ("weight", "mor"),
    "kind": ("kind", "type"),
    "count": ("n_references",),
    "references": ("references", "pmid", "pmids"),
    "source_id": ("source",),
    "target_id": ("target",),
    "source_type": ("typea",),
    "target_type": ("typeb",),
    **{name: (name,) for name in ("sources", "mechanism", "is_stimulation", "is_inhibition")},
    **{name: (name,) for name in ("consensus_stimulation", "consensus_inhibition")},
}
KIND_NAMES = {
    **{kind: kind for kind in KINDS},
    **dict.fromkeys(["transcriptional", "mirna_transcriptional", "post_transcriptional"], "transcription"),
    **dict.fromkeys(["lncrna_post_transcriptional"], "transcription"),
    **dict.fromkeys(["post_translational", "small_molecule_protein"], "activity"),
}
SIGNOR_TYPES = {"proteinfamily": "family", "phenotype": "abstract", "stimulus": "abstract"}
POSITIVE = re.compile(r"\+|--?>|(activat|stimulat|induc|up[-_ ]?regulat|increas|positive).*")
NEGATIVE = re.compile(r"-|--?\||(inhibit|repress|suppress|inactivat|down[-_ ]?regulat|decreas|negative).*")
UNSIGNED = re.compile(r"unknown|p[pd]|(controls|interacts|in-complex|catalysis|reacts|used-to|consumption|chemical)-.*")
TRANSCRIPTIONAL = re.compile("expression|transcription|by repression")
PAPER = re.compile(r"(?:^|[:;,| ])(\d+)(?:\.0)?(?=[;,| ]|$)")


def read_draft(source: Source) -> tuple[str, str, Draft]:
    """The source's name, its format and its content."""
    table = open_table(source, all_names(COLUMNS))
    if all(table.find(COLUMNS[end]) is not None for end in ("source", "target")):
        return table.name, *_read_table(table)
    if isinstance(table.source, pd.DataFrame):
        end = "source" if table.find(COLUMNS["source"]) is None else "target"
        raise table.lacks(end, [end])
    rows = list(_rows(table))
    edges = [cells for _, cells in rows if len(cells) > 2]
    if not edges or any(cells[2].lower() in RELATIONS for cells in edges):
        return table.name, "PARADIGM", read_paradigm(rows, table.name)
    return table.name, "SIF", _read_sif(rows, table.name)


def _rows(table: Table) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows without their empty last cells. One cell alone is a title, or in SIF a lone node."""
    started = False
    for number, line in numbered_lines(table.source, table.name):
        cells = split(line, table.layout.separator, table.name)
        while cells and not cells[-1]:
            cells.pop()
        started |= len(cells) > 1
        if started and cells:
            yield number, cells


def _relation(text: str, place: str) -> tuple[str | None, int]:
    """The kind that a relation implies, if any, and its sign, which is 0 if it has none."""
    word = text.lower().replace("\N{MINUS SIGN}", "-")
    if word in RELATIONS:
        return RELATIONS[word]
    if word == "form complex":
        return "component", 1
    with suppress(ValueError):
        number = float(word.replace(",", "."))
        return None, (number > 0) - (number < 0)
    for pattern, sign in (POSITIVE, 1), (NEGATIVE, -1), (UNSIGNED, 0):
        if pattern.fullmatch(word):
            return "transcription" if TRANSCRIPTIONAL.search(word) else None, sign
    raise FocalshiftError(
        f"{place}: {text[:40]!r} is not a known relation. Use 1 or -1, activates or inhibits, or one of "
        f"{' '.join(RELATIONS)} A table needs a header with source, target and weight or sign."
    )


def _read_sif(rows: list[tuple[int, list[str]]], name: str) -> Draft:
    """Source, relation, and one or more targets."""
    draft = Draft()
    for line, cells in rows:
        if len(cells) == 2 or not all(cells):
            raise FocalshiftError(f"{name}, line {line}: an edge needs a source, a relation and a target. Mend it.")
        if len(cells) > 2:
            kind, sign = _relation(cells[1], f"{name}, line {line}")
            draft.edges += [Edge(cells[0], target, kind or "activity", sign) for target in cells[2:]]
    return draft


def _read_table(table: Table) -> tuple[str, Draft]:
    frame = table.read(COLUMNS, numbers=["weight", "count"], ragged=True).dropna(how="all")
    for end in "source", "target":
        table.refuse(frame[end].isna(), f"the {end} is missing. Fill it in or remove the row.")
    frame["kind"], frame["sign"] = _kinds_and_signs(table, frame)
    frame["papers"] = _papers(table, frame)
    columns = (frame[name].tolist() for name in ("source", "target", "kind", "sign", "papers"))
    draft = Draft(edges=list(map(Edge, *columns)))
    for end in "source", "target":
        if f"{end}_type" in frame:
            named = frame[[end, f"{end}_type"]].dropna().drop_duplicates().to_numpy().tolist()
            draft.declared += [(name, SIGNOR_TYPES.get(key(kind), key(kind))) for name, kind in named]
        _unfold_complexes(frame, end, draft)
    return "SIGNOR" if table.has("entitya") else "OmniPath" if "is_stimulation" in frame else "table", draft


def _kinds_and_signs(table: Table, frame: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Without a word on their kind, edges with weights or from a `tf` column are transcriptional."""
    regulons = "weight" in frame or table.find(["tf", "mode_of_regulation"]) is not None
    usual = "transcription" if regulons else "activity"
    kind = pd.Series(usual, frame.index, dtype=object)
    if "is_stimulation" in frame and "is_inhibition" in frame:
        sign = _flag(frame, "is_stimulation") - _flag(frame, "is_inhibition")
        sign = sign.where(sign != 0, _flag(frame, "consensus_stimulation") - _flag(frame, "consensus_inhibition"))
        kind = kind.mask(_text(frame, "sources").str.contains("collectri|dorothea"), "transcription")
    elif "relation" in frame:
        words = frame["relation"].fillna("unknown")
        meaning = {word: _relation(word, table.place(line)) for line, word in words.drop_duplicates().items()}
        kind = words.map({word: implied or usual for word, (implied, _) in meaning.items()}).astype(object)
        sign = words.map({word: value for word, (_, value) in meaning.items()})
        kind = kind.mask(_text(frame, "mechanism").str.startswith("transcriptional"), "transcription")
    elif "weight" in frame:
        sign = (frame["weight"] > 0).astype(int) - (frame["weight"] < 0)
    else:
        raise table.lacks("sign", ["sign", "weight", "interaction"])
    if "kind" in frame:
        stated = _text(frame, "kind").map(KIND_NAMES)
        advice = f"the kind {{}} is unknown. Use {', '.join(KINDS)}."
        table.refuse(stated.isna() & frame["kind"].notna(), advice, frame["kind"])
        kind = stated.astype(object).where(stated.notna(), kind)
    table.refuse(kind.isin(list(WHOLES)) & (sign < 0), "a component or member cannot be negative. Make its sign 1.")
    return kind, sign.mask(kind.isin(list(WHOLES)), 1).astype(int)


def _text(frame: pd.DataFrame, name: str) -> pd.Series:
    return frame[name].fillna("").astype(str).str.lower() if name in frame else pd.Series("", frame.index)


def _flag(frame: pd.DataFrame, name: str) -> pd.Series:
    return _text(frame, name).isin(["1", "1.0", "true"]).astype(int)


def _papers(table: Table, frame: pd.DataFrame) -> Any:
    """The number of papers for each row's edge: as given, or the distinct ids in all rows of that edge."""
    if "count" not in frame and "references" not in frame:
        return float("nan")
    counts = frame.get("count")
    if (
        counts is None
        and table.has("references")
        and _text(frame, "references").str.fullmatch(r"-?\d{0,4}(\.0)?").all()
    ):
        counts = frame["references"].astype(float)
    if counts is not None:
        table.refuse((counts < 0) | (counts == float("inf")), "{} is not a number of papers. Mend it.", counts)
        return counts
    edges = list(zip(*(frame[name].tolist() for name in ("source", "target", "kind", "sign")), strict=True))
    cited: dict[tuple, set[str]] = {}
    for edge, text in zip(edges, _text(frame, "references").tolist(), strict=True):
        cited.setdefault(edge, set()).update(PAPER.findall(text))
    return [float(len(cited[edge])) for edge in edges]


def _unfold_complexes(frame: pd.DataFrame, end: str, draft: Draft) -> None:
    """OmniPath names a complex by its subunits, with `_` between them."""
    for name in frame.loc[_text(frame, f"{end}_id").str.startswith("complex:"), end].unique().tolist():
        if (name, "complex") not in draft.declared and len(parts := name.removeprefix("COMPLEX:").split("_")) > 1:
            draft.declared.append((name, "complex"))
            draft.edges += [Edge(part, name, "component", 1) for part in parts]
