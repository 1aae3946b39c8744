// One line that says why writing has no effect.

const FLASH_MS = 5000;

export class Notice {
  #element;
  #standing = "";
  #passing = "";
  #timer;

  constructor(element) {
    this.#element = element;
  }

  /** Stays until it is replaced. The empty text takes it down. */
  set(text) {
    this.#standing = text;
    this.#show();
  }

  flash(text) {
    clearTimeout(this.#timer);
    if (text) this.#timer = setTimeout(() => this.flash(""), FLASH_MS);
    this.#passing = text;
    this.#show();
  }

  #show() {
    const text = this.#standing || this.#passing;
    // A screen reader would announce the same text again.
    if (text !== this.#element.textContent) this.#element.textContent = text;
    this.#element.hidden = !text;
  }
}
