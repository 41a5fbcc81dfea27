"""The records in which a plan reaches the kernel."""

from typing import NamedTuple

import numpy as np

# One number of each sample in a block fills a cache line: 16 samples in float32, and 8 in float64.
BLOCK_BYTES = 64
# An edge has so many vectors: three for its message to the child, and then two for that to the parent.
PER_EDGE, TO_CHILD, TO_PARENT = 5, 0, 3

# One visit to a variable, with all that the kernel needs to know of it.
STEP = np.dtype(
    [
        ("variable", "i4"),
        ("downward", "i4"),  # so many of its children, listed first, are sent a message
        ("upward", "i4"),  # whether its parents are
        ("first_parent", "i4"),  # its edges from parents are consecutive
        ("parents", "i4"),
        ("first_child", "i4"),  # into `Layout.children`
        ("informed", "i4"),  # so many children, listed first, have evidence at or below them
        ("slot", "i4"),  # of its evidence, or -1
        ("query", "i4"),  # its row in the output, or -1
        ("rule", "i4"),
        ("lead", "i4"),  # a vote is decided once either side leads by more than this
        ("stray", "f8"),  # the chance of each unexpected state: noise / 2
        ("kept", "f8"),  # by how much the expected one is likelier
    ],
    align=True,
)
EDGE = np.dtype(
    [("reliability", "f8"), ("absent", "f8"), ("sign", "i4"), ("parent", "i4"), ("child", "i4")], align=True
)
CHILD = np.dtype([("edge", "i4"), ("variable", "i4")], align=True)
STAGE = np.dtype([("start", "i4"), ("stop", "i4"), ("action", "i4")], align=True)
ONCE, REPEAT, READ, READ_AND_BETHE = range(4)


class Layout(NamedTuple):
    edges: np.ndarray
    children: np.ndarray  # grouped by parent
    steps: np.ndarray
    stages: np.ndarray
    slots: np.ndarray  # for each observation, or -1 if it was pruned
    tie: np.ndarray

    def rounded(self) -> "Layout":
        """With its numbers in float32, which spares the kernel a conversion at every use."""
        return self._replace(edges=_rounded(self.edges), steps=_rounded(self.steps), tie=self.tie.astype("f4"))


def _rounded(records: np.ndarray) -> np.ndarray:
    fields = [(name, "f4" if records.dtype[name] == "f8" else "i4") for name in records.dtype.names or ()]
    return records.astype(np.dtype(fields, align=True))


class Workspace(NamedTuple):
    """The state of one block. The first three arrays are rows of vectors."""

    messages: np.ndarray  # PER_EDGE for each edge
    evidence: np.ndarray  # two ratios for each slot
    scratch: np.ndarray
    pending: np.ndarray  # for each variable, a bit for each lane in which it has news
