"""How genes were ranked, and alterations defined and called."""

from collections.abc import Iterator
from typing import Any

from focalshift.cohort.alterations import DEEP, LEAST_HEIGHT
from focalshift.cohort.copy_number.parameters import THRESHOLD
from focalshift.drivers.settings import SIGNIFICANT
from focalshift.inputs.genome import is_human
from focalshift.plot import findings
from focalshift.plot.wording import count, listing
from focalshift.reference.atlas import types_of
from focalshift.report.inputs import file_name
from focalshift.results.results import Results

TRAITS = "gnomAD 2.1 (Karczewski et al. 2020) and GTEx v7 (GTEx Consortium 2017)"
SIGNS = {
    "known": "its established role",
    "mutations": "the pattern of its mutations",
    "copy_number": "the direction of its focal copy number",
    "fusions": "its fusions",
    "expression": "its expression",
    "pathway": "its gain or loss of function",
}


def ranking(results: Results) -> Iterator[str]:
    given, drivers = findings.settings_of(results, "drivers"), results.drivers
    threshold = THRESHOLD if given["threshold"] is None else given["threshold"]
    assays = _assays(results)
    if results.model("drivers") == "paper":
        yield from _published(given, threshold, "mutations" in assays, "copy_number" in assays)
        return
    yield (
        "Genes were ranked by their posterior probability of being a driver, in a model that extends "
        "MutComFocal (Trifonov et al. 2013)."
    )
    if "mutations" in assays:
        yield from _mutations(results)
    if "copy_number" in assays:
        yield from _copy_number(results, threshold)
    if "fusions" in assays:
        yield (
            "Fusions were weighed against a Poisson background of breaks that allowed for each gene's length and "
            "expression and each tumour's other breaks, and were credited to one partner by its domains (Pfam, "
            "Ensembl 110)."
        )
    if not given["flat_prior"]:
        source = "" if "mutations" in assays else f", in {TRAITS}"
        own = ", and from the cohort's own expression" * ("expression" in _inputs(results))
        yield f"Each gene's prior odds came from its constraint and expression in healthy people{source}{own}."
    yield from _knowledge(results, given, assays)
    if drivers.q_value.notna().any():
        yield f"Q-values are Bayesian false discovery rates, and genes with q < {SIGNIFICANT} were called significant."
    else:
        yield "The data were too few for q-values."
    if used := [name for sign, name in SIGNS.items() if any(drivers.get(f"role_{sign}", ()))]:
        yield f"A gene's role was inferred from {listing(used)}."
    if given["resamples"]:
        yield f"The stability of ranks was assessed in {given['resamples']} random halves of the patients."


def _inputs(results: Results) -> Any:
    """The ranking may have been made from fewer inputs than its folder now holds."""
    return results.record["analyses"]["drivers"].get("inputs", results.record["inputs"])


def _assays(results: Results) -> set[str]:
    return {"copy_number" if kind in ("segments", "copy-number") else kind for kind in _inputs(results)}


def _mutations(results: Results) -> Iterator[str]:
    samples = results.cohort_samples
    silent = ["silent mutations"] * bool((results.cohort_mutations.effect == "silent").any())
    apart = ", apart for each panel" * (samples.mutations_panel[samples.has_mutations].nunique() > 1)
    yield (
        "Missense, in-frame and truncating mutations, and their clustering along the protein, were weighed against a "
        f"negative binomial background fitted to each gene's {listing(['traits', 'neighbours', *silent])}{apart}. "
        f"The traits were those of {TRAITS}."
    )
    if results.record["format_version"] > 1 and _human(results):
        yield "The background started from the rates of passengers in TCGA (Ellrott et al. 2018)."


def _human(results: Results) -> bool:
    return "annotation" not in results.record["inputs"] or is_human(results.cohort_genes.set_index("gene"))


def _copy_number(results: Results, threshold: float) -> Iterator[str]:
    purity = " and corrected for purity where that was given" * bool(results.cohort_samples.purity.notna().any())
    yield (
        f"Copy number was centred on each tumour's baseline{purity}, and changes of at least {threshold:g} in log2 "
        "ratio were lesions. Focal lesions (under 10 Mb) were tested against their cyclic permutation along each "
        "chromosome and formed peaks, within which genes competed to be the target. Whole arms were tested apart."
    )
    if results.record["format_version"] > 1:
        yield (
            "Peaks were significant if they had a called target, or an adjusted p < 0.05 (Benjamini and Hochberg "
            "1995) and no sign of a fragile site, immune receptor or germline variant."
        )


def _knowledge(results: Results, given: dict[str, Any], assays: set[str]) -> Iterator[str]:
    if findings.is_blind(results) or not (given["known_genes"] or _human(results)):
        yield "No list of cancer genes informed the ranking."
        return
    yield f"The ranking was informed by {_known(results, given, assays)}."
    if given["cancer_type"]:
        yield f"The cancer type was given as {given['cancer_type']}."
    passing = findings.significant(results)
    alone = (passing.q_value_blind < SIGNIFICANT).sum()
    yield f"Without that knowledge, a blind ranking called {alone:,} of the {count(len(passing), 'gene')}."


def _known(results: Results, given: dict[str, Any], assays: Any) -> str:
    own = listing(file_name(file["name"]) for file in given["known_genes"]) if given["known_genes"] else ""
    table = "the program's table of established genes (Bailey et al. 2018, with model-labelled additions)"
    table = f"our own table of established genes ({own})" if own else table
    sources = {"mutations": "mutations (Ellrott et al. 2018)", "fusions": "fusions (Gao et al. 2018)"}
    if not (atlas := [source for assay, source in sources.items() if assay in assays and _human(results)]):
        return table
    left_out = sorted({*map(str.upper, given["leave_out"]), *types_of(results.cohort_samples["sample"])})
    without = f", leaving out {listing(left_out)}" if left_out else ""
    return f"{table} and its atlas of TCGA's {listing(atlas)}{without}"


def alterations(results: Results) -> Iterator[str]:
    assays = findings.assays(results)
    if "copy_number" in assays:
        yield (
            f"A gene was amplified at a log2 ratio of at least {DEEP['gain']:g}, or in a focal gain standing "
            f"{LEAST_HEIGHT['gain']:g} above its surroundings; and deleted at \N{MINUS SIGN}{DEEP['loss']:g} or less, "
            f"or in a focal loss of {LEAST_HEIGHT['loss']:g}."
        )
    if findings.has_calls(results):
        yield from _calls(results, assays)


def _calls(results: Results, assays: Any) -> Iterator[str]:
    new = findings.settings_of(results, "annotate")
    fixed = results.record["analyses"]["annotate" if new else "drivers"]["parameters"]
    limits = fixed.get("calls", fixed)
    informed = bool(new) or not findings.is_blind(results)
    cohort = f"an earlier cohort of {count(new['against']['tumours'], 'tumour')}" if new.get("against") else ""
    sources = listing(filter(None, [cohort if new else "the cohort", "the atlas of TCGA" * informed]))
    signs = ["the gene's established mechanism"] * informed
    signs += ["the tumour's burden", "any impact scores"] if "mutations" in assays else []
    signs += (
        ["a second hit"] if "mutations" in assays else ["the lesion's depth and extent"] * ("copy_number" in assays)
    )
    yield (
        "Each alteration's probability of being a driver in its tumour was estimated from the excess of its like over "
        f"passengers in {sources}{f', and from {listing(signs)}' if signs else ''}. A call of driver needed "
        f"{limits['driver']:g}, and one of passenger under {limits['passenger']:g}"
        f"{', with one driver for each amplicon or deletion' * ('copy_number' in assays)}."
    )
    if new:
        yield f"Nothing was fitted to these tumours. Knowledge came from {_known(results, new, assays)}."


def _published(given: dict[str, Any], threshold: float, mutations: bool, copy_number: bool) -> Iterator[str]:
    yield "Autosomal genes were scored with MutComFocal as published (Trifonov et al. 2013)."
    if copy_number:
        yield f"Each segment with an absolute log2 ratio of at least {threshold:g} was a lesion."
    if mutations:
        kept = ", in genes mutated in two tumours or more" * given["recurrent_only"]
        yield f"Each protein-changing mutation was a lesion of one gene{kept}."
    if given["lesions"]:
        yield "Further kinds of lesion came from our own list."
    passes = {1: "one pass", "auto": f"passes until one added under {given['kl_tolerance']:g} bits of divergence"}
    prior = "our own prior" if given["prior"] else "a uniform prior"
    yield f"Scores came from {passes.get(given['iterations'], str(given['iterations']) + ' passes')}, from {prior}."
    ranked_by = "the mean of their combined and integrated scores" if copy_number or given["lesions"] else "this score"
    yield f"Genes were ranked by {ranked_by}. The method gives no p-values or q-values."
