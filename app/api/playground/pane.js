// One tokenizer's answer. Comparing two shows two panes.

import { asCurl, send } from "./api.js";
import { byId, element, number } from "./dom.js";
import { chips } from "./tokens.js";

export class Pane {
  root = byId("pane").content.firstElementChild.cloneNode(true);
  answer = null;
  #pending = new AbortController();

  constructor() {
    this.#part(".pipeline").addEventListener("toggle", () => this.#showStages());
    this.#part(".copy-curl").addEventListener("click", () => {
      this.#copy(this.#part(".request pre").textContent);
    });
    this.#part(".copy-ids").addEventListener("click", () => {
      this.#copy(JSON.stringify(this.ids()));
    });
  }

  ids() {
    return this.answer?.tokens?.map((token) => token.id) ?? [];
  }

  /** Resolves to false if a later update has overtaken this one. */
  async update(tokenizer, view, input) {
    this.#pending.abort();
    const { signal } = (this.#pending = new AbortController());
    this.root.hidden = !tokenizer;
    if (!tokenizer) return true;
    this.#describe(tokenizer);
    try {
      const request = view.request(tokenizer.name, input);
      this.#part(".request pre").textContent = asCurl(request.forCurl ?? request);
      const answer = await send(request, signal);
      this.#show(answer, view.show(answer), "");
    } catch (error) {
      if (!signal.aborted) this.#show(null, { figures: {}, nodes: [] }, error.message);
    }
    return !signal.aborted;
  }

  #part(selector) {
    return this.root.querySelector(selector);
  }

  #describe({ name, model, vocab_size, max_length, notes }) {
    const facts = [
      model,
      vocab_size && `${number(vocab_size)} in the vocabulary`,
      max_length && `context of ${number(max_length)}`,
    ];
    this.root.ariaLabel = this.#part("h2").textContent = name;
    this.#part(".about").textContent = facts.filter(Boolean).join(" · ");
    this.#part(".notes").hidden = !notes.length;
    this.#part(".notes ul").replaceChildren(...notes.map((note) => element("li", {}, note)));
  }

  #show(answer, { figures, nodes }, error) {
    this.answer = answer;
    const terms = Object.entries(figures).map(([name, value]) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, number(value))),
    );
    this.#part(".figures").replaceChildren(...terms);
    this.#part(".result").replaceChildren(...nodes);
    this.#part(".error").textContent = error;
    this.#part("output").textContent = "";
    this.#showStages();
  }

  #showStages() {
    const { stages, tokens } = (this.#part(".pipeline").open && this.answer) || {};
    const steps = stages && [
      ...stages,
      { name: "model", pieces: tokens.filter((token) => token.kind !== "inserted") },
      { name: "post_processor", pieces: tokens },
    ];
    const items = (steps ?? []).map(({ name, pieces }) =>
      element("li", {}, element("h3", {}, name), chips(pieces, name)),
    );
    this.#part(".stages").replaceChildren(...items);
  }

  /** Browsers keep the clipboard from pages on plain HTTP, so there the text is offered instead. */
  async #copy(text) {
    const status = this.#part("output");
    try {
      await navigator.clipboard.writeText(text);
      status.textContent = "Copied";
    } catch {
      status.replaceChildren(element("pre", {}, text));
      getSelection().selectAllChildren(status);
    }
  }
}
