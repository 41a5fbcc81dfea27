// The address after # chooses the view, so that links and the back button work.

const MOST_SUGGESTED = 40;
const WRITTEN = ["summary", "figures", "inputs", "methods"];
const LISTS = new Map(Object.entries({
  genes: genesView,
  peaks: peaksView,
  regions: regionsView,
  function: functionView,
  activity: activityView,
  associations: associationsView,
  patients: patientsView,
}));
const DETAILS = new Map(Object.entries({ gene: geneView, peak: peakView, patient: patientView, find: foundView }));

/** [view, name] for all that has a view of its own. */
function everything() {
  const names = (table, field) => (data.tables[table] ?? []).map((row) => row[field]);
  const genes = new Set([...names("drivers", "gene"), ...names("genes", "gene"), ...names("entities", "entity")]);
  const views = { gene: [...genes], peak: names("peaks", "name"), patient: names("patients", "sample") };
  return Object.entries(views).flatMap(([view, own]) => own.map((name) => [view, name]));
}

/** [view, name] for what a name means: as it is spelled, in another case, or as another name of a gene or patient. */
function meanings(typed) {
  const alike = everything().filter(([, name]) => name.toUpperCase() === typed.toUpperCase());
  const exact = alike.filter(([, name]) => name === typed);
  const others = [...genesNamed(typed).map((gene) => ["gene", gene]), ...patientsNamed(typed).map((sample) => ["patient", sample])];
  return [exact, alike].find((found) => found.length) ?? others;
}

function foundView(typed) {
  const meant = meanings(typed);
  const close = meant.length ? meant : everything().filter(([, name]) => name.toUpperCase().includes(typed.toUpperCase()));
  const cut = close.length > MOST_SUGGESTED ? `; here are the first ${MOST_SUGGESTED}` : "";
  return [
    title(meant.length ? `${typed} may mean` : `No gene or patient is named ${typed}`),
    !meant.length && lede(close.length ? `It is part of ${count(close.length, "name")}${cut}.` : "Old symbols, aliases and longer barcodes were tried too."),
    html("ul", {}, close.slice(0, MOST_SUGGESTED).map(([view, name]) => html("li", {}, link(view, name)))),
  ];
}

function find(event) {
  const typed = event.target.value.trim();
  if (event.key !== "Enter" || !typed) return;
  const meant = meanings(typed);
  const list = !meant.length && /[\s,;]/.test(typed) && offered("genes");
  location.hash = list ? `#genes?${new URLSearchParams({ "genes.search": typed })}` : address(...(meant.length === 1 ? meant[0] : ["find", typed]));
  event.target.value = "";
}

const offered = (view) => [...document.querySelectorAll("nav a")].some((anchor) => anchor.hash === `#${view}`);
const lostView = () => [title("This report has no such page"), lede(`Nothing here has the address #${place().path}. `, html("a", { href: "#summary" }, "Go to the summary."))];

function show(section) {
  for (const each of document.querySelectorAll("main > section")) each.hidden = each.id !== section;
}

async function route() {
  const { view, name } = place();
  const [current, scrolled, drawn] = [view || "summary", history.state?.scrolled ?? 0, document.getElementById("view")];
  const draw = (name && DETAILS.get(current)) || (offered(current) ? LISTS.get(current) : lostView);
  delete document.body.dataset.ready;
  stopTables();
  drawn.replaceChildren();
  if (draw) fill(drawn, {}, [draw(name)]);
  offerTables(drawn);
  offerFigures(drawn);
  show(WRITTEN.includes(current) ? current : "view");
  for (const anchor of document.querySelectorAll("nav a")) {
    if ([`#${current}`, `#${current}s`].includes(anchor.hash)) anchor.setAttribute("aria-current", "page");
    else anchor.removeAttribute("aria-current");
  }
  drawn.querySelector("h1")?.focus({ preventScroll: true });
  await startTables();
  scrollTo(0, scrolled);
  document.body.dataset.ready = "true";
}

async function start() {
  const [main, header] = ["main", "header"].map((name) => document.querySelector(name));
  for (const slot of document.querySelectorAll("[data-figure]")) slot.append(...savedFigures(slot.dataset.figure));
  offerTables(main);
  offerFigures(main);
  fill(document.getElementById("copy"), {}, [copyButton("Copy the text", () => document.getElementById("methods-text").innerText)]);
  // What takes the focus is scrolled clear of the header, however many lines that has.
  new ResizeObserver(() => (document.documentElement.style.scrollPaddingTop = `${header.offsetHeight + 16}px`)).observe(header);
  show("summary");
  // Pictures set the page's height, so the reader's place can be found only once they have loaded.
  [data] = await Promise.all([readData(), new Promise((loaded) => addEventListener("load", loaded))]);
  document.getElementById("find").addEventListener("keydown", find);
  addEventListener("hashchange", route);
  trackScrolling();
  route();
}

start();
