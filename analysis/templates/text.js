// A document's text, with its mentions nested in it, and arrows between them.

const SENTENCES_A_BLOCK = 6;  // where the text has no paragraphs
const LONG_TEXT = 8000;  // words, above which blocks out of sight are not laid out
const SVG = "http://www.w3.org/2000/svg";
let reader = null;

const hueOf = mention => (mention.entity * 137 + 70) % 360;
const entityLabel = mention => `${!index.hasKey ? "" : mention.layer ? "S" : "G"}${mention.entity}`;

// One box for each stretch of words, whether gold, the system or both have it.
function boxesOf(layers) {
  const boxes = new Map();
  for (const mention of layers.flat()) {
    const parts = mention.parts;
    for (let at = 0; at < parts.length; at += 2) {
      const name = `${parts[at]} ${parts[at + 1]}`;
      if (!boxes.has(name)) boxes.set(name, { first: parts[at], last: parts[at + 1], mentions: [], labels: [], height: 0 });
      boxes.get(name).mentions.push(mention);
      boxes.get(name).labels.push(entityLabel(mention) + (parts.length > 2 ? ` ${at / 2 + 1}/${parts.length / 2}` : ""));
    }
  }
  return [...boxes.values()].sort((a, b) => a.first - b.first || b.last - a.last);
}

function blockStarts(data) {
  const starts = new Map([[0, data.speakers?.[0]]]);
  const paragraphs = new Set(data.paragraphs);
  let since = 0;
  data.sentences.forEach((start, at) => {
    const turn = data.speakers && data.speakers[at] !== data.speakers[at - 1];
    if (turn || paragraphs.has(start) || since >= SENTENCES_A_BLOCK * (paragraphs.size ? 5 : 1)) {
      starts.set(start, turn ? data.speakers[at] : null);
      since = 0;
    }
    since += 1;
  });
  return starts;
}

function drawText(data, layers, errors) {
  const text = h(index.hasKey ? "div.card.text" : "div.card.text.alone");
  const elements = new Map(), owners = new Map(), flags = new Map();
  for (const error of errors) {
    const anaphor = endsOf(error)[0];
    flags.set(anaphor, [...flags.get(anaphor) ?? [], error]);
  }
  const boxes = boxesOf(layers), starts = blockStarts(data), glued = new Set(data.glued);
  let block, open = [], next = 0;
  const tip = () => open.at(-1)?.element ?? block;
  const enter = box => {
    const element = h("span.mention", { style: `--hue:${hueOf(box.mentions[0])}` });
    for (const mention of box.mentions) {
      element.classList.add(mention.layer ? "response" : "key");
      elements.set(mention, [...elements.get(mention) ?? [], element]);
    }
    owners.set(element, box.mentions);
    tip().append(element);
    open.forEach((outer, at) => { outer.height = Math.max(outer.height, open.length - at); });
    open.push(Object.assign(box, { element }));
  };
  const leave = () => {
    const box = open.pop();
    if (box.height) box.element.style.setProperty("--height", Math.min(box.height, 3));
    return box;
  };
  data.words.forEach((word, at) => {
    if (starts.has(at)) {
      const carried = [...open].map(leave).reverse();
      block = text.appendChild(h(data.words.length > LONG_TEXT ? "p.distant" : "p", { dir: "auto" },
        starts.get(at) && h("bdi.speaker", null, starts.get(at))));
      open = [];
      carried.forEach(enter);
    } else if (!glued.has(at - 1)) tip().append(" ");
    while (boxes[next]?.first === at) enter(boxes[next++]);
    tip().append(at === Number(state.word ?? -1) ? h("mark", null, word ?? "∅") : word ?? h("span.zero", null, "∅"));
    // A box that crosses the end of another is closed with it, and opened again after.
    const crossing = [];
    while (open.some(box => box.last === at)) {
      const box = leave();
      if (box.last > at) { crossing.unshift(box); continue; }
      box.element.append(h("sub", null, box.labels.join(" ")));
      for (const mention of box.mentions.filter(own => own.parts.at(-1) === at)) {
        for (const error of flags.get(mention) ?? []) {
          box.element.appendChild(flag(error.kind)).dataset.error = error.at;
        }
      }
    }
    crossing.forEach(enter);
  });
  return { text, elements, owners };
}

function drawArrows() {
  if (!reader?.text.isConnected) return;
  const frame = reader.svg.getBoundingClientRect();
  const anchor = mention => {
    const box = reader.elements.get(mention)?.[0].getClientRects()[0];
    return box && { x: box.left + box.width / 2 - frame.left, top: box.top - frame.top, bottom: box.bottom - frame.top };
  };
  const shape = (tag, name, value) => {
    const element = document.createElementNS(SVG, tag);
    element.setAttribute(name, value);
    return element;
  };
  const near = end => Math.abs(end.top + frame.top) < 3 * innerHeight;
  reader.svg.replaceChildren(...reader.arrows.flatMap(([from, to, kind]) => {
    const [a, b] = [anchor(from), anchor(to)];
    if (!a || !b || (kind === "decision" && !near(a) && !near(b))) return [];
    const level = Math.abs(a.top - b.top) < 14, up = b.top < a.top;
    const [y1, y2] = [level || up ? a.top : a.bottom, !level && up ? b.bottom : b.top];
    const bend = Math.min(60, level ? 12 + Math.abs(a.x - b.x) / 14 : 8 + Math.abs(y1 - y2) / 2.5);
    const [out, back] = [level || up ? -1 : 1, !level && up ? 1 : -1];
    const group = shape("g", "class", kind);
    group.append(
      shape("path", "d", `M${a.x} ${y1}C${a.x} ${y1 + out * bend} ${b.x} ${y2 + back * (bend + 6)} ${b.x} ${y2 + back * 6}`),
      shape("polygon", "points", `${b.x},${y2} ${b.x - 4.5},${y2 + back * 8} ${b.x + 4.5},${y2 + back * 8}`));
    return [group];
  }));
}

let arrowsWaiting = false;
function redrawArrows() {
  if (arrowsWaiting) return;
  arrowsWaiting = true;
  requestAnimationFrame(() => { arrowsWaiting = false; drawArrows(); });
}
const resizing = new ResizeObserver(redrawArrows);
addEventListener("scroll", redrawArrows, { passive: true });

function clickText(event) {
  const error = currentSystem().errors[event.target.dataset.error];
  const mentions = reader.owners.get(event.target.closest(".mention")) ?? [];
  // Where gold and the system share a mention, clicks take them in turn.
  const mention = mentions[(mentions.indexOf(reader.selected) + 1) % mentions.length];
  if (error) location.hash = errorAddress(error);
  else if (mention) location.hash = mentionAddress(mention);
}

function textView() {
  const doc = Number(state.doc), data = documentData(doc), system = currentSystem();
  const identity = JSON.stringify([doc, state.system, state.show, state.word, filters()]);
  if (reader?.identity === identity) return reader.page;
  const layers = [state.show !== "system" && data.layers[0], state.show !== "gold" && data.layers[systemNumber() + 1]];
  const errors = matching(system.errors, state).filter(error => error.doc === doc);
  const svg = document.createElementNS(SVG, "svg");
  svg.classList.add("arrows");
  reader = { identity, doc, data, errors, svg, arrows: [], panel: h("aside.card"), ...drawText(data, layers.filter(Boolean), errors) };
  reader.text.append(svg);
  reader.text.onclick = clickText;
  resizing.disconnect();
  resizing.observe(reader.text);
  const here = values => address({ view: "text", ...filters(), doc, show: state.show, ...values });
  const score = system.documentScores?.[doc], filtered = FILTERS.some(name => state[name]);
  reader.page = h("div", null,
    h("div.row", null, h("h1", null, quoted(index.documents[doc].id)),
      system.given?.length > 0 && h("span.note", null, `predicted with ${system.given.join(" and ")}`),
      index.hasKey && [
        score !== null && h("span.note", null, `CoNLL F1 ${score.toFixed(2)}`),
        filtered && h("a.chip", { href: address({ view: "text", doc }), title: "Remove the filters" }, "filtered ✕"),
        chooser("Mentions shown", state.show, [["", "gold and system"], ["gold", "gold only"], ["system", "system only"]], show => here({ show })),
        h("button", { id: "previous", title: "Previous error (p)", onclick: () => stepError(-1) }, "‹ error"),
        h("button", { id: "next", title: "Next error (n)", onclick: () => stepError(1) }, "error ›")]),
    h("div.reader", null, reader.text, reader.panel));
  return reader.page;
}

function stepError(step) {
  const errors = matching(currentSystem().errors, state);
  const ahead = error => state.error !== undefined ? step * (error.at - state.error) > 0
    : state.doc === undefined || step * (error.doc - state.doc) >= 0;
  const error = step > 0 ? errors.find(ahead) : errors.findLast(ahead);
  if (error) location.hash = errorAddress(error);
}
