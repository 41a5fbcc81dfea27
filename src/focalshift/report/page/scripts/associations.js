// Pairs, groups, outcome and pathways.

const interval = (field) => (value, row) => known(value) && [rough(value), " ", html("small", {}, `(${rough(row[`${field}_low`]) || "0"} to ${rough(row[`${field}_high`]) || "∞"})`)];
const intervalColumn = (field, name) => textColumn(field, `${name} (95% interval)`, interval(field), { sorter: "number", minWidth: 160 });
const shareColumn = (field, name, part, whole) =>
  textColumn(field, name, (share, row) => known(share) && [percent(share), " ", html("small", {}, `(${commas(row[part])} of ${commas(row[whole])})`)], { sorter: "number", minWidth: 150, ...DESCENDING });
const testColumns = () => [numberColumn("p_value", "p", chance), numberColumn("q_value", "q", chance)];

/** For each table, what it asks and its columns, given the column that names a gene or a pathway. */
const ASSOCIATIONS = {
  pairs: {
    name: "Exclusivity and co-occurrence",
    lede: "Pairs that are altered apart, or together, more than the tumours' burden and panels explain.",
    figures: "pair_matrix",
    columns: (unit) => [unit("_a"), unit("_b"), textColumn("relation", "Relation"), countColumn("n_both", "Both altered"),
      numberColumn("expected_both", "Expected", rough, { minWidth: 104 }), ...testColumns()],
  },
  groups: {
    name: "Groups",
    lede: "Each group against the rest, allowing for burden and panel. An odds ratio above 1 means commoner in the group.",
    columns: (unit) => [unit(""), textColumn("column", "Column"), textColumn("group", "Group"), shareColumn("frequency", "In the group", "n_altered", "n_assayed"),
      shareColumn("frequency_rest", "In the rest", "n_altered_rest", "n_assayed_rest"), intervalColumn("odds_ratio", "Odds ratio"), ...testColumns()],
  },
  group_scores: {
    name: "Activity and shift by group",
    lede: "The mean in each group less that in the rest.",
    columns: (unit) => [unit(""), textColumn("score", "Measure", (measure, row) => `${measure} ${row.event ?? ""}`), textColumn("column", "Column"), textColumn("group", "Group"),
      intervalColumn("difference", "Difference"), ...testColumns()],
  },
  atlas_frequencies: {
    name: "Beside TCGA",
    lede: "The share of tumours with a mutation, here and in TCGA. Depth of sequencing and the stage of disease can differ too.",
    columns: (unit) => [unit(""), textColumn("type", "TCGA type"), shareColumn("frequency", "Here", "n_mutated", "n_assayed"),
      shareColumn("tcga_frequency", "In TCGA", "tcga_mutated", "tcga_tumours"), ...testColumns()],
  },
  survival: {
    name: "Outcome",
    lede: "Cox models. A hazard ratio above 1 means that the event comes sooner in the altered tumours.",
    figures: "survival_curves",
    columns: (unit) => [unit(""), countColumn("n_altered", "Altered"), countColumn("events_altered", "Their events"), countColumn("n_assayed", "Assayed"),
      intervalColumn("hazard_ratio", "Hazard ratio"), ...testColumns()],
  },
};
const UNITS = ["gene", "gene_a", "gene_b", "pathway", "pathway_a", "pathway_b", "group", "column"];
const ofGenes = (side) => geneColumn(`gene${side}`, side === "_b" ? "With" : "Gene");
const ofPathways = (side) => textColumn(`pathway${side}`, side === "_b" ? "With" : "Pathway");

function associationTable(name, rows, columns, pageSize = 10) {
  const filters = [significantOnly(rows.some((row) => known(row.q_value) && row.q_value < data.significant))];
  return dataTable(name, rows, columns, { search: [UNITS, "Search, or paste a list"], filters, pageSize });
}

function associationsView() {
  const sections = Object.entries(ASSOCIATIONS).filter(([table]) => data.tables[table]).map(([table, kind]) => {
    const [rows, ofSets] = [data.tables[table], data.tables[`pathway_${table}`] ?? []];
    return [
      heading(kind.name),
      lede(kind.lede, shortened(table, "strongest")),
      rows.length ? associationTable(table, rows, kind.columns(ofGenes)) : note("No gene was altered in enough tumours to be tested."),
      ofSets.length > 0 && [subheading("The same for pathways"), note(shortened(`pathway_${table}`, "strongest")), associationTable(`pathway_${table}`, ofSets, kind.columns(ofPathways), 5)],
      html("div", { class: "gallery" }, savedFigures(kind.figures), savedFigures("forest_plot").filter(({ dataset }) => table === (dataset.subject === "survival" ? "survival" : "groups"))),
    ];
  });
  const wanted = [!data.tables.groups && "--by COLUMN compares groups", !data.tables.survival && "--survival TIME,STATUS tests outcome"].filter(Boolean);
  return [
    title("Associations"),
    lede("Each gene is tested among the tumours that were assayed for it. ", wanted.length > 0 && `In focalshift associate, ${wanted.join(", and ")}.`),
    sections,
    pathwaySection(),
    terms("q"),
  ];
}

function pathwaySection() {
  const rows = data.tables.pathways ?? [];
  const columns = [ofPathways(""), shareColumn("frequency", "Tumours altered", "n_altered", "n_assayed"),
    textColumn("n_genes_assayed", "Genes assayed", (n, row) => `${n} of ${row.n_genes}`, { sorter: "number" }), textColumn("genes", "Altered genes", spaced, { ...WIDE, widthGrow: 6 })];
  return rows.length > 0 && [heading("Pathways"), note(shortened("pathways", "first")), dataTable("pathways", rows, columns, { search: [["pathway", "genes"], "Search pathways or genes"] }), savedFigures("pathway_frequencies")];
}

function geneAssociations(gene) {
  const own = (table) => (data.tables[table] ?? []).filter((row) => [row.gene, row.gene_a, row.gene_b].includes(gene) && known(row.q_value) && row.q_value < data.significant);
  const parts = Object.entries(ASSOCIATIONS).filter(([table]) => own(table).length);
  return parts.map(([table, kind]) => [heading(kind.name), lede(kind.lede), dataTable(table, own(table), kind.columns(ofGenes), { search: [UNITS, "Search"], pageSize: 5 })]);
}
