import numpy as np
import pandas as pd
import pytest

from focalshift import reference
from focalshift.cohort.cohort import MUTATION_COLUMNS, Cohort
from focalshift.cohort.coverage import PANEL_COLUMNS
from focalshift.execution.executor import Executor
from focalshift.pathway.load import load_pathway
from focalshift.pathway.model import Pathway
from focalshift.shift.analysis import analyse
from focalshift.shift.settings import ShiftSettings


class World:
    """A cohort of noise on a small pathway, into which a test writes what it needs.

    KEAP1 inhibits NFE2L2, which AHR transcribes. NFE2L2 and TP53 each have 20 targets, of which 5 are repressed.
    """

    def __init__(self, tumours=120, genes=900, seed=0):
        self.random = np.random.default_rng(seed)
        self.samples = pd.Index([f"T{number:03}" for number in range(tumours)], name="sample")
        named = ["NFE2L2", "KEAP1", "TP53", "AHR", "TTN"]
        annotated = reference.genes("hg38").index.drop(named)
        others = self.random.choice(annotated.to_numpy(object), genes, replace=False).tolist()
        self.targets = {"NFE2L2": others[:20], "TP53": others[20:40]}
        self.signs = np.repeat([1, -1], [15, 5])
        self.others = others[40:]
        self.edges = [("KEAP1", "NFE2L2", "activity", -1, 30), ("AHR", "NFE2L2", "transcription", 1, 30)]
        for gene, targets in self.targets.items():
            self.regulate(gene, targets, self.signs)
        shape = len(named) + genes, tumours
        self.expression = pd.DataFrame(self.random.normal(8, 1, shape), sorted(named + others), self.samples)
        self.variants, self.sheet, self.more = [], pd.DataFrame(index=self.samples), {}
        self.copy_number = None
        self.sequenced = np.ones(tumours, bool)

    def regulate(self, gene, targets, signs):
        self.edges += [(gene, target, "transcription", sign, 10) for target, sign in zip(targets, signs, strict=True)]

    def mutate(self, gene, tumours, effect="missense", **columns):
        self.variants += [{"sample": name, "gene": gene, "effect": effect, **columns} for name in self.samples[tumours]]

    def move(self, genes, tumours, by):
        self.expression.loc[genes, self.samples[tumours]] += np.broadcast_to(by, len(genes))[:, None]

    def activate(self, gene, tumours, by):
        self.move(self.targets[gene], tumours, by * self.signs)

    def copy(self, genes, tumours, log2):
        if self.copy_number is None:
            self.copy_number = pd.DataFrame(0.0, self.expression.index, self.samples)
        self.copy_number.loc[genes, self.samples[tumours]] = log2

    @property
    def pathway(self):
        edges = pd.DataFrame(self.edges, columns=["source", "target", "kind", "sign", "references"])
        return Pathway(pd.Series("protein", sorted({*edges.source, *edges.target})), edges)

    @property
    def cohort(self):
        copies = self.copy_number is not None
        flags = {
            "has_segments": False,
            "has_fusions": False,
            "has_mutations": self.sequenced,
            "has_copy_number": copies,
        }
        samples = pd.DataFrame({**flags, "has_expression": True}, self.samples)
        samples = samples.assign(sex="female", purity=np.nan, ploidy=np.nan, purity_corrected=False, flag="")
        samples = samples.assign(**dict.fromkeys(PANEL_COLUMNS.values(), ""))
        return Cohort(
            samples=samples,
            covariates=self.sheet,
            genes=reference.genes("hg38"),
            build="hg38",
            mutations=pd.DataFrame(self.variants).reindex(columns=[*MUTATION_COLUMNS, "site"])
            if self.variants
            else None,
            expression=self.expression.astype("float32"),
            copy_number=self.copy_number.astype("float32") if copies else None,
            **self.more,
        )

    def tables(self, threads=1, **options):
        return analyse(self.cohort, self.pathway, ShiftSettings(**options), Executor(threads))

    def shift(self, **options):
        return self.tables(**options)["shift"].set_index("event")


@pytest.fixture(scope="session")
def new_world():
    return World


@pytest.fixture
def world():
    return World()


@pytest.fixture
def planted(world):
    """NFE2L2 gains function in the first 20 tumours, and TP53 loses it in the last 30."""
    world.mutate("NFE2L2", slice(20))
    world.activate("NFE2L2", slice(20), 0.9)
    world.mutate("TP53", slice(90, None))
    world.activate("TP53", slice(90, None), -0.9)
    return world


@pytest.fixture(scope="session")
def on_network():
    """Analyses a cohort on the embedded network, or on another."""

    def run(cohort, pathway=None, **options):
        return analyse(cohort, pathway or load_pathway(None), ShiftSettings(**options), Executor(1))

    return run
