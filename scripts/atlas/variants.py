"""Learn the numbers of the calls from the TCGA cohorts: python -m scripts.atlas.variants DATA

It rewrites substitutions.tsv, and prints the values that patients/parameters.py marks as learned. No variant's
label is used: all that is fitted is how far mutations exceed the passengers that are expected.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize, minimize_scalar
from scipy.special import logsumexp

from focalshift import reference
from focalshift.cohort.alterations import AMPLIFICATION, DELETION
from focalshift.inputs.assemble import read_cohort
from focalshift.inputs.settings import Inputs
from focalshift.patients.copy_number import GRADES, lesion_grades
from focalshift.patients.mutations import tumours
from focalshift.patients.mutations.places import Tally, located
from focalshift.patients.mutations.pooled import Pooled, substitutions
from focalshift.patients.odds import Odds
from focalshift.patients.parameters import PARAMETERS, CallParameters
from focalshift.progress import log
from focalshift.reference import atlas

# Per cent of human residues, Kyte and Doolittle's hydropathy times ten, volume in cubic angstroms, and charge.
AMINO_ACIDS = pd.DataFrame(
    {
        "share": [7.0, 2.3, 4.7, 7.1, 3.7, 6.6, 2.6, 4.3, 5.7, 10.0, 2.1, 3.6, 6.3, 4.8, 5.6, 8.3, 5.4, 6.0, 1.2, 2.7],
        "hydropathy": [18, 25, -35, -35, 28, -4, -32, 45, -39, 38, 19, -35, -16, -35, -45, -8, -7, 42, -9, -13],
        "volume": [89, 109, 111, 138, 190, 60, 153, 167, 169, 167, 163, 114, 113, 144, 173, 89, 116, 140, 228, 194],
        "charge": [0, 0, -1, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0],
    },
    list("ACDEFGHIKLMNPQRSTVWY"),
)  # fmt: skip
CHANGES = pd.MultiIndex.from_tuples(
    [(ref, alt) for ref in AMINO_ACIDS.index for alt in AMINO_ACIDS.index if ref != alt], names=["ref_aa", "alt_aa"]
)
ALIKE = ("ILVM", "FYW", "DE", "KR", "STA", "GAS", "NDS", "QEK", "HYNQ")
ROLES = ("oncogene", "suppressor")
# A residue's tumours beyond this many add nothing to what is learned of amino acids.
MOST_TUMOURS = 8
# Chosen by how well the changes of held-out genes were foreseen.
RIDGE = 15.0
# Residues with no mutation or one are so many that one in this number stands for them.
THINNED = 10
WITH_SEGMENTS = ("BRCA", "CESC", "GBM", "LUSC", "OV", "PAAD", "SARC")


def burden_numbers(mutations: pd.DataFrame, p: CallParameters) -> dict[str, tuple[float, ...]]:
    """Pooled odds hold at the burden B where B^(power - 1) is its mean over all passengers."""
    sorts = [mutations.effect.isin(sort) for sort in (tumours.SUBSTITUTIONS, tumours.INDELS)]
    usual = tuple(own.groupby(mutations["sample"]).sum().median() for own in sorts)
    burden, power = tumours.burdens(mutations, replace(p, usual_burden=usual)), p.burden_power - 1
    return {"usual_burden": usual, "atlas_burden": tuple(np.mean(burden[own] ** power) ** (1 / power) for own in sorts)}


def passenger_rates(passengers: pd.DataFrame, weight: pd.Series) -> pd.Series:
    """Each change's share of the passengers. Those that need two bases to change get half a mutation."""
    counts = (weight / weight.mean()).groupby([passengers.ref_aa, passengers.alt_aa]).sum().reindex(CHANGES).fillna(0)
    return (counts + 0.5) / (counts + 0.5).sum()


def sizes(passengers: pd.DataFrame, rate: pd.Series) -> dict[str, float]:
    """Pairs of passengers share a place 1 + 1 / size times as often as they would if its rate were as foreseen."""
    n = passengers.groupby("gene").size()
    pairs = (n * (n - 1) / (reference.genes("hg38").coding_length.reindex(n.index) / 3)).sum()
    share = AMINO_ACIDS.share / AMINO_ACIDS.share.sum()

    def size(keys: list[str], foreseen: float) -> float:
        together = passengers.groupby(["gene", "residue", *keys]).size().clip(upper=4)
        return 1 / ((together * (together - 1)).sum() / (pairs * foreseen) - 1)

    return {
        "any_residue": size([], 1),
        "residue_size": size([], (rate.groupby("ref_aa").sum() ** 2 / share).sum()),
        "change_size": size(["alt_aa"], ((rate**2).groupby("ref_aa").sum() / share).sum()),
    }


def residue_numbers(pooled: Pooled, genes: np.ndarray, size: float) -> tuple[np.ndarray, float]:
    """The weights of the surroundings, and the spread, under which the residues' own counts are likeliest."""
    length = pooled.genes.length.to_numpy(int)
    g, residue = np.repeat(genes, length[genes]), np.concatenate([np.arange(1.0, length[each] + 1) for each in genes])
    count = pooled.missense.near(g, residue)
    kept = (count > 1) | (np.random.default_rng(0).random(len(g)) < 1 / THINNED)
    g, residue, count = g[kept], residue[kept], count[kept]
    weight, terms = np.where(count > 1, 1, THINNED), pooled.surroundings(g, residue)
    expected = (pooled.genes.expected_missense / pooled.genes.length).to_numpy()[g]

    def cost(values: np.ndarray) -> float:
        prior = Odds.around(np.exp(terms @ values[1:]), values[0])
        return -weight @ logsumexp(prior.log_likelihood(count, expected, size), b=prior.weights, axis=1) / 1000

    start, bounds = [1.5, 0, 0.1, 0.2, 0.3, 0.4, 0], [(0.5, 3), (-3, 3), *[(0, 2)] * 4, (-2, 2)]
    best = minimize(cost, start, bounds=bounds, options={"ftol": 1e-6}).x
    return best[1:], best[0]


def change_ratios(events: pd.DataFrame, passenger: pd.Series, driver: pd.Series) -> pd.Series:
    """P(change) is proportional to passenger + odds driver ratio, where log ratio is linear in the change's traits.

    `driver` is the spectrum with each tumour weighed by its drivers: they come from quieter tumours than passengers.
    """
    ref, alt = (AMINO_ACIDS.loc[CHANGES.get_level_values(level)].reset_index(drop=True) for level in (0, 1))
    step = ((alt - ref) / AMINO_ACIDS.std()).drop(columns="share")
    named = [pd.get_dummies(CHANGES.get_level_values(level)) for level in (0, 1)]
    alike = [2 * any(old in group and new in group for group in ALIKE) for old, new in CHANGES]
    distance, itself = np.sqrt((step**2).sum(axis=1)), 0.6 * np.eye(len(CHANGES))
    traits = np.column_stack([step.clip(lower=0), (-step).clip(lower=0), *named, alike, distance, itself]).astype(float)
    k, odds = CHANGES.get_indexer(pd.MultiIndex.from_frame(events[["ref_aa", "alt_aa"]])), events.odds.to_numpy()
    weight = np.minimum(1, MOST_TUMOURS / events.groupby(["g", "residue"]).g.transform("size").to_numpy())

    def ratios(values: np.ndarray) -> np.ndarray:
        return np.exp(traits @ values) / (driver.to_numpy() @ np.exp(traits @ values))

    def cost(values: np.ndarray) -> tuple[float, np.ndarray]:
        """With its gradient."""
        spectrum = driver.to_numpy() * ratios(values)
        chance = passenger.to_numpy()[k] + odds * spectrum[k]
        drivers = np.bincount(k, weight * odds * spectrum[k] / chance, len(CHANGES))
        slope = traits.T @ (drivers - drivers.sum() * spectrum)
        return RIDGE * values @ values - weight @ np.log(chance), 2 * RIDGE * values - slope

    return pd.Series(ratios(minimize(cost, np.zeros(traits.shape[1]), jac=True, method="L-BFGS-B").x), CHANGES)


def substitution_table(rate: pd.Series, ratios: pd.DataFrame) -> pd.DataFrame:
    whole = ratios.mul(rate, axis=0).groupby("ref_aa").sum().div(rate.groupby("ref_aa").sum(), axis=0)
    whole = whole.assign(rate=rate.groupby("ref_aa").sum(), alt_aa="").reset_index()
    table = pd.concat([whole, ratios.assign(rate=rate).reset_index()]).sort_values(["ref_aa", "alt_aa"])
    table["rate"] /= table.ref_aa.map(AMINO_ACIDS.share / AMINO_ACIDS.share.sum())
    return table[["ref_aa", "alt_aa", "rate", *ROLES]]


def change_spread(
    events: pd.DataFrame, role: str, pooled: Pooled, residue_spread: float, size: dict[str, float]
) -> float:
    """The spread under which each change's count is likeliest, given the other changes of a recurrent residue."""
    places = events.groupby(["g", "residue", "ref_aa"], as_index=False).agg(
        total=("odds", "size"), odds=("odds", "first")
    )
    table = substitutions().reset_index()
    rows = places.merge(table.query("alt_aa != '' and rate > 0.01")).merge(
        table.query("alt_aa == ''").drop(columns="alt_aa"), on="ref_aa", suffixes=("", "_all")
    )
    rows = rows.merge(events.groupby(["g", "residue", "alt_aa"]).size().rename("own").reset_index(), how="left").fillna(
        0
    )
    rows = rows[rows.total - rows.own > 1]
    rate = (pooled.genes.expected_missense / pooled.genes.length).to_numpy()[rows.g]
    residue = Odds.around((rows.odds * rows[f"{role}_all"]).to_numpy(), residue_spread)
    residue = residue.given(
        (rows.total - rows.own).to_numpy(), rate * (rows.rate_all - rows.rate).to_numpy(), size["residue_size"]
    )

    def cost(spread: float) -> float:
        prior = residue.of_part((rows[role] / rows[f"{role}_all"]).to_numpy(), np.full(len(rows), spread))
        log = prior.log_likelihood(rows.own.to_numpy(), rate * rows.rate.to_numpy(), size["change_size"])
        return -logsumexp(log, b=prior.weights, axis=1).sum()

    return minimize_scalar(cost, bounds=(0.3, 2.5), options={"xatol": 0.02}).x


def learn_mutations(mutations: pd.DataFrame, p: CallParameters) -> dict[str, object]:
    learned = burden_numbers(mutations, p)
    p = replace(p, **learned)
    missense = (
        mutations.assign(burden=tumours.burdens(mutations, p)).query("effect == 'missense'").dropna(subset="residue")
    )
    passengers = missense[~missense.gene.isin(atlas.genes().gene)]
    passengers = passengers.assign(**atlas.amino_acids(passengers.protein_change)).query("alt_aa != ''")
    rate, driver = (passenger_rates(passengers, passengers.burden**power) for power in (0, p.burden_power - 1))
    size = sizes(passengers, rate)

    known = reference.established()
    known = known[known.mechanisms.str.contains("mutation") & known.index.isin(atlas.genes().gene)]
    pooled = Pooled.of(known.index, (), p)
    events = located(missense[missense.gene.isin(known.index)], pooled.sites).dropna(subset="residue")
    events = events.assign(g=known.index.get_indexer(events.gene))
    # The atlas spreads a lone mutation over its stretch, where it would vouch for itself.
    exact = events.groupby(["g", "residue"]).size()
    g, residue = (exact.index.get_level_values(level).to_numpy() for level in (0, 1))
    damped = Tally(g, residue, p.damping * np.log1p(exact.to_numpy() / p.damping))
    pooled = replace(pooled, missense=Tally(g, residue, exact.to_numpy()), damped=damped)
    genes = {role: np.flatnonzero(known.role.str.startswith(role)) for role in ROLES}
    weights, spreads = zip(*(residue_numbers(pooled, genes[role], size["any_residue"]) for role in ROLES), strict=True)

    events = events[pd.MultiIndex.from_frame(events[["ref_aa", "alt_aa"]]).isin(CHANGES)]
    by_role = {role: events[events.g.isin(genes[role])] for role in ROLES}
    for role, own in zip(ROLES, weights, strict=True):
        terms = pooled.surroundings(by_role[role].g.to_numpy(), by_role[role].residue.to_numpy())
        by_role[role] = by_role[role].assign(odds=np.exp(terms @ own))
    ratios = pd.DataFrame({role: change_ratios(by_role[role], rate, driver) for role in ROLES})
    path = reference.DATA / "substitutions.tsv"
    substitution_table(rate, ratios).to_csv(path, sep="\t", index=False, float_format="%.3g")
    substitutions.cache_clear()
    return learned | {
        "residue_weights": weights,
        "residue_spread": spreads,
        "change_spread": [
            change_spread(by_role[role], role, pooled, own, size) for role, own in zip(ROLES, spreads, strict=True)
        ],
        "residue_size": size["residue_size"],
        "change_size": size["change_size"],
    }


def learn_lesions(alterations: pd.DataFrame, p: CallParameters) -> dict[str, object]:
    """By grade of lesion, the excess of the established targets over the median gene of their arms."""
    genes, learned = reference.genes("hg19"), {}
    arm = genes.chrom.astype(str) + genes.cytoband.str.extract("([pq])")[0]
    for kind, name in ((AMPLIFICATION, "amplified_odds"), (DELETION, "deleted_odds")):
        rows = alterations[alterations.kind == kind]
        counts = pd.crosstab(rows.gene.to_numpy(), lesion_grades(rows, p))
        counts = counts.reindex(index=genes.index, columns=range(len(GRADES)), fill_value=0)
        targets = reference.established().mechanisms.str.contains(kind).reindex(genes.index, fill_value=False)
        usual = counts.groupby(arm).transform("median").clip(lower=0.5)
        learned[name] = (counts[targets].sum() / usual[targets].sum() - 1).tolist()
    return learned


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    cohorts = parser.parse_args().data / "cohorts"
    log.setLevel("ERROR")
    types = atlas.types().query("tumours > 0").index
    called = [read_cohort(Inputs(mutations=cohorts / name / "mutations.maf.gz")).mutations for name in types]
    profiled = [read_cohort(Inputs(segments=cohorts / name / "segments.seg.gz")).alterations for name in WITH_SEGMENTS]
    numbers = learn_mutations(pd.concat(called, ignore_index=True), PARAMETERS)
    for name, value in (numbers | learn_lesions(pd.concat(profiled, ignore_index=True), PARAMETERS)).items():
        print(f"{name} = {np.round(value, 2).tolist()}")
