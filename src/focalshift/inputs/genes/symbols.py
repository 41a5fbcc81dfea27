"""Names and ids of genes, mapped to current symbols."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from focalshift import reference
from focalshift.errors import FocalshiftError, did_you_mean
from focalshift.inputs.tables.distinct import categories, distinct, each_category, each_text

_MONTH = "(MAR|SEP|SEPT|DEC|OCT|FEB|APR|NOV)"
DATE = re.compile(
    rf"\d\d?[-/ ]{_MONTH}([-/ ]\d+)?|{_MONTH}[-/ ]\d\d?|\d{{4}}-\d\d-\d\d( .*)?|\d\d?[/.]\d\d?[/.]\d{{2,4}}", re.I
)
# An Ensembl id's version, and the decimal that an Entrez id gains in a column with gaps.
_VERSION = re.compile(r"(?<=ENSG\d{11})\.\d+$|(?<=\d)\.0$")
# Not a bare space, which would make genes of `T stage` and `Patient 12`.
_BETWEEN_PARTS = re.compile(r" *[|()] *|(?<=ENSG\d{11})(?:\.\d+)?[_: ]|[_: ](?=ENSG\d)")


def current_symbols(names: Iterable[str]) -> dict[str, str]:
    """The current symbol of each name that has exactly one.

    A name is a symbol, a previous symbol, an alias, an Entrez or Ensembl id, or several of these joined
    (`TP53|7157`).
    """
    found, parts = {}, {}
    for name in names:
        upper = name.upper()
        if upper.isalnum():
            parts[name] = [upper]
        elif not upper.endswith("_PAR_Y") and not DATE.fullmatch(upper):
            parts[name] = [_VERSION.sub("", part) for part in _BETWEEN_PARTS.split(upper) if part]
    genes = _look_up([part for split in parts.values() for part in split])
    for name, split in parts.items():
        # An id outlives a symbol, so it decides where both are given.
        if known := [part for part in split if part in genes]:
            found[name] = genes[next(filter(is_id, known), known[0])]
    return found


def is_id(name: str) -> bool:
    return name.isdigit() or name.startswith("ENSG0")


def meanings(names: Iterable[str]) -> dict[str, str]:
    """For those of these upper-case names that several genes have, a list of the genes with commas between."""
    return _look_up(list(names), ambiguous=True)


@cache
def _symbols() -> pa.Table:
    return pa.Table.from_pandas(reference.symbols(), nthreads=1)


def _look_up(names: list[str], *, ambiguous: bool = False) -> dict[str, str]:
    if not names:
        return {}
    rows = _symbols().filter(pc.is_in(_symbols()["name"], pa.array(names, pa.large_string())))
    columns = (np.asarray(rows[name]).tolist() for name in ("name", "gene", "kind"))
    return {name: gene for name, gene, kind in zip(*columns, strict=True) if (kind == "ambiguous") == ambiguous}


class GeneNames:
    """Maps names onto a set of genes, whose own spelling is never changed, and remembers the answers."""

    def __init__(self, genes: Iterable[str], *, own: bool = True, also: Iterable[str] = ()) -> None:
        """`own` genes may have old names, which their current symbols then find. `also` adds symbols."""
        self._genes = genes.to_numpy(object).tolist() if isinstance(genes, pd.Index) else list(genes)
        self._answers: dict[str, str | None] = dict(zip(self._genes, self._genes, strict=True))
        self._by_symbol = dict(zip(self._genes, self._genes, strict=True))
        if own:
            for gene, symbol in sorted(current_symbols(self._genes).items()):
                self._by_symbol.setdefault(symbol, gene)
        for symbol in also:
            self._by_symbol.setdefault(symbol, symbol)
        self.elsewhere: set[str] = set()
        """Names of real genes that are not in the set, such as non-coding ones."""

    def __call__(self, names: Iterable[str]) -> list[str | None]:
        names = list(names)
        if new := set(names).difference(self._answers):
            spelled = {name: self._spelled[name.upper()] for name in new if name.upper() in self._spelled}
            symbols = current_symbols(new.difference(spelled)) | spelled
            self._answers.update({name: self._by_symbol.get(symbols.get(name, "")) for name in new})
            versioned = (name for name in new if name.startswith("ENST") and name not in symbols)
            self._answers.update({name: self._answers.get(name.partition(".")[0]) for name in versioned})
            self.elsewhere.update(name for name in symbols if self._answers[name] is None)
        return [self._answers[name] for name in names]

    @cached_property
    def _spelled(self) -> dict[str, str]:
        return dict(zip(map(str.upper, self._genes), self._genes, strict=True))

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        """The genes in the order of their names."""
        return categories(sorted(set(self._by_symbol.values())))

    def respelled(self) -> dict[str, str]:
        """The genes that go by another name than their current symbol, by that symbol."""
        return {symbol: gene for symbol, gene in self._by_symbol.items() if symbol != gene}

    def learn(self, names: Mapping[str, str]) -> None:
        """Take each key, such as a transcript's id, for a name of the gene that its value names."""
        for name, gene in zip(names, self(names.values()), strict=True):
            self._answers[name] = self._answers[name.partition(".")[0]] = gene
            if gene is None:
                self.elsewhere.add(name)

    def column(self, names: pd.Series) -> pd.Series:
        """The gene of each name, missing where it has none."""
        return each_text(self.categorical(names))

    def categorical(self, names: pd.Series) -> pd.Series:
        """As `column`, in the categories of `dtype`."""
        self(distinct(names))
        return each_category(names, self._answers.get, self.dtype)


def resolve_genes(typed: Iterable[str], genes: Iterable[str]) -> list[str]:
    """The members of `genes` that a user means, in the order typed. An unknown name is an error."""
    typed, genes = [name.strip() for name in typed], list(genes)
    resolved = []
    for name, gene in zip(typed, GeneNames(genes)(typed), strict=True):
        if gene is None:
            raise FocalshiftError(why_unknown(name, genes))
        resolved.append(gene)
    return list(dict.fromkeys(resolved))


def why_unknown(name: str, genes: list[str]) -> str:
    if several := meanings([name.upper()]):
        return f"{name!r} is a name of several genes ({several[name.upper()]}). Give the one that you mean."
    if not _look_up([name.upper()]):
        return f"{name!r} is not a known gene.{did_you_mean(name, genes) or ' Give its HGNC symbol.'}"
    return f"{name!r} is not among the genes analysed, which are the annotation's protein-coding genes."
