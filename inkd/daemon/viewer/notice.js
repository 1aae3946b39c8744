// One message above the page. Its `detail` is the daemon's own words, which are not translated.

import { closeButton, make } from "./dom.js";

const FLASH_MS = 6000;

export class Notice {
  #element;
  #standing = { text: "" };
  #passing = { text: "" };
  #shown;
  #timer;

  constructor(element) {
    this.#element = element;
  }

  /** Stays until it is replaced. The empty text takes it down. */
  set(text, { detail, onDismiss } = {}) {
    if (text && text !== this.#standing.text) this.#passing = { text: "" };
    this.#standing = { text, detail, onDismiss };
    this.#show();
  }

  flash(text, detail) {
    clearTimeout(this.#timer);
    if (text) this.#timer = setTimeout(() => this.flash(""), FLASH_MS);
    this.#passing = { text, detail };
    this.#show();
  }

  #show() {
    const notice = this.#passing.text ? this.#passing : this.#standing;
    // A screen reader would announce the same text again, and a selection would be lost.
    if (this.#shown === (this.#shown = JSON.stringify(notice))) return;
    this.#element.replaceChildren(explanation(notice));
    this.#element.hidden = !notice.text;
    if (notice.onDismiss) this.#element.append(closeButton(notice.onDismiss));
  }
}

export function explanation({ text, detail }) {
  return make("span", "", text, detail ? make("small", "", detail) : "");
}
