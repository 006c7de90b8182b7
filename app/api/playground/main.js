import { send, setKey } from "./api.js";
import { byId } from "./dom.js";
import { EXAMPLE_CHAT, exampleText } from "./examples.js";
import { Pane } from "./pane.js";
import { followPointerAndFocus, paint } from "./tokens.js";
import { VIEWS } from "./views.js";

const TYPING_PAUSE_MS = 40;

const [input, backdrop] = [byId("input"), byId("backdrop")];
const selects = [byId("first"), byId("second")];
const panes = selects.map(() => new Pane());
const typed = {}; // by view; one that is missing shows its example
let tokenizers = new Map();
let coloured = null; // the first pane's latest inspection of a text
let timer;

const currentView = () => document.querySelector("[name=view]:checked").value;

function example(view) {
  if (view === "text") return exampleText(tokenizers.get(selects[0].value));
  if (view === "decode") return coloured?.tokens.map((token) => token.id).join(", ") ?? "";
  return view === "chat" ? EXAMPLE_CHAT : "";
}

/** Until the answer comes, the text before an edit keeps its colours. */
function paintEditor() {
  const before = currentView() === "text" && coloured ? [...coloured.prompt] : [];
  const now = [...input.value];
  const edit = before.findIndex((character, at) => character !== now[at]);
  const intact = ({ end }) => end <= (edit < 0 ? before.length : edit);
  const [tokens, dropped] = [coloured?.tokens.filter(intact), coloured?.dropped.filter(intact)];
  paint(backdrop, input.value, { tokens, dropped });
}

async function refresh() {
  const view = currentView();
  const [isLatest] = panes.map((pane, index) =>
    pane.update(tokenizers.get(selects[index].value), VIEWS[view], input.value),
  );
  if ((await isLatest) && view === "text") {
    coloured = panes[0].answer;
    paintEditor();
  }
}

function open() {
  const view = currentView();
  document.body.dataset.view = view;
  for (const node of document.querySelectorAll("[data-views]")) {
    node.hidden = !node.dataset.views.split(" ").includes(view);
  }
  input.ariaLabel = input.placeholder = VIEWS[view].label;
  input.value = typed[view] ?? example(view);
  paintEditor();
  refresh();
}

async function connect() {
  try {
    const listing = await send({ path: "tokenizers" });
    tokenizers = new Map(listing.tokenizers.map((tokenizer) => [tokenizer.name, tokenizer]));
  } catch (error) {
    byId("trouble").textContent = error.message;
    return;
  }
  const options = () =>
    [...tokenizers.values()].map(
      ({ name, status }) => new Option(status === "ready" ? name : `${name} (${status})`, name),
    );
  selects[0].replaceChildren(...options());
  selects[1].replaceChildren(new Option("nothing", ""), ...options());
  const statuses = [...tokenizers.values()].map(({ status }) => status);
  selects[0].selectedIndex = Math.max(statuses.indexOf("ready"), 0);
  byId("trouble").textContent = "";
  byId("sign-in").hidden = true;
  byId("workbench").hidden = false;
  open();
}

input.addEventListener("input", () => {
  typed[currentView()] = input.value;
  paintEditor();
  clearTimeout(timer);
  timer = setTimeout(refresh, TYPING_PAUSE_MS);
});

document.addEventListener("change", ({ target }) => {
  if (tokenizers.size && target.matches("select, [type=radio], [type=checkbox]")) open();
});

document.addEventListener("unauthorized", () => {
  byId("sign-in").hidden = false;
  byId("key").focus();
});

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  setKey(byId("key").value.trim());
  connect();
});

byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? preferred) === "dark" ? "light" : "dark";
});

byId("panes").append(...panes.map((pane) => pane.root));
followPointerAndFocus();
connect();
