"""The constants of the mutation model. `docs/mutations.md` gives the equations in which they stand."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CountingParameters:
    """What is one event, and which tumours have a background of their own."""

    # Changes this near in one tumour are one event, and indels this near in different tumours are at one site.
    event_bases: int = 10
    # Changes this near in one tumour, whatever their classes, suggest reads from elsewhere in the genome.
    read_bases: int = 100
    # With fewer silent mutations than this for each missense one, they were filtered out.
    least_silent: float = 0.05
    # A tumour with this many frameshifts, in an exome and on a panel, is unstable at repeats.
    unstable_frameshifts: int = 20
    unstable_frameshifts_on_panel: int = 4
    # A tumour is hypermutated at this multiple of the median burden, or of the usual one if that is larger.
    hypermutated_multiple: float = 5.0
    usual_burden: float = 50.0
    usual_burden_on_panel: float = 4.0
    fewest_tumours_for_q: int = 5
    # Holds only where the file says neither where the mutations lie nor what they do.
    fewest_genes_for_q: int = 30


@dataclass(frozen=True)
class BackgroundParameters:
    """Priors of the regression of passengers, as standard deviations of log rates, and of its dispersion."""

    level_sd: float = 1.5
    trait_sd: float = 0.08
    trait_sd_on_panel: float = 0.04
    # How far the power of the atlas's rate may lie from 1.
    atlas_sd: float = 0.2
    # Of each class's level and coefficients, from those that the substitutions share.
    class_level_sd: tuple[float, ...] = (0.2, 0.2, 0.8, 0.15, 0.8)
    class_trait_sd: tuple[float, ...] = (0.05, 0.05, 0.12, 0.05, 0.12)
    neighbourhoods: tuple[float, ...] = (3e5, 3e6)
    # The regression's own dispersion, which only sets the genes' weights in it.
    working_size: float = 5.0
    # Candidates for the spread of log lambda, and for the share of genes in its wide upper tail.
    spreads: tuple[float, ...] = (0.15, 0.2, 0.25, 0.3, 0.36, 0.43, 0.5, 0.6, 0.75, 0.9)
    usual_spread: float = 0.3
    wide_spread: float = 1.2
    wide_shares: tuple[float, ...] = (0.002, 0.006, 0.02)
    poorly_covered: float = 0.06
    # Candidates for each class's size. A panel's are held near the usual, since its drivers would pass for dispersion.
    sizes: tuple[float, ...] = (40.0, 20.0, 10.0, 5.0, 2.5, 1.5, 1.0, 0.6, 0.3)
    usual_sizes: tuple[float, ...] = (40.0, 40.0, 1.5, 10.0, 2.5)
    least_sizes_on_panel: tuple[float, ...] = (40.0, 20.0, 1.0, 10.0, 2.5)
    # Extra missense mutations in a tumour that has one: in a driver, and under local hypermutation or mismapping.
    extra_in_driver: float = 0.1
    extra_if_clustered: float = 0.7
    extra_size: float = 3.0
    clustered_share: float = 0.002


@dataclass(frozen=True)
class SelectionParameters:
    """What a driver's mutations are like."""

    # Role (0 oncogene, 1 suppressor), prior within it, and shares that are missense, in frame and truncating.
    patterns: tuple[tuple[float, ...], ...] = (
        (0, 0.9, 0.95, 0.03, 0.02),
        (0, 0.1, 0.58, 0.4, 0.02),
        (1, 0.55, 0.12, 0.02, 0.86),
        (1, 0.45, 0.6, 0.04, 0.36),
    )
    # By role, the chance of a hotspot; then its widths in residues with their chances, and its share of the drivers.
    has_hotspot: tuple[float, ...] = (0.8, 0.25)
    hotspot_widths: tuple[int, ...] = (1, 6, 40)
    width_priors: tuple[float, ...] = (0.5, 0.25, 0.25)
    least_unevenness: tuple[float, ...] = (1.0, 0.3, 0.12)
    concentrations: tuple[float, ...] = (0.25, 0.55, 0.9)
    # The null's chances of the first few omegas for missense. A slight excess is the background's error.
    slight_excess: tuple[float, ...] = (0.8, 0.15, 0.04, 0.01)
    frequency_decay: float = 0.7
    # A driver is in about this many tumours at least, and adds at least this share to its gene's passengers.
    least_carriers: float = 2.0
    least_excess: float = 0.15
    length_power: float = 0.2
    # A tumour with four times the passengers has about twice the chance of a given driver.
    burden_power: float = 0.5
    clonality: float = 0.6
    second_hit_odds: float = 2.5
    domain_odds: float = 2.5
    # A gene's mutations share their biases, so its allele fractions and lost copies weigh as this many at most.
    independent_events: float = 10.0
    # The chance that a driver's mutations of a class show none of these features.
    unlike_other_drivers: float = 0.1
    # No gene's prior odds are higher, however many of a panel's genes are drivers, so a call needs evidence.
    largest_prior_odds: float = 1 / 3
    # Nor is the average gene's higher: that a gene was chosen for a panel is not the cohort's evidence.
    largest_mean_odds: float = 0.04
    # The odds of a gene that only one tumour speaks for.
    largest_odds_alone: float = 0.5


@dataclass(frozen=True)
class ArtefactParameters:
    """Sites that recur without selection. Kinds are C>T, other substitutions and indels."""

    # By class, the weight of a driver that shows at one site alone, and how that falls with the site's tumours.
    lone_driver: tuple[float, ...] = (0.0, 0.4, 0.04, 0.02, 0.02)
    driver_decay: float = 1.7
    # It is raised by this times the fourth power of the share of tumours, since one lesion defines some cancers.
    defining_lesion: float = 300.0
    # By class, its share of the false substitutions or indels.
    class_shares: tuple[float, ...] = (0.25, 0.65, 0.5, 0.1, 0.5)
    # By kind, such sites in an exome whose other genes show none, and how they fall with their tumours.
    usual_sites: tuple[float, ...] = (1.0, 0.5, 1.0)
    usual_decay: float = 2.5
    # A panel cannot show an exome's hot sites, so they are taken to grow by as many for this many passengers an exome.
    passengers_a_site: float = 5000.0
    # A site of k tumours vouches for sites of h as exp(-decay d - d^2 / 2), d = |log h / k|; less if of another kind.
    decay: float = 3.0
    other_kind: float = 0.3
    # The part of an exome that is taken to be free of them, so that a panel's few sites do not condemn each other.
    clean_share: float = 0.1
    # Beside a false site, a gene's other sites count once, and once more for this many tumours in the cohort.
    tumours_a_repeat: int = 400
    # The most that the carriers, or their allele fractions, multiply the odds of an artefact.
    largest_ratio: float = 30.0
    # The chance that an event is several substitutions a few bases apart: where reads are misaligned, and elsewhere.
    scattered_if_misaligned: float = 0.3
    scattered_otherwise: float = 0.01
    # Substitutions this near to such an event are one site, if they favour misalignment by this ratio.
    misaligned_bases: int = 20
    least_misaligned_ratio: float = 5.0
    hard_to_map_multiple: float = 10.0
    listed_multiple: float = 1000.0


@dataclass(frozen=True)
class KnowledgeParameters:
    """How far the atlas and the established genes move a gene's prior, and a mutation's likelihood ratio."""

    # Prior odds in any tissue: of a reported gene, of an established one, and added for each type that it drives.
    reported_odds: float = 0.003
    established_odds: float = 0.012
    odds_a_type: float = 0.012
    # Added in the type that it drives. What the atlas alone says of a gene counts for less.
    own_type_odds: float = 0.5
    unlisted_trust: float = 0.4
    label_probability: float = 0.8
    # A gene that is in neither table keeps at least this share of its blind odds.
    least_share_of_blind: float = 0.25
    # The cohort scales all the odds above by a factor in this range.
    least_scale: float = 0.05
    largest_scale: float = 3.0
    # The chance that a type's driver drives another cohort of it, at a frequency with this spread of its logarithm.
    shared_driver: float = 0.7
    frequency_sd: float = 0.8
    other_type: float = 0.3
    # The prior of the established role, and of the usual one of two.
    sole_role: float = 0.95
    usual_role: float = 0.7
    # The atlas's classes of mutation weigh as at most this many, in choosing a gene's pattern.
    pattern_events: float = 6.0
    # A known hotspot has this many tumours beyond this multiple of the gene's passengers a residue; more for C>T.
    hotspot_tumours: float = 1.5
    residue_multiple: float = 2.0
    transition_multiple: float = 4.0
    largest_hotspot_ratio: float = 500.0
    least_ratio_elsewhere: float = 0.3
    established_site_ratio: float = 30.0


COUNTING = CountingParameters()
BACKGROUND = BackgroundParameters()
SELECTION = SelectionParameters()
ARTEFACTS = ArtefactParameters()
KNOWLEDGE = KnowledgeParameters()
PARAMETERS = {
    "mutation_counting": COUNTING,
    "mutation_background": BACKGROUND,
    "mutation_selection": SELECTION,
    "mutation_artefacts": ARTEFACTS,
    "mutation_knowledge": KNOWLEDGE,
}
