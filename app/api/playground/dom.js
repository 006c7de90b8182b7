// Everything on the page is built here, from text nodes, so no string is ever read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

const GLYPHS = { " ": "·", "\n": "↵", "\r": "␍", "\t": "⇥", "\u200d": "‹zwj›" };

/** Text with its blank and invisible characters spelt out. */
export function visible(text) {
  const code = (char) => `‹${char.codePointAt(0).toString(16).padStart(4, "0")}›`;
  return text.replace(/[\p{Cc}\p{Cf}\p{Z}]/gu, (char) => GLYPHS[char] ?? code(char));
}
