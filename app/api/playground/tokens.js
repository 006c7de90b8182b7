// Tokens as chips, text coloured by its tokens, and the link between the two.
// Spans count code points, and every element that has one carries it as data-start and data-end.

import { element, number, visible } from "./dom.js";

const HUES = 6;
const MOST_SHOWN = 3000;

const spanning = ({ start, end }) => ({ "data-start": start, "data-end": end });

function look({ kind }, index) {
  return kind && kind !== "text" ? kind : `hue-${index % HUES}`;
}

/** A chip per token, or per piece of a stage, which has no id. */
export function chips(items, label) {
  const list = element("ol", { class: "chips", "aria-label": label });
  for (const [index, item] of items.slice(0, MOST_SHOWN).entries()) {
    const attributes = { class: `chip ${look(item, index)}`, tabindex: index ? -1 : 0 };
    const chip = element("li", { ...attributes, ...spanning(item) });
    chip.append(element("bdi", {}, visible(item.text)));
    if ("id" in item) {
      chip.append(element("small", {}, item.id));
      chip.title = `${item.kind} token ${item.id}, characters ${item.start} to ${item.end}`;
    }
    list.append(chip);
  }
  if (items.length > MOST_SHOWN) {
    list.append(element("li", { class: "about" }, `and ${number(items.length - MOST_SHOWN)} more`));
  }
  return list;
}

/** Fill `source` with the text, coloured by its tokens, and marked where it was dropped. */
export function paint(source, text, { tokens = [], dropped = [] } = {}) {
  const characters = [...text];
  const marks = [
    ...tokens.slice(0, MOST_SHOWN).map((token, index) => [token, look(token, index)]),
    ...dropped.slice(0, MOST_SHOWN).map((piece) => [piece, "dropped"]),
  ].sort(([a], [b]) => a.start - b.start);
  const slice = (start, end) => characters.slice(start, end).join("");
  let at = 0;
  source.replaceChildren();
  for (const [mark, className] of marks) {
    const [start, end] = [Math.max(at, mark.start), mark.end];
    if (start >= end) continue;
    const attributes = { class: className, ...spanning({ start, end }) };
    source.append(slice(at, start), element("span", attributes, slice(start, end)));
    at = end;
  }
  source.append(slice(at), "\n"); // a final line break needs one more to take up a line
}

/** Light up whatever covers the same characters. A chat's prompt is its pane's own. */
function link(target) {
  for (const lit of document.querySelectorAll(".linked")) lit.classList.remove("linked");
  if (!target) return;
  const pane = target.closest(".pane");
  const scope = pane?.querySelector(".prompt") ? pane : document;
  const [start, end] = [Number(target.dataset.start), Number(target.dataset.end)];
  for (const other of scope.querySelectorAll("[data-start]")) {
    const overlap = Math.min(end, other.dataset.end) - Math.max(start, other.dataset.start);
    if (overlap > 0 || other === target) other.classList.add("linked");
  }
}

const STEPS = {
  ArrowLeft: (chip) => chip.previousElementSibling,
  ArrowRight: (chip) => chip.nextElementSibling,
  Home: (chip) => chip.parentElement.firstElementChild,
  End: (chip) => [...chip.parentElement.querySelectorAll(".chip")].at(-1),
};

export function followPointerAndFocus() {
  let current;
  const follow = (target) => target !== current && link((current = target));
  // The editor's colours lie under its text area, so the event's own target will not do.
  document.addEventListener("pointermove", ({ clientX, clientY }) => {
    follow(document.elementsFromPoint(clientX, clientY).find((node) => node.dataset?.start));
  });
  document.addEventListener("focusin", ({ target }) => follow(target.closest("[data-start]")));
  document.addEventListener("keydown", (event) => {
    const next = event.target.matches(".chip") && STEPS[event.key]?.(event.target);
    if (!next || !next.matches(".chip")) return;
    event.preventDefault();
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  });
}
