"""Each mutation's probability of being a driver, from the atlas, a ranked cohort and its own tumour."""

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import TRUNCATING as TRUNCATING_EFFECTS
from focalshift.cohort.cohort import Cohort
from focalshift.columns import places_in
from focalshift.drivers.knowledge import Knowledge
from focalshift.patients import genes
from focalshift.patients.genes import ONCOGENE, SUPPRESSOR, Ranked
from focalshift.patients.mutations import tumours
from focalshift.patients.mutations.established import established_bases, established_changes
from focalshift.patients.mutations.places import located
from focalshift.patients.mutations.pooled import CLASSES, INFRAME, MISSENSE, TRUNCATING, Pooled, substitutions
from focalshift.patients.mutations.recurrence import in_cohort
from focalshift.patients.odds import probability
from focalshift.patients.parameters import CallParameters
from focalshift.patients.scores import counted, joined
from focalshift.reference import atlas

CLASS_OF_EFFECT = {"missense": MISSENSE, "other": MISSENSE, "inframe": INFRAME} | dict.fromkeys(
    TRUNCATING_EFFECTS, TRUNCATING
)


def score_mutations(
    cohort: Cohort, knowledge: Knowledge | None, ranked: Ranked | None, p: CallParameters
) -> pd.DataFrame:
    """`probability` and `basis`, indexed by row of the cohort's mutations, for the genes that may drive.

    `change` is the protein change that the atlas has at that base, where the file gives none.
    A missense mutation is `unproven` if only its gene's record speaks for it: its residue does not recur in the atlas
    beyond chance, and no ranked cohort shows the gene to drive tumours like this one.
    """
    assert cohort.mutations is not None
    table = _candidate_genes(cohort.mutations, knowledge, ranked, p)
    pooled = Pooled.of(table.index, knowledge.left_out if knowledge else tuple(atlas.types().index), p)
    variants = _weighed(cohort.mutations, table, pooled, knowledge, cohort.summary.get("mutations", {}).get("build"))
    if ranked is None:
        listed = variants["sample"].map(cohort.mutations["sample"].value_counts())
        variants["ratio"] = variants.ratio.where(listed >= p.fewest_for_burden, 1.0)
    hits, impact = tumours.second_hits(variants, cohort, p), tumours.impacts(variants, p)
    variants["ratio"] *= hits.ratio * impact.ratio
    if ranked is None or ranked.mutations is None:
        chance = variants.trust * probability((variants.odds * variants.ratio).to_numpy())
        said = pd.Series("", variants.index)
    else:
        evidence = variants if ranked.own else _weighed(ranked.mutations, table, pooled, knowledge)
        chance, said = in_cohort(variants, evidence, table.index, ranked, p)
    heavy = np.where(variants.burden >= p.hypermutated, "hypermutated tumour", "")
    basis = joined(variants.words, said, variants.gene_words, hits.words, impact.words, heavy)
    wrong = (variants["class"] == TRUNCATING) & (variants.role == ONCOGENE) & ~variants.established
    # Where truncation at one end activates, a mutation without a residue may lie there.
    wrong &= ~(variants.truncation_activates & variants.residue.isna())
    # Without knowledge, a mutation outside the protein has no background to be judged against.
    unjudged = ~variants.effect.isin(CLASS_OF_EFFECT) & ~variants.established
    return pd.DataFrame(
        {
            "probability": chance.mask(wrong, chance.clip(upper=p.wrong_way)).mask(unjudged),
            "change": ("p." + variants.told).where(variants.protein_change.isna() & (variants.told != "")),
            "unproven": (variants.site_odds < p.driver / (1 - p.driver)) & ~variants.established & ~variants.drives,
            "basis": np.select(
                [unjudged, wrong], ["no background outside the protein", "truncates an oncogene"], basis
            ),
        }
    )


def _candidate_genes(
    mutations: pd.DataFrame, knowledge: Knowledge | None, ranked: Ranked | None, p: CallParameters
) -> pd.DataFrame:
    names = pd.Index(mutations.gene.unique(), dtype=str).sort_values()
    table = pd.DataFrame(
        {
            "trust": genes.mutation_trust(names, knowledge, p),
            "standing": genes.standing(knowledge, "mutation", names),
            "truncation_activates": genes.standing(knowledge, "truncation", names) == genes.ESTABLISHED,
            "role": genes.roles(names, knowledge, ranked),
        }
    )
    found = 0 if ranked is None else ranked.drivers.mutation_probability.reindex(names).fillna(0)
    table = table[
        (np.maximum(table.trust, found) >= p.least_trust) | names.isin(mutations.gene[mutations.site.notna()])
    ]
    words = genes.described(table.standing.to_numpy(), table.role.to_numpy())
    words = np.where((words == "") & (table.trust > 0), "selected in the atlas", words)
    drives = pd.Series(found, names)[table.index] >= 0.5
    return table.assign(drives=drives, suppressor=table.role.str.startswith(SUPPRESSOR).astype(bool), gene_words=words)


def _weighed(
    mutations: pd.DataFrame, table: pd.DataFrame, pooled: Pooled, knowledge: Knowledge | None, build: str | None = None
) -> pd.DataFrame:
    """The candidate genes' mutations, with their genes' columns and

    odds: by the atlas, if the gene can drive; `class_odds` is the mean of the gene's truncating, or other, passengers.
    ratio: the multiple for the tumour's `burden`. established: whether it lies at such a site. words: of the place.
    site_odds: of a missense mutation, by its residue alone.
    length, mutability: the protein's, and the amino acid's passenger rate over the average one's.
    """
    p = pooled.p
    rows = mutations.assign(burden=tumours.burdens(mutations, p)).reset_index(drop=True)
    rows = rows[places_in(table.index, rows.gene) >= 0]
    rows = rows.assign(site=rows.site.astype(object).fillna(""))
    rows = rows[rows.effect.isin(CLASS_OF_EFFECT) | (rows.site != "")]
    rows = rows.astype({"gene": str, "position": float, "residue": float})
    unplaced = (rows.position.isna() & rows.residue.isna()) | (rows.effect == "other")
    sites = pd.concat([pooled.sites, established_bases()], ignore_index=True) if knowledge else pooled.sites
    rows = located(rows, sites, build).join(table, on="gene").assign(g=table.index.get_indexer(rows.gene))
    rows["class"] = rows.effect.astype(object).map(CLASS_OF_EFFECT).fillna(MISSENSE)
    rows["ratio"] = tumours.burden_ratios(rows, rows.burden.to_numpy(), p)
    rows["length"] = pooled.genes.length.to_numpy()[rows.g]
    rows["mutability"] = rows.ref_aa.astype(object).map(substitutions().rate.xs("", level=1)).astype(float).fillna(1)
    if knowledge is None:
        return rows.assign(odds=1.0, class_odds=1.0, site_odds=np.nan, established=False, words="")
    by_class = pooled.class_odds(table.role.str.contains(SUPPRESSOR).to_numpy(bool))
    lost = table.role.str.startswith(SUPPRESSOR) & (table.standing == genes.ESTABLISHED)
    by_class[TRUNCATING] = by_class[TRUNCATING].clip(lower=p.least_truncating_odds * lost)
    c = pd.Index(CLASSES).get_indexer(rows["class"])
    rows["odds"] = by_class.to_numpy()[rows.g, c]
    rows["class_odds"] = rows.odds.mask(rows["class"] == INFRAME, by_class[MISSENSE].to_numpy()[rows.g])
    rows["words"] = np.where(rows["class"] == TRUNCATING, "truncating", "").astype(object)

    missense = rows[(rows["class"] == MISSENSE) & ~unplaced]
    counts = pooled.missense_counts(missense)
    rows.loc[missense.index, "odds"] = pooled.missense_odds(missense, counts)
    rows["site_odds"] = pd.Series(pooled.site_odds(counts), missense.index)
    rows.loc[missense.index, "words"] = _missense_words(missense, counts, pooled)
    inframe = rows[(rows["class"] == INFRAME) & ~unplaced]
    rows.loc[inframe.index, "odds"], count = pooled.inframe_odds(inframe, inframe.odds.to_numpy())
    rows.loc[inframe.index, "words"] = counted("in-frame indels nearby in {} atlas tumours", count, least=2)

    rows["words"] = rows.words.mask((rows.trust == 0) & rows.words.str.startswith("not recurrent"), "")

    kind = established_changes(rows).where(rows.gene.isin(knowledge.genes.index), "")
    rows.loc[kind != "", ["trust", "site_odds"]] = 1.0, np.inf
    rows["odds"] = rows.odds.mask(kind != "", rows.odds.clip(lower=p.established_site_odds))
    rows["gene_words"] = rows.gene_words.mask(kind != "", "")
    rows["words"] = rows.words.mask(
        kind != "", joined("known " + kind + " mutation", rows.words.where(rows.words.str.contains(r"\d"), ""))
    )

    listed = pd.MultiIndex.from_frame(knowledge.sites[["gene", "site"]])
    established = pd.MultiIndex.from_frame(rows[["gene", "site"]]).isin(listed)
    return rows.assign(
        established=established,
        odds=rows.odds.mask(established, rows.odds.clip(lower=p.established_site_odds)),
        trust=rows.trust.mask(established, 1.0),
        gene_words=rows.gene_words.mask(established, "established site: " + rows.site.astype(str)),
        words=rows.words.mask(established, ""),
    )


def _missense_words(variants: pd.DataFrame, counts: pd.DataFrame, pooled: Pooled) -> np.ndarray:
    g, residue, p = variants.g.to_numpy(), variants.residue.to_numpy(float), pooled.p
    same = counted("this change in {} atlas tumours", counts.change * counts.listed * (variants.alt_aa != ""), least=2)
    there = counted("this residue in {} atlas tumours", (counts.change + counts.others) * counts.listed, least=2)
    expected = (pooled.genes.expected_missense / pooled.genes.length).to_numpy()[g] * (2 * p.neighbours + 1)
    near = pooled.missense.near(g, residue, p.neighbours)
    nearby = counted("{} atlas tumours mutated nearby", near * (near > 3 * expected), least=4)
    inside = pooled.domain_of(g, residue)[0]
    rare = np.where(inside, "not recurrent in the atlas; in a domain", "not recurrent in the atlas")
    mostly = (same != "") & (counts.change >= counts.others / 3)
    return np.select([mostly, there != "", nearby != ""], [same, there, nearby], rare)
