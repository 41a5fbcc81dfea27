"""Every number that the model of fusions assumes. docs/fusions.md gives the equations."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FusionParameters:
    """A pair of numbers is for the 5' partner and the 3' partner, unless it says otherwise."""

    # The background.
    length_slope: tuple[float, float] = (1.05, 0.65)
    """Log rate for one standard deviation of log length, before the cohort is seen."""
    expression_slope: tuple[float, float] = (0.8, 0.2)
    """The same for expression in healthy tissues."""
    abundance_slope: float = 0.2
    """The same for being among the most abundant transcripts, which join by chance while a library is made."""
    slope_sd: float = 0.2
    """How far a cohort's slopes may be from those."""
    unseen_breaks: float = 10.0
    """Added to the cohort's own, so that a list of only a few reported fusions does not make each one a marvel."""
    reach: float = 2e6
    """Bases on either side within which breaks count as one amplicon, or as one fragile region."""
    clustered: float = 0.4
    """The share of a tumour's breaks that fall within that reach of its others."""
    region_weight: float = 3.0
    """The breaks that a region must be expected to have for its own rate to count as much as the genome's."""
    burden_weight: float = 2.0
    """The same for a tumour's own rate against the cohort's."""
    spread: tuple[float, float] = (0.6, 2.5)
    """Standard deviation of a gene's log rate around the background: in most genes, and in fragile ones."""
    fragile: float = 0.03
    """The share of genes that are fragile."""
    miscalled: tuple[float, float, float] = (0.002, 3.0, 1.2)
    """The share of genes that attract false calls whatever their length; their median number, and its log's spread."""

    # Pairs. A triple is for a possible read-through, for other neighbours, and for distant partners.
    read_through_gap: float = 1e5
    """A gene on the same strand may be read on into the next, if no more bases than this lie between."""
    neighbour_gap: float = 1e6
    distance_ratios: tuple[float, float, float] = (0.05, 0.4, 1.3)
    """How much commoner each distance is among drivers than among passengers."""
    recurring: tuple[float, float, float] = (0.2, 0.03, 0.002)
    """The share of passenger pairs that recur beyond chance, as artefacts and inherited rearrangements do."""
    recurring_weight: float = 200.0
    """The pairs that a cohort needs for its own such share to count as much."""
    few_reads: int = 4
    """A pair that never has more reads than this gains nothing by recurring, as misread transcripts recur too."""
    driver_tail: float = 2.0
    """The exponent of the power law for the tumours that have a driver's pair."""
    passenger_tail: tuple[float, float] = (5.0, 0.7)
    """The same for a passenger that recurs, which the cohort decides: its prior mean and standard deviation."""
    frame_ratios: tuple[float, float] = (2.0, 0.25)
    """How much commoner among activating fusions are those in frame, and those out of frame."""
    domain_lost: float = 0.01
    """The same for those that lose the gene's kinase or DNA-binding domain."""
    least_keeping: float = 0.1
    """The least chance that a passenger keeps such a domain, however little of the gene lies beyond it."""
    driver_pairs: tuple[float, ...] = (0.5, 2.0, 6.0, 20.0)
    """The partners that a driver may have in a very large cohort."""
    driver_pair_weights: tuple[float, ...] = (0.45, 0.35, 0.15, 0.05)
    broken_pairs: float = 4.0
    """The factor on those for a suppressor, which any partner can break."""
    half_cohort: float = 300.0
    """The tumours in which half of those partners are seen."""

    # Prior odds.
    plain_odds: tuple[float, float] = (2e-6, 5e-5)
    dna_binding_odds: tuple[float, float] = (1e-4, 5e-4)
    kinase_odds: tuple[float, float] = (5e-4, 2e-3)
    broken_odds: float = 1e-5
    also_mutated: float = 0.3
    """The chance that a gene which drives when rearranged is also selected through mutations."""

    # What knowledge may do.
    established_odds: tuple[float, float] = (0.005, 0.04)
    """The odds of a gene that is reported, and of one that is established, to be activated by fusion."""
    not_kinase: float = 0.3
    """The factor on those for a gene that is no kinase, as its fusions drive fewer tissues."""
    atlas_odds: float = 0.01
    """The odds of a gene that certainly drives one of the atlas's types by fusion."""
    other_type: float = 0.3
    """What a type counts for, when the user names another."""
    suppressor_odds: float = 0.015
    """The odds that an established suppressor drives a cohort by being broken."""
    five_prime_share: float = 0.25
    """The chance that a known gene acts as the 5' partner, before the atlas is asked."""
    known_pair: tuple[float, float] = (10.0, 50.0)
    """The factor for each of the atlas's tumours that has a known driver's very pair, and its bound."""

    # One tumour alone.
    usual_breaks: float = 4.0
    """Broken genes in a typical tumour, besides those of the fusion in question."""
    driven_share: tuple[float, float] = (0.02, 0.025)
    """The share of tumours that a gene drives by fusion, if it does in their type: an oncogene, and a suppressor."""
    unheard_of: float = 0.1
    """The factor on that share for an oncogene that nobody has seen drive by fusion."""
    unordered: float = 0.25
    """The factor for a new pair of unknown order, which is mostly a break in DNA that need make no transcript."""


PARAMETERS = FusionParameters()
