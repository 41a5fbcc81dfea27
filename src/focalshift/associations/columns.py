"""The columns of every table. docs/associations.md says what they mean."""

from focalshift.columns import typed

PAIRS = {
    **typed(str, "gene_a gene_b relation"),
    **typed(float, "p_value q_value odds_ratio"),
    "n_both": int,
    "expected_both": float,
    **typed(int, "n_a n_b n_assayed"),
    **typed(str, "counted within"),
}
GROUPS = {
    **typed(str, "gene column group"),
    **typed(float, "odds_ratio odds_ratio_low odds_ratio_high p_value q_value frequency frequency_rest"),
    **typed(int, "n_altered n_assayed n_altered_rest n_assayed_rest"),
    **typed(str, "kinds adjusted_for"),
}
GROUP_SCORES = {
    **typed(str, "gene event score column group"),
    **typed(float, "difference difference_low difference_high p_value q_value mean mean_rest"),
    **typed(int, "n n_rest"),
    "adjusted_for": str,
}
SURVIVAL = {
    "gene": str,
    **typed(float, "hazard_ratio hazard_ratio_low hazard_ratio_high p_value q_value median_altered median_rest"),
    **typed(int, "n_altered n_assayed events_altered events_rest"),
    "penalised": bool,
    **typed(str, "kinds adjusted_for"),
}
PATHWAYS = {
    "pathway": str,
    **typed(float, "frequency frequency_low frequency_high"),
    **typed(int, "n_altered n_assayed n_genes n_genes_assayed"),
    **typed(str, "kinds genes"),
}
ATLAS_FREQUENCIES = {
    **typed(str, "gene type"),
    **typed(float, "frequency frequency_low frequency_high tcga_frequency p_value q_value"),
    **typed(int, "n_mutated n_assayed tcga_mutated tcga_tumours"),
}
# In `survival_samples`, this keeps a pathway's column apart from that of a gene of the same name.
PATHWAY_PREFIX = "pathway: "
