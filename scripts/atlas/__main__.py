"""Rewrite the embedded atlas of mutations: python -m scripts.atlas DATA [--cache FOLDER]"""

import argparse
import pickle
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from focalshift import reference
from focalshift.cohort.cohort import Cohort
from focalshift.inputs.assemble import read_cohort
from focalshift.inputs.settings import Inputs
from focalshift.progress import log
from focalshift.reference import atlas
from scripts.atlas.summaries import summarise
from scripts.atlas.tables import by_length, compact, tables


def read(maf: Path, cache: Path | None) -> Cohort:
    kept = None if cache is None else cache / f"{maf.parent.name}.pkl"
    if kept is not None and kept.exists():
        return pickle.loads(kept.read_bytes())
    cohort = read_cohort(Inputs(mutations=maf))
    if kept is not None:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(cohort))
    return cohort


def derive(cohorts: Mapping[str, Cohort], barcodes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each type is fitted twice: against lengths alone, then against the passengers of all the other types."""
    start = by_length()
    first = tables({name: summarise(cohort, start) for name, cohort in cohorts.items()}, barcodes)
    others = partial(atlas.pooled_passengers, first.__getitem__)
    return tables({name: summarise(cohort, others((name,))) for name, cohort in cohorts.items()}, barcodes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the cohorts as they were read")
    arguments = parser.parse_args()
    log.setLevel("ERROR")
    barcodes = pd.read_csv(arguments.data / "annotations/tcga_survival.tsv.gz", sep="\t")
    mafs = {name: arguments.data / "cohorts" / name / "mutations.maf.gz" for name in sorted(set(barcodes.cancer_type))}
    cohorts = {name: read(maf, arguments.cache) for name, maf in mafs.items() if maf.exists()}
    for name, table in derive(cohorts, barcodes).items():
        path = reference.DATA / f"atlas_{name}.parquet"
        compact(table).to_parquet(path, index=False, compression="zstd", compression_level=19)
        print(f"{path.name}: {len(table):,} rows, {path.stat().st_size:,} bytes")
