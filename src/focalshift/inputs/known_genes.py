"""A user's own table of established genes: a plain one, or the download of OncoKB or the Cancer Gene Census."""

import re
from collections.abc import Iterable

import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.symbols import GeneNames
from focalshift.inputs.reading import some
from focalshift.inputs.tables.cells import key
from focalshift.inputs.tables.table import GENE, Table, all_names, open_table
from focalshift.options import Source
from focalshift.progress import log

COLUMNS = {
    "gene": GENE,
    "role": ("role", "role_in_cancer", "gene_type", "gene_role", "mode_of_action", "moa", "classification", "type"),
    "mechanisms": ("mechanisms", "mechanism", "mutation_types", "alterations", "alteration", "alteration_types"),
    "reported": ("reported",),
    "cancer_types": ("cancer_types",),
    "oncogene": ("is_oncogene", "oncogene"),
    "suppressor": ("is_tumor_suppressor_gene", "tsg", "tumor_suppressor", "tumour_suppressor", "suppressor"),
    "tier": ("tier",),
    "somatic": ("somatic",),
}
ROLES = {
    "oncogene": r"onco|\b(og|onc|act|activating|gof)\b|gain.of.function",
    "suppressor": r"suppress|\b(tsgs?|ts|lof|inactivating)\b|loss.of.function",
}
NO_ROLE = re.compile(r"fusion|neither|insufficient|unknown|unclear|amb|other|driver|passenger|^[-?]?$")
# The single letters are the Census's: amplification, large deletion, frameshift, missense, nonsense, splice site,
# translocation and other.
MECHANISMS = {
    "mutation": r"mutat|missense|nonsense|frameshift|truncat|splice|hotspot|\b(mut|snvs?|indels?|mis|[fmnso])\b",
    "amplification": r"amplif|\b(amp|gain|a)\b",
    "deletion": r"delet|\b(del|homdel|loss|d)\b",
    "fusion": r"fusion|transloc|rearrang|\b(sv|t)\b",
    "promoter": r"promoter",
    "truncation": r"\btruncation\b",
    "exon skipping": r"skipping",
}
IMPLIED = {"oncogene": ("mutation", "amplification", "fusion"), "suppressor": ("mutation", "deletion")}
YES = ("yes", "y", "true", "1", "x")


def read_known_genes(source: Source, genes: pd.Index) -> pd.DataFrame:
    """As `reference.established`, for those of `genes` that the table lists. A gene's rows are joined."""
    table, names = open_table(source, all_names(COLUMNS)), GeneNames(genes)
    rows = _rows(table, names).reindex(columns=list(COLUMNS))
    found = names.column(rows["gene"])
    unknown = set(rows["gene"][found.isna().to_numpy()].dropna()) - names.elsewhere
    rows = rows.assign(gene=found).dropna(subset="gene")
    if rows.empty:
        raise FocalshiftError(f"{table.name} names no gene of the annotation. Give gene symbols.")
    if unknown and table.find(GENE) is not None:  # or else the headings are among the names
        log.warning("%s: not known as genes, and left out: %s.", table.name, some(unknown, 20))
    rows = rows.astype(object).fillna("").astype(str)
    if table.has("role"):
        unread = [not (_roles(role) or NO_ROLE.search(role.lower())) for role in rows["role"]]
        table.refuse(pd.Series(unread, rows.index), "{} is no role. Write oncogene, suppressor or both.", rows["role"])
    if table.has("mechanisms") or table.has("mechanism"):
        unread = [bool(text) and not _found(MECHANISMS, text) for text in rows["mechanisms"]]
        advice = f"{{}} is no mechanism. Write any of {', '.join(MECHANISMS)}."
        table.refuse(pd.Series(unread, rows.index), advice, rows["mechanisms"])
    for role in ROLES:
        rows["role"] += [f",{role}" * (key(cell) in YES) for cell in rows[role]]
    census = table.has("role_in_cancer")
    joined = rows.groupby("gene").agg(",".join)
    return pd.DataFrame([_described(row, census) for _, row in joined.iterrows()], joined.index, dtype=str)


def _rows(table: Table, names: GeneNames) -> pd.DataFrame:
    """Columns that no heading names are told by their cells. Genes may also stand under their role as a heading."""
    cells = [table.preview(at) or [heading] for at, heading in enumerate(table.columns)]
    of_roles = [at for at, own in enumerate(cells) if 2 * sum(bool(_roles(cell)) for cell in own) > len(own)]
    if table.find(GENE) is not None:
        return table.read(COLUMNS | {"role": (*COLUMNS["role"], *(table.columns[at] for at in of_roles))}, ragged=True)
    numbered = {str(at): (str(at),) for at in range(len(cells))}
    rows = table.without_header(list(numbered)).read(numbered, ragged=True)
    lists = [
        pd.DataFrame({"gene": rows[str(at)], "role": rows[str(of_roles[0])] if of_roles else table.columns[at]})
        for at, own in enumerate(cells)
        if at not in of_roles and 2 * sum(map(bool, names(cell for cell in own if not cell.isdigit()))) >= len(own)
    ]
    if not lists:
        raise table.lacks("gene", GENE)
    return pd.concat(lists)


def _found(patterns: dict[str, str], text: str) -> list[str]:
    """The names whose pattern the text has, in the text's order."""
    found = {name: re.search(pattern, text.lower().replace("_", " ")) for name, pattern in patterns.items()}
    starts = {name: match.start() for name, match in found.items() if match}
    return sorted(starts, key=starts.__getitem__)


def _roles(text: str) -> list[str]:
    return list(ROLES) if re.search(r"\b(both|dual)\b", text.lower()) else _found(ROLES, text)


def _described(row: pd.Series, census: bool) -> dict[str, str]:
    roles, stated, reported = (
        _roles(row["role"]),
        _found(MECHANISMS, row["mechanisms"]),
        _found(MECHANISMS, row["reported"]),
    )
    if not stated and not reported:
        fused = ["fusion"] * ("fusion" in row["role"].lower())
        stated = [name for role in roles for name in IMPLIED[role]] + fused or ["mutation"]
    if census and not roles:
        # Its role `fusion` alone marks a partner, such as one that lends a promoter.
        stated = [name for name in stated if name != "fusion"]
    if census and (row["tier"].startswith("2") or not any(key(word) in YES for word in row["somatic"].split(","))):
        stated, reported = [], stated
    return {
        "role": ",".join(roles),
        "mechanisms": _in_order(stated),
        "reported": _in_order(set(reported) - set(stated)),
        "cancer_types": ",".join(dict.fromkeys(filter(None, re.split(r"[,;] *", row["cancer_types"].upper())))),
    }


def _in_order(names: Iterable[str]) -> str:
    return ",".join(sorted(set(names), key=list(MECHANISMS).index))
