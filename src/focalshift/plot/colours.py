"""One colour a meaning, in the figures and the page. The hues are Okabe and Ito's, for colour-blind readers;
those of CATEGORIES and DOMAINS, which mean nothing, are Paul Tol's.
"""

from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

INK, MUTED, GREY, PALE, BAND = "#1d2329", "#5d6770", "#a3abb2", "#e4e7ea", "#f4f5f6"
GAIN, LOSS, PALE_GAIN, PALE_LOSS = "#d55e00", "#0072b2", "#f3bf98", "#a5d0ea"
GREEN, PURPLE, VIOLET = "#009e73", "#cc79a7", "#5e3c99"

KINDS = {"gain": GAIN, "loss": LOSS}
PALE_KINDS = {"gain": PALE_GAIN, "loss": PALE_LOSS}
CALLS = KINDS | {"none": GREY}
ROLES = {"oncogene": GAIN, "suppressor": LOSS, "unclear": GREY}
MUTATIONS = {"truncating": INK, "missense": GREEN, "other": PURPLE}
COPY_NUMBER = {"focal amplification": GAIN, "focal deletion": LOSS}
COPY_NUMBER |= {"broad amplification": PALE_GAIN, "broad deletion": PALE_LOSS}
STATES = MUTATIONS | COPY_NUMBER | {"fusion": VIOLET}
# In the oncoprint, what is not called a driver has its call's colour in place of its state's.
ONCOPRINT = STATES | {"undecided": "#dfc27d", "passenger": GREY}
CATEGORIES = ["#332288", "#ddcc77", "#44aa99", "#882255", "#88ccee", "#999933", "#cc6677", "#117733"]
DOMAINS = ["#99ddff", "#eedd88", "#ffaabb", "#bbcc33", "#77aadd", "#ee8866"]
RAMP = ["#003f66", LOSS, PALE_LOSS, "#f7f7f7", PALE_GAIN, GAIN, "#7d3400"]
_DIVERGING = LinearSegmentedColormap.from_list("loss to gain", RAMP, 65).with_extremes(bad=GREY)


def diverging(reach: float) -> ScalarMappable:
    """Blue at -reach, through white, to orange at +reach. What is missing is grey."""
    return ScalarMappable(Normalize(-reach, reach), _DIVERGING)
