"""Which tumours are scored, what was measured in them, and what it is compared with."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from focalshift.activity.settings import ActivitySettings
from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.errors import FocalshiftError
from focalshift.pathway.evidence.moments import Moments, moments
from focalshift.pathway.model import Pathway
from focalshift.progress import log

# Each kind of data, and the level of a protein that it measures.
LEVEL_OF = {"expression": "mRNA", "copy_number": "genome", "protein": "protein", "activity": "active"}
FEWEST_TUMOURS = 3
FEW_NORMALS = 3
# With a smaller share of the genes that the fullest tumour has, levels are all near 0 and would pass for normal.
LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Measurements:
    """Each kind of data that there is, as genes by `tumours`; every gene has a value in some tumour.

    `controls` has the kinds that are compared with other samples than the tumours themselves.
    `moments` are those of each gene over the tumours. `sparse` are the tumours left out for having too few genes.
    """

    tumours: pd.Index
    values: dict[str, pd.DataFrame]
    controls: dict[str, pd.DataFrame]
    moments: dict[str, Moments]
    sparse: pd.Index

    def measured(self, pathway: Pathway) -> pd.DataFrame:
        """Entities by kinds of data. Only a protein can be measured, whatever another entity's name."""
        names = pathway.entities.index
        protein = pathway.entities.to_numpy() == "protein"
        among = {kind: protein & (frame.index.get_indexer(names) >= 0) for kind, frame in self.values.items()}
        return pd.DataFrame(among, names)


def collect(cohort: Cohort, pathway: Pathway, settings: ActivitySettings, threads: int) -> Measurements:
    """The tumours that have expression, or in a cohort without any, those that have some other measurement."""
    given = {"expression": cohort.expression, "protein": cohort.protein, "activity": cohort.activity}
    if cohort.segments is not None or cohort.copy_number is not None:
        given["copy_number"] = gene_copy_number(cohort)
    frames = {kind: frame for kind in LEVEL_OF if (frame := given.get(kind)) is not None}
    if not frames:
        raise FocalshiftError("There is nothing to infer activity from. Give expression, and copy number if you can.")
    deciding = [frames["expression"]] if "expression" in frames else frames.values()
    index = cohort.samples.index
    counts = np.sum([_counts(frame).reindex(index, fill_value=0) for frame in deciding], axis=0)
    enough = counts > LEAST_SHARE * counts.max() if "expression" in frames else counts > 0
    tumours, sparse = index[enough], index[~enough & (counts > 0)]
    values = {kind: part for kind, frame in frames.items() if len(part := _measured(frame, tumours))}
    for kind in frames.keys() - values.keys():
        log.warning("None of the tumours that are scored has %s, so it is not used.", kind.replace("_", " "))
    if not any(len(pathway.proteins.intersection(frame.index)) for frame in values.values()):
        raise FocalshiftError("No protein of the pathway was measured. Name its proteins by their gene symbols.")
    if len(tumours) < FEWEST_TUMOURS and (settings.model, settings.control) != ("paper", "normals"):
        raise FocalshiftError(
            f"Levels are relative to the cohort, which needs {FEWEST_TUMOURS} tumours or more and has {len(tumours)}. "
            "For fewer, set model to paper and control to normals."
        )
    controls = _normals(cohort, values) if settings.control == "normals" else {}
    summaries = {kind: moments(frame.to_numpy(), threads) for kind, frame in values.items()}
    return Measurements(tumours, values, controls, summaries, sparse)


def _counts(frame: pd.DataFrame) -> pd.Series:
    """The number of genes that each tumour has."""
    return pd.Series([len(frame) - np.count_nonzero(np.isnan(own)) for own in frame.to_numpy().T], frame.columns, int)


def _measured(frame: pd.DataFrame, tumours: pd.Index) -> pd.DataFrame:
    """The genes that have a value in one of these tumours."""
    values, columns = frame.to_numpy(), frame.columns.get_indexer(tumours)
    unseen = np.arange(len(values))
    for column in columns[columns >= 0]:
        unseen = unseen[np.isnan(values[unseen, column])]
    if not len(unseen) and frame.columns.equals(tumours):
        return frame
    rows = np.delete(np.arange(len(values)), unseen)
    chosen = np.empty((len(tumours), len(rows)), values.dtype)
    for own, column in zip(chosen, columns, strict=True):
        own[:] = values[:, column][rows] if column >= 0 else np.nan
    return pd.DataFrame(chosen.T, frame.index[rows], tumours, copy=False)


def _normals(cohort: Cohort, values: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Normals' expression, and neutral copy number. Other data have no normals."""
    if "expression" not in values or cohort.normal_expression is None or cohort.normal_expression.empty:
        raise FocalshiftError(
            "control is normals, but no normal sample has expression. Mark the normals in the sample sheet's "
            "normal column, or set control to tumours."
        )
    if (normals := cohort.normal_expression.shape[1]) < FEW_NORMALS:
        log.warning(
            "The control has only %d of %d advised normals: their noise is in every level.", normals, FEW_NORMALS
        )
    if direct := sorted(values.keys() & {"protein", "activity"}):
        log.warning("Measured %s stays relative to the tumours, not to the normals.", " and ".join(direct))
    controls = {"expression": cohort.normal_expression.reindex(values["expression"].index)}
    if "copy_number" in values:
        controls["copy_number"] = pd.DataFrame({"neutral": np.float32(0)}, values["copy_number"].index)
    return controls
