"""What each kind of alteration hands to the calls, and the phrases of `basis` for many rows at once."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Scores:
    """What one kind of alteration says of its rows of the table of alterations. Most rows need no more than a phrase.

    weighed: `probability` and `basis` of some, by their index. It may have `peak`, a `change` that the file did not
        give, and `unproven` for those that no probability makes a driver.
    phrases, phrase: the basis of the others, and each row's place among them.
    """

    weighed: pd.DataFrame
    phrases: pd.Index
    phrase: np.ndarray


def counted(phrase: str, counts: ArrayLike, *, least: int) -> np.ndarray:
    """The phrase with each count in it, or nothing for a count under `least`."""
    distinct, which = np.unique(np.round(np.asarray(counts, float)).astype(int), return_inverse=True)
    return np.array([phrase.format(count) if count >= least else "" for count in distinct], object)[which]


def joined(*phrases: Iterable[str]) -> np.ndarray:
    return np.array(["; ".join(filter(None, own)) for own in zip(*map(list, phrases), strict=True)], object)
