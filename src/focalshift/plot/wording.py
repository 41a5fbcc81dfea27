"""Numbers and names as they are printed."""

import math
from collections.abc import Iterable

SMALLEST_SHOWN = 1e-99


def printable(text: str) -> str:
    """XML, and so SVG, GraphML and a workbook, cannot hold control characters."""
    return "".join(char if char.isprintable() else "?" for char in text)


def short(name: str, most: int = 22) -> str:
    return printable(name if len(name) <= most else name[: most - 1] + "…")


def chance(value: float) -> str:
    """A p-value or q-value.

    >>> [chance(value) for value in (0.0491, 1.5e-7, 0)]
    ['0.049', '1.5e-7', '<1e-99']
    """
    if math.isnan(value):
        return ""
    if value < SMALLEST_SHOWN:
        return f"<{SMALLEST_SHOWN:g}"
    return f"{value:.2g}" if value >= 0.001 else f"{value:.1e}".replace("e-0", "e-")


def stated(name: str, value: float) -> str:
    """Such as q = 0.049."""
    return f"{name} = {chance(value)}".replace("= <", "< ")


def signed(value: float) -> str:
    return "" if math.isnan(value) else f"{value:+.2f}".replace("-", "\N{MINUS SIGN}")


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%. A share of no tumours is a dash. Halves go up, as in the page's scripts.

    >>> [percent(altered / 40) for altered in (0, 5, 7)]
    ['0%', '13%', '18%']
    """
    if math.isnan(share):
        return "\N{EN DASH}"
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{int(100 * share + 0.5)}%"


def count(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'s' * int(number != 1)}"


def probability(value: float) -> str:
    """Never quite 0 or 1."""
    return ">0.99" if value > 0.99 else "<0.01" if value < 0.01 else f"{value:.2f}"


def listing(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
