"use strict";
// Building blocks. Data reach the page only as text nodes and attribute values, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const known = (value) => value !== null && value !== undefined;
const orBlank = (format) => (value) => (known(value) ? format(value) : "");
const commas = orBlank((value) => Math.round(value).toLocaleString("en"));
const count = (number, noun) => `${commas(number)} ${noun}${number === 1 ? "" : "s"}`;
const rough = orBlank((value) => (value >= 100 ? commas(value) : String(Number(value.toPrecision(2)))));
const signed = orBlank((value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2));
const chance = orBlank((value) => (value < 1e-99 ? "<1e-99" : value < 0.001 ? value.toExponential(1) : rough(value)));
const probability = orBlank((value) => (value > 0.99 ? ">0.99" : value < 0.01 ? "<0.01" : value.toFixed(2)));
const percent = orBlank((share) => (share > 0 && share < 0.005 ? "<1%" : share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`));
const stated = (name, value) => `${name} = ${chance(value)}`.replace("= <", "< ");
const spaced = (names) => names.replaceAll(/, ?/g, ", ");
const arrows = (targets = "") => targets.replace(/\+(,|$)/g, "↑ ").replace(/-(,|$)/g, "↓ ");

const address = (view, name) => `#${view}/${encodeURIComponent(name)}`;
const link = (view, name, text = name) => html("a", { href: address(view, name) }, text);
const patientLink = (sample) => link("patient", sample);
/** A peak stands in for a gene where its target is uncertain. */
const geneLink = (gene, text = gene) =>
  / (gain|loss)\b/.test(gene) ? (rowOf("peaks", "name", gene) ? link("peak", gene, text) : text) : fill(link("gene", gene, text), { class: "gene" }, []);

/** Links to the first few of a list of genes, and how many more there are. */
function geneLinks(genes, most = Infinity) {
  const shown = genes.slice(0, most).map((gene, at) => [at > 0 && ", ", geneLink(gene)]);
  return html("span", {}, shown, genes.length > most && ` and ${commas(genes.length - most)} more`);
}

const dot = (kind, text = kind) => html("span", { class: `dot ${kind.replace(" ", "-")}` }, text);
const tag = (kind, text = kind) => html("span", { class: `tag ${kind}` }, text);
const verdict = (call) => tag(call, data.verdicts[call]);
const caution = (text) => html("span", { class: "caution" }, text);
const tumourCall = (row) => [row.call === "none" && row.acts ? tag("acts", "looks altered") : verdict(row.call), " ", !row.converged && caution("not converged")];
const meter = orBlank((value) => html("span", { class: "meter", style: `--share: ${value}` }, probability(value)));
const lede = (...text) => html("p", { class: "lede" }, text);
const note = (...text) => html("p", { class: "note" }, text);
const notice = (...text) => html("p", { class: "notice" }, text);
const title = (...text) => html("h1", { tabindex: -1 }, text);
const subheading = (...text) => html("h3", {}, text);
const sideBySide = (...parts) => html("div", { class: "columns" }, parts.filter(Boolean).map((part) => html("div", {}, part)));
/** What these words mean, where they appear. */
const terms = (...names) => html("p", { class: "note terms" }, names.filter(Boolean).map((name) => [html("b", {}, name), ` ${data.terms[name]} `]));
const heading = (...text) => html("h2", {}, text);
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;
/** For a table that the page holds only in part. */
const shortened = (table, which) => data.cut[table] && ` This page holds the ${which} ${commas(data.tables[table].length)} of ${count(data.cut[table], "row")}; all are in ${table}.tsv.`;
const isCalled = (row) => row.call === "gain" || row.call === "loss";
const given = (pairs) => pairs.filter(([, value]) => known(value) && value !== "" && value !== false);

/** Large figures, each over its name. */
function facts(pairs) {
  const cells = given(pairs).map(([name, value]) => html("div", {}, html("b", {}, value), html("small", {}, name)));
  return html("div", { class: "facts" }, cells);
}

function definitions(pairs) {
  return html("dl", {}, given(pairs).map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

/** A short table. The columns from `firstNumber` on are set to the right. */
function plainTable(titles, rows, firstNumber = Infinity) {
  const line = (kind, cells) =>
    html("tr", {}, cells.map((cell, at) => html(kind, { class: at >= firstNumber ? "number" : "" }, cell)));
  const body = html("tbody", {}, rows.map((cells) => line("td", cells)));
  return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, line("th", titles)), body));
}

/** Copies of the saved figures of one kind, and of one subject if that is given. */
function savedFigures(kind, subject) {
  const chosen = ({ dataset }) => dataset.kind === kind && (subject === undefined || dataset.subject === subject);
  return [...document.querySelectorAll("#figures figure")].filter(chosen).map((figure) => {
    const copy = figure.cloneNode(true);
    copy.querySelector(".saving")?.remove();
    return copy;
  });
}
