"""Read the inputs without analysing them."""

from typing import Any

from focalshift.inputs.assemble import assemble
from focalshift.inputs.settings import Inputs
from focalshift.inputs.summary import describe

__all__ = ["check", "describe"]

LEAST_TUMOURS = 2


def check(inputs: Inputs, threads: int = 1) -> dict[str, Any]:
    """The cohort's summary. Inputs that can be read but not analysed raise nothing: see its `problems`."""
    summary = assemble(inputs, threads=threads).summary
    if summary["tumours"] < LEAST_TUMOURS and not summary["problems"]:
        summary["problems"].append(
            "One tumour is too few: every analysis compares tumours. Give the whole cohort, with a name for each."
        )
    return summary
