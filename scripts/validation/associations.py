"""Do known relations come out, and do the tests of association hold their rate where there is nothing to find?"""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

import focalshift
from focalshift import Results, reference
from focalshift.associations.analysis import analyse
from focalshift.associations.settings import AssociationSettings
from focalshift.cohort.coverage import PANEL_COLUMNS, Coverage, no_panels
from focalshift.statistics import benjamini_hochberg
from scripts.validation.cohorts import PublicData

Row = dict[str, object]
PAIRS = [
    ("LUAD", "EGFR", "KRAS", "exclusive"),
    ("LUAD", "KEAP1", "STK11", "together"),
    ("THCA", "BRAF", "NRAS", "exclusive"),
    ("LGG", "ATRX", "TP53", "together"),
]
ER_NEGATIVE = {"TP53": "commoner", "PIK3CA": "rarer", "GATA3": "rarer", "MAP3K1": "rarer"}
PASSENGERS, SHUFFLES = 200, 20
_RANKED: dict[str, Results] = {}


def ranked(data: PublicData, cohort: str) -> Results:
    if cohort not in _RANKED:
        path = (
            "studies/metabric/somaticMutations.txt.gz" if cohort == "METABRIC" else f"cohorts/{cohort}/mutations.maf.gz"
        )
        _RANKED[cohort] = focalshift.find_drivers(mutations=data.folder / path, resamples=0, threads=1)
    return _RANKED[cohort]


def associate(results: Results, sheet: pd.DataFrame | None = None, **settings: object) -> dict[str, pd.DataFrame]:
    return analyse(results.tables, results.coverage, AssociationSettings(**settings), sheet)


def known_associations(data: PublicData) -> Iterator[Row]:
    """With default settings, so that each q-value allows for all that the cohort's drivers were tested for."""

    def row(cohort: str, relation: str, found: pd.DataFrame, ratio: str) -> Row:
        numbers = {"Ratio": ratio, "p": "p_value", "q": "q_value"}
        values = {name: found[column].min() for name, column in numbers.items()}
        return {"Cohort": cohort, "Known relation": relation, **values, "q without weights": values["q"]}

    for cohort, a, b, relation in PAIRS:
        pairs = associate(ranked(data, cohort))["pairs"]
        found = pairs[(pairs.gene_a == a) & (pairs.gene_b == b) & (pairs.relation == relation)]
        plain = pd.Series(benjamini_hochberg(pairs.p_value.to_numpy()), pairs.index)[found.index].min()
        yield row(cohort, f"{a} and {b} {relation}", found, "odds_ratio") | {"q without weights": plain}
    groups = associate(ranked(data, "METABRIC"), data.table("studies/metabric/patientData.txt.gz"), by="erStatus")
    negative = groups["groups"].query("group == 'NEG'")
    for gene, how in ER_NEGATIVE.items():
        yield row("METABRIC", f"{gene} {how} if ER-negative", negative[negative.gene == gene], "odds_ratio")
    outcome = associate(ranked(data, "LGG"), data.table("annotations/tcga_survival.tsv.gz"), survival="OS.time,OS")
    yield row("LGG", "IDH1 with longer survival", outcome["survival"].query("gene == 'IDH1'"), "hazard_ratio")


def null_associations(data: PublicData) -> Iterator[Row]:
    """Fisher's test, on the same tumours and blind to panels, stands beside ours where it goes wrong."""
    random = np.random.default_rng(0)
    for cohort in ("UCEC", "STAD"):
        results = ranked(data, cohort)
        genes = _passengers(results, PASSENGERS)
        pairs = associate(results, test_genes=genes, alterations="all")["pairs"]
        fisher = _fisher(pairs.n_both, pairs.n_a, pairs.n_b, pairs.n_assayed)
        yield _rates(f"Pairs of the {len(genes)} most mutated passengers, {cohort}", [pairs], [fisher])
    for cohort, share in (("METABRIC", 0.25), ("UCEC", 0.1)):
        results, tables = ranked(data, cohort), []
        tumours = results.cohort_samples["sample"]
        for _ in range(SHUFFLES):
            sheet = pd.DataFrame({"sample": tumours, "group": np.where(random.random(len(tumours)) < share, "a", "b")})
            tables.append(associate(results, sheet, by="group")["groups"].query("group == 'a'"))
        yield _rates(f"Shuffled groups, {cohort}, {SHUFFLES} times", tables)
    outcomes = data.table("annotations/tcga_survival.tsv.gz")
    for cohort in ("LGG", "UCEC"):
        results = ranked(data, cohort)
        own = outcomes[outcomes["sample"].isin(results.cohort_samples["sample"])]
        sheets = (own.assign(sample=random.permutation(own["sample"].to_numpy())) for _ in range(SHUFFLES))
        tables = [associate(results, sheet, survival="OS.time,OS")["survival"] for sheet in sheets]
        yield _rates(f"Shuffled outcomes, {cohort}, {SHUFFLES} times", tables)
    for cohort in ("METABRIC", "UCEC"):
        made = [_on_two_panels(ranked(data, cohort), random) for _ in range(SHUFFLES // 2)]
        yield _rates(f"Groups that differ only in panel, {cohort}, {len(made)} times", *zip(*made, strict=True))


def _passengers(results: Results, n: int) -> list[str]:
    drivers = results.drivers[
        (results.drivers.q_value > 0.5) & ~results.drivers.gene.isin(reference.established().index)
    ]
    return drivers.nlargest(n, "n_mutated").gene.tolist()


def _on_two_panels(results: Results, random: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """A random half of the tumours keep only the mutations of a panel, which has half of the 200 most mutated genes."""
    genes = results.drivers.nlargest(200, "n_mutated").gene.to_numpy()
    panel, samples = genes[random.random(len(genes)) < 0.5], results.cohort_samples
    small = random.random(len(samples)) < 0.5
    rows = results.alterations
    rows = rows[rows.gene.isin(panel) | rows["sample"].isin(samples["sample"][~small])]
    samples = samples.assign(group=np.where(small, "a", "b"), **{PANEL_COLUMNS["mutations"]: np.where(small, "a", "")})
    changed = {"alterations": rows, "cohort_samples": samples}
    changed["cohort_panels"] = pd.DataFrame({"panel": "a", "gene": panel})
    results = replace(results, tables=results.tables | changed)
    groups = associate(results, by="group", test_genes=list(genes), alterations="all")["groups"]
    carriers = rows[rows.gene.isin(genes)].drop_duplicates(["gene", "sample"])
    counts = carriers["sample"].isin(samples["sample"][small]).groupby(carriers.gene).agg(["sum", "size"])
    return groups.query("group == 'a'"), _fisher(counts["sum"], counts["size"], small.sum(), len(samples))


def _fisher(both: pd.Series, a: pd.Series, b: pd.Series | int, n: pd.Series | int) -> np.ndarray:
    """Twice the smaller tail."""
    k = np.arange(max(a) + 1)[:, None]
    chance, both = np.exp(hypergeom.logpmf(k, n, a, b)), both.to_numpy()
    return np.minimum(2 * np.minimum((chance * (k <= both)).sum(axis=0), (chance * (k >= both)).sum(axis=0)), 1)


def _rates(null: str, tables: list[pd.DataFrame], fisher: list[np.ndarray] | None = None) -> Row:
    table = pd.concat(tables)
    row = {"Null": null, "Tests": len(table), "% with p < 0.05": 100 * (table.p_value < 0.05).mean()}
    row |= {"% with p < 0.01": 100 * (table.p_value < 0.01).mean(), "With q < 0.05": (table.q_value < 0.05).sum()}
    return row | {"By Fisher's test": fisher and sum((benjamini_hochberg(p) < 0.05).sum() for p in fisher)}


def association_speed(data: PublicData | None = None, genes: int = 500, tumours: int = 10_000) -> Iterator[Row]:
    """Simulated: frequencies fall from 30% to 0.6%, and burdens are log-normal. A first run loads the code."""
    random, annotation = np.random.default_rng(0), reference.genes("hg38")
    names, samples = annotation.index[:: len(annotation) // genes][:genes], pd.Index([f"T{t}" for t in range(tumours)])
    rate = 0.3 * np.arange(1, genes + 1)[:, None] ** -0.63 * random.lognormal(-0.3, 0.8, tumours)
    g, t = np.nonzero(random.random(rate.shape) < -np.expm1(-rate))
    rows = {"sample": samples[t], "gene": names[g], "kind": "mutation", "effect": "missense", "call": "driver"}
    tables = {
        "alterations": pd.DataFrame(rows | {"site": "", "row": np.arange(len(g))}),
        "drivers": pd.DataFrame({"gene": names, "q_value": 0.0}),
        "cohort_genes": annotation.reset_index(),
    }
    sheet = {"has_mutations": True} | dict.fromkeys(["has_segments", "has_copy_number", "has_fusions"], False)
    sheet |= {"group": random.choice(["a", "b"], tumours), "days": random.exponential(1000, tumours).round()}
    sheet |= {"died": random.random(tumours) < 0.4} | dict.fromkeys(PANEL_COLUMNS.values(), "")
    coverage = Coverage(pd.DataFrame(sheet, samples), no_panels())
    analyse(tables, coverage, AssociationSettings(test_genes=tuple(names[:2])))
    jobs = {"Pairs and pathways": {}, "With groups": {"by": "group"}, "With survival": {"survival": "days,died"}}
    for job, settings in jobs.items():
        start = time.process_time()
        analyse(tables, coverage, AssociationSettings(**settings))
        yield {f"{genes} genes, {tumours:,} tumours": job, "Processor seconds": time.process_time() - start}
