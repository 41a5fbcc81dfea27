"""An event: which tumours count as altered, and which they are compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Event:
    """The alteration of one or more `genes`, read in the pathway at the first.

    altered: the positions of the tumours that have it.
    controls: mask of the others that were assayed for all of it, and have none of the genes altered in another way;
        or, where two classes are compared, of those in the second.
    unread: positions of the tumours in which the gene's activity cannot be read; they are not compared.
    """

    name: str
    genes: tuple[str, ...]
    altered: np.ndarray
    controls: np.ndarray
    copy_number: bool = False
    unread: tuple[int, ...] = ()

    @property
    def gene(self) -> str:
        return self.genes[0]

    def groups(self) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the altered tumours and of the controls."""
        altered = np.zeros(len(self.controls), bool)
        altered[self.altered] = True
        return altered, self.controls

    def within(self, read: np.ndarray) -> "Event":
        """The event in the tumours of this mask alone."""
        unread = tuple(np.flatnonzero(~read).tolist())
        return replace(self, altered=self.altered[read[self.altered]], controls=self.controls & read, unread=unread)


def stacked_groups(events: Sequence[Event]) -> np.ndarray:
    """The masks of the altered tumours and of the controls, each with a row for each event."""
    return np.array([event.groups() for event in events]).swapaxes(0, 1)
