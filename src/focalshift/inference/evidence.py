"""Observations of variables, and their likelihoods: observations by states by samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

MISSING = -1
# Beyond this many nats between neighbouring states, stronger evidence would only overflow.
STRONGEST = 15.0


def initial_table(epsilon: float = 0.01, epsilon0: float = 0.2) -> np.ndarray:
    """The weights [hidden, observed] from which PARADIGM starts to learn. It does not normalise them."""
    a, b = epsilon, epsilon0
    return np.array([[1 - a, b / 2, a / 2], [a / 2, 1 - b, a / 2], [a / 2, b / 2, 1 - a]])


def table_likelihood(states: np.ndarray, table: np.ndarray, dtype: str = "float32") -> np.ndarray:
    """table[hidden, observed] for each observed state, and 1 where it is MISSING."""
    padded = np.column_stack([table, np.ones(3)]).astype(dtype)
    return np.stack([row[states] for row in padded], axis=1)


def graded_likelihood(z: np.ndarray, strength: float | np.ndarray = 0.5, dtype: str = "float32") -> np.ndarray:
    """exp(m z s - m^2 s^2 / 2) for s = -1, 0, 1 and strength m, and 1 where z is NaN.

    This is the likelihood of a unit normal score around m s. `strength` may be a column, one for each row.
    """
    m = np.asarray(strength, dtype)
    pull, cost = np.clip(m * np.ascontiguousarray(z, dtype), -STRONGEST, STRONGEST), m * m / 2
    down, up, missing = np.exp(-cost - pull), np.exp(pull - cost), np.isnan(pull)
    down[missing] = up[missing] = 1
    return np.stack([down, np.ones_like(pull), up], axis=1)


@dataclass(frozen=True)
class Discrete:
    """States 0, 1, 2 or MISSING, variables by samples, seen through `table[hidden, observed]`."""

    variables: np.ndarray
    states: np.ndarray
    table: np.ndarray

    @property
    def samples(self) -> int:
        return self.states.shape[1]

    def select(self, samples: slice | np.ndarray) -> Self:
        return replace(self, states=self.states[:, samples])

    def likelihood(self, dtype: str) -> np.ndarray:
        return table_likelihood(self.states, self.table, dtype)


@dataclass(frozen=True)
class Graded:
    """Standard scores, variables by samples; NaN is missing."""

    variables: np.ndarray
    z: np.ndarray
    strength: float | np.ndarray = 0.5

    @property
    def samples(self) -> int:
        return self.z.shape[1]

    def select(self, samples: slice | np.ndarray) -> Self:
        return replace(self, z=self.z[:, samples])

    def likelihood(self, dtype: str) -> np.ndarray:
        return graded_likelihood(self.z, self.strength, dtype)


Observed = Discrete | Graded
