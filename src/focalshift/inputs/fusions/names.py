"""The two partners of a fusion, from its name or from a sentence about it."""

import re
from collections.abc import Collection, Iterator

import pandas as pd

from focalshift.inputs.genes.symbols import current_symbols

WORD = re.compile(r"[\w.@/:>~-]+")
# The nomenclature's `::` and the callers' `--` put the 5' partner first. A single dash promises no order.
IN_ORDER = re.compile(r"::|--|>|^(protein|transcript) fusion.*[({]", re.I)
SEPARATORS = (r"::|--|-*>", r"[:/~_]", r"-")
WITHIN_GENE = re.compile(r"intragenic|within (the )?transcript|(deletion|duplication) of \d+ exon", re.I)
NO_GENE = ("intergenic", "intragenic", "na", "none", "unknown", "fusion")
IMMUNE_LOCUS = re.compile(r"(IG[HKL]|TR[ABDG])(@.*|[-.].*|[VDJC]\d.*|[MDEC]|[GA]\d)?")

Pair = tuple[str | None, str | None]


def partner_name(cell: str) -> str | None:
    """Without STAR-Fusion's `^id`. Arriba lists the neighbours of a breakpoint between genes, with their distances."""
    name = cell.partition("^")[0].strip()
    if locus := IMMUNE_LOCUS.fullmatch(re.split(r"[(,]", name)[0]):
        return locus[1]
    return None if re.search(r"\(\d+\)", name) or name.lower() in ("", *NO_GENE) else name


def named_partners(rows: pd.DataFrame) -> pd.DataFrame:
    """`gene_5`, `gene_3` and `oriented`, from each row's `name` and the `gene` that it is listed under, if any."""
    given = rows.reindex(columns=["name", "gene"]).astype(object).fillna("")
    cells = list(zip(given["name"], given["gene"], strict=True))
    splits = {name: list(_splits(name)) for name in given["name"].unique()}
    parts = {part for found in splits.values() for pair in found for part in pair}
    symbols = current_symbols(parts.union(given["gene"]) - {""})
    symbols |= {part: part for part in parts if IMMUNE_LOCUS.fullmatch(part)}
    pairs = {cell: _best(cell[0], cell[1], splits[cell[0]], symbols) for cell in set(cells)}
    partners = pd.DataFrame([pairs[cell] for cell in cells], rows.index, ["gene_5", "gene_3"], dtype=object)
    return partners.assign(oriented=[IN_ORDER.search(name) is not None for name, _ in cells])


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Every way to read two names in the text, the plainest first. Symbols such as NKX2-1 have dashes of their own."""
    yield from re.findall(r"(?:involving|between) (\S+) and (\S+)", name)
    words = WORD.findall(re.sub(r" *(::|--|[-/>]) *", r"\1", re.sub(r" - archer", "", name, flags=re.I)))
    for separator in SEPARATORS:
        for word in words:
            for mark in re.finditer(separator, word):
                if mark.start() > 0 and mark.end() < len(word):
                    yield word[: mark.start()], word[mark.end() :]


def _best(name: str, gene: str, splits: Collection[tuple[str, str]], symbols: dict[str, str]) -> Pair:
    def known(pair: tuple[str, str]) -> int:
        found = [symbols[part] for part in pair if part in symbols and not part.isdigit()]
        return len(found) + (gene in pair or symbols.get(gene) in found)

    best = max(splits, key=known, default=None)
    if best is not None and not known(best):
        best = None
    if WITHIN_GENE.search(name) and (best is None or best[1].lower() == "intragenic"):
        own = gene or (best[0] if best else name.split()[0])
        return own, own
    return (gene or name or None, None) if best is None else best


def order_from_exons(rows: pd.DataFrame) -> pd.DataFrame:
    """A comment such as `EML4 exons 1-13 with ALK exons 20-29` says which partner is 5', whatever the name says."""

    def leads(first: object, second: object, comment: str) -> bool:
        starts = [re.search(rf"\b{re.escape(str(gene))} +exons? *(\d+)", comment) for gene in (first, second)]
        return starts[0] is not None and starts[1] is not None and int(starts[0][1]) == 1 < int(starts[1][1])

    noted = rows[rows["comment"].notna() & ~rows["oriented"]]
    cells = list(zip(noted.index, noted["gene_5"], noted["gene_3"], noted["comment"], strict=True))
    as_named = [line for line, first, second, comment in cells if leads(first, second, comment)]
    reversed_ = [line for line, first, second, comment in cells if leads(second, first, comment)]
    return swapped(rows, rows.index.isin(reversed_)).assign(
        oriented=rows["oriented"] | rows.index.isin(as_named + reversed_)
    )


def swapped(rows: pd.DataFrame, where: "pd.Series | Collection[bool]") -> pd.DataFrame:
    """With the partners, and all that belongs to each, changed over in these rows."""
    other = {"5": "3", "3": "5"}
    sided = [name for name in rows if name.endswith(("_5", "_3"))]
    return rows.assign(**{name: rows[name].mask(where, rows[name[:-1] + other[name[-1]]]) for name in sided})
