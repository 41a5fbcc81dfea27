"""How well an input's gene names matched."""

import re

import pandas as pd

from focalshift.inputs.genes.symbols import DATE, GeneNames, is_id
from focalshift.inputs.reading import Reading, some
from focalshift.inputs.tables.distinct import each_category, row_keys

LEAST_MATCHED = 0.5
# So many of the unknown names are recorded, and so many of the commonest genes are a cohort's leading ones.
LEADING = 20
OTHER_SPECIES = re.compile(r"ENS[A-Z]{3,}G\d+.*")
MOUSE = re.compile(r"ENSMUSG\d+.*|Trp(53|63|73).*|.+Rik|(Gm|Zfp|Olfr|Vmn[12]r)\d+|H2-[A-Z].*")


def record_match(names: pd.Series, genes: pd.Series, known: GeneNames, reading: Reading) -> None:
    """Record the share of distinct names that are understood, as annotated genes or as others."""
    names, genes = (each if each.dtype == "category" else each_category(each) for each in (names, genes))
    first = ~pd.Index(row_keys(names, genes)).duplicated() & names.notna().to_numpy()
    name, gene = names[first].to_numpy(object), genes[first].to_numpy(object)
    found = pd.notna(gene)
    matched = name[found].tolist()
    lost = set(name[~found]).difference(matched)
    unknown, total = lost - known.elsewhere, len(set(name))
    reading.repair("gene names and ids mapped to current symbols", (name != gene)[found].sum())
    rate = 1 - len(unknown) / max(total, 1)
    reading.facts.update(genes=len(set(gene[found])), genes_unknown=len(unknown), gene_match_rate=round(rate, 4))
    _record_unknown(names, genes, unknown, reading)
    if species := _species(matched, unknown):
        reading.facts["species"] = species
    if dates := [name for name in unknown if DATE.fullmatch(name)]:
        reading.warnings.append(
            f"{reading.name} has dates where genes should be ({some(dates, 30)}), as a spreadsheet writes MARCH1 "
            "or SEPT2. They are left out; restore the names, or add a column of gene ids."
        )
    if total and not matched:
        reading.problems.append(
            f"{reading.name} names no annotated gene; it has {some(lost)}. Use human gene symbols, or Ensembl "
            "or Entrez gene ids."
        )
    elif rate < LEAST_MATCHED and not all(map(is_id, unknown)):
        reading.warnings.append(f"{reading.name}: only {rate:.0%} of its gene names are known; not {some(unknown)}.")


def _record_unknown(names: pd.Series, genes: pd.Series, unknown: set[str], reading: Reading) -> None:
    """The commonest names that were dropped. One that is as common as a leading gene may be a driver, misspelt."""
    rows = names.value_counts(sort=False)
    rows = rows[rows.index.isin(unknown)].sort_values(ascending=False, kind="stable")
    reading.facts["unknown_names"] = {str(name): int(count) for name, count in rows.head(LEADING).items()}
    counts = genes.value_counts(sort=False)
    leading = max(5, min(counts[counts > 0].nlargest(LEADING), default=0))
    common = [f"{name} ({count:,} rows)" for name, count in rows[rows >= leading].items() if name != "Unknown"]
    if common:
        reading.warnings.append(
            f"{reading.name} has rows under names that are no gene's, which are left out: {', '.join(common[:5])}. "
            "Give them their gene's symbol."
        )


def _species(matched: list[str], unknown: set[str]) -> str | None:
    """Most mouse symbols are the human ones in lower case, and so would be taken for them."""
    foreign = [name for name in unknown if OTHER_SPECIES.fullmatch(name)]
    if len(foreign) > len(matched):
        return "mouse" if any(map(MOUSE.fullmatch, foreign)) else "not human"
    capitalised = [name for name in matched if not name.isupper() and name == name.capitalize() != name.upper()]
    return "mouse" if 2 * len(capitalised) > len(matched) and any(map(MOUSE.fullmatch, [*unknown, *matched])) else None
