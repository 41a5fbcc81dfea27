"""The fixed settings by which profiles are cleaned and cut into lesions."""

from dataclasses import dataclass

# The smallest |log2 ratio| that is a lesion, unless another is given. It is the paper's.
THRESHOLD = 0.2


@dataclass(frozen=True)
class ProfileParameters:
    """Lengths are in bases, and levels and heights in log2."""

    # A shorter segment takes its neighbour's level.
    shortest_segment: int = 20_000
    # Gaps that only mean a lack of markers: anywhere, at the end of a chromosome, and where no gene starts.
    narrow_gap: int = 300_000
    end_gap: int = 1_000_000
    desert: int = 3_000_000
    # Platforms stop up to this far short of a chromosome's last gene.
    unmeasured_end: int = 4_000_000
    # Correcting for less would mostly magnify noise.
    least_purity: float = 0.2
    longest_focal: int = 10_000_000
    # A step that stands less than this above its broad surroundings is noise on a broad lesion.
    least_focal_height: float = 0.1


@dataclass(frozen=True)
class ArtefactParameters:
    """Short segments that come from the assay or from the germline. A spike is one that passes both neighbours."""

    longest_spike: int = 600_000
    longest_on_panel: int = 3_000_000
    # A locus is noisy if this many tumours, and this share of them, have spikes the other way,
    fewest_opposite: int = 3
    opposite_share: float = 0.01
    # and those number at least this fraction of the spikes in question.
    opposite_ratio: float = 0.15
    # A spike there is believed if it is this many times as high as the opposite ones. A loss counts to this depth.
    above_noise: float = 3.0
    deepest_loss: float = 2.0
    # On a panel the usual tumour has at most this many real spikes, and any tumour this many. The next is noise,
    usual_lesions: int = 2
    most_lesions: int = 5
    # and a spike is believed if it is this many times as high, and this high.
    above_baits: float = 1.6
    least_bait_noise: float = 0.4
    longest_germline: int = 500_000
    # Two copies of a germline variant have ends within this distance, or this in an exome or a table by gene.
    ragged_end: int = 25_000
    ragged_at_genes: int = 150_000
    # The share of the tumours with a focal lesion there that must have the same one, and their least number.
    germline_share: float = 0.4
    fewest_germline: int = 3
    # A higher gain is an amplification, however alike its ends.
    highest_germline: float = 1.4


PROFILES, ARTEFACTS = ProfileParameters(), ArtefactParameters()
