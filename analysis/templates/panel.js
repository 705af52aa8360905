// The selection in a document: its chain, its errors, and the model's reasons.

const MEMBERS_LISTED = 60;

const mentionText = mention => {
  const words = textOf(documentData(mention.doc), mention.parts);
  return quoted(words.length > 70 ? words.slice(0, 70) + "…" : words);
};
const mentionLink = mention => link(mentionAddress(mention), mentionText(mention));

function chainOf(mention, doc = mention.doc) {
  return documentData(doc).layers[mention.layer].filter(other => other.entity === mention.entity);
}

function partnerOf(mention) {
  const data = documentData(mention.doc), side = Number(mention.layer > 0);
  const pair = data.matches[systemNumber()].find(match => match[side] === mention.position);
  return pair && data.layers[side ? 0 : systemNumber() + 1][pair[1 - side]];
}

function entitySection(mention) {
  const list = members => paged(members, MEMBERS_LISTED, shown => h("div.members", null, shown.map(mentionLink)));
  const elsewhere = (index.spanning[`${mention.layer}:${index.documents[mention.doc].group}:${mention.entity}`] ?? [])
    .filter(doc => doc !== mention.doc);
  const side = !index.hasKey ? "Entity" : mention.layer ? "System entity" : "Gold entity";
  return [h("h3", null, `${side} ${entityLabel(mention)}`), list(chainOf(mention)),
    elsewhere.length > 0 && [h("h3", null, `${entityLabel(mention)} in ${elsewhere.length} other documents`),
      paged(elsewhere, 8, shown => h("ul.elsewhere", null, shown.map(doc =>
        h("li", null, h("span.note", null, quoted(index.documents[doc].id)), list(chainOf(mention, doc))))))]];
}

function errorItem(error) {
  const [anaphor, antecedent] = endsOf(error);
  return h("li", null, link(errorAddress(error), flag(error.kind), " ", mentionText(anaphor), " → ", mentionText(antecedent)));
}

function whySection(mention) {
  const reasons = systemNumber() === 0 && reader.data.why;
  if (!reasons) return null;
  const partner = partnerOf(mention);
  const why = reasons[mention.parts] ?? reasons[partner?.parts] ?? Object.values(reasons).find(own => own.head === mention.head);
  if (!why) return [h("h3", null, "Why"), h("p.note", null, "The model did not find this mention, or had no candidates for it.")];
  const name = parts => parts ? link(address({ view: "text", ...filters(), doc: reader.doc, word: parts[0] }), mentionText({ doc: reader.doc, parts })) : h("i", null, "no antecedent");
  const rows = why.candidates.map(([parts, score, correct], at) => ({
    class: at === why.chosen ? "chosen" : undefined,
    cells: [name(parts), [at === why.chosen && "chosen ", correct && index.hasKey && h("span.good", null, "✓ correct")], score.toFixed(2)],
  }));
  return h("div", { id: "why" }, h("h3", null, "Why: the best candidates"), table(["Antecedent", ["", "number"], ["Score", "number"]], rows),
    why.features?.length > 0 && [h("h3", null, "What put it ahead of the correct arc"),
      table([["Feature", "feature"], ["of", "number"], ["Gain", "number"]],
        why.features.map(([feature, gain, ofChosen]) => [h("bdi", { title: feature }, feature.replace(/ \[[^\]]*\]$/, "")), ofChosen ? "chosen" : "correct", signed(gain)]))]);
}

function summaryPanel() {
  const entities = layer => {
    const chains = new Map();
    for (const mention of reader.data.layers[layer]) (chains.get(mention.entity) ?? chains.set(mention.entity, []).get(mention.entity)).push(mention);
    const telling = chain => chain.find(m => m.type === "name") ?? chain.find(m => m.type === "nominal") ?? chain[0];
    return paged([...chains.values()].sort((a, b) => b.length - a.length), 12, shown => h("ul.entities", null, shown.map(chain =>
      h("li", null, h("span.note", null, entityLabel(chain[0])), " ", mentionLink(telling(chain)), h("span.note", null, ` ×${chain.length}`)))));
  };
  const own = entities(systemNumber() + 1);
  if (!index.hasKey) return [h("h2", null, "Entities"), own];
  return [h("h2", null, `${count(reader.errors.length)} errors here`),
    paged(reader.errors, 10, shown => h("ul", null, shown.map(errorItem))),
    h("h3", null, "Gold entities"), entities(0), h("h3", null, "System entities"), own];
}

function selectionPanel(mention, error) {
  const partner = partnerOf(mention);
  const own = reader.errors.filter(other => other !== error && [mention, partner].includes(endsOf(other)[0]));
  const antecedent = error && endsOf(error)[1];
  return [
    h("button.close", { "aria-label": "Clear the selection", onclick: clearSelection }, "✕"),
    h("h2", null, error ? [flag(error.kind), ` ${error.kind === "recall" ? "Missing" : "Wrong"} link`] : mentionText(mention)),
    error && h("div", null, mentionLink(mention), " → ", mentionLink(antecedent),
      antecedent.doc !== mention.doc && [" in ", quoted(index.documents[antecedent.doc].id)]),
    h("p.note", null, error ? `${error.anaphor_type} to ${error.antecedent_type}; due to ${error.cause}; distance ${error.distance}` : mention.type,
      index.hasKey && !partner && `; ${mention.layer ? "gold" : "the system"} lacks this mention`,
      " · ", h("a", { href: location.hash, id: "permalink" }, "link")),
    own.length > 0 && h("ul", null, own.map(errorItem)),
    whySection(mention), entitySection(mention), partner && entitySection(partner)];
}

function clearSelection() {
  location.hash = address({ view: "text", ...filters(), show: state.show, doc: reader.doc });
}

function showSelection() {
  const found = currentSystem().errors[state.error];
  const error = found?.doc === reader.doc ? found : undefined;
  const [layer, position] = (state.mention ?? "").split(".");
  const mention = reader.selected = error ? endsOf(error)[0] : reader.data.layers[layer]?.[position];
  for (const element of reader.text.querySelectorAll(".chain")) element.classList.remove("chain", "selected");
  reader.text.classList.toggle("focused", Boolean(mention));
  reader.panel.classList.toggle("open", Boolean(mention));
  reader.panel.replaceChildren(h("div", null, mention ? selectionPanel(mention, error) : summaryPanel()));
  reader.panel.scrollTop = 0;
  reader.arrows = [];
  if (mention) {
    const chain = chainOf(mention), members = new Set([...chain, ...chain.length < 500 ? chain.map(partnerOf) : []]);
    const wrong = error ? [error] : reader.errors.filter(other => members.has(endsOf(other)[0]));
    const layer = reader.data.layers[mention.layer], hasLinks = chain.some(member => member.link >= 0);
    const drawn = new Set(wrong.map(other => endsOf(other)[0]));
    reader.arrows = [
      ...chain.filter(member => !error && !drawn.has(member)).map(member =>
        [member, hasLinks ? layer[member.link] : chain[chain.indexOf(member) - 1], "decision"]),
      ...wrong.map(other => [...endsOf(other), other.kind])];
    reader.text.style.setProperty("--chain", hueOf(mention));
    for (const member of chain) reader.elements.get(member)?.forEach(element => element.classList.add("chain"));
    reader.elements.get(mention)?.forEach(element => element.classList.add("selected"));
  }
  const target = reader.elements.get(mention)?.[0] ?? reader.text.querySelector("mark");
  const box = target?.getBoundingClientRect(), visible = innerWidth > 820 ? innerHeight - 40 : 0.55 * innerHeight;
  if (box && (box.top < 70 || box.bottom > visible)) scrollBy(0, box.top - 0.6 * visible);
  drawArrows();
}
