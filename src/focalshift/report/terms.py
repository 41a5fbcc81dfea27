"""The words that the page explains where they appear, each as the rest of a sentence that it begins."""

from focalshift.cohort.alterations import DEEP, LEAST_HEIGHT

TERMS = {
    "q": "is the share of false findings to expect among those at least as strong as this one.",
    "Standing": "is established for a known cancer gene that this cohort calls by itself, and new for any other gene "
    "that it does. With knowledge, the call needs what other cohorts have shown, and so confirms nothing on its own.",
    "Amplified, deleted": f"mean a log2 ratio of {DEEP['gain']:g} or more, or of \N{MINUS SIGN}{DEEP['loss']:g} or "
    f"less (deep), or a focal change that stands {LEAST_HEIGHT['gain']:g} above or {LEAST_HEIGHT['loss']:g} below its "
    "surroundings (shallow).",
    "Focal": "changes span under 10 Mb. A broad one takes in hundreds of genes, and singles out none.",
    "‡": "is a change against the gene's role, and so likely a passenger.",
    "Shift": "is how much more active a gene looks from its targets' expression than its regulators predict.",
    "m_sep": "is the t statistic of the shift, altered tumours against controls: above 0 for a gain of function, "
    "below for a loss.",
    "Rests on": "names what carried a call: the shift of the gene's targets, a fall or rise in its own transcript, or "
    "the tumours' resemblance to those with more or less of it.",
    "Footprint": "is any change of expression on other chromosomes. It shows that an event acts, but not in which "
    "direction.",
    "Likeness": "is how far a tumour's expression departs from the controls' in the way of the altered tumours.",
    "Level": "is the inferred activity: above 0 if higher than in the controls.",
    "Converged": "means that the repeated passes of inference over the network settled on one answer for the tumour.",
}
STANDINGS = {"established": "established", "informed": "with knowledge", "new": "new"}
