// Everything that the result says of one patient, and the table of alterations that a gene's view shares.

const EXTREMES = 8;
const CALLS = { driver: "driver", unknown: "undecided", passenger: "passenger" };
const AGAINST = { oncogene: ["deletion", "truncating"], suppressor: ["amplification"] };

/** Whether an alteration would do the opposite of what makes its gene a driver. */
function isContrary({ gene, kind, state, site, call }) {
  if (site || call === "driver") return false; // such as the skipping of MET's exon 14, which activates it
  const ranked = rowOf("drivers", "gene", gene);
  return Boolean(ranked?.called && AGAINST[ranked.role]?.some((against) => against === kind || against === state));
}

function alterationText(row) {
  const what = row.kind === "mutation" ? row.effect : row.kind === "fusion" ? "fusion" : `${row.depth} ${row.state},`;
  const remark = row.kind === "fusion" ? row.effect : row.site !== row.change && row.site;
  return [dot(row.state, row.change === what ? what : `${what} ${row.change}`), remark && ` (${remark})`, row.bases && [" ", html("small", {}, row.bases)], isContrary(row) && cautions("against its role")];
}

/** Rows of alterations.tsv, drivers first, between other columns. */
function alterationTable(name, altered, before, after) {
  const rows = data.calls ? descending(altered, "driver_probability") : altered;
  const calls = [
    textColumn("call", "Call", (call) => tag(call, CALLS[call])),
    numberColumn("driver_probability", "Driver probability", probability, { minWidth: 105, ...DESCENDING }),
    textColumn("basis", "Basis", undefined, { ...WIDE, widthGrow: 4, cssClass: "small" }),
  ];
  const vaf = anyKnown(rows, "vaf") && numberColumn("vaf", "Allele fraction", rough, { minWidth: 88, ...DESCENDING });
  const columns = [...before, textColumn("change", "Alteration", (_, row) => alterationText(row), { ...WIDE, minWidth: 200 }), ...(data.calls ? calls : []), vaf, ...after];
  const filters = [choiceAmong("Any kind", "kind", rows), data.calls && choice("Any call", "call", CALLS)];
  return dataTable(name, rows, columns, { search: [["sample", "gene", "change", "effect", "state", "bases"], "Search, or paste a list"], filters, pageSize: 10 });
}

function patientView(sample) {
  const at = data.tables.patients.findIndex((row) => row.sample === sample);
  if (at < 0) return foundView(sample);
  const [patient, altered] = [data.tables.patients[at], alterationsOfTumour(sample)];
  const assayed = (assay) => (patient[assay] ? patient[`${assay}_panel`] || "yes" : "not assayed");
  const sheet = given(data.sheet.map(([name, column]) => [name, String(valueAt(column, at) ?? "")]));
  const leading = leadingAlterations(altered);
  return [
    title(sample, cautions(patient.flag)),
    facts([
      [`mutations${patient.mutations_panel && `, on ${patient.mutations_panel}`}`, patient.mutations ? commas(patient.burden) || "sequenced" : "not sequenced"],
      ["copy number", assayed("copy_number")],
      ["fusions", wasDone("fusions") && assayed("fusions")],
      ["expression", assayed("expression")],
    ]),
    sheet.length > 0 && html("details", {}, html("summary", {}, "From the sample sheet"), definitions(sheet)),
    "genes" in patient && driverSection(patient, leading, altered),
    data.tables.lesions && patient.copy_number && profileSection(patient, leading),
    data.tables.events && patient.expression && callSection(sample),
    placedSection(sample),
    (known(patient.activity) || data.levels?.samples.includes(sample)) && levelSection(patient),
    data.tables.variants && wasSearched(patient) && everyAlteration(patient, altered),
  ];
}

/** Its drivers, or without calls what it has in the called genes; then the peaks that have no target. Each has a `label`. */
function leadingAlterations(altered) {
  const rank = (row) => rowOf("drivers", "gene", row.gene)?.rank ?? 1e9;
  const own = altered.filter((row) => (data.calls ? row.call === "driver" : rowOf("drivers", "gene", row.gene)?.called));
  const peaks = (data.tables.peaks ?? []).filter((peak) => peak.significant && !peak.targets);
  const named = (row) => (data.calls ? row.peak : peaks.find((peak) => inPeak(peak)(row))?.name);
  return [
    ...own.sort((first, second) => rank(first) - rank(second)).map((row) => ({ ...row, label: row.gene, peak: "" })),
    ...altered.filter((row) => named(row) && !own.includes(row)).map((row) => ({ ...row, label: named(row), peak: named(row) })),
  ];
}

function driverSection(patient, leading, altered) {
  const undecided = descending(altered.filter((row) => row.call === "unknown" && !row.peak), "driver_probability").map((row) => row.gene);
  const role = (row) => rowOf("drivers", "gene", row.gene)?.role;
  const candidates = (row) => geneLinks(listed(rowOf("peaks", "name", row.peak)?.genes ?? row.gene), 5);
  const grounds = (row) => (row.peak ? ["A significant peak whose target is uncertain. Likeliest: ", candidates(row)] : row.basis ?? dot(role(row)));
  const rows = leading.map((row) => [geneLink(row.label), alterationText(row), grounds(row), ...(data.calls ? [row.peak ? "" : probability(row.driver_probability)] : [])]);
  const unseen = (data.tables.drivers ?? []).filter((row) => row.called && patient.mutations && !isAssayed(patient, "mutations", row.gene)).map((row) => row.gene);
  const found = leading.some((row) => !row.peak);
  return [
    heading(data.calls ? "Its drivers" : `Alterations in the cohort's ${driverNoun()} genes`),
    lede(found ? !data.calls && "A driver gene can also carry passenger alterations. " : wasSearched(patient) && (data.calls ? "No alteration was called a driver. " : "None was found. "),
      !patient.mutations && "Its mutations are unknown. ", !patient.copy_number && "Its gains and losses are unknown. ",
      unseen.length > 0 && ["Not assayed, being off its panel: ", geneLinks(unseen), "."]),
    rows.length > 0 && plainTable(["Gene or peak", "In this tumour", ...(data.calls ? ["Basis", "Driver probability"] : ["Role in the cohort"])], rows, 3),
    undecided.length > 0 && note("Undecided, likeliest first: ", geneLinks([...new Set(undecided)], 12), ". Their grounds are under Every alteration."),
  ];
}

function profileSection(patient, leading) {
  const loci = leading.filter((row) => row.assay === "copy_number").map((row) => ({ ...rowOf("genes", "gene", row.gene), label: row.label.split(" ")[0] }));
  return [
    heading("Gains and losses"),
    patient.drawn ? genomeProfile(rowsOf("lesions", "sample", patient.sample), loci) : lede("To keep this page small, they are only in lesions.tsv."),
  ];
}

/** Only events that act in the cohort: for the others a tumour's call would be noise. */
function callSection(sample) {
  const status = { altered: "altered", control: "not altered, but looks alike", excluded: "not compared, but looks alike" };
  const rows = rowsOf("shifts", "sample", sample)
    .map((row) => [row, rowOf("events", "event", row.event)])
    .filter(([row, event]) => acts(event) && (row.group === "altered" || acts(row)))
    .map(([row, event]) => [
      geneLink(event.gene, event.event),
      [status[row.group], row.other_alterations && html("small", {}, ` (has ${spaced(row.other_alterations)})`)],
      tumourCall(row),
      arrows(row.leading_targets),
      signed(row.score ?? row.shift),
      chance(row.p_value),
    ]);
  return [
    heading("Function in this tumour"),
    lede(rows.length
      ? `For the events that show an effect in the cohort. No call does not show that an alteration is harmless. By chance alone, about ${percent(data.shiftSettings.tumour_fpr)} of unaltered tumours look altered for each event.`
      : "It neither carries nor resembles an event that shows an effect in the cohort, among those in this page."),
    rows.length > 0 && [plainTable(["Event", "This tumour", "Call", "Genes that carry it", "Likeness", "p"], rows, 4), terms("Likeness", data.paper.shift && "Converged")],
  ];
}

/** A new tumour, scored on what an earlier cohort learned. */
function placedSection(sample) {
  const rows = rowsOf("placed_shift", "sample", sample).map((row) =>
    [geneLink(row.gene, row.event), known(row.score) ? tumourCall({ ...row, converged: true }) : note(row.status), signed(row.score), chance(row.p_value)]);
  return (rows.length > 0 || data.cut.placed_shift) && [
    heading("Function, on the earlier cohort's scale"),
    lede("How much its expression looks like that of the earlier cohort's tumours with each event, whether or not it has the event.", shortened("placed_shift", "first")),
    rows.length > 0 && plainTable(["Event", "Call", "Likeness", "p"], rows, 2),
    terms("Likeness"),
  ];
}

function levelSection(patient) {
  if (known(patient.activity) && patient.activity !== "converged") return [heading("Activity"), notice(`It has no levels: ${patient.activity}.`), terms("Converged")];
  const at = data.levels.samples.indexOf(patient.sample);
  const levels = descending(data.levels.rows.map(([name, column]) => ({ name, detail: "", value: valueAt(column, at) })).filter((row) => known(row.value)), "value");
  const side = (chosen, name) => [subheading(name), chosen.length ? bars(chosen.slice(0, EXTREMES), "Inferred level") : note("None.")];
  const columns = [geneColumn("name", "Entity"), numberColumn("value", "Inferred level, highest first", signed)];
  return [
    heading("Activity"),
    lede(`Among the ${commas(levels.length)} entities whose levels this page holds. Those with many measured targets reach further from zero.`),
    sideBySide(side(levels.filter((row) => row.value > 0), "Highest"), side(levels.filter((row) => row.value < 0).reverse(), "Lowest")),
    dataTable("levels", levels, columns, { search: [["name"], "Search entities"], pageSize: 5 }),
    terms("Level"),
  ];
}

function everyAlteration(patient, altered) {
  const rows = altered.map((row) => ({ ...row, rank: rowOf("drivers", "gene", row.gene)?.rank }));
  rows.sort((first, second) => (first.rank ?? 1e9) - (second.rank ?? 1e9));
  return [
    heading("Every alteration"),
    rows.length < patient.alterations && lede(`This page holds ${commas(rows.length)} of its ${commas(patient.alterations)}, those in the best ranked genes. All are in alterations.tsv.`),
    patient.alterations ? alterationTable("alterations", rows, [geneColumn()], [anyKnown(rows, "rank") && numberColumn("rank", "Gene's rank")]) : lede("None was found."),
    patient.copy_number && terms("Amplified, deleted", "Focal"),
  ];
}
