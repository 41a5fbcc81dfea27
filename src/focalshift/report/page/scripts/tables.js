// Tables to search, sort, filter and take away.

const PAGE = 25;
const MOST_NAMED = 20;

/** Tabulator measures its element, so a table starts only when its view is on the page. */
let waitingTables = [];
let liveTables = [];

function startTables() {
  return Promise.all(waitingTables.splice(0).map((start) => start()));
}

function stopTables() {
  for (const table of liveTables.splice(0)) if (table.initialized) table.destroy();
}

/** `show(value, row, most)` draws a cell, naming up to `most` of a list. `text` gives it for a file. */
function column(field, title, show, text, options) {
  const formatter = (cell) => html("span", {}, show(cell.getValue(), cell.getData(), 8));
  const titleFormatter = () => html("button", { type: "button", class: "sorter" }, title);
  return { title, text, definition: { field, title, formatter, titleFormatter, sorterParams: { alignEmptyValues: "bottom" }, ...options } };
}

function textColumn(field, title, show = (value) => value, options = {}) {
  const text = (row) => html("span", {}, show(row[field], row, Infinity)).textContent;
  return column(field, title, show, text, { sorter: "string", minWidth: 100, ...options });
}

const numberColumn = (field, title, show = commas, options = {}) =>
  column(field, title, show, (row) => row[field], { sorter: "number", minWidth: 82, cssClass: "number", hozAlign: "right", headerHozAlign: "right", ...options });

const WIDE = { widthGrow: 3, minWidth: 170 };
const DESCENDING = { headerSortStartingDir: "desc" };
const countColumn = (field, title) => numberColumn(field, title, commas, { minWidth: 96, ...DESCENDING });
const meterColumn = (field, title) => numberColumn(field, title, meter, { minWidth: 128, hozAlign: "left", headerHozAlign: "left", cssClass: "", ...DESCENDING });
const geneColumn = (field = "gene", title = "Gene") => textColumn(field, title, (gene) => geneLink(gene), { minWidth: 112 });
const genesColumn = (field, title) => textColumn(field, title, (genes, _, most) => geneLinks(listed(genes), most), WIDE);
const patientColumn = () => textColumn("sample", "Patient", patientLink, { minWidth: 165 });
const verdictColumn = (title) => textColumn("verdict", title, (call) => call && verdict(call), { minWidth: 140 });

/** A filter has a `name` in the address, a value that `get` and `set` pass as text, and a `test` of a row. */
function choice(label, field, names) {
  const options = Object.entries(names).map(([value, name]) => html("option", { value }, name));
  const element = html("select", { "aria-label": label }, html("option", { value: "" }, label), options);
  const set = (value) => (element.value = Object.hasOwn(names, value) ? value : "");
  return { name: field, element, get: () => element.value, set, test: (row) => !element.value || row[field] === element.value };
}

/** A choice among the values that the rows have, if they have several. */
function choiceAmong(label, field, rows) {
  const values = [...groupBy(rows, field).keys()].filter(Boolean).sort();
  return values.length > 1 && choice(label, field, Object.fromEntries(values.map((value) => [value, value])));
}

function tick(name, label, test, usual = false) {
  const box = html("input", { type: "checkbox" });
  return {
    name,
    element: html("label", {}, box, ` ${label}`),
    get: () => (box.checked === usual ? "" : box.checked ? "yes" : "no"),
    set: (value) => (box.checked = value ? value === "yes" : usual),
    test: (row) => !box.checked || test(row),
  };
}

const significantOnly = (usual) => tick("significant", `q < ${data.significant} only`, (row) => known(row.q_value) && row.q_value < data.significant, usual);
const some = (names) => names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "");

/**
 * One word or phrase matches any part of a field, and a list only whole names. Other names of genes and patients count.
 * The rows with a whole name come first.
 */
function matching(rows, fields, typed) {
  const texts = (row) => fields.map((field) => String(row[field] ?? "").toUpperCase());
  const words = [...new Set(typed.split(/[\s,;"']+/).filter(Boolean))];
  const partly = /[,;]/.test(typed) ? [] : rows.filter((row) => texts(row).some((text) => text.includes(typed.toUpperCase())));
  if (partly.length && words.length > 1) return { found: partly, remarks: [] };
  const pieces = rows.flatMap((row) => texts(row).flatMap((text) => [text, ...text.split(/[\s,;:+/]+/)]).map((name) => ({ name, row })));
  const [byName, wholly, renamed, absent, unknown] = [groupBy(pieces, "name"), new Set(), [], [], []];
  for (const word of words) {
    const [genes, patients] = byName.has(word.toUpperCase()) ? [[word], []] : [genesNamed(word), patientsNamed(word)];
    const hits = [...genes, ...patients].flatMap((name) => byName.get(name.toUpperCase()) ?? []);
    const other = (name) => name.toUpperCase() !== word.toUpperCase();
    if (genes.some(other)) renamed.push(`${word} is ${genes.join(" or ")}`);
    if (patients.some(other)) renamed.push(`${word} has the same patient as ${patients.join(" and ")}`);
    if (!hits.length && !partly.length) (genes.length || patients.length ? absent : unknown).push(word);
    for (const { row } of hits) wholly.add(row);
  }
  const remarks = [["", renamed], ["Not in this table: ", absent], ["Not found: ", unknown]];
  return {
    found: [...rows.filter((row) => wholly.has(row)), ...partly.filter((row) => !wholly.has(row))],
    remarks: remarks.filter(([, names]) => names.length).map(([start, names]) => `${start}${some(names)}.`),
  };
}

function searchBox(rows, fields, placeholder) {
  const element = html("input", { type: "search", placeholder, "aria-label": placeholder, size: 32 });
  const search = { name: "search", element, get: () => element.value.trim(), set: (value) => (element.value = value) };
  // A browser would join the lines of a column that is pasted from a spreadsheet.
  element.addEventListener("paste", (event) => {
    event.preventDefault();
    element.setRangeText(event.clipboardData.getData("text").trim().replaceAll(/[\r\n\t]+/g, ", "), element.selectionStart, element.selectionEnd, "end");
    element.dispatchEvent(new Event("input", { bubbles: true }));
  });
  return { ...search, run: () => (search.get() ? matching(rows, fields, search.get()) : { found: rows, remarks: [] }) };
}

/** `name` is the table's in the address and in a file's name. `search` is its fields and its placeholder. */
function dataTable(name, rows, offered, { search: [fields, placeholder], filters: others = [], pageSize = PAGE }) {
  const [columns, filters] = [offered, others].map((each) => each.filter(Boolean));
  const [search, { settings }] = [searchBox(rows, fields, placeholder), place()];
  const [body, shown, remarked] = [html("div"), html("output"), html("p", { class: "remarks", role: "status" })];
  const sideways = html("p", { class: "note sideways", hidden: "" }, "Scroll sideways for more columns →");
  const saved = (setting) => settings.get(`${name}.${setting}`) ?? "";
  let table;

  function chosen() {
    const { found, remarks } = search.run();
    const passing = found.filter((row) => filters.every((filter) => filter.test(row)));
    const hidden = search.get() && found.length > passing.length ? [`The filters hide ${count(found.length - passing.length, "matching row")}.`] : [];
    shown.textContent = `${commas(passing.length)} of ${count(rows.length, "row")}`;
    remarked.textContent = [...remarks, ...hidden].join(" ");
    return passing;
  }

  function save() {
    const [[sorted], page] = [table.getSorters(), table.getPage()];
    const state = [...[search, ...filters].map((filter) => [filter.name, filter.get()]), ["sort", sorted && `${sorted.field} ${sorted.dir}`], ["page", page > 1 && page]];
    remember(Object.fromEntries(state.map(([setting, value]) => [`${name}.${setting}`, value])));
  }

  const file = () => [columns.map((each) => each.title), ...table.getData("active").map((row) => columns.map((each) => each.text(row)))];
  const controls = html("div", { class: "controls" }, [search, ...filters].map((filter) => filter.element), shown, tableButtons(name, file));
  for (const filter of [search, ...filters]) filter.set(saved(filter.name));
  waitingTables.push(() => new Promise((built) => {
    const [first, [field, dir]] = [chosen(), saved("sort").split(" ")];
    table = new Tabulator(body, {
      data: first,
      columns: columns.map((each) => each.definition),
      layout: "fitColumns",
      renderVertical: "basic",
      keybindings: false,
      columnHeaderVertAlign: "bottom",
      columnDefaults: { resizable: false },
      pagination: rows.length > pageSize,
      paginationSize: pageSize,
      paginationInitialPage: Math.max(Math.min(parseInt(saved("page")) || 1, Math.ceil(first.length / pageSize)), 1),
      initialSort: columns.some((each) => each.definition.field === field) ? [{ column: field, dir: dir === "desc" ? dir : "asc" }] : [],
      placeholder: "Nothing matches.",
    });
    liveTables.push(table);
    table.on("tableBuilt", () => {
      for (const event of ["dataSorted", "pageLoaded"]) table.on(event, () => liveTables.includes(table) && save());
      controls.addEventListener("input", () => table.setData(chosen()).then(save));
      const holder = body.querySelector(".tabulator-tableholder");
      const hint = () => (sideways.hidden = holder.scrollWidth <= holder.clientWidth + 1);
      table.on("renderComplete", hint);
      hint();
      built();
    });
  }));
  return html("div", { class: "listing", id: `table-${name}` }, controls, remarked, sideways, body);
}
