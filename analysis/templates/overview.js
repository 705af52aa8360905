// The overview, the list of documents, and two systems side by side.

const KINDS = ["recall", "precision"];
const METRICS = { muc: "MUC", bcub: "B³", ceafe: "CEAF-e", ceafm: "CEAF-m", blanc: "BLANC", lea: "LEA", zero: "Zeros", mentions: "Mentions" };

const figure = (href, value, title, kind) =>
  h(kind ? `a.${kind}` : "a", { href }, h("b", null, value), title);

function bar(kind, share, href, label, title) {
  return h(`a.bar.${kind}`, { href, title, "aria-label": title }, h("i", { style: `width:${80 * Math.max(0, share)}%` }), label);
}

function chart(title, name, note) {
  const size = ([, counts]) => counts.recall + counts.precision;
  const rows = [...tally(currentSystem().errors, name)].sort(name === "distance"
    ? (a, b) => index.distances.indexOf(a[0]) - index.distances.indexOf(b[0]) : (a, b) => size(b) - size(a));
  const most = Math.max(1, ...rows.flatMap(([, counts]) => Object.values(counts)));
  return card(title, note, h("div.bars", { "data-chart": name }, rows.map(([value, counts]) => [
    link(errorsAddress({ [name]: value }), value),
    h("div", null, KINDS.map(kind => bar(kind, counts[kind] / most, errorsAddress({ kind, [name]: value }),
      count(counts[kind]), `${counts[kind]} ${kind} errors: ${value}`))),
  ])));
}

function scoresCard(system) {
  const rows = Object.entries(METRICS).filter(([name]) => name !== "zero" || system.scores.zero.f1).map(([name, title]) => {
    const about = name === "mentions" ? { cause: "detection" } : name === "zero" ? { anaphor_type: "zero" } : {};
    const number = (side, kind) => link(errorsAddress({ kind, ...about }), system.scores[name][side].toFixed(2));
    return [title, number("recall", "recall"), number("precision", "precision"), number("f1")];
  });
  return card("Scores", null, table(["", ["Recall", "number"], ["Precision", "number"], ["F1", "number"]], rows));
}

function gainsCard(system) {
  const gains = [...system.gains].sort((a, b) => b.gain - a.gain);
  const most = Math.max(0.01, ...gains.map(row => row.gain));
  const part = name => h("div.bars", null, gains.filter(row => row.of[name]).slice(0, 7).map(({ of, errors, gain }) => [
    link(errorsAddress(of), flag(of.kind), " ", of[name]),
    bar(of.kind, 0.9 * gain / most, errorsAddress(of), signed(gain), `${errors} ${of.kind} errors`),
  ]));
  return card("What mending would gain", "CoNLL F1, if only these errors were mended.",
    part("cause"), h("h3", null, "By the anaphor's type"), part("anaphor_type"));
}

function documentsTable(size) {
  const system = currentSystem();
  const counts = tally(system.errors, "doc");
  const rows = index.documents.map((doc, at) => ({ ...doc, at, score: system.documentScores?.[at], ...counts.get(at) }));
  const errors = row => (row.recall ?? 0) + (row.precision ?? 0);
  rows.sort((a, b) => (a.score ?? 0) - (b.score ?? 0) || errors(b) - errors(a));
  const headings = [["Document", "name"], ["Genre", "roomy"], ["Words", "number.roomy"], ...(index.hasKey
    ? [["CoNLL F1", "number"], [[flag("recall")], "number"], [[flag("precision")], "number"]] : [["Entities", "number"]])];
  return paged(rows, size, shown => table(headings, shown.map(row => {
    const href = address({ view: "text", doc: row.at });
    const numbers = !index.hasKey ? [count(row.entities)] : [link(href, row.score?.toFixed(2) ?? "–"),
      ...KINDS.map(kind => link(errorsAddress({ kind, in: row.at }), count(row[kind] ?? 0)))];
    return { href, cells: [link(href, quoted(row.id)), row.genre, count(row.words), ...numbers] };
  })));
}

function documentsView() {
  return card("Documents", index.hasKey && "The worst first.", documentsTable(200));
}

function overviewView() {
  if (!index.hasKey) return documentsView();
  const system = currentSystem();
  const top = card(quoted(system.name), `Protocol: ${system.protocol}`, h("div.figures", null,
    figure(errorsAddress({}), system.scores.conll.toFixed(2), "CoNLL F1"),
    KINDS.map(kind => figure(errorsAddress({ kind }), count(matching(system.errors, { kind }).length), [flag(kind), ` ${kind} errors`], kind)),
    figure(address({ view: "documents" }), count(index.documents.length), "documents")));
  const worst = card("The worst documents", null, documentsTable(8));
  top.classList.add("wide");
  worst.classList.add("wide");
  const causes = chart("Detection or linking", "cause", "In a detection error, one side lacks one of the two mentions. A file without singletons lacks all that it left unlinked.");
  causes.append(h("h3", null, "By distance in sentences"), chart("", "distance").lastChild);
  return h("div.grid", null, top, scoresCard(system), gainsCard(system), causes,
    chart("By the anaphor's type", "anaphor_type"), chart("By the antecedent's type", "antecedent_type"),
    chart("By genre", "genre"), worst);
}

function compareView() {
  const a = systemNumber();
  const b = index.systems[state.other] && Number(state.other) !== a ? Number(state.other) : Number(a === 0);
  const [before, after] = [index.systems[a], index.systems[b]];
  const sets = [["fixed", { system: a, not: b }], ["introduced", { system: b, not: a }], ["shared", { system: a, also: b }]];
  const size = wanted => count(matching(index.systems[wanted.system].errors, wanted).length);
  const types = [...tally([...before.errors, ...after.errors], "anaphor_type").keys()];
  const names = index.systems.map((system, at) => [at, system.name]);
  const scores = [["conll", "CoNLL"], ...Object.entries(METRICS)].map(([name, title]) => {
    const [x, y] = [before, after].map(system => system.scores[name].f1 ?? system.scores[name]);
    return (x || y) && [title, link(errorsAddress({ system: a }), x.toFixed(2)), link(errorsAddress({ system: b }), y.toFixed(2)), signed(y - x)];
  });
  const changes = index.documents.map((doc, at) => ({ at, id: doc.id, change: after.documentScores[at] - before.documentScores[at] }))
    .filter(row => row.change).sort((x, y) => Math.abs(y.change) - Math.abs(x.change));
  return h("div.grid", null,
    h("section.card.wide", null,
      h("div.row", null, "From", chooser("First system", a, names, system => address({ view: "compare", system, other: b })),
        "to", chooser("Second system", b, names, other => address({ view: "compare", other }))),
      h("div.figures", null, sets.map(([title, wanted]) => figure(errorsAddress(wanted), size(wanted), `errors ${title}`)))),
    card("F1", null, table(["", [before.name, "number"], [after.name, "number"], ["Change", "number"]], scores.filter(Boolean))),
    card("Errors by the anaphor's type", null, table(["", ...sets.map(([title]) => [title, "number"])],
      KINDS.flatMap(kind => types.map(anaphor_type => [[flag(kind), " ", anaphor_type], ...sets.map(([, wanted]) =>
        link(errorsAddress({ ...wanted, kind, anaphor_type }), size({ ...wanted, kind, anaphor_type })))])))),
    card("The documents that change most", null, paged(changes, 10, shown => table([["Document", "name"], ["F1", "number"]],
      shown.map(row => [link(address({ view: "text", system: b, doc: row.at }), quoted(row.id)), signed(row.change)])))));
}
