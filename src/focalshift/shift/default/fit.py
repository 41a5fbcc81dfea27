"""What the default model learns from expression alone, before it knows the events."""

from functools import partial

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.errors import FocalshiftError
from focalshift.pathway.evidence.expression import learn_adjustment
from focalshift.pathway.evidence.moments import row_products
from focalshift.pathway.evidence.platform import stored
from focalshift.pathway.evidence.ranks import z_scores
from focalshift.pathway.load import load_pathway
from focalshift.pathway.neighbourhood import ACTIVE, MRNA, PROTEIN, Wiring
from focalshift.pathway.reliability import citations
from focalshift.shift.default.confounders import sheet_covariates
from focalshift.shift.default.decoys import make_decoys
from focalshift.shift.default.footprint import Footprints
from focalshift.shift.default.scores import StandardScores
from focalshift.shift.placement import STORED, feature_names
from focalshift.shift.runs.observations import observed
from focalshift.shift.settings import ShiftSettings


class ExpressionFit:
    """`scores` is `genes`, those that are expressed and vary, by tumours, with 0 for what is missing.

    sheet, components: the sample sheet's `covariates`, and the principal components of expression, as rows.
    tables: what places new tumours on these scores.
    """

    def __init__(self, cohort: Cohort, settings: ShiftSettings, threads: int) -> None:
        """The embedded network supplies the decoys whatever the pathway, since a user's may hold one regulator."""
        assert cohort.expression is not None
        tumours, embedded = cohort.expression.columns, Wiring(load_pathway(None))
        self.sheet, self.covariates = sheet_covariates(cohort, tumours, settings.covariates)
        adjustment, scores, components = learn_adjustment(
            cohort.expression, partial(gene_copy_number, cohort), citations(embedded), threads
        )
        if scores.empty:
            raise FocalshiftError(
                f"No gene's expression varies among the {len(tumours)} tumours. Give log2 values, or counts."
            )
        direct = {PROTEIN: cohort.protein, ACTIVE: cohort.activity}
        parts = {MRNA: scores} | {level: z_scores(values) for level, values in direct.items() if values is not None}
        self.data = StandardScores(*observed(parts, pd.Index([])), components)
        self.genes, self.scores = scores.index, self.data.values[MRNA]
        self.gene_row = {gene: row for row, gene in enumerate(self.genes.tolist())}
        self.deviations = np.sqrt(row_products(self.scores, self.scores) / len(tumours)).clip(min=1e-3)
        self.components, self.features = components.T, feature_names(self.genes, components)
        self.decoys = make_decoys(embedded, self.data, settings.seed)
        self.footprints = Footprints(self.scores, self.sheet, settings.seed, threads)
        self.tables = stored(STORED, adjustment, cohort.expression)
