"""Whether the calls for single alterations are right, and their probabilities mean what they say."""

from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

import focalshift
from focalshift import Driver, Results, reference
from focalshift.cohort.cohort import TRUNCATING
from focalshift.execution.seeds import stream
from focalshift.patients.calls import labels
from focalshift.reference import atlas
from scripts.validation.calibration import PASSENGER_CLASSES
from scripts.validation.cohorts import PublicData
from scripts.validation.targets import permuted

Rows = Iterator[dict[str, object]]
TEXTBOOK = {
    "lung_msk_2017": {
        "EGFR exon 19 deletions": "gene == 'EGFR' and effect == 'inframe' and 55242415 <= position <= 55242513",
        "EGFR L858R": "label == 'EGFR L858R'",
        "EGFR T790M": "gene == 'EGFR' and position == 55249071",
        "KRAS G12": "gene == 'KRAS' and 25398284 <= position <= 25398285",
        "BRAF V600E": "label == 'BRAF V600E'",
        "PIK3CA H1047R": "label == 'PIK3CA H1047R'",
        "MET exon 14 skipping": "label == 'MET exon skipping'",
        "CDK4 amplification, deep": "label == 'CDK4 amplification' and depth == 'deep'",
        **{f"{gene} fusions": f"gene == '{gene}' and kind == 'fusion'" for gene in ("ALK", "ROS1", "RET")},
    },
    "thyroid_mskcc_2016": {"TERT promoter": "label == 'TERT promoter'"},
}
HELD_OUT = {"Missense": (["missense"], ["missense"]), "Truncating": (TRUNCATING, ["stop", "frameshift"])}
BINS = [0, 0.05, 0.2, 0.5, 0.75, 0.85, 0.95, 1]
SIMULATED_COHORTS, PLANTED_GENES = 6, 60


def tested_variants(data: PublicData) -> Rows:
    """Each missense variant that Brown et al. 2019 collected is annotated as a tumour of its own."""
    tested = data.table("truth/variants.tsv.gz")
    maf = tested.drop(columns="driver").assign(Tumor_Sample_Barcode=[f"V{n}" for n in range(len(tested))])

    def scores() -> dict[str, object]:
        calls = focalshift.annotate(mutations=maf).alterations.set_index("sample").reindex(maf.Tumor_Sample_Barcode)
        driver, called = tested.driver.to_numpy(), (calls.call == "driver").to_numpy()
        chance = calls.driver_probability.fillna(0).to_numpy()
        area = mannwhitneyu(chance[driver], chance[~driver]).statistic / driver.sum() / (~driver).sum()
        return {
            "Variants": len(maf),
            "AUROC": area,
            "Precision": driver[called].mean(),
            "Recall": called[driver].mean(),
        }

    yield {"Knowledge": "As shipped", **scores()}
    with patch("focalshift.patients.mutations.score.established_changes", lambda rows: pd.Series("", rows.index)):
        yield {"Knowledge": "Without the established changes", **scores()}


def _study(data: PublicData, name: str) -> tuple[Results, Results]:
    """Ranked, and annotated from the atlas alone."""
    return data.study(name), focalshift.annotate(**data.study_inputs(name))


def textbook_variants(data: PublicData) -> Rows:
    for study, queries in TEXTBOOK.items():
        tables = []
        for results in _study(data, study):
            rows = results.alterations.assign(label=labels)
            position = results.cohort_mutations.position.astype(float).reindex(rows.row).to_numpy()
            tables.append(rows.assign(position=np.where(rows.kind == "mutation", position, np.nan)))
        for name, query in queries.items():
            ranked, alone = (rows.query(query).call.eq("driver").groupby(rows["sample"]).any() for rows in tables)
            called = {
                "Driver by `drivers`": ranked.sum(),
                "Tumours, for `annotate`": len(alone),
                "Driver by `annotate`": alone.sum(),
            }
            yield {"Study": study, "Alteration": name, "Tumours": len(ranked), **called}


def tumours_with_a_driver(data: PublicData) -> Rows:
    for name in data.table("truth/studies.tsv").name:
        ranked, alone = (results.patients.n_drivers for results in _study(data, name))
        yield {
            "Study": name,
            "Tumours": len(ranked),
            "With a driver": f"{(ranked > 0).mean():.0%}",
            "Drivers a tumour": ranked.mean(),
            "With a driver, by `annotate`": f"{(alone > 0).mean():.0%}",
            "Drivers a tumour, by `annotate`": alone.mean(),
        }


def simulated_calls(seed: int, tumours: int = 200, *, blind: bool = False) -> pd.DataFrame:
    """The alterations of a cohort with drivers of every frequency in unknown genes, and whether each was `planted`."""
    random = stream(seed, "calls")
    genes = reference.genes("hg38").query("chrom not in ['X', 'Y']").index.difference(reference.established().index)
    drivers = []
    for number, gene in enumerate(random.choice(genes, PLANTED_GENES, replace=False)):
        share = {
            "copy_altered" if number % 6 == 0 else "mutated": float(np.exp(random.uniform(np.log(0.01), np.log(0.2))))
        }
        drivers.append(Driver(gene=gene, role="oncogene" if random.random() < 0.5 else "suppressor", **share))
    cohort = focalshift.simulate(tumours=tumours, drivers=drivers, seed=seed)
    rows = focalshift.find_drivers(
        segments=cohort.segments, mutations=cohort.mutations, blind=blind, resamples=0
    ).alterations
    copies = cohort.planted.role.map({"oncogene": "amplification", "suppressor": "deletion"})
    kinds = cohort.planted.assign(kind=copies.where(cohort.planted.copy_altered > 0, "mutation"))[["gene", "kind"]]
    carried = cohort.carriers.rename_axis(index="sample", columns="gene").stack()
    planted = pd.MultiIndex.from_frame(carried[carried].reset_index().merge(kinds)[["sample", "gene", "kind"]])
    return rows.assign(planted=pd.MultiIndex.from_frame(rows[["sample", "gene", "kind"]]).isin(planted))


def call_calibration(data: PublicData) -> Rows:
    """Established genes are left out: none is planted, so whatever is known of them is false here."""
    rows = pd.concat(map(simulated_calls, range(SIMULATED_COHORTS)))
    rows = rows[~rows.gene.isin(reference.established().index)]
    kind = np.where(rows.kind == "mutation", "Mutations", "Copy number")
    for (name, within), own in rows.groupby([kind, pd.cut(rows.driver_probability, BINS)], observed=True):
        yield {
            "Kind": name,
            "Probability": f"{within.left:g} to {within.right:g}",
            "Alterations": len(own),
            "Mean probability": own.driver_probability.mean(),
            "Share planted": own.planted.mean(),
        }


def sums_and_excess(data: PublicData) -> Rows:
    """For the genes that are called by their mutations. A tumour counts once in a gene and class, as in the excess."""
    for cohort in data.peers.index:
        results = data.ranking(cohort)
        genes = results.drivers.query("q_value < 0.05 and mutation_probability > 0.9").set_index("gene")
        excess = genes.n_missense + genes.n_truncating - genes.expected_missense - genes.expected_truncating
        rows = results.alterations.query("kind == 'mutation' and gene in @genes.index")
        effect = rows.effect.mask(rows.effect.isin(TRUNCATING) & (rows.effect != "frameshift"), "stop")
        total = rows.groupby(["gene", "sample", effect]).driver_probability.max().groupby("gene").sum()
        ratio = (total / excess).dropna()
        yield {
            "Cohort": cohort,
            "Genes": len(genes),
            "Excess": round(excess.sum()),
            "Sum of probabilities": round(total.sum()),
            "A gene's sum over its excess: median": ratio.median(),
            "Middle 80%": f"{ratio.quantile(0.1):.2f} to {ratio.quantile(0.9):.2f}",
        }


def passenger_calls(data: PublicData) -> Rows:
    """Silent mutations with random effects, and segments turned about each chromosome, under names of no cohort."""
    for cohort in data.peers.index:
        random = stream(0, "passengers", cohort)
        # Some of TP53's silent mutations break splicing, and drive.
        maf = data.table(f"cohorts/{cohort}/mutations.maf.gz").query(
            "Variant_Classification == 'Silent' and Hugo_Symbol != 'TP53'"
        )
        effect = pd.Series(random.choice(list(PASSENGER_CLASSES), len(maf), p=[*PASSENGER_CLASSES.values()]), maf.index)
        change = next(name for name in ("HGVSp_Short", "Protein_Change") if name in maf)
        maf = maf.assign(Variant_Classification=effect, **{change: maf[change].str.extract(r"^(p\.[A-Z*]\d+)")[0]})
        segments = permuted(data.table(f"cohorts/{cohort}/segments.seg.gz"), random)
        maf["Tumor_Sample_Barcode"], segments["Sample"] = (
            names.str.replace("TCGA", "N").str.replace("-", "") for names in (maf.Tumor_Sample_Barcode, segments.Sample)
        )
        ranked = focalshift.find_drivers(segments=segments, mutations=maf, resamples=0)
        alone = focalshift.annotate(segments=segments, mutations=maf)
        counts = {
            "Drivers a tumour": ranked.patients.n_drivers.mean(),
            "By `annotate`": alone.patients.n_drivers.mean(),
        }
        yield {"Passengers from": cohort, **counts}


def held_out_passengers(data: PublicData) -> Rows:
    """Each TCGA type is annotated from the others. In established genes, the probabilities should sum to the excess."""
    types, rows = atlas.types().query("tumours > 0").index, []
    for name in types:
        calls = focalshift.annotate(mutations=data.folder / f"cohorts/{name}/mutations.maf.gz").alterations
        rows.append(calls.drop_duplicates(["sample", "gene", "effect"]))
    known = reference.established().query("mechanisms.str.contains('mutation')").index
    calls, background = (table[table.gene.isin(known)] for table in (pd.concat(rows), atlas.genes()))
    for name, (effects, classes) in HELD_OUT.items():
        chance = calls.driver_probability[calls.effect.isin(effects)]
        expected = background[[f"expected_{each}" for each in classes]].to_numpy().sum()
        yield {
            "Class": name,
            "Mutations": len(chance),
            "Excess": round(len(chance) - expected),
            "Sum of probabilities": round(chance.sum()),
        }
