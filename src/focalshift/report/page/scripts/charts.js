// The charts of a gene's and a patient's view.

const [FULL, HALF, MARGIN] = [1130, 545, 56];
const DEEPEST = 2;
const MOST_PILED = 200;
const MEGABASE = 1e6;

const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);
const largest = (values, least = -Infinity) => values.reduce((best, value) => Math.max(best, value), least);
const smallest = (values, most = Infinity) => -largest(values.map((value) => -value), -most);
const tip = (text) => svg("title", {}, text);
const line = (x1, y1, x2, y2, stroke = "var(--grey)", more = {}) => svg("line", { x1, y1, x2, y2, stroke, ...more });
const label = (x, y, text, anchor = "middle", more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, text);
const box = (left, right, y, height, fill, ...children) =>
  svg("rect", { x: Math.min(left, right), y, width: Math.max(Math.abs(right - left), 1), height, fill }, children);
const toPatient = (sample, ...children) => svg("a", { href: address("patient", sample), tabindex: -1 }, children);

function chart(name, width, height, ...children) {
  const drawn = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": name, style: `max-width: ${1.15 * width}px` }, children);
  return html("div", {}, drawn, pictureButtons(name, () => standalone(drawn)));
}

/** A legend of [name, colour], in as many lines as it takes; and its height. */
function key(entries, top) {
  let [x, y] = [MARGIN, top];
  const swatches = entries.map(([name, colour]) => {
    const width = 6.3 * name.length + 32;
    if (x + width > FULL) [x, y] = [MARGIN, y + 18];
    x += width;
    return [box(x - width, x - width + 10, y, 10, colour), label(x - width + 15, y + 9, name, "start")];
  });
  return [swatches, y - top + 18];
}

function ticks(low, high, most, finest = 0) {
  const power = 10 ** Math.floor(Math.log10((high - low || 1) / most));
  const step = Math.max([1, 2, 5, 10].map((times) => times * power).find((size) => (high - low) / size <= most), finest);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

function axis(x, low, high, y, title, unit = 1) {
  const numbers = ticks(low / unit, high / unit, 8).map((value) => [
    line(x(value * unit), y, x(value * unit), y + 4),
    label(x(value * unit), y + 17, String(value).replace("-", "−")),
  ]);
  return [line(x(low), y, x(high), y), numbers, label(x((low + high) / 2), y + 34, title)];
}

function shade(amplitude) {
  const { ramp } = data.colours;
  const place = scale(-DEEPEST, DEEPEST, 0, ramp.length - 1)(Math.max(-DEEPEST, Math.min(DEEPEST, amplitude)));
  const below = Math.min(Math.floor(place), ramp.length - 2);
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map((at) => Math.round(scale(below, below + 1, channel(ramp[below], at), channel(ramp[below + 1], at))(place)))})`;
}

/** A function that says whether a label fits at x, and takes the room if so. */
function labelRoom() {
  const taken = [];
  return (x, text, y = 0) => {
    const half = 4.2 * text.length + 3;
    const free = x > half && x < FULL - half && taken.every((at) => Math.abs(at.x - x) > at.half + half || Math.abs(at.y - y) > 14);
    if (free) taken.push({ x, y, half });
    return free;
  };
}

function lollipop(locus, mutations) {
  const keyed = mutations.map((row) => ({ ...row, site: `${row.residue} ${row.state}` }));
  const sites = [...groupBy(keyed, "site").values()].map((rows) => {
    const tumours = groupBy(rows, "sample").size;
    const changes = [...groupBy(rows, "change").keys()].map((change) => change.replace(/^p\./, ""));
    return { ...rows[0], tumours, changes, height: rows[0].state === "truncating" ? -tumours : tumours };
  });
  const length = largest(sites.map((site) => site.residue), Math.floor(locus.coding_length / 3) - 1);
  const [low, high] = [smallest(sites.map((site) => site.height), 0), largest(sites.map((site) => site.height), 2)];
  const [x, upwards, fits] = [scale(0, length, MARGIN, FULL - 20), scale(low, high, 180, 36), labelRoom()];
  const y = (tumours) => upwards(tumours) - 9 * Math.sign(tumours);
  sites.sort((first, second) => second.tumours - first.tumours);
  const names = sites.filter((site) => site.tumours > 1 || sites.length <= 10).slice(0, 12).map((site) => {
    const plain = site.changes.length > 1 || site.effect === "splice";
    const name = plain ? (site.changes[0].match(/^\D*\d+/)?.[0] ?? String(site.residue)) : site.changes[0];
    const height = y(site.height) + (site.height > 0 ? -9 : 17);
    return fits(x(site.residue), name, height) && label(x(site.residue), height, name, "middle", { class: "strong" });
  });
  const heads = sites.map((site) =>
    svg("circle", { cx: x(site.residue), cy: y(site.height), r: 4.5, fill: data.colours.states[site.state], stroke: "#fff" },
      tip(`${site.changes.join(", ")}: ${count(site.tumours, "tumour")}`)));
  const domains = rowsOf("domains", "gene", locus.gene).filter((row) => row.start < length);
  const hues = new Map([...groupBy(domains, "domain").keys()].map((name, at) => [name, data.colours.domains[at] ?? "var(--grey)"]));
  const states = [...groupBy(sites, "state").keys()].map((state) => [state, data.colours.states[state]]);
  const [legend, lines] = key([...states, ...[...hues].slice(0, data.colours.domains.length)], 260);
  const blocks = domains.map((row) => box(x(row.start), x(Math.min(row.end, length)), y(0) - 8, 16, hues.get(row.domain), tip(`${row.domain}: ${row.start} to ${row.end}`)));
  return chart("Mutations along the protein", FULL, 260 + lines, legend,
    ticks(low, high, 5, 1).map((value) => label(MARGIN - 12, y(value) + 4, commas(Math.abs(value)), "end")),
    label(0, 0, "Tumours", "middle", { transform: "translate(12 110) rotate(-90)" }),
    sites.map((site) => line(x(site.residue), y(0), x(site.residue), y(site.height))),
    box(x(0), x(length), y(0) - 5, 10, "var(--pale)"), blocks, heads, names, axis(x, 0, length, 216, "Residue"));
}

/** `hits` holds one focal lesion on the gene for each tumour. */
function pileup(locus, hits) {
  const sizes = overlapping("lesions", locus.chrom, locus.start, locus.end).filter((row) => row.focal).map((row) => row.end - row.start).sort((first, second) => first - second);
  const margin = Math.min(Math.max(1.5 * (sizes[sizes.length >> 1] ?? 0), MEGABASE), 5 * MEGABASE);
  const [start, end] = [Math.max(locus.start - margin, 0), locus.end + margin];
  const along = scale(start, end, MARGIN, FULL - 20);
  const x = (position) => along(Math.max(start, Math.min(end, position)));
  const every = Math.ceil(hits.length / MOST_PILED);
  const shown = [...hits].sort((first, second) => second.log2 - first.log2).filter((_, at) => at % every === 0);
  const near = groupBy(overlapping("lesions", locus.chrom, start, end), "sample");
  const step = Math.min(Math.max(Math.floor(300 / shown.length), 2), 10);
  const bottom = step * shown.length + 8;
  const rows = shown.map(({ sample }, at) => toPatient(sample, near.get(sample)?.map((row) =>
    box(x(row.start), x(row.end), 4 + at * step, step - (step > 4), shade(row.amplitude), tip(`${sample}: log2 ${signed(row.amplitude)}`)))));
  const lanes = [labelRoom(), labelRoom(), labelRoom()];
  const distance = (gene) => (gene === locus ? -1 : Math.abs(gene.start - locus.start));
  const genes = overlapping("genes", locus.chrom, start, end).sort((first, second) => distance(first) - distance(second));
  const track = genes.map((gene) => {
    const middle = (x(gene.start) + x(gene.end)) / 2;
    const lane = lanes.findIndex((fits) => fits(middle, gene.gene));
    const y = bottom + 60 + 28 * lane;
    return svg("a", { href: address("gene", gene.gene), tabindex: -1 },
      box(x(gene.start), x(gene.end), lane < 0 ? bottom + 48 : y, 6, gene === locus ? "var(--ink)" : "var(--grey)", tip(gene.gene)),
      lane >= 0 && label(middle, y + 19, gene.gene, "middle", { class: gene === locus ? "strong" : "", "font-style": "italic" }));
  });
  const place = `Chromosome ${locus.chrom}, Mb${data.build ? ` (${data.build})` : ""}`;
  return chart("Gains and losses around the gene", FULL, bottom + 166, shadeKey(bottom + 148), svg("g", { "shape-rendering": "crispEdges" }, rows),
    [locus.start, locus.end].map((edge) => line(x(edge), 0, x(edge), bottom, "var(--ink)", { "stroke-dasharray": "3 3" })),
    axis(x, start, end, bottom, place + (every > 1 ? `; one tumour in ${every} is drawn` : ""), MEGABASE), track);
}

function shadeKey(top) {
  const [x, steps] = [scale(-DEEPEST, DEEPEST, MARGIN + 80, MARGIN + 200), ticks(-DEEPEST, DEEPEST, 20)];
  return [
    label(MARGIN, top + 9, `log2 ratio −${DEEPEST}`, "start"),
    steps.map((value) => box(x(value), x(value) + 6.5, top, 10, shade(value))),
    label(x(DEEPEST) + 12, top + 9, `+${DEEPEST}`, "start"),
  ];
}

/** One band of dots for each group: { name, points: [{ sample, value, colour, hollow }] }. */
function strips(groups, title, width = HALF) {
  const values = groups.flatMap((group) => group.points.map((point) => point.value));
  const [low, high, band] = [smallest(values, 0), largest(values, 0), 92];
  const x = scale(low, high, 14, width - 14);
  const bands = groups.map(({ name, points }, row) => [
    label(0, row * band + 12, `${name} (${commas(points.length)})`, "start", { class: "strong" }),
    points.map(({ sample, value, colour, hollow }, at) => {
      const cy = row * band + 24 + 58 * ((at * 0.618034) % 1);
      const r = points.length > 1000 ? 1.2 : 2.8;
      return toPatient(sample, svg("circle", { cx: x(value), cy, r, fill: hollow ? "#fff" : colour, stroke: colour, opacity: 0.8 }, tip(`${sample}: ${signed(value)}`)));
    }),
  ]);
  const bottom = groups.length * band;
  return chart(title, width, bottom + 40, line(x(0), 18, x(0), bottom, "var(--pale)"), bands, axis(x, low, high, bottom, title));
}

/** Bars to either side of zero: { name, detail, value }. */
function bars(rows, title) {
  const reach = largest(rows.map((row) => Math.abs(row.value)), 0.1);
  const [x, step] = [scale(-reach, reach, rows.some((row) => row.detail) ? 250 : 110, HALF - 14), 18];
  const drawn = rows.map(({ name, detail, value }, at) => [
    svg("a", { href: address("gene", name) }, label(0, at * step + 13, name.slice(0, 12), "start", { class: "strong" }), tip(name)),
    svg("g", {}, label(96, at * step + 13, detail.length > 25 ? `${detail.slice(0, 24)}…` : detail, "start"), tip(detail)),
    box(x(0), x(value), at * step + 3, step - 5, value > 0 ? "var(--gain)" : "var(--loss)", tip(signed(value))),
  ]);
  const bottom = rows.length * step + 4;
  return chart(title, HALF, bottom + 40, drawn, line(x(0), 0, x(0), bottom), axis(x, -reach, reach, bottom, title));
}

/** `genes` are the loci to name, each under its `label`. */
function genomeProfile(lesions, genes) {
  const starts = new Map();
  const total = data.chromosomes.reduce((before, [chrom, size]) => starts.set(chrom, before) && before + size, 0);
  const [along, y] = [scale(0, total, MARGIN, FULL - 4), scale(-DEEPEST, DEEPEST, 196, 36)];
  const x = (chrom, position) => along(starts.get(chrom) + position);
  const [named, lanes] = [labelRoom(), [labelRoom(), labelRoom()]];
  const chromosomes = data.chromosomes.map(([chrom, size], at) => [
    at % 2 > 0 && box(x(chrom, 0), x(chrom, size), y(DEEPEST), 160, "var(--band)"),
    named(x(chrom, size / 2), chrom) && label(x(chrom, size / 2), 212, chrom),
  ]);
  const steps = lesions.filter((row) => starts.has(row.chrom)).map((row) => {
    const edge = y(Math.max(-DEEPEST, Math.min(DEEPEST, row.amplitude)));
    const text = `chr${row.chrom}:${commas(row.start)}-${commas(row.end)}, log2 ${signed(row.amplitude)}`;
    return box(x(row.chrom, row.start), x(row.chrom, row.end), Math.min(edge, y(0)), Math.abs(edge - y(0)), data.colours.calls[row.kind], tip(text));
  });
  const names = genes.filter((locus) => starts.has(locus.chrom)).map((locus) => {
    const at = x(locus.chrom, locus.start);
    const lane = lanes.findIndex((fits) => fits(at, locus.label));
    return lane >= 0 && [line(at, 32, at, 196, "var(--grey)", { "stroke-dasharray": "2 3" }), label(at, 27 - 14 * lane, locus.label, "middle", { class: "strong" })];
  });
  return chart("Gains and losses along the genome", FULL, 220, chromosomes, names, steps, line(MARGIN, y(0), FULL - 4, y(0)),
    [-DEEPEST, 0, DEEPEST].map((value) => label(MARGIN - 8, y(value) + 4, value ? `${value > 0 ? "≥" : "≤−"}${DEEPEST}` : "0", "end")),
    label(0, 0, "log2 ratio", "middle", { transform: "translate(12 116) rotate(-90)" }));
}
