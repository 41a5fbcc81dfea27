from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from focalshift import reference
from focalshift.drivers.analysis import analyse
from focalshift.drivers.settings import DriverSettings
from focalshift.execution.executor import Executor
from focalshift.inputs.assemble import read_cohort
from focalshift.inputs.settings import Inputs
from focalshift.results.record import cohort_tables
from focalshift.results.tsv import plain
from focalshift.simulation.cohort import simulate


@pytest.fixture(scope="session")
def cohort_of():
    return lambda **inputs: read_cohort(Inputs(**inputs))


@pytest.fixture(scope="session")
def tables_of():
    """The analysis's tables, without resampling unless asked."""
    return lambda cohort, threads=1, **settings: analyse(
        cohort, DriverSettings(**{"resamples": 0, **settings}), Executor(threads)
    )


@pytest.fixture(scope="session")
def planted():
    return simulate(tumours=150, seed=1)


@pytest.fixture(scope="session")
def cohort(planted, cohort_of):
    return cohort_of(**planted.inputs)


@pytest.fixture(scope="session")
def tables(cohort, tables_of):
    return tables_of(cohort, resamples=6) | cohort_tables(cohort) | {"alterations": plain(cohort.alterations)}


@pytest.fixture(scope="session")
def segments_alone(cohort):
    samples = cohort.samples.assign(has_mutations=False, has_expression=False)
    return replace(cohort, mutations=None, expression=None, samples=samples)


@pytest.fixture(scope="session")
def genome_with():
    """One tumour's SEG table in hg38: `level` throughout, except for lesions of chromosome, start, end and log2."""
    lengths = reference.cytobands("hg38").groupby("chrom").end.max().drop("Y")

    def build(sample, *lesions, level=0.0):
        rows = []
        for chrom, length in lengths.items():
            own = [lesion for lesion in lesions if lesion[0] == chrom]
            edges = np.unique([1, length + 1, *(min(at, length + 1) for _, a, b, _ in own for at in (a, b + 1))])
            for start, stop in pairwise(edges):
                log2 = level + sum(value for _, a, b, value in own if a <= start <= b)
                rows.append((sample, chrom, start, stop - 1, log2))
        return pd.DataFrame(rows, columns=["Sample", "Chromosome", "Start", "End", "Segment_Mean"])

    return build
