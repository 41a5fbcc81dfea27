// Gain and loss of function: every event, and each in its gene's view.

const MOST_DETAILED_EVENTS = 6;
const LINES = { targets: "its targets", transcript: "its own transcript", resemblance: "resemblance to tumours with more or less of it" };
const ACTS_LIKE = {
  truncating: "the truncating mutations",
  other: "the other mutations",
  both: "both the truncating and the other mutations",
  neither: "neither",
  undecided: "undecided",
};
const acts = (event) => isCalled(event) || event.acts;

function functionView() {
  const { events, drivers = [] } = data.tables;
  if (!events) return [title("Gain and loss of function"), notice(data.withoutShift)];
  const moved = (reason, row) => (acts(row) && arrows(row.moved)) || reason;
  const columns = [
    textColumn("event", "Event", (event, row) => geneLink(row.gene, event), { minWidth: 135 }),
    textColumn("verdict", "Call", (call, row) => [verdict(call), row.contrary && cautions("against its role")], { minWidth: 140 }),
    anyKnown(events, "basis") && textColumn("basis", "Rests on", spaced, { minWidth: 110 }),
    countColumn("n_altered", "Altered"),
    countColumn("n_controls", "Controls"),
    numberColumn("q_value", "q", chance),
    anyKnown(events, "footprint_q_value") && numberColumn("footprint_q_value", "Footprint q", chance, { minWidth: 96 }),
    numberColumn("m_sep", "m_sep", signed),
    textColumn("reason", "Genes that move most, or why there is no call", moved, { widthGrow: 5, minWidth: 230 }),
  ];
  const untested = drivers.filter((row) => row.called && !rowOf("events", "gene", row.gene)).map((row) => row.gene);
  return [
    title("Gain and loss of function"),
    lede("An event named by a gene alone is its protein-changing mutations. Neither no call nor untestable shows that an event is neutral."),
    lede(`Only the ${count(groupBy(events, "gene").size, "gene")} below were tried. To test another, name it in --genes. `,
      untested.length > 0 && [`Never tested, though ${driverNoun()}: `, geneLinks(untested), "."]),
    dataTable("events", events, columns, { search: [["event", "gene"], "Search events"], filters: [choice("Any call", "verdict", data.verdicts)] }),
    terms("Shift", "m_sep", anyKnown(events, "basis") && "Rests on", anyKnown(events, "footprint_q_value") && "Footprint", "q"),
    savedFigures("shift_waterfall"),
  ];
}

function functionSection(events) {
  if (!events.length) return [heading("Function"), lede("It was never tested for gain or loss of function. To test it, name it in --genes.")];
  const tested = events.filter((event) => event.verdict !== "untestable");
  return events.map((event) => [
    heading(`Function of ${event.event === event.gene ? "its mutations" : event.event}`, verdict(event.verdict), event.contrary && caution("against its role")),
    event.basis && lede(`The call rests on ${listed(event.basis).map((line) => LINES[line]).join(", and on ")}. `,
      event.call_pathway && `The shift alone gives: ${data.verdicts[event.call_pathway]}.`),
    event.reason && lede(sentence(event.reason), event.verdict === "untestable" && " This says nothing about its effect."),
    tested.includes(event) && [
      eventFacts(event),
      event === tested[0] && terms("Shift", "m_sep", known(event.footprint_q_value) && "Footprint"),
      (acts(event) || tested.indexOf(event) < MOST_DETAILED_EVENTS) && eventCharts(event),
      variantTable(event),
      lookalikeTable(event),
      footprintTable(event),
      savedFigures("circle_map", event.event),
    ],
  ]);
}

function eventFacts(event) {
  return [
    facts([
      ["altered and controls", `${commas(event.n_altered)} and ${commas(event.n_controls)}`],
      ["q-value", chance(event.q_value)],
      ["footprint's q-value", chance(event.footprint_q_value)],
      ["m_sep", signed(event.m_sep)],
      [`difference in shift (95%: ${signed(event.effect_low)} to ${signed(event.effect_high)})`, signed(event.effect)],
      ["altered tumours called", isCalled(event) && commas(event.n_called)],
    ]),
    (event.co_drivers || event.covariates) &&
      lede(event.covariates && `Adjusted for ${spaced(event.covariates)}. `,
        event.co_drivers && `Adjusted for alterations that move the same targets: ${event.co_drivers}. `,
        known(event.crude_m_sep) && `Without any adjustment m_sep is ${signed(event.crude_m_sep)}.`),
    event.n_unconverged > 0 && [notice(`Inference did not converge in ${count(event.n_unconverged, "tumour")}. Their shifts are approximate, and are drawn as open circles.`), terms("Converged")],
  ];
}

function eventCharts(event) {
  const rows = rowsOf("shifts", "event", event.event);
  const [field, measure] = event.acts && !data.paper.shift && anyKnown(rows, "score") ? ["score", "Likeness to the altered tumours"] : ["shift", "Shift"];
  const byGroup = groupBy(rows.filter((row) => known(row[field])), "group");
  const colour = (row) => (isCalled(event) ? data.colours.calls[row.call] : event.acts && row.acts ? "var(--ink)" : null) ?? data.colours.calls.none;
  const point = (row) => ({ sample: row.sample, value: row[field], hollow: !row.converged, colour: colour(row) });
  const groups = Object.entries({ altered: "Altered", control: "Controls" })
    .filter(([group]) => byGroup.has(group))
    .map(([group, name]) => ({ name, points: byGroup.get(group).map(point) }));
  const targets = rowsOf("neighbours", "event", event.event).filter((row) => row.side === "target").map((row) => ({
    name: row.neighbour,
    detail: `${row.sign > 0 ? "it induces" : "it represses"}${row.via && ` via ${row.via}`}`,
    value: row.difference,
  }));
  const called = acts(event) && note(`Tumours that are not grey look altered, at a false positive rate of ${percent(data.shiftSettings.tumour_fpr)}.`);
  return sideBySide(
    groups.length ? [subheading("Each tumour"), strips(groups, measure), called] : !rows.length && note("To keep this page small, its tumours are only in shift_samples.tsv."),
    targets.length > 0 && [subheading(`The ${targets.length} leading targets, of ${commas(event.n_targets)}`), bars(targets, "Expression: altered less controls")]);
}

function variantTable(event) {
  const rows = rowsOf("classes", "event", event.event).map((row) => [row.variant, ACTS_LIKE[row.acts_like], commas(row.n_altered)]);
  return rows.length > 0 && [subheading("Classes and hotspots"), sideBySide(plainTable(["Variant", "Acts like", "Tumours"], rows, 2), " ")];
}

function lookalikeTable(event) {
  const rows = rowsOf("lookalikes", "event", event.event);
  const columns = [
    patientColumn(),
    numberColumn("score", "Likeness", signed, { minWidth: 96, ...DESCENDING }),
    numberColumn("p_value", "p", chance),
    textColumn("explained_by", "Alterations that could explain it", spaced, WIDE),
    anyKnown(rows, "partner_alterations") && textColumn("partner_alterations", "Altered neighbours in the network", spaced, WIDE),
  ];
  return rows.length > 0 && [
    subheading("Unaltered tumours that look alike"),
    lede(`${count(rows.length, "control")} ${rows.length === 1 ? "looks" : "look"} like the altered tumours, where chance would give ${rough(event.expected_lookalikes)}. The most alike come first.`),
    dataTable(`lookalikes-${event.event}`, rows, columns, { search: [["sample", "explained_by", "partner_alterations"], "Search patients or alterations"], pageSize: 10 }),
    terms("Likeness"),
  ];
}

function footprintTable(event) {
  const rows = rowsOf("footprints", "event", event.event);
  const columns = [geneColumn("moved"), numberColumn("difference", "Altered less controls, in standard deviations", signed), numberColumn("q_value", "q", chance)];
  return rows.length > 0 && [
    subheading(rows.length === 1 ? "Its footprint: the gene that differs most" : `Its footprint: the ${rows.length} genes that differ most`),
    dataTable(`footprint-${event.event}`, rows, columns, { search: [["moved"], "Search genes"], pageSize: 5 }),
  ];
}
