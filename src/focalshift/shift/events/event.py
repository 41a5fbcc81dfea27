"""An event: which tumours count as altered, and which they are compared with."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Event:
    """The alteration of one or more `genes`, read in the pathway at the first.

    altered, set_aside: tumours' positions. Those set aside have one of the genes altered in another way.
    compared: mask of the tumours assayed for all of it; where two classes are compared, of those in either.
    unread: positions of the tumours in which the gene's activity cannot be read; they are not compared.
    """

    name: str
    genes: tuple[str, ...]
    altered: np.ndarray
    set_aside: np.ndarray
    compared: np.ndarray
    copy_number: bool = False
    unread: tuple[int, ...] = ()

    @property
    def gene(self) -> str:
        return self.genes[0]

    def groups(self) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the altered tumours and of the controls."""
        altered, controls = np.zeros_like(self.compared), self.compared.copy()
        altered[self.altered] = True
        controls[self.altered] = controls[self.set_aside] = False
        return altered, controls

    def within(self, read: np.ndarray) -> "Event":
        """The event in the tumours of this mask alone."""
        unread = tuple(np.flatnonzero(~read).tolist())
        return replace(self, altered=self.altered[read[self.altered]], compared=self.compared & read, unread=unread)
