// Routing, the header, and keys.

const VIEWS = { overview: overviewView, errors: errorsView, documents: documentsView, compare: compareView, search: searchView, text: textView };
const byId = id => document.getElementById(id);

function render() {
  state = readState();
  const tabs = !index.hasKey ? (index.documents.length > 1 ? ["documents"] : [])
    : ["overview", "errors", "documents", ...(index.systems.length > 1 ? ["compare"] : [])];
  const known = [...tabs, "search", ...(state.doc === undefined ? [] : ["text"])];
  const view = known.includes(state.view) ? state.view : tabs[0] ?? "documents";
  byId("tabs").replaceChildren(...tabs.map(name =>
    h("a", { href: address({ view: name }), "aria-current": name === view && "page" }, name[0].toUpperCase() + name.slice(1))));
  byId("system").value = systemNumber();
  const page = VIEWS[view]();
  if (!page.isConnected) {
    byId("view").replaceChildren(page);
    scrollTo(0, 0);
  }
  if (view === "text") showSelection();
}

const setTheme = dark => { document.documentElement.dataset.theme = dark ? "dark" : "light"; };
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
byId("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
byId("help").onclick = () => byId("legend").showModal();
byId("search").onkeydown = event => {
  if (event.key === "Enter") location.hash = address({ view: "search", q: event.target.value });
};
byId("system").hidden = index.systems.length < 2;
byId("system").append(...index.systems.map((system, value) => h("option", { value }, system.name)));
byId("system").onchange = event => {
  const cleared = { error: undefined, mention: undefined, also: undefined, not: undefined };
  location.hash = address({ ...state, ...cleared, system: event.target.value });
};

addEventListener("keydown", event => {
  if (event.target.closest("input, select, dialog") || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = {
    n: () => stepError(1),
    p: () => stepError(-1),
    "/": () => byId("search").focus(),
    "?": () => byId("legend").showModal(),
    Escape: () => state.view === "text" && reader && clearSelection(),
  }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});
addEventListener("hashchange", render);
render();
