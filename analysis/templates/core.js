// The data, the address, and small helpers. Users' text only ever enters the page as text nodes.

const index = JSON.parse(document.getElementById("index").textContent);
const FILTERS = ["kind", "cause", "anaphor_type", "antecedent_type", "distance", "genre", "in", "text", "also", "not"];

for (const system of index.systems) {
  system.errors = system.errors.map((row, at) => ({
    at, kind: row[0], cause: row[1], anaphor_type: row[2], antecedent_type: row[3], distance: row[4],
    doc: row[5], anaphor: row[6], antecedentDoc: row[7], antecedent: row[8],
    anaphorText: row[9], antecedentText: row[10], systems: row[11],
    genre: index.documents[row[5]].genre,
  }));
}

const parsed = new Map();
function documentData(at) {
  if (!parsed.has(at)) {
    const data = JSON.parse(document.getElementById(`document-${at}`).textContent);
    data.layers = data.layers.map((mentions, layer) => mentions.map((row, position) => ({
      layer, position, doc: at, parts: row[0], entity: row[1], type: row[2], head: row[3], link: row[4],
    })));
    parsed.set(at, data);
  }
  return parsed.get(at);
}

function textOf(data, parts) {
  const pieces = [];
  for (let at = 0; at < parts.length; at += 2) {
    pieces.push(data.words.slice(parts[at], parts[at + 1] + 1).map(word => word ?? "∅").join(" "));
  }
  return pieces.join(" … ");
}

// The whole state of the page is in its address, so that any view can be linked to.
function readState() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!index.systems[state.system]) delete state.system;
  if (!index.documents[state.doc]) delete state.doc;
  if (!state.view && !index.hasKey && index.documents.length === 1) return { ...state, view: "text", doc: "0" };
  return state;
}
let state = readState();

const systemNumber = () => Number(state.system ?? 0);
const currentSystem = () => index.systems[systemNumber()];

function address(values) {
  const entries = Object.entries({ system: state.system, ...values });
  return "#" + new URLSearchParams(entries.filter(([, value]) => value !== undefined && value !== ""));
}
const filters = () => Object.fromEntries(FILTERS.map(name => [name, state[name]]));
const errorsAddress = values => address({ view: "errors", ...values });
const errorAddress = error => address({ view: "text", ...filters(), doc: error.doc, error: error.at });
const mentionAddress = mention =>
  address({ view: "text", ...filters(), show: state.show, doc: mention.doc, mention: `${mention.layer}.${mention.position}` });

function matching(errors, wanted) {
  const text = wanted.text?.toLowerCase();
  return errors.filter(error =>
    FILTERS.slice(0, 6).every(name => !wanted[name] || error[name] === wanted[name])
    && (wanted.in === undefined || error.doc === Number(wanted.in))
    && (wanted.also === undefined || error.systems >> wanted.also & 1)
    && (wanted.not === undefined || !(error.systems >> wanted.not & 1))
    && (!text || `${error.anaphorText}\n${error.antecedentText}`.toLowerCase().includes(text)));
}

function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith("on")) element[key] = value;
    else if (value !== undefined && value !== false) element.setAttribute(key, value);
  }
  if (classes.length) element.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) element.append(child);
  }
  return element;
}

const count = number => number.toLocaleString("en");
const signed = number => (number > 0 ? "+" : number < 0 ? "−" : "") + Math.abs(number).toFixed(2);
const link = (href, ...children) => h("a", { href }, ...children);
const quoted = text => h("bdi", null, text);
const flag = kind => h(`b.flag.${kind}`, { title: `${kind} error` }, kind[0].toUpperCase());
const card = (title, note, ...children) =>
  h("section.card", null, h("h2", null, title), note && h("p.note", null, note), ...children);

// A heading is a title, or a title and its cells' class. A row is cells, or {cells, href}.
function table(headings, rows) {
  const cell = (tag, content, at) => h(tag + (Array.isArray(headings[at]) ? `.${headings[at][1]}` : ""), null, content);
  const line = row => h(row.href ? "tr.link" : "tr", {
    class: row.class,
    onclick: row.href && (event => { if (!event.target.closest("a")) location.hash = row.href; }),
  }, (row.cells ?? row).map((content, at) => cell("td", content, at)));
  return h("table", null,
    h("thead", null, h("tr", null, headings.map((heading, at) => cell("th", [heading].flat()[0], at)))),
    h("tbody", null, rows.map(line)));
}

function paged(items, size, draw) {
  const box = h("div");
  const show = shown => box.replaceChildren(draw(items.slice(0, shown)), shown >= items.length ? ""
    : h("p", null, h("button", { onclick: () => show(shown * 4) }, `Show more of the ${count(items.length)}`)));
  show(size);
  return box;
}

function chooser(label, value, options, go) {
  return h("select", { "aria-label": label, onchange: event => { location.hash = go(event.target.value); } },
    options.map(([option, title]) => h("option", { value: option, selected: String(option) === String(value ?? "") }, title)));
}

function tally(errors, name) {
  const counts = new Map();
  for (const error of errors) {
    if (!counts.has(error[name])) counts.set(error[name], { recall: 0, precision: 0 });
    counts.get(error[name])[error.kind] += 1;
  }
  return counts;
}
