"""Figures. Each takes a Results and returns a matplotlib Figure whose PDF and SVG keep their text editable.

Given `ax`, an Axes or a SubFigure, it draws there instead; `panels` makes a lettered figure for that.
"""

from focalshift.plot.figures.activity import activity_heatmap
from focalshift.plot.figures.associations import forest_plot, pair_matrix, pathway_frequencies, survival_curves
from focalshift.plot.figures.circles import circle_map
from focalshift.plot.figures.comparisons import impact_comparison, mutsig_comparison, peer_comparison, qq_plot
from focalshift.plot.figures.drivers import driver_ranking
from focalshift.plot.figures.genome import arm_events, copy_number_peaks, copy_number_scores, integrated_scores
from focalshift.plot.figures.locus import lesion_pileup, lollipop
from focalshift.plot.figures.oncoprint import oncoprint
from focalshift.plot.figures.shift import cross_validation, neighbourhood_sweep, shift_distribution, shift_waterfall
from focalshift.plot.sheet import panels

__all__ = [
    "activity_heatmap",
    "arm_events",
    "circle_map",
    "copy_number_peaks",
    "copy_number_scores",
    "cross_validation",
    "driver_ranking",
    "forest_plot",
    "impact_comparison",
    "integrated_scores",
    "lesion_pileup",
    "lollipop",
    "mutsig_comparison",
    "neighbourhood_sweep",
    "oncoprint",
    "pair_matrix",
    "panels",
    "pathway_frequencies",
    "peer_comparison",
    "qq_plot",
    "shift_distribution",
    "shift_waterfall",
    "survival_curves",
]
