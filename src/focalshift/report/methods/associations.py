"""How pairs, groups, outcome and pathways were tested."""

from collections.abc import Iterator

import pandas as pd

from focalshift.plot import findings
from focalshift.results.results import Results


def tests(results: Results) -> Iterator[str]:
    tables, settings = results.tables, findings.settings_of(results, "associations")
    if "pairs" in tables:
        counted = "driver alterations" if settings["alterations"] == "drivers" else "all alterations"
        yield (
            f"Associations were tested on {counted}, for genes altered in at least {settings['min_tumours']} tumours, "
            "among the tumours in which each gene was assayed."
        )
        within = next((f", {names}" for names in tables["pairs"].within if names), "")
        yield (
            f"Mutual exclusivity and co-occurrence of {len(tables['pairs']):,} pairs were tested by the exact "
            f"conditional test (two-sided mid-p) within strata of alteration burden{within} and panel. Pairs that one "
            "copy-number lesion or fusion could alter were tested on their mutations alone. False discovery rates "
            "were controlled by the procedure of Benjamini and Hochberg (1995), weighted by each pair's expected "
            "overlap."
        )
    if "groups" in tables:
        yield (
            f"Each group of {' and of '.join(settings['by'])} was compared with the rest by Firth's logistic "
            f"regression{_adjusted(tables['groups'])}, with profile-likelihood intervals and Benjamini-Hochberg "
            "correction over genes and groups."
        )
    if "group_scores" in tables:
        yield (
            f"Activities and shifts were compared between groups by linear regression"
            f"{_adjusted(tables['group_scores'])}, allowing for unequal variances."
        )
    if "survival" in tables:
        time, status = settings["survival"]
        yield (
            f"Outcome ({time}, {status}) was related to each gene by a Cox model with Efron's handling of ties"
            f"{_adjusted(tables['survival'])}, with likelihood ratio tests, Wald intervals and "
            f"Benjamini-Hochberg correction over {len(tables['survival']):,} genes. Survival curves are Kaplan-Meier "
            "estimates."
        )
        if tables["survival"].penalised.any():
            yield "Where a hazard ratio had no finite estimate, the model was given a log-F(2, 2) penalty."
    if "atlas_frequencies" in tables:
        yield (
            f"Frequencies of protein-changing mutation were set beside those of TCGA's {settings['beside'].upper()} "
            "and, where the cohorts are independent, compared by Fisher's exact test without adjustment for burden."
        )
    if "pathways" in tables:
        sets = "the given gene sets" if settings["gene_sets"] else "ten pathways after Sanchez-Vega et al. (2018)"
        yield f"A tumour was altered in each of {sets} if any member gene was, and these were tested as genes were."


def _adjusted(table: pd.DataFrame) -> str:
    terms = dict.fromkeys(term for terms in table.adjusted_for.unique() for term in terms.split(", ") if term)
    return f", adjusted for {', '.join(terms)}" if terms else ""
