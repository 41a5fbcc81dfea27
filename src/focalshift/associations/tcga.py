"""How often each gene is mutated in this cohort, beside a TCGA type of the atlas."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from focalshift.associations.columns import ATLAS_FREQUENCIES
from focalshift.associations.stats.intervals import frequency
from focalshift.cohort.alterations import MUTATION
from focalshift.cohort.cohort import PROTEIN_CHANGING
from focalshift.cohort.coverage import Coverage
from focalshift.columns import conform
from focalshift.errors import FocalshiftError
from focalshift.reference import atlas
from focalshift.statistics import benjamini_hochberg

# The type's own drivers are listed too, so that one which this cohort lacks is seen.
SURE = 0.9


def tcga_type(name: str) -> str:
    if (code := name.upper().removeprefix("TCGA-")) not in atlas.types().index:
        raise FocalshiftError(f"beside is {name!r}; choose from {', '.join(atlas.types().index)}.")
    return code


def atlas_table(alterations: pd.DataFrame, coverage: Coverage, genes: Iterable[str], code: str) -> pd.DataFrame:
    """Protein-changing mutations, passengers included, as the atlas counts them. Tumours of the type get no test."""
    from scipy.stats import fisher_exact

    evidence, tumours = atlas.genes(), int(atlas.types().tumours[code])
    names = sorted({*genes, *evidence.gene[(evidence.type == code) & (evidence.probability > SURE)]})
    assayed = coverage.n_assayed("mutations", atlas.mutated().index.intersection(names))
    own = alterations[(alterations.kind == MUTATION) & alterations.effect.isin(PROTEIN_CHANGING)]
    counts, independent = own.groupby("gene")["sample"].nunique(), code not in atlas.types_of(coverage.samples.index)
    rows = []
    for gene, n in assayed[assayed > 0].items():
        ours, theirs = int(counts.get(gene, 0)), round(atlas.mutated()[code][gene] * tumours)
        p_value = fisher_exact([[ours, n - ours], [theirs, tumours - theirs]]).pvalue if independent else np.nan
        rows.append(
            {"gene": gene, "type": code, "n_mutated": ours, "n_assayed": n, "p_value": p_value}
            | frequency(ours, n)
            | {"tcga_frequency": theirs / tumours, "tcga_mutated": theirs, "tcga_tumours": tumours}
        )
    table = pd.DataFrame(rows, columns=list(ATLAS_FREQUENCIES))
    table["q_value"] = benjamini_hochberg(table.p_value.to_numpy(float))
    order = table.sort_values(["frequency", "tcga_frequency", "gene"], ascending=[False, False, True])
    return conform(order.reset_index(drop=True), ATLAS_FREQUENCIES)
