// Everything that the result says of one gene, or of one peak.

const SIGNS = {
  mutations: "Pattern of mutations",
  copy_number: "Focal copy number",
  fusions: "Fusions",
  expression: "Own expression",
  pathway: "Gain or loss of function",
  known: "Established role",
};
// Below this, a test of one gene stands out though thousands were made.
const STRIKING = 1e-4;
const BESIDE = MEGABASE;

function geneView(gene) {
  const [locus, ranked, entity] = [rowOf("genes", "gene", gene), rowOf("drivers", "gene", gene), rowOf("entities", "entity", gene)];
  const events = rowsOf("events", "gene", gene);
  if (!locus && !entity && !events.length) return peakView(gene);
  const altered = alterationsOfGene(gene);
  const role = ranked && dot(ranked.role, ranked.significant || ranked.role === "unclear" ? ranked.role : `${ranked.role}, if it is a driver`);
  return [
    title(html("i", {}, gene), role, locus && html("span", { class: "note" }, `${locus.cytoband && `${locus.cytoband} · `}${position(locus)}`)),
    data.tables.drivers && html("p", { class: "verdict" }, ranked ? [geneVerdict(ranked), standingText(ranked, locus), warnings(ranked)] : unranked(gene, locus)),
    !data.tables.drivers && data.calls && locus && html("p", { class: "verdict" }, annotatedVerdict(locus, altered)),
    ranked && [rankFacts(ranked), data.paper.drivers ? paperScores(ranked) : roleAndEvidence(ranked)],
    locus && data.tables.variants && [
      wasDone("mutations") && mutationSection(locus, ranked, altered.filter((row) => row.kind === "mutation")),
      wasDone("copy_number") && copyNumberSection(locus, ranked, altered),
      locus.fusion > 0 && fusionSection(locus, altered.filter((row) => row.kind === "fusion")),
    ],
    carrierSection(altered, events),
    data.tables.events && functionSection(events),
    entity && activitySection(entity),
    geneAssociations(gene),
  ];
}

function unranked(gene, locus) {
  if (!locus) return `${gene} is not ranked, since it is not a gene of the annotation.`;
  if (data.paper.drivers) return `${gene} is not ranked: ${["X", "Y"].includes(locus.chrom) ? "the paper's model leaves out X and Y" : "it scores 0 in the paper's model"}.`;
  const seen = Object.keys(ASSAYS).some((assay) => assayedFor(assay, gene));
  const why = seen ? "it has no mutation or fusion here, and lies in no peak" : "it was not assayed in any tumour, so this cohort says nothing of it";
  return `${gene} is not ranked: ${why}. ${locus.known ? "It is an established cancer gene." : ""}`;
}

function annotatedVerdict(locus, altered) {
  const driven = groupBy(altered.filter((row) => row.call === "driver"), "sample").size;
  return `${locus.gene} has an alteration that is called a driver in ${count(driven, "tumour")}. It is ${locus.known ? "" : "not "}an established cancer gene.`;
}

function geneVerdict(row) {
  if (!known(row.q_value)) return `${row.gene} ranks ${commas(row.rank)}. There is no q-value, so rank alone does not show that it is a driver. `;
  const start = `${row.gene} is ${row.significant ? "" : "not "}a significant driver in this cohort (${stated("q", row.q_value)})`;
  if (row.significant) return `${start}${row.evidence && `, on this evidence: ${row.evidence}`}. `;
  const peak = rowOf("peaks", "peak", row.peak);
  const excess = ["gain", "loss"].find((kind) => row[`p_${kind}`] !== null && row[`p_${kind}`] < STRIKING);
  if (excess) {
    const rival = peak?.targets || peak?.leader;
    const why = row.peak_reason || (rival === row.gene ? peak.grounds : `${rival ? spaced(rival) : "A neighbour"} explains them better.`);
    return `${start}, though its focal ${excess === "gain" ? "gains" : "losses"} are far commoner than chance. ${why} `;
  }
  return `${start}: ${row.evidence ? `its evidence falls short among so many genes (${row.evidence})` : "its alterations are too close to what chance gives"}. `;
}

function standingText(row, locus) {
  const start = `It is ${locus.known ? "" : "not "}an established cancer gene`;
  if (row.standing === "informed") return `${start}. The call rests on what is known of other cohorts: this one alone would not make it (${stated("q", row.q_value_blind)}). `;
  if (!row.standing) return `${start}. `;
  return `${start}${row.known ? (data.blind ? "" : ", and the cohort alone calls it too") : ", so this finding is new"}. `;
}

const warnings = (row) => [cautions(row.flags), row.one_patient && cautions(`rests on one patient${row.top_patient && `: ${row.top_patient}`}`)];

function rankFacts(row) {
  const other = data.blind ? ["informed", "with what is known"] : ["blind", "from the cohort alone"];
  return facts([
    [`rank of ${commas(data.tables.drivers.length)}`, commas(row.rank)],
    ["probability of being a driver", probability(row.probability)],
    ["q-value", chance(row.q_value)],
    [`rank and q ${other[1]}`, known(row[`q_value_${other[0]}`]) && `${commas(row[`rank_${other[0]}`])}; ${chance(row[`q_value_${other[0]}`])}`],
    ["rank in random halves", known(row.rank_low) && [...new Set([row.rank_low, row.rank_high])].map(commas).join(" to ")],
  ]);
}

function paperScores(row) {
  const rows = Object.entries(PAPER_SCORES).map(([field, name]) => [name, score(row[field]), row[field] ? commas(row[`${field}_tier`]) : ""]);
  return sideBySide(plainTable(["MutComFocal score", "Value", "Tier"], rows, 1), " ");
}

function roleAndEvidence(row) {
  const changing = row.role_mutations || !row.n_mutated ? "missense or in-frame" : "protein-changing";
  const tests = [
    ...["missense", "truncating"].map((kind) => [kind === "missense" ? changing : kind, row[`n_${kind}`], row[`expected_${kind}`], row[`p_${kind}`]]),
    ["silent", row.expected_silent > 0 ? row.n_silent : null, row.expected_silent],
    [`missense at residue ${row.hotspot}`, row.hotspot && row.n_hotspot, null, row.p_hotspot],
    ...["gain", "loss"].map((kind) => [`tumours with a focal ${kind}, however slight`, row[`n_focal_${kind}`], null, row[`p_${kind}`]]),
    ["tumours with a fusion", row.n_fused || null, row.expected_fused],
  ];
  const rows = tests.filter(([, found]) => known(found)).map(([name, found, expected, p]) => [name, commas(found), rough(expected), chance(p)]);
  const signs = Object.entries(SIGNS).filter(([sign]) => row[`role_${sign}`]).map(([sign, name]) => [name, dot(row[`role_${sign}`])]);
  return sideBySide(plainTable(["Evidence", "Count", "Expected by chance", "p"], rows, 1), signs.length ? plainTable(["Sign of its role", "Points to"], signs) : " ");
}

/** Such as "Mutated in 12 of 178 tumours assayed for it", and who was not. */
function ofAssayed(found, assay, gene) {
  const [assayed, had] = [assayedFor(assay, gene), rowsOf("patients", assay, true).length];
  const unseen = had > assayed ? ` It is off the panel of ${commas(had - assayed)}, who are not counted.` : "";
  return `${found} of ${count(assayed, "tumour")} assayed for it.${unseen} `;
}

const leftOut = (total, rows) => total > 0 && !rows.length && "To keep this page small, they are only in alterations.tsv. ";
const offPanel = (assay, locus) => !assayedFor(assay, locus.gene) && lede("Not assayed: it is on no tumour's panel.");

function mutationSection(locus, ranked, mutations) {
  const placed = mutations.filter((row) => known(row.residue));
  const unplaced = mutations.length - placed.length;
  return [
    heading("Mutations"),
    offPanel("mutations", locus) || lede(ofAssayed(`Mutated in ${commas(locus.mutation)}`, "mutations", locus.gene), leftOut(locus.mutation, mutations),
      ranked?.n_second_hit > 0 && `A copy is lost too in ${commas(ranked.n_second_hit)}. `,
      unplaced > 0 && `Not drawn: ${count(unplaced, "mutation")} without a residue.`),
    placed.length > 0 && lollipop(locus, placed),
  ];
}

function copyNumberSection(locus, ranked, altered) {
  if (data.tables.lesions && !data.chromosomes.some(([chrom]) => chrom === locus.chrom) && !locus.amplification && !locus.deletion) {
    return [heading("Copy number"), lede(`This model does not read copy number on chromosome ${locus.chrom}.`)];
  }
  const [copies, peak] = [altered.filter((row) => row.assay === "copy_number"), rowOf("peaks", "peak", ranked?.peak)];
  const remarks = Object.values(KIND_OF_PEAK).map((kind) => {
    const broad = locus[`broad_${kind}`];
    return [
      broad > 1 && `Of the ${kind}s, ${commas(broad)} are broad, and so no sign that this gene is the target. `,
      locus[kind] > 0 && isContrary({ gene: locus.gene, kind }) && [caution(`${kind} is against its role`), " "],
    ];
  });
  const found = `Amplified in ${commas(locus.amplification)} and deleted in ${commas(locus.deletion)}`;
  return [
    heading("Copy number"),
    offPanel("copy_number", locus) || lede(ofAssayed(found, "copy_number", locus.gene), leftOut(locus.amplification + locus.deletion, copies), remarks),
    peak && lede("It lies in the peak ", link("peak", peak.name), ` (adjusted ${stated("p", peak.adjusted_p)}), and is its target with probability ${probability(ranked.peak_probability)}. ${peak.grounds}`),
    copies.length > 0 && [lesionChart(locus, copies), terms("Amplified, deleted", "Focal")],
  ];
}

function lesionChart(locus, copies) {
  const focal = copies.filter((row) => row.extent === "focal");
  const drawn = [...groupBy(focal, "sample")].filter(([sample]) => rowOf("patients", "sample", sample).drawn).map(([, [row]]) => row);
  const room = data.cut.lesions ? `, among the ${commas(rowsOf("patients", "drawn", true).length)} that this page has room for` : "";
  return drawn.length > 0 && [pileup(locus, drawn), note(`Rows are the tumours with a focal amplification or deletion of ${locus.gene}${room}. Choose one to open the patient.`)];
}

function fusionSection(locus, fusions) {
  const partners = [...groupBy(fusions, "change")].sort(([, first], [, second]) => second.length - first.length);
  return [
    heading("Fusions"),
    lede(assayedFor("fusions", locus.gene)
      ? ofAssayed(`Fused in ${commas(locus.fusion)}`, "fusions", locus.gene)
      : `Fused in ${count(locus.fusion, "tumour")}. It is on no panel, and is seen only as the partner of a gene that is. `, leftOut(locus.fusion, fusions)),
    partners.length > 0 && sideBySide(plainTable(["Fusion", "Tumours"], partners.map(([name, rows]) => [name, commas(groupBy(rows, "sample").size)]), 1), " "),
  ];
}

function activitySection(entity) {
  const rows = descending(levelsOf(entity.entity), "level");
  const points = rows.map(({ sample, level }) => ({ sample, value: level, colour: data.colours.calls[level > 0 ? "gain" : "loss"] }));
  const columns = [patientColumn(), numberColumn("level", "Inferred level, highest first", signed)];
  return [
    heading("Activity"),
    lede(entity.tumours
      ? `Inferred in ${count(entity.tumours, "tumour")} from ${BASES[entity.evidence]}: mean ${signed(entity.mean)}, standard deviation ${rough(entity.deviation)}.`
      : "It has no level: no measurement bears on it, or inference did not converge."),
    rows.length
      ? [strips([{ name: "Tumours", points }], "Inferred level", FULL), dataTable("levels", rows, columns, { search: [["sample"], "Search patients"], pageSize: 10 })]
      : entity.tumours > 0 && note("To keep this page small, each tumour's level is only in activity.tsv."),
    terms("Level", !entity.tumours && "Converged"),
  ];
}

function levelsOf(entity) {
  const levels = data.levels.rows.find(([name]) => name === entity)?.[1];
  return levels ? decoded(levels).map((level, at) => ({ sample: data.levels.samples[at], level })).filter((row) => known(row.level)) : [];
}

/** Each alteration, with its tumour's call for the event of its own kind where the cohort shows an effect. */
function carrierSection(altered, events) {
  const suffix = { mutation: "", amplification: ":amp", deletion: ":del", fusion: ":fusion" };
  const shifts = new Map(events.filter(acts).map(({ event }) => [event, groupBy(rowsOf("shifts", "event", event), "sample")]));
  const rows = altered.map((row) => ({ ...row, tumour: shifts.get(row.gene + suffix[row.kind])?.get(row.sample)?.[0] }));
  const call = textColumn("tumour.call", "Function in this tumour", (_, { tumour }) => tumour && tumourCall(tumour), { minWidth: 150 });
  return rows.length > 0 && [heading("Altered tumours"), alterationTable("tumours", rows, [patientColumn()], [anyKnown(rows, "tumour") && call])];
}

/** The candidates, the genes that the ranking puts in the peak, and those that lie beside it. */
function genesAround(peak) {
  const beside = overlapping("genes", peak.chrom, peak.start - BESIDE, peak.end + BESIDE).map((row) => row.gene);
  const names = new Set([...listed(peak.genes), ...rowsOf("drivers", "peak", peak.peak).map((row) => row.gene), ...beside]);
  return [...names].map((gene) => {
    const ranked = rowOf("drivers", "gene", gene);
    return { ...rowOf("genes", "gene", gene), q_value: ranked?.q_value, chance: ranked?.peak === peak.peak ? ranked.peak_probability : null };
  });
}

function peakView(name) {
  const peak = rowOf("peaks", "name", name);
  if (!peak) return foundView(name);
  const [altered, kind] = [alterationsOfGene(peak.leader).filter(inPeak(peak)), KIND_OF_PEAK[peak.kind]];
  const columns = [
    geneColumn(),
    textColumn("known", "Standing", (established) => established && "established", { sorter: "boolean" }),
    meterColumn("chance", "Probability of being the target"),
    numberColumn("q_value", "q", chance),
    countColumn(kind, peak.kind === "gain" ? "Amplified" : "Deleted"),
    numberColumn("start", "Start", commas, { minWidth: 115 }),
  ];
  const target = peak.targets ? ["Its called target: ", geneLinks(listed(peak.targets)), ". "] : ["Its likeliest target is ", geneLink(peak.leader), ". "];
  return [
    title(name, html("span", { class: "note" }, position(peak))),
    html("p", { class: "verdict" }, `This peak is ${peak.significant ? "" : "not "}significant (adjusted ${stated("p", peak.adjusted_p)}). `, target, peak.grounds || (!peak.targets && "That is uncertain."), cautions(peak.flags)),
    lede(ofAssayed(`${peak.leader} has ${peak.kind === "gain" ? "an" : "a"} ${kind} in ${commas(rowOf("genes", "gene", peak.leader)[kind])}`, "copy_number", peak.leader)),
    lesionChart(rowOf("genes", "gene", peak.leader), altered),
    heading("Genes in and beside it"),
    dataTable("candidates", genesAround(peak), columns, { search: [["gene"], "Search genes"], pageSize: 10 }),
    carrierSection(altered, rowsOf("events", "gene", peak.leader)),
    geneAssociations(name),
  ];
}
