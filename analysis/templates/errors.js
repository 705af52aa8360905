// The list of errors with its filters, and the search of the text.

const FILTER_TITLES = { kind: "kind", cause: "cause", anaphor_type: "anaphor", antecedent_type: "antecedent", distance: "distance", genre: "genre" };
const CONTEXT_WORDS = 6;

function inContext(data, first, last) {
  const side = (from, to) => to < from ? "" : textOf(data, [Math.max(0, from), to]);
  const words = textOf(data, [first, last]);
  return h("bdi", null, h("span.note", null, side(first - CONTEXT_WORDS, first - 1)), " ",
    h("b", null, words.length > 90 ? words.slice(0, 90) + "…" : words), " ",
    h("span.note", null, side(last + 1, last + CONTEXT_WORDS)));
}

function endsOf(error) {
  const layer = error.kind === "recall" ? 0 : systemNumber() + 1;
  return [documentData(error.doc).layers[layer][error.anaphor], documentData(error.antecedentDoc).layers[layer][error.antecedent]];
}

function errorsView() {
  const all = currentSystem().errors;
  const errors = matching(all, state);
  const changed = values => errorsAddress({ ...filters(), ...values });
  const chip = (name, title) => state[name] !== undefined && h("a.chip", { href: changed({ [name]: undefined }), title: "Remove this filter" }, title, " ✕");
  const excerpt = mention => inContext(documentData(mention.doc), mention.parts[0], mention.parts.at(-1));
  return h("section.card", null,
    h("div.row", null, h("h1", { id: "count" }, `${count(errors.length)} errors`), h("span.note", null, quoted(currentSystem().name))),
    h("div.row", null,
      Object.entries(FILTER_TITLES).map(([name, title]) => chooser(title, state[name],
        [["", `any ${title}`], ...[...tally(all, name).keys()].sort().map(value => [value, `${title}: ${value}`])],
        value => changed({ [name]: value }))),
      h("input", { type: "search", value: state.text, placeholder: "words of a mention", "aria-label": "Words of a mention",
        onchange: event => { location.hash = changed({ text: event.target.value }); } }),
      chip("in", ["in ", quoted(index.documents[state.in]?.id)]),
      chip("also", ["also by ", quoted(index.systems[state.also]?.name)]),
      chip("not", ["not by ", quoted(index.systems[state.not]?.name)])),
    paged(errors, 50, shown => table(["", "Anaphor", "Antecedent", ["Cause", "roomy"], ["Document", "roomy.name"]], shown.map(error => ({
      href: errorAddress(error),
      cells: [link(errorAddress(error), flag(error.kind)), ...endsOf(error).map(excerpt), error.cause,
        link(errorAddress(error), quoted(index.documents[error.doc].id))],
    })))));
}

function searchView() {
  const wanted = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const hits = [];
  index.documents.forEach((_, doc) => {
    const data = documentData(doc);
    data.lower ??= data.words.map(word => word?.toLowerCase() ?? "");
    for (let at = 0; wanted.length && at < data.lower.length; at += 1) {
      if (wanted.every((word, step) => data.lower[at + step]?.includes(word))) hits.push({ doc, at });
    }
  });
  return card([`${count(hits.length)} places with “`, quoted(state.q ?? ""), "”"], null,
    paged(hits, 50, shown => table(["Text", ["Document", "name"]], shown.map(({ doc, at }) => {
      const href = address({ view: "text", doc, word: at });
      return { href, cells: [inContext(documentData(doc), at, at + wanted.length - 1), link(href, quoted(index.documents[doc].id))] };
    }))));
}
