// The views that list a whole table.

const PAPER_SCORES = {
  all: "All",
  amp_comb: "Gain",
  del_comb: "Deletion",
  mut: "Mutation",
  amp_mut: "Mutation with gain",
  del_mut: "Mutation with deletion",
};
const score = (value) => (value ? chance(value) : "0");
const position = (row) => `chr${row.chrom}:${commas(row.start)}-${commas(row.end)}`;
const cautions = (flags) => flags?.split("; ").filter(Boolean).map((flag) => [" ", caution(flag)]);

/** Tumours with this change of copy number, and what speaks against reading it as the gene's own. */
const copyCount = (kind) => (total, { gene }) => {
  const broad = rowOf("genes", "gene", gene)[`broad_${kind}`];
  return [commas(total), total > 0 && isContrary({ gene, kind }) && "‡", broad > 1 && 3 * broad > total && html("small", {}, `${commas(broad)} broad`)];
};

function genesView() {
  const { drivers, events } = data.tables;
  for (const row of drivers) {
    const own = rowsOf("events", "gene", row.gene);
    row.verdict = (own.find(isCalled) ?? own.find((event) => event.acts) ?? own[0])?.verdict ?? "";
    const locus = rowOf("genes", "gene", row.gene);
    Object.assign(row, { known: locus.known, n_amplified: locus.amplification, n_deleted: locus.deletion });
  }
  const number = (field, name, show, options) => drivers.some((row) => row[field]) && numberColumn(field, name, show, options);
  const counted = (field, name) => drivers.some((row) => row[field]) && countColumn(field, name);
  const copied = (field, name, kind) => drivers.some((row) => row[field]) && numberColumn(field, name, copyCount(kind), { minWidth: 100, ...DESCENDING });
  const evidence = data.paper.drivers
    ? [number("all_tier", "Tier"), ...Object.entries(PAPER_SCORES).map(([field, name]) => number(field, name, score, DESCENDING))]
    : [
        number("q_value", "q", chance),
        !data.blind && number("q_value_blind", "q, cohort alone", chance, { minWidth: 96 }),
        counted("n_mutated", "Mutated"),
        copied("n_amplified", "Amplified", "amplification"),
        copied("n_deleted", "Deleted", "deletion"),
        number("n_fused", "Fused", commas, DESCENDING),
        textColumn("cytoband", "Band", undefined, { sorter: "alphanum", minWidth: 82 }),
      ];
  const standing = (value, row) => [value ? tag(value, data.standings[value]) : row.known && note("known cancer gene"), cautions(row.flags)];
  const columns = [
    numberColumn("rank", "Rank", commas, { width: 72, minWidth: 72 }),
    geneColumn(),
    !data.paper.drivers && textColumn("standing", "Standing, cautions", standing, { minWidth: 135, widthGrow: 2 }),
    textColumn("role", "Role", (role) => dot(role), { minWidth: 112 }),
    ...evidence,
    events && verdictColumn("Function"),
  ];
  const filters = [
    choiceAmong("Any role", "role", drivers),
    anyKnown(drivers, "standing") && choice("Established or new", "standing", data.standings),
    events && choice("Any function", "verdict", data.verdicts),
    anyKnown(drivers, "q_value") && tick("significant", `q < ${data.significant} only`, (row) => row.significant),
  ];
  return [
    title("Genes"),
    lede(data.paper.drivers
      ? "Every gene with a score in the paper's model, which has no q-values. Each score sums to 1 over the genes."
      : "Every gene that is mutated or fused, or lies in a peak. Counts are of tumours. The role supposes that the gene is a driver."),
    dataTable("genes", drivers, columns, { search: [["gene", "cytoband", "flags"], "Search genes, or paste a list"], filters }),
    !data.paper.drivers && terms("q", anyKnown(drivers, "standing") && "Standing", ...(wasDone("copy_number") ? ["Amplified, deleted", "Focal", "‡"] : [])),
  ];
}

function peaksView() {
  const { peaks } = data.tables;
  for (const peak of peaks) peak.nearby ??= genesAround(peak).map((row) => row.gene).join(",");
  const target = (genes, row) => [genes ? geneLinks(listed(genes)) : [geneLink(row.leader), "? ", caution("uncertain")], cautions(row.flags)];
  const columns = [
    textColumn("name", "Peak", (name, row) => [dot(row.kind, ""), link("peak", name)], { sorter: "alphanum", minWidth: 150 }),
    textColumn("targets", "Target", target, { minWidth: 180, widthGrow: 2 }),
    countColumn("n_tumours", "Focal in"),
    numberColumn("adjusted_p", "Adjusted p", chance, { minWidth: 92 }),
    genesColumn("genes", "Candidates, likeliest first"),
  ];
  const filters = [
    choiceAmong("Gains and losses", "kind", peaks),
    tick("shown", "Significant, or with a called target", (row) => row.shown, true),
    tick("uncertain", "Target uncertain", (row) => !row.targets),
  ];
  return [
    title("Peaks"),
    lede("Places where focal gains or losses pile up. A peak can be real while its target is uncertain, or while it holds no driver at all. A search also finds the genes that lie beside the candidates."),
    dataTable("peaks", peaks, columns, { search: [["name", "genes", "nearby"], "Search genes or bands"], filters }),
    terms("Focal"),
    savedFigures("copy_number_peaks"),
    savedFigures("arm_events"),
  ];
}

function regionsView() {
  const { regions } = data.tables;
  const columns = [
    textColumn("score", "Score"),
    numberColumn("rank", "Rank"),
    geneColumn("leader", "Leader"),
    textColumn("cytoband", "Band", undefined, { sorter: "alphanum" }),
    textColumn("chrom", "Place", (_, row) => position(row), { sorter: "alphanum", minWidth: 240 }),
    genesColumn("genes", "Genes"),
  ];
  return [
    title("Regions"),
    lede("Runs of neighbouring genes that score highest in the paper's model. The leader is a region's best gene, not a proven target."),
    dataTable("regions", regions, columns, { search: [["genes", "cytoband"], "Search genes or bands"], filters: [choiceAmong("Any score", "score", regions)] }),
  ];
}

const BASES = { targets: "its targets", own: "its own data", neighbours: "its neighbours", none: "nothing" };

function activityView() {
  const columns = [
    textColumn("entity", "Entity", (entity) => geneLink(entity), WIDE),
    textColumn("type", "Type"),
    textColumn("evidence", "Level rests on", (basis) => BASES[basis] ?? basis),
    countColumn("measured_targets", "Measured targets"),
    countColumn("tumours", "Tumours"),
    numberColumn("mean", "Mean", signed),
    numberColumn("deviation", "Standard deviation", rough, { minWidth: 96, ...DESCENDING }),
  ];
  const options = { search: [["entity"], "Search entities"], filters: [choice("Any evidence", "evidence", BASES)] };
  return [
    title("Activity"),
    lede("A level that rests on measured targets speaks of activity. One that rests on the entity's own data mostly repeats its expression. Choose an entity to rank its tumours."),
    dataTable("entities", descending(data.tables.entities, "deviation"), columns, options),
    terms("Level"),
    savedFigures("activity_heatmap"),
  ];
}

const driverNoun = () => (anyKnown(data.tables.drivers, "q_value") ? "significant" : "leading");
const wasSearched = (patient) => Object.keys(ASSAYS).some((assay) => patient[assay]);

function patientsView() {
  const { patients } = data.tables;
  const assays = (row) => Object.entries({ ...ASSAYS, expression: "expression" }).filter(([field]) => row[field]).map(([, name]) => name).join(", ");
  const altered = (genes, row, most) => (genes ? geneLinks(listed(genes), most) : note(wasSearched(row) ? "none found" : "not assayed"));
  for (const row of patients) row.assays = assays(row);
  const summed = "genes" in patients[0];
  const columns = [
    patientColumn(),
    anyKnown(patients, "flag") && textColumn("flag", "Caution", cautions, { widthGrow: 1.5, minWidth: 130 }),
    summed && textColumn("genes", data.calls ? "Drivers" : `Altered ${driverNoun()} genes and peaks`, altered, { ...WIDE, widthGrow: 4 }),
    anyKnown(patients, "peaks") && textColumn("peaks", "Peaks without a sure target", (peaks, _, most) => geneLinks(listed(peaks), most / 2), { ...WIDE, widthGrow: 2 }),
    anyKnown(patients, "burden") && numberColumn("burden", "Mutations", (total) => commas(total) || note("not sequenced"), { minWidth: 110, ...DESCENDING }),
    textColumn("assays", "Assays", undefined, { minWidth: 130, widthGrow: 4 }),
    anyKnown(patients, "activity") && textColumn("activity", "Activity", (status) => (status === "not converged" ? caution(status) : status), { minWidth: 125 }),
  ];
  const filters = [
    summed && tick("none", data.calls ? "No driver found" : "None altered", (row) => !row.genes && wasSearched(row)),
    anyKnown(patients, "flag") && tick("flagged", "Flagged only", (row) => row.flag),
  ];
  return [
    title("Patients"),
    lede("What an assay would have found is unknown where it was not done."),
    dataTable("patients", patients, columns, { search: [["sample", "genes", "peaks", "flag"], "Search patients or their genes"], filters }),
    anyKnown(patients, "activity") && terms("Converged"),
  ];
}
