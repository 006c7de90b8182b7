// A view turns the input into a request, and the answer into figures and elements.

import { byId, element, visible } from "./dom.js";
import { chips, paint } from "./tokens.js";

const MOST_MATCHES = 500;
const MOST_LOSSES = 20;

const checked = (id) => byId(id).checked;

function inspection(body) {
  return { path: "inspect", body, forCurl: { path: "encode", body } };
}

function losses(kind, pieces) {
  if (!pieces.length) return "";
  const texts = [...new Set(pieces.map(({ text }) => visible(text)))];
  const marks = texts.slice(0, MOST_LOSSES).map((text) => element("bdi", { class: kind }, text));
  const label = kind === "unknown" ? "Not in the vocabulary" : "Dropped";
  return element("p", { class: "losses" }, label, ...marks, texts[MOST_LOSSES] ? "…" : "");
}

function showTokens({ prompt, tokens, unknown, dropped }) {
  const characters = [...prompt].length;
  return {
    figures: { tokens: tokens.length, characters, "per token": characters / (tokens.length || 1) },
    nodes: [chips(tokens, "Tokens"), losses("unknown", unknown), losses("dropped", dropped)],
  };
}

function parseChat(input) {
  try {
    const chat = JSON.parse(input);
    return Array.isArray(chat) ? { messages: chat } : chat;
  } catch (error) {
    throw new Error(`The chat is not JSON: ${error.message}`);
  }
}

function parseIds(input) {
  const words = input.split(/[\s,[\]]+/).filter(Boolean);
  const stray = words.find((word) => !/^\d+$/.test(word));
  if (stray) throw new Error(`“${stray}” is not a token id.`);
  return words.map(Number);
}

export const VIEWS = {
  text: {
    label: "Text to tokenize",
    request: (tokenizer, text) =>
      inspection({
        tokenizer,
        text,
        add_special_tokens: checked("add"),
        split_special_tokens: checked("split"),
      }),
    show: showTokens,
  },

  chat: {
    label: "Messages and tools, as JSON",
    request: (tokenizer, input) =>
      inspection({ ...parseChat(input), tokenizer, split_special_tokens: checked("sanitize") }),
    show(answer) {
      const { figures, nodes } = showTokens(answer);
      const prompt = element("div", { class: "source prompt" });
      paint(prompt, answer.prompt, answer);
      return { figures, nodes: [prompt, ...nodes] };
    },
  },

  decode: {
    label: "Token ids, such as 22, 4, 65",
    request: (tokenizer, input) => ({
      path: "decode",
      body: { tokenizer, ids: [parseIds(input)], skip_special_tokens: checked("skip") },
    }),
    show: ({ texts: [text] }) => ({
      figures: { characters: [...text].length },
      nodes: [element("div", { class: "source decoded" }, text)],
    }),
  },

  vocabulary: {
    label: "Search the vocabulary",
    request(tokenizer, query) {
      const search = new URLSearchParams({ query, limit: MOST_MATCHES });
      return { path: `tokenizers/${encodeURIComponent(tokenizer)}/vocab?${search}` };
    },
    show({ total, tokens }) {
      const entries = tokens.map(({ id, token }) =>
        element("li", {}, element("small", {}, id), element("bdi", {}, visible(token))),
      );
      const rest = total > tokens.length ? `The first ${tokens.length}. Type to narrow them.` : "";
      return {
        figures: { matches: total },
        nodes: [
          element("ol", { class: "entries", tabindex: 0, "aria-label": "Matches" }, ...entries),
          element("p", { class: "about" }, rest),
        ],
      };
    },
  },
};
