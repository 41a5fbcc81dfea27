// The embedded data: its tables as rows, the alterations and their coverage, and the names that people type.

let data;

function groupBy(rows, field) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(row[field])) groups.set(row[field], []);
    groups.get(row[field]).push(row);
  }
  return groups;
}

const remembered = new Map();

function once(key, make) {
  if (!remembered.has(key)) remembered.set(key, make());
  return remembered.get(key);
}

/** The rows of a table whose field has this value; none if the result lacks the table. */
const rowsOf = (table, field, value) => once(`${table} ${field}`, () => groupBy(data.tables[table] ?? [], field)).get(value) ?? [];
const rowOf = (table, field, value) => rowsOf(table, field, value)[0];
const overlapping = (table, chrom, start, end) => rowsOf(table, "chrom", chrom).filter((row) => row.end >= start && row.start <= end);
const anyKnown = (rows, field) => rows.some((row) => known(row[field]) && row[field] !== "");
const listed = (names) => (names ? names.split(/[,;] ?/) : []);
const descending = (rows, field) => [...rows].sort((first, second) => (second[field] ?? -1e99) - (first[field] ?? -1e99));

const INTEGERS = { 1: Int8Array, 2: Int16Array, 4: Int32Array };

/** A column is its distinct values, and each row's place among them. */
const codesOf = ({ codes: [start, length, bytes] }) => new INTEGERS[bytes](data.arrays, start, length);
const decoded = (column) => Array.from(codesOf(column), (code) => column.values[code] ?? null);
const valueAt = (column, row) => column.values[codesOf(column)[row]];

function asRows(table) {
  const columns = Object.entries(table).map(([field, column]) => [field, decoded(column)]);
  return columns[0][1].map((_, at) => {
    const row = {};
    for (const [field, values] of columns) row[field] = values[at];
    return row;
  });
}

/** A table becomes rows only when it is first used, so that the page opens at once. */
async function readData() {
  const text = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const whole = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const end = new Uint8Array(whole).indexOf("\n".charCodeAt(0));
  const read = { ...JSON.parse(new TextDecoder().decode(whole.slice(0, end))), arrays: whole.slice(end + 1) };
  for (const [name, table] of Object.entries(read.tables)) {
    Object.defineProperty(read.tables, name, { get: () => once(name, () => asRows(table)) });
  }
  return read;
}

const ASSAYS = { mutations: "mutations", copy_number: "copy number", fusions: "fusions" };
const KIND_OF_PEAK = { gain: "amplification", loss: "deletion" };

/** The gene's rows of alterations.tsv. A stretch holds one change of copy number in the genes from `first` to `last`. */
function alterationsOfGene(gene) {
  const at = data.tables.genes.findIndex((row) => row.gene === gene);
  const stretches = (data.tables.stretches ?? []).filter((stretch) => stretch.first <= at && at <= stretch.last);
  return [...rowsOf("variants", "gene", gene), ...stretches.map((stretch) => ({ ...stretch, gene }))];
}

function alterationsOfTumour(sample) {
  const copies = (stretch) => data.tables.genes.slice(stretch.first, stretch.last + 1).map(({ gene }) => ({ ...stretch, gene }));
  return [...rowsOf("variants", "sample", sample), ...rowsOf("stretches", "sample", sample).flatMap(copies)];
}

/** A peak's tumours are those with its leader amplified, or deleted. */
const inPeak = (peak) => (row) => row.gene === peak.leader && row.kind === KIND_OF_PEAK[peak.kind];

function isAssayed(patient, assay, gene) {
  const panel = patient[`${assay}_panel`];
  return patient[assay] && (!panel || rowsOf("panels", "gene", gene).some((row) => row.panel === panel));
}

const assayedFor = (assay, gene) => data.tables.patients.filter((patient) => isAssayed(patient, assay, gene)).length;
const wasDone = (assay) => rowsOf("patients", assay, true).length > 0;

/** The genes that a name may mean: itself, or those of which it is an old symbol or an alias. K-ras is KRAS. */
function genesNamed(typed) {
  const names = once("names of genes", () => {
    const found = new Map(data.aliases.map((names) => names.split(" ")).map(([name, ...genes]) => [name, genes]));
    for (const { gene } of data.tables.genes) found.set(gene.toUpperCase(), [gene]);
    return found;
  });
  return names.get(typed.toUpperCase()) ?? names.get(typed.toUpperCase().replaceAll("-", "")) ?? [];
}

/** The tumours of a name, of an id in the files, or of a longer barcode that begins with either. */
function patientsNamed(typed) {
  const plain = (name) => name.toUpperCase().replaceAll(/[._]/g, "-");
  const ids = (row) => new Set([row.sample, row.sample_id, row.patient_id].filter(Boolean).map(plain));
  const names = once("names of patients", () => groupBy(data.tables.patients.flatMap((row) => [...ids(row)].map((id) => ({ id, ...row }))), "id"));
  if (rowOf("patients", "sample", typed)) return [typed];
  const parts = plain(typed).split("-");
  const found = parts.map((_, cut) => names.get(parts.slice(0, parts.length - cut).join("-"))).find(Boolean);
  return (found ?? []).map((row) => row.sample);
}
