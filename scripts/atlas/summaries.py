"""What the blind model finds in one cancer type, as counts that name no patient."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from focalshift.cohort.cohort import Cohort
from focalshift.drivers.mutations.events import SILENT
from focalshift.drivers.mutations.model import MutationModel
from focalshift.drivers.trait_prior import TraitPrior
from focalshift.drivers.traits import gene_traits
from focalshift.reference import atlas, genes

BASES = list("ACGT")


@dataclass(frozen=True)
class Summary:
    """`genes` has every column of the atlas's tables by gene. `events` have no tumour's name, and are never stored."""

    tumours: int
    hypermutated: int
    genes: pd.DataFrame
    events: pd.DataFrame


def summarise(cohort: Cohort, passengers: atlas.Passengers) -> Summary:
    traits = gene_traits(cohort.genes, None)
    model = MutationModel.against(cohort, traits, TraitPrior.untrained(traits, flat=False), None, passengers)
    assert model is not None
    assert cohort.mutations is not None
    catalogue, verdict = model.fitted.catalogue, model.verdict(None)
    events = catalogue.events.assign(false=model.false_site_chances())
    real = (events.counted & (events.false < 0.5)).to_numpy()
    heavy = catalogue.hypermutated[events.s]
    by_stratum = np.hstack([catalogue.counts(real & ~heavy), catalogue.counts(real & heavy)])
    changing = events[(events.c != SILENT) & (events.false < 0.5)].drop_duplicates(["g", "s"])
    table = pd.DataFrame(np.hstack([by_stratum, catalogue.counts(real)]), catalogue.genes.index)
    table = table.set_axis([*atlas.COUNTS, *atlas.CLASSES], axis=1).join(model.expected().add_prefix("expected_"))
    table = table.assign(
        mutated=np.bincount(changing.g, minlength=len(table)),
        probability=pd.Series(expit(verdict.log_odds), cohort.genes.index),
        role=pd.Series(verdict.role.clip(-20, 20), cohort.genes.index),
        driven=model.columns(None).driven,
    )
    return Summary(
        len(catalogue.tumours), catalogue.hypermutated.sum(), table, _changes(events, table.index, cohort.mutations)
    )


def _changes(events: pd.DataFrame, names: pd.Index, mutations: pd.DataFrame) -> pd.DataFrame:
    text = mutations[["ref", "alt", "protein_change"]].iloc[events.row].astype(object).set_axis(events.index)
    events = events.assign(gene=names[events.g], **text)
    span = genes("hg19").reindex(events.gene)
    in_hg19 = events.position.between(span.start.to_numpy(), span.end.to_numpy()).mean() > 0.9
    single = events.ref.isin(BASES) & events.alt.isin(BASES)
    return pd.DataFrame(
        {
            "gene": events.gene,
            "class": np.array(atlas.CLASSES)[events.c],
            "position": events.position if in_hg19 else np.nan,
            "ref": events.ref.where(single, ""),
            "alt": events.alt.where(single, ""),
            "residue": events.residue,
            **atlas.amino_acids(events.protein_change),
            "false": events.false,
        }
    ).assign(alt_aa=lambda table: table.alt_aa.where(events.missense, ""))
